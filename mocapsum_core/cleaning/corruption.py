"""Frames that must never be key frames."""

from collections.abc import Collection

import numpy as np

from mocapsum_core.cleaning.jumps import Jumps
from mocapsum_core.cleaning.links import Bodies, lengths
from mocapsum_core.util.arrays import Array, runs

CORRUPTED_SHARE = 0.2
"""The paper's threshold: a frame is corrupted when over this share of its joints jump."""
LEAP = 0.04
"""In body sizes: a smaller jump leaves the pose as good as it was."""
OPENING_S = 0.15
ABSENT_S = 2.0


def jumping_frames(jumps: Jumps, ghosts: Array, size: Array, points: Array) -> Array:
    """(frames,): over a fifth of `points` jump into the frame or are ghosts in it."""
    wrong = np.zeros(ghosts.shape, bool)
    wrong[jumps.rows, jumps.points] = lengths(jumps.leaps) > LEAP * size[jumps.points]
    wrong[1:] &= ~ghosts[:-1]  # coming back from a ghost is no fault of this frame
    wrong |= ghosts
    flags: Array = _count(wrong, points) > CORRUPTED_SHARE * len(points)
    return flags


def absent_frames(missing: Array, points: Array) -> Array:
    """(frames,): most of the `points` that a dancer usually has are missing."""
    seen = len(points) - _count(missing, points)
    flags: Array = seen < 0.5 * np.median(seen[seen > 0])
    return flags


def empty_frames(absences: Collection[Array], rate: float) -> Array:
    """(frames,): everyone is absent, or one dancer briefly. One who has left the floor spoils no frame."""
    flags: Array = np.all(list(absences), axis=0)
    for absent in absences:
        for start, stop in runs(absent):
            flags[start:stop] |= stop - start < ABSENT_S * rate
    return flags


def opening_length(positions: Array, bodies: Bodies, rate: float) -> int:
    """How many frames at the start are a rest pose that an exporter added, or the blend out of it."""
    longest = max(1, round(OPENING_S * rate))
    head = positions[: 8 * longest + 3]
    if len(head) < longest + 6:
        return 0
    return max(
        _frames_until_calm(head[:, points], bodies.size[points], longest)
        for points in bodies.dancers.values()
    )


def _frames_until_calm(head: Array, size: Array, longest: int) -> int:
    # The change of step, in body sizes, that a fifth of the points exceed after each frame.
    jolts = np.nan_to_num(lengths(np.diff(head, 2, axis=0)) / size)
    jolts = np.quantile(jolts, 1 - CORRUPTED_SHARE, axis=1)
    later = np.quantile(jolts[longest:], 0.9)
    if jolts[: longest + 1].max() < max(0.03, 6 * later):
        return 0
    return int(np.flatnonzero(jolts[: longest + 1] > max(0.004, 3 * later))[-1]) + 1


def _count(flags: Array, points: Array) -> Array:
    counts: Array = flags.take(points, axis=1).sum(1, dtype=np.int32)
    return counts
