"""pyqtgraph plots in the window's theme, whose parts lead to moments of the take."""

from collections.abc import Callable

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QGraphicsItem

from mocapsum_app import theme
from mocapsum_app.session.session import Session
from mocapsum_app.views.research.spots import Spot, SpotNavigator
from mocapsum_app.views.timeline.ruler import ticks
from mocapsum_app.widgets.painting import moment_text
from mocapsum_core.util.arrays import Array

DOT_REACH_PX = 7
CLOSEST_DOTS_PX = 3
FEWEST_ROWS = 30
ZOOM_KEYS = {Qt.Key.Key_PageUp: 0.5, Qt.Key.Key_PageDown: 2.0}


class Plot(pg.PlotWidget):  # type: ignore[misc]
    """Subclasses give `draw` and `find_spots`. A click on a spot goes there."""

    def __init__(self, session: Session) -> None:
        super().__init__(enableMenu=False)
        self.setMinimumHeight(120)
        self.session = session
        self.box = self.getViewBox()
        self.box.setMouseEnabled(x=False, y=False)
        self.box.disableAutoRange()
        self.hideButtons()
        self.getPlotItem().setContentsMargins(6, 6, 14, 2)
        self._spots: list[Spot] | None = None
        self.navigator = SpotNavigator(self, session, self.spots)
        self.navigator.stepped.connect(self._show_focus)
        self.viewport().installEventFilter(self.navigator)
        self.box.sigRangeChanged.connect(self._forget_spots)
        self.box.sigResized.connect(self._forget_spots)
        theme.notifier.changed.connect(self.redraw)

    def sizeHint(self) -> QSize:
        # A graphics view asks for its present size, and so would never shrink in the panel's scroll area.
        return QSize(240, 120)

    def draw(self) -> None:
        """Add the items to the emptied plot."""
        raise NotImplementedError

    def find_spots(self) -> list[Spot]:
        raise NotImplementedError

    def redraw(self) -> None:
        colours = theme.colours()
        self.clear()
        self.setBackground(colours.base)
        for side in ("left", "bottom"):
            axis = self.getAxis(side)
            axis.setPen(colours.border)
            axis.setTextPen(colours.muted)
        self._forget_spots()
        self.draw()

    def add_cached(self, item: QGraphicsItem) -> None:
        """For an item of many points, which a moving playhead must not have painted again."""
        item.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self.addItem(item)

    def spots(self) -> list[Spot]:
        if self._spots is None:
            self._spots = self.find_spots()
        return self._spots

    def _forget_spots(self) -> None:
        self._spots = None

    def pixel_at(self, x: float, y: float) -> QPointF:
        return QPointF(self.box.mapViewToScene(QPointF(x, y)))

    def pixels_at(self, points: Array) -> Array:
        """Like `pixel_at`, for (count, 2) points."""
        origin = np.array(self.pixel_at(0, 0).toTuple())
        return np.asarray(origin + points * (self.pixel_at(1, 1).toTuple() - origin))

    def dot_spots(self, points: Array, rows: Array, describe: Callable[[int], str]) -> list[Spot]:
        """A spot for each of (count, 2) `points` in sight, unless another lies on top of it."""
        pixels = self.pixels_at(points)
        distinct = np.unique(pixels // CLOSEST_DOTS_PX, axis=0, return_index=True)[1]
        in_sight = self.box.sceneBoundingRect().adjusted(-1, -1, 1, 1)
        spots = []
        for place in np.sort(distinct).tolist():
            area = QRectF(0, 0, 2 * DOT_REACH_PX, 2 * DOT_REACH_PX)
            area.moveCenter(QPointF(*pixels[place]))
            if in_sight.contains(area.center()):
                spots.append(Spot(area, int(rows[place]), describe(place)))
        return spots

    def _show_focus(self) -> None:
        self.viewport().update()

    def drawForeground(self, painter: QPainter, area: QRectF) -> None:
        self.navigator.paint_focus(painter)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if spot := self.navigator.spot_under(event.position()):
            self.session.playback.seek(spot.row)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """pyqtgraph's scene saw no press, and must see no release."""


class TimePlot(Plot):
    """Its x is the take's row. Dragging scrubs, and the wheel zooms about the pointer."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.box.setMouseEnabled(x=True, y=False)
        self.showGrid(x=True, alpha=0.35)
        self._playhead = pg.InfiniteLine()
        self._playhead.setZValue(1)
        self.box.addItem(self._playhead, ignoreBounds=True)
        self.box.sigXRangeChanged.connect(self._label_times)
        self.box.sigResized.connect(self._label_times)
        session.playback.moved.connect(self._move_playhead)
        session.take_changed.connect(self._show_all)
        self._show_all()

    def redraw(self) -> None:
        self._playhead.setPen(theme.colours().playhead, width=1.5)
        super().redraw()

    def key_spots(self, rows: Array, heights: Array) -> list[Spot]:
        clock = self.session.playback.clock
        return self.dot_spots(np.column_stack([rows, heights]), rows, lambda at: moment_text(clock, rows[at]))

    def rows_in_sight(self) -> tuple[int, int]:
        """The start and stop."""
        left, right = self.box.viewRange()[0]
        return round(left + 0.5), round(right + 0.5)

    def _show_all(self) -> None:
        length = max(self.session.playback.clock.length, 1)
        self.box.setLimits(xMin=-0.5, xMax=length - 0.5, minXRange=min(FEWEST_ROWS, length))
        self.box.setXRange(-0.5, length - 0.5, padding=0)
        self._label_times()
        self._move_playhead()

    def _move_playhead(self) -> None:
        self._playhead.setValue(self.session.playback.index)

    def _label_times(self) -> None:
        # The ruler measures from a row's left edge, and this plot from its middle.
        start, stop = self.box.viewRange()[0]
        labelled = ticks(self.session.playback.clock, start + 0.5, stop + 0.5, self.box.width())
        self.getAxis("bottom").setTicks([[(position - 0.5, text) for position, text in labelled]])

    def _row_under(self, event: QMouseEvent) -> int:
        return round(float(self.box.mapSceneToView(event.position()).x()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        spot = self.navigator.spot_under(event.position())
        self.session.playback.seek(spot.row if spot else self._row_under(event))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            self.session.playback.seek(self._row_under(event))

    def event(self, event: QEvent) -> bool:
        is_zoom_key = isinstance(event, QKeyEvent) and event.key() in ZOOM_KEYS and not event.modifiers()
        if is_zoom_key and event.type() == QEvent.Type.ShortcutOverride:
            # Or the window would take these keys to accept and reject marks.
            event.accept()
            return True
        return bool(super().event(event))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if factor := ZOOM_KEYS.get(Qt.Key(event.key())):
            self.box.scaleBy(x=factor, center=(self.session.playback.index, 0))
        else:
            event.ignore()
