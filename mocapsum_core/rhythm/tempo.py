"""The drifting period of a pulse that many signals share: the best path through their tempogram."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mocapsum_core.rhythm.paths import STAGE, best_path
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, paced, portion

HOP_S = 0.5
"""The period is decided this often."""
PERIODS_S = 0.36 * np.exp(0.01 * np.arange(92))
"""From 0.36 to 0.9 s, in steps of 1%. A faster or slower pulse is found at half or double its rate."""
LONGEST_LAG_S = 8.0
MEMORY_S = 3.0
"""A repeat counts for less the longer it takes to come, by a Gaussian of this width."""
SMOOTHNESS_S = 0.8
"""Over less time than this any motion is like itself, with a pulse or without."""
DRIFT_COST = 2.0
"""Of a change of period by 1% in one hop."""
CHANGE_COST = 150.0
"""Of starting afresh at any period, as when another tune begins."""


@dataclass(frozen=True, eq=False)
class Rhythm:
    """How movement lies on a pulse."""

    weights: dict[float, float]
    """For finding the tempo: the weight of what happens so many times a beat."""
    beats: int
    """The movement comes round in so many beats."""
    harmonics: tuple[int, ...]
    """For finding the phase: what happens so many times a round keeps its place in the round."""
    shortest_period_s: float = 0.0


EVEN = Rhythm({0.5: 0.5, 1: 1.0, 2: 1.0}, beats=1, harmonics=(1, 2))
"""Something happens on every beat, on every other one, or on the half beats too."""
QUICK_QUICK_SLOW = Rhythm(
    {0.25: 0.35, 0.5: 0.7, 0.75: 0.7, 1: 0.35, 1.5: 0.35},
    beats=4,
    harmonics=(2, 3, 4, 6, 8),
    shortest_period_s=0.52,
)
"""Three steps to two beats, first from one foot and then from the other, as in salsa and rumba."""
RHYTHMS = (EVEN, QUICK_QUICK_SLOW)


@dataclass(frozen=True, eq=False)
class Tempo:
    """A stretch of the signals that keeps one drifting tempo."""

    samples: slice
    rhythm: Rhythm
    periods_s: Array
    """(hops,)"""
    strengths: Array
    """(hops,): how strongly the signals repeat at that period."""
    tempogram: Array
    """(hops, periods): the same for every period."""


def hop_of(rate: float) -> int:
    return max(round(HOP_S * rate), 1)


def follow_tempo(signals: Array, rate: float, progress: Progress) -> list[Tempo]:
    """The tempi of (samples, signals), one after another. Most takes have one."""
    hop = hop_of(rate)
    lags_s = np.arange(round(LONGEST_LAG_S * rate)) / rate
    states = [(rhythm, period) for rhythm in RHYTHMS for period in PERIODS_S if period >= rhythm.shortest_period_s]
    combs = np.stack([_comb(rhythm, period, lags_s) for rhythm, period in states], axis=1)
    tempogram = _autocorrelation(signals, len(lags_s), hop, portion(progress, 0, 0.7)) @ combs

    kinds = np.array([RHYTHMS.index(rhythm) for rhythm, _ in states])
    periods = np.array([period for _, period in states])
    percent = 100 * np.log(periods[:, None] / periods)
    costs = np.minimum(DRIFT_COST * percent**2, CHANGE_COST)
    costs[kinds[:, None] != kinds] = CHANGE_COST
    path = best_path(tempogram, costs, portion(progress, 0.7, 1))

    changes = 1 + np.flatnonzero(costs[path[1:], path[:-1]] == CHANGE_COST)
    strengths = tempogram[np.arange(len(path)), path]
    return [
        Tempo(
            slice(start * hop, min(stop * hop, len(signals))),
            RHYTHMS[kinds[path[start]]],
            periods[path[start:stop]],
            strengths[start:stop],
            tempogram[start:stop],
        )
        for start, stop in pairwise([0, *changes.tolist(), len(path)])
    ]


def _comb(rhythm: Rhythm, period_s: float, lags_s: Array) -> Array:
    """The weight of each lag of the autocorrelation in the strength of one rhythm at one period."""
    beats = lags_s / period_s
    waves = [weight * np.cos(2 * np.pi * times * beats) for times, weight in rhythm.weights.items()]
    fading_in = 1 - np.exp(-0.5 * (lags_s / SMOOTHNESS_S) ** 2)
    fading_out = np.exp(-0.5 * (lags_s / MEMORY_S) ** 2)
    return np.asarray(np.sum(waves, axis=0) * fading_in * fading_out)


def _autocorrelation(signals: Array, lags: int, hop: int, progress: Progress) -> Array:
    """(hops, lags): the mean product of two samples, put down at the time halfway between them."""
    hops = -(-len(signals) // hop)
    padded = np.pad(signals, ((0, lags + 2 * hop), (0, 0)))
    each_lag = np.arange(lags)
    delays = np.round(each_lag / 2 / hop).astype(np.intp)
    products = np.zeros((hops + delays[-1], lags), np.float32)
    within = np.arange(hop)[:, None]
    for number in paced(range(hops), progress, STAGE, 256):
        ahead = padded[number * hop : (number + 1) * hop + lags]
        pairs = ahead[:hop] @ ahead.T
        products[number + delays, each_lag] = pairs[within, within + each_lag].mean(axis=0)
    return products[:hops]
