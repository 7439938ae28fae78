"""How well key poses stand for a motion: the error of rebuilding it by straight lines between them."""

import numpy as np

from mocapsum_core.features.spans import blocks
from mocapsum_core.recording import Array


def rebuild_error(poses: Array, keys: Array, rows: Array | None = None) -> float:
    """The root mean square error of a coordinate of (frames, channels) `poses`, in their unit.

    The first and last frames count as keys. `rows` limits the measure to those frames.
    """
    rows = np.arange(len(poses)) if rows is None else rows
    if len(poses) < 2 or not len(rows):
        return 0.0
    knots = np.union1d(np.asarray(keys, np.intp), [0, len(poses) - 1])
    total = 0.0
    for block in blocks(len(rows), size=512):
        frames = rows[block]
        after = np.searchsorted(knots, frames).clip(1)
        left, right = knots[after - 1], knots[after]
        start, error = poses[left], poses[right]
        error -= start
        error *= ((frames - left) / (right - left)).astype(poses.dtype)[:, None]
        error += start
        error -= poses[frames]
        total += float(np.vdot(error, error))
    return float(np.sqrt(total / (len(rows) * poses.shape[1])))
