"""Finding a take's project, and its other dancers, by what the files are and not only by their names."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from mocapsum_core.errors import MocapError
from mocapsum_core.project import places
from mocapsum_core.project.encoding import SUFFIX, decode_heading, read_bytes
from mocapsum_core.project.fingerprint import file_signature, size_in
from mocapsum_core.project.model import Project

Recognise = Callable[[Sequence[Path], Project], bool]
"""Whether some files hold the motion that a project was made on. This may have to read them."""


@dataclass(frozen=True)
class Located:
    files: tuple[Path, ...]
    """All the take's files, in its project's order. A partner's may be missing."""
    project: Path
    """Where its project is saved. It need not exist yet."""
    renamed_from: Path | None = None
    """Its project under an earlier name."""
    keep_old: bool = False
    """Whether a recording still bears that earlier name."""
    copies: tuple[Path, ...] = ()
    """Other projects with marks on it: those of its dancers apart, and sync tools' conflict copies."""


@dataclass(frozen=True)
class _Saved:
    """A saved project, without its lanes."""

    path: Path
    heading: Project


@dataclass
class _Folder:
    """The projects of one folder, indexed so that a study of many takes looks at each only once."""

    by_file_name: dict[str, list[_Saved]] = field(default_factory=lambda: defaultdict(list))
    by_size: dict[str, list[_Saved]] = field(default_factory=lambda: defaultdict(list))
    orphans: list[_Saved] = field(default_factory=list)
    """Those whose first file is no longer under its name."""


