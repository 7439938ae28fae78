"""A few frames that stand for a whole take, and statistics of them that ignore gaps."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
SAMPLE_FRAMES = 120
_MAX_PAIRS = 4_000_000


def sample_frames(positions: Array, points: Sequence[int] | None = None) -> Array:
    """(frames, points, 3) float64, spread over the frames in which most of the points are seen."""
    columns = np.arange(positions.shape[1]) if points is None else np.asarray(points, int)
    wanted = int(np.clip(_MAX_PAIRS // max(len(columns), 1) ** 2, 8, SAMPLE_FRAMES))
    for tried in (4 * wanted, 200 * wanted, len(positions)):
        rows = _spread(len(positions), tried)
        counts = np.isfinite(positions[rows[:, None], columns, 0]).sum(axis=1)
        if counts.any():
            rows = rows[counts >= counts.max() / 2]
            break
    return np.asarray(positions[rows[_spread(len(rows), wanted)][:, None], columns], float)


def _spread(length: int, count: int) -> Array:
    """Steps of the golden ratio, which no repeating movement keeps time with."""
    if length <= count:
        return np.arange(length)
    return np.unique(((np.arange(count) * 0.6180339887 + 0.5) % 1 * length).astype(int))


def distances(sample: Array) -> Array:
    """(frames, points, points)"""
    squares = sum((sample[:, :, None, axis] - sample[:, None, :, axis]) ** 2 for axis in range(3))
    return np.asarray(np.sqrt(squares))


def diameters(sample: Array) -> Array:
    """The largest distance in each frame that has two points."""
    widest = np.fmax.reduce(distances(sample).reshape(len(sample), -1), axis=1, initial=0)
    return np.asarray(widest[widest > 0])


def quantiles(values: Array, shares: Sequence[float]) -> Array:
    """Along the first axis, ignoring NaN; NaN where there is nothing else. Far faster than `nanquantile`."""
    if not len(values):
        return np.full((len(shares), *values.shape[1:]), np.nan)
    last = np.maximum(np.isfinite(values).sum(axis=0) - 1, 0)
    ranks = np.rint(np.multiply.outer(shares, last)).astype(int)
    return np.take_along_axis(np.sort(values, axis=0), ranks, axis=0)


def median(values: Array) -> Array:
    return np.asarray(quantiles(values, [0.5])[0])


def centres(sample: Array) -> Array:
    """(frames, 3): the mean of the points that are seen."""
    counts = np.isfinite(sample[..., 0]).sum(axis=1)
    return np.asarray(np.nansum(sample, axis=1) / np.where(counts, counts, np.nan)[:, None])
