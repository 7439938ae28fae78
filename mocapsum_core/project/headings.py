"""What the saved projects of a folder say about their takes, read without their lanes."""

import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from mocapsum_core.errors import MocapError
from mocapsum_core.project import places
from mocapsum_core.project.encoding import SUFFIX, decode_heading, read_bytes
from mocapsum_core.project.fingerprint import size_in
from mocapsum_core.project.model import Project

FileState = tuple[int, int, int, int]


@dataclass(frozen=True)
class Saved:
    """A saved project, without its lanes."""

    path: Path
    heading: Project

    @cached_property
    def files(self) -> tuple[Path, ...]:
        """Its recordings, where they were when it was saved."""
        return tuple(map(Path, self.heading.take.paths))

    def is_orphan(self) -> bool:
        """Whether its first file is no longer under its name."""
        return not (self.files[0].exists() or self.path.with_suffix("").exists())


class FolderIndex:
    """The projects of one folder, indexed so that a take need not be compared with each."""

    def __init__(self, projects: Iterable[Saved]) -> None:
        self.projects = list(projects)
        self.by_file_name: dict[str, list[Saved]] = defaultdict(list)
        self.by_signature: dict[str, list[Saved]] = defaultdict(list)
        self.by_content_hash: dict[str, list[Saved]] = defaultdict(list)
        for saved in self.projects:
            link = saved.heading.take
            for file in saved.files:
                self.by_file_name[file.name].append(saved)
            for signature in set(link.signatures):
                self.by_signature[signature].append(saved)
            self.by_content_hash[link.content_hash].append(saved)
        self.has_unsigned = not all(saved.heading.take.signatures for saved in self.projects)
        self.sizes = set(map(size_in, self.by_signature))


def index_of(folder: Path) -> FolderIndex:
    """A study asks once for each take, so the index is made again only when a project has changed."""
    states = {}
    for place in (folder, places.stand_in_folder(folder)):
        with suppress(OSError), os.scandir(place) as entries:
            for entry in entries:
                if entry.name.lower().endswith(SUFFIX) and not entry.name.startswith("."):
                    states[entry.path] = _state_of(entry.path)
    return _index(tuple(sorted(states.items())))


def saved_at(path: Path) -> Saved | None:
    """None if there is no project, or a damaged one, which names no take."""
    return _read_heading(str(path), _state_of(str(path)))


def _state_of(path: str) -> FileState | None:
    try:
        status = os.stat(path)  # noqa: PTH116 (making a Path takes longer than the call)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


@lru_cache(maxsize=8)
def _index(states: tuple[tuple[str, FileState | None], ...]) -> FolderIndex:
    return FolderIndex(filter(None, (_read_heading(*each) for each in states)))


@lru_cache(maxsize=8192)
def _read_heading(name: str, state: FileState | None) -> Saved | None:
    """Remembered for as long as the file's `state` is the same."""
    if state is None:
        return None
    path = Path(name)
    with suppress(MocapError):
        heading = decode_heading(read_bytes(path) or b"", path)
        if heading.take.paths and len(heading.take.signatures) in (0, len(heading.take.paths)):
            return Saved(path, heading)
    return None
