"""A project and its history as the bytes of the saved file."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import xxhash
from msgspec import Struct, field, structs

from mocapsum_core.errors import MocapError
from mocapsum_core.project import format_1
from mocapsum_core.project.model import FORMAT_VERSION, Lane, Project, TakeLink
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.project.versions import Ancestry, Stamps, Vector, Version, union, with_distinct_ids
from mocapsum_core.util.format_versions import checked_version

SUFFIX = ".mocapsum"
MAX_BYTES = 200 * 10**6


class DamagedProject(MocapError):
    """The file is not a project, or no longer a whole one."""

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(path, reason)
        self.path, self.reason = path, reason

    def __str__(self) -> str:
        return f"The project {self.path.name} is damaged: {self.reason}."


class _Document(Project, kw_only=True):
    history: Ancestry = Ancestry()
    checksums: dict[str, str] = field(default_factory=dict)
    """Of each lane, to notice a change made by hand, which the history knows nothing of."""
    revisions: Vector | msgspec.UnsetType = msgspec.UNSET
    """All the history that format 1 kept."""


class _Heading(Struct):
    """The part of a saved project that says whose it is."""

    take: TakeLink = TakeLink()
    options: LoadOptions = LoadOptions()


def read_bytes(path: Path) -> bytes | None:
    """A saved project's bytes; None if there is none."""
    try:
        _check_size(path.stat().st_size, path)
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise MocapError(f"Cannot read {path}: {error.strerror}.") from error


def read_project(path: Path) -> Project:
    """The project in one file, without what waits for it elsewhere; see `ProjectFile` for that."""
    content = read_bytes(path)
    if content is None:
        raise MocapError(f"There is no project {path}.")
    return decode(content, path).project


def encode(version: Version, path: Path) -> bytes:
    """Readable JSON, with paths relative to `path` so that a folder can be moved whole.

    Raises `MocapError` rather than give what could not be opened again.
    """

    def relative(linked: str) -> str:
        same_drive = Path(linked).drive == path.absolute().drive
        return Path(os.path.relpath(linked, path.parent) if same_drive else linked).as_posix()

    try:
        # Read back, so that a script's values are checked, and are stored as their field's type.
        project = msgspec.json.decode(
            _json(_with_paths(version.project, relative)), type=Project, strict=False
        )
        checksums = {lane.id: _checksum(lane) for lane in project.lanes}
        document = _Document(**structs.asdict(project), history=version.ancestry, checksums=checksums)
        content = as_text(document)
    except (msgspec.MsgspecError, TypeError, UnicodeEncodeError) as error:
        raise MocapError(f"The project holds a value that cannot be saved: {error}.") from error
    _check_size(len(content), path)
    return content


def as_text(document: object) -> bytes:
    return msgspec.json.format(_json(document), indent=1) + b"\n"


def decode(content: bytes, path: Path, known: Version | None = None) -> Version:
    """The project stored at `path`, with its paths made absolute.

    If the file is `known` changed by hand, just those changes are entered in its history.
    """
    with _damage_named(path):
        text = content.decode("utf-8-sig")
        format_version = checked_version(text, FORMAT_VERSION, path.name)
        document = msgspec.json.decode(text, type=_Document, strict=False)
    fields = {name: getattr(document, name) for name in Project.__struct_fields__}
    project = _with_absolute_paths(Project(**fields), path)
    project.format_version = FORMAT_VERSION
    project.lanes = with_distinct_ids(project.lanes)
    by_hand = "hand-" + xxhash.xxh3_64_hexdigest(content)
    if format_version == 1:
        version = format_1.migrated(project, document.revisions or {by_hand: 1})
    else:
        version = Version(project, document.history)
    if known and known.ancestry == version.ancestry:
        return known.edited_to(project, by_hand)
    if format_version == 1:
        return version

    # Which of a lane's items were changed by hand is not known, so all of them count as new.
    changed = {
        lane.id: Stamps.starting_at(union(version.ancestry.of_lane(lane.id).seen, {by_hand: 1}))
        for lane in project.lanes
        if document.checksums.get(lane.id) != _checksum(lane)
    }
    return Version(project, structs.replace(version.ancestry, lanes=version.ancestry.lanes | changed))


def decode_heading(content: bytes, path: Path) -> Project:
    """A project without its lanes, which is much quicker to read."""
    with _damage_named(path):
        heading = msgspec.json.decode(content.decode("utf-8-sig"), type=_Heading, strict=False)
    return _with_absolute_paths(Project(take=heading.take, options=heading.options), path)


@contextmanager
def _damage_named(path: Path) -> Iterator[None]:
    try:
        yield
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise DamagedProject(path, str(error)) from error


def _json(value: object) -> bytes:
    return msgspec.json.encode(value, enc_hook=_plain)


def _plain(value: object) -> Any:
    """Scripts make marks from NumPy's numbers, and name media by `Path`."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, Path):
        return str(value)
    raise TypeError(f"{value!r} is a {type(value).__name__}")


def _checksum(lane: Lane) -> str:
    return xxhash.xxh3_64_hexdigest(_json(lane))


def _check_size(size: int, path: Path) -> None:
    if size > MAX_BYTES:
        raise MocapError(
            f"{path.name} is {size // 10**6} MB, and a project may have {MAX_BYTES // 10**6} MB."
        )


def _with_absolute_paths(project: Project, path: Path) -> Project:
    return _with_paths(project, lambda linked: os.path.normpath(path.absolute().parent / linked))


def _with_paths(project: Project, convert: Callable[[str], str]) -> Project:
    def of_options(options: LoadOptions) -> LoadOptions:
        if options.skeleton_file is None:
            return options
        return structs.replace(options, skeleton=convert(options.skeleton_file))

    def of_take(take: TakeLink) -> TakeLink:
        return structs.replace(take, paths=tuple(map(convert, take.paths)))

    return structs.replace(
        project,
        options=of_options(project.options),
        take=of_take(project.take),
        media=tuple(structs.replace(link, path=convert(link.path)) for link in project.media),
        pairings=tuple(
            structs.replace(each, other=each.other and of_take(each.other), options=of_options(each.options))
            for each in project.pairings
        ),
    )
