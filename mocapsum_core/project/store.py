"""Saving a project without ever overwriting another writer's work."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout
from msgspec import structs

from mocapsum_core.errors import MocapError
from mocapsum_core.project import places
from mocapsum_core.project.encoding import DamagedProject, decode, encode, read_bytes
from mocapsum_core.project.following import follow_take
from mocapsum_core.project.generations import Generation, Generations
from mocapsum_core.project.linking import are_exports_of_one_take, with_fingerprint_of
from mocapsum_core.project.merge import merge, merge_edits
from mocapsum_core.project.model import Project, TakeLink, new_id
from mocapsum_core.project.versions import Version
from mocapsum_core.util.files import is_writable, write_bytes
from mocapsum_core.util.folders import data_folder
from mocapsum_core.util.names import same_name

LOCK_SECONDS = 5


class SaveFailed(MocapError):
    """`held` says whether the work is safe in the user's data folder meanwhile."""

    held = False


@dataclass(frozen=True)
class _Takeover:
    """What the first save must do for a take whose project lies under another name."""

    displaced: bytes | None
    """Another take's project, which has this take's name."""
    superseded: Path | None
    """The take's own project under its old name, which no other recording needs."""


class ProjectFile:
    """One writer's view of a saved project."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.version = Version()
        """The state that the caller's project goes on from: as it was last read, saved or joined."""
        self.has_recovered_work = False
        """Whether `read` brought back work that the file lacks, from the user's data folder."""
        self._writer = new_id()
        self._generations = Generations(self.path)
        self._content: bytes | None = None
        self._stored: Version | None = None
        self._takeover: _Takeover | None = None

    @property
    def in_data_folder(self) -> bool:
        return self.path.is_relative_to(data_folder() / "projects")

    def read(self) -> Project | None:
        """The saved project with any work that waits elsewhere; None if there is neither."""
        content = read_bytes(self.path)
        last = None if content is None else self._last_saved_here(unless=content)
        stored = None if content is None else decode(content, self.path, known=last)
        self._content, self._stored = content, stored

        waiting = list(self._generations.unsaved().values())
        if stored and last and _belong_together(stored, last):
            waiting.append(last)
        version = stored
        for other in waiting:
            version = _joined(version, other) if version else other
        self.has_recovered_work = _lacks_work(stored, version)
        if version is None:
            return None
        if last:
            version = version.on_take(with_fingerprint_of(last.project.take, version.project.take))
        for other in self._left_behind(version.project):
            version = _joined(version, other)
        self.version = version
        return version.project.snapshot()

    def take_over(self, source: Path | None, supersede: bool) -> Project | None:
        """In place of `read`: start from the project at `source`, or from nothing.

        Whatever bears this file's name belongs to another take, and is renamed at the first save.
        With `supersede`, `source` is then removed.
        """
        self._takeover = _Takeover(read_bytes(self.path), source if supersede else None)
        self.version, self._content, self._stored, self.has_recovered_work = Version(), None, None, False
        if source is None:
            return None
        other = ProjectFile(source)
        project = other.read()
        self.version = other.version
        return project

    def join(self, project: Project, other: Version, other_first: bool = False) -> Project:
        """`project` with the changes of another copy, which the caller must carry on from.

        Nothing is written. In a clash the first keeps its place: `project`, unless `other_first` is given.
        """
        ours, theirs = self.version.edited_to(project, self._writer), other.on_take(project.take)
        self.version = merge(theirs, ours) if other_first else merge(ours, theirs)
        return self.version.project.snapshot()

    def remember(self, take: TakeLink) -> None:
        """Make a generation of the state just read, which may have been saved on another computer."""
        if self._stored is None:
            return
        version = self.version.on_take(with_fingerprint_of(take, self.version.project.take))
        with suppress(OSError, MocapError), self._lock():
            content = self._content if version is self._stored else encode(version, self.path)
            last = self._generations.last()
            is_known = last is not None and last.read_bytes() == content
            if content and not is_known and read_bytes(self.path) == self._content:
                self._generations.keep(content, self._writer)

    def last_generation(self) -> Generation | None:
        """The last state that this computer knew in this place, and can still read."""
        return self._generations.last_readable()

    def restore(self) -> None:
        """Put the last generation in place of a damaged file, which is kept beside it."""
        generation = self.last_generation()
        if generation is None:
            raise MocapError(f"There is no earlier generation of {self.path.name}.")
        self.set_aside()
        write_bytes(self.path, encode(generation.version, self.path))

    def set_aside(self) -> None:
        self._rename(self.path.with_name(f"{self.path.name}.damaged-{new_id()[:6]}"))

    def refresh(self, project: Project) -> Project | None:
        """Catch up with other writers, writing only if their file lacks our work. Returns as `save` does.

        All that is unsaved in `project` must be what the take brought along on opening, such as its
        folder's labels and the lanes of its annotation files. After an edit, call `save`.
        """
        content = read_bytes(self.path)
        if content == self._content or (self._takeover and content == self._takeover.displaced):
            return None
        with suppress(DamagedProject):
            theirs = None if content is None else decode(content, self.path, known=self._stored)
            if theirs and theirs.ancestry.descends_from(self.version.ancestry):
                base = self.version.project
                self._content, self._stored, self._takeover = content, theirs, None
                self.version = theirs
                self.remember(project.take)
                self.version = theirs.on_take(_with_partners(project.take, theirs.project.take))
                ours = _without_lanes_saved_by(theirs.project, project, base)
                joined = merge_edits(base, ours, self.version.project)
                return follow_take(joined, self.version.project.take)
        return self.save(project)

    def save(self, project: Project) -> Project | None:
        """Save atomically. If another writer changed the file, its changes are joined with ours.

        Returns the joined project in that case, and the caller must carry on from it.
        """
        ours = self.version.edited_to(project, self._writer)
        content = encode(ours, self.path)
        self.version = ours
        try:
            with self._lock():
                return self._save(content)
        except (MocapError, OSError) as error:
            failure = SaveFailed(str(error))
            failure.held = self._generations.keep_unsaved(content, self._writer)
            raise failure from error

    def move_to(self, path: Path, project: Project) -> "ProjectFile":
        """Save in another place, where the take finds it from now on."""
        moved = ProjectFile(path)
        if moved.path.exists() and (other := moved.read()) and other.take.paths != project.take.paths:
            raise MocapError(f"{moved.path.name} is the project of another take: choose another name.")
        if moved.path.parent.exists() and not moved.path.exists():
            places.clear_notes_to(moved.path)
        self.version = ours = self.version.edited_to(project, self._writer)
        moved.version, moved._content = ours, None
        if moved.save(project):
            # The caller still has its own project, so the next save or refresh brings in what was joined.
            moved.version, moved._content, moved._writer = ours, None, new_id()
        places.note_move(self.path, moved.path)
        self._drop_held()
        return moved

    def _save(self, content: bytes) -> Project | None:
        if self.in_data_folder:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        if not self.path.parent.is_dir():
            raise MocapError(f"Cannot write {self.path}: its folder is gone.")
        if not is_writable(self.path.parent):
            raise MocapError(f"Cannot write {self.path}: its folder is read-only.")
        self._make_room()

        ours = version = self.version
        for theirs in self._saved_by_others():
            if not version.ancestry.descends_from(theirs.ancestry):
                link = _with_partners(version.project.take, theirs.project.take)
                version = merge(version.on_take(link), theirs.on_take(link))
        if version is not ours:
            content = encode(version, self.path)
        write_bytes(self.path, content)
        self._content, self._stored, self.version = content, version, version

        self._generations.keep(content, self._writer)
        self._drop_held()
        self._leave_directions(version.project.take)
        return None if version is ours else version.project.snapshot()

    def _saved_by_others(self) -> Iterator[Version]:
        content = read_bytes(self.path)
        if content is None:
            return
        if content != self._content:
            try:
                yield decode(content, self.path, known=self._stored)
            except DamagedProject:
                self.set_aside()
        # Another window's save may have been replaced by an older copy before we saw it.
        last = self._last_saved_here(unless=self._content)
        if last and _belong_together(self.version, last):
            yield last

    def _make_room(self) -> None:
        if self._takeover and self._takeover.displaced and read_bytes(self.path) == self._takeover.displaced:
            names = (self.path.with_stem(f"{self.path.stem} (earlier {number})") for number in count(1))
            self._rename(next(name for name in names if not name.exists()))

    def _leave_directions(self, take: TakeLink) -> None:
        """Make sure that each of the take's files leads here."""
        if self._takeover and self._takeover.superseded:
            self._remove_if_held(self._takeover.superseded)
        self._takeover = None
        if not take.paths:
            return
        first, *partners = map(Path, take.paths)
        usual = places.project_path(first)
        if usual != self.path and not usual.exists():
            places.note_move(places.project_beside(first), self.path)
        if places.project_path(first) == self.path:
            for partner in partners:
                if partner.parent != self.path.parent:
                    places.note_partner(partner, self.path)

    def _remove_if_held(self, other: Path) -> None:
        with suppress(OSError, MocapError):
            if self.version.ancestry.descends_from(decode(other.read_bytes(), other).ancestry):
                other.unlink()
                Generations(other).start_afresh()

    def _last_saved_here(self, unless: bytes | None) -> Version | None:
        """None also if its bytes are `unless`, which spares decoding them twice."""
        with suppress(OSError, MocapError):
            if (path := self._generations.last()) and (content := path.read_bytes()) != unless:
                return decode(content, self.path)
        return None

    def _left_behind(self, project: Project) -> Iterator[Version]:
        """Copies at earlier places: someone may have worked there while this one was out of reach."""
        if not project.take.paths:
            return
        *earlier, current = places.places_of(Path(project.take.paths[0]))
        if current == self.path:
            for place in earlier:
                with suppress(OSError, MocapError):
                    yield decode(place.read_bytes(), place)

    def _drop_held(self) -> None:
        """Let go of held work that has now been saved, which need not be all of it."""
        for writer, held in self._generations.unsaved().items():
            if self.version.ancestry.descends_from(held.ancestry):
                self._generations.drop_unsaved(writer)

    def _rename(self, target: Path) -> None:
        try:
            self.path.replace(target)
        except OSError as error:
            raise MocapError(f"Cannot move {self.path} aside: {error.strerror}.") from error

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


