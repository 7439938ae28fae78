"""The fewest keys are the shortest path through all the spans that keep the tolerance (Imai and Iri, 1986).

Checking every span at every row would take too long. So a span counts as good once a few of its rows are, and
only the spans of the shortest path are checked in full, until it has none that fails.
"""

from collections.abc import Callable, Iterator
from itertools import count

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from mocapsum_core.util.arrays import Array

Errors = Callable[[Array, Array, Array], Array]
"""The error at rows (the third argument), between keys at the rows before and after them."""

EVERY_SPAN_UP_TO = 32
"""Rows. Spans of up to twice this begin and end on every second row, up to four times on every fourth, and so
on. So there are never more than 48 spans for a row, however long they may be."""
HOPELESS = 1.5
"""A span whose middle is off by this many tolerances is not made any longer."""
TIE_BREAK = 1e-5
"""Of a key. Among paths with equally few keys, it favours the spans that are likeliest to hold."""


def fewest_keys(fixed: Array, errors: Errors, tolerance: float, tick: Callable[[], None]) -> Array:
    """The rising rows of the keys. They include the `fixed` ones, which run from row 0 to the last row.

    `tick` is called often, and may raise to cancel.
    """
    spans = _Spans(*_likely_spans(fixed, errors, tolerance, tick))
    while True:
        tick()
        path = spans.shortest_path(int(fixed[-1]))
        unchecked = path[spans.doubts[path] > 0]
        if not len(unchecked):
            return _without_spare_keys(np.append(spans.starts[path], fixed[-1]), fixed, errors, tolerance)
        worst_rows, worst = _worst(spans.starts[unchecked], spans.ends[unchecked], errors)
        fails = worst > tolerance
        spans.doubts[unchecked] = np.where(fails, np.inf, 0)
        # A row that breaks one span, as a jolt or a ghost marker does, breaks most others that pass over it.
        others, rows = spans.passing_over(worst_rows[fails])
        found = errors(spans.starts[others], spans.ends[others], rows) / tolerance
        np.maximum.at(spans.doubts, others, found)


class _Spans:
    def __init__(self, starts: Array, ends: Array, doubts: Array) -> None:
        """Each span once, in order of its start and then its end."""
        _, order = np.unique(starts * (ends.max() + 1) + ends, return_index=True)
        self.starts, self.ends = starts[order], ends[order]
        self.doubts = doubts[order].astype(float)
        """The largest error seen in each, in tolerances. 0 once it is known to hold; over 1 it has failed."""

    def shortest_path(self, last: int) -> Array:
        """The numbers of the spans that lead from row 0 to the `last`."""
        good = np.flatnonzero(self.doubts <= 1)
        starts, ends = self.starts[good], self.ends[good]
        costs = 1 + TIE_BREAK * self.doubts[good]
        graph = csr_array((costs, ends, starts.searchsorted(np.arange(last + 2))), (last + 1, last + 1))
        previous = dijkstra(graph, indices=0, return_predecessors=True)[1].tolist()
        keys = [last]
        while keys[-1]:
            keys.append(previous[keys[-1]])
        rows = np.array(keys[::-1])
        return np.asarray(good[(starts * (last + 1) + ends).searchsorted(rows[:-1] * (last + 1) + rows[1:])])

    def passing_over(self, rows: Array) -> tuple[Array, Array]:
        """Pairs of a span that is still in doubt and one of the rising `rows` inside it."""
        open_spans = np.flatnonzero((self.doubts > 0) & (self.doubts <= 1))
        firsts = rows.searchsorted(self.starts[open_spans], "right")
        owners, places = _ranges(firsts, rows.searchsorted(self.ends[open_spans]))
        return open_spans[owners], rows[places]


def _likely_spans(
    fixed: Array, errors: Errors, tolerance: float, tick: Callable[[], None]
) -> tuple[Array, Array, Array]:
    """The starts, ends and doubts of the spans whose middle holds. None passes over a fixed row."""
    starts = np.arange(fixed[-1])
    found = [(starts, starts + 1, np.zeros(len(starts)))]
    for length, stride in _lengths():
        tick()
        starts = starts[(starts % stride == 0) | np.isin(starts, fixed)]
        limits = fixed[fixed.searchsorted(starts, "right")]
        ends = np.minimum(starts - starts % stride + length, limits)
        doubts = errors(starts, ends, (starts + ends) // 2) / tolerance + np.finfo(np.float32).tiny
        holds = (doubts <= 1) & (ends > starts + 1)
        found.append((starts[holds], ends[holds], doubts[holds]))
        starts = starts[(doubts <= HOPELESS) & (ends < limits)]
        if not len(starts):
            break
    all_starts, all_ends, all_doubts = map(np.concatenate, zip(*found, strict=True))
    return all_starts, all_ends, all_doubts


def _lengths() -> Iterator[tuple[int, int]]:
    """Ever longer spans, each with the stride of the rows that it may begin and end on."""
    yield from ((length, 1) for length in range(2, EVERY_SPAN_UP_TO + 1))
    for level in count(1):
        stride = 2**level
        longest = EVERY_SPAN_UP_TO * stride
        yield from ((length, stride) for length in range(longest // 2 + stride, longest + 1, stride))


def _without_spare_keys(keys: Array, fixed: Array, errors: Errors, tolerance: float) -> Array:
    """A key may have served only to reach a row on which long spans begin."""
    needed = np.isin(keys, fixed)
    while not needed.all():
        # Every second one, since two neighbours cannot be judged at once.
        places = np.flatnonzero(~needed)[::2]
        needed[places] = True
        spare = places[_worst(keys[places - 1], keys[places + 1], errors)[1] <= tolerance]
        neighbours = np.r_[spare - 1, spare + 1]
        needed[neighbours] = np.isin(keys[neighbours], fixed)
        keys, needed = np.delete(keys, spare), np.delete(needed, spare)
    return keys


def _worst(starts: Array, ends: Array, errors: Errors) -> tuple[Array, Array]:
    """The worst row inside each span, and the error there."""
    owners, rows = _ranges(starts + 1, ends)
    found = errors(starts[owners], ends[owners], rows)
    by_span_and_error = np.lexsort((found, owners))
    worst = by_span_and_error[np.cumsum(ends - starts - 1) - 1]
    return rows[worst], found[worst]


def _ranges(starts: Array, stops: Array) -> tuple[Array, Array]:
    """All the numbers from each start to before its stop, each after the place of its range."""
    lengths = stops - starts
    owners = np.repeat(np.arange(len(starts)), lengths)
    return owners, np.arange(lengths.sum()) + (stops - np.cumsum(lengths))[owners]
