"""Where one action ends and the next begins. An action is a stretch that holds its own repetitions."""

from itertools import pairwise

import numpy as np

from mocapsum_core.features.algebra import squared_distances
from mocapsum_core.patterns.recurrence import APART, MOMENTS_A_SECOND, USUAL_MOMENTS, recurrence_graph
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress

GRID = 3  # moments between the places where a cut may fall
SHORTEST, LONGEST = 4, 70  # in grid steps; longer actions are cut, then grouped again
CUT_COST = 15.0  # nats
STRAY = 0.1  # the weight of a moment that repeats nothing in its own stretch
NEVER_REPEATS = 0.85
"""When a moment's best match lies this share of the stretch's own extent away, it is no repetition."""
LONG_UNREPEATED, LONGEST_FIGURE, SHORTEST_FIGURE = (
    round(MOMENTS_A_SECOND * seconds) for seconds in (9, 6, 2)
)


def cut_take(moments: Array, extents: Array, progress: Progress) -> list[tuple[int, bool]]:
    """Each stretch's length, and whether it is a figure out of a passage that does not repeat itself."""
    stretches = []
    for start, stop in pairwise(_edges(moments, extents, progress)):
        rows = np.arange(start, stop)
        if len(rows) > LONG_UNREPEATED and _is_smooth(moments[rows]) and not recurs(moments, rows, rows):
            stretches += [(length, True) for length in _figures(moments[start:stop])]
        else:
            stretches.append((stop - start, False))
    return stretches


def _edges(moments: Array, extents: Array, progress: Progress) -> list[int]:
    """A long take is cut window by window, so that time is linear in its length."""
    edges = [0]
    while edges[-1] < len(moments):
        progress(edges[-1] / len(moments), "Finding where the action changes")
        last = min(edges[-1] + USUAL_MOMENTS, len(moments))
        first = max(last - USUAL_MOMENTS, 0)
        graph = recurrence_graph(moments[first:last], np.arange(last - first), extents[first:last])
        found = [first + stop for stop in _best_stops(graph.toarray(), edges[-1] - first)]
        edges += [stop for stop in found if last == len(moments) or stop <= last - LONGEST * GRID]
    return edges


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


def recurs(moments: Array, own: Array, among: Array) -> bool:
    """Whether most of the rows `own` have a close match in the rows `among`, at another time."""
    squares = squared_distances(moments[own], moments[among])
    squares[np.abs(own[:, None] - among) < APART] = np.inf
    return bool(np.median(squares.min(1)) <= NEVER_REPEATS**2 * moments[own].var(0).sum())


def _is_smooth(moments: Array) -> bool:
    """Movement, unlike noise, stays near where it just was."""
    return bool(np.median((np.diff(moments, axis=0) ** 2).sum(1)) < 0.5 * moments.var(0).sum())


def _figures(moments: Array) -> list[int]:
    """The lengths that come of cutting where the movement changes most, until no piece is long."""
    if len(moments) <= LONGEST_FIGURE:
        return [len(moments)]
    _, cut = best_split(moments, SHORTEST_FIGURE)
    return _figures(moments[:cut]) + _figures(moments[cut:])


def best_split(moments: Array, shortest: int) -> tuple[float, int]:
    """The variance that the best single cut explains, and that cut; no gain if there is no room."""
    sizes = np.arange(shortest, len(moments) - shortest + 1)
    if not len(sizes):
        return 0.0, 0
    sums = (moments - moments.mean(0)).cumsum(0)[sizes - 1]
    gains = (sums**2).sum(1) * (1 / sizes + 1 / (len(moments) - sizes))
    return float(gains.max()), int(sizes[gains.argmax()])
