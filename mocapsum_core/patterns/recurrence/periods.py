"""How long one repetition of a figure lasts, by the YIN difference function (de Cheveigné and Kawahara 2002).

Each second or so of the figure may choose its own lag nearby, since a dancer's tempo drifts.
"""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.signal import find_peaks

from mocapsum_core.features.algebra import squared_distances
from mocapsum_core.features.sampling import RATE
from mocapsum_core.patterns.recurrence.similarity import STRIDE
from mocapsum_core.util.arrays import Array

SHORTEST, LONGEST = round(0.4 * RATE), 10 * RATE
OVERLAP = 0.6  # of a repetition must be danced again for it to count as one
WINDOW = round(1.5 * RATE)
DRIFT = 0.06
REPEATED = 0.6  # the greatest difference between repetitions, as a share of that between any two moments
LOOSELY_REPEATED = 0.85
NEARLY_BEST = 0.15


def periods(occurrences: Sequence[Array], phrase: int = 0) -> list[int]:
    """For each view of some (views, samples, D): the samples after which the figure comes again, or 0.

    A view has none if another repeats much better. The shortest of the good lags is the fundamental one.
    Failing those, the samples in a `phrase` of the counts are a period on weaker evidence.
    """
    lags = np.arange(min(int(max(each.shape[1] for each in occurrences) / (1 + OVERLAP)), LONGEST))
    if len(lags) <= SHORTEST:
        return [0] * len(occurrences[0])
    plain, nearby = np.concatenate([_differences(each, lags) for each in occurrences], axis=2)
    usual = np.nanmean(plain[0], axis=0).cumsum() / (lags + 1)
    curves = np.nanmean(nearby, axis=1) / (usual + 1e-12)
    exact = np.nanmean(plain, axis=1)
    troughs = [find_peaks(-curve, height=-REPEATED, prominence=NEARLY_BEST)[0] for curve in curves]
    troughs = [own[own >= SHORTEST] for own in troughs]
    best = min(curve[own].min(initial=np.inf) for curve, own in zip(curves, troughs, strict=True))
    found = []
    for curve, own, sharp in zip(curves, troughs, exact, strict=True):
        good = own[curve[own] <= best + NEARLY_BEST]
        around = np.flatnonzero(np.abs(lags - good[0]) <= DRIFT * good[0]) if len(good) else lags[:1]
        found.append(int(around[sharp[around].argmin()]))
    if not any(found) and SHORTEST <= phrase < len(lags) and curves[0, phrase] < LOOSELY_REPEATED:
        found[0] = phrase
    return found


def _differences(views: Array, lags: Array) -> Array:
    """(2, views, times, lags): from each time to that much later, exactly and at the best lag nearby.

    It is NaN where the occurrence is too short.
    """
    length = views.shape[1]
    times = np.arange(0, length, STRIDE)
    later = times[:, None] + lags
    inside = (later < length) & (lags < length / (1 + OVERLAP))
    squares = np.stack([squared_distances(views[0, times], view) for view in views])
    exact = np.take_along_axis(squares, later.clip(max=length - 1)[None], axis=2) * inside
    weights = uniform_filter1d(inside.astype(float), WINDOW // STRIDE, axis=0)
    windowed = np.where(inside, uniform_filter1d(exact, WINDOW // STRIDE, axis=1) / (weights + 1e-12), np.nan)
    tried = np.round(lags * (1 + DRIFT * np.linspace(-1, 1, 7)[:, None])).astype(np.intp).clip(max=lags[-1])
    nearby = np.fmin.reduce(windowed[:, :, tried], axis=2)
    return np.stack([windowed, np.where(inside, nearby, np.nan)])