def _joined(first: Version, second: Version) -> Version:
    if first.ancestry.descends_from(second.ancestry):
        return first
    return second if second.ancestry.descends_from(first.ancestry) else merge(first, second)


def _without_lanes_saved_by(theirs: Project, ours: Project, base: Project) -> Project:
    """Both writers may have brought along the same lane, and theirs may have been corrected since."""
    saved_ids = {lane.id for lane in (*base.lanes, *theirs.lanes)}
    their_names = {(lane.name, lane.kind, lane.author) for lane in theirs.lanes}
    lanes = [
        lane
        for lane in ours.lanes
        if lane.id in saved_ids or (lane.name, lane.kind, lane.author) not in their_names
    ]
    return structs.replace(ours, lanes=lanes)


def _lacks_work(stored: Version | None, version: Version | None) -> bool:
    if stored is None or version is None:
        return version is not None
    return not stored.ancestry.descends_from(version.ancestry)


def _belong_together(first: Version, second: Version) -> bool:
    """Whether two states that lay in one place are of one take, and not two people's packs of it."""
    packs = first.project.pack, second.project.pack
    if packs[0] and packs[1] and not same_name(packs[0].annotator, packs[1].annotator):
        return False
    return first.ancestry.is_related_to(second.ancestry) or are_exports_of_one_take(
        first.project.take, second.project.take
    )


def _with_partners(ours: TakeLink, theirs: TakeLink) -> TakeLink:
    """Our link, unless another writer has given the take more dancers."""
    return theirs if ours.paths and set(ours.paths) < set(theirs.paths) else ours
