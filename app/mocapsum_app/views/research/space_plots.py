"""Where the patterns came from: the tree that was cut into them, and the take's path through Isomap space."""

from typing import TYPE_CHECKING

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent

from mocapsum_app import theme
from mocapsum_app.session.session import Session
from mocapsum_app.views.research.plots import Plot
from mocapsum_app.views.research.spots import Spot
from mocapsum_app.views.viewer.camera import Camera
from mocapsum_app.views.viewer.orbit_view import CLICK_PX, picked
from mocapsum_core.figures.layouts.pattern_space import (
    AZIMUTH,
    ELEVATION,
    LEAF_WIDTH,
    DendrogramLayout,
    TrajectoryLayout,
    pattern_colours,
)
from mocapsum_core.recording import format_time
from mocapsum_core.util.arrays import Array

if TYPE_CHECKING:
    from mocapsum_core.patterns.structure import Structure

RADIANS_A_PIXEL = 0.01


class StructurePlot(Plot):
    structure: "Structure | None" = None

    def pattern_colours(self) -> dict[int, str]:
        assert self.structure
        return pattern_colours(self.structure, self.session.project.vocabulary, theme.colours().muted)


class DendrogramPlot(StructurePlot):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setAccessibleName(self.tr("Dendrogram"))
        self.hideAxis("left")

    def draw(self) -> None:
        if self.structure is None:
            return
        layout = DendrogramLayout(self.structure)
        tree = layout.tree
        colours = self.pattern_colours()
        for corners, pattern in zip(tree.links, tree.link_patterns, strict=True):
            self.addItem(pg.PlotCurveItem(*corners.T, pen=pg.mkPen(colours[pattern], width=2)))
        ink = theme.colours().text
        dashes = pg.mkPen(ink, style=Qt.PenStyle.DashLine)
        self.addLine(y=tree.cut, pen=dashes, label=self.tr("cut"), labelOpts={"color": ink, "position": 0.96})

        places = np.arange(len(tree.leaf_rows))
        brushes = [colours[pattern] for pattern in tree.leaf_patterns]
        self.addItem(
            pg.BarGraphItem(x=places, width=LEAF_WIDTH, y0=layout.bottom, y1=0, brushes=brushes, pen=None)
        )
        self.getAxis("bottom").setTicks([[(middle, label) for middle, _, label in layout.groups]])
        self.box.setRange(xRange=layout.x_range, yRange=layout.y_range, padding=0)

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
        self.camera = Camera(azimuth=AZIMUTH, elevation=ELEVATION)
        self._path: TrajectoryLayout | None = None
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
        self._path = path = TrajectoryLayout(self.structure)
        self.places = self._seen(path.points)
        of_pattern = self.pattern_colours()
        for number in np.unique(path.patterns).tolist():
            steps = path.patterns == number
            self.add_cached(
                pg.PlotCurveItem(*self.places.T, connect=steps, pen=of_pattern[number], antialias=True)
            )
        brushes = [of_pattern[state.pattern] for state in path.dotted]
        dots = self._seen(path.points_at(path.dot_rows))
        self.addItem(pg.ScatterPlotItem(pos=dots, size=9, pen=colours.base, brush=brushes))
        for text, point in path.labels:
            label = pg.TextItem(text, colours.text, anchor=(0.5, 1))
            label.setPos(*self._seen(point))
            self.addItem(label)
        self._move_playhead()

    def find_spots(self) -> list[Spot]:
        path = self._path
        if path is None:
            return []
        dots = self._seen(path.points_at(path.dot_rows))
        return self.dot_spots(dots, path.dot_rows, lambda place: path.dotted[place].label)

    def _seen(self, points: Array) -> Array:
        return np.asarray(points @ self.camera.axes()[:2].T)

    def _move_playhead(self) -> None:
        if self._path:
            self._playhead.setPos(*self._seen(self._path.points_at([self.session.playback.index]))[0])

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
