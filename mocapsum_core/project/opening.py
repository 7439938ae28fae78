"""Opening a take: finding its project, reading the recording, and carrying all the marks onto it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec import structs

from mocapsum_core.errors import MissingOption, MocapError, NotOneTake
from mocapsum_core.project.carrying import carry
from mocapsum_core.project.context import Context
from mocapsum_core.project.following import outside_count
from mocapsum_core.project.lanes import without_items_elsewhere
from mocapsum_core.project.linking import clock_of, link_to, with_fingerprint_of
from mocapsum_core.project.locating import Located, Locator
from mocapsum_core.project.model import Project, TakeLink
from mocapsum_core.project.own_video import NotItsVideo, is_video, video_beside, with_own_video
from mocapsum_core.project.places import is_project, project_path
from mocapsum_core.project.settings import AS_STORED, LoadOptions
from mocapsum_core.project.store import ProjectFile
from mocapsum_core.project.versions import Version
from mocapsum_core.recording import Recording
from mocapsum_core.util.progress import Progress, silent
from mocapsum_core.util.shown import Shown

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
class OpenTake(Shown):
    """A take as `open_take` gives it.

    Attributes
    ----------
    recording : Recording
        The motion.
    project : Project
        Its lanes, counts and repairs, which `save` writes to its `file`.
    notices : list of str
        Sentences on what has changed since the project was saved.
    """

    recording: Recording
    project: Project
    file: ProjectFile
    notices: list[str]

    def __repr__(self) -> str:
        return f"<OpenTake {self.recording.name}: {len(self.project.lanes)} lanes>"

    def save(self) -> None:
        """Save the project. If another writer has saved meanwhile, `project` gets their changes too."""
        self.project = self.file.save(self.project) or self.project
        self._claim_lanes()

    def _claim_lanes(self) -> None:
        """Let the project and each of its lanes know that this is their take."""
        context = Context(self).without_motion()
        for annotations in (self.project, *self.project.lanes):
            annotations._remember(context)


class Opening:
    """The steps of `open_take`, which share its arguments and read each recording once."""

    def __init__(self, options: LoadOptions, progress: Progress, reader: Reader) -> None:
        self._given = {name: value for name, value in structs.asdict(options).items() if value is not None}
        self._progress, self._reader = progress, reader
        self._last_read: tuple[list[Path], LoadOptions, Recording] | None = None
        self._locator = Locator(self._content_hash)

    def open(self, paths: list[Path]) -> OpenTake:
        try:
            return self._open(paths)
        finally:
            # This and its locator refer to each other, and would hold the motion until a garbage collection.
            self._last_read = None

    def _open(self, paths: list[Path]) -> OpenTake:
        # Keypoints come before their video, so that the project is theirs in whichever order they are given.
        paths = sorted(paths, key=is_video)
        located = self._locate(paths)
        if video := self._video_of_keypoints(located, paths):
            paths = [*located.files, video]
            located = self._locate(paths)
        file, files = ProjectFile(located.project), located.files
        notices = []
        if located.renamed_from:
            saved = file.take_over(located.renamed_from, supersede=not located.keep_old)
            old_files = files
            notices.append(
                f"This take's marks were found under its earlier name, in {located.renamed_from.name}."
            )
        else:
            saved = file.read()
            old_files = self._locator.files_of(file.path, saved) if saved else ()
            if file.has_recovered_work and set(files) < set(old_files):
                # The file on disk is from before the dancers were put together.
                files = old_files

        # A dancer's own project may be all that says how the files are to be read.
        copies = [copy for copy in map(ProjectFile, located.copies) if copy.read()]
        options = _without_layout(copies[0].version.project.options) if copies else LoadOptions()
        project = saved or Project(options=options)
        project.options = structs.replace(project.options, **self._given)
        missing = [path for path in files if path not in paths and not path.exists()]
        present = [path for path in files if path not in missing]
        recording, problem = self._read_what_opens(present, missing, paths, project)
        take = OpenTake(recording, project, file, notices)
        if problem:
            # The link keeps its files, so that a save does not drop the partner.
            notices.append(problem)
            if recording.is_video_alone and recording.clock != clock_of(project.take):
                # The video was encoded again, so the marks follow it though its keypoints cannot.
                self._carry_onto(take, link_to(recording, files), ())
            return take

        if not any(map(is_project, paths)) and len(files) > len(paths):
            notices.append(f"{recording.name} were marked together, so all of them are open.")
        link = link_to(recording)
        self._carry_onto(take, link, old_files)
        for copy in copies:
            self._join(take, link, copy)
        self._join_earlier_names(take, link, located)
        take.project.media = with_own_video(take.project.media, recording, project.take.paths)
        notices += _state_notices(take, has_project=saved is not None or bool(copies))
        return take

    def _locate(self, paths: list[Path]) -> Located:
        projects = [path for path in paths if is_project(path)]
        files = tuple(path for path in paths if not is_project(path))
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
        if set(files) <= set(linked):
            files = linked
        # A take's usual project opens as the take does. Any other, such as a batch's result, opens by itself.
        located = self._locator.locate(files)
        if place in (located.project, *located.copies) and not located.renamed_from:
            return located
        return Located(files, place)

    def _video_of_keypoints(self, located: Located, paths: list[Path]) -> Path | None:
        """The video of the same name, if the files are its keypoints. Marked ones need a marked video."""
        if any(map(is_project, paths)) or any(map(is_video, located.files)):
            return None
        video = video_beside(located.files[0])
        if video is None:
            return None
        saved = _read_if_sound(located.renamed_from or located.project)
        if saved and not project_path(video).exists():
            return None
        options = structs.replace(saved.version.project.options if saved else LoadOptions(), **self._given)
        with suppress(MocapError):
            with suppress(MissingOption):
                if not self._read(list(located.files), options).is_flat:
                    return None
            self._read([*located.files, video], options)
            return video
        return None

    def _carry_onto(self, take: OpenTake, link: TakeLink, old_files: Sequence[Path]) -> None:
        """Put the saved project on the rows of the recording, unless it is another take's."""
        project, recording, file = take.project, take.recording, take.file
        if project.take.content_hash != link.content_hash and set(old_files).isdisjoint(recording.sources):
            project = with_fingerprint(project, old_files, self._reader)
        carried = carry(project, recording, link, old_files)
        may_be_another_take = carried.evidence in ("none", "frame numbers")
        if may_be_another_take and (owner := self._true_owner(file.version, recording)):
            take.notices.append(
                f"{file.path.name} was made on the take that is now {owner.name}, and stays with it."
            )
            file.take_over(None, supersede=False)
            take.project = Project(take=link, options=LoadOptions(**self._given))
            return
        if carried.notice and project.lanes:
            take.notices.append(carried.notice)
        file.remember(link)
        take.project = carried.project

    def _true_owner(self, version: Version, recording: Recording) -> Path | None:
        """The take that a project was made on, where another has been given its name."""
        old, first_file = version.project.take, recording.sources[0]
        if old.paths[:1] != (str(first_file),):
            return None
        for saved in self._locator.under_other_names(first_file, old.content_hash):
            # That take has been opened under its new name, and has taken the marks along.
            other = _read_if_sound(saved.path)
            if saved.files[0].exists() and other and other.version.ancestry.descends_from(version.ancestry):
                return saved.files[0]
        owner = self._locator.file_with(old.signatures[0], first_file.parent) if old.signatures else None
        return None if owner in recording.sources else owner

    def _join_earlier_names(self, take: OpenTake, link: TakeLink, located: Located) -> None:
        """Another window or computer may have gone on saving under the name that the take had before."""
        file, first_file = take.file, take.recording.sources[0]
        for saved in self._locator.under_other_names(first_file, link.content_hash):
            if saved.path in (file.path, located.renamed_from, *located.copies) or not saved.is_orphan():
                continue
            other = _read_if_sound(saved.path)
            if other is None or file.path != project_path(first_file):
                continue
            if file.version.ancestry.has_relinked_since(other.version.ancestry):
                self._join(take, link, other)
            elif _placed_by_people(other.version.project) - _placed_by_people(take.project):
                # It may as well be the project of a copy of the take that was thrown away.
                take.notices.append(
                    f"{saved.path.name} holds other marks on this motion, and its recording is gone. "
                    "Import its lanes if you want them, and then delete it."
                )

    def _join(self, take: OpenTake, link: TakeLink, copy: ProjectFile) -> None:
        """Bring in the marks of another project on the same motion."""
        ours, theirs = take.project, copy.version
        if take.file.version.ancestry.descends_from(theirs.ancestry):
            return
        old_files = self._locator.files_of(copy.path, theirs.project)
        carried = carry(theirs.project, take.recording, link, old_files)
        other = structs.replace(carried.project, options=_without_layout(theirs.project.options))
        other.lanes = [without_items_elsewhere(lane, ours) for lane in other.lanes]
        take.project = take.file.join(ours, Version(other, theirs.ancestry))
        # The recording has been read with our options.
        take.project.options = ours.options
        if take.project.lanes != ours.lanes:
            take.notices.append(
                f"The marks in {copy.path.name} are joined with this take's. {carried.notice}".strip()
            )

    def _content_hash(self, files: Sequence[Path], options: LoadOptions) -> str:
        with suppress(MocapError):
            return self._read(list(files), structs.replace(options, **self._given)).content_hash
        return ""

    def _as_features(self, paths: list[Path], project: Project) -> Recording | None:
        """Release 0.1.0 took a table that it did not understand for features. None if this was not one."""
        if project.take.length and not project.options.columns:
            with suppress(MocapError):
                recording = self._read(paths, structs.replace(project.options, columns="named-features"))
                return recording if len(recording) == project.take.length else None
        return None

    def _as_marked(self, paths: list[Path], project: Project) -> tuple[Recording, str] | None:
        """Release 0.1.0 checked nothing against the body. The take on the rows that it read, and a notice."""
        if not project.take.length or project.options.columns:
            return None
        options = structs.replace(project.options, columns=AS_STORED)
        with suppress(MocapError):
            recording = self._read(paths, options)
            if len(recording) == project.take.length and _has_same_files(project.take, recording):
                project.options = options
                return recording, f"{recording.name} is read as it is stored, as when it was marked."
        return None

    def _in_marked_unit(self, paths: list[Path], project: Project) -> Recording:
        """A unit moves no mark, so doubt about it must not keep a marked take shut."""
        in_inches = self._read(paths, structs.replace(project.options, units="in"))
        if in_inches.content_hash == project.take.content_hash:
            return in_inches
        return self._read(paths, structs.replace(project.options, units="cm"))

    def _read_what_opens(
        self, present: list[Path], missing: list[Path], asked_for: list[Path], project: Project
    ) -> tuple[Recording, str]:
        """The take, and a sentence if it lacks one of its files or had to be read otherwise."""
        options = project.options
        try:
            recording = self._read_together(present, asked_for, options)
        except NotItsVideo as error:
            if all(map(is_video, asked_for)):
                return self._read(asked_for, options), f"{error} The video is open alone."
            raise
        except MissingOption as error:
            if error.option == "columns" and (earlier := self._as_features(present, project)):
                return earlier, f"{error.problem}, so it is read as plain features, as when it was marked."
            if error.option == "units" and project.take.length and not options.units:
                recording = self._in_marked_unit(present, project)
                return (
                    recording,
                    f"{error.problem}. Its unit is taken as “{recording.units}”; give --units to settle it.",
                )
            if as_marked := self._as_marked(present, project):
                return as_marked
            if error.option != "rate" or not any(map(is_video, missing)):
                raise
            # The keypoints had their rate from the video.
            recording = self._read(present, structs.replace(options, rate=project.take.rate))
        if missing:
            return recording, f"{missing[0].name}, which was marked together with this take, is missing."
        has_other_rows = project.take.length not in (0, len(recording))
        if has_other_rows and _has_same_files(project.take, recording):
            return self._as_marked(present, project) or (recording, "")
        return recording, ""

    def _read_together(self, files: list[Path], asked_for: list[Path], options: LoadOptions) -> Recording:
        try:
            return self._read(files, options)
        except NotOneTake as error:
            if set(files) <= set(asked_for) or isinstance(error, NotItsVideo):
                raise
            # The partner was not asked for, so "choose other files" would be no help.
            names = " and ".join(path.name for path in files)
            raise MocapError(
                f"{names} were marked together, but no longer have the same rate and frames: "
                "export them alike, or part them with `mocapsum study group --undo`."
            ) from error

    def _read(self, files: list[Path], options: LoadOptions) -> Recording:
        if self._last_read is None or self._last_read[:2] != (files, options):
            self._last_read = files, options, self._reader(files, options, self._progress)
        return self._last_read[2]


