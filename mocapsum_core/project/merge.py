"""Joining two copies of a project that were edited apart: for two windows, sync tools and packs alike.

`versions.py` says how each side's changes since their common ancestor are known. All of them are made.
Where they clash no mark is lost: ours stays in its place, and theirs is put beside it.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median
from typing import Any

from msgspec import Struct, structs

from mocapsum_core.project.following import follow_take
from mocapsum_core.project.model import Item, Lane, Pairing, Project, Segment, id_from, item_order
from mocapsum_core.project.setting_entries import TAKE, entries_of, project_from
from mocapsum_core.project.versions import (
    LANE,
    ORIGIN,
    Ancestry,
    Stamps,
    Version,
    includes,
    lane_fields,
    stamp_text,
    union,
)

CORRECTION_LISTS = ("swaps", "ignored", "trusted", "corrupted")


def merge(ours: Version, theirs: Version) -> Version:
    """Both sides' changes, on the rows of whichever side met its take last."""
    settings = _Join(ours.ancestry.settings, theirs.ancestry.settings)
    take = theirs.project.take if settings.theirs.alone_changed(settings.ours, TAKE) else ours.project.take
    ours, theirs = ours.on_take(take), theirs.on_take(take)
    entries = settings.entries(entries_of(ours.project), entries_of(theirs.project))
    lane_ids = [lane.id for lane in (*ours.project.lanes, *theirs.project.lanes)]
    lanes = {
        key: _join_lane(ours, theirs, key)
        for key in dict.fromkeys([*lane_ids, *ours.ancestry.lanes, *theirs.ancestry.lanes])
    }
    ancestry = Ancestry(
        settings.stamps(),
        {key: joined.stamps for key, joined in lanes.items()},
        union(ours.ancestry.inherited, theirs.ancestry.inherited),
    )
    project = project_from(entries, [joined.lane for joined in lanes.values() if joined.lane])
    project.take = take

    # Settling the clashes is an edit like any other, so that copies which meet this one later follow it.
    settled = project_from(
        entries | _settled_entries(settings.clashes, entries),
        [lane for joined in lanes.values() for lane in joined.settled],
    )
    settled.take = take
    settled.lanes = _named_apart(_without_repeats(settled.lanes, ours.project, theirs.project))
    both_have_settings = ours.ancestry.settings.seen and theirs.ancestry.settings.seen
    if settled.pack and both_have_settings and not (ours.project.pack and theirs.project.pack):
        # A returned project that is put in place of its owner's does not make that one a pack.
        owner = theirs.project if ours.project.pack else ours.project
        settled.pack, settled.blind_for = None, owner.blind_for
    return Version(project, ancestry).edited_to(settled)


def merge_edits(base: Project, ours: Project, theirs: Project) -> Project:
    """`merge`, for two projects that were both edited from `base`."""
    ancestor = Version().edited_to(base)
    return merge(ancestor.edited_to(ours), ancestor.edited_to(follow_take(theirs, ours.take))).project


class _Join:
    """Joins the entries of one lane, or of the settings, and collects their stamps."""

    def __init__(self, ours: Stamps, theirs: Stamps) -> None:
        self.ours, self.theirs = ours, theirs
        self.clashes: dict[str, Any] = {}
        """Their values of the entries that both sides changed in different ways."""
        self._written: dict[str, str] = {}

    def entries(self, ours: Mapping[str, Any], theirs: Mapping[str, Any]) -> dict[str, Any]:
        joined = {}
        for key in {**ours, **theirs}:
            if key in ours and key in theirs:
                joined[key] = self._shared(key, ours[key], theirs[key])
                continue
            own, other = (self.ours, self.theirs) if key in ours else (self.theirs, self.ours)
            # A deletion wins only over something that the other side left as it was.
            if own.has_news_for(other, key):
                joined[key] = ours[key] if key in ours else theirs[key]
                self._written[key] = own.written.get(key, ORIGIN)
        return joined

    def stamps(self, written: Mapping[str, str] | None = None) -> Stamps:
        written = self._written if written is None else written
        return Stamps(
            union(self.ours.seen, self.theirs.seen),
            union(self.ours.origin, self.theirs.origin),
            {key: text for key, text in written.items() if text != ORIGIN},
        )

    def _shared(self, key: str, ours: Any, theirs: Any) -> Any:
        """Field by field, so that one side's move and the other's new label both stand."""
        self._written[key] = self.ours.written.get(key, ORIGIN)
        if ours == theirs and self._written[key] == self.theirs.written.get(key, ORIGIN):
            return ours
        # A plain value is one field, under the empty name.
        has_fields = isinstance(ours, Struct) and type(ours) is type(theirs)
        our_values = structs.asdict(ours) if has_fields else {"": ours}
        their_values = structs.asdict(theirs) if has_fields else {"": theirs}
        our_stamps, their_stamps = self.ours.of(key), self.theirs.of(key)
        values = {}
        stamps = {"": our_stamps[""]}
        clashing = False
        for name, value in our_values.items():
            our_stamp = our_stamps.get(name, our_stamps[""])
            their_stamp = their_stamps.get(name, their_stamps[""])
            we_changed = self.ours.is_news_to(self.theirs, our_stamp)
            they_changed = self.theirs.is_news_to(self.ours, their_stamp)
            if they_changed and not we_changed:
                values[name], stamps[name] = their_values[name], their_stamp
                continue
            values[name], stamps[name] = value, our_stamp
            # Where neither is news, each side has settled an earlier clash in its own favour.
            rivals = they_changed or (not we_changed and our_stamp != their_stamp)
            if rivals and value != their_values[name]:
                clashing = True

        inside_out = isinstance(ours, Segment) and values["start"] >= values["stop"]
        if clashing or inside_out:
            self.clashes[key] = theirs
            if isinstance(ours, Item):
                return ours
        self._written[key] = stamp_text(stamps)
        return type(ours)(**values) if has_fields else values[""]


