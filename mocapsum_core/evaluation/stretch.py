"""The stretch that is scored, the tolerance within it, and the baselines that are laid over it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.recording import Clock
from mocapsum_core.util.arrays import Array

SHIFTS = 200
TOLERANCE_OF_GAP = 1 / 6
"""Random frames then hit about a third of the marks, however fast the dance."""
WIDEST_FOR_MARKS_S = 1 / 3
WIDEST_FOR_BOUNDARIES_S = 1.0


@dataclass(frozen=True)
class Stretch:
    """Rows `start` to `stop`; `tolerance` is in frames."""

    start: int
    stop: int
    tolerance: int
    rate: float

    @property
    def length(self) -> int:
        return self.stop - self.start

    @property
    def tolerance_s(self) -> float:
        return self.tolerance / self.rate

    def within(self, start: int, stop: int) -> "Stretch":
        return replace(self, start=max(self.start, start), stop=min(self.stop, stop))

    def inside(self, rows: Array) -> Array:
        kept: Array = rows[(rows >= self.start) & (rows < self.stop)]
        return kept

    def evenly_spaced(self, count: int, usable: Array | None = None) -> Array:
        """Among the frames that `usable` flags, since no method may pick the others either."""
        rows = np.arange(self.start, self.stop)
        if usable is not None and usable[rows].any():
            rows = rows[usable[rows]]
        spaced: Array = rows[(2 * np.arange(count) + 1) * len(rows) // max(2 * count, 1)]
        return spaced

    def even_rival(self, keys: Array, usable: Array) -> Array:
        """What lies in the stretch of as many frames as `keys`, spread evenly over the time that they span.

        Spacing them over the stretch alone would hand the baseline the rhythm of the marks.
        """
        if not len(keys):
            return keys
        gap = int(keys[-1] - keys[0]) // (len(keys) - 1) if len(keys) > 1 else len(usable)
        free = np.flatnonzero(usable) if usable.any() else np.arange(len(usable))
        start = 0 if keys[0] - free[0] <= gap else min(self.start, int(keys[0]) - gap // 2)
        stop = len(usable) if free[-1] - keys[-1] <= gap else max(self.stop, int(keys[-1]) + gap // 2)
        return self.inside(replace(self, start=start, stop=stop).evenly_spaced(len(keys), usable))

    def shifts(self, count: int = SHIFTS) -> Array:
        """Circular shifts: all of them in a short stretch, else none and a fixed random draw."""
        if self.length <= count:
            return np.arange(self.length)
        return np.concatenate([[0], np.sort(np.random.default_rng(0).integers(1, self.length, count - 1))])

    def shifted(self, rows: Array, shifts: Array) -> Array:
        """(shifts, rows), each sorted; what leaves the stretch at its end comes back at its start."""
        moved: Array = np.sort((rows - self.start + shifts[:, None]) % self.length, axis=1) + self.start
        return moved


def median_gap(rows: Array) -> float | None:
    gaps = np.diff(np.unique(rows))
    return float(np.median(gaps)) if len(gaps) else None


def tolerance_in_frames(seconds: float | None, gap: float | None, clock: Clock, widest_s: float) -> int:
    """The given tolerance, or one scaled to the `gap` in frames between the reference's moments."""
    if seconds is None:
        scaled = min(TOLERANCE_OF_GAP * (gap or math.inf), widest_s * clock.rate)
        return max(1, round(scaled))
    if not 0 <= seconds < math.inf:
        raise MocapError(f"The tolerance must be zero or more seconds, not {seconds}.")
    # 0.333 s at 30 Hz means ten frames.
    return math.floor(min(seconds * clock.rate + 0.02, clock.length))


def stretch_of_marks(marks: Array, clock: Clock, tolerance_s: float | None) -> Stretch:
    """From half a gap before the first mark to half a gap after the last; the whole take without marks."""
    gap = median_gap(marks)
    tolerance = tolerance_in_frames(tolerance_s, gap, clock, WIDEST_FOR_MARKS_S)
    whole = Stretch(0, clock.length, tolerance, clock.rate)
    if not len(marks):
        return whole
    margin = max(tolerance, int(gap // 2)) if gap else 3 * tolerance
    return whole.within(int(marks[0]) - margin, int(marks[-1]) + margin + 1)
