"""Curves and flags of any length, drawn as an image one pixel a column."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from mocapsum_core.util.arrays import Array

BLOCK = 32
LINE_PIXELS = 1.5


class Curve:
    """One value a row, with the peak of every block of rows, so that zooming out costs no more."""

    def __init__(self, values: Array) -> None:
        self._values = values
        self._peaks = np.maximum.reduceat(values, np.arange(0, len(values), BLOCK))

    def columns(self, start: float, stop: float, width: int, smooth: bool = True) -> Array:
        if stop - start > 2 * BLOCK * width:
            return columns(self._peaks, start / BLOCK, stop / BLOCK, width)
        return columns(self._values, start, stop, width, smooth)


class Line:
    """One value a row, NaN in gaps, with the extremes of every block of rows."""

    def __init__(self, values: Array) -> None:
        self._values = values
        blocks = np.arange(0, len(values), BLOCK)
        self._lows = np.fmin.reduceat(values, blocks)
        self._highs = np.fmax.reduceat(values, blocks)

    def columns(self, start: float, stop: float, width: int) -> tuple[Array, Array]:
        """The least and the greatest value under each of `width` pixels; NaN where there is none."""
        edges = np.linspace(start, stop, width + 1)
        if stop - start > 2 * BLOCK * width:
            return _extremes(self._lows, self._highs, edges / BLOCK)
        if stop - start >= width:
            return _extremes(self._values, self._values, edges)
        first, last = max(int(start) - 1, 0), min(int(stop) + 2, len(self._values))
        between = np.interp(edges, np.arange(first, last) + 0.5, self._values[first:last])
        # A row beside a gap has no neighbour to slope towards.
        own = self._values[np.clip(edges.astype(int), first, last - 1)]
        at_edges = np.where(np.isnan(between), own, between)
        return np.minimum(at_edges[:-1], at_edges[1:]), np.maximum(at_edges[:-1], at_edges[1:])


def _extremes(lows: Array, highs: Array, edges: Array) -> tuple[Array, Array]:
    rows = np.clip(edges.astype(int), 0, len(lows) - 1)
    low = np.fmin.reduceat(lows[: rows[-1] + 1], rows[:-1])
    high = np.fmax.reduceat(highs[: rows[-1] + 1], rows[:-1])
    # Each column reaches to the next, so that a steep line is unbroken.
    joined = np.isfinite(low)
    return np.fmin(low, highs[rows[1:]], low, where=joined), np.fmax(high, lows[rows[1:]], high, where=joined)


def columns(values: Array, start: float, stop: float, width: int, smooth: bool = True) -> Array:
    """The largest of `values[start:stop]` under each of `width` pixels; 0 beyond their ends."""
    edges = np.linspace(start, stop, width + 1)
    inside = (edges[:-1] >= 0) & (edges[:-1] < len(values))
    if not inside.any():
        return np.zeros(width)
    first, last = max(int(start) - 1, 0), min(int(stop) + 2, len(values))
    if smooth and stop - start < width:
        return np.interp(edges[:-1], np.arange(first, last) + 0.5, values[first:last]) * inside
    rows = np.clip(edges[:-1].astype(int), first, last - 1)
    peaks: Array = np.maximum.reduceat(values[:last], rows) * inside
    return peaks


def draw_filled(
    painter: QPainter, area: QRectF, heights: Array, colour: QColor, mirrored: bool = False
) -> None:
    """Fill each column to its height (0 to 1), from the bottom or outwards from the middle."""
    pixels = max(round(area.height()), 1)
    level = np.arange(pixels - 1, -1, -1, dtype=np.float32)[:, None]
    reach = float(pixels)
    if mirrored:
        level = np.abs(level - pixels // 2)
        reach /= 2
    _draw_cover(painter, area, np.clip(heights.astype(np.float32) * reach - level, 0, 1), colour)


def draw_line(painter: QPainter, area: QRectF, lows: Array, highs: Array, colour: QColor) -> None:
    """Fill each column from its low to its high (0 to 1), and leave it empty where they are NaN."""
    pixels = max(round(area.height()), 1)
    level = np.arange(pixels - 1, -1, -1, dtype=np.float32)[:, None]
    reach = pixels - LINE_PIXELS
    bottom = np.nan_to_num(lows.clip(0, 1) * reach, nan=pixels).astype(np.float32)
    top = np.nan_to_num(highs.clip(0, 1) * reach + LINE_PIXELS).astype(np.float32)
    _draw_cover(painter, area, (np.minimum(top, level + 1) - np.maximum(bottom, level)).clip(0, 1), colour)


def _draw_cover(painter: QPainter, area: QRectF, cover: Array, colour: QColor) -> None:
    """`cover` is (pixels down, pixels across), from 0 to 1."""
    shades = np.ascontiguousarray((cover * 15).astype(np.uint8))
    height, width = shades.shape
    image = QImage(shades.data, width, height, width, QImage.Format.Format_Indexed8)
    solid = colour.rgb() & 0xFFFFFF
    image.setColorTable([solid | (colour.alpha() * shade // 15) << 24 for shade in range(16)])
    painter.drawImage(area, image)
