"""Gaussian smoothing and derivatives along time, as banded matrix products: fast, and free of the GIL."""

import numpy as np

from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks, silent

SHARPEST = 0.3
"""Below this many frames a sampled Gaussian is a single tap, and its derivatives are plain differences."""


def kernel(sigma: float, order: int = 0) -> Array:
    """The taps of a Gaussian of `sigma` frames, or of its derivative per frame: exact on a parabola."""
    sigma = max(sigma, SHARPEST if order else 1e-3)
    radius = int(np.ceil(3 * sigma))
    offsets = np.arange(-radius, radius + 1.0)
    bell: Array = np.exp(-0.5 * (offsets / sigma) ** 2)
    bell /= bell.sum()
    if order == 0:
        return bell
    taps: Array = bell * (offsets if order == 1 else offsets**2 - bell @ offsets**2)
    taps *= order / (taps @ offsets**order)
    return taps


def smooth(values: Array, sigma: float, order: int = 0, step: int = 1, progress: Progress = silent) -> Array:
    """Rows 0, `step`, ... of (frames, ...) `values` under a Gaussian of `sigma` frames, as float32.

    `order` 1 or 2 gives the derivative per frame. The first and last rows are held beyond the ends.
    """
    taps = kernel(sigma, order)
    flat = values.reshape(len(values), -1)
    result = np.empty((-(-len(flat) // step), flat.shape[1]), np.float32)
    height = max(16, min(64, 4 * len(taps)) // step, 4096 // max(flat.shape[1], 8) // step)
    band = np.zeros((height, (height - 1) * step + len(taps)), np.float32)
    for row in range(height):
        band[row, row * step : row * step + len(taps)] = taps
    for rows in blocks(len(result), progress, "Smoothing", height * 64):
        for start in range(rows.start, rows.stop, height):
            first = start * step - len(taps) // 2
            last = first + band.shape[1]
            inside = first >= 0 and last <= len(flat)
            window = flat[first:last] if inside else flat.take(np.arange(first, last), 0, mode="clip")
            result[start : start + height] = band[: len(result) - start] @ window
    return result.reshape(len(result), *values.shape[1:])
