"""The parts of a drawing that lead to moments of the take, by mouse or keyboard."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QEvent, QLineF, QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QPainter, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from mocapsum_app import theme
from mocapsum_app.session.session import Session
from mocapsum_app.widgets.basic import tooltip

STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


class Spot(NamedTuple):
    area: QRectF
    """In the widget's pixels."""
    row: int
    text: str


class SpotNavigator(QObject):
    """Gives `widget` a tooltip on each of its `spots`, and the arrow keys to step through them."""

    stepped = Signal(QRectF)
    """With the area of the spot that has the focus now."""

    def __init__(self, widget: QWidget, session: Session, spots: Callable[[], list[Spot]]) -> None:
        super().__init__(widget)
        self._widget = widget
        self._session = session
        self._spots = spots
        self._focused: int | None = None
        widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        widget.installEventFilter(self)

    def spot_under(self, place: QPointF) -> Spot | None:
        under = [spot for spot in self._spots() if spot.area.contains(place)]
        return min(under, key=lambda spot: QLineF(spot.area.center(), place).length(), default=None)

    def paint_focus(self, painter: QPainter) -> None:
        if self._focused is None or not self._widget.hasFocus():
            return
        spots = self._spots()
        if self._focused < len(spots):
            painter.setPen(QPen(QColor(theme.colours().text), 1, Qt.PenStyle.DashLine))
            painter.drawRect(spots[self._focused].area)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (spot := self.spot_under(QPointF(event.pos()))):
            QToolTip.showText(event.globalPos(), tooltip(spot.text), self._widget)
            return True
        if not isinstance(event, QKeyEvent) or event.key() not in STEPS or event.modifiers():
            return False
        if event.type() == QEvent.Type.KeyPress:
            self._step(STEPS[Qt.Key(event.key())])
        # Accepting `ShortcutOverride` keeps the window from stepping the playhead instead.
        event.accept()
        return True

    def _step(self, step: int) -> None:
        spots = self._spots()
        if not spots:
            return
        self._focused = 0 if self._focused is None else (self._focused + step) % len(spots)
        spot = spots[self._focused]
        self._widget.setAccessibleDescription(spot.text)
        self._session.playback.seek(spot.row)
        self.stepped.emit(spot.area)
