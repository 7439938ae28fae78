"""Small operations on NumPy arrays: runs of equal values, and picking rows out of many."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class Span(NamedTuple):
    """Rows `start` to `stop` (excluded), and the columns of the points concerned."""

    start: int
    stop: int
    points: tuple[int, ...]


def runs(flags: Array) -> Array:
    """(runs, 2): the start and stop of each run of True in (frames,) flags."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def stretches(labels: Array) -> tuple[Array, Array]:
    """The starts and stops of the stretches of equal labels."""
    edges = np.r_[0, np.flatnonzero(labels[1:] != labels[:-1]) + 1, len(labels)]
    return edges[:-1], edges[1:]


def column_runs(flags: Array) -> tuple[Array, Array, Array]:
    """Column, start and stop of each run of True in (frames, columns) flags, column by column."""
    rows, columns = np.divmod(
        np.flatnonzero(np.diff(flags, axis=0, prepend=False, append=False)), max(flags.shape[1], 1)
    )
    order = np.argsort(columns, kind="stable")
    return columns[order[::2]], rows[order[::2]], rows[order[1::2]]


def spread(starts: Array, stops: Array) -> tuple[Array, Array]:
    """Every row of several runs, and for each row the number of its run."""
    lengths = stops - starts
    owners = np.repeat(np.arange(len(starts)), lengths)
    return np.arange(len(owners)) + (stops - np.cumsum(lengths))[owners], owners


def even_sample(length: int, most: int) -> Array:
    """At most `most` positions in `range(length)`, each in the middle of an equal share."""
    count = min(length, most)
    return (2 * np.arange(count) + 1) * length // max(2 * count, 1)


def nearest_true(flags: Array) -> Array:
    """For each place, the nearest one that is flagged. At least one must be."""
    flagged = np.flatnonzero(flags)
    return np.asarray(flagged[np.searchsorted((flagged[1:] + flagged[:-1]) / 2, np.arange(len(flags)))])
