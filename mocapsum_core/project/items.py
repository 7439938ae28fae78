"""What a person does to marks and segments, each as one edit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import xxhash
from msgspec import structs

from mocapsum_core.errors import MocapError
from mocapsum_core.project.edits import ChangeItems, Edit, SetLane, Together
from mocapsum_core.project.model import Item, Lane, Mark, Segment, Verdict, new_id

Placed = TypeVar("Placed", Mark, Segment)


@dataclass(frozen=True)
class Change:
    edit: Edit
    lane: Lane
    made: Sequence[Item]
    """The items to select afterwards."""


def replace_items(lane: Lane, removed: Sequence[Any], added: Sequence[Any], vouch: bool = True) -> Change:
    """The one way into a lane: it honours the lock, notes the edit, and keeps segments from overlapping."""
    if lane.locked:
        raise MocapError(f"The lane “{lane.name}” is locked.")
    if vouch:
        was_accepted = {item.id for item in removed if item.verdict == "accepted" and lane.role != "expert"}
        added = [_vouched_for(item, item.id in was_accepted) for item in added]
    cut, rests = _make_room(lane, removed, added) if lane.kind == "segments" else ([], [])
    edit: Edit = ChangeItems(lane.id, [*removed, *cut], [*added, *rests])
    if lane.role != "expert" and not lane.edited:
        edit = Together([edit, SetLane(lane.id, {"edited": True})])
    return Change(edit, lane, added)


def _vouched_for(item: Placed, was_accepted: bool) -> Placed:
    """What a person has changed no longer hangs on a threshold or a vote, nor is it what they accepted."""
    item = structs.replace(item, confidence=None, verdict="" if was_accepted else item.verdict)
    return structs.replace(item, disputed=False) if isinstance(item, Mark) else item


def with_disputes_flagged(marks: Sequence[Mark]) -> list[Mark]:
    """A consensus's marks from a file that has no `disputed`, where only a dispute has a confidence."""
    return [
        structs.replace(mark, disputed=mark.confidence is not None and not mark.verdict) for mark in marks
    ]


def _make_room(
    lane: Lane, removed: Sequence[Segment], added: Sequence[Segment]
) -> tuple[list[Segment], list[Segment]]:
    """The segments that new ones lie over, and what is left of them."""
    gone = {segment.id for segment in removed}
    covered: dict[Segment, list[Segment]] = {}
    for new in sorted(added, key=lambda segment: segment.start):
        for old in lane.between(new.start, new.stop):
            if old.id not in gone:
                covered.setdefault(old, []).append(new)
    rests = []
    for old, covers in covered.items():
        starts, stops = [old.start, *(new.stop for new in covers)], [*(new.start for new in covers), old.stop]
        spans = [(start, stop) for start, stop in zip(starts, stops, strict=True) if start < stop]
        rests += [
            structs.replace(old.resized(start, stop), id=new_id() if later else old.id)
            for later, (start, stop) in enumerate(spans)
        ]
    return list(covered), rests


def place_mark(lane: Lane, mark: Mark) -> Change:
    """Add a mark; on a frame that has one already for that dancer, give that one the label instead."""
    for there in lane.between(mark.start, mark.stop):
        if there.dancer == mark.dancer:
            return amend(lane, [there], label=mark.label or there.label)
    return replace_items(lane, [], [mark])


def amend(lane: Lane, items: Sequence[Item], **fields: Any) -> Change:
    return replace_items(lane, items, [structs.replace(item, **fields) for item in items])


def rename(lane: Lane, old: str, new: str) -> Change:
    """Change a label throughout. That vouches for nothing, so what a threshold holds back stays back."""
    alike = [item for item in lane.items if item.label == old]
    renamed = [structs.replace(item, label=new) for item in alike]
    change = replace_items(lane, alike, renamed, vouch=False)
    return Change(change.edit, lane, [item for item in renamed if lane.counts(item)])


def move(lane: Lane, items: Sequence[Placed], shift: int, length: int) -> Change:
    """Move items together, no further than the ends of a take of `length` rows."""
    earliest, latest = min(item.start for item in items), max(item.stop for item in items)
    shift = min(max(shift, min(-earliest, 0)), max(length - latest, 0))
    moved = [
        structs.replace(item, index=item.index + shift)
        if isinstance(item, Mark)
        else structs.replace(item, start=item.start + shift, stop=item.stop + shift)
        for item in items
    ]
    return replace_items(lane, items, moved)


