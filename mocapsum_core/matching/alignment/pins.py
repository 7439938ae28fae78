"""Pins: pairs of rows that are known to be the same moment of the dance."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.matching.alignment.excerpt import Excerpt
from mocapsum_core.project.model import Mark, Project
from mocapsum_core.rhythm.contacts import key_lanes
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.names import name_key

Pin = tuple[int, int]

NEAR_S = 0.5
"""How far a mark may lie from where the motion puts its counterpart, when order cannot pair them."""
SAME_MARK_S = 0.15
"""Marks of one label that are nearer than this are one moment."""


def pinning_marks(project: Project) -> list[Mark]:
    """The marks that a person placed or accepted. A method's guesses, and footfalls, pin nothing."""
    lanes = key_lanes([lane for lane in project.open_lanes() if lane.kind == "marks" and not lane.hidden])
    return [
        mark
        for lane in lanes
        for mark in lane.standing()
        if lane.role == "expert" or mark.origin in ("placed", "accepted") or mark.verdict == "accepted"
    ]


def checked_pins(pins: Iterable[Pin], ours: Excerpt, theirs: Excerpt) -> list[Pin]:
    ordered = sorted({(int(one), int(other)) for one, other in pins})
    for pin in ordered:
        for index, excerpt in zip(pin, (ours, theirs), strict=True):
            frame = excerpt.take.clock.frame_at(index)
            if not excerpt.holds(index):
                raise MocapError(
                    f"The pin at frame {frame} lies outside what is aligned of {excerpt.take.name}."
                )
            if excerpt.performance.lost[index]:
                raise MocapError(f"The pin at frame {frame} lies where {excerpt.take.name} has no dancer.")
    for before, after in pairwise(ordered):
        if not _is_before(before, after):
            first, second = (ours.take.clock.frame_at(index) for index, _ in (before, after))
            raise MocapError(
                f"The pins at frames {first} and {second} are not in the same order in both takes."
            )
    return ordered


def places_of_pins(pins: Iterable[Pin], ours: Excerpt, theirs: Excerpt) -> list[tuple[float, float]]:
    """In samples from the start of each excerpt."""
    our_first, their_first = ours.samples.start, theirs.samples.start
    return [
        (ours.performance.places[one] - our_first, theirs.performance.places[other] - their_first)
        for one, other in pins
    ]


def pins_from_marks(
    our_marks: Sequence[Mark],
    their_marks: Sequence[Mark],
    ours: Excerpt,
    theirs: Excerpt,
    counterparts: Array | None,
    given: Sequence[Pin],
) -> list[Pin]:
    """Pair the marks that share a label, without contradicting each other or the `given` pins.

    A label that both have equally often is paired in order. Otherwise a mark is paired with the one that lies
    near its row's `counterparts`, as the motion alone gave them, if they are known yet.
    """
    # A mark for all dancers says nothing about how one of them keeps time with another.
    is_one_moment = ours.take is theirs.take and ours.start < theirs.stop and theirs.start < ours.stop
    ours_by_label = _rows_by_label(our_marks, ours, is_one_moment)
    theirs_by_label = _rows_by_label(their_marks, theirs, is_one_moment)
    pins: list[Pin] = []
    for label in ours_by_label.keys() & theirs_by_label.keys():
        rows, others = ours_by_label[label], np.array(theirs_by_label[label])
        if len(rows) == len(others):
            pins += zip(rows, others.tolist(), strict=True)
        elif counterparts is not None:
            for row in rows:
                distances = np.abs(others - counterparts[row])
                if distances.min() <= NEAR_S * theirs.take.rate:
                    pins.append((row, int(others[distances.argmin()])))
    agreeing = [pin for pin in pins if all(_is_before(pin, own) or _is_before(own, pin) for own in given)]
    return _longest_in_order(agreeing)


def _rows_by_label(marks: Sequence[Mark], excerpt: Excerpt, only_own: bool) -> dict[str, list[int]]:
    """Where several annotators marked one moment, it counts once."""
    owners = excerpt.dancers if only_own else ["", *excerpt.dancers]
    rows: defaultdict[str, list[int]] = defaultdict(list)
    for mark in sorted(marks, key=lambda mark: mark.index):
        is_captured = excerpt.holds(mark.index) and not excerpt.performance.lost[mark.index]
        if mark.label and mark.dancer in owners and is_captured:
            own = rows[name_key(mark.label)]
            if not own or mark.index - own[-1] > SAME_MARK_S * excerpt.take.rate:
                own.append(mark.index)
    return rows


def _is_before(one: Pin, other: Pin) -> bool:
    return one[0] < other[0] and one[1] < other[1]


def _longest_in_order(pins: Sequence[Pin]) -> list[Pin]:
    """The longest increasing subsequence, by patience sorting."""
    ends: list[int] = []
    tops: list[Pin] = []
    earlier: dict[Pin, Pin | None] = {}
    for pin in sorted(set(pins), key=lambda pin: (pin[0], -pin[1])):
        pile = bisect_left(ends, pin[1])
        ends[pile : pile + 1], tops[pile : pile + 1] = [pin[1]], [pin]
        earlier[pin] = tops[pile - 1] if pile else None
    chain = tops[-1:]
    while chain and (before := earlier[chain[-1]]):
        chain.append(before)
    return chain[::-1]
