"""Digests of what a batch wrote, by which it later tells its own work from what a person has edited."""

from pathlib import Path

import xxhash
from msgspec import structs

from mocapsum_core.project.encoding import encode
from mocapsum_core.project.model import Lane, Project

SEAL = "batch-"


def sealed(project: Project, path: Path) -> Project:
    """The project with its digest as its one writer, to be saved at `path`."""
    # The take's paths are left out, so that the folder can be moved.
    bare = structs.replace(project, revisions={}, take=structs.replace(project.take, paths=()))
    return structs.replace(project, revisions={SEAL + xxhash.xxh3_64_hexdigest(encode(bare, path)): 1})


def is_untouched(project: Project, path: Path) -> bool:
    """Whether a project is just as a batch wrote it."""
    return sealed(project, path).revisions.keys() <= project.revisions.keys()


def lane_seal(lane: Lane) -> str:
    """The id of a batch's lane, which stops fitting once anyone changes an item."""
    said = [(item.start, item.stop, item.label, item.note, item.verdict) for item in lane.items]
    method = lane.provenance.method if lane.provenance else ""
    return SEAL + xxhash.xxh3_64_hexdigest(repr((method, said)).encode())
