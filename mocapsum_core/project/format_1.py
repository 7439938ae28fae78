"""Bringing a project of format 1 up to date."""

from typing import Any

import xxhash
from msgspec import structs

from mocapsum_core.project.items import with_disputes_flagged
from mocapsum_core.project.model import Lane, Mark, Pack, Project
from mocapsum_core.project.versions import Ancestry, Stamps, Vector, Version

PACK_WRITER = "pack-"
"""A pack's projects were first saved by a writer whose name starts so."""
BATCH_LANE = "batch-"
"""A batch's lane had its checksum, which starts so, for an id."""


def migrated(project: Project, revisions: Vector) -> Version:
    """`revisions`, the saves of the whole project, were all the history that it kept."""
    if any(writer.startswith(PACK_WRITER) for writer in revisions):
        # A pack's first lane was named after its annotator.
        named = (lane.author for lane in project.lanes if lane.author and lane.name == lane.author)
        if annotator := project.blind_for or next(named, ""):
            project.pack = Pack(annotator)
    for lane in project.lanes:
        if lane.id.startswith(BATCH_LANE):
            lane.batch_checksum = lane.id
        if lane.is_consensus:
            _migrate_consensus(lane, project.take.first_frame)
    stamps = Stamps.starting_at(revisions)
    return Version(project, Ancestry(stamps, {lane.id: stamps for lane in project.lanes}, revisions))


def _migrate_consensus(lane: Lane, first_frame: int) -> None:
    """A dispute was a mark with a confidence, and each elected mark was a frame and a checksum."""
    assert lane.provenance
    lane.marks = with_disputes_flagged(lane.marks)
    marks = {mark.id: mark for mark in lane.marks}
    parameters = dict(lane.provenance.parameters)
    made: Any = parameters.pop("made", {})
    for mark_id, record in made.items() if isinstance(made, dict) else ():
        frame, _, checksum = str(record).partition(" ")
        if not frame.removeprefix("-").isdecimal():
            continue
        mark = marks.get(mark_id, Mark(0, id=mark_id))
        elected = structs.replace(mark, index=int(frame) - first_frame)
        content = repr((mark.label, mark.note, mark.dancer, mark.confidence, mark.verdict, mark.source))
        if checksum != xxhash.xxh32_hexdigest(content.encode()):
            # What it was is not known, only that it was something else.
            elected = structs.replace(elected, origin="computed")
        lane.elected.append(elected)
    lane.provenance = structs.replace(lane.provenance, parameters=parameters)
