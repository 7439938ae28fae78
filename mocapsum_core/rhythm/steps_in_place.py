"""Steps whose foot never quite leaves the floor: it gives up the weight, and takes it back."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.signal import find_peaks

from mocapsum_core.features.motion import Motion
from mocapsum_core.rhythm.foot_tracks import FootTrack
from mocapsum_core.rhythm.swings import LEAST_TRAVEL, noise_margin, travel
from mocapsum_core.rhythm.weight import is_weighted
from mocapsum_core.util.arrays import Array, runs, spread

QUICKEST_S, SLOWEST_S = 0.2, 0.8
"""How long a foot is down for a rock step."""
HANDOVER_S = 0.05
"""In a rock step, both feet carry the weight for this long each time that it passes."""
HEEL_RISE = 0.03
"""Metres."""
HEEL_DOWN = 0.75
"""A heel counts as down below this share of the way from its highest."""
SETTLING_S = 0.15
"""So long after the heel is down, the weight is back on it."""


@dataclass(frozen=True, eq=False)
class _Foot:
    """One of a dancer's two feet. Rows count from the take's row `first`."""

    motion: Motion
    dancer: str
    first: int
    side: int
    """0 for the left and 1 for the right."""
    track: FootTrack
    down: Array
    """(rows,)"""

    def is_weighted(self, rows: Array) -> Array:
        return is_weighted(self.motion, self.dancer, self.first + rows)[:, self.side]


def with_steps_in_place(
    motion: Motion, dancer: str, first: int, tracks: Sequence[FootTrack], swings: Sequence[Array]
) -> list[Array]:
    """The (swings, 2) of the left and the right foot, with their steps in place added."""
    down = np.ones((2, len(tracks[0].height)), bool)
    for foot, own in enumerate(swings):
        down[foot, spread(*own.T)[0]] = False
    double_supports = runs(down[0] & down[1])
    handover = max(round(HANDOVER_S * motion.take.rate), 1)
    steps = []
    for foot, own in enumerate(swings):
        planted = _Foot(motion, dancer, first, foot, tracks[foot], down[foot])
        is_rock = _is_rock(planted, double_supports, swings[1 - foot])
        rocks = double_supports[is_rock] + [handover, -handover]
        found = np.concatenate([own, rocks, _heel_lifts(planted, double_supports[~is_rock])])
        steps.append(found[found[:, 0] < found[:, 1]])
    return steps


def _is_rock(planted: _Foot, double_supports: Array, other_swings: Array) -> Array:
    """For each double support: the other foot lands, frees this one for a moment, and leaves again.

    A tap looks the same, but the standing foot keeps the weight and its place.
    """
    starts, stops = double_supports.T
    seconds = (stops - starts) / planted.motion.take.rate
    other_touches = np.isin(starts, other_swings[:, 1]) & np.isin(stops, other_swings[:, 0])
    candidates = np.flatnonzero(other_touches & (seconds >= QUICKEST_S) & (seconds <= SLOWEST_S))
    is_rock = np.zeros(len(double_supports), bool)
    # A tracker shows the weight poorly, but a lone ankle that shifts is free too.
    is_rock[candidates] = travel(planted.track, starts[candidates], stops[candidates]) > LEAST_TRAVEL
    rows, owners = spread(starts[candidates], stops[candidates])
    is_rock[candidates[owners[~planted.is_weighted(rows)]]] = True
    return is_rock


def _heel_lifts(planted: _Foot, double_supports: Array) -> Array:
    """(lifts, 2): the heel rises without the weight, and comes down with it.

    A rise onto the toes keeps the weight, and a tapping heel never gets it.
    """
    rate = planted.motion.take.rate
    reach = max(round(SLOWEST_S * rate), 1)
    peaks, shapes = find_peaks(
        planted.track.heel_height,
        prominence=HEEL_RISE + noise_margin(planted.track, planted.down),
        plateau_size=(None, reach),
        wlen=2 * reach + 1,
        width=0,
        rel_height=HEEL_DOWN,
    )
    lifts = np.c_[shapes["left_ips"], shapes["right_ips"]].round().astype(np.intp)
    starts, stops = double_supports.T
    supports = np.searchsorted(stops, peaks, "right")
    is_planted = np.searchsorted(starts, peaks, "right") > supports
    peaks, lifts, supports = peaks[is_planted], lifts[is_planted], supports[is_planted]
    lifts = lifts.clip(starts[supports, None] + 1, stops[supports, None] - 1)
    settled = lifts[:, 1] + round(SETTLING_S * rate)
    return np.asarray(lifts[~planted.is_weighted(peaks) & planted.is_weighted(settled)])
