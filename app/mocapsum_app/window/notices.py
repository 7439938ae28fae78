"""Messages above the dancers. They never block the window."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFrame, QWidget

from mocapsum_app.session.session import Session
from mocapsum_app.widgets.basic import button, column, configured, label, row, tool_button, tooltip

PASSING_MS = 9000
MOST_LINES = 4


class Banner(QFrame):
    def __init__(self, severe: bool) -> None:
        super().__init__()
        configured(self, objectName="notice")
        self.setProperty("severe", severe)
        self.text = label()
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        close = tool_button(self.tr("Dismiss"), "✕")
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
        if len(lines) > MOST_LINES:
            left_out = len(lines) - MOST_LINES + 1
            lines[-left_out:] = [self.tr("… and {0} more (hover to read them).").format(left_out)]
        self.text.setText("\n".join(lines))
        self.text.setToolTip(tooltip(text))
        self.offer.setVisible(offer is not None)
        if offer:
            title, self._offer = offer
            self.offer.setText(title)
        if passing:
            self._timer.start()
        else:
            self._timer.stop()
        self.show()


class NoticeArea(QWidget):
    """Each kind has its own place, so that a warning cannot hide an error, nor an error a failed save."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.saving = Banner(severe=True)
        self.error = Banner(severe=True)
        self.warning = Banner(severe=False)
        self.news = Banner(severe=False)
        self.blind = label(tone="warning")
        self.blind.setContentsMargins(12, 3, 6, 3)
        self.blind.hide()
        self.setLayout(column(self.saving, self.error, self.warning, self.news, self.blind, spacing=1))
        session.notices.failed.connect(self.error.say)
        session.notices.warned.connect(self.warning.say)
        session.notices.declined.connect(lambda text: self.warning.say(text, passing=True))
        session.notices.exported.connect(self._offer_to_open)
        session.take_changed.connect(self.dismiss)
        session.project_changed.connect(self._show_blind)

    def dismiss(self) -> None:
        for notice in (self.error, self.warning, self.news):
            notice.hide()

    def _offer_to_open(self, text: str, path: Path) -> None:
        offer = (self.tr("Open"), lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(path)))
        self.news.say(text, passing=True, offer=offer)

    def _show_blind(self) -> None:
        project = self._session.project
        text = self.tr("Blind mode for {0}, until you tick Lane › I have finished this lane.")
        self.blind.setText(text.format(project.blind_for))
        self.blind.setVisible(project.is_blind)
