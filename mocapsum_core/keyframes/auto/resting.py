"""The pose in which a performer waits between movements. People seldom mark it."""

import numpy as np

from mocapsum_core.features.algebra import squared_distances
from mocapsum_core.features.trajectory import SLOW, Trajectory, norms
from mocapsum_core.util.arrays import Array, even_sample

STRETCH_S = 90
"""A long take may rest in another pose, or facing another way, in each stretch."""
LEAST_WEIGHT = 0.05
FULL_REST = 0.04
"""The share of the time spent still in one pose from which it counts wholly as a rest."""
ALIKE = 0.25
"""Poses within about this share of the spread of all poses are one pose."""
REACH = 0.9
"""The weight is whole from this share of the way to the farthest poses."""
ENDS_S = 0.7


def unrest(path: Trajectory) -> Array:
    """(samples,): 1 far from the resting pose, or where there is none, falling to `LEAST_WEIGHT` in it."""
    weights = np.ones(len(path))
    usable = np.flatnonzero(path.usable)
    ends = path.points[np.r_[usable[: path.samples(ENDS_S)], usable[-path.samples(ENDS_S) :]]]
    for samples in np.array_split(usable, -(-len(usable) // path.samples(STRETCH_S))):
        points = path.points[samples]
        some = even_sample(len(points), 400)
        spread = np.sqrt(points.var(0).sum()) + 1e-12
        alike = np.exp(-0.5 * squared_distances(points[some], points[some]) / (ALIKE * spread) ** 2)
        dwelling = alike @ (1 / (1 + (path.speed[samples[some]] / SLOW) ** 4)) / len(some)
        # Of two poses that are held as long, the rest is the one more like the take's start and end.
        to_ends = np.sqrt(squared_distances(points[some], ends))
        rest = (dwelling * np.exp(-to_ends / spread).mean(1)).argmax()
        distances = norms(points - points[some[rest]])
        away = np.minimum(distances / (REACH * np.quantile(distances, 0.9) + 1e-12), 1) ** 2
        weights[samples] = (
            (LEAST_WEIGHT + (1 - LEAST_WEIGHT) * away) ** min(1, dwelling[rest] / FULL_REST) ** 2
        )
    return weights
