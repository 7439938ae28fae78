"""A drawing whose parts lead to moments of the take, by mouse or keyboard."""

from typing import NamedTuple

from PySide6.QtCore import QEvent, QLineF, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import QToolTip, QWidget

from mocapsum_app import theme
from mocapsum_app.session.session import Session
from mocapsum_app.widgets.basic import tooltip

STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


class Spot(NamedTuple):
    area: QRectF
    row: int
    text: str


def spot_at(centre: QPointF, reach: float, row: int, text: str) -> Spot:
    return Spot(QRectF(centre.x() - reach, centre.y() - reach, 2 * reach, 2 * reach), row, text)


class Diagram(QWidget):
    """The part in sight is drawn once and kept, so that a moving playhead costs only `draw_playhead`."""

    def __init__(self, session: Session) -> None:
        super().__init__(focusPolicy=Qt.FocusPolicy.TabFocus, minimumHeight=120)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.session = session
        self.spots: list[Spot] = []
        self._focused: int | None = None
        self._picture = QPixmap()
        self._pictured: object = None
        theme.notifier.changed.connect(self.redraw)
        session.playback.moved.connect(self._playhead_moved)

    def draw(self, painter: QPainter, in_sight: QRect) -> None:
        """Paint the drawing, and add to `spots`."""
        raise NotImplementedError

    def draw_playhead(self, painter: QPainter) -> None:
        """Whatever shows where the playhead is."""

    def redraw(self) -> None:
        self._pictured = None
        self.update()

    def _playhead_moved(self) -> None:
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        in_sight, ratio = self.visibleRegion().boundingRect().united(event.rect()), self.devicePixelRatioF()
        if self._pictured != (in_sight, self.size(), ratio):
            self._pictured = (in_sight, self.size(), ratio)
            self._picture, self.spots = QPixmap(in_sight.size() * ratio), []
            self._picture.setDevicePixelRatio(ratio)
            self._picture.fill(QColor(theme.colours().base))
            with QPainter(self._picture) as painter:
                painter.setFont(self.font())
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.translate(-in_sight.topLeft())
                self.draw(painter, in_sight)
        with QPainter(self) as painter:
            painter.drawPixmap(in_sight.topLeft(), self._picture)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme.colours().playhead), 1.5))
            self.draw_playhead(painter)
            if self.hasFocus() and self._focused is not None and self._focused < len(self.spots):
                painter.setPen(QPen(QColor(theme.colours().text), 1, Qt.PenStyle.DashLine))
                painter.drawRect(self.spots[self._focused].area)

    def spot_under(self, place: QPointF) -> Spot | None:
        under = [spot for spot in self.spots if spot.area.contains(place)]
        return min(under, key=lambda spot: QLineF(spot.area.center(), place).length(), default=None)

    def go_to(self, row: int) -> None:
        self.session.playback.seek(row)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if spot := self.spot_under(event.position()):
            self.go_to(spot.row)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (spot := self.spot_under(QPointF(event.pos()))):
            QToolTip.showText(event.globalPos(), tooltip(spot.text), self)
            return True
        plain_arrow = isinstance(event, QKeyEvent) and event.key() in STEPS and not event.modifiers()
        if plain_arrow and event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in STEPS or not self.spots:
            super().keyPressEvent(event)
            return
        step = STEPS[Qt.Key(event.key())]
        self._focused = 0 if self._focused is None else (self._focused + step) % len(self.spots)
        spot = self.spots[self._focused]
        self.setAccessibleDescription(spot.text)
        self.go_to(spot.row)
        self.reveal(spot)
        self.update()

    def reveal(self, spot: Spot) -> None:
        """Scroll to it, where the drawing scrolls."""
