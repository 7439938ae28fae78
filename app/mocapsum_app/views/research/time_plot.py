"""A diagram over the take's time, which zooms about the pointer."""

from typing import Any

from PySide6.QtCore import QLineF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen, QWheelEvent

from mocapsum_app import theme
from mocapsum_app.session.session import Session
from mocapsum_app.views.research.diagram import Diagram
from mocapsum_app.views.timeline.ruler import ticks
from mocapsum_app.views.viewer.painting import moment_text, paint_text

FEWEST_ROWS = 30


class TimePlot(Diagram):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.start, self.stop = 0.0, float(session.playback.clock.length)
        session.take_changed.connect(self._show_all)

    def plot(self, painter: QPainter, area: QRectF) -> None:
        raise NotImplementedError

    @property
    def area(self) -> QRectF:
        return QRectF(self.rect()).adjusted(64, 10, -18, -self.fontMetrics().height() - 10)

    def x_of(self, rows: Any) -> Any:
        """Of one row, or of an array of them."""
        area = self.area
        return area.left() + (rows + 0.5 - self.start) * area.width() / (self.stop - self.start)

    def _position_at(self, x: float) -> float:
        return self.start + (x - self.area.left()) / self.area.width() * (self.stop - self.start)

    def moment(self, row: int) -> str:
        return moment_text(self.session.playback.clock, row)

    def draw(self, painter: QPainter, in_sight: QRect) -> None:
        area, colours = self.area, theme.colours()
        for position, text in ticks(self.session.playback.clock, self.start, self.stop, area.width()):
            x = self.x_of(position - 0.5)
            painter.setPen(QPen(QColor(colours.raised), 0))
            painter.drawLine(QLineF(x, area.top(), x, area.bottom() + 3))
            paint_text(
                painter, QRectF(x - 36, area.bottom(), 72, self.height() - area.bottom()), text, colours.muted
            )
        self.plot(painter, area)

    def draw_playhead(self, painter: QPainter) -> None:
        if self.start <= (row := self.session.playback.index) < self.stop:
            painter.drawLine(QLineF(self.x_of(row), self.area.top(), self.x_of(row), self.area.bottom()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        spot = self.spot_under(event.position())
        self.go_to(spot.row if spot else int(self._position_at(event.position().x())))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.go_to(int(self._position_at(event.position().x())))

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._zoom(1.002 ** event.angleDelta().y(), self._position_at(event.position().x()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        factors = {Qt.Key.Key_PageUp: 2.0, Qt.Key.Key_PageDown: 0.5}
        if factor := factors.get(Qt.Key(event.key())):
            self._zoom(factor, self.session.playback.index)
        else:
            super().keyPressEvent(event)

    def _zoom(self, factor: float, about: float) -> None:
        length, span = self.session.playback.clock.length, self.stop - self.start
        wanted = min(max(span / factor, FEWEST_ROWS), length)
        self.start = min(max(about - (about - self.start) * wanted / span, 0), length - wanted)
        self.stop = self.start + wanted
        self.redraw()

    def _show_all(self) -> None:
        self.start, self.stop = 0, self.session.playback.clock.length
        self.redraw()
