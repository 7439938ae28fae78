"""A foot's swings through the air: which of them are steps, and the very rows at which they begin and end."""

import numpy as np

from mocapsum_core.features.trajectory import norms
from mocapsum_core.rhythm.foot_tracks import FootTrack
from mocapsum_core.util.arrays import Array, even_sample, runs, spread

LEAST_RISE = 0.02
LEAST_TRAVEL = 0.06
"""Metres. A foot that neither rises nor travels so far has only pivoted or rocked."""
LEAST_ANKLE_TRAVEL = 0.15
"""For a foot that is a single point, which circles the ball of the foot in a pivot."""
JITTERS = 6
"""So many times the jitter of the planted foot is added to each, since a tracker's feet twitch."""
TWITCH_SHARE = 0.75
TWITCH_S = 0.05
"""No foot covers that share of its whole way in one frame as short as this, but a tracker's guess does."""
PEAK_WITHIN_S = 0.2
OFF_SHARE = 0.35
STRIKE_SHARE = 0.15
"""Of the swing's top speed nearby. A foot rolls off the floor at speed, but lands almost at rest."""
ANKLE_OFF_SHARE = 0.7
"""For a foot that is a single point: an ankle is well under way before the toes leave."""


def swings_of(track: FootTrack, down: Array, rate: float) -> Array:
    """(swings, 2): the first row in the air and the first on the floor again.

    One that is under way at either end of the track starts at 0 or stops at its length.
    """
    reach = max(round(PEAK_WITHIN_S * rate), 1)
    off_share = OFF_SHARE if track.places.shape[1] > 1 else ANKLE_OFF_SHARE
    lifts = runs(~down)
    is_whole = (lifts[:, 0] > 0) & (lifts[:, 1] < len(down))
    firsts, lasts = lifts[is_whole, 0] - 1, lifts[is_whole, 1]
    is_swing = np.ones(len(lifts), bool)
    is_swing[is_whole] = _is_step(track, firsts, lasts, noise_margin(track, down))
    is_swing[is_whole] &= ~_is_twitch(track, firsts, lasts, rate)
    swings = []
    for start, stop in lifts[is_swing].tolist():
        speed = track.sharp_speed[start:stop]
        off = start + _rows_to_speed_up(speed[:reach], off_share) if start > 0 else start
        strike = stop - _rows_to_speed_up(speed[::-1][:reach], STRIKE_SHARE) if stop < len(down) else stop
        swings.append((off, strike) if off < strike else (start, stop))
    return np.array(swings, np.intp).reshape(-1, 2)


def noise_margin(track: FootTrack, down: Array) -> float:
    """Metres that the planted foot may seem to move. Real motion hardly shows in a second difference."""
    rows = np.flatnonzero(down[:-2] & down[1:-1] & down[2:])
    if not len(rows):
        return 0.0
    rows = rows[even_sample(len(rows), 20_000)]
    places = track.places
    bends = places[rows] - 2 * places[rows + 1] + places[rows + 2]
    # Independent errors of variance 1 give a second difference a variance of 6.
    return JITTERS * float(np.sqrt((bends**2).sum(axis=2).mean() / 6))


def _is_step(track: FootTrack, firsts: Array, lasts: Array, margin: float) -> Array:
    """Whether the whole foot rose or went elsewhere, between each pair of rows on the floor."""
    rows, owners = spread(firsts + 1, lasts)
    rises = _greatest(track.height[rows], owners) - np.minimum(track.height[firsts], track.height[lasts])
    is_step = rises > LEAST_RISE + margin
    low = ~is_step
    least = LEAST_TRAVEL if track.places.shape[1] > 1 else LEAST_ANKLE_TRAVEL
    is_step[low] = travel(track, firsts[low], lasts[low]) > least + margin
    return np.asarray(is_step)


def _is_twitch(track: FootTrack, firsts: Array, lasts: Array, rate: float) -> Array:
    """Whether the foot jumped rather than swung, between each pair of rows on the floor."""
    if rate * TWITCH_S < 1:
        return np.zeros(len(firsts), bool)
    rows, owners = spread(firsts + 1, lasts + 1)
    middles = track.middle[rows]
    longest_jumps = _greatest(norms(middles - track.middle[rows - 1]), owners)
    farthest = _greatest(norms(middles - track.middle[firsts[owners]]), owners)
    return np.asarray(longest_jumps > TWITCH_SHARE * farthest)


def travel(track: FootTrack, firsts: Array, lasts: Array) -> Array:
    """Metres, for each pair of rows: how far the part of the foot that moves least gets from its place."""
    rows, owners = spread(firsts, lasts + 1)
    shifts = track.places[rows] - track.places[firsts[owners]]
    heel, toes = shifts[:, :1], shifts[:, -1:]
    along_sole = heel + np.linspace(0, 1, 5, dtype=np.float32)[:, None] * (toes - heel)
    return np.asarray(_greatest(norms(np.hstack([shifts, along_sole])), owners).min(axis=1))


def _greatest(values: Array, owners: Array) -> Array:
    """The maximum of the values of each owner. The owners are in order."""
    return np.asarray(np.maximum.reduceat(values, np.flatnonzero(np.diff(owners, prepend=-1))))


def _rows_to_speed_up(speed: Array, share: float) -> int:
    return int((speed >= share * speed.max()).argmax())
