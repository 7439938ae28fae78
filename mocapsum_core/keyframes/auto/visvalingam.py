"""Visvalingam and Whyatt's line simplification (1993): take away, again and again, the corner missed least.

Their measure of a corner is the area of its triangle. Ours is the squared error that it saves when the path
is rebuilt, in step with time, by straight lines between the corners.
"""

from typing import NamedTuple

import numpy as np

from mocapsum_core.features.trajectory import norms
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks


def _dots(first: Array, second: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->i", first, second))


class Chords:
    """The squared error of replacing any stretch of a path by a straight line, in constant time."""

    def __init__(self, points: Array) -> None:
        self._points = points
        self._sums = points.cumsum(0)
        self._moments = (np.arange(len(points))[:, None] * points).cumsum(0)
        self._squares = _dots(points, points).cumsum()

    def error(self, starts: Array, ends: Array) -> Array:
        errors = np.empty(len(starts))
        for block in blocks(len(starts), size=1024):
            start, end = starts[block], ends[block]
            count = (end - start).astype(float)
            origin = self._points[start]
            slope = (self._points[end] - origin) / count.clip(1)[:, None]
            sums = self._sums[end] - self._sums[start]
            moments = self._moments[end] - self._moments[start] - start[:, None] * sums
            # Σ |point - line|² = Σ |point|² - 2 Σ point · line + Σ |line|²
            line = count * _dots(origin, origin)
            line += count * (count + 1) * _dots(origin, slope)
            line += count * (count + 1) * (2 * count + 1) / 6 * _dots(slope, slope)
            crossed = _dots(origin, sums) + _dots(slope, moments)
            errors[block] = self._squares[end] - self._squares[start] - 2 * crossed + line
        return errors

    def measure(self, before: Array, corners: Array, after: Array) -> tuple[Array, Array]:
        """The error that each corner saves, and its distance from the line between its neighbours then."""
        saving = self.error(before, after) - self.error(before, corners) - self.error(corners, after)
        share = ((corners - before) / (after - before))[:, None]
        on_line = (1 - share) * self._points[before] + share * self._points[after]
        return saving, norms(self._points[corners] - on_line)


class Removals(NamedTuple):
    """Each corner with the neighbours that it had when it went, and what was lost then."""

    before: Array
    corners: Array
    after: Array
    losses: Array
    sizes: Array
    """The most that it ever stood out."""


def simplify(chords: Chords, corners: Array, fixed: Array, weights: Array, progress: Progress) -> Removals:
    """Remove all `corners` but the `fixed` ones, which include the first and the last.

    A corner's loss is the error that it saves, times its sample's value in `weights`.
    Every corner that is cheaper than both its neighbours goes in the same round. That makes the outcome at
    one place independent of the rest of the take. A corner never counts as less than one that it outlasted.
    """
    removals = [Removals(corners[:0], corners[:0], corners[:0], np.empty(0), np.empty(0))]
    floors = np.where(fixed, np.inf, 0.0)
    sizes = np.zeros(len(corners))
    total = len(corners)
    while np.isfinite(floors).any():
        progress(1 - len(corners) / total, "Ranking turning points")
        saving, size = chords.measure(corners[:-2], corners[1:-1], corners[2:])
        losses = np.maximum(floors, np.pad(saving, 1) * weights[corners])
        sizes = np.maximum(sizes, np.pad(size, 1))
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
