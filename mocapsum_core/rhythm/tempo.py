"""The drifting period of a pulse that many signals share: the best path through their tempogram."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from mocapsum_core.rhythm.paths import STAGE, best_path
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, in_turn, paced, portion
from mocapsum_core.util.smoothing import smooth

HOP_S = 0.5
"""The period is decided this often."""
PERIOD_STEP = 0.01
"""The periods that are tried lie this share apart."""
LONGEST_LAG_S = 8.0
"""Repeats that take longer than this are not looked for."""
MEMORY_S = 3.0
"""A repeat counts for less the longer it takes to come, by a Gaussian of this width."""
SHORTEST_LAG_S = 0.8
"""Over less time than this any motion is like itself, with a pulse or without."""
SMOOTHING_S = 1.5
"""Turns the path's steps into a curve."""
TUNE_S = 20.0
"""A tune keeps its tempo for about this long before and after a moment."""
STRAY_COST = 0.006
"""Of a hop at a period that is one step from its tune's. It grows with the square of the steps."""
RELATED_OCTAVES = 0.08
"""A period this near to another, or to its half or double, is no rival to it."""
DRIFT_COST = 2.0
"""Of a change of period by one step in one hop."""
CHANGE_COST = 150.0
"""Of starting afresh at any period, as when another tune begins."""
STRONG_HARMONIC = 0.2
"""The phase of an uneven bar is followed by the harmonics with this share of the greatest possible power."""


@dataclass(frozen=True, eq=False)
class Rhythm:
    """How movement lies on a pulse."""

    weights: dict[float, float]
    """For finding the tempo: the weight of what happens so many times a beat."""
    periods_s: tuple[float, float] = (0.36, 0.9)
    """The shortest and the longest beat. One outside them is found at half or double its rate."""
    beats: int = 1
    """The movement comes round in so many beats."""
    harmonics: tuple[int, ...] = (1, 2)
    """For finding the phase: what happens so many times a round keeps its place in the round."""
    grouping: tuple[int, ...] = ()
    """The lengths of the beats of a round, in pulses, if they are uneven."""
    handicap: float = 0.0
    """Taken off its strength, so that a rarer rhythm is chosen only where it is plain."""

    def periods(self) -> Array:
        shortest, longest = np.log(self.periods_s)
        return np.asarray(np.exp(np.arange(shortest, longest, PERIOD_STEP)))


def uneven_rhythm(grouping: tuple[int, ...], periods_s: tuple[float, float]) -> Rhythm:
    """The rhythm of a bar such as 3+2+2, from the spectrum of its counts. Its beat is the mean count."""
    counts = len(grouping)
    harmonics = np.arange(1, max(sum(grouping), 2 * counts) + 1)
    power = np.abs(np.exp(2j * np.pi * harmonics[:, None] * count_places(grouping)).sum(axis=1)) ** 2
    weights = dict(zip((harmonics / counts).tolist(), (power / counts**2).tolist(), strict=True))
    strong = harmonics[power > STRONG_HARMONIC * counts**2]
    return Rhythm(weights, periods_s, counts, tuple(strong.tolist()), grouping)


def count_places(grouping: tuple[int, ...]) -> Array:
    """Where each count begins, as a share of the bar."""
    return np.asarray(np.cumsum([0, *grouping[:-1]]) / sum(grouping))


@dataclass(frozen=True, eq=False)
class Tempo:
    """A stretch of the signals that keeps one drifting tempo."""

    samples: slice
    rhythm: Rhythm
    periods_s: Array
    """(hops,)"""
    steady_periods_s: Array
    """The same, held to the tune's tempo, since a few moves that happen to repeat mislead a faint pulse."""
    strength: float
    """How strongly the signals repeat at those periods."""
    rivalry: float
    """By how much they repeat more strongly at unrelated ones, on average."""

    def periods_at(self, samples: Array, rate: float) -> Array:
        """The period in seconds, smoothed, at some samples counted from the start of the stretch."""
        smoothed = smooth(self.periods_s, SMOOTHING_S / HOP_S)
        return np.asarray(np.interp(samples, hop_middles(len(smoothed), rate), smoothed))

    def recounted(self, rhythm: Rhythm, factor: float) -> "Tempo":
        """In another rhythm, whose beat is `factor` times as long."""
        return replace(
            self,
            rhythm=rhythm,
            periods_s=factor * self.periods_s,
            steady_periods_s=factor * self.steady_periods_s,
        )

    def beats_gone_by(self, rate: float) -> Array:
        """(samples,): with a fraction, from the start of the stretch."""
        samples = np.arange(self.samples.stop - self.samples.start)
        return np.cumsum(1 / (self.periods_at(samples, rate) * rate))


def hop_of(rate: float) -> int:
    return max(round(HOP_S * rate), 1)


def hop_middles(hops: int, rate: float) -> Array:
    """In samples."""
    return (np.arange(hops) + 0.5) * hop_of(rate) - 0.5


