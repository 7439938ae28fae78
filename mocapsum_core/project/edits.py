"""The only ways that a project changes. Applying an edit returns the edit that undoes it."""

from bisect import bisect_left, insort
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from mocapsum_core.errors import MocapError
from mocapsum_core.project.model import Item, Lane, Project, item_order

BULK = 200
"""Past this many items, one sort is quicker than as many insertions."""


class Edit(Protocol):
    def apply(self, project: Project) -> "Edit": ...


def _lane(project: Project, lane_id: str) -> Lane:
    lane = project.lane_by_id(lane_id)
    if lane is None:
        raise MocapError("That lane no longer exists.")
    return lane


def _set_fields(target: object, changes: Mapping[str, Any]) -> dict[str, Any]:
    before = {name: getattr(target, name) for name in changes}
    for name, value in changes.items():
        setattr(target, name, value)
    return before


@dataclass(frozen=True)
class ChangeItems:
    """Take marks or segments out of a lane and put others in; a move or a relabelling does both."""

    lane_id: str
    removed: Sequence[Item] = ()
    added: Sequence[Item] = ()

    def apply(self, project: Project) -> Edit:
        items = _lane(project, self.lane_id).items
        places = sorted({bisect_left(items, item_order(item), key=item_order) for item in self.removed})
        removed = [items[place] for place in places if place < len(items)]
        if set(removed) != set(self.removed):
            raise MocapError("That mark has changed in the meantime.")
        for place in reversed(places):
            del items[place]
        if len(self.added) > BULK:
            items[:] = sorted([*items, *self.added], key=item_order)
        else:
            for item in self.added:
                insort(items, item, key=item_order)
        return ChangeItems(self.lane_id, self.added, removed)


def items_added(edit: Edit) -> list[Item]:
    """The marks and segments that an edit puts into lanes one by one."""
    if isinstance(edit, Together):
        return [item for part in edit.edits for item in items_added(part)]
    return list(edit.added) if isinstance(edit, ChangeItems) else []


@dataclass(frozen=True)
class SetLane:
    lane_id: str
    changes: Mapping[str, Any]

    def apply(self, project: Project) -> Edit:
        return SetLane(self.lane_id, _set_fields(_lane(project, self.lane_id), self.changes))


@dataclass(frozen=True)
class InsertLane:
    lane: Lane
    position: int | None = None
    """None is last."""

    def apply(self, project: Project) -> Edit:
        project.lanes.insert(len(project.lanes) if self.position is None else self.position, self.lane)
        return RemoveLane(self.lane.id)


@dataclass(frozen=True)
class RemoveLane:
    lane_id: str

    def apply(self, project: Project) -> Edit:
        position = project.lanes.index(_lane(project, self.lane_id))
        return InsertLane(project.lanes.pop(position), position)


@dataclass(frozen=True)
class SetProject:
    """Replace fields such as `vocabulary`, `media`, `beats`, `corrections` or `tags`."""

    changes: Mapping[str, Any]

    def apply(self, project: Project) -> Edit:
        return SetProject(_set_fields(project, self.changes))


@dataclass(frozen=True)
class Together:
    """Several edits as one: all are applied, or none."""

    edits: Sequence[Edit]

    def apply(self, project: Project) -> Edit:
        inverses: list[Edit] = []
        try:
            for edit in self.edits:
                inverses.append(edit.apply(project))
        except Exception:
            for inverse in reversed(inverses):
                inverse.apply(project)
            raise
        return Together(inverses[::-1])
