"""A project's history as version vectors, from which two copies tell what each changed since they parted.

Every writer (an open window, a command) has a random name and numbers its saves. Each value is stamped with
the save that wrote it, and a copy lists the saves that it has seen. The saves that two copies have both seen
are their common ancestor: a value whose stamp the other copy has not seen was written since, and one that the
other copy has seen but no longer holds was deleted or replaced there.

Each lane has a history of its own, because a pack holds some of a project's lanes and not others.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress, count
from operator import is_not
from typing import Any, TypeVar

from msgspec import Struct, structs

from mocapsum_core.project.following import follow_take
from mocapsum_core.project.model import Item, Lane, Project, TakeLink, id_from, new_id
from mocapsum_core.project.setting_entries import TAKE, entries_of

Vector = dict[str, int]
"""For each writer, the last of its saves that is meant."""

Identified = TypeVar("Identified", Item, Lane)

ORIGIN = "origin"
"""The stamp of a value that is as old as its history."""
LANE = "lane"
"""The key of a lane's own fields, beside the ids of its items."""


def includes(later: Vector, earlier: Vector) -> bool:
    return all(later.get(writer, 0) >= save for writer, save in earlier.items())


def union(first: Vector, second: Vector) -> Vector:
    return {writer: max(first.get(writer, 0), second.get(writer, 0)) for writer in first | second}


class Stamps(Struct, frozen=True, omit_defaults=True):
    """The history of one lane, or of the project's settings."""

    seen: Vector = {}
    origin: Vector = {}
    """The saves that may have written the values that have no stamp."""
    written: dict[str, str] = {}
    """By id, the save that made an item and those that changed its fields since: `w1:3 label=w2:1`."""

    @classmethod
    def starting_at(cls, saves: Vector) -> "Stamps":
        """For values of which it is only known that these saves wrote them."""
        return cls(seen=saves, origin=saves)

    def of(self, key: str) -> dict[str, str]:
        """The stamps of an entry's fields. That of the empty name holds for all the fields not listed."""
        parts = (part.rpartition("=") for part in self.written.get(key, "").split())
        return {"": ORIGIN} | {name: stamp for name, _, stamp in parts}

    def is_news_to(self, other: "Stamps", stamp: str) -> bool:
        """Whether `other` has not seen the save that one of our stamps names."""
        if stamp == ORIGIN:
            return not (self.origin and includes(other.seen, self.origin))
        writer, _, save = stamp.partition(":")
        return not save.isdecimal() or other.seen.get(writer, 0) < int(save)

    def has_news_for(self, other: "Stamps", key: str) -> bool:
        return any(self.is_news_to(other, stamp) for stamp in self.of(key).values())

    def alone_changed(self, other: "Stamps", key: str) -> bool:
        return self.has_news_for(other, key) and not other.has_news_for(self, key)


def stamp_text(stamps: Mapping[str, str]) -> str:
    """The inverse of `Stamps.of`."""
    fields = (f"{name}={stamp}" for name, stamp in stamps.items() if name and stamp != stamps[""])
    return " ".join([stamps[""], *fields])


class Ancestry(Struct, frozen=True, omit_defaults=True):
    settings: Stamps = Stamps()
    """Its `seen` lists every save of the project, whatever that changed."""
    lanes: dict[str, Stamps] = {}
    """By lane id. A deleted lane stays here, so that an older copy cannot bring it back."""
    inherited: Vector = {}
    """The saves made in format 1, which kept no history of single lanes."""

    def of_lane(self, lane_id: str) -> Stamps:
        return self.lanes.get(lane_id) or Stamps(seen=self.inherited)

    def descends_from(self, earlier: "Ancestry") -> bool:
        lanes = (includes(self.of_lane(key).seen, stamps.seen) for key, stamps in earlier.lanes.items())
        return includes(self.settings.seen, earlier.settings.seen) and all(lanes)

    def has_relinked_since(self, other: "Ancestry") -> bool:
        """Whether this copy, and not `other`, has given the take new files since the two parted."""
        return self.is_related_to(other) and self.settings.alone_changed(other.settings, TAKE)

    def is_related_to(self, other: "Ancestry") -> bool:
        return not self.settings.seen.keys().isdisjoint(other.settings.seen)


