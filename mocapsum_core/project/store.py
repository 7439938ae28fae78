"""Where a project lives, and saving it there without ever overwriting another writer's work."""

import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import reduce
from pathlib import Path

from filelock import FileLock, Timeout
from msgspec import structs

from mocapsum_core.errors import MocapError
from mocapsum_core.files import write_bytes
from mocapsum_core.folders import data_folder
from mocapsum_core.project.encoding import SUFFIX, DamagedProject, decode, encode
from mocapsum_core.project.following import follow_take
from mocapsum_core.project.generations import Generations, place_key
from mocapsum_core.project.merge import descends_from, merge_projects
from mocapsum_core.project.model import Project, new_id

LOCK_SECONDS = 5
NOTE = "moved-to.txt"


class SaveFailed(MocapError):
    """`held` says whether the work is safe in the user's data folder meanwhile."""

    held = False


def is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def is_writable(folder: Path) -> bool:
    # Root may write anywhere, but a folder without write bits was meant to be left alone.
    return os.access(folder, os.W_OK) and bool(folder.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP))


def _stand_in(path: Path) -> Path:
    return data_folder() / "projects" / place_key(path.parent) / path.name


def _forwarding_note(path: Path) -> Path:
    return Generations(path).folder / NOTE


def _read_note(note: Path) -> Path | None:
    try:
        return Path(note.read_text(encoding="utf-8"))
    except OSError:
        return None


def _forward(origin: Path, project: Path) -> None:
    with suppress(OSError, MocapError):
        _forwarding_note(origin).parent.mkdir(parents=True, exist_ok=True)
        write_bytes(_forwarding_note(origin), str(project).encode())


def _clear_notes_to(vacant: Path) -> None:
    """A take whose project once lay there must not be led to the next one that does."""
    own = _forwarding_note(vacant)
    onward = _read_note(own)
    with suppress(OSError, MocapError):
        for note in own.parents[1].glob(f"*/{NOTE}"):
            if _read_note(note) == vacant:
                write_bytes(note, str(onward).encode()) if onward else note.unlink()


def _places(first_file: Path) -> list[Path]:
    """Where a take's project has been kept, in order. The last is where it is kept now."""
    first_file = first_file.absolute()
    beside = first_file if is_project(first_file) else first_file.with_name(first_file.name + SUFFIX)
    stands_in = _stand_in(beside).exists() or not (beside.exists() or is_writable(beside.parent))
    homes = [beside, _stand_in(beside)] if stands_in else [beside]
    moves: list[Path] = []
    for place in homes[::-1]:
        while (moved := _read_note(_forwarding_note(place))) and moved not in moves:
            moves.append(place := moved)
    return [*homes, *filter(Path.exists, moves)]


def project_path(first_file: Path) -> Path:
    """The project of a take, given its first file or a project. It need not exist yet."""
    return _places(first_file)[-1]


