"""Grouping the stretches of takes into actions.

Two stretches are the same action when their moments find one another nearly as readily as their own.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist, squareform

from mocapsum_core.features.sampling import RATE
from mocapsum_core.patterns.catalog import MOST_PATTERNS
from mocapsum_core.patterns.clustering import cut_tree
from mocapsum_core.patterns.cutting import GRID, best_split, cut_take, recurs
from mocapsum_core.patterns.descriptor import Descriptor
from mocapsum_core.patterns.grouping import Grouping
from mocapsum_core.patterns.linking import linked_across_takes
from mocapsum_core.patterns.per_take import encode_each, joined, split_like
from mocapsum_core.patterns.recurrence import (
    APART,
    MOMENTS_A_SECOND,
    extents_of,
    rank_scale,
    recurrence_graph,
)
from mocapsum_core.util.arrays import Array, even_sample, stretches
from mocapsum_core.util.progress import Progress, in_turn, portion

THINNING = RATE // MOMENTS_A_SECOND
SAME_ACTION = 0.26
DITHER = 0.02
MOST_GROUPED, FEWEST_A_STRETCH = 6000, 12  # moments
SPARE_LEAVES = 6


def find_actions(
    descriptor: Descriptor, values: Sequence[Array], at_least: int, seed: int, progress: Progress
) -> Grouping:
    """A tree of the stretches of takes' (samples, channels), with `at_least` so many leaves if possible."""
    moments = _moments(descriptor, values, seed, portion(progress, 0, 0.1))
    cutting = in_turn(moments, portion(progress, 0.1, 0.55))
    cut = [stretch for own, part in cutting for stretch in cut_take(own, extents_of(own), part)]
    lengths, figures = map(np.array, zip(*cut, strict=True))
    leaves = np.repeat(np.arange(len(lengths)), lengths)
    merges, count = np.zeros((0, 4)), 1
    if len(lengths) > 1:
        apart = _unlikeness(moments, lengths, figures, portion(progress, 0.55, 0.7))
        # A movement that turns round and goes on the other way is still one action.
        undirected = _moments(descriptor.undirected(), values, seed, portion(progress, 0.7, 0.8))
        either_way = _unlikeness(undirected, lengths, figures, portion(progress, 0.8, 0.95))
        successive = pdist(np.arange(len(lengths))[:, None]) == 1
        apart[successive] = np.minimum(apart, either_way)[successive]
        merges = linkage(apart, "average")
        count += int((merges[:, 2] > 1 - SAME_ACTION).sum())
        if len(values) > 1:
            groups = cut_tree(merges, count)
            last = portion(progress, 0.95, 1)
            linked = linked_across_takes(joined(moments), groups[leaves], _takes(moments), last)[groups]
            tiers = sum(pdist(each[:, None], "hamming") for each in (groups, linked))
            merges, count = linkage(apart + tiers, "average"), int(linked.max()) + 1
    count = min(count, MOST_PATTERNS)
    leaves, merges = _divided(leaves, merges, joined(moments), max(at_least, count + SPARE_LEAVES))
    by_take = zip(split_like(leaves, moments), values, strict=True)
    return Grouping(tuple(np.repeat(own, THINNING)[: len(each)] for own, each in by_take), merges, count)


def _moments(descriptor: Descriptor, values: Sequence[Array], seed: int, progress: Progress) -> list[Array]:
    """Each take's (moments, D). Faint noise keeps ties, and differences too small to see, from ranking."""
    thinned = [each[::THINNING] for each in encode_each(descriptor.encode, values, progress)]
    every = joined(thinned)
    noise = np.random.default_rng(seed).normal(0, DITHER * np.sqrt(every.var(0).mean()) + 1e-6, every.shape)
    return split_like((every - every.mean(0) + noise).astype(np.float32), thinned)


def _takes(moments: Sequence[Array]) -> Array:
    return np.repeat(np.arange(len(moments)), [len(each) for each in moments])


def _unlikeness(by_take: Sequence[Array], lengths: Array, figures: Array, progress: Progress) -> Array:
    """Condensed distances between stretches: 1 less their links, as a share of the links inside them."""
    moments, extents = joined(by_take), joined([extents_of(each) for each in by_take])
    times = np.arange(len(moments)) + APART * _takes(by_take)
    share = min(MOST_GROUPED / len(moments), 1)
    picked = [
        start + even_sample(stop - start, max(round(share * (stop - start)), FEWEST_A_STRETCH))
        for start, stop in pairwise([0, *lengths.cumsum()])
    ]
    rows, sizes = joined(picked), np.array([len(each) for each in picked])
    graph = recurrence_graph(moments[rows], times[rows], extents[rows], progress)
    members = csr_array((np.ones(len(rows)), np.arange(len(rows)), np.r_[0, sizes.cumsum()]))
    links = (members @ graph @ members.T).toarray()
    pairs = np.outer(sizes, sizes)
    np.fill_diagonal(pairs, [(np.abs(times[own, None] - times[own]) >= APART).sum() for own in picked])
    density = links / (pairs + 1)
    # A stretch that never repeats itself is as alike to itself as to whatever it resembles most.
    inside = density.max(1) + 1e-12
    # One-off figures would then all be alike, so they are held to the density that a true repetition gives.
    for figure in np.flatnonzero(figures):
        progress(1, "Finding repetitions")
        if not recurs(moments, picked[figure], rows):
            inside[figure] = max(inside[figure], 1 / max(sizes[figure], 2 * rank_scale(len(rows))))
    likeness = density / np.sqrt(np.outer(inside, inside))
    apart = pdist(np.stack([moments[own].mean(0) for own in picked]))
    return np.asarray(1 - squareform(likeness, checks=False).clip(0, 1) + 0.03 * apart / (apart.max() or 1))


def _divided(leaves: Array, merges: Array, moments: Array, wanted: int) -> tuple[Array, Array]:
    """More leaves for a finer control: halve the stretch whose two sides differ most, again and again."""
    whole, parents = len(merges) + 1, list[int]()
    while whole + len(parents) < wanted:
        spans = zip(*stretches(leaves), strict=True)
        (gain, cut), start, stop = max(
            (best_split(moments[start:stop], GRID), start, stop) for start, stop in spans
        )
        if gain <= 0:
            break
        parents.append(int(leaves[start]))
        leaves[start + cut : stop] = whole + len(parents) - 1
    total = whole + len(parents)
    nodes, undone = list(range(total)), []
    lowest = merges[0, 2] if len(merges) else 1.0
    for step, parent in enumerate(reversed(parents)):
        undone.append((nodes[parent], nodes[total - 1 - step], lowest * (step + 1) / (len(parents) + 1), 0))
        nodes[parent] = total + step
    renamed = np.r_[nodes[:whole], total + len(parents) + np.arange(len(merges))]
    merges = np.vstack(
        [np.reshape(undone, (-1, 4)), np.c_[renamed[merges[:, :2].astype(np.intp)], merges[:, 2:]]]
    )
    sizes = [1.0] * total
    for merge in merges:
        merge[3] = sizes[int(merge[0])] + sizes[int(merge[1])]
        sizes.append(merge[3])
    return leaves, merges
