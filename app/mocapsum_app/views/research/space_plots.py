"""Where the patterns came from: the tree that was cut into them, and the take's path through Isomap space."""

from typing import TYPE_CHECKING

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent

from mocapsum_app import theme
from mocapsum_app.session.session import Session
from mocapsum_app.views.research.plots import Plot
from mocapsum_app.views.research.spots import Spot
from mocapsum_app.views.viewer.camera import Camera
from mocapsum_app.views.viewer.orbit_view import CLICK_PX, picked
from mocapsum_core.figures.colours import label_colour
from mocapsum_core.recording import format_time
from mocapsum_core.util.arrays import Array, stretches

if TYPE_CHECKING:
    from mocapsum_core.patterns.structure import Structure

LEAF_SHARE = 0.04
"""The height of the band of leaves, over that of the tree."""
UNKNOWN = -1
"""In place of a pattern's number, where the model recognised none."""
RADIANS_A_PIXEL = 0.01


class StructurePlot(Plot):
    structure: "Structure | None" = None

    def pattern_colour(self, pattern: int) -> str:
        assert self.structure
        if pattern < 0:
            return theme.colours().muted
        return label_colour(self.structure.patterns[pattern].label, self.session.project.vocabulary)


class DendrogramPlot(StructurePlot):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setAccessibleName(self.tr("Dendrogram"))
        self.hideAxis("left")

    def draw(self) -> None:
        if self.structure is None:
            return
        tree = self.structure.dendrogram
        for corners, pattern in zip(tree.links, tree.link_patterns, strict=True):
            self.addItem(pg.PlotCurveItem(*corners.T, pen=pg.mkPen(self.pattern_colour(pattern), width=2)))
        ink = theme.colours().text
        dashes = pg.mkPen(ink, style=Qt.PenStyle.DashLine)
        self.addLine(y=tree.cut, pen=dashes, label=self.tr("cut"), labelOpts={"color": ink, "position": 0.96})

        top = max(tree.links[..., 1].max(initial=0), tree.cut) or 1
        bottom = -LEAF_SHARE * top
        count = len(tree.leaf_rows)
        brushes = [self.pattern_colour(pattern) for pattern in tree.leaf_patterns]
        leaves = pg.BarGraphItem(x=np.arange(count), width=0.94, y0=bottom, y1=0, brushes=brushes, pen=None)
        self.addItem(leaves)
        labels = [
            ((first + stop - 1) / 2, self.structure.patterns[tree.leaf_patterns[first]].label)
            for first, stop in zip(*stretches(np.array(tree.leaf_patterns)), strict=True)
        ]
        self.getAxis("bottom").setTicks([labels])
        self.box.setRange(xRange=(-0.5, count - 0.5), yRange=(bottom, 1.06 * top), padding=0)

    def find_spots(self) -> list[Spot]:
        """The whole column above each leaf."""
        if self.structure is None:
            return []
        tree = self.structure.dendrogram
        spots = []
        for leaf, (row, pattern) in enumerate(zip(tree.leaf_rows, tree.leaf_patterns, strict=True)):
            if row is not None:
                left, right = (self.pixel_at(leaf + side, 0).x() for side in (-0.5, 0.5))
                time = format_time(self.session.playback.clock.time_at(row))
                text = f"{self.structure.patterns[pattern].label} · {time}"
                spots.append(Spot(QRectF(left, 0, right - left, self.height()), row, text))
        return spots


class TrajectoryPlot(StructurePlot):
    """Dragging turns it."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setAccessibleName(self.tr("Trajectory in Isomap space"))
        self.showAxes(False)
        self.box.setAspectLocked()
        self.box.invertY()
        self.box.enableAutoRange()
        self.camera = Camera(azimuth=-np.pi / 2, elevation=1.1)
        self.places: Array = np.zeros((0, 2))
        """The trajectory's points as the camera sees them."""
        self._pressed_at = self._dragged_from = QPointF()
        self._playhead = pg.ScatterPlotItem([0], [0], size=14, brush=None)
        self._playhead.setZValue(1)
        self.box.addItem(self._playhead, ignoreBounds=True)
        session.playback.moved.connect(self._move_playhead)

    def draw(self) -> None:
        if self.structure is None:
            return
        colours = theme.colours()
        self._playhead.setPen(colours.playhead, width=1.5)
        path = self.structure.trajectory
        self.places = path.points @ self.camera.axes()[:2, : path.points.shape[1]].T
        patterns = np.array([state.pattern for state in self.structure.substates])[path.substates]
        patterns[~path.recognised] = UNKNOWN
        for number in np.unique(patterns).tolist():
            pen = colours.muted if number == UNKNOWN else self.pattern_colour(number)
            curve = pg.PlotCurveItem(*self.places.T, connect=patterns == number, pen=pen, antialias=True)
            self.add_cached(curve)
        states = [state for state in self.structure.substates if state.row is not None]
        brushes = [self.pattern_colour(state.pattern) for state in states]
        dots = self._places_of(np.array([state.row for state in states]))
        self.addItem(pg.ScatterPlotItem(pos=dots, size=9, pen=colours.base, brush=brushes))
        for pattern in self.structure.patterns:
            if pattern.row is not None:
                label = pg.TextItem(pattern.label, colours.text, anchor=(0.5, 1))
                label.setPos(*self._places_of([pattern.row])[0])
                self.addItem(label)
        self._move_playhead()

    def find_spots(self) -> list[Spot]:
        if self.structure is None:
            return []
        states = [state for state in self.structure.substates if state.row is not None]
        rows = np.array([state.row for state in states], int)
        return self.dot_spots(self._places_of(rows), rows, lambda place: states[place].label)

    def _places_of(self, rows: ArrayLike) -> Array:
        assert self.structure
        known = self.structure.trajectory.rows
        return np.column_stack([np.interp(np.asarray(rows, float), known, axis) for axis in self.places.T])

    def _move_playhead(self) -> None:
        if len(self.places):
            self._playhead.setPos(*self._places_of([self.session.playback.index])[0])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = self._dragged_from = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            turn = (event.position() - self._dragged_from) * RADIANS_A_PIXEL
            self._dragged_from = event.position()
            self.camera.orbit(-turn.x(), turn.y())
            self.redraw()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        place = event.position()
        if self.structure is None or (place - self._pressed_at).manhattanLength() > CLICK_PX:
            return
        if spot := self.navigator.spot_under(place):
            self.session.playback.seek(spot.row)
        elif (nearest := picked(self.pixels_at(self.places), place)) is not None:
            self.session.playback.seek(int(self.structure.trajectory.rows[nearest]))
