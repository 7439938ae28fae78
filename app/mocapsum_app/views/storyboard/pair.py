"""Two poses side by side, as in Figure 11 of the summarization paper."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from mocapsum_app import theme
from mocapsum_app.session.session import Session
from mocapsum_app.views.storyboard.cards import GAP
from mocapsum_app.views.storyboard.thumbnails import Thumbnails, paint_frame
from mocapsum_app.widgets.painting import moment_text, paint_text


class PosePair(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__(minimumHeight=150)
        self.setAccessibleName(self.tr("The two poses side by side"))
        self._session = session
        self._shown: list[tuple[int, str]] = []
        self._thumbnails = Thumbnails(session, self)
        self._thumbnails.changed.connect(self.update)
        session.take_changed.connect(self._clear)

    def show_pair(self, left_index: int, right_index: int, left_title: str, right_title: str) -> None:
        self._shown = [(left_index, left_title), (right_index, right_title)]
        clock = self._session.playback.clock
        captions = [f"{title}: {moment_text(clock, index)}" for index, title in self._shown]
        self.setAccessibleDescription("; ".join(captions))
        self.update()

    def _clear(self) -> None:
        self._shown = []
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.colours()
        line = self.fontMetrics().height() + 4
        width = (self.width() - GAP) / 2
        with QPainter(self) as painter:
            for place, (index, title) in enumerate(self._shown):
                card = QRectF(place * (width + GAP), 0, width, self.height())
                painter.fillRect(card, QColor(colours.base))
                paint_text(painter, card.adjusted(3, 0, -3, line - card.height()), title, colours.text)
                moment = moment_text(self._session.playback.clock, index)
                paint_text(painter, card.adjusted(3, card.height() - line, -3, 0), moment, colours.muted)
                paint_frame(painter, self._thumbnails.artist(), index, card.adjusted(0, line, 0, -line))
