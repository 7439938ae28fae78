"""How long a figure is likely to last: whole phrases where there are counts, and a few seconds where not."""

from dataclasses import dataclass

import numpy as np

from mocapsum_core.patterns.recurrence.similarity import MOMENTS_A_SECOND
from mocapsum_core.util.arrays import Array

COUNTS_IN_PHRASE = 8
LONGEST_PHRASE = 6.8 * MOMENTS_A_SECOND  # eight counts that take longer were counted in half time
TEMPO_DRIFT = 0.03
EDGE_ERROR = 1.5  # moments
MOST_PHRASES = 8
IRREGULAR = 0.05  # the share of figures that last no whole number of phrases
ACTION_LENGTH, ACTION_SPREAD = 4.2 * MOMENTS_A_SECOND, 0.35
"""The median and the log-normal spread of an action that is done once, with its preparation."""


@dataclass(frozen=True, eq=False)
class Metre:
    """The counts of one take."""

    counts: Array
    """In moments, with fractions. Empty where there is no pulse."""
    counts_in_bar: int

    def phrase_length(self, start: int, stop: int) -> float:
        """Of the whole bars that make about eight counts; 0 if most of these moments have no counts."""
        inside = self.counts[slice(*np.searchsorted(self.counts, [start, stop]))]
        if len(inside) <= self.counts_in_bar:
            return 0
        bar = np.median(inside[self.counts_in_bar :] - inside[: -self.counts_in_bar])
        if len(inside) * bar / self.counts_in_bar < (stop - start) / 2:
            return 0
        doublings = min(
            round(np.log2(COUNTS_IN_PHRASE / self.counts_in_bar)), np.log2(LONGEST_PHRASE / bar) // 1
        )
        return float(bar * 2.0**doublings)


def whole_phrases(lengths: Array, phrase: float) -> Array:
    """The log odds of each length, if figures last whole phrases, against the same lengths in free time."""
    multiples = np.arange(1, MOST_PHRASES + 1)[:, None]
    shares = 0.5**multiples

    def density(spreads: Array | float) -> Array:
        bells = np.exp(-0.5 * ((lengths - multiples * phrase) / spreads) ** 2) / spreads
        return np.asarray((shares * bells).sum(0))

    counted = density(np.hypot(TEMPO_DRIFT * phrase * multiples**0.7, EDGE_ERROR))
    free = density(phrase / 2) + 2.5e-3
    return np.log(IRREGULAR + (1 - IRREGULAR) * counted / free)


def single_action(lengths: Array) -> Array:
    """The log density of each length, up to a constant."""
    return -0.5 * (np.log(np.maximum(lengths, 1) / ACTION_LENGTH) / ACTION_SPREAD) ** 2
