"""Simplifying a path by taking away, again and again, the corners that are missed least."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks


def dots(first: Array, second: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->i", first, second))


class Chords:
    """The squared error of replacing any stretch of a path by a straight line, in constant time."""

    def __init__(self, points: Array) -> None:
        self._points = points
        self._sums = points.cumsum(0)
        self._moments = (np.arange(len(points))[:, None] * points).cumsum(0)
        self._squares = dots(points, points).cumsum()

    def error(self, starts: Array, ends: Array) -> Array:
        errors = np.empty(len(starts))
        for block in blocks(len(starts), size=1024):
            start, end = starts[block], ends[block]
            count = (end - start).astype(float)
            origin = self._points[start]
            slope = (self._points[end] - origin) / count.clip(1)[:, None]
            sums = self._sums[end] - self._sums[start]
            moments = self._moments[end] - self._moments[start] - start[:, None] * sums
            line = count * dots(origin, origin) + count * (count + 1) * (
                dots(origin, slope) + (2 * count + 1) / 6 * dots(slope, slope)
            )
            crossed = dots(origin, sums) + dots(slope, moments)
            errors[block] = self._squares[end] - self._squares[start] - 2 * crossed + line
        return errors

    def saving(self, before: Array, corners: Array, after: Array) -> Array:
        """How much error each corner saves between its neighbours."""
        return np.asarray(
            self.error(before, after) - self.error(before, corners) - self.error(corners, after)
        )


class Removals(NamedTuple):
    """Each corner with the neighbours that it had when it went, and what was lost then."""

    before: Array
    corners: Array
    after: Array
    losses: Array
    sizes: Array
    """The most that it ever stood out."""


def simplify(
    corners: Array,
    fixed: Array,
    judge: Callable[[Array, Array, Array], tuple[Array, Array]],
    progress: Progress,
) -> Removals:
    """Remove all `corners` but the `fixed` ones, which include the first and the last.

    `judge` gives the loss and the size of corners from the samples before, at and after them.
    Every corner that is cheaper than both its neighbours goes in the same round. That makes the outcome at
    one place independent of the rest of the take. A corner never counts as less than one that it outlasted.
    """
    removals = [Removals(corners[:0], corners[:0], corners[:0], np.empty(0), np.empty(0))]
    floors = np.where(fixed, np.inf, 0.0)
    sizes = np.zeros(len(corners))
    total = len(corners)
    while np.isfinite(floors).any():
        progress(1 - len(corners) / total, "Ranking turning points")
        loss, size = judge(corners[:-2], corners[1:-1], corners[2:])
        losses, sizes = np.maximum(floors, np.pad(loss, 1)), np.maximum(sizes, np.pad(size, 1))
        # Without a scramble, a run of equal losses would lose only one corner a round.
        scrambled = (losses + 1e-300) * (1 + 1e-3 * (corners * 0.618034 % 1))
        going = np.flatnonzero((scrambled[1:-1] < scrambled[:-2]) & (scrambled[1:-1] <= scrambled[2:])) + 1
        removals.append(
            Removals(corners[going - 1], corners[going], corners[going + 1], losses[going], sizes[going])
        )
        for neighbours in (going - 1, going + 1):
            floors[neighbours] = np.maximum(floors[neighbours], losses[going])
        corners, floors, sizes = (np.delete(each, going) for each in (corners, floors, sizes))
    return Removals(*map(np.concatenate, zip(*removals, strict=True)))