@dataclass
class _JoinedLane:
    lane: Lane | None
    """What the stamps describe; None if it is deleted."""
    stamps: Stamps
    settled: list[Lane] = field(default_factory=list)
    """The lane with the other side's clashing items, and a second lane for those that do not fit in it."""


def _join_lane(ours: Version, theirs: Version, lane_id: str) -> _JoinedLane:
    join = _Join(ours.ancestry.of_lane(lane_id), theirs.ancestry.of_lane(lane_id))
    our_lane, their_lane = ours.project.lane_by_id(lane_id), theirs.project.lane_by_id(lane_id)

    def whole(lane: Lane | None, stamps: Stamps, *others: Lane) -> _JoinedLane:
        return _JoinedLane(lane, join.stamps(stamps.written), [lane, *others] if lane else [])

    if includes(join.ours.seen, join.theirs.seen):
        return _JoinedLane(our_lane, join.ours, [our_lane] if our_lane else [])
    if includes(join.theirs.seen, join.ours.seen):
        return _JoinedLane(their_lane, join.theirs, [their_lane] if their_lane else [])
    # A lane that one side deleted and the other changed comes back whole.
    if their_lane is None:
        return whole(our_lane, join.ours)
    if our_lane is None:
        return whole(their_lane, join.theirs)
    if our_lane.kind != their_lane.kind:
        return whole(our_lane, join.ours, _other_copy(their_lane, their_lane.items, join.theirs))
    if not _are_different_runs(our_lane, their_lane, join):
        return _join_items(our_lane, their_lane, join)

    # Two runs of a method are never mixed. One that a person has corrected keeps its place.
    sides = [(our_lane, join.ours), (their_lane, join.theirs)]
    if their_lane.edited and not our_lane.edited:
        sides.reverse()
    (kept, kept_stamps), (other, other_stamps) = sides
    if other.edited or (kept.edited and other.provenance != kept.provenance):
        return whole(kept, kept_stamps, _other_copy(other, other.items, other_stamps))
    return whole(kept, kept_stamps)


def _are_different_runs(ours: Lane, theirs: Lane, join: _Join) -> bool:
    """Whether a computed lane holds another result on each side, and neither simply replaces the other."""
    if ours.role == "expert" or not {item.id for item in ours.items}.isdisjoint(i.id for i in theirs.items):
        return False
    return all(
        lane.edited or any(own.has_news_for(other, item.id) for item in lane.items)
        for lane, own, other in ((ours, join.ours, join.theirs), (theirs, join.theirs, join.ours))
    )


def _join_items(ours: Lane, theirs: Lane, join: _Join) -> _JoinedLane:
    sides = ({item.id: item for item in lane.items} | {LANE: lane_fields(lane)} for lane in (ours, theirs))
    joined = join.entries(*sides)
    fields = joined.pop(LANE)
    twins = [
        structs.replace(item, id=id_from(key, join.theirs.written.get(key)))
        for key, item in join.clashes.items()
        if key != LANE
    ]
    items = _each_once({**joined, **{twin.id: twin for twin in twins}}.values(), ours, theirs)
    apart: list[Lane] = []
    if ours.kind == "segments":
        items, overlapping = _without_overlaps(items, ours)
        if overlapping:
            apart.append(_other_copy(theirs, overlapping, join.theirs))
    return _JoinedLane(fields.with_items(joined.values()), join.stamps(), [fields.with_items(items), *apart])


