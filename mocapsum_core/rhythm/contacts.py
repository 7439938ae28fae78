"""Footfall marks read as contacts with the floor, and the foot that carries the weight.

Everything here starts from marks, so it follows a person's corrections and a C3D file's own events.
"""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from mocapsum_core.features.motion import Motion
from mocapsum_core.project.model import Lane, Mark
from mocapsum_core.rhythm.feet import FOOT_SIDES, FootSide, feet_of, foot_positions
from mocapsum_core.util.arrays import Array, even_sample

METHOD = "footfalls"
Support = Literal["left", "right", "both", "neither"]
SHARED = (1 / 3, 2 / 3)
"""Between these shares of the weight, both feet carry it."""


class FootEvent(NamedTuple):
    side: FootSide
    lands: bool

    @property
    def label(self) -> str:
        return f"{self.side.title()} Foot {'Strike' if self.lands else 'Off'}"


_EVENTS = {
    event.label.lower(): event
    for event in (FootEvent(side, lands) for side in FOOT_SIDES for lands in (True, False))
}


class Contact(NamedTuple):
    """A foot is on the floor from row `start` to `stop` (excluded)."""

    dancer: str
    side: FootSide
    start: int
    stop: int
    strike: Mark | None = None
    """None if the foot is down when the take begins."""
    off: Mark | None = None
    """None if no mark lifts the foot before the take ends or it lands again."""


def foot_event(mark: Mark) -> FootEvent | None:
    """What a mark's label says that a foot does."""
    return _EVENTS.get(mark.label.lower())


def is_footfall_lane(lane: Lane) -> bool:
    """Whether its marks were found as footfalls, or most of them are labelled as such."""
    if lane.method == METHOD:
        return True
    sample = [lane.marks[place] for place in even_sample(len(lane.marks), 25)]
    return 2 * sum(foot_event(mark) is not None for mark in sample) > len(sample)


def contacts_of(marks: Iterable[Mark], length: int) -> list[Contact]:
    """Each strike paired with the foot-off after it, in order of time, in a take of `length` rows."""
    contacts = []
    latest: dict[tuple[str, FootSide], Mark | None] = {}
    """For each foot that has been met: its strike while it is down, and None while it is lifted."""
    for mark in sorted(marks, key=lambda mark: mark.index):
        if (event := foot_event(mark)) is None:
            continue
        foot = (mark.dancer, event.side)
        if (strike := latest.get(foot)) is not None:
            contacts.append(Contact(*foot, strike.index, mark.index, strike, None if event.lands else mark))
        elif foot not in latest and not event.lands:
            contacts.append(Contact(*foot, 0, mark.index, None, mark))
        latest[foot] = mark if event.lands else None
    contacts += [Contact(*foot, strike.index, length, strike) for foot, strike in latest.items() if strike]
    return sorted((each for each in contacts if each.start < each.stop), key=lambda each: each.start)


def supporting_foot(motion: Motion, contacts: Sequence[Contact], dancer: str, row: int) -> Support:
    """The foot that carries a dancer's weight at a row. With both down, it is the one under the body."""
    left, right = carrying(motion, contacts, dancer, np.array([row]))[0]
    if left and right:
        return "both"
    if left or right:
        return "left" if left else "right"
    return "neither"


def carrying(motion: Motion, contacts: Sequence[Contact], dancer: str, rows: Array) -> Array:
    """(rows, 2): whether the left and the right foot carry weight."""
    own = [contact for contact in contacts if contact.dancer in (dancer, "")]
    down = np.stack([_is_down(own, side, rows) for side in FOOT_SIDES], axis=1)
    both = np.flatnonzero(down.all(axis=1))
    on_right = _share_on_right(motion, dancer, rows[both])
    down[both, 0] = on_right < SHARED[1]
    down[both, 1] = on_right > SHARED[0]
    return down


def _is_down(contacts: Sequence[Contact], side: FootSide, rows: Array) -> Array:
    starts = np.sort([contact.start for contact in contacts if contact.side == side])
    stops = np.sort([contact.stop for contact in contacts if contact.side == side])
    return np.asarray(np.searchsorted(starts, rows, "right") > np.searchsorted(stops, rows, "right"))


def _share_on_right(motion: Motion, dancer: str, rows: Array) -> Array:
    """By the lever rule: how far the body's centre lies along the way from the left foot to the right."""
    take = motion.take
    feet = feet_of(take, dancer)
    if len(feet) < 2 or dancer not in motion.bodies:
        return np.full(len(rows), 0.5)
    rows = rows.clip(0, len(take) - 1)
    left, right = (
        foot_positions(take, motion.cleaned.positions, feet[side], rows).mean(axis=1)[:, :2]
        for side in FOOT_SIDES
    )
    centre = motion.bodies[dancer].centre[motion.sampling.samples_at(rows), :2]
    across = right - left
    from_middle = centre - (left + right) / 2
    return np.asarray(0.5 + (from_middle * across).sum(axis=1) / ((across**2).sum(axis=1) + 1e-6))
