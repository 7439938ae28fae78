"""Cutting takes into actions, and grouping those that are the same.

An action is a stretch that holds its own repetitions. Two stretches are the same action when their
moments find one another nearly as readily as they find their own.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist, squareform

from mocapsum_core.features.smoothing import smooth
from mocapsum_core.features.spans import even_sample
from mocapsum_core.patterns.catalog import MOST_PATTERNS
from mocapsum_core.patterns.grouping import Grouping, joined, split_like
from mocapsum_core.patterns.numerics import portions, stretches
from mocapsum_core.patterns.recurrence import APART_SECONDS, recurrence_graph
from mocapsum_core.patterns.signals import RATE
from mocapsum_core.progress import Progress, portion
from mocapsum_core.recording import Array

THINNING = 3  # samples to a moment, so ten moments a second
GRID = 3  # moments between the places where a cut may fall
SHORTEST, LONGEST = 4, 70  # in grid steps; longer actions are cut, then grouped again
WINDOW = 900  # moments
RANK_SCALE = 12.0
CUT_COST = 12.0  # nats
STRAY = 0.1  # the weight of a moment that repeats nothing in its own stretch
SAME_ACTION = 0.35
DITHER = 0.02
MOST_GROUPED, FEWEST_A_STRETCH = 6000, 12  # moments
SPARE_LEAVES = 4


def find_actions(samples: Sequence[Array], at_least: int, seed: int, progress: Progress) -> Grouping:
    """A tree of the takes' stretches, with `at_least` so many leaves if the takes allow it."""
    every = joined([each[::THINNING] for each in samples])
    # Faint noise keeps ties and differences too small to see from deciding who is nearest.
    noise = DITHER * np.sqrt(every.var(0).mean()) + 1e-6
    every = (every - every.mean(0) + np.random.default_rng(seed).normal(0, noise, every.shape)).astype(
        np.float32
    )
    moments = split_like(every, [each[::THINNING] for each in samples])
    extents = [smooth(((each - smooth(each, 10)) ** 2).sum(1), 10) for each in moments]
    edges = [0]
    for own, extent, part in zip(
        moments, extents, portions(portion(progress, 0, 0.7), len(samples)), strict=True
    ):
        first = edges[-1]
        edges += [first + stop for stop in _stops(own, extent, part)]
    times = joined(
        [1e6 * number + np.arange(len(each)) * THINNING / RATE for number, each in enumerate(moments)]
    )
    merges = np.zeros((0, 4))
    if len(edges) > 2:
        merges = linkage(
            _unlikeness(every, times, joined(extents), edges, portion(progress, 0.7, 1)), "average"
        )
    count = min(1 + int((merges[:, 2] > 1 - SAME_ACTION).sum()), MOST_PATTERNS)
    leaves = np.repeat(np.arange(len(edges) - 1), np.diff(edges))
    leaves, merges = _divided(leaves, merges, every, max(at_least, count + SPARE_LEAVES))
    by_take = zip(split_like(leaves, moments), samples, strict=True)
    return Grouping(tuple(np.repeat(own, THINNING)[: len(each)] for own, each in by_take), merges, count)


def _stops(moments: Array, extents: Array, progress: Progress) -> list[int]:
    """Where each stretch ends. A long take is cut window by window, so that time is linear in its length."""
    stops = [0]
    while stops[-1] < len(moments):
        progress(stops[-1] / len(moments), "Finding where the action changes")
        last = min(stops[-1] + WINDOW, len(moments))
        first = max(last - WINDOW, 0)
        times = np.arange(last - first) * THINNING / RATE
        graph = recurrence_graph(moments[first:last], times, extents[first:last], RANK_SCALE)
        found = [first + stop for stop in _best_stops(graph.toarray(), stops[-1] - first)]
        stops += [stop for stop in found if last == len(moments) or stop <= last - LONGEST * GRID]
    return stops[1:]


