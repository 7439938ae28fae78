"""Small operations on NumPy arrays: runs of equal values, picking rows, and quantiles that skip gaps."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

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
    changes = np.diff(flags, axis=0, prepend=False, append=False)
    rows, columns = np.divmod(np.flatnonzero(changes), max(flags.shape[1], 1))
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
    midpoints = (flagged[1:] + flagged[:-1]) / 2
    return np.asarray(flagged[np.searchsorted(midpoints, np.arange(len(flags)))])


def without_brief_stretches(labels: Array, shortest: float) -> Array:
    """Places in a stretch of under `shortest` take the nearest label that lasts. The longest always does."""
    starts, stops = stretches(labels)
    lengths = stops - starts
    lasting = np.repeat(lengths >= min(shortest, lengths.max()), lengths)
    return np.asarray(labels[nearest_true(lasting)])


def unit_vectors(vectors: Array, shortest: float = 1e-4) -> Array:
    """(..., axes) `vectors` at length 1. One that is too short to have a direction becomes NaN."""
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    return np.asarray(vectors / np.where(lengths >= shortest, lengths, np.nan)[..., None])


def nan_quantiles(
    values: Array, shares: Sequence[float], axis: int = 0, method: Literal["linear", "nearest"] = "linear"
) -> Array:
    """(shares, ...): as `numpy.nanquantile`, but far faster along a short axis.

    Infinity is left out as NaN is. Where nothing else is left, the result is NaN, without a warning.
    """
    ordered = np.where(np.isinf(values), np.nan, values)
    ordered.sort(axis)
    ordered = np.moveaxis(ordered, axis, 0)
    if not len(ordered):
        return np.full((len(shares), *ordered.shape[1:]), np.nan)
    last = np.maximum(np.isfinite(ordered).sum(0) - 1, 0)
    ranks = np.multiply.outer(shares, last)
    if method == "nearest":
        ranks = np.rint(ranks)
    below = np.take_along_axis(ordered, np.floor(ranks).astype(np.intp), 0)
    above = np.take_along_axis(ordered, np.ceil(ranks).astype(np.intp), 0)
    return np.asarray(below + (ranks % 1).astype(ordered.dtype) * (above - below))


def nan_median(values: Array, axis: int = 0) -> Array:
    """The middle one of `nan_quantiles`."""
    return np.asarray(nan_quantiles(values, [0.5], axis)[0])
