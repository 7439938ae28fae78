"""Footfall marks read as contacts with the floor, and the foot that carries the weight.

Everything here starts from marks, so it follows a person's corrections and a C3D file's own events.
"""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from mocapsum_core.body.heading import upright
from mocapsum_core.project.model import Lane, Mark
from mocapsum_core.rhythm.feet import FOOT_SIDES, FootSide, feet_of, foot_positions
from mocapsum_core.util.arrays import Array, even_sample

if TYPE_CHECKING:
    from mocapsum_core.features.motion import Motion

METHOD = "footfalls"
Support = Literal["left", "right", "both", "neither"]
SHARED = (1 / 3, 2 / 3)
"""Between these shares of the weight, both feet carry it."""
FOOT_WIDTH = 0.1
"""Metres. Feet that are hardly further apart than this share the weight."""
SWAY_S = 0.2
"""The trunk's acceleration is taken over this long before and after."""
GRAVITY = 9.81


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


def supporting_foot(motion: "Motion", contacts: Sequence[Contact], dancer: str, row: int) -> Support:
    """The foot that carries a dancer's weight at a row. With both down, it is the one pressed harder."""
    return Footing(contacts, dancer).support(motion, row)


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
        if self.contacts and not own:
            # A foot that stays planted while the other works has no marks.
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
        on_right = _share_on_right(motion, self.dancer, rows[both])
        carrying[both, 0] = on_right < SHARED[1]
        carrying[both, 1] = on_right > SHARED[0]
        return carrying

    def support(self, motion: "Motion", row: int) -> Support:
        left, right = self.carrying(motion, np.array([row]))[0]
        if left and right:
            return "both"
        if left or right:
            return "left" if left else "right"
        return "neither"


def _share_on_right(motion: "Motion", dancer: str, rows: Array) -> Array:
    """By the lever rule: where the centre of pressure lies, from 0 at the left foot to 1 at the right."""
    take = motion.take
    feet = feet_of(take, dancer)
    if len(feet) < 2 or dancer not in motion.bodies:
        return np.full(len(rows), 0.5)
    rows = rows.clip(0, len(take) - 1)
    left, right = (
        foot_positions(take, motion.cleaned.positions, feet[side], rows).mean(axis=1) for side in FOOT_SIDES
    )
    between = (left + right) / 2
    from_middle = _centre_of_pressure(motion, dancer, rows, between[:, 2]) - between[:, :2]
    across = (right - left)[:, :2]
    return np.asarray(0.5 + (from_middle * across).sum(axis=1) / ((across**2).sum(axis=1) + FOOT_WIDTH**2))


def _centre_of_pressure(motion: "Motion", dancer: str, rows: Array, floor: Array) -> Array:
    """(rows, 2): under the trunk, and beyond it where the floor must brake it, as in a rock step.

    That is the zero-moment point of an inverted pendulum.
    """
    take = motion.take
    points = motion.bodies[dancer].points
    trunk = [point for point in points if take.body.parts[point] == "torso"] or points
    reach = max(take.clock.index_at_time(SWAY_S), 1)
    around = np.stack([rows - reach, rows, rows + reach]).clip(0, len(take) - 1)
    centres = motion.cleaned.positions[around[..., None], trunk].mean(axis=2)
    before, now, after = upright(centres, take.up_axis)
    acceleration = (before - 2 * now + after) / take.clock.time_at(reach) ** 2
    height = now[:, 2] - floor
    return np.asarray(now[:, :2] - acceleration[:, :2] * height[:, None] / GRAVITY)