def _best_stops(weights: Array, start: int) -> list[int]:
    """The cuts after `start` under which each moment's neighbours lie most densely in its own stretch.

    That is a likelihood with each moment left out, so a cut through one repeating action gains nothing.
    """
    count = len(weights)
    edges = np.r_[np.arange(start, max(count - 1, start + 1), GRID), count]
    shares = weights / (weights.sum(1, keepdims=True) + 1e-12)
    below = np.hstack([np.zeros((count, 1), np.float32), shares.cumsum(1)])[:, edges]
    best, before = np.zeros(len(edges)), np.zeros(len(edges), np.intp)
    for end in range(1, len(edges)):
        begins = np.arange(max(end - LONGEST, 0), max(end - SHORTEST + 1, 1))
        rows = np.arange(edges[begins[0]], edges[end])
        own = below[rows, end, None] - below[rows[0] : edges[end], begins[0] : begins[-1] + 1]
        gains = np.log(STRAY + own * (count / (edges[end] - edges[begins])).astype(np.float32))
        totals = (gains * (rows[:, None] >= edges[begins])).sum(0) + best[begins] - CUT_COST
        best[end], before[end] = totals.max(), begins[totals.argmax()]
    ends = [len(edges) - 1]
    while before[ends[-1]]:
        ends.append(int(before[ends[-1]]))
    return [int(edges[end]) for end in reversed(ends)]


def _unlikeness(moments: Array, times: Array, extents: Array, edges: list[int], progress: Progress) -> Array:
    """Condensed distances between stretches: 1 less their links, as a share of the links inside them."""
    share = min(MOST_GROUPED / len(moments), 1)
    picked = [
        start + even_sample(stop - start, max(round(share * (stop - start)), FEWEST_A_STRETCH))
        for start, stop in pairwise(edges)
    ]
    rows, sizes = joined(picked), np.array([len(each) for each in picked])
    rank_scale = RANK_SCALE * max(min(len(rows), MOST_GROUPED) / WINDOW, 1)
    graph = recurrence_graph(moments[rows], times[rows], extents[rows], rank_scale, progress)
    members = csr_array((np.ones(len(rows)), np.arange(len(rows)), np.r_[0, sizes.cumsum()]))
    links = (members @ graph @ members.T).toarray()
    pairs = np.outer(sizes, sizes)
    np.fill_diagonal(
        pairs, [(np.abs(times[own, None] - times[own]) >= APART_SECONDS).sum() for own in picked]
    )
    density = links / (pairs + 1)
    # A stretch that never repeats itself is as alike to itself as to whatever it resembles most.
    inside = density.max(1) + 1e-12
    likeness = density / np.sqrt(np.outer(inside, inside))
    apart = pdist(np.stack([moments[own].mean(0) for own in picked]))
    return np.asarray(1 - squareform(likeness, checks=False).clip(0, 1) + 0.03 * apart / (apart.max() or 1))


def _divided(leaves: Array, merges: Array, moments: Array, wanted: int) -> tuple[Array, Array]:
    """More leaves for a finer control: halve the stretch whose two sides differ most, again and again."""
    whole, parents = len(merges) + 1, list[int]()
    while whole + len(parents) < wanted:
        splits = [_best_split(moments, *span) for span in zip(*stretches(leaves), strict=True)]
        gain, cut, stop = max(splits)
        if gain <= 0:
            break
        parents.append(int(leaves[cut]))
        leaves[cut:stop] = whole + len(parents) - 1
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


def _best_split(moments: Array, start: int, stop: int) -> tuple[float, int, int]:
    """The variance that the best cut explains, that cut, and `stop`."""
    sizes = np.arange(GRID, stop - start - GRID + 1)
    if not len(sizes):
        return 0.0, start, stop
    sums = (moments[start:stop] - moments[start:stop].mean(0)).cumsum(0)[sizes - 1]
    gains = (sums**2).sum(1) * (1 / sizes + 1 / (stop - start - sizes))
    return float(gains.max()), start + int(sizes[gains.argmax()]), stop
