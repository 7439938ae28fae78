"""A few frames that stand for a whole take, and measurements of them that skip gaps."""

from collections.abc import Sequence

import numpy as np

from mocapsum_core.util.arrays import Array, nan_median

SAMPLE_FRAMES = 120
_MAX_PAIRS = 4_000_000


def sample_frames(positions: Array, points: Sequence[int]) -> Array:
    """(frames, points, 3) float64, spread over the frames in which most of the points are seen."""
    columns = np.asarray(points, int)
    wanted = int(np.clip(_MAX_PAIRS // max(len(columns), 1) ** 2, 8, SAMPLE_FRAMES))
    # Look harder only if nothing is seen in the frames tried so far.
    for tried in (4 * wanted, 200 * wanted, len(positions)):
        rows = _scattered_rows(len(positions), tried)
        counts = np.isfinite(positions[rows[:, None], columns, 0]).sum(axis=1)
        if counts.any():
            rows = rows[counts >= counts.max() / 2]
            break
    rows = rows[_scattered_rows(len(rows), wanted)]
    return np.asarray(positions[rows[:, None], columns], float)


def _scattered_rows(length: int, count: int) -> Array:
    """Steps of the golden ratio, which no repeating movement keeps time with."""
    if length <= count:
        return np.arange(length)
    shares = (np.arange(count) * 0.6180339887 + 0.5) % 1
    return np.unique((shares * length).astype(int))


def distances(sample: Array) -> Array:
    """(frames, points, points)"""
    squares = sum((sample[:, :, None, axis] - sample[:, None, :, axis]) ** 2 for axis in range(3))
    return np.asarray(np.sqrt(squares))


def diameters(sample: Array) -> Array:
    """The largest distance in each frame that has two points."""
    widest = np.fmax.reduce(distances(sample).reshape(len(sample), -1), axis=1, initial=0)
    return np.asarray(widest[widest > 0])


def extents(coordinates: Array) -> Array:
    """The range over the points that are seen, of (frames, points, ...) coordinates."""
    return np.asarray(np.fmax.reduce(coordinates, axis=1) - np.fmin.reduce(coordinates, axis=1))


def usual_extent(coordinates: Array) -> Array:
    """The median of `extents` over the frames; 0 where nothing is seen."""
    return np.nan_to_num(nan_median(extents(coordinates)))


def bone_lengths(sample: Array, parents: Sequence[int]) -> Array:
    """(joints,): the usual distance of each joint from its parent. It means nothing for a root."""
    lengths = np.linalg.norm(sample - sample[:, list(parents)], axis=2)
    return np.nan_to_num(nan_median(lengths))


def centres(sample: Array) -> Array:
    """(frames, 3): the mean of the points that are seen."""
    counts = np.isfinite(sample[..., 0]).sum(axis=1)
    return np.asarray(np.nansum(sample, axis=1) / np.where(counts, counts, np.nan)[:, None])