def _each_once(items: Iterable[Item], ours: Lane, theirs: Lane) -> list[Item]:
    """What both sides added alike becomes one item, with an id that neither side's deletion can name."""
    alike: dict[Item, list[Item]] = defaultdict(list)
    for item in items:
        alike[_content(item)].append(item)
    sides = [set(ours.items), set(theirs.items)]
    result = []
    for group in alike.values():
        if len(group) == 1 or any(side.issuperset(group) for side in sides):
            result += group
        else:
            result.append(structs.replace(group[0], id=id_from(*sorted(item.id for item in group))))
    return result


def _without_overlaps(segments: Sequence[Any], ours: Lane) -> tuple[list[Any], list[Any]]:
    """The segments that can share the lane, and those that lie over one of ours."""
    our_places = {(each.id, each.start, each.stop) for each in ours.segments}
    kept: list[Segment] = []
    overlapping: list[Segment] = []
    for segment in sorted(segments, key=item_order):
        if not kept or kept[-1].stop <= segment.start:
            kept.append(segment)
        elif (segment.id, segment.start, segment.stop) in our_places:
            overlapping.append(kept.pop())
            kept.append(segment)
        else:
            overlapping.append(segment)
    return kept, overlapping


def _other_copy(lane: Lane, items: Iterable[Item], stamps: Stamps) -> Lane:
    lane_id = id_from(lane.id, sorted(stamps.seen.items()))
    return structs.replace(lane.with_items(items), id=lane_id, name=f"{lane.name} (other copy)")


def _without_repeats(lanes: list[Lane], ours: Project, theirs: Project) -> list[Lane]:
    """A lane that both sides added alike, as by running the same analysis, is kept once."""

    def content(lane: Lane) -> tuple[Any, ...]:
        items = Counter(map(_content, lane.items))
        return lane.kind, lane.role, lane.author, lane.provenance, lane.edited, lane.done, items

    only_ours = [lane for lane in lanes if not theirs.lane_by_id(lane.id)]
    only_theirs = [lane for lane in lanes if not ours.lane_by_id(lane.id)]
    # Every copy drops the same one of the two, or each could drop the one that the other kept.
    repeats = {
        max(first.id, second.id)
        for first in only_ours
        for second in only_theirs
        if first.id != second.id and first.name == second.name and content(first) == content(second)
    }
    return [lane for lane in lanes if lane.id not in repeats]


def _named_apart(lanes: list[Lane]) -> list[Lane]:
    """Lanes are asked for by name, so two that meet under one name are numbered."""
    all_names = Project(lanes=list(lanes))
    named = {}
    for lane in lanes:
        if lane.name in named:
            lane = structs.replace(lane, name=all_names.free_lane_name(lane.name))
            all_names.lanes.append(lane)
        named[lane.name] = lane
    return list(named.values())


def _settled_entries(clashes: Mapping[str, Any], ours: Mapping[str, Any]) -> dict[str, Any]:
    """Lists that both sides changed are united. For any other setting that both changed, ours stands."""
    lists = [f"corrections/{name}" for name in CORRECTION_LISTS]
    settled: dict[str, Any] = {
        key: tuple(dict.fromkeys([*ours[key], *clashes[key]])) for key in lists if key in clashes
    }
    if "beats/indices" in clashes:
        settled["beats/indices"] = _united_beats(ours["beats/indices"], clashes["beats/indices"])
    for key, theirs in clashes.items():
        if isinstance(theirs, Pairing):
            pins = tuple(dict.fromkeys([*ours[key].pins, *theirs.pins]))
            settled[key] = structs.replace(ours[key], pins=pins)
    return settled


def _united_beats(ours: tuple[int, ...], theirs: tuple[int, ...]) -> tuple[int, ...]:
    """Ours, with theirs in the stretches where we have none: two ways of counting are never interleaved."""
    gaps = [right - left for side in (ours, theirs) for left, right in pairwise(side)]
    nearest = 0.75 * median(gaps) if gaps else 1
    others = []
    for beat in theirs:
        place = bisect_left(ours, beat)
        if all(abs(beat - neighbour) >= nearest for neighbour in ours[max(place - 1, 0) : place + 1]):
            others.append(beat)
    return tuple(sorted([*ours, *others]))


def _content(item: Item) -> Item:
    return structs.replace(item, id="")
