"""How well key poses stand for a motion: the error of rebuilding it by straight lines between them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks, silent


def between_keys(values: Array, keys: Sequence[int], rows: Array) -> Array:
    """(frames, ...) `values` at `rows`, on straight lines between the keys and the take's two ends."""
    knots = np.union1d(np.clip(np.asarray(keys, np.intp), 0, len(values) - 1), [0, len(values) - 1])
    after = np.searchsorted(knots, rows)
    stop = knots[after]
    # A key is itself, even where the key before it has a gap.
    start = np.where(stop == rows, stop, knots[after - 1])
    share = ((rows - start) / (stop - start).clip(1)).reshape(-1, *[1] * (values.ndim - 1))
    return np.asarray((1 - share) * values[start] + share * values[stop])


def rebuild_error(poses: Array, keys: Array, rows: Array | None = None, times: Array | None = None) -> float:
    """The root mean square error of a coordinate of (frames, channels) `poses`, in their unit.

    The first and last frames count as keys. `rows` limits the measure to those frames. `times` says
    when each pose is, if they are not evenly spaced.
    """
    squares = rebuild_errors(poses, keys, rows, times)
    return float(np.sqrt(squares.mean() / poses.shape[1])) if len(squares) else 0.0


def rebuild_errors(
    poses: Array,
    keys: Array,
    rows: Array | None = None,
    times: Array | None = None,
    progress: Progress = silent,
) -> Array:
    """The squared distance of each frame, or of each of `rows`, from `between_keys`."""
    squares = np.zeros(len(poses) if rows is None else len(rows))
    for block, residuals in _residuals(poses, keys, rows, times, progress):
        squares[block] = np.einsum("ij,ij->i", residuals, residuals)
    return squares


class ShownError(NamedTuple):
    """The error of a rebuilt motion as people are shown it, in the poses' unit."""

    mean: float
    """A joint's distance from its real place, on average. Without joints, a channel's root mean square."""
    worst: float
    """The largest distance of any joint in any frame. NaN without joints."""


def shown_error(
    poses: Array, keys: Array, has_joints: bool, rows: Array | None = None, times: Array | None = None
) -> ShownError:
    """With joints, each three channels of `poses` are one. The other arguments are `rebuild_error`'s."""
    if not has_joints:
        return ShownError(rebuild_error(poses, keys, rows, times), np.nan)
    distances = np.zeros((len(poses) if rows is None else len(rows), poses.shape[1] // 3), poses.dtype)
    for block, residuals in _residuals(poses, keys, rows, times, silent):
        joints = residuals.reshape(len(residuals), -1, 3)
        distances[block] = np.sqrt(np.einsum("fjc,fjc->fj", joints, joints))
    if not distances.size:
        return ShownError(0.0, 0.0)
    return ShownError(float(distances.mean(dtype=float)), float(distances.max()))


def _residuals(
    poses: Array, keys: Array, rows: Array | None, times: Array | None, progress: Progress
) -> Iterator[tuple[slice, Array]]:
    """Blocks of `rows`, each with `between_keys` less the real poses there, worked out in place."""
    if len(poses) < 2:
        return
    rows = np.arange(len(poses)) if rows is None else rows
    times = np.arange(len(poses)) if times is None else times
    knots = np.union1d(np.asarray(keys, np.intp), [0, len(poses) - 1])
    for block in blocks(len(rows), progress, "Rebuilding the motion", 512):
        frames = rows[block]
        after = np.maximum(np.searchsorted(knots, frames), 1)
        left, right = knots[after - 1], knots[after]
        start = poses[left]
        error = poses[right]
        error -= start
        error *= ((times[frames] - times[left]) / (times[right] - times[left])).astype(poses.dtype)[:, None]
        error += start
        error -= poses[frames]
        yield block, error
