"""What the program has to tell the user. The window decides where each kind is shown."""

from PySide6.QtCore import QObject, Signal


class Notices(QObject):
    said = Signal(str)
    """A passing word for the status line."""
    declined = Signal(str)
    """Why an action could not be done just now."""
    warned = Signal(str)
    """Something was done, but not quite as the user may expect."""
    failed = Signal(str)
    """A plain sentence that stays until it is dismissed."""
    exported = Signal(str, object)
    """What was written, and the file or folder to open."""

    def warn(self, *messages: str) -> None:
        """Show them together, if there are any."""
        if messages:
            self.warned.emit("\n".join(messages))
