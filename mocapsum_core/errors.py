"""The exceptions that callers are expected to handle."""


class MocapError(Exception):
    """Something a user can put right, told in one plain sentence."""


class MissingOption(MocapError):
    """The file does not say something that `option`, an argument of `load`, must supply."""

    def __init__(self, message: str, option: str) -> None:
        super().__init__(message, option)
        self.option = option

    def __str__(self) -> str:
        return str(self.args[0])


class NotOneTake(MocapError):
    """Files given as one take differ in length or rate."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""
