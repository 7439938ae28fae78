"""One pose as bare points and bones, in which points can be picked."""

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen, QResizeEvent

from mocapsum_app import theme
from mocapsum_app.views.viewer import framing, solids
from mocapsum_app.views.viewer.orbit_view import CLICK_PX, OrbitView
from mocapsum_app.views.viewer.scene_model import PROP_COLOUR, SceneModel
from mocapsum_app.views.viewer.solids import Scene
from mocapsum_core.body.model import Body
from mocapsum_core.figures.colours import UNLABELLED_COLOUR, dancer_colour
from mocapsum_core.util.arrays import Array


def point_colours(body: Body, count: int) -> Array:
    colours = np.tile(solids.rgb(UNLABELLED_COLOUR), (count, 1))
    for prop in body.props:
        colours[list(prop.points)] = PROP_COLOUR
    for number, dancer in enumerate(body.dancers):
        colours[list(dancer.points)] = solids.rgb(dancer_colour(number))
    return colours


class LayoutView(OrbitView):
    clicked = Signal(object)
    """A point's column, or None for empty space."""

    def __init__(self, model: SceneModel, index: int) -> None:
        super().__init__()
        self.setAccessibleName(self.tr("The points and bones of this pose"))
        self.setMinimumSize(380, 380)
        self.body = model.body
        self.picked: list[int] = []
        self._model = model
        self._pose = model.poses(index)
        self._pressed_at = QPointF()
        self.camera.azimuth = model.front() + framing.VIEWS["reset"][0]

    def show_row(self, index: int) -> None:
        self._pose = self._model.poses(index)
        self._frame()

    def _frame(self) -> None:
        present = self._pose[np.isfinite(self._pose).all(1)]
        if len(present) and not self.moved_by_user:
            framing.frame(self.camera, present, self.width() / self.height())
        self.redraw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._frame()

    def scene(self) -> Scene:
        pose = self._pose
        colours = point_colours(self.body, len(pose))
        starts, ends = np.array(self.body.bones, np.intp).reshape(-1, 2).T
        bones = solids.capsules(pose[starts], pose[ends], 0.007, colours[starts])
        return Scene(np.concatenate([bones, solids.capsules(pose, pose, 0.018, colours)]))

    def named_points(self) -> Array:
        return self._pose

    def describe(self, point: int) -> str:
        return self._model.name_of(point)

    def paint_overlay(self, painter: QPainter) -> None:
        painter.setPen(QPen(QColor(theme.colours().playhead), 2))
        self.ring(painter, self._pose[self.picked], 8)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = event.position()
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        still = (event.position() - self._pressed_at).manhattanLength() <= CLICK_PX
        if still and event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(self.point_at(event.position()))
