"""The commands of two performances side by side."""

from mocapsum_app.commands.base import Commands


class Aligning(Commands):
    pass
