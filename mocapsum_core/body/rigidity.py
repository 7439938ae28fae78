"""Which points keep their distance. Quantiles make the measure robust to gaps, ghosts and brief swaps."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mocapsum_core.body.geometry import distances
from mocapsum_core.body.marker_sets import Bone
from mocapsum_core.util.arrays import Array, nan_quantiles

_STRETCH_WEIGHT = 6.0
"""A centimetre of stretch counts against a bone as much as this many of length."""


@dataclass(frozen=True)
class Rigidity:
    """(points, points) arrays in the units of the sample; infinite for points never seen together."""

    length: Array
    stretch: Array
    """The range of the distance over the middle four fifths of the frames."""

    @classmethod
    def of(cls, sample: Array) -> "Rigidity":
        apart = distances(sample)
        low, middle, high = nan_quantiles(apart, [0.1, 0.5, 0.9], method="nearest")
        counts = np.isfinite(apart).sum(axis=0)
        known = counts >= min(max(len(sample) // 10, 1), 5)
        return cls(np.where(known, middle, np.inf), np.where(known, high - low, np.inf))

    @cached_property
    def cost(self) -> Array:
        return np.asarray(self.length + _STRETCH_WEIGHT * self.stretch)

    def among(self, points: Sequence[int]) -> "Rigidity":
        pairs = np.ix_(points, points)
        return Rigidity(self.length[pairs], self.stretch[pairs])

    def scaled(self, factor: float) -> "Rigidity":
        return Rigidity(self.length * factor, self.stretch * factor)


def spanning_bones(cost: Array, given: Iterable[Bone] = ()) -> list[Bone]:
    """The bones that complete the given ones to a minimum spanning forest, by Prim's algorithm.

    Each is (parent, child), and comes before the bones of its child.
    """
    cost = cost.copy()
    known = {frozenset(bone) for bone in given}
    for first, second in known:
        cost[first, second] = cost[second, first] = -1
    outside = np.ones(len(cost), bool)
    cheapest = np.full(len(cost), np.inf)
    nearest = np.zeros(len(cost), int)
    bones = []
    for _ in range(len(cost)):
        waiting = np.flatnonzero(outside)
        point = int(waiting[cheapest[waiting].argmin()])
        bone = (int(nearest[point]), point)
        if np.isfinite(cheapest[point]) and frozenset(bone) not in known:
            bones.append(bone)
        outside[point] = False
        closer = cost[point] < cheapest
        cheapest[closer] = cost[point, closer]
        nearest[closer] = point
    return bones


def connected_components(count: int, bones: Iterable[Bone]) -> list[list[int]]:
    """The groups of points that the bones join, in the order of their first points."""
    group = np.arange(count)
    for first, second in bones:
        low, high = sorted((group[first], group[second]))
        group[group == high] = low
    return [np.flatnonzero(group == each).tolist() for each in np.unique(group)]
