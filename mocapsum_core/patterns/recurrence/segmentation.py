"""Where one action ends and the next begins: optimal partitioning of a recurrence graph.

A moment is a take's description at ten a second, and the graph joins moments that are mutual nearest
neighbours. Dynamic programming (Jackson et al. 2005) finds the stretches that hold their repetitions.
"""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from mocapsum_core.features.algebra import squared_distances
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks, silent

MOMENTS_A_SECOND = 10
WINDOW = 900  # moments that are partitioned at once
NEIGHBOURS = 15  # that count in such a window
NEIGHBOURS_KEPT = 300  # those farther down the list have next to no weight
EXCLUSION_ZONE = 9  # moments this close in time are alike anyway, which is no sign of repetition
GRID = 3  # moments between the places where a cut may fall
SHORTEST = 4  # grid steps
LONGEST = 70  # grid steps; longer actions are cut, then grouped again
CUT_COST = 15.0  # nats
BACKGROUND = 0.1  # the likelihood of a moment that repeats nothing in its own stretch
REPEAT_DISTANCE = 0.85  # as a share of the stretch's own spread
LONG_PASSAGE = 9 * MOMENTS_A_SECOND
LONGEST_FIGURE = 6 * MOMENTS_A_SECOND
SHORTEST_FIGURE = 2 * MOMENTS_A_SECOND


def neighbours_among(count: int) -> float:
    """How many neighbours count among `count` moments: more in a long take, where more repeats."""
    return NEIGHBOURS * float(np.clip(count / WINDOW, 1, 5))


def recurrence_graph(moments: Array, times: Array, progress: Progress = silent) -> csr_array:
    """Symmetric weights between (moments, D), high only where each is among the other's nearest.

    Weights go by rank, which frees them of units and of how vigorous an action is. `times` are in moments.
    """
    count = len(moments)
    kept = min(count, NEIGHBOURS_KEPT)
    by_rank = np.exp(-0.5 * np.arange(kept, dtype=np.float32) / neighbours_among(count))
    columns = np.empty((count, kept), np.int32)
    weights = np.empty((count, kept), np.float32)
    for rows in blocks(count, progress, "Finding repetitions", max(1_000_000 // count, 1)):
        squares = squared_distances(moments[rows], moments)
        squares[np.abs(times[rows, None] - times) < EXCLUSION_ZONE] = np.inf
        nearest = np.argpartition(squares, kept - 1)[:, :kept]
        columns[rows] = np.sort(nearest)  # scipy multiplies rows with sorted columns much faster
        squares = np.take_along_axis(squares, columns[rows], 1)
        np.put_along_axis(weights[rows], squares.argsort(), by_rank, 1)
        weights[rows] *= np.isfinite(squares)
    one_way = csr_array((weights.ravel(), columns.ravel(), kept * np.arange(count + 1)), (count, count))
    progress(1, "Finding repetitions")
    return csr_array(one_way.multiply(one_way.T))


def segment(moments: Array, progress: Progress) -> list[tuple[int, bool]]:
    """Each stretch's length, and whether it is a figure out of a passage that does not repeat itself."""
    found = []
    for start, stop in pairwise(_edges(moments, progress)):
        rows = np.arange(start, stop)
        if len(rows) > LONG_PASSAGE and _is_smooth(moments[rows]) and not recurs(moments, rows, rows):
            found += [(length, True) for length in _binary_segmentation(moments[rows])]
        else:
            found.append((stop - start, False))
    return found


def _edges(moments: Array, progress: Progress) -> list[int]:
    """A long take is cut window by window, so that time is linear in its length."""
    edges = [0]
    while edges[-1] < len(moments):
        progress(edges[-1] / len(moments), "Finding where the action changes")
        last = min(edges[-1] + WINDOW, len(moments))
        first = max(last - WINDOW, 0)
        graph = recurrence_graph(moments[first:last], np.arange(last - first))
        stops = [first + stop for stop in _optimal_partition(graph.toarray(), edges[-1] - first)]
        # Cuts near the window's end are left to the next window, which sees what follows them.
        edges += [stop for stop in stops if last == len(moments) or stop <= last - LONGEST * GRID]
    return edges


def _optimal_partition(weights: Array, start: int) -> list[int]:
    """The cuts after `start` under which each moment's neighbours lie most densely in its own stretch.

    That is a leave-one-out likelihood, so a cut through one repeating action gains nothing.
    """
    count = len(weights)
    edges = np.r_[np.arange(start, max(count - 1, start + 1), GRID), count]
    shares = weights / (weights.sum(1, keepdims=True) + 1e-12)
    # For each moment and edge, the share of the moment's neighbours that lie before the edge.
    before = np.pad(shares.cumsum(1), ((0, 0), (1, 0)))[:, edges]
    best = np.zeros(len(edges))
    previous = np.zeros(len(edges), np.intp)
    for end in range(1, len(edges)):
        begins = slice(max(end - LONGEST, 0), max(end - SHORTEST + 1, 1))
        rows = slice(edges[begins.start], edges[end])
        inside = before[rows, end, None] - before[rows, begins]
        lengths = (edges[end] - edges[begins]).astype(np.float32)
        gains = np.log(BACKGROUND + inside * (count / lengths))
        in_stretch = np.arange(rows.start, rows.stop)[:, None] >= edges[begins]
        totals = best[begins] + gains.sum(0, where=in_stretch) - CUT_COST
        best[end] = totals.max()
        previous[end] = begins.start + totals.argmax()
    ends = [len(edges) - 1]
    while previous[ends[-1]]:
        ends.append(int(previous[ends[-1]]))
    return [int(edges[end]) for end in reversed(ends)]


def recurs(moments: Array, own: Array, among: Array) -> bool:
    """Whether most of the rows `own` have a close match in the rows `among`, at another time."""
    squares = squared_distances(moments[own], moments[among])
    squares[np.abs(own[:, None] - among) < EXCLUSION_ZONE] = np.inf
    return bool(np.median(squares.min(1)) <= REPEAT_DISTANCE**2 * moments[own].var(0).sum())


def _is_smooth(moments: Array) -> bool:
    """Movement, unlike noise, stays near where it just was."""
    squared_steps = (np.diff(moments, axis=0) ** 2).sum(1)
    return bool(np.median(squared_steps) < 0.5 * moments.var(0).sum())


def _binary_segmentation(moments: Array) -> list[int]:
    """The lengths that come of cutting where the mean changes most, until no piece is long."""
    if len(moments) <= LONGEST_FIGURE:
        return [len(moments)]
    _, cut = best_split(moments, SHORTEST_FIGURE)
    return _binary_segmentation(moments[:cut]) + _binary_segmentation(moments[cut:])


def best_split(moments: Array, shortest: int = GRID) -> tuple[float, int]:
    """The variance that the best single cut explains, and that cut; no gain if there is no room."""
    sizes = np.arange(shortest, len(moments) - shortest + 1)
    if not len(sizes):
        return 0.0, 0
    sums = (moments - moments.mean(0)).cumsum(0)[sizes - 1]
    gains = (sums**2).sum(1) * (1 / sizes + 1 / (len(moments) - sizes))
    return float(gains.max()), int(sizes[gains.argmax()])
