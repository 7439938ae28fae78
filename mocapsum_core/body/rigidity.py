"""Which points keep their distance. Quantiles make the measure robust to gaps, ghosts and brief swaps."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mocapsum_core.body.geometry import distances
from mocapsum_core.body.model import Bone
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
    """The bones that complete the given ones to a minimum spanning forest.

    Each is (parent, child), and comes before the bones of its child.
    """
    from scipy.sparse import csgraph, csr_array

    count = len(cost)
    # To scipy a weight of 0 is no edge, but two points may coincide. A shift leaves the forest as it is.
    weights = np.zeros((count + 1, count + 1))
    weights[:count, :count] = np.where(np.isfinite(cost), cost.astype(float) + 2, 0)
    known = {frozenset(bone) for bone in given}
    for first, second in known:
        weights[first, second] = weights[second, first] = 1
    # An extra root, dearer than any bone, holds each tree by its first point, so one walk covers them all.
    weights[:count, count] = weights.max() + 1 + np.arange(count)
    tree = csgraph.minimum_spanning_tree(csr_array(np.triu(weights, 1)), overwrite=True)
    order, parents = csgraph.breadth_first_order(tree, count, directed=False)
    bones = [(int(parents[child]), int(child)) for child in order[1:] if parents[child] != count]
    return [bone for bone in bones if frozenset(bone) not in known]


def connected_components(count: int, bones: Sequence[Bone]) -> list[list[int]]:
    """The groups of points that the bones join, in the order of their first points."""
    from scipy.sparse import coo_array, csgraph

    ends = np.array(bones, np.intp).reshape(-1, 2).T
    graph = coo_array((np.ones(len(bones)), tuple(ends)), shape=(count, count))
    group_count, groups = csgraph.connected_components(graph, directed=False)
    return sorted(np.flatnonzero(groups == group).tolist() for group in range(group_count))
