"""Opening a take: its recording together with its project."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec import structs

from mocapsum_core.errors import MocapError
from mocapsum_core.progress import Progress, silent
from mocapsum_core.project.following import follow_take, outside_count
from mocapsum_core.project.model import Project, TakeLink
from mocapsum_core.project.settings import BodyLayout, LoadOptions
from mocapsum_core.project.store import ProjectFile, is_project, project_path
from mocapsum_core.readers.loading import read_take
from mocapsum_core.recording import Recording

StrPath = str | os.PathLike[str]
Reader = Callable[[Sequence[Path], LoadOptions, Progress], Recording]


class RecordingMissing(MocapError):
    """A project's recording is no longer where it was."""

    def __init__(self, project_file: Path, recording: Path) -> None:
        super().__init__(project_file, recording)
        self.project_file, self.recording = project_file, recording

    def __str__(self) -> str:
        return (
            f"The recording of {self.project_file.name} is no longer at {self.recording}; "
            "give the project and then the recording's new place."
        )


@dataclass
class OpenTake:
    recording: Recording
    project: Project
    file: ProjectFile
    notices: list[str]
    """What changed since the project was saved."""

    def save(self) -> None:
        self.project = self.file.save(self.project) or self.project


def load(
    path: StrPath,
    *more_paths: StrPath,
    rate: float | None = None,
    units: str | None = None,
    up: str | None = None,
    skeleton: StrPath | None = None,
    columns: str | None = None,
    layout: BodyLayout | None = None,
    progress: Progress = silent,
) -> Recording:
    """Read one take: a file, several dancers' files, or a saved project's recording.

    The keywords supply or override what the files do not say. Raises `MocapError`.
    """
    options = LoadOptions(rate, units, up, None if skeleton is None else os.fspath(skeleton), columns, layout)
    paths = [Path(each) for each in (path, *more_paths)]
    if is_project(paths[0]):
        return open_take(*paths, options=options, progress=progress).recording
    return read_take(paths, options, progress)


def open_take(
    path: StrPath,
    *more_paths: StrPath,
    options: LoadOptions | None = None,
    progress: Progress = silent,
    whole_group: bool = False,
    reader: Reader = read_take,
) -> OpenTake:
    """Read a take with its saved project, or with an empty one. Nothing is written.

    `path` may be a project; files given with it say where its recording has moved. With `whole_group`,
    one dancer's file brings the partners that its project remembers.
    """
    paths = [Path(os.path.abspath(each)) for each in (path, *more_paths)]  # noqa: PTH100 (resolve follows links)
    paths = _in_saved_order(paths)
    file = ProjectFile(project_path(paths[0]))
    saved = file.read()
    if is_project(paths[0]):
        if saved is None:
            raise MocapError(f"There is no project {paths[0]}.")
        paths = paths[1:] or linked_files(saved, file.path)
    elif saved and whole_group and len(paths) == 1:
        paths += [_found(Path(partner), file.path) for partner in saved.take.paths[1:]]
    project = saved or Project()
    given = {
        name: value for name, value in structs.asdict(options or LoadOptions()).items() if value is not None
    }
    project.options = structs.replace(project.options, **given)
    recording = reader(paths, project.options, progress)
    link = link_to(recording, paths)
    followed = follow_take(project, link)
    return OpenTake(recording, followed, file, _notices(followed, project.take))


def link_to(recording: Recording, paths: Sequence[StrPath]) -> TakeLink:
    names = tuple(os.fspath(path) for path in paths)
    return TakeLink(names, recording.content_hash, recording.first_frame, len(recording), recording.rate)


def linked_files(project: Project, project_file: Path) -> list[Path]:
    if not project.take.paths:
        raise MocapError(f"The project {project_file.name} names no recording.")
    return [_found(Path(path), project_file) for path in project.take.paths]


def _in_saved_order(paths: list[Path]) -> list[Path]:
    """A project goes first; a group's files go as in the project that one of them already has."""
    if any(map(is_project, paths)) or len(paths) == 1 or project_path(paths[0]).exists():
        return sorted(paths, key=lambda path: not is_project(path))
    for path in paths[1:]:
        saved = ProjectFile(project_path(path)).read()
        if saved and sorted(group := list(map(Path, saved.take.paths))) == sorted(paths):
            return group
    return paths


def _found(recording: Path, project_file: Path) -> Path:
    for candidate in (recording, project_file.with_name(recording.name)):
        if candidate.exists():
            return candidate
    raise RecordingMissing(project_file, recording)


def _notices(project: Project, before: TakeLink) -> list[str]:
    notices = []
    if set(project.take.paths) < set(before.paths):
        names = " + ".join(Path(path).name for path in before.paths)
        notices.append(f"The project was made on {names}, and only part of that take is open.")
    elif project.lanes and before.content_hash not in ("", project.take.content_hash):
        notices.append(
            "The recording has changed since its project was saved: "
            "marks keep their frame numbers, and computed lanes are stale."
        )
    for lane in project.open_lanes():
        if count := outside_count(lane, project.take.length):
            notices.append(
                f"{count} of the {lane.kind} in “{lane.name}” lie outside the take; they are kept."
            )
    return notices
