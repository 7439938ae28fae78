"""Opening a take: its recording together with its project."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec import structs

from mocapsum_core.errors import MocapError, NotOneTake
from mocapsum_core.project.carrying import carry
from mocapsum_core.project.fingerprint import fingerprint_of
from mocapsum_core.project.following import outside_count
from mocapsum_core.project.lanes import without_items_elsewhere
from mocapsum_core.project.linking import link_to
from mocapsum_core.project.locating import Located, Locator
from mocapsum_core.project.model import Project
from mocapsum_core.project.places import is_project, project_path
from mocapsum_core.project.settings import BodyLayout, LoadOptions
from mocapsum_core.project.store import ProjectFile
from mocapsum_core.project.versions import Version
from mocapsum_core.readers.loading import read_take
from mocapsum_core.recording import Recording
from mocapsum_core.util.progress import Progress, silent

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
    """A `recording` with its `project`, which `save` writes to its `file`.

    The `notices` are sentences on what has changed since the project was saved.
    """

    recording: Recording
    project: Project
    file: ProjectFile
    notices: list[str]

    def __repr__(self) -> str:
        return f"<OpenTake {self.recording.name}: {len(self.project.lanes)} lanes>"

    def save(self) -> None:
        """If another writer has saved meanwhile, `project` is replaced by one with their changes too."""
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
    """Read a take's recording.

    Parameters
    ----------
    path, *more_paths
        A file, a folder of pictures, a file for each dancer, or a saved project.
    rate
        Frames a second. This and the keywords below supply or override what the files do not say.
    units
        The files' unit of length, such as "mm", "cm", "m" or "in".
    up
        The axis that points up, such as "+Y" or "+Z".
    skeleton
        The path of an `.asf` file, or the name of a marker set.
    columns
        What the columns of a table without a header hold.
    layout
        Your own dancers and bones, by point name.

    Raises
    ------
    MocapError
        If the files cannot be read; `MissingOption` if one of the keywords is needed.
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
    reader: Reader = read_take,
) -> OpenTake:
    """Read a take with its saved project, or with an empty one. Nothing is written beside the take.

    Parameters
    ----------
    path, *more_paths
        As for `load`. One dancer's file brings the partners that it was marked with. Files that are given
        with a project say where its recording has moved.
    options
        The keywords of `load`, which override those that the project holds.
    reader
        Reads the files; the window gives one that works in another process.
    """
    paths = [Path(os.path.abspath(each)) for each in (path, *more_paths)]  # noqa: PTH100 (resolve follows links)
    return _Opening(options or LoadOptions(), progress, reader).open(paths)


def with_fingerprint(project: Project, files: Sequence[Path], reader: Reader = read_take) -> Project:
    """The project with its take's fingerprint, if it has none and `files` still hold that very take."""
    if project.take.fingerprint is None and project.take.length:
        with suppress(MocapError):
            old = reader(files, project.options, silent)
            if old.content_hash == project.take.content_hash:
                return structs.replace(
                    project, take=structs.replace(project.take, fingerprint=fingerprint_of(old))
                )
    return project


