"""What the start of a file becomes when it is read one way: a stick figure, or curves."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from mocapsum_app import theme
from mocapsum_app.widgets.painting import fitted, paint_message
from mocapsum_core.body.heading import upright
from mocapsum_core.figures.colours import dancer_colour
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array

_MARGIN = 14
_CURVES = 6
_CURVE_POINTS = 300


class TrialFigure(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(self.tr("The figure that results"))
        self.setMinimumSize(260, 200)
        self.take: Recording | None = None

    def show_take(self, take: Recording | None) -> None:
        self.take = take
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint_message(painter, self.rect(), "" if self.take else self.tr("No figure yet"))
            area = QRectF(self.rect()).adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
            if self.take and self.take.features is not None:
                _paint_curves(painter, area, self.take.features)
            elif self.take:
                _paint_pose(painter, area, self.take)


def _paint_pose(painter: QPainter, area: QRectF, take: Recording) -> None:
    """The last of the fullest frames, from the side that shows it widest."""
    counts = np.isfinite(take.positions[..., 0]).sum(axis=1)
    pose = upright(take.positions[np.flatnonzero(counts == counts.max())[-1]], take.up_axis)
    low, high = np.nanmin(pose, axis=0), np.nanmax(pose, axis=0)
    size = np.maximum(high - low, 1e-3)
    across = int(size[1] > size[0])
    place = fitted(QSizeF(float(size[across]), float(size[2])), area)
    shares = (pose - low) / size
    points = {
        point: QPointF(place.left() + x * place.width(), place.bottom() - y * place.height())
        for point, (x, y) in enumerate(shares[:, [across, 2]].tolist())
        if np.isfinite(x)
    }
    colours = {
        point: dancer_colour(number) for number, each in enumerate(take.body.dancers) for point in each.points
    }
    for point, at in points.items():
        painter.setPen(QPen(QColor(colours.get(point, theme.colours().muted)), 2.5))
        painter.drawEllipse(at, 1.5, 1.5)
        for first, second in take.body.bones:
            if first == point and second in points:
                painter.drawLine(at, points[second])


def _paint_curves(painter: QPainter, area: QRectF, features: Array) -> None:
    curves = features[:_CURVE_POINTS, :_CURVES].T
    height = area.height() / len(curves)
    painter.setPen(QPen(QColor(theme.colours().accent), 1.5))
    for place, curve in enumerate(curves):
        rows = np.flatnonzero(np.isfinite(curve))
        if len(rows):
            shares = (curve[rows] - curve[rows].min()) / (np.ptp(curve[rows]) or 1)
            xs = area.left() + area.width() * rows / len(curve)
            ys = area.top() + height * (place + 0.9 - 0.8 * shares)
            painter.drawPolyline([QPointF(x, y) for x, y in zip(xs.tolist(), ys.tolist(), strict=True)])
