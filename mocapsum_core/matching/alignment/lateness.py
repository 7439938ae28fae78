"""How far one dancer is behind the other, once a late start, a wait and a steady tempo are allowed for."""

from math import ceil, floor
from typing import Literal

import numpy as np

from mocapsum_core.features.sampling import RATE
from mocapsum_core.matching.alignment.path import Stretch
from mocapsum_core.util.arrays import Array, runs

TEMPO_S, COURSE_S = 4, 2.5
"""The tempo, and the course that the map takes, are medians over this time before and after."""
SPAN_S = 2
"""A tempo is measured over this time, which is longer than the unevenness within a step."""
WAIT_S = 1.0
"""Keeping still for less than this is part of the dance."""
SHORTEST_S = 2.0
"""A shorter passage has no course to fall behind."""


def lateness(parts: tuple[Stretch, ...], we_dance: Array, they_dance: Array) -> Array:
    """For each of our samples: the seconds by which we are later than the course of the map predicts.

    It is 0 during a wait, where one moment is like any other, and is judged anew after it.
    """
    seconds = np.zeros(len(we_dance))
    for part in parts:
        ours = np.arange(max(ceil(part.ours[0]), 0), min(floor(part.ours[-1]) + 1, len(we_dance)))
        theirs = np.interp(ours, *part)
        both_dance = we_dance[ours] & they_dance.take(np.rint(theirs).astype(np.intp), mode="clip")
        for start, stop in runs(_without_brief_holds(both_dance)):
            if stop - start >= SHORTEST_S * RATE:
                seconds[ours[start:stop]] = _behind(theirs[start:stop]) / RATE
    return seconds


def _without_brief_holds(dancing: Array) -> Array:
    flags = dancing.copy()
    for start, stop in runs(~dancing):
        flags[start:stop] = start > 0 and stop < len(flags) and stop - start < WAIT_S * RATE
    return flags


def _behind(theirs: Array) -> Array:
    """In our samples, from their place at each. Medians follow a lasting change, but not a passing one."""
    span = min(SPAN_S * RATE, len(theirs) // 2)
    tempos = _running_median((theirs[span:] - theirs[:-span]) / span, TEMPO_S, "even")
    tempos = np.pad(tempos, (span // 2, span - span // 2), "edge")
    ahead = theirs - tempos.cumsum()
    # Odd reflection takes the course through both ends, where there is nothing yet to be late against.
    course = _running_median(ahead, COURSE_S, "odd")
    # Where they stand still, as between two pins that are close in their take, no tempo converts the times.
    return np.asarray((course - ahead) / np.where(tempos > 0.1, tempos, np.inf))


def _running_median(values: Array, seconds: float, reflection: Literal["even", "odd"]) -> Array:
    from scipy.ndimage import median_filter

    reach = min(round(seconds * RATE), len(values) - 1)
    padded = np.pad(values, reach, "reflect", reflect_type=reflection)
    return np.asarray(median_filter(padded, 2 * reach + 1)[reach : reach + len(values)])