def with_fingerprint(project: Project, files: Sequence[Path], reader: Reader) -> Project:
    """The project with its take's fingerprint, if it has none and `files` still hold that very take."""
    if project.take.fingerprint is None and project.take.length:
        with suppress(MocapError):
            old = link_to(reader(files, project.options, silent))
            return structs.replace(project, take=with_fingerprint_of(old, project.take))
    return project


def _has_same_files(link: TakeLink, recording: Recording) -> bool:
    """The first projects kept no signatures."""
    return not link.signatures or link.signatures == link_to(recording).signatures


def _state_notices(take: OpenTake, has_project: bool) -> list[str]:
    project, file = take.project, take.file
    notices = []
    if file.has_recovered_work:
        notices.append(f"Work done on this computer was missing from {file.path.name}, and is brought back.")
    if not has_project and (lost := file.last_generation()):
        earlier = lost.version.project
        is_of_this_take = earlier.take.content_hash == project.take.content_hash
        if is_of_this_take and any(lane.items for lane in earlier.lanes):
            notices.append(f"This take's project is gone. To get it back, copy {lost.path} to {file.path}.")
    for lane in project.open_lanes():
        if count := outside_count(lane, project.take.length):
            notices.append(
                f"{count} of the {lane.kind} in “{lane.name}” lie outside the take; they are kept."
            )
    return notices


def _read_if_sound(path: Path) -> ProjectFile | None:
    """None if it cannot be read: another take's project must not keep this one from opening."""
    file = ProjectFile(path)
    with suppress(MocapError):
        return file if file.read() else None
    return None


def _placed_by_people(project: Project) -> set[str]:
    return {item.id for lane in project.open_lanes() if lane.role == "expert" for item in lane.items}


def _without_layout(options: LoadOptions) -> LoadOptions:
    """A layout names points, and those of one dancer's file are named otherwise in a couple."""
    return structs.replace(options, layout=None)
