"""How far one dancer is behind the other, once a late start, a wait and a steady tempo are allowed for."""

import numpy as np
from scipy.ndimage import median_filter

from mocapsum_core.features.sampling import RATE
from mocapsum_core.matching.alignment.path import Stretch
from mocapsum_core.util.arrays import Array

TEMPO_S, COURSE_S = 4, 2.5
"""The tempo, and the course that the map takes, are medians over this time before and after."""
SPAN_S = 2
"""A tempo is measured over this time, which is longer than the unevenness within a step."""


def lateness(parts: tuple[Stretch, ...], samples: int) -> Array:
    """(samples,): the seconds by which we reach each pose later than the course of the map predicts."""
    seconds = np.zeros(samples)
    for part in parts:
        ours = np.arange(max(np.ceil(part.ours[0]), 0), min(part.ours[-1], samples - 1) + 1e-6).astype(int)
        if len(ours) > 1:
            seconds[ours] = _behind(np.interp(ours, *part)) / RATE
    return seconds


def _behind(theirs: Array) -> Array:
    """In our samples, from their place at each. Medians follow a lasting change, but not a passing one."""
    span = min(SPAN_S * RATE, len(theirs) // 2)
    tempos = _running_median((theirs[span:] - theirs[:-span]) / span, TEMPO_S)
    tempos = np.pad(tempos, (span // 2, span - span // 2), "edge")
    ahead = theirs - tempos.cumsum()
    # Where they stand still, as between two pins that are close in their take, no tempo converts the times.
    return np.asarray((_running_median(ahead, COURSE_S) - ahead) / np.where(tempos > 0.1, tempos, np.inf))


def _running_median(values: Array, seconds: float) -> Array:
    reach = min(round(seconds * RATE), len(values) - 1)
    return np.asarray(median_filter(values, 2 * reach + 1, mode="mirror"))
