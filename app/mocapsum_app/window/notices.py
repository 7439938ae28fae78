"""Messages above the dancers. They never block the window."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFrame, QToolButton, QWidget

from mocapsum_app.widgets.basic import button, column, configured, label, row, tooltip

PASSING_MS = 9000
MOST_LINES = 4


class Notice(QFrame):
    def __init__(self, severe: bool) -> None:
        super().__init__()
        configured(self, objectName="notice")
        self.setProperty("severe", severe)
        self.text = label()
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        close = configured(
            QToolButton(), text="✕", accessibleName=self.tr("Dismiss"), focusPolicy=Qt.FocusPolicy.TabFocus
        )
        close.clicked.connect(self.hide)
        self._offer: Callable[[], object] = self.hide
        self.offer = button(self.tr("Dismiss"), lambda: self._offer())
        layout = row(self.text, self.offer, close, margin=6)
        layout.setStretch(0, 1)
        layout.insertSpacing(0, 6)
        self.setLayout(layout)
        self._timer = QTimer(self, interval=PASSING_MS, singleShot=True)
        self._timer.timeout.connect(self.hide)
        self.hide()

    def say(
        self, text: str, passing: bool = False, offer: tuple[str, Callable[[], object]] | None = None
    ) -> None:
        lines = text.splitlines()
        more = [self.tr("… and {0} more (hover to read them).").format(len(lines) - MOST_LINES + 1)]
        self.text.setText("\n".join(lines if len(lines) <= MOST_LINES else lines[: MOST_LINES - 1] + more))
        self.text.setToolTip(tooltip(text))
        self.offer.setVisible(offer is not None)
        if offer:
            self.offer.setText(offer[0])
            self._offer = offer[1]
        self._timer.start() if passing else self._timer.stop()
        self.show()


class Notices(QWidget):
    """Each kind has its own place, so that a warning cannot hide an error, nor an error a failed save."""

    def __init__(self) -> None:
        super().__init__()
        self.saving, self.error = Notice(True), Notice(True)
        self.warning, self.news = Notice(False), Notice(False)
        self.blind = label(tone="warning")
        self.blind.setContentsMargins(12, 3, 6, 3)
        self.blind.hide()
        self.setLayout(column(self.saving, self.error, self.warning, self.news, self.blind, spacing=1))

    def dismiss(self) -> None:
        for notice in (self.error, self.warning, self.news):
            notice.hide()

    def offer_to_open(self, text: str, path: Path) -> None:
        self.news.say(
            text, True, (self.tr("Open"), lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(path)))
        )

    def show_blind(self, annotator: str) -> None:
        text = self.tr("Blind mode for {0}, until you tick Lane › I have finished this lane.")
        self.blind.setText(text.format(annotator))
        self.blind.setVisible(bool(annotator))