def follow_tempo(signals: Array, rate: float, rhythms: Sequence[Rhythm], progress: Progress) -> list[Tempo]:
    """The tempi of (samples, signals), one after another. Most takes have one.

    The first of the `rhythms` is the plain one, in which rivals are looked for.
    """
    hop = hop_of(rate)
    states = [(rhythm, period) for rhythm in rhythms for period in rhythm.periods()]
    tempogram = _tempogram(signals, rate, rhythms, portion(progress, 0, 0.7))

    kinds = np.array([rhythms.index(rhythm) for rhythm, _ in states])
    periods = np.array([period for _, period in states])
    steps = np.log(periods[:, None] / periods) / PERIOD_STEP
    costs = np.minimum(DRIFT_COST * steps**2, CHANGE_COST)
    costs[kinds[:, None] != kinds] = CHANGE_COST
    handicaps = np.array([rhythm.handicap for rhythm, _ in states])
    path = best_path(tempogram - handicaps, costs, portion(progress, 0.7, 0.9))

    changes = 1 + np.flatnonzero(costs[path[1:], path[:-1]] == CHANGE_COST)
    strengths = tempogram[np.arange(len(path)), path]
    octaves = np.log2(periods / periods[path, None])
    rivals = (np.abs(octaves - octaves.round()) > RELATED_OCTAVES) & (kinds == 0)
    lead = smooth(tempogram - strengths[:, None], SMOOTHING_S / HOP_S)
    rivalry = lead.max(axis=1, where=rivals, initial=0)
    tempi = []
    for (start, stop), stage in in_turn(
        list(pairwise([0, *changes.tolist(), len(path)])), portion(progress, 0.9, 1)
    ):
        kind = kinds[path[start]]
        steady = _steady_path(tempogram[start:stop, kinds == kind], stage)
        tempo = Tempo(
            samples=slice(start * hop, min(stop * hop, len(signals))),
            rhythm=rhythms[kind],
            periods_s=periods[path[start:stop]],
            steady_periods_s=periods[kinds == kind][steady],
            strength=float(strengths[start:stop].mean()),
            rivalry=float(rivalry[start:stop].mean()),
        )
        tempi.append(tempo)
    return tempi


def _steady_path(tempogram: Array, progress: Progress) -> Array:
    """The path through one rhythm's periods that stays near the one that is strongest over the whole tune."""
    # `smooth` would hold the first and last hops beyond the ends.
    pooled = smooth(np.pad(tempogram, ((1, 1), (0, 0))), TUNE_S / HOP_S)[1:-1]
    # The tune's own drift spreads its strength over neighbouring periods.
    prevailing = smooth(pooled.T, 1.5).argmax(axis=0)
    steps = np.arange(tempogram.shape[1])
    scores = tempogram - STRAY_COST * (steps - prevailing[:, None]) ** 2
    return best_path(scores, DRIFT_COST * (steps[:, None] - steps) ** 2, progress)


def _tempogram(signals: Array, rate: float, rhythms: Sequence[Rhythm], progress: Progress) -> Array:
    """(hops, periods of each rhythm in turn): how strongly the signals repeat in that way."""
    lags_s = np.arange(round(LONGEST_LAG_S * rate)) / rate
    combs = [_comb(rhythm, period, lags_s) for rhythm in rhythms for period in rhythm.periods()]
    return np.asarray(
        _autocorrelation(signals, len(lags_s), hop_of(rate), progress) @ np.stack(combs, axis=1)
    )


def _comb(rhythm: Rhythm, period_s: float, lags_s: Array) -> Array:
    """The weight of each lag of the autocorrelation in the strength of one rhythm at one period."""
    beats = lags_s / period_s
    waves = [weight * np.cos(2 * np.pi * times * beats) for times, weight in rhythm.weights.items()]
    fading_in = 1 - np.exp(-0.5 * (lags_s / SHORTEST_LAG_S) ** 2)
    fading_out = np.exp(-0.5 * (lags_s / MEMORY_S) ** 2)
    return np.asarray(np.sum(waves, axis=0) * fading_in * fading_out)


def _autocorrelation(signals: Array, lags: int, hop: int, progress: Progress) -> Array:
    """(hops, lags): the mean product of two samples, put down at the time halfway between them."""
    hops = -(-len(signals) // hop)
    padded = np.pad(signals, ((0, lags + 2 * hop), (0, 0)))
    each_lag = np.arange(lags)
    delays = np.round(each_lag / 2 / hop).astype(np.intp)
    products = np.zeros((hops + delays[-1], lags), np.float32)
    # Where, in the flattened table of pairs, each sample of a hop meets the one a lag later.
    diagonals = np.arange(hop)[:, None] * (hop + lags + 1) + each_lag
    for number in paced(range(hops), progress, STAGE, 256):
        ahead = padded[number * hop : (number + 1) * hop + lags]
        pairs = ahead[:hop] @ ahead.T
        products[number + delays, each_lag] = pairs.take(diagonals).sum(axis=0) / hop
    return products[:hops]
