"""Where the patterns came from: the tree that was cut into them, and the take's path through Isomap space."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen

from mocapsum_app import theme
from mocapsum_app.session.session import Session
from mocapsum_app.views.research.diagram import Diagram, Spot, spot_at
from mocapsum_app.views.viewer.camera import Camera
from mocapsum_app.views.viewer.painting import RIGHT, paint_text, polyline
from mocapsum_core.figures.colours import label_colour
from mocapsum_core.recording import format_time
from mocapsum_core.util.arrays import Array, stretches

if TYPE_CHECKING:
    from mocapsum_core.patterns.structure import Structure

PICK_PX = 14


class StructureDiagram(Diagram):
    structure: "Structure | None" = None

    def pattern_colour(self, pattern: int) -> str:
        assert self.structure
        if pattern < 0:
            return theme.colours().muted
        return label_colour(self.structure.patterns[pattern].label, self.session.project.vocabulary)


class DendrogramDiagram(StructureDiagram):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setAccessibleName(self.tr("Dendrogram"))

    def draw(self, painter: QPainter, in_sight: QRect) -> None:
        if self.structure is None:
            return
        tree, line = self.structure.dendrogram, self.fontMetrics().height()
        area = QRectF(self.rect()).adjusted(14, 14, -14, -line - 16)
        pitch = area.width() / len(tree.leaf_rows)
        scale = area.height() / (max(tree.links[..., 1].max(initial=0), tree.cut) or 1)
        for corners, pattern in zip(tree.links, tree.link_patterns, strict=True):
            painter.setPen(QPen(QColor(self.pattern_colour(pattern)), 1.5))
            painter.drawPolyline(
                polyline(area.left() + (corners[:, 0] + 0.5) * pitch, area.bottom() - corners[:, 1] * scale)
            )
        cut = area.bottom() - tree.cut * scale
        paint_text(
            painter,
            QRectF(area.left(), cut - line, area.width(), line),
            self.tr("cut"),
            theme.colours().text,
            RIGHT,
        )
        painter.setPen(QPen(QColor(theme.colours().text), 0, Qt.PenStyle.DashLine))
        painter.drawLine(QLineF(area.left(), cut, area.right(), cut))
        for leaf, (row, pattern) in enumerate(zip(tree.leaf_rows, tree.leaf_patterns, strict=True)):
            column = QRectF(area.left() + leaf * pitch, 0, pitch, self.height())
            painter.fillRect(
                QRectF(column.left() + 0.5, area.bottom(), pitch - 1, 8), QColor(self.pattern_colour(pattern))
            )
            if row is not None:
                time = format_time(self.session.playback.clock.time_at(row))
                self.spots.append(Spot(column, row, f"{self.structure.patterns[pattern].label} · {time}"))
        for first, stop in zip(*stretches(np.array(tree.leaf_patterns)), strict=True):
            words = QRectF(area.left() + first * pitch, area.bottom() + 10, (stop - first) * pitch, line)
            paint_text(
                painter, words, self.structure.patterns[tree.leaf_patterns[first]].label, theme.colours().text
            )


class TrajectoryDiagram(StructureDiagram):
    """Dragging turns it."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setAccessibleName(self.tr("Trajectory in Isomap space"))
        self.camera = Camera(azimuth=-np.pi / 2, elevation=1.1)
        self.places: Array = np.zeros((0, 2))
        self._pressed_at = self._dragged_from = QPointF()

    def draw(self, painter: QPainter, in_sight: QRect) -> None:
        if self.structure is None:
            return
        path, states = self.structure.trajectory, self.structure.substates
        flat = path.points @ self.camera.axes()[:2, : path.points.shape[1]].T
        size = np.array([self.width(), self.height()])
        scale = ((size - 36) / np.maximum(np.ptp(flat, axis=0), 1e-9)).min()
        self.places = (flat - (flat.min(0) + flat.max(0)) / 2) * scale + size / 2
        patterns = np.array([state.pattern for state in states])[path.substates]
        for first, stop in zip(*stretches(patterns), strict=True):
            painter.setPen(QPen(QColor(self.pattern_colour(patterns[first])), 0))
            painter.drawPolyline(polyline(*self.places[first : stop + 1].T))
        for state in states:
            if state.row is not None:
                centre = self._place_of(state.row)
                painter.setPen(QColor(theme.colours().base))
                painter.setBrush(QColor(self.pattern_colour(state.pattern)))
                painter.drawEllipse(centre, 4.5, 4.5)
                self.spots.append(spot_at(centre, 6, state.row, state.label))
        for pattern in self.structure.patterns:
            if pattern.row is not None:
                words = QRectF(0, 0, 120, 20)
                words.moveCenter(self._place_of(pattern.row) - QPointF(0, 11))
                paint_text(painter, words, pattern.label, theme.colours().text)

    def _place_of(self, row: int) -> QPointF:
        assert self.structure
        return QPointF(
            *(float(np.interp(row, self.structure.trajectory.rows, axis)) for axis in self.places.T)
        )

    def draw_playhead(self, painter: QPainter) -> None:
        if len(self.places):
            painter.drawEllipse(self._place_of(self.session.playback.index), 7, 7)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = self._dragged_from = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        step, self._dragged_from = event.position() - self._dragged_from, event.position()
        self.camera.orbit(-0.01 * step.x(), 0.01 * step.y())
        self.redraw()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        place = event.position()
        if self.structure is None or (place - self._pressed_at).manhattanLength() > 4:
            return
        distances = np.hypot(*(self.places - (place.x(), place.y())).T)
        if spot := self.spot_under(place):
            self.go_to(spot.row)
        elif distances.min() < PICK_PX:
            self.go_to(int(self.structure.trajectory.rows[distances.argmin()]))
