"""A project as the bytes of its saved file."""

import os
from collections.abc import Callable
from pathlib import Path

import msgspec
from msgspec import structs

from mocapsum_core.errors import MocapError
from mocapsum_core.project.model import FORMAT_VERSION, Project

SUFFIX = ".mocapsum"


class DamagedProject(MocapError):
    """The file is not a project, or no longer a whole one."""


class NewerProject(MocapError):
    """A later mocapsum wrote the file."""


class _Header(msgspec.Struct):
    format_version: int


def encode(project: Project, path: Path) -> bytes:
    """Readable JSON, with paths relative to `path` so that a folder can be moved whole."""

    def relative(linked: str) -> str:
        same_drive = Path(linked).drive == path.absolute().drive
        return Path(os.path.relpath(linked, path.parent) if same_drive else linked).as_posix()

    return msgspec.json.format(msgspec.json.encode(_with_paths(project, relative)), indent=1) + b"\n"


def decode(content: bytes, path: Path) -> Project:
    """The project stored at `path`, with its paths made absolute."""
    try:
        text = content.decode("utf-8-sig")
        version = msgspec.json.decode(text, type=_Header).format_version
        if version > FORMAT_VERSION:
            raise NewerProject(
                f"{path.name} was saved by a newer mocapsum (format {version}); update mocapsum to open it."
            )
        project = msgspec.json.decode(text, type=Project)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise DamagedProject(f"The project {path.name} is damaged: {error}.") from error
    return _with_paths(project, lambda linked: os.path.normpath(path.absolute().parent / linked))


def _with_paths(project: Project, convert: Callable[[str], str]) -> Project:
    options = project.options
    if options.skeleton and options.skeleton.lower().endswith(".asf"):
        options = structs.replace(options, skeleton=convert(options.skeleton))
    return structs.replace(
        project,
        options=options,
        take=structs.replace(project.take, paths=tuple(map(convert, project.take.paths))),
        media=tuple(structs.replace(link, path=convert(link.path)) for link in project.media),
    )
