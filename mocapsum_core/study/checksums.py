"""Digests of files and lanes, by which a batch tells its own work from what a person has edited."""

import hashlib
from pathlib import Path
from typing import Any

import msgspec
import xxhash

from mocapsum_core.project.encoding import as_text, encode
from mocapsum_core.project.model import Lane
from mocapsum_core.project.versions import Version

PREFIX = "batch-"
FIELD = "batch_checksum"
"""Only a batch writes this field of a saved project, so any other save takes it out."""


def file_digest(path: Path) -> str:
    """Of the whole file, since a new export may differ in a few frames only. Empty if it cannot be read."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()
    except OSError:
        return ""


def with_checksum(version: Version, path: Path) -> bytes:
    """The file of a project, with its own digest, to be written at `path`."""
    document = msgspec.json.decode(encode(version, path))
    return as_text(document | {FIELD: _digest(document)})


def is_untouched(content: bytes) -> bool:
    """Whether a project's file, which is known to open, is just as a batch wrote it."""
    document = msgspec.json.decode(content.decode("utf-8-sig"))
    if document["format_version"] == 1:
        return _digest(document | {"revisions": {}}) in document.get("revisions", {})
    return bool(document.pop(FIELD, "") == _digest(document))


def _digest(document: dict[str, Any]) -> str:
    # The take's paths are left out, so that the folder can be moved.
    bare = document | {"take": document.get("take", {}) | {"paths": []}}
    return PREFIX + xxhash.xxh3_64_hexdigest(as_text(bare))


def lane_checksum(lane: Lane) -> str:
    """It stops fitting once anyone changes an item."""
    said = [(item.start, item.stop, item.label, item.note, item.verdict) for item in lane.items]
    return PREFIX + xxhash.xxh3_64_hexdigest(repr((lane.method, said)).encode())
