"""A foot's swings through the air: which of them are steps, and the very rows at which they begin and end."""

import numpy as np

from mocapsum_core.features.trajectory import norms
from mocapsum_core.rhythm.foot_tracks import FootTrack
from mocapsum_core.util.arrays import Array, even_sample, runs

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
    margin = noise_margin(track, down)
    off_share = OFF_SHARE if track.places.shape[1] > 1 else ANKLE_OFF_SHARE
    swings = []
    for start, stop in runs(~down).tolist():
        leaves = start > 0
        lands = stop < len(down)
        is_whole = leaves and lands
        if is_whole and (not _is_step(track, start, stop, margin) or _is_twitch(track, start, stop, rate)):
            continue
        speed = track.sharp_speed[start:stop]
        off = start + _rows_to_speed_up(speed[:reach], off_share) if leaves else start
        strike = stop - _rows_to_speed_up(speed[::-1][:reach], STRIKE_SHARE) if lands else stop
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


def _is_step(track: FootTrack, start: int, stop: int, margin: float) -> bool:
    """Whether the whole foot rose or went elsewhere, between two rows on the floor."""
    before = start - 1
    rise = track.height[start:stop].max() - min(track.height[before], track.height[stop])
    if rise > LEAST_RISE + margin:
        return True
    least = LEAST_TRAVEL if track.places.shape[1] > 1 else LEAST_ANKLE_TRAVEL
    return travel(track, before, stop) > least + margin


def _is_twitch(track: FootTrack, start: int, stop: int, rate: float) -> bool:
    """Whether the foot jumped rather than swung, between two rows on the floor."""
    if rate * TWITCH_S < 1:
        return False
    middles = track.middle[start - 1 : stop + 1]
    longest_jump = norms(np.diff(middles, axis=0)).max()
    return bool(longest_jump > TWITCH_SHARE * norms(middles - middles[0]).max())


def travel(track: FootTrack, first: int, last: int) -> float:
    """Metres: how far the part of the foot that moves least gets from its place at row `first`."""
    places = track.places[first : last + 1]
    heel, toes = places[:, :1], places[:, -1:]
    along_sole = heel + np.linspace(0, 1, 5)[:, None] * (toes - heel)
    parts = np.hstack([places, along_sole])
    return float(np.linalg.norm(parts - parts[0], axis=2).max(axis=0).min())


def _rows_to_speed_up(speed: Array, share: float) -> int:
    return int((speed >= share * speed.max()).argmax())
