"""Choosing one typical example of each pose among many key poses."""

import numpy as np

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
    squares = np.einsum("ij,ij->i", poses, poses)

    def distances(pose: Array) -> Array:
        return np.asarray(np.sqrt((squares - 2 * (poses @ pose) + pose @ pose).clip(0)))

    nearest = np.full(len(poses), np.inf)
    for number, pose in enumerate(given):
        progress(number / (len(given) + most), "Comparing poses")
        np.minimum(nearest, distances(pose), out=nearest)
    picks, novelty = [], []
    for number in range(min(most, len(poses))):
        progress((len(given) + number) / (len(given) + most), "Comparing poses")
        pick = int(nearest.argmax())
        novelty.append(nearest[pick])
        if nearest[pick] > radius:
            alike = np.flatnonzero((distances(poses[pick]) <= radius) & (nearest > radius))
            if len(alike):
                pick = int(alike[norms(poses[alike] - poses[alike].mean(0)).argmin()])
        picks.append(pick)
        np.minimum(nearest, distances(poses[pick]), out=nearest)
        nearest[pick] = -1
    return np.array(picks, np.intp), np.array(novelty)
