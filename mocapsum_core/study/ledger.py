"""The record that a study keeps of its format 1 packs, whose projects carry no history of their lanes.

It holds each pack as it was sent and as it came back, and so the common ancestor for the next return.
"""

import re
from itertools import pairwise
from pathlib import Path

import msgspec
from msgspec import Struct, structs

from mocapsum_core.errors import MocapError
from mocapsum_core.project.following import follow_take
from mocapsum_core.project.format_1 import PACK_WRITER
from mocapsum_core.project.lanes import own_lane_id
from mocapsum_core.project.model import Item, Lane, Project, TakeLink, id_from
from mocapsum_core.project.versions import Vector, Version, includes
from mocapsum_core.study.record import record_path

FOLDER = "mocapsum-study.packs"


class Copy(Struct):
    take: TakeLink
    lanes: list[Lane]
    revisions: Vector


class Ledger(Struct):
    """For one take in one pack."""

    take: str
    annotator: str
    copies: list[Copy]
    """The project as it was sent, and then as it came back each time."""

    def held_by(self, project: Project) -> list[Copy]:
        """The copies up to the last return that `project` shows a trace of. It may have been rolled back."""
        held = {item for lane in project.lanes for item in lane.items}
        count = 1
        for number, (before, copy) in enumerate(pairwise(self.copies), 2):
            earlier, later = self._items(before, project.take), self._items(copy, project.take)
            added, removed = later - earlier, earlier - later
            known_ids = {item.id for item in earlier}
            new_ids = {item.id for item in added} - known_ids
            has_additions = not added.isdisjoint(held) or any(item.id in new_ids for item in held)
            has_removals = count == number - 1 and not new_ids and removed.isdisjoint(held)
            if has_additions or has_removals:
                count = number
        return self.copies[:count]

    def ancestor(self, copies: list[Copy], returned: Version, take: TakeLink) -> list[Lane]:
        """The lanes of the last of `copies` that the `returned` project went on from."""
        earlier = [copy for copy in copies if includes(returned.ancestry.settings.seen, copy.revisions)]
        last = max(reversed(earlier), key=lambda copy: sum(copy.revisions.values()), default=None)
        return self._lanes(last, take) if last else []

    def with_logins_replaced(self, lanes: list[Lane]) -> list[Lane]:
        """In a pack that was not blind, the window signed its lanes with the laptop's login."""
        return [
            structs.replace(lane, author=self.annotator, id=id_from(self.annotator, lane.id))
            if lane.author != self.annotator and lane.id == own_lane_id(lane.author, lane.kind)
            else lane
            for lane in lanes
        ]

    def _lanes(self, copy: Copy, take: TakeLink) -> list[Lane]:
        return self.with_logins_replaced(follow_take(Project(take=copy.take, lanes=copy.lanes), take).lanes)

    def _items(self, copy: Copy, take: TakeLink) -> set[Item]:
        return {item for lane in self._lanes(copy, take) for item in lane.items}


def copy_of(returned: Version) -> Copy:
    project = returned.project
    take = structs.replace(project.take, paths=(), signatures=(), fingerprint=None)
    return Copy(take, project.lanes, returned.ancestry.settings.seen)


def ledger_path(folder: Path, returned: Version) -> Path | None:
    """Where the study in `folder` has a record of the pack that a project comes from, if it has one."""
    # The name comes from someone else's file, so it must not be able to name a path.
    tokens = (
        writer for writer in returned.ancestry.inherited if re.fullmatch(PACK_WRITER + r"\w{1,32}", writer)
    )
    paths = (record_path(folder).with_name(FOLDER) / f"{token}.json" for token in tokens)
    return next((path for path in paths if path.exists()), None)


def read_ledger(path: Path) -> Ledger:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Ledger)
    except (OSError, msgspec.DecodeError) as error:
        raise MocapError(f"The record of this pack, {path}, cannot be read: {error}.") from error
