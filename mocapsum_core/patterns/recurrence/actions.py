"""Grouping the stretches of takes into actions, by average-linkage clustering on the recurrence graph.

Two stretches are the same action when their moments find one another nearly as readily as their own.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist, squareform

from mocapsum_core.features.algebra import squared_distances
from mocapsum_core.features.sampling import RATE
from mocapsum_core.patterns.catalog import MOST_PATTERNS
from mocapsum_core.patterns.clustering import (
    ClusterTree,
    average_linkage,
    by_first_appearance,
    cut_tree,
    nested_linkage,
    split_like,
)
from mocapsum_core.patterns.recurrence.descriptor import Descriptor
from mocapsum_core.patterns.recurrence.segmentation import (
    EXCLUSION_ZONE,
    MOMENTS_A_SECOND,
    best_split,
    neighbours_among,
    recurrence_graph,
    recurs,
    segment,
)
from mocapsum_core.util.arrays import Array, even_sample, stretches
from mocapsum_core.util.progress import Progress, in_turn, paced, portion

SAME_ACTION = 0.26  # the density of links between two stretches, as a share of that within them
MOST_GROUPED = 6000  # moments
FEWEST_A_STRETCH = 12  # moments
MOMENTS_COMPARED = 80  # of each action, between takes
SPARE_LEAVES = 6  # so that the user can ask for more patterns than were found


def find_actions(
    descriptor: Descriptor, values: Sequence[Array], at_least: int, progress: Progress
) -> ClusterTree:
    """A tree of the stretches of takes' (samples, channels), with `at_least` so many leaves if possible."""
    described = [
        descriptor.moments(each, RATE // MOMENTS_A_SECOND, stage)
        for each, stage in in_turn(values, portion(progress, 0, 0.1))
    ]
    by_take = [directed for directed, _ in described]
    moments, undirected = np.concatenate(described, axis=1)
    takes = np.repeat(np.arange(len(by_take)), [len(each) for each in by_take])
    found = []
    for own, stage in in_turn(by_take, portion(progress, 0.1, 0.55)):
        found += segment(own, stage)
    lengths, figures = map(np.array, zip(*found, strict=True))
    leaves = np.repeat(np.arange(len(lengths)), lengths)

    distances = np.zeros(0)
    if len(lengths) > 1:
        distances = _distances(moments, takes, lengths, figures, portion(progress, 0.55, 0.75))
        # A movement that turns round and goes on the other way is still one action.
        either_way = _distances(undirected, takes, lengths, figures, portion(progress, 0.75, 0.95))
        successive = pdist(np.arange(len(lengths))[:, None]) == 1
        distances[successive] = np.minimum(distances, either_way)[successive]
    merges = average_linkage(distances)
    count = 1 + int((merges[:, 2] > 1 - SAME_ACTION).sum())
    if len(values) > 1:
        groups = cut_tree(merges, count)
        matched = _matched_across_takes(moments, groups[leaves], takes, portion(progress, 0.95, 1))[groups]
        merges = nested_linkage(distances, groups, matched)
        count = int(matched.max()) + 1
    count = min(count, MOST_PATTERNS)

    leaves, merges = _subdivided(leaves, merges, moments, max(at_least, count + SPARE_LEAVES))
    of_samples = tuple(
        np.repeat(own, RATE // MOMENTS_A_SECOND)[: len(each)]
        for own, each in zip(split_like(leaves, by_take), values, strict=True)
    )
    return ClusterTree(of_samples, merges, count)


def _distances(moments: Array, takes: Array, lengths: Array, figures: Array, progress: Progress) -> Array:
    """Condensed distances between stretches: 1 less their links, as a share of the links inside them."""
    times = np.arange(len(moments)) + EXCLUSION_ZONE * takes
    share = min(MOST_GROUPED / len(moments), 1)
    picked = [
        start + even_sample(stop - start, max(round(share * (stop - start)), FEWEST_A_STRETCH))
        for start, stop in pairwise([0, *lengths.cumsum()])
    ]
    rows = np.concatenate(picked)
    sizes = np.array([len(each) for each in picked])
    graph = recurrence_graph(moments[rows], times[rows], progress)
    members = csr_array((np.ones(len(rows)), np.arange(len(rows)), np.r_[0, sizes.cumsum()]))
    links = (members @ graph @ members.T).toarray()
    pairs = np.outer(sizes, sizes)
    np.fill_diagonal(pairs, [2 * (pdist(times[own, None]) >= EXCLUSION_ZONE).sum() for own in picked])
    density = links / (pairs + 1)
    # A stretch that never repeats itself is as alike to itself as to whatever it resembles most.
    inside = density.max(1) + 1e-12
    # One-off figures would then all be alike, so they are held to the density that a true repetition gives.
    usual_links = graph.sum() / len(rows)
    for figure in np.flatnonzero(figures):
        progress(1, "Finding repetitions")
        if not recurs(moments, picked[figure], rows):
            repeated = usual_links / max(sizes[figure], 2 * neighbours_among(len(rows)))
            inside[figure] = max(inside[figure], repeated)
    similarity = density / np.sqrt(np.outer(inside, inside))
    # Stretches without a link between them would tie, so the distance between their means orders them.
    between_means = pdist(np.stack([moments[own].mean(0) for own in picked]))
    tie_break = 0.03 * between_means / (between_means.max() or 1)
    return np.asarray(1 - squareform(similarity, checks=False).clip(0, 1) + tie_break)


def _matched_across_takes(moments: Array, groups: Array, takes: Array, progress: Progress) -> Array:
    """A new number for each group, given the group and the take of each moment.

    Performers resemble themselves more than one another, so few links cross between takes. Groups that
    share a take are known to differ. Two that share none become one when they lie nearer to each other,
    by chamfer distance, than to the groups that they are known to differ from.
    """
    count = groups.max() + 1
    members = [moments[groups == group] for group in range(count)]
    picked = [own[even_sample(len(own), MOMENTS_COMPARED)] for own in members]
    every = np.concatenate(picked)
    starts = np.cumsum([0, *map(len, picked)])[:-1]
    distances = np.empty((count, count))
    for group in paced(range(count), progress, "Matching the takes"):
        nearest = np.minimum.reduceat(squared_distances(picked[group], every), starts, 1)
        distances[group] = np.sqrt(nearest).mean(0)
    distances = (distances + distances.T) / 2
    np.fill_diagonal(distances, np.inf)
    seen_in = np.zeros((count, takes.max() + 1), bool)
    seen_in[groups, takes] = True
    to_different = np.where(seen_in @ seen_in.T, distances, np.inf).min(1)
    # A take of one action has no other to measure by, so the action's own spread stands in.
    spreads = [np.sqrt(each.var(0).sum()) for each in picked]
    to_different = np.where(np.isfinite(to_different), to_different, spreads)
    firsts, seconds = np.nonzero(np.triu(distances < np.sqrt(np.outer(to_different, to_different))))
    numbers = np.arange(count)
    for pair in np.argsort(distances[firsts, seconds]):
        first, second = numbers[firsts[pair]], numbers[seconds[pair]]
        if not (seen_in[first] & seen_in[second]).any():
            seen_in[first] |= seen_in[second]
            numbers[numbers == second] = first
    return by_first_appearance(numbers)


def _subdivided(leaves: Array, merges: Array, moments: Array, wanted: int) -> tuple[Array, Array]:
    """The tree with up to `wanted` leaves, by repeatedly splitting the stretch whose sides differ most."""
    while len(merges) + 1 < wanted:
        splits = [
            (*best_split(moments[start:stop]), start, stop)
            for start, stop in zip(*stretches(leaves), strict=True)
        ]
        gain, cut, start, stop = max(splits)
        if gain <= 0:
            break
        merges = _with_leaf_split(merges, leaves[start])
        leaves[start + cut : stop] = len(merges)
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
