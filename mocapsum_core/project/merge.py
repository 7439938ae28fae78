"""Joining two copies of a project that were edited apart, so that neither loses a mark."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, TypeVar

from msgspec import Struct, structs

from mocapsum_core.project.model import Item, Lane, Project, item_order, new_id
from mocapsum_core.project.settings import Beats, Corrections, MediaLink
from mocapsum_core.project.vocabulary import Label

Identified = TypeVar("Identified", Item, Lane)


def descends_from(later: Project, earlier: Project) -> bool:
    return all(later.revisions.get(writer, 0) >= count for writer, count in earlier.revisions.items())


def merge_projects(base: Project, ours: Project, theirs: Project) -> Project:
    """Both sides' changes since `base`. Where both changed one mark, both versions are kept."""
    if not descends_from(theirs, base):
        # An older or unrelated copy: what it lacks was never deleted.
        base = Project()
    revisions = {
        writer: max(ours.revisions.get(writer, 0), theirs.revisions.get(writer, 0))
        for writer in {**ours.revisions, **theirs.revisions}
    }
    fields = _merge_fields(base, ours, theirs)
    fields.update(revisions=revisions, take=ours.take)
    fields["lanes"] = _merge_by_id(base.lanes, ours.lanes, theirs.lanes, merge_lanes)
    for name in ("vocabulary", "media", "beats", "corrections", "tags"):
        fields[name] = _merge_setting(*(getattr(side, name) for side in (base, ours, theirs)))
    return Project(**fields).snapshot()


def merge_lanes(base: Lane | None, ours: Lane, theirs: Lane) -> list[Lane]:
    """One lane, or two where the two sides' segments cannot share one."""
    base = base or Lane(name=ours.name, kind=ours.kind, role=ours.role)
    items = sorted(_merge_by_id(base.items, ours.items, theirs.items, _keep_both), key=item_order)
    if ours.kind == "segments" and any(left.stop > right.start for left, right in pairwise(items)):
        return [ours, structs.replace(theirs, id=new_id(), name=f"{theirs.name} (other copy)")]
    fields = _merge_fields(base, ours, theirs)
    fields[ours.kind], fields["id"] = items, ours.id
    return [Lane(**fields)]


def _keep_both(base: Item | None, ours: Item, theirs: Item) -> list[Item]:
    return [ours, structs.replace(theirs, id=new_id())]


def _merge_fields(base: Struct, ours: Struct, theirs: Struct) -> dict[str, Any]:
    return {
        name: getattr(theirs, name) if value == getattr(base, name) else value
        for name, value in structs.asdict(ours).items()
    }


def _merge_setting(base: Any, ours: Any, theirs: Any) -> Any:
    """Entry by entry. Where both changed one entry, such as one label or one video's offset, ours stands."""
    if base in (ours, theirs):
        return theirs if ours == base else ours
    sides = (base, ours, theirs)
    if isinstance(ours, Beats | Corrections):
        fields = _merge_fields(*sides)
        for name in ("indices",) if isinstance(ours, Beats) else ("swaps", "ignored", "trusted", "corrupted"):
            fields[name] = _merge_setting(*(getattr(side, name) for side in sides))
        return type(ours)(**fields)
    if isinstance(ours, dict):
        chosen = {key: (theirs if ours.get(key) == base.get(key) else ours) for key in {**ours, **theirs}}
        return {key: side[key] for key, side in chosen.items() if key in side}
    entries = _merge_setting(*({_identity(entry): entry for entry in side} for side in sides)).values()
    return tuple(sorted(entries) if all(isinstance(entry, int) for entry in entries) else entries)


def _identity(entry: object) -> object:
    return entry.code if isinstance(entry, Label) else entry.path if isinstance(entry, MediaLink) else entry


def _merge_by_id(
    base: Sequence[Identified],
    ours: Sequence[Identified],
    theirs: Sequence[Identified],
    resolve: Callable[[Identified | None, Identified, Identified], list[Identified]],
) -> list[Identified]:
    original, own, other = ({value.id: value for value in side} for side in (base, ours, theirs))
    merged: list[Identified] = []
    for key in {**own, **other}:
        was, mine, yours = original.get(key), own.get(key), other.get(key)
        if mine is None or yours is None:
            # A deletion wins only over something that the other side left as it was.
            merged += [value for value in (mine, yours) if value is not None and value != was]
        elif mine in (was, yours):
            merged.append(yours)
        elif yours == was:
            merged.append(mine)
        else:
            merged += resolve(was, mine, yours)
    return merged
