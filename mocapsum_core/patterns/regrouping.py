"""The trees along which patterns can be made more or fewer, after learning."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np
from scipy.cluster.hierarchy import cophenet
from scipy.spatial.distance import pdist, squareform

from mocapsum_core.features.sampling import RATE
from mocapsum_core.patterns.clustering import (
    ClusterTree,
    average_linkage,
    by_first_appearance,
    cluster_means,
    k_means,
    nested_linkage,
    split_like,
)
from mocapsum_core.patterns.hhmm.parameters import HHMMParameters
from mocapsum_core.util.arrays import Array, stretches

SPARE_LEAVES = 6  # so that the user can ask for more patterns than were found
LEAST_HEIGHT = 0.02  # of a merge of whole stretches, which leaves room below it for their parts
SHORTEST_PART = round(0.3 * RATE)


@dataclass(frozen=True, eq=False)
class Labelling:
    """The sub-states of the takes, and the tree by which their patterns can be regrouped."""

    paths: Sequence[Array]
    """For each take, the sub-state of each sample."""
    tree: ClusterTree
    leaves_are: Literal["stretches", "substates", "patterns"]
    """What the tree's leaves stand for; the last two are the HHMM's own."""

    @classmethod
    def by_patterns(cls, hhmm: HHMMParameters, paths: Sequence[Array]) -> "Labelling":
        """With a tree of the HHMM's own patterns, joined by the distance between their sub-states."""
        means = cluster_means(hhmm.gaussians.means, hhmm.owner)
        leaves = tuple(hhmm.owner[path] for path in paths)
        return cls(paths, ClusterTree(leaves, average_linkage(pdist(means)), len(means)), "patterns")


def tree_of_figures(
    proposed: ClusterTree, patterns: Sequence[Array], samples: Sequence[Array], at_least: int
) -> ClusterTree:
    """A leaf for each stretch of the learned `patterns`, as far from the others as was `proposed`."""
    leaves = _stretch_numbers(patterns)
    starts, stops = stretches(leaves)
    was = np.concatenate(proposed.leaves)[(starts + stops) // 2]
    heights = squareform(cophenet(proposed.merges)) if len(proposed.merges) else np.zeros((1, 1))
    distances = squareform(heights[np.ix_(was, was)], checks=False) / (1.1 * heights.max() or 1)
    of_leaves = np.concatenate(patterns)[starts]
    count = int(of_leaves.max()) + 1
    merges = nested_linkage(distances + LEAST_HEIGHT, of_leaves)
    leaves, merges = _subdivided(leaves, merges, np.concatenate(samples), max(at_least, count + SPARE_LEAVES))
    return ClusterTree(tuple(split_like(leaves, patterns)), merges, count)


def tree_of_steps(paths: Sequence[Array], samples: Sequence[Array], at_least: int, seed: int) -> ClusterTree:
    """A leaf for each sub-state or, if those are not `at_least` so many, for each way of doing it."""
    states = np.concatenate(paths)
    every_sample = np.concatenate(samples)
    count = int(states.max()) + 1
    leaves = states
    if at_least > count:
        visits = _stretch_numbers(paths)
        means = cluster_means(every_sample, visits)
        visited = states[stretches(visits)[0]]
        variants = 2 * at_least // count + 1
        of_visits = np.zeros(len(means), np.intp)
        for state in range(count):
            of_visits[visited == state] = (
                state * variants + k_means(means[visited == state], variants, seed)[0]
            )
        leaves = by_first_appearance(of_visits)[visits]
    distances = pdist(cluster_means(every_sample, leaves))
    distances *= 0.9 / (distances.max(initial=0) or 1)
    _, firsts = np.unique(leaves, return_index=True)
    return ClusterTree(tuple(split_like(leaves, paths)), nested_linkage(distances, states[firsts]), count)


def _stretch_numbers(labels: Sequence[Array]) -> Array:
    """0, 1, 2, ... for the samples of each stretch of equal labels, through one take after another."""
    begins = np.concatenate([np.diff(own, prepend=own[0] - 1) != 0 for own in labels])
    return np.asarray(begins.cumsum() - 1)


def _subdivided(leaves: Array, merges: Array, samples: Array, wanted: int) -> tuple[Array, Array]:
    """The tree with up to `wanted` leaves, by repeatedly splitting the stretch whose sides differ most."""

    @cache
    def best_split(start: int, stop: int) -> tuple[float, int, int]:
        """The variance that the best single cut explains, that cut, and `stop`."""
        sizes = np.arange(SHORTEST_PART, stop - start - SHORTEST_PART + 1)
        if not len(sizes):
            return 0.0, start, stop
        sums = (samples[start:stop] - samples[start:stop].mean(0)).cumsum(0)[sizes - 1]
        gains = (sums**2).sum(1) * (1 / sizes + 1 / (stop - start - sizes))
        return float(gains.max()), start + int(sizes[gains.argmax()]), stop

    while len(merges) + 1 < wanted:
        gain, cut, stop = max(map(best_split, *stretches(leaves)))
        if gain <= 0:
            break
        merges = _with_leaf_split(merges, leaves[cut])
        leaves[cut:stop] = len(merges)
    return leaves, merges


def _with_leaf_split(merges: Array, leaf: int) -> Array:
    """A linkage with one more leaf, numbered last, which joins `leaf` below every other merge."""
    new_leaf = len(merges) + 1
    height = 0.8 * merges[0, 2] if len(merges) else 1.0
    children = merges[:, :2].astype(np.intp)
    # Inner nodes are numbered after the leaves, in the order of their merges, so they move up by two.
    children[children >= new_leaf] += 2
    children[children == leaf] = new_leaf + 1
    children = np.vstack([(leaf, new_leaf), children])
    sizes = [1] * (new_leaf + 1)
    for left, right in children:
        sizes.append(sizes[left] + sizes[right])
    return np.asarray(np.c_[children, np.r_[height, merges[:, 2]], sizes[new_leaf + 1 :]])