class _Opening:
    """The steps of `open_take`, which share its arguments and read each recording once."""

    def __init__(self, options: LoadOptions, progress: Progress, reader: Reader) -> None:
        self._given = {name: value for name, value in structs.asdict(options).items() if value is not None}
        self._progress, self._reader = progress, reader
        self._read: list[tuple[Sequence[Path], LoadOptions, Recording]] = []
        self._locator = Locator(self._content_hash)
        self._notices: list[str] = []

    def open(self, paths: list[Path]) -> OpenTake:
        located = self._locate(paths)
        file = ProjectFile(located.project)
        if located.renamed_from:
            saved = file.take_over(located.renamed_from, supersede=not located.keep_old)
            self._notices.append(
                f"This take's marks were found under its earlier name, in {located.renamed_from.name}."
            )
        else:
            saved = file.read()
        old_files = self._locator.files_of(located.renamed_from or file.path, saved) if saved else ()
        files = located.files
        if located.renamed_from:
            old_files = files
        elif file.has_recovered_work and set(files) < set(old_files):
            # The file on disk is from before the dancers were put together.
            files = old_files

        # A dancer's own project may be all that says how the files are to be read.
        copies = [copy for copy in map(ProjectFile, located.copies) if copy.read()]
        project = saved or Project(
            options=_without_layout(copies[0].version.project.options) if copies else LoadOptions()
        )
        project.options = structs.replace(project.options, **self._given)
        present = [path for path in files if path.exists() or path in paths]
        try:
            recording = self._recording(present, project.options)
        except NotOneTake as error:
            if set(present) <= set(paths):
                raise
            # The partner was not asked for, so "choose other files" would be no help.
            names = " and ".join(path.name for path in present)
            raise MocapError(
                f"{names} were marked together, but no longer have the same length and rate: "
                "export them alike, or part them with `mocapsum study group --undo`."
            ) from error
        if len(present) < len(files):
            # The link stays as it is, so that a save does not drop the partner.
            missing = next(path for path in files if path not in present)
            self._notices.append(f"{missing.name}, which was marked together with this take, is missing.")
            return OpenTake(recording, project, file, self._notices)

        if not any(map(is_project, paths)) and len(files) > len(paths):
            self._notices.append(f"{recording.name} were marked together, so all of them are open.")
        project = self._onto_recording(project, old_files, recording, file)
        for copy in copies:
            project = self._join(project, copy.path, copy.version, recording, file)
        project = self._join_earlier_names(project, located, recording, file)
        self._note_state(project, file, has_project=saved is not None or bool(copies))
        return OpenTake(recording, project, file, self._notices)

    def _locate(self, paths: list[Path]) -> Located:
        projects, files = [*filter(is_project, paths)], tuple(path for path in paths if not is_project(path))
        if len(projects) > 1:
            raise MocapError(
                f"{projects[0].name} and {projects[1].name} are two projects: open one at a time."
            )
        if not projects:
            return self._locator.locate(files)
        place = project_path(projects[0])
        saved = ProjectFile(place).read()
        if saved is None:
            raise MocapError(f"There is no project {projects[0]}.")
        linked = self._locator.files_of(place, saved)
        if not (files or linked):
            raise MocapError(f"The project {place.name} names no recording.")
        if not files and (missing := [path for path in linked if not path.exists()]):
            raise RecordingMissing(place, missing[0])
        if not files or set(files) <= set(linked):
            files = linked
        # A take's usual project opens as the take does. Any other, such as a batch's result, opens by itself.
        located = self._locator.locate(files)
        if place in (located.project, *located.copies) and not located.renamed_from:
            return located
        return Located(files, place)

    def _onto_recording(
        self, project: Project, old_files: Sequence[Path], recording: Recording, file: ProjectFile
    ) -> Project:
        link, old = link_to(recording), project.take
        if old.content_hash != link.content_hash and set(old_files).isdisjoint(recording.sources):
            project = with_fingerprint(project, old_files, self._reader)
        carried = carry(project, recording, link, old_files)
        may_be_another_take = carried.evidence in ("none", "frame numbers")
        if may_be_another_take and (owner := self._true_owner(file.version, recording)):
            self._notices.append(
                f"{file.path.name} was made on the take that is now {owner.name}, and stays with it."
            )
            file.take_over(None, supersede=False)
            return Project(take=link, options=structs.replace(LoadOptions(), **self._given))
        if carried.notice and project.lanes:
            self._notices.append(carried.notice)
        file.remember(link)
        return carried.project

    def _true_owner(self, version: Version, recording: Recording) -> Path | None:
        """The take that a project was made on, where another has been given its name."""
        old, first_file = version.project.take, recording.sources[0]
        if old.paths[:1] != (str(first_file),):
            return None
        for saved in self._locator.under_other_names(first_file, old.content_hash):
            # That take has been opened under its new name, and has taken the marks along.
            other = _version_at(saved.path)
            if saved.files[0].exists() and other and other.ancestry.descends_from(version.ancestry):
                return saved.files[0]
        owner = self._locator.file_with(old.signatures[0], first_file.parent) if old.signatures else None
        return None if owner in recording.sources else owner

    def _join_earlier_names(
        self, project: Project, located: Located, recording: Recording, file: ProjectFile
    ) -> Project:
        """Another window or computer may have gone on saving under the name that the take had before."""
        for saved in self._locator.under_other_names(recording.sources[0], recording.content_hash):
            if saved.path in (file.path, located.renamed_from, *located.copies) or not saved.is_orphan():
                continue
            other = _version_at(saved.path)
            if other is None or file.path != project_path(recording.sources[0]):
                continue
            if file.version.ancestry.has_relinked_since(other.ancestry):
                project = self._join(project, saved.path, other, recording, file)
            elif _placed_by_people(other.project) - _placed_by_people(project):
                # It may as well be the project of a copy of the take that was thrown away.
                self._notices.append(
                    f"{saved.path.name} holds other marks on this motion, and its recording is gone. "
                    "Import its lanes if you want them, and then delete it."
                )
        return project

    def _join(
        self, project: Project, path: Path, theirs: Version, recording: Recording, file: ProjectFile
    ) -> Project:
        if file.version.ancestry.descends_from(theirs.ancestry):
            return project
        old_files = self._locator.files_of(path, theirs.project)
        carried = carry(theirs.project, recording, link_to(recording), old_files)
        other = structs.replace(carried.project, options=_without_layout(theirs.project.options))
        other.lanes = [without_items_elsewhere(lane, project) for lane in other.lanes]
        joined = file.join(project, Version(other, theirs.ancestry))
        # The recording has been read with our options.
        joined.options = project.options
        if joined.lanes != project.lanes:
            self._notices.append(
                f"The marks in {path.name} are joined with this take's. {carried.notice}".strip()
            )
        return joined

    def _note_state(self, project: Project, file: ProjectFile, has_project: bool) -> None:
        if file.has_recovered_work:
            self._notices.append(
                f"Work done on this computer was missing from {file.path.name}, and is brought back."
            )
        if not has_project and (lost := file.last_generation()):
            place, earlier = lost
            if earlier.take.content_hash == project.take.content_hash and any(
                lane.items for lane in earlier.lanes
            ):
                self._notices.append(
                    f"This take's project is gone. To get it back, copy {place} to {file.path}."
                )
        for lane in project.open_lanes():
            if count := outside_count(lane, project.take.length):
                self._notices.append(
                    f"{count} of the {lane.kind} in “{lane.name}” lie outside the take; they are kept."
                )

    def _content_hash(self, files: Sequence[Path], options: LoadOptions) -> str:
        with suppress(MocapError):
            return self._recording(files, structs.replace(options, **self._given)).content_hash
        return ""

    def _recording(self, files: Sequence[Path], options: LoadOptions) -> Recording:
        for read_files, read_with, recording in self._read:
            if (read_files, read_with) == (list(files), options):
                return recording
        recording = self._reader(files, options, self._progress)
        self._read = [(list(files), options, recording)]
        return recording


def _version_at(path: Path) -> Version | None:
    """None also if it cannot be read: another take's project must not keep this one from opening."""
    file = ProjectFile(path)
    with suppress(MocapError):
        return file.version if file.read() else None
    return None


def _placed_by_people(project: Project) -> set[str]:
    return {item.id for lane in project.open_lanes() if lane.role == "expert" for item in lane.items}


def _without_layout(options: LoadOptions) -> LoadOptions:
    """A layout names points, and those of one dancer's file are named otherwise in a couple."""
    return structs.replace(options, layout=None)
