"""Draws a row for each of the session's curves: its title, its line, and its value at the playhead."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QCoreApplication, QPointF, QRect, QRectF
from PySide6.QtGui import QColor, QPainter

from mocapsum_app.session.curves import ShownCurve
from mocapsum_app.theme import colours, tinted
from mocapsum_app.views.timeline.curves import Line, draw_line
from mocapsum_app.views.timeline.geometry import HEADER_WIDTH, MARGIN, RULER_HEIGHT, Band, Scale
from mocapsum_app.widgets.painting import LEFT, RIGHT, paint_text
from mocapsum_core.measures.units import value_text
from mocapsum_core.util.arrays import even_sample, nan_quantiles

OUTLYING = 0.001
"""The share of values that may lie beyond each end of a row, so that one glitch does not flatten it."""
TEXT_HEIGHT = 19
CROSS_WIDTH = 18
PADDING = 3


@dataclass(frozen=True)
class _Drawn:
    line: Line
    low: float
    high: float
    """The values at the bottom and the top of the row. They stay as the view zooms."""


def _prepare(curve: ShownCurve) -> _Drawn:
    known = curve.values[np.isfinite(curve.values)]
    sample = known[even_sample(len(known), 20_000)]
    low, high = nan_quantiles(sample, [OUTLYING, 1 - OUTLYING], method="nearest").tolist()
    return _Drawn(Line(curve.values), low, high)


def cross_of(band: Band) -> QRectF:
    """Where a click removes the curve."""
    return QRectF(HEADER_WIDTH - MARGIN - CROSS_WIDTH, band.middle, CROSS_WIDTH, TEXT_HEIGHT)


def _readout_of(band: Band) -> QRect:
    return QRect(10, int(band.middle), HEADER_WIDTH - MARGIN - CROSS_WIDTH - 10, TEXT_HEIGHT)


def describe_curve(band: Band, scale: Scale, point: QPointF) -> str:
    curve = band.curve
    assert curve
    if cross_of(band).contains(point):
        return QCoreApplication.translate("Timeline", "Remove this curve")
    row = scale.row_at(point.x())
    if point.x() >= HEADER_WIDTH and 0 <= row < len(curve.values):
        return f"{curve.title}: {value_text(curve.values[row], curve.unit)}"
    return f"{curve.title}\n{curve.about}".strip()


class CurveRows:
    def __init__(self) -> None:
        self._bands: list[Band] = []
        self._drawn: dict[ShownCurve, _Drawn] = {}

    def follow(self, bands: list[Band]) -> None:
        """Call it before each new picture. A curve is prepared once, when it first comes into sight."""
        curves = [band.curve for band in bands if band.curve]
        self._drawn = {curve: self._drawn.get(curve) or _prepare(curve) for curve in curves}
        self._bands = [band for band in bands if band.curve and band.middle >= RULER_HEIGHT]

    def draw_header(self, painter: QPainter, band: Band) -> None:
        assert band.curve
        area = QRectF(10, band.middle - TEXT_HEIGHT, HEADER_WIDTH - MARGIN - 12, TEXT_HEIGHT)
        paint_text(painter, area, band.curve.title, colours().muted, LEFT)
        paint_text(painter, cross_of(band), "×", colours().muted)

    def draw_curve(self, painter: QPainter, band: Band, scale: Scale) -> None:
        assert band.curve
        drawn = self._drawn[band.curve]
        area = QRectF(HEADER_WIDTH, band.top + PADDING, scale.width, band.height - 2 * PADDING - 1)
        _draw_pins(painter, band.curve.pins, band.top, scale)
        if np.isnan(drawn.low):
            text = QCoreApplication.translate("Timeline", "no values in this take")
            paint_text(painter, area, text, colours().muted)
            return
        span = drawn.high - drawn.low or 1.0
        middle = (drawn.high + drawn.low) / 2
        lows, highs = drawn.line.columns(scale.start, scale.stop, scale.width)
        if drawn.low < 0 < drawn.high:
            zero = area.bottom() + drawn.low / span * area.height()
            painter.fillRect(QRectF(area.left(), round(zero), area.width(), 1), QColor(colours().border))
        colour = QColor(colours().accent)
        draw_line(painter, area, (lows - middle) / span + 0.5, (highs - middle) / span + 0.5, colour)
        _draw_limits(painter, area, *(value_text(end, band.curve.unit) for end in (drawn.low, drawn.high)))

    def readouts(self) -> QRect:
        """What must be painted again when the playhead moves."""
        return _readout_of(self._bands[0]).united(_readout_of(self._bands[-1])) if self._bands else QRect()

    def draw_readouts(self, painter: QPainter, row: int) -> None:
        painter.setPen(QColor(colours().text))
        for band in self._bands:
            assert band.curve
            painter.drawText(_readout_of(band), LEFT, value_text(band.curve.values[row], band.curve.unit))


def _draw_pins(painter: QPainter, pins: Sequence[int], top: int, scale: Scale) -> None:
    first, last = (bisect_left(pins, row) for row in scale.rows)
    for x in {round(scale.x_of(row + 0.5)) for row in pins[first:last]}:
        painter.fillRect(x - 3, top + 1, 7, 4, QColor(colours().warning))
        painter.fillRect(x, top + 5, 1, 7, QColor(colours().warning))


def _draw_limits(painter: QPainter, area: QRectF, low: str, high: str) -> None:
    painter.save()
    small = painter.font()
    small.setPointSizeF(small.pointSizeF() * 0.75)
    painter.setFont(small)
    height = painter.fontMetrics().height()
    for text, top in ((high, area.top() - 2), (low, area.bottom() - height + 2)):
        width = painter.fontMetrics().horizontalAdvance(text) + 4
        plate = QRectF(area.right() - width, top, width, height)
        painter.fillRect(plate, tinted(colours().base, 0.75))
        paint_text(painter, plate, text, colours().muted, RIGHT)
    painter.restore()
