"""Reading a path of steps: how long a round of a figure takes, how many there are, and to which side."""

import numpy as np

from mocapsum_core.features.sampling import RATE
from mocapsum_core.patterns.hhmm.parameters import HHMMParameters
from mocapsum_core.util.arrays import Array, stretches, without_brief_stretches

BRIEFEST_SIDE = round(1.5 * RATE)
ORDERLY = 0.85  # of its steps are in order, and of its rounds steady, in a figure that is called repeated
STEADY = 0.3  # how far a round's length may be from the usual one, in logarithms


def round_length(hhmm: HHMMParameters, states: Array) -> float | None:
    """In places of one segment's `states`. None unless it goes round more than once, at a steady pace."""
    if hhmm.cycles is None:
        return None
    size = hhmm.cycles.steps[hhmm.owner == hhmm.owner[states[0]]].max() + 1
    starts, _ = stretches(states)
    advances = np.diff(hhmm.cycles.steps[states[starts]]) % size
    # A step may be slurred over.
    if size < 2 or not len(advances) or np.mean(advances <= 2) < ORDERLY:
        return None
    # From each step to the same step in the next round. The first may have been entered part of the way.
    steps_done, times = advances.cumsum(), starts[1:]
    has_next = steps_done + size <= steps_done[-1]
    if not has_next.any():
        return None
    rounds = np.interp(steps_done[has_next] + size, steps_done, times) - times[has_next]
    is_steady = np.abs(np.log(rounds / np.median(rounds))) < STEADY
    return float(rounds.mean()) if is_steady.mean() >= ORDERLY else None


def repeats(hhmm: HHMMParameters, states: Array) -> int | None:
    """How often one segment's `states` go round, if more than once."""
    times = round(len(states) / (round_length(hhmm, states) or len(states)))
    return times if times > 1 else None


def sides(hhmm: HHMMParameters, path: Array) -> Array:
    """(samples,): whether the figure is danced to the other side. A step or two do not change sides."""
    if hhmm.cycles is None:
        return np.zeros(len(path), bool)
    mirrored: Array = hhmm.cycles.mirrored[path]
    for start, stop in zip(*stretches(hhmm.owner[path]), strict=True):
        mirrored[start:stop] = without_brief_stretches(mirrored[start:stop], BRIEFEST_SIDE)
    return mirrored