class Locator:
    """Looks at each folder once, so make a new one to see later changes."""

    def __init__(self, recognise: Recognise) -> None:
        self._recognise = recognise
        self._folders: dict[Path, _Folder] = {}
        self._signatures: dict[Path, str] = {}

    def locate(self, given: Sequence[Path]) -> Located:
        """The take that the `given` files are, or are part of."""
        groups = [files for files in self._projects_on(given).values() if set(files) >= set(given)]
        files = min(groups, key=lambda group: (-len(group), group), default=tuple(given))
        project = places.project_path(files[0])
        on_parts = self._projects_on(files, with_conflict_copies=True)
        copies = tuple(
            path for path in sorted(on_parts) if path != project and set(on_parts[path]) <= set(files)
        )
        if not self._was_made_on(_saved(project), files) and (renamed := self._renamed(files, project)):
            keep_old = Path(renamed.heading.take.paths[0]).exists()
            files = self._renamed_files(renamed, files) or files
            return Located(files, places.project_path(files[0]), renamed.path, keep_old)
        return Located(files, project, copies=copies)

    def files_of(self, project_file: Path, project: Project) -> tuple[Path, ...]:
        """Where a project's recordings are now. One that cannot be found keeps its saved path."""
        link, found = project.take, []
        for number, saved_path in enumerate(map(Path, link.paths)):
            candidates = [saved_path, project_file.with_name(saved_path.name)]
            if number == 0 and project_file.with_suffix("") not in map(Path, link.paths):
                # The take and its project were renamed, or copied, together.
                candidates.insert(0, project_file.with_suffix(""))
            existing = (path for path in candidates if path.suffix == saved_path.suffix and path.exists())
            signature = link.signatures[number] if number < len(link.signatures) else ""
            found.append(next(existing, None) or self.file_with(signature, saved_path.parent) or saved_path)
        return tuple(found)

    def file_with(self, signature: str, folder: Path) -> Path | None:
        """The file in `folder` that has a signature, and no project of its own that was made on it."""
        with suppress(OSError), os.scandir(folder) as entries:
            alike = [Path(each.path) for each in entries if str(each.stat().st_size) == size_in(signature)]
            for path in sorted(alike):
                if self._signature(path) == signature and not self._has_own_project(path):
                    return path
        return None

    def _projects_on(
        self, files: Sequence[Path], with_conflict_copies: bool = False
    ) -> dict[Path, tuple[Path, ...]]:
        """The projects that have one of `files` among their recordings, each with all its recordings.

        A spare copy that someone has put under another name does not count.
        """
        found = {}
        for saved in (each for path in files for each in self._naming(path)):
            linked = self.files_of(saved.path, saved.heading)
            counts = _is_named_after_take(saved, linked) or (
                with_conflict_copies and _is_conflict_copy(saved.path)
            )
            if counts and not set(linked).isdisjoint(files):
                found[saved.path] = linked
        return found

    def _naming(self, file: Path) -> Iterator[_Saved]:
        """The projects that may have `file` among their recordings."""
        folder = self._folder(file.parent)
        yield from folder.by_file_name.get(file.name, ())
        yield from (each for each in self._with_signature(file) if len(each.heading.take.paths) > 1)
        for path in (places.project_path(file), places.noted_group(file)):
            if path and (saved := _saved(path)):
                yield saved

    def _renamed(self, files: Sequence[Path], own: Path) -> _Saved | None:
        """The project that was made on these files when they had other names."""
        for saved in self._with_signature(files[0]):
            link = saved.heading.take
            old_name = Path(link.paths[link.signatures.index(self._signature(files[0]))])
            # A copy of a take that is still in its place is a take of its own.
            is_copy = self._signature(old_name) == self._signature(files[0])
            is_other = saved.path != own and not _is_conflict_copy(saved.path)
            if is_other and not is_copy and self._renamed_files(saved, files):
                return saved
        for saved in () if own.exists() else self._folder(files[0].parent).orphans:
            suffixes = [Path(path).suffix.lower() for path in saved.heading.take.paths]
            if suffixes == [path.suffix.lower() for path in files] and self._recognise(files, saved.heading):
                return saved
        return None

    def _renamed_files(self, saved: _Saved, given: Sequence[Path]) -> tuple[Path, ...] | None:
        """A project's recordings, with the `given` files in place of those that have their signatures."""
        link = saved.heading.take
        by_signature = {self._signature(path): path for path in given}
        if not by_signature.keys() <= set(link.signatures):
            return None
        files = zip(link.signatures, self.files_of(saved.path, saved.heading), strict=False)
        return tuple(by_signature.get(signature, path) for signature, path in files)

    def _with_signature(self, file: Path) -> list[_Saved]:
        try:
            alike = self._folder(file.parent).by_size.get(str(file.stat().st_size), ())
        except OSError:
            return []
        return [each for each in alike if self._signature(file) in each.heading.take.signatures]

    def _was_made_on(self, saved: _Saved | None, files: Sequence[Path]) -> bool:
        """True also where the project has no signatures to go by."""
        signatures = saved.heading.take.signatures if saved else ()
        return saved is not None and (not signatures or signatures[0] == self._signature(files[0]))

    def _has_own_project(self, file: Path) -> bool:
        own = _saved(places.project_path(file))
        return (
            own is not None and own.heading.take.paths[:1] == (str(file),) and self._was_made_on(own, [file])
        )

    def _signature(self, file: Path) -> str:
        if file not in self._signatures:
            self._signatures[file] = file_signature(file)
        return self._signatures[file]

    def _folder(self, folder: Path) -> _Folder:
        if folder not in self._folders:
            index = self._folders[folder] = _Folder()
            for saved in filter(None, map(_saved, _projects_of(folder))):
                link = saved.heading.take
                for path in link.paths:
                    index.by_file_name[Path(path).name].append(saved)
                for size in dict.fromkeys(map(size_in, link.signatures)):
                    index.by_size[size].append(saved)
                if link.paths and not (Path(link.paths[0]).exists() or saved.path.with_suffix("").exists()):
                    index.orphans.append(saved)
        return self._folders[folder]


def _projects_of(folder: Path) -> Iterator[Path]:
    for place in (folder, places.stand_in_folder(folder)):
        with suppress(OSError):
            names = sorted(name for name in os.listdir(place) if not name.startswith("."))  # noqa: PTH208
            yield from (place / name for name in names if name.lower().endswith(SUFFIX))


def _is_named_after_take(saved: _Saved, files: Sequence[Path]) -> bool:
    """By its first file's present name, or by that which it had when the project was saved."""
    first_files = {files[0], Path(saved.heading.take.paths[0])}
    return any(places.project_path(file) == saved.path for file in first_files)


def _is_conflict_copy(path: Path) -> bool:
    """Dropbox and Nextcloud add "conflicted copy" to the name, and Syncthing "sync-conflict"."""
    return any(mark in path.name.lower() for mark in ("conflicted copy", "sync-conflict"))


def _saved(path: Path) -> _Saved | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return _read_heading(path, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(maxsize=8192)
def _read_heading(path: Path, state: tuple[int, ...]) -> _Saved | None:
    """Remembered for as long as the file's `state` is the same. A damaged project names no take."""
    with suppress(MocapError):
        heading = decode_heading(read_bytes(path) or b"", path)
        if heading.take.paths and len(heading.take.signatures) in (0, len(heading.take.paths)):
            return _Saved(path, heading)
    return None