class ProjectFile:
    """One writer's view of a saved project."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self._writer = new_id()
        self._generations = Generations(self.path)
        self._seen: bytes | None = None
        self._revisions: dict[str, int] = {}
        self.has_held_work = False
        """Whether `read` brought back work that a failed save left waiting."""

    @property
    def in_data_folder(self) -> bool:
        return self.path.is_relative_to(data_folder() / "projects")

    def read(self) -> Project | None:
        """The saved project with any work that waits elsewhere; None if there is neither."""
        self._seen = self._on_disk()
        project = None if self._seen is None else decode(self._seen, self.path)
        for held in self._generations.unsaved().values():
            self.has_held_work = True
            project = _reunite(held, project) if project else held
        if project:
            project = reduce(_reunite, self._left_behind(project), project)
        self._revisions = dict(project.revisions) if project else {}
        return project

    def earlier_generation(self) -> tuple[Project, float] | None:
        return self._generations.newest()

    def restore(self) -> None:
        """Put the newest generation in place of a damaged file, which is kept beside it."""
        generation = self.earlier_generation()
        if generation is None:
            raise MocapError(f"There is no earlier generation of {self.path.name}.")
        self.set_aside()
        write_bytes(self.path, encode(generation[0], self.path))

    def set_aside(self) -> None:
        try:
            self.path.replace(self.path.with_name(f"{self.path.name}.damaged-{new_id()[:6]}"))
        except OSError as error:
            raise MocapError(f"Cannot move {self.path} aside: {error.strerror}.") from error

    def refresh(self, project: Project) -> Project | None:
        """Catch up with other writers while `project` has no unsaved edits. Returns as `save` does."""
        found = self._on_disk()
        if found == self._seen:
            return None
        with suppress(DamagedProject):
            if found is not None and descends_from(theirs := decode(found, self.path), self._base()):
                self._seen, self._revisions = found, dict(theirs.revisions)
                return follow_take(theirs, project.take)
        return self.save(project)

    def save(self, project: Project) -> Project | None:
        """Save atomically. If another writer changed the file, its changes are joined with ours.

        Returns the joined project in that case, and the caller must carry on from it.
        """
        self._revisions[self._writer] = self._revisions.get(self._writer, 0) + 1
        project = structs.replace(project, revisions=project.revisions | self._revisions)
        try:
            with self._lock():
                return self._save(project)
        except (MocapError, OSError) as error:
            failure = SaveFailed(str(error))
            failure.held = self._generations.keep_unsaved(encode(project, self.path), self._writer)
            raise failure from error

    def move_to(self, path: Path, project: Project) -> "ProjectFile":
        """Save in another place, where the take finds it from now on."""
        moved = ProjectFile(path)
        if moved.path.exists() and (other := moved.read()) and other.take.paths != project.take.paths:
            raise MocapError(f"{moved.path.name} is the project of another take: choose another name.")
        if moved.path.parent.exists() and not moved.path.exists():
            _clear_notes_to(moved.path)
        # What is there is joined with ours, unless it is an earlier state of ours.
        moved._seen, moved._revisions = None, dict(self._revisions)
        if moved.save(project):
            # The next save or refresh then brings in what was joined.
            moved._seen, moved._revisions = None, dict(self._revisions)
        _forward(self.path, moved.path)
        _forwarding_note(moved.path).unlink(missing_ok=True)
        self._drop_held()
        return moved

    def _save(self, project: Project) -> Project | None:
        if self.in_data_folder:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        if not self.path.parent.is_dir():
            raise MocapError(f"Cannot write {self.path}: its folder is gone.")
        if not is_writable(self.path.parent):
            raise MocapError(f"Cannot write {self.path}: its folder is read-only.")
        joined = None
        if (found := self._on_disk()) is not None and found != self._seen:
            try:
                base, theirs = self._base(), decode(found, self.path)
            except DamagedProject:
                self.set_aside()
            else:
                # A file changed by hand counts no more saves than before, so it is not an earlier state.
                counted = theirs.revisions not in ({}, base.revisions)
                if not (counted and descends_from(project, theirs)):
                    project = joined = _join(base, project, theirs)
        content = encode(project, self.path)
        write_bytes(self.path, content)
        self._seen, self._revisions = content, dict(project.revisions)
        self._generations.keep(content, self._writer)
        self._drop_held()
        # A project kept away from its take must still be found when that take is opened.
        for first_file in project.take.paths[:1]:
            if (usual := project_path(Path(first_file))) != self.path and not usual.exists():
                _forward(Path(first_file + SUFFIX), self.path)
        return joined

    def _left_behind(self, project: Project) -> Iterator[Project]:
        """Copies at earlier places: someone may have worked there while this one was out of reach."""
        for first_file in project.take.paths[:1]:
            *earlier, current = _places(Path(first_file))
            for place in earlier if current == self.path else ():
                with suppress(OSError, MocapError):
                    yield decode(place.read_bytes(), place)

    def _base(self) -> Project:
        return Project() if self._seen is None else decode(self._seen, self.path)

    def _drop_held(self) -> None:
        """Let go of held work that has now been saved, which need not be all of it."""
        for writer, held in self._generations.unsaved().items():
            if descends_from(Project(revisions=self._revisions), held):
                self._generations.drop_unsaved(writer)

    def _on_disk(self) -> bytes | None:
        try:
            return self.path.read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise MocapError(f"Cannot read {self.path}: {error.strerror}.") from error

    @contextmanager
    def _lock(self) -> Iterator[None]:
        with ExitStack() as stack:
            try:
                self._generations.folder.mkdir(parents=True, exist_ok=True)
                stack.enter_context(FileLock(self._generations.folder / "lock", timeout=LOCK_SECONDS))
            except Timeout as error:
                raise MocapError(f"Another program is writing {self.path.name}.") from error
            except OSError:
                # Without a data folder there is no lock, but the check against the file still holds.
                pass
            yield


def _reunite(ours: Project, theirs: Project) -> Project:
    """Two copies, with no record of where they parted."""
    if descends_from(ours, theirs):
        return ours
    return theirs if descends_from(theirs, ours) else _join(Project(), ours, theirs)


def _join(base: Project, ours: Project, theirs: Project) -> Project:
    return merge_projects(follow_take(base, ours.take), ours, follow_take(theirs, ours.take))
