"""Footfall marks read as contacts with the floor, and the foot that carries the weight.

Everything here starts from marks, so it follows a person's corrections and a C3D file's own events.
"""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from mocapsum_core.project.model import Lane, Mark
from mocapsum_core.rhythm.feet import FOOT_SIDES, FootSide
from mocapsum_core.rhythm.weight import is_weighted
from mocapsum_core.util.arrays import Array, even_sample

if TYPE_CHECKING:
    from mocapsum_core.features.motion import Motion

METHOD = "footfalls"
Support = Literal["left", "right", "both", "neither"]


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


def key_lanes(lanes: Sequence[Lane]) -> list[Lane]:
    """`lanes` without the footfalls, which are no key frames, unless footfalls are all that they hold."""
    others = [lane for lane in lanes if not is_footfall_lane(lane)]
    return others if any(lane.items for lane in others) else list(lanes)


def contacts_of(marks: Iterable[Mark], length: int) -> list[Contact]:
    """Each strike paired with the foot-off after it, in order of time, in a take of `length` rows."""
    contacts = []
    # For each foot that has been met: its strike while it is down, and None while it is lifted.
    latest: dict[tuple[str, FootSide], Mark | None] = {}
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


class Footing:
    """One dancer's contacts, with those that name nobody, ready for questions about any rows."""

    def __init__(self, contacts: Sequence[Contact], dancer: str) -> None:
        self.dancer = dancer
        self.contacts = [contact for contact in contacts if contact.dancer in (dancer, "")]
        self.landings = [contact for contact in self.contacts if contact.strike]
        """The contacts that begin with a strike, which are the dancer's steps."""
        self._spans = {side: self._spans_of(side) for side in FOOT_SIDES}

    def _spans_of(self, side: FootSide) -> Array:
        """(2, contacts): the foot's starts in order, and its stops in order."""
        own = [contact for contact in self.contacts if contact.side == side]
        if not own:
            # A foot that stays planted throughout has no marks.
            return np.array([[0], [np.iinfo(np.intp).max]])
        return np.sort([[contact.start for contact in own], [contact.stop for contact in own]])

    def down(self, rows: Array) -> Array:
        """(rows, 2): whether the left and the right foot are on the floor."""
        feet = [
            np.searchsorted(starts, rows, "right") > np.searchsorted(stops, rows, "right")
            for starts, stops in self._spans.values()
        ]
        return np.stack(feet, axis=1)

    def carrying(self, motion: "Motion", rows: Array) -> Array:
        """(rows, 2): whether the left and the right foot carry weight."""
        carrying = self.down(rows)
        both = np.flatnonzero(carrying.all(axis=1))
        carrying[both] = is_weighted(motion, self.dancer, rows[both])
        return carrying

    def support(self, motion: "Motion", row: int) -> Support:
        """The foot that carries the weight at a row. With both down, it is the one pressed harder."""
        left, right = self.carrying(motion, np.array([row]))[0]
        if left and right:
            return "both"
        if left or right:
            return "left" if left else "right"
        return "neither"
