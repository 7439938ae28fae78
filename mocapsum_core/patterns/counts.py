"""Making figures last whole counts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import circmean, trim_mean

from mocapsum_core.features.motion import Motion
from mocapsum_core.project.settings import Beats
from mocapsum_core.rhythm.pulse import find_pulse
from mocapsum_core.util.arrays import Array, stretches
from mocapsum_core.util.progress import Progress

ANTICIPATION = 0.25
"""Of a count. The movement into a figure's first step sets off before its count."""
EDGE_ERROR, REACH = 0.8, 2  # counts
WHOLE = 0.2  # counts
UNEVEN_COST = 3.0  # nats


@dataclass(frozen=True, eq=False)
class Counts:
    rows: Array
    """Of the take, rising. There are at least two."""
    in_bar: int
    are_given: bool
    """Otherwise they are the accents of the motion, which may fall anywhere in the music's beat."""

    def snapped(self, patterns: Array, rounds: Sequence[float | None], rows: Array) -> Array:
        """The pattern of each of `rows`, with every change moved to a count where there is one nearby.

        `rounds` has for each stretch the rows that one round of its steps takes, if it goes round.
        """
        starts, _ = stretches(patterns)
        changes = rows[starts[1:]]
        counted = np.flatnonzero((self.rows[0] <= changes) & (changes <= self.rows[-1]))
        if not len(counted):
            return patterns
        numbers = np.arange(len(self.rows))
        places = np.interp(changes[counted], self.rows, numbers)
        # Found counts have no sure phase, so figures begin at the circular mean of where they were seen to.
        phase = 0.0 if self.are_given else float(circmean(places, 0.5, -0.5))
        places += ANTICIPATION if self.are_given else -phase
        units = self._units(patterns[starts], rounds)[counted[1:]]
        moved = np.interp(_on_counts(places, units, self.in_bar) + phase, numbers, self.rows).round()
        # The pulse may have stopped for a while, and then the nearest count is far away.
        is_near = np.abs(moved - changes[counted]) <= (REACH + 1) * self._count_length
        changes[counted] = np.where(is_near, moved, changes[counted])
        return np.asarray(patterns[starts][np.searchsorted(np.maximum.accumulate(changes), rows, "right")])

    @property
    def _count_length(self) -> float:
        return float(trim_mean(np.diff(self.rows), 0.1))

    def _units(self, patterns: Array, rounds: Sequence[float | None]) -> Array:
        """For each stretch, the whole counts that a round of its figure takes, or else a bar's."""
        lengths = np.array(rounds, float) / self._count_length
        units = np.full(len(patterns), self.in_bar)
        for pattern in np.unique(patterns[np.isfinite(lengths)]):
            own = np.nanmedian(lengths[patterns == pattern])
            if own > 2.5 and abs(own - round(own)) < WHOLE:
                units[patterns == pattern] = round(own)
        return units


def _on_counts(places: Array, units: Array, in_bar: int) -> Array:
    """Whole counts near the `places`, drawn to lie whole bars, or a multiple of the `units`, apart."""
    nearest = np.round(places)
    # Viterbi over the counts that each change might have.
    candidates = nearest[:, None] + np.arange(-REACH, REACH + 1)
    costs = 0.5 * ((candidates - places[:, None]) / EDGE_ERROR) ** 2
    choices = []
    for place in range(1, len(places)):
        lengths = candidates[place, :, None] - candidates[place - 1]
        is_uneven = (lengths % units[place - 1] > 0) & (lengths % in_bar > 0)
        options = costs[place - 1] + np.where(lengths >= 0, UNEVEN_COST * is_uneven, np.inf)
        choices.append(options.argmin(1))
        costs[place] += options.min(1)
    chosen = [costs[-1].argmin()]
    for earlier in reversed(choices):
        chosen.append(earlier[chosen[-1]])
    return np.asarray(candidates[np.arange(len(places)), chosen[::-1]])


def counts_of(motion: Motion, given: Beats | None, progress: Progress) -> Counts | None:
    """The user's counts or else the pulse of the motion, in bars of four; None if there is neither."""
    if given and len(given.indices) > 1:
        return Counts(np.unique(given.indices), len(given.grouping), are_given=True)
    pulse = find_pulse(motion, progress)
    return Counts(pulse, 4, are_given=False) if len(pulse) > 1 else None
