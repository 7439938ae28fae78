"""Curves and flags of any length, drawn as an image one pixel a column."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from mocapsum_core.util.arrays import Array

BLOCK = 32


class Curve:
    """One value a row, with the peak of every block of rows, so that zooming out costs no more."""

    def __init__(self, values: Array) -> None:
        self._values = values
        self._peaks = np.maximum.reduceat(values, np.arange(0, len(values), BLOCK))

    def columns(self, start: float, stop: float, width: int, smooth: bool = True) -> Array:
        if stop - start > 2 * BLOCK * width:
            return columns(self._peaks, start / BLOCK, stop / BLOCK, width)
        return columns(self._values, start, stop, width, smooth)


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
    cover = np.clip(heights.astype(np.float32) * reach - level, 0, 1)
    shades = np.ascontiguousarray((cover * 15).astype(np.uint8))
    image = QImage(shades.data, shades.shape[1], pixels, shades.shape[1], QImage.Format.Format_Indexed8)
    solid = colour.rgb() & 0xFFFFFF
    image.setColorTable([solid | (colour.alpha() * shade // 15) << 24 for shade in range(16)])
    painter.drawImage(area, image)
