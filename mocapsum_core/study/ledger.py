"""What was sent to an annotator and what has come back, so that a move is told from a new mark."""

from pathlib import Path

import msgspec
from msgspec import Struct

from mocapsum_core.errors import MocapError
from mocapsum_core.project.model import Project
from mocapsum_core.study.record import record_path, write_json

FOLDER = "mocapsum-study.packs"
TOKEN_PREFIX = "pack-"
"""A packed project is saved under a writer of this name, which every later copy of it remembers."""


class Ledger(Struct):
    """For one take in one pack."""

    take: str
    annotator: str
    copies: list[Project]
    """The project as it was sent, and then as it came back each time; only lanes and revisions matter."""


def remembered(project: Project) -> Project:
    take = msgspec.structs.replace(project.take, paths=())
    return Project(take=take, lanes=project.lanes, revisions=project.revisions)


def _path(folder: Path, token: str) -> Path:
    return record_path(folder).with_name(FOLDER) / f"{token}.json"


def write_ledger(folder: Path, token: str, ledger: Ledger) -> None:
    write_json(_path(folder, token), ledger)


def read_ledger(folder: Path, token: str) -> Ledger | None:
    # The token comes from someone else's file, so it must not be able to name a path.
    if not (token.isascii() and token.replace("-", "").isalnum() and len(token) < 64):
        return None
    path = _path(folder, token)
    try:
        return msgspec.json.decode(path.read_bytes(), type=Ledger) if path.exists() else None
    except (OSError, msgspec.DecodeError) as error:
        raise MocapError(f"The record of this pack, {path}, cannot be read: {error}.") from error