@dataclass(frozen=True)
class Version:
    """One state of a project, with its history. Its project must not be edited: take a snapshot for that."""

    project: Project = field(default_factory=Project)
    ancestry: Ancestry = field(default_factory=Ancestry)

    def on_take(self, take: TakeLink) -> "Version":
        """Following the take is no edit: it changes no stamp."""
        if take is self.project.take:
            return self
        return Version(follow_take(self.project, take), self.ancestry)

    def with_lanes(self, lanes: list[Lane]) -> "Version":
        """Only these lanes, and no word of any others or of the settings."""
        stamps = {lane.id: self.ancestry.of_lane(lane.id) for lane in lanes}
        return Version(Project(take=self.project.take, lanes=lanes), Ancestry(lanes=stamps))

    def edited_to(self, project: Project, writer: str | None = None) -> "Version":
        """The next version, in which whatever differs is stamped as `writer`'s next save.

        A writer must always go on from the version that it made last. Without one, a new one is made up.
        """
        writer = writer or new_id()
        ancestry, project = self.ancestry, project.snapshot()
        project.lanes = with_distinct_ids(project.lanes)
        save = {writer: ancestry.settings.seen.get(writer, 0) + 1}
        followed = follow_take(self.project, project.take)
        before = {lane.id: lane for lane in followed.lanes}
        after = {lane.id: lane for lane in project.lanes}
        changed = {
            key: _restamped(ancestry.of_lane(key), *_records(before.get(key), after.get(key)), save)
            for key in before | after
            if before.get(key) != after.get(key)
        }
        # On the new rows, but still naming the old take, since a new one is a change.
        old_settings = entries_of(structs.replace(followed, take=self.project.take))
        new_settings = entries_of(project)
        if not changed and old_settings == new_settings:
            return Version(project, ancestry)
        stamps = _restamped(ancestry.settings, old_settings, new_settings, save)
        return Version(project, Ancestry(stamps, ancestry.lanes | changed, ancestry.inherited))


def with_distinct_ids(lanes: list[Lane]) -> list[Lane]:
    """A mark or a lane that was duplicated by a script, or by hand, still has the id of its original."""
    distinct = []
    for lane in _distinct(lanes):
        items = _distinct(lane.items)
        distinct.append(lane if items is lane.items else lane.with_items(items))
    return distinct


def _distinct(values: list[Identified]) -> list[Identified]:
    if len({value.id for value in values}) == len(values):
        return values
    uses: Counter[str] = Counter()
    distinct = []
    for value in values:
        uses[value.id] += 1
        is_first = uses[value.id] == 1
        distinct.append(value if is_first else structs.replace(value, id=id_from(value.id, uses[value.id])))
    return distinct


def lane_fields(lane: Lane) -> Lane:
    """The lane without its items."""
    return structs.replace(lane, marks=[], segments=[])


def _records(before: Lane | None, after: Lane | None) -> tuple[dict[str, Any], dict[str, Any]]:
    """A lane's entries before and after an edit, less the untouched items at either end of a long lane."""
    old, new = (lane.items if lane else [] for lane in (before, after))
    head = _shared_start(old, new)
    old, new = old[head:], new[head:]
    tail = _shared_start(old[::-1], new[::-1])

    def entries(lane: Lane | None, items: list[Item]) -> dict[str, Any]:
        touched = items[: len(items) - tail]
        return {} if lane is None else {item.id: item for item in touched} | {LANE: lane_fields(lane)}

    return entries(before, old), entries(after, new)


def _shared_start(first: Sequence[Item], second: Sequence[Item]) -> int:
    """How many items at the start of both are the very same objects."""
    differing_places = compress(count(), map(is_not, first, second))
    return next(differing_places, min(len(first), len(second)))


def _restamped(stamps: Stamps, before: Mapping[str, Any], after: Mapping[str, Any], save: Vector) -> Stamps:
    ((writer, number),) = save.items()
    stamp = f"{writer}:{number}"
    written = dict(stamps.written)
    for key in before.keys() - after.keys():
        written.pop(key, None)
    for key, value in after.items():
        old = before.get(key)
        if old is value or old == value:
            continue
        if isinstance(value, Struct) and isinstance(old, type(value)):
            changed = [
                name for name in type(value).__struct_fields__ if getattr(old, name) != getattr(value, name)
            ]
            written[key] = stamp_text(stamps.of(key) | dict.fromkeys(changed, stamp))
        else:
            written[key] = stamp
    return Stamps(stamps.seen | save, stamps.origin, written)
