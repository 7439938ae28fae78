"""Lanes of footfalls sorted by dancer and foot, for the timeline, the viewer and snapping."""

from collections.abc import Callable
from dataclasses import dataclass

from msgspec import structs

from mocapsum_app.session.selection import SelectionModel, is_drawn
from mocapsum_core.project.model import Lane, Mark
from mocapsum_core.recording import Recording
from mocapsum_core.rhythm.contacts import FootEvent, Footing, contacts_of, foot_event, is_footfall_lane
from mocapsum_core.rhythm.feet import FOOT_SIDES, FootSide


@dataclass(frozen=True)
class FootRow:
    """One foot's part of a lane. Marks that are no footfalls have a row of their own, without a side."""

    dancer: str
    side: FootSide | None
    lane: Lane
    """A lane of only these marks."""

    def mark_at(self, row: int) -> Mark:
        """A new mark that lands the foot if it is lifted there, and lifts it if it is down."""
        assert self.side
        standing = self.lane.standing()
        earlier = [mark for mark in standing if mark.index <= row]
        # A foot whose first mark lifts it is down from the start.
        down_at_first = bool(standing) and not _lands(standing[0])
        is_down = _lands(earlier[-1]) if earlier else down_at_first
        dancer = standing[0].dancer if standing else self.dancer
        return Mark(row, label=FootEvent(self.side, lands=not is_down).label, dancer=dancer)


def _lands(mark: Mark) -> bool:
    event = foot_event(mark)
    return event is not None and event.lands


class LaneFootwork:
    """A lane of footfalls as it was when this was made, which may be on a job's thread."""

    def __init__(self, lane: Lane, take: Recording) -> None:
        self.lane = structs.replace(lane, marks=list(lane.marks))
        names = [dancer.name for dancer in take.body.dancers]
        by_foot: dict[tuple[str, FootSide | None], list[Mark]] = {}
        for mark in lane.marks:
            if event := foot_event(mark):
                # The events of a file with one dancer name nobody.
                dancer = names[0] if len(names) == 1 else mark.dancer
                by_foot.setdefault((dancer, event.side), []).append(mark)
            elif is_drawn(lane, mark):
                by_foot.setdefault(("", None), []).append(mark)
        marked = [dancer for dancer, side in by_foot if side]
        dancers = dict.fromkeys([*names, *sorted(marked)] or [""])
        feet: list[tuple[str, FootSide | None]] = [
            (dancer, side) for dancer in dancers for side in FOOT_SIDES
        ]
        if ("", None) in by_foot:
            feet.append(("", None))
        self.rows = [FootRow(*foot, structs.replace(lane, marks=by_foot.get(foot, []))) for foot in feet]
        self.footings = self._footings(len(take))
        """By dancer."""

    def _footings(self, length: int) -> dict[str, Footing]:
        marks: dict[str, list[Mark]] = {}
        for row in self.rows:
            if row.side:
                marks.setdefault(row.dancer, []).extend(row.lane.standing())
        return {
            dancer: Footing(contacts_of(_given_to(dancer, own), length), dancer)
            for dancer, own in marks.items()
        }


def _given_to(dancer: str, marks: list[Mark]) -> list[Mark]:
    return [mark if mark.dancer == dancer else structs.replace(mark, dancer=dancer) for mark in marks]


class Footwork:
    """Keeps each lane's `LaneFootwork` until its marks change."""

    def __init__(self, shown_lanes: Callable[[], list[Lane]], selection: SelectionModel) -> None:
        self._shown_lanes = shown_lanes
        self._selection = selection
        self._take: Recording | None = None
        self._by_lane: dict[str, LaneFootwork] = {}

    def reset(self, take: Recording) -> None:
        self._take = take
        self._by_lane = {}

    def expect(self, footwork: LaneFootwork) -> None:
        """Keep what a job has worked out for a lane that is about to be shown."""
        shown = {lane.id for lane in self._shown_lanes()}
        self._by_lane = {lane_id: known for lane_id, known in self._by_lane.items() if lane_id in shown}
        self._by_lane[footwork.lane.id] = footwork

    def of(self, lane: Lane) -> LaneFootwork | None:
        """None unless it is a lane of footfalls."""
        if self._take is None or not is_footfall_lane(lane):
            return None
        known = self._by_lane.get(lane.id)
        if known is None or (known.lane.marks, known.lane.threshold) != (lane.marks, lane.threshold):
            known = self._by_lane[lane.id] = LaneFootwork(lane, self._take)
        return known

    def shown(self) -> LaneFootwork | None:
        """Of the current lane if that holds footfalls, or else of the first shown lane that does."""
        lanes = (self._selection.lane, *self._shown_lanes())
        return next((found for lane in lanes if lane and (found := self.of(lane))), None)

    def strikes(self, dancer: str) -> list[int]:
        """The rows at which a foot of this dancer lands, in order; without a name, anyone's."""
        shown = self.shown()
        footings = shown.footings.values() if shown else ()
        chosen = [footing for footing in footings if dancer in ("", footing.dancer)]
        return sorted(contact.start for footing in chosen for contact in footing.landings)
