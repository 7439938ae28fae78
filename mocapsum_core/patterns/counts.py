"""The counts that figures keep to, and moving the changes of figure onto them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import circmean, trim_mean

from mocapsum_core.features.motion import Motion
from mocapsum_core.features.sampling import Sampling
from mocapsum_core.project.settings import Beats
from mocapsum_core.rhythm.pulse import find_pulse
from mocapsum_core.util.arrays import Array, stretches
from mocapsum_core.util.progress import Progress

ANTICIPATION = 0.25
"""Of a count. The movement into a figure's first step sets off before its count."""
EDGE_ERROR, REACH = 0.8, 2
"""In counts: how well the motion shows where a figure begins, and how far that may be moved."""
WHOLE = 0.2  # counts; a round this near to a whole number of them lasts that many
UNEVEN_COST = 3.0  # nats, for a stretch of neither whole bars nor whole rounds


@dataclass(frozen=True, eq=False)
class Counts:
    places: Array
    """In samples with fractions, rising. There are at least two."""
    in_bar: int
    are_given: bool
    """Otherwise they are the accents of the motion, which may fall anywhere in the music's beat."""

    def snapped(self, figures: Array, rounds: Sequence[float | None]) -> Array:
        """The (samples,) figures, with every change moved to a count where there is one nearby.

        `rounds` has for each stretch the samples that one round of its steps takes, if it goes round.
        """
        starts, _ = stretches(figures)
        changes = starts[1:].copy()
        counted = np.flatnonzero((self.places[0] <= changes) & (changes <= self.places[-1]))
        if not len(counted):
            return figures
        numbers = np.arange(len(self.places))
        seen = np.interp(changes[counted], self.places, numbers)
        # Found counts have no sure phase, so figures begin at the circular mean of where they were seen to.
        phase = 0.0 if self.are_given else float(circmean(seen, 0.5, -0.5))
        seen += ANTICIPATION if self.are_given else -phase
        units = self._units(figures[starts], rounds)[counted[1:]]
        goes_round = np.array([each is not None for each in rounds])[counted[1:]]
        moved = np.interp(
            _on_counts(seen, units, goes_round, self.in_bar) + phase, numbers, self.places
        ).round()
        # The pulse may have stopped for a while, and then the nearest count is far away.
        is_near = np.abs(moved - changes[counted]) <= (REACH + 1) * self._count_length
        changes[counted] = np.where(is_near, moved, changes[counted])
        stretch = np.searchsorted(np.maximum.accumulate(changes), np.arange(len(figures)), "right")
        return np.asarray(figures[starts][stretch])

    @property
    def _count_length(self) -> float:
        return float(trim_mean(np.diff(self.places), 0.1))

    def _units(self, figures: Array, rounds: Sequence[float | None]) -> Array:
        """For each stretch, the whole counts that a round of its figure takes, or else a bar's."""
        lengths = np.array(rounds, float) / self._count_length
        units = np.full(len(figures), self.in_bar)
        for figure in np.unique(figures[np.isfinite(lengths)]):
            own = np.nanmedian(lengths[figures == figure])
            if round(own) > 2 and abs(own - round(own)) < WHOLE:
                units[figures == figure] = round(own)
        return units


def _on_counts(seen: Array, units: Array, goes_round: Array, in_bar: int) -> Array:
    """Whole counts near those `seen`. They are drawn to lie whole bars or `units` apart, if most can."""

    def is_uneven(lengths: Array, unit: Array) -> Array:
        return np.asarray((lengths % unit > 0) & (lengths % in_bar > 0))

    nearest = np.round(seen)
    # Only a figure that goes round shows clearly where it ends, and so that the dance has no whole bars.
    if len(seen) < 4 or (is_uneven(np.diff(nearest), units) & goes_round).mean() > 0.5:
        return nearest
    # Viterbi over the counts that each change might have.
    candidates = nearest[:, None] + np.arange(-REACH, REACH + 1)
    costs = 0.5 * ((candidates - seen[:, None]) / EDGE_ERROR) ** 2
    choices = []
    for change, unit in enumerate(units, 1):
        lengths = candidates[change, :, None] - candidates[change - 1]
        options = costs[change - 1] + np.where(lengths >= 0, UNEVEN_COST * is_uneven(lengths, unit), np.inf)
        choices.append(options.argmin(1))
        costs[change] += options.min(1)
    chosen = [costs[-1].argmin()]
    for earlier in reversed(choices):
        chosen.append(earlier[chosen[-1]])
    return np.asarray(candidates[np.arange(len(seen)), chosen[::-1]])


def counts_or_pulse(motion: Motion, given: Beats | None, progress: Progress) -> tuple[Beats, bool]:
    """The user's counts or else the pulse of the motion, in bars of four; and whether they are the user's."""
    if given is not None and len(given.indices) > 1:
        return given, True
    return Beats(tuple(find_pulse(motion, progress).tolist())), False


def counts_of(motion: Motion, sampling: Sampling, given: Beats | None, progress: Progress) -> Counts | None:
    """`counts_or_pulse` in the samples of a sampling. None if it holds fewer than two."""
    beats, are_given = counts_or_pulse(motion, given, progress)
    rows = sampling.covered(np.array(beats.indices, np.intp))
    return Counts(sampling.places_of(rows), len(beats.grouping), are_given) if len(rows) > 1 else None
