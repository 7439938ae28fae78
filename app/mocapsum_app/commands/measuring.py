"""The commands of measuring the body."""

from PySide6.QtCore import Signal

from mocapsum_app.commands.base import Commands


class Measuring(Commands):
    panel_wanted = Signal()
