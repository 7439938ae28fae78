"""Choosing one typical example of each pose among many key poses."""

import numpy as np

from mocapsum_core.features.farthest_points import farthest_points
from mocapsum_core.features.trajectory import norms
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress

SAME_POSE = 0.55
"""Two poses are the same when they are nearer than this share of the usual way between key poses."""


def same_pose_radius(poses: Array) -> float:
    """From (key poses, dimensions) in order of time."""
    return SAME_POSE * float(np.median(norms(np.diff(poses, axis=0)))) if len(poses) > 1 else 0.0


def distinct_poses(
    poses: Array, given: Array, radius: float, most: int, progress: Progress
) -> tuple[Array, Array]:
    """Up to `most` of (key poses, dimensions), each the most typical of those least like any before it.

    Also returns how far each lies from the `given` poses and the earlier picks.
    """
    if not len(poses):
        return np.empty(0, np.intp), np.empty(0)
    table = np.vstack([poses, given])
    first = [] if len(given) else [0]
    picks, novelty = farthest_points(
        table, most - len(first), [*first, *range(len(poses), len(table))], progress
    )
    picks, novelty = first + picks, [np.inf] * len(first) + novelty
    unshown = np.ones(len(poses), bool)
    for number, pick in enumerate(picks):
        if novelty[number] > radius:
            alike = np.flatnonzero((norms(poses - poses[pick]) <= radius) & unshown)
            picks[number] = int(alike[norms(poses[alike] - poses[alike].mean(0)).argmin()])
            unshown[alike] = False
    return np.array(picks, np.intp), np.array(novelty)