def move_edge(lane: Lane, segment: Segment, edge: Literal["start", "stop"], row: int) -> Change:
    """Move one end of a segment. A neighbour that touches it follows, and neither can vanish."""
    if edge == "start":
        touching = lane.between(segment.start - 1, segment.start)
        row = min(max([row, *(left.start + 1 for left in touching)]), segment.stop - 1)
        followers = [left.resized(left.start, row) for left in touching]
        moved = segment.resized(row, segment.stop)
    else:
        touching = lane.between(segment.stop, segment.stop + 1)
        row = max(min([row, *(right.stop - 1 for right in touching)]), segment.start + 1)
        followers = [right.resized(row, right.stop) for right in touching]
        moved = segment.resized(segment.start, row)
    return Change(replace_items(lane, [segment, *touching], [moved, *followers]).edit, lane, [moved])


def split(lane: Lane, row: int) -> Change:
    inside = [segment for segment in lane.between(row, row + 1) if segment.start < row]
    if not inside:
        raise MocapError("Put the playhead inside a segment to split it.")
    right = structs.replace(inside[0].resized(row, inside[0].stop), id=new_id())
    return replace_items(lane, [], [right])


def merge(lane: Lane, segments: Sequence[Segment]) -> Change:
    """One segment from the first to the last, named as the longest. A single one takes in the next."""
    if len(segments) == 1:
        segments = [*segments, *lane.between(segments[0].stop, lane.segments[-1].stop)[:1]]
    if len(segments) < 2:
        raise MocapError("Select two or more segments to merge.")
    longest = max(segments, key=lambda segment: segment.stop - segment.start)
    notes = "; ".join(dict.fromkeys(segment.note for segment in segments if segment.note))
    whole = structs.replace(longest.resized(segments[0].start, segments[-1].stop), note=notes)
    if any(segment.label != longest.label for segment in segments):
        whole = structs.replace(whole, repeats=None)
    return replace_items(lane, segments, [whole])


def copy_items(source: Lane, items: Sequence[Placed], target: Lane, author: str) -> Change:
    """Copy to another lane, passing over what is there already. A method's output is recorded as accepted."""
    if source.kind != target.kind:
        raise MocapError(f"“{target.name}” holds {target.kind}, so {source.kind} cannot go there.")
    copies = [_copy(source, item, author, new_id()) for item in items if not _twins(target, item)]
    return replace_items(target, [], copies)


def judge(source: Lane, items: Sequence[Placed], verdict: Verdict, own: Lane, author: str) -> Change:
    """Accept into the lane `own`, or reject. Either takes back the copy that an earlier acceptance made."""
    with_verdict = [structs.replace(item, verdict=verdict) for item in items]
    judged = replace_items(source, items, with_verdict, vouch=False)
    mine = {item.id: item for item in own.items}
    removed, added = [], []
    for item in items:
        copy_id = xxhash.xxh3_64_hexdigest(item.id.encode())
        earlier, twins = mine.get(copy_id), _twins(own, item)
        if earlier and item.verdict and earlier not in twins:
            # The person has corrected their copy since.
            continue
        if earlier and (verdict == "rejected" or earlier not in twins):
            removed.append(earlier)
        if verdict == "accepted" and not twins:
            added.append(_copy(source, item, author, copy_id))
    consequence = replace_items(own, removed, added).edit if removed or added else Together([])
    return Change(Together([judged.edit, consequence]), source, judged.made)


def _twins(lane: Lane, item: Placed) -> list[Any]:
    """The lane's items that say the same as `item`."""
    said = (item.start, item.stop, item.label, item.dancer)
    near = lane.between(item.start, item.stop)
    return [other for other in near if (other.start, other.stop, other.label, other.dancer) == said]


def _copy(source: Lane, item: Placed, author: str, copy_id: str) -> Placed:
    fields: dict[str, Any] = {"id": copy_id, "verdict": "", "confidence": None}
    if item.origin == "computed":
        method = item.source or source.method or source.name
        fields |= {"origin": "accepted", "source": method, "author": author}
    return structs.replace(item, **fields)
