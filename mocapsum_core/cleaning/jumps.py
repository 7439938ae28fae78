"""Steps that no body could make: a point that leaves the path on which it was, however fast it was moving."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mocapsum_core.cleaning.links import gather, lengths
from mocapsum_core.util.arrays import Array, Span, even_sample, nan_median
from mocapsum_core.util.progress import Progress, blocks
from mocapsum_core.util.threads import map_blocks

SMALLEST = 0.008
"""In body sizes."""
ACCELERATION = 50.0
"""In body sizes a second squared: about nine times gravity. Only a sharper change of path can be a jump."""
VIOLENT = 0.06
"""In body sizes: a leap this large is a jump however rough the path around it is."""
NOISE_FACTOR = 4.0
ROUGHNESS_FACTOR = 5.0
AROUND = np.arange(-5, 5)


@dataclass(frozen=True, eq=False)
class Jumps:
    """Sorted by row. A jump at a row lies between it and the row before."""

    rows: Array
    points: Array
    leaps: Array
    """(jumps, 3): the step, less the step that was to be expected."""


class JumpFinder:
    """Screens the whole take once, so that asking again after a repair costs little."""

    def __init__(self, positions: Array, size: Array, rate: float, progress: Progress) -> None:
        self._positions = positions
        possible = size * np.maximum(SMALLEST, ACCELERATION / rate**2)
        self.noise = np.nan_to_num(_noise(positions))
        """(points,): the usual change from one step to the next, in metres."""
        self._floor = np.maximum(possible, NOISE_FACTOR * self.noise)
        self._violent = np.maximum(VIOLENT * size, 4 * possible)
        self._places = self._screen(progress)

    def follow(self, swaps: Sequence[Span]) -> None:
        """After `swaps` were undone, look at their ends too, and at what they moved to another column."""
        frames, count, _ = self._positions.shape
        places = [self._places]
        for start, stop, pair in swaps:
            first, last = np.searchsorted(self._places, [start * count, stop * count])
            rows = np.concatenate([self._places[first:last] // count, [start, stop]])
            rows = rows[(rows > 0) & (rows < frames)]
            places.append((rows[:, None] * count + pair).ravel())
        self._places = np.unique(np.concatenate(places))

    def find(self, progress: Progress) -> Jumps:
        rows, points = np.divmod(self._places, self._positions.shape[1])
        leaps = np.empty((len(rows), 3), np.float32)
        jumped = np.empty(len(rows), bool)
        for block in blocks(len(rows), progress, "Finding jumps", 16384):
            around = rows[block, None] + AROUND
            track = gather(self._positions, around.clip(0, len(self._positions) - 1), points[block, None])
            track[(around < 0) | (around >= len(self._positions))] = np.nan
            steps = np.diff(track, axis=1)
            own = len(AROUND) // 2 - 1
            others = np.delete(steps, own, axis=1)
            expected = np.nan_to_num(nan_median(others, 1))
            roughness = np.nan_to_num(nan_median(lengths(others - expected[:, None]), 1))
            leaps[block] = steps[:, own] - expected
            least = np.maximum(self._floor[points[block]], ROUGHNESS_FACTOR * roughness)
            jumped[block] = lengths(leaps[block]) > np.minimum(least, self._violent[points[block]])
        return Jumps(rows[jumped], points[jumped], leaps[jumped])

    def _screen(self, progress: Progress) -> Array:
        """Flat places of the steps that differ from both the step before and the step after."""
        frames, count, _ = self._positions.shape
        floor = np.minimum(self._floor, self._violent)

        def screen(rows: slice) -> Array:
            first = max(rows.start - 2, 0)
            steps = np.diff(self._positions[first : rows.stop + 1], axis=0)
            calm = lengths(np.diff(steps, axis=0)) <= floor
            odd = np.isfinite(steps[..., 0])
            odd[1:] &= ~calm
            odd[:-1] &= ~calm
            places = np.flatnonzero(odd) + (first + 1) * count
            own: Array = places[(places >= rows.start * count) & (places < rows.stop * count)]
            return own

        return np.concatenate(map_blocks(screen, frames, progress, "Finding jumps", 1024))


def _noise(positions: Array) -> Array:
    if len(positions) < 3:
        return np.zeros(positions.shape[1])
    rows = even_sample(len(positions) - 2, 256)
    return nan_median(lengths(positions[rows] - 2 * positions[rows + 1] + positions[rows + 2]))
