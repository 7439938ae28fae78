"""A panel that does no work while it is hidden, and only once for a burst of changes."""

from PySide6.QtCore import QTimer, SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget


class Panel(QWidget):
    def __init__(self, *causes: SignalInstance, delay_ms: int = 0) -> None:
        super().__init__()
        self._soon = QTimer(self, interval=delay_ms, singleShot=True)
        self._soon.timeout.connect(self.refresh)
        for cause in causes:
            cause.connect(self.invalidate)

    def invalidate(self) -> None:
        if self.isVisible():
            self._soon.start()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        raise NotImplementedError
