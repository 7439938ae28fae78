"""Making figures last whole counts."""

from dataclasses import dataclass

import numpy as np

from mocapsum_core.features.motion import Motion
from mocapsum_core.project.settings import Beats
from mocapsum_core.rhythm.pulse import find_pulse
from mocapsum_core.util.arrays import Array, stretches
from mocapsum_core.util.progress import Progress

ANTICIPATION = 0.25
"""Of a count. The movement into a figure's first step sets off before its count."""


@dataclass(frozen=True, eq=False)
class Counts:
    rows: Array
    """Of the take, rising. There are at least two."""
    in_bar: int
    are_given: bool
    """Otherwise they are the accents of the motion, which may fall anywhere in the music's beat."""

    def snapped(self, patterns: Array, rows: Array) -> Array:
        """The pattern of each of `rows`, with every change moved to a count where there is one nearby."""
        starts, _ = stretches(patterns)
        changes = rows[starts[1:]]
        counted = (self.rows[0] <= changes) & (changes <= self.rows[-1])
        if not counted.any():
            return patterns
        numbers = np.arange(len(self.rows))
        places = np.interp(changes[counted], self.rows, numbers)
        if self.are_given:
            places = np.round(places + ANTICIPATION)
        else:
            # All figures begin at one phase of the pulse: the circular mean of where they were seen to.
            phase = np.angle(np.exp(2j * np.pi * places).sum()) / (2 * np.pi)
            places = np.round(places - phase) + phase
        moved = np.interp(places, numbers, self.rows).round()
        # The pulse may have stopped for a while, and then the nearest count is far away.
        is_near = np.abs(moved - changes[counted]) <= np.median(np.diff(self.rows))
        changes[counted] = np.where(is_near, moved, changes[counted])
        return np.asarray(patterns[starts][np.searchsorted(np.maximum.accumulate(changes), rows, "right")])


def counts_of(motion: Motion, given: Beats | None, progress: Progress) -> Counts | None:
    """The user's counts or else the pulse of the motion, in bars of four; None if there is neither."""
    if given and len(given.indices) > 1:
        return Counts(np.unique(given.indices), len(given.grouping), are_given=True)
    pulse = find_pulse(motion, progress)
    return Counts(pulse, 4, are_given=False) if len(pulse) > 1 else None
