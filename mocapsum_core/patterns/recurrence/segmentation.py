"""Where one figure ends and the next begins: optimal partitioning (Jackson et al. 2005) of a take's moments.

A stretch gains by holding its own repetitions, by being alike throughout (kernel change-point detection), and
by a likely length. A table of gains has a row for each place where a stretch may end, and a column for each
length in steps of `GRID`.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mocapsum_core.patterns.recurrence.phrases import Metre, single_action, whole_phrases
from mocapsum_core.patterns.recurrence.similarity import MOMENTS_A_SECOND, Moments
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress
from mocapsum_core.util.smoothing import smooth

WINDOW = 900  # moments that are partitioned at once
NEIGHBOURS = 20
GRID = 3  # moments between the places where a cut may fall
SHORTEST = 4  # grid steps
LONGEST = 70  # grid steps; longer actions are cut, then grouped again
LENGTHS = GRID * np.arange(LONGEST + 1)
BACKGROUND = 0.1  # the likelihood of a moment that repeats nothing in its own stretch
HORIZON = 40 * MOMENTS_A_SECOND  # a stretch of this length explains its repetitions no better than chance

# In nats. Neighbouring moments repeat one another's evidence, so what is known of a cut weighs several times.
CUT_COST = 15.0
PHRASE_WEIGHT = 5.0
ONE_OFF_CUT_COST = 3.0
LENGTH_WEIGHT = 3.0
PAUSE_WEIGHT = 5.0


class Stretch(NamedTuple):
    start: int
    stop: int
    phrase: float
    """The length of a phrase there, in moments; 0 without counts."""
    is_one_off: bool = False

    @property
    def length(self) -> int:
        return self.stop - self.start

    @property
    def rows(self) -> slice:
        return slice(self.start, self.stop)


def segment(moments: Moments, start: int, stop: int, metre: Metre, progress: Progress) -> list[Stretch]:
    """The stretches of one take, which lies from moment `start` to `stop`."""

    def partition(first: int, last: int) -> list[Stretch]:
        progress((first - start) / (stop - start), "Finding where the figure changes")
        # Near the take's end, what went before still tells which moments are near one another.
        rows = np.arange(max(last - WINDOW, start), last)
        edges = _grid(first, last) - rows[0]
        graph = moments.recurrence_graph(rows, NEIGHBOURS).toarray()
        gains = _repetition_gains(graph, edges) + _likeness_gains(moments, rows, edges) - CUT_COST
        phrase = metre.phrase_length(first, last)
        # A dance's figures may all last whole phrases, or whole halves, or whole pairs of them.
        units = [phrase / 2, phrase, 2 * phrase] if phrase else []
        priors = [whole_phrases(LENGTHS, unit) for unit in units] or [np.zeros(len(LENGTHS))]
        cuts = _optimal_partition(gains, PHRASE_WEIGHT * np.array(priors), open_ends=True)
        return [Stretch(begin, end, phrase) for begin, end in pairwise((rows[0] + edges[cuts]).tolist())]

    return _by_windows(start, stop, partition)


def divide(moments: Moments, passage: Stretch, speed: Array, progress: Progress) -> list[Stretch]:
    """A passage that does not repeat itself, as its phrases or as single actions that meet at pauses."""

    def partition(first: int, last: int) -> list[Stretch]:
        progress((first - passage.start) / passage.length, "Finding where the figure changes")
        edges = _grid(first, last)
        gains = _likeness_gains(moments, np.arange(first, last), edges - first) - ONE_OFF_CUT_COST
        if passage.phrase:
            prior = PHRASE_WEIGHT * whole_phrases(LENGTHS, passage.phrase)
        else:
            prior = LENGTH_WEIGHT * single_action(LENGTHS)
            gains += PAUSE_WEIGHT * _slowness(speed[first:last])[edges - first, None]
        cuts = _optimal_partition(gains, prior[None], open_ends=bool(passage.phrase))
        return [Stretch(begin, end, passage.phrase, True) for begin, end in pairwise(edges[cuts].tolist())]

    return _by_windows(passage.start, passage.stop, partition)


def _by_windows(start: int, stop: int, partition: Callable[[int, int], list[Stretch]]) -> list[Stretch]:
    """A long take is cut window by window, so that time is linear in its length."""
    found: list[Stretch] = []
    while start < stop:
        last = min(start + WINDOW, stop)
        # Cuts near the window's end are left to the next window, which sees what follows them.
        settled = last if last == stop else last - LONGEST * GRID
        found += [stretch for stretch in partition(start, last) if stretch.stop <= settled]
        start = found[-1].stop
    return found


def _grid(start: int, stop: int) -> Array:
    return np.append(np.arange(start, max(stop - 1, start + 1), GRID), stop)


def _repetition_gains(weights: Array, edges: Array) -> Array:
    """How densely the neighbours of each stretch's moments lie in that stretch.

    That is a leave-one-out likelihood, so a cut through one repeating action gains nothing.
    """
    shares = weights / (weights.sum(1, keepdims=True) + 1e-12)
    # For each moment and edge, the share of the moment's neighbours that lie before the edge.
    before = np.pad(shares.cumsum(1), ((0, 0), (1, 0))).take(edges, axis=1)
    is_after = (np.arange(len(weights))[:, None] >= edges).astype(np.float32)
    gains = np.zeros((len(edges), LONGEST + 1))
    for end in range(1, len(edges)):
        begins = slice(max(end - LONGEST, 0), end)
        rows = slice(edges[begins.start], edges[end])
        lengths = (edges[end] - edges[begins]).astype(np.float32)
        likelihoods = before[rows, end, None] - before[rows, begins]
        likelihoods *= HORIZON / lengths
        likelihoods += BACKGROUND
        np.log(likelihoods, out=likelihoods)
        gains[end, end - begins.start : 0 : -1] = np.einsum("mb,mb->b", likelihoods, is_after[rows, begins])
    return gains


def _likeness_gains(moments: Moments, rows: Array, edges: Array) -> Array:
    """Less the scatter of each stretch under a Gaussian kernel, up to a constant for each moment."""
    squares = moments.squared_distances(rows, rows)
    kernel = np.exp(-squares / (np.median(squares[::GRID, ::GRID]) + 1e-12))
    cells = np.add.reduceat(np.add.reduceat(kernel, edges[:-1], 0), edges[:-1], 1)
    sums = np.pad(cells.cumsum(0, dtype=float).cumsum(1), ((1, 0), (1, 0)))
    ends = np.arange(len(edges))[:, None]
    begins = (ends - np.arange(LONGEST + 1)).clip(0)
    inside = sums[ends, ends] + sums[begins, begins] - sums[begins, ends] - sums[ends, begins]
    return np.asarray(inside / np.maximum(edges[ends] - edges[begins], 1))


def _slowness(speed: Array) -> Array:
    """(moments + 1,): by how much, in logarithms, the body is slower than in the seconds around."""
    logarithm = np.log(smooth(speed, 1) + 0.1 * speed.mean() + 1e-12)
    return np.append(smooth(logarithm, 2 * MOMENTS_A_SECOND) - logarithm, 0)


def _optimal_partition(gains: Array, priors: Array, open_ends: bool) -> list[int]:
    """The edges that give the greatest sum, from the first to the last, under the best of the `priors`.

    With `open_ends` the first and last stretches may have been cut short, so no length counts against them.
    """
    at_ends = np.maximum(priors, 0) if open_ends else priors
    last = len(gains) - 1
    best = np.zeros((len(priors), len(gains)))
    previous = np.zeros(best.shape, np.intp)
    for end in range(1, len(gains)):
        lengths = np.arange(min(SHORTEST, end), min(LONGEST, end) + 1)
        begins = end - lengths
        prior = np.where((begins == 0) | (end == last), at_ends[:, lengths], priors[:, lengths])
        totals = best[:, begins] + gains[end, lengths] + prior
        best[:, end] = totals.max(1) if end >= SHORTEST else -np.inf
        previous[:, end] = begins[totals.argmax(1)]
    chosen = int(best[:, last].argmax())
    edges = [last]
    while edges[-1]:
        edges.append(int(previous[chosen, edges[-1]]))
    return edges[::-1]
