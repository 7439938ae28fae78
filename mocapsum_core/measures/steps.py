"""The length and the turn of each step. A step's value holds from its foot's strike until the next strike."""

import numpy as np

from mocapsum_core.measures.tracks import Tracks
from mocapsum_core.project.model import Mark
from mocapsum_core.rhythm.contacts import Footing, contacts_of, foot_event
from mocapsum_core.rhythm.feet import FOOT_SIDES, feet_of, foot_positions
from mocapsum_core.rhythm.foot_tracks import track_feet
from mocapsum_core.rhythm.footfalls import footfalls
from mocapsum_core.util.arrays import Array

LONGEST_STEP_S = 2.0
LONGEST_FLIGHT_S = 0.6
"""A foot that has been lifted for longer was not stepped from: the dancer is hopping on the other."""


def step_length(dancer: str, tracks: Tracks) -> Array:
    """(rows,) metres over the floor, which on a treadmill is the belt."""
    take = tracks.take
    strikes, sides = _strikes(dancer, tracks)
    if not len(strikes):
        return np.full(len(take), np.nan)
    feet = [feet_of(take, dancer)[side] for side in FOOT_SIDES]
    points = [foot_positions(take, tracks.cleaned.positions, foot, slice(None)) for foot in feet]
    # Toes stay on their footprint while the heel comes down and while it rises.
    toes = np.stack([foot.places[:, -1] for foot in track_feet(points, take.rate, tracks.progress)], axis=1)
    for side, foot in enumerate(feet):
        toes[np.isnan(tracks.mean_of((foot.front,))[:, 0]), side] = np.nan

    stood = _last_down(dancer, tracks)[strikes, 1 - sides]
    lengths = np.linalg.norm(toes[strikes, sides] - toes[stood, 1 - sides], axis=1)
    flights = take.clock.times_at(strikes) - take.clock.times_at(stood)
    lengths[(stood < 0) | (flights > LONGEST_FLIGHT_S)] = np.nan
    return _held(lengths, strikes, tracks)


def step_turn(dancer: str, tracks: Tracks) -> Array:
    """(rows,) degrees to the left."""
    strikes = np.unique(_strikes(dancer, tracks)[0])
    turns = np.diff(tracks.turn(dancer)[strikes], prepend=np.nan)
    turns[np.diff(tracks.take.clock.times_at(strikes), prepend=np.nan) > LONGEST_STEP_S] = np.nan
    return _held(turns, strikes, tracks)


def _strikes(dancer: str, tracks: Tracks) -> tuple[Array, Array]:
    """The rows at which a foot lands, in order, and 0 or 1 for the left or the right."""
    take = tracks.take
    # Among several dancers, a footfall that names nobody could be anyone's.
    is_alone = len(take.body.dancers) == 1
    marks = [mark for mark in tracks.steps if is_alone or mark.dancer == dancer]
    marks = marks or [mark for mark in _found(tracks) if mark.dancer == dancer]
    strikes = sorted(
        (mark.index, FOOT_SIDES.index(event.side))
        for mark in marks
        if (event := foot_event(mark)) and event.lands and take.clock.holds(mark.index)
    )
    rows, sides = np.array(strikes, np.intp).reshape(-1, 2).T
    return rows, sides


def _last_down(dancer: str, tracks: Tracks) -> Array:
    """(rows, 2): the latest row at which each foot was on the floor, or -1.

    It goes by the motion, since marks from a force plate leave out the steps that missed it.
    """
    rows = np.arange(len(tracks.take))
    down = Footing(contacts_of(_found(tracks), len(rows)), dancer).down(rows)
    return np.maximum.accumulate(np.where(down, rows[:, None], -1))


def _found(tracks: Tracks) -> tuple[Mark, ...]:
    return footfalls(tracks.take, corrections=tracks.corrections, progress=tracks.progress).marks


def _held(values: Array, strikes: Array, tracks: Tracks) -> Array:
    times = tracks.take.clock.times_at(np.arange(len(tracks.take)))
    curve = np.full(len(times), np.nan)
    if len(strikes):
        rows = np.arange(strikes[0], len(times))
        latest = np.searchsorted(strikes, rows, "right") - 1
        curve[rows] = np.where(times[rows] - times[strikes[latest]] <= LONGEST_STEP_S, values[latest], np.nan)
    return curve
