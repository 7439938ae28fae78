"""Finding a take's project, and its other dancers, by what the files are and not only by their names."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import permutations
from pathlib import Path

from mocapsum_core.project import places
from mocapsum_core.project.fingerprint import file_signature, size_in
from mocapsum_core.project.headings import Saved, index_of, saved_at
from mocapsum_core.project.model import Project
from mocapsum_core.project.settings import LoadOptions

ContentHash = Callable[[tuple[Path, ...], LoadOptions], str]
"""That of the motion in some files, which it may have to read; empty if they cannot be read so."""
Renamed = tuple[Saved, tuple[Path, ...]]
"""A project that was made under other file names, and its recordings under their present ones."""

MOST_FILES_REORDERED = 3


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


class Locator:
    """Looks at each folder and file once, so make a new one to see later changes.

    Format 1 kept no signatures, so only reading a take shows whether the project under its name is its own.
    With `trust_names`, a take is read only for the sake of a project that has lost its recording.
    """

    def __init__(self, content_hash: ContentHash, trust_names: bool = False) -> None:
        self._trust_names = trust_names
        self._read_hash = content_hash
        self._hashes: dict[tuple[tuple[Path, ...], str], str] = {}
        self._index = cache(index_of)
        self._signature = cache(file_signature)
        self._files_by_size = cache(_files_by_size)
        self._orphans = cache(self._find_orphans)

    def locate(self, given: Sequence[Path]) -> Located:
        """The take that the `given` files are, or are part of."""
        groups = [files for files in self._projects_on(given).values() if set(files) >= set(given)]
        files = min(groups, key=_fullest_first, default=tuple(given))
        project = places.project_path(files[0])
        on_parts = self._projects_on(files, with_conflict_copies=True)
        copies = tuple(
            path for path in sorted(on_parts) if path != project and set(on_parts[path]) <= set(files)
        )
        if renamed := self._renamed(files, project):
            saved, files = renamed
            return Located(files, places.project_path(files[0]), saved.path, saved.files[0].exists())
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
        for path in self._files_by_size(folder).get(size_in(signature), ()):
            if self._signature(path) == signature and not self._has_own_project(path):
                return path
        return None

    def under_other_names(self, first_file: Path, content_hash: str) -> list[Saved]:
        """The projects that were made on this motion, in other files of the same folder."""
        alike = self._index(first_file.parent).by_content_hash.get(content_hash, ())
        return [
            saved
            for saved in alike
            if saved.files[0] != first_file and _is_named_after_take(saved, saved.files)
        ]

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

    def _naming(self, file: Path) -> Iterator[Saved]:
        """The projects that may have `file` among their recordings."""
        yield from self._index(file.parent).by_file_name.get(file.name, ())
        yield from (each for each in self._with_signature(file) if len(each.heading.take.paths) > 1)
        for path in (places.project_path(file), places.noted_group(file)):
            if path and (saved := saved_at(path)):
                yield saved

    def _renamed(self, files: tuple[Path, ...], own_path: Path) -> Renamed | None:
        """The project that was made on these files when they had other names, unless their own was."""
        own = saved_at(own_path)
        if own and own.heading.take.signatures[:1] == (self._signature(files[0]),):
            return None
        if own and not own.heading.take.signatures:
            if self._trust_names or not all(map(Path.exists, files)):
                return None
            if self._content_hash(files, own.heading.options) == own.heading.take.content_hash:
                return None
        for find in (self._renamed_by_signature, self._renamed_by_motion):
            found = [(saved, now) for saved, now in find(files, own_path) if saved.path != own_path]
            if found:
                return min(found, key=_likeliest_first)
        return None

    def _renamed_by_signature(self, files: tuple[Path, ...], own_path: Path) -> Iterator[Renamed]:
        signature = self._signature(files[0])
        for saved in self._with_signature(files[0]):
            old_name = saved.files[saved.heading.take.signatures.index(signature)]
            # A copy of a take that is still in its place is a take of its own.
            if self._signature(old_name) == signature or _is_conflict_copy(saved.path):
                continue
            if now := self._renamed_files(saved, files):
                yield saved, now

    def _renamed_by_motion(self, files: tuple[Path, ...], own_path: Path) -> Iterator[Renamed]:
        folder, own = files[0].parent, saved_at(own_path)
        if own is None and own_path.exists():
            # It is damaged, and must be reported rather than replaced.
            return
        orphans = {} if own and self._trust_names else self._orphans(folder)
        orders = permutations(files) if len(files) <= MOST_FILES_REORDERED else [files]
        attempts = [(order, options) for order in orders for options in orphans.get(_suffixes(order), ())]
        if not self._trust_names and self._index(folder).has_unsigned:
            attempts.append((files, own.heading.options if own else LoadOptions()))
        for order, options in attempts:
            content_hash = self._content_hash(order, options)
            for saved in self._index(folder).by_content_hash.get(content_hash, ()) if content_hash else ():
                if _suffixes(saved.files) == _suffixes(order) and self._has_lost_its_take(saved, order):
                    yield saved, order

    def _has_lost_its_take(self, saved: Saved, same_motion: Sequence[Path]) -> bool:
        """Whether a project's first file is gone or, in format 1, is now some other file."""
        if saved.is_orphan():
            return True
        present = self.files_of(saved.path, saved.heading)[0]
        is_same_file = self._signature(present) == self._signature(same_motion[0])
        return not (saved.heading.take.signatures or is_same_file)

    def _find_orphans(self, folder: Path) -> dict[tuple[str, ...], list[LoadOptions]]:
        """How the projects that have lost their takes read them, by the suffixes of their files."""
        ways: dict[tuple[str, ...], list[LoadOptions]] = defaultdict(list)
        for saved in self._index(folder).projects:
            if self._trust_names and saved.heading.take.signatures:
                continue
            if saved.is_orphan() and saved.heading.options not in ways[_suffixes(saved.files)]:
                ways[_suffixes(saved.files)].append(saved.heading.options)
        return ways

    def _renamed_files(self, saved: Saved, given: Sequence[Path]) -> tuple[Path, ...] | None:
        """A project's recordings, with the `given` files in place of those that have their signatures."""
        link = saved.heading.take
        by_signature = {self._signature(path): path for path in given}
        if not by_signature.keys() <= set(link.signatures):
            return None
        files = zip(link.signatures, self.files_of(saved.path, saved.heading), strict=False)
        return tuple(by_signature.get(signature, path) for signature, path in files)

    def _content_hash(self, files: tuple[Path, ...], options: LoadOptions) -> str:
        key = files, repr(options)
        if key not in self._hashes:
            self._hashes[key] = self._read_hash(files, options)
        return self._hashes[key]

    def _with_signature(self, file: Path) -> list[Saved]:
        index = self._index(file.parent)
        with suppress(OSError):
            if str(file.stat().st_size) in index.sizes:
                return index.by_signature.get(self._signature(file), [])
        return []

    def _has_own_project(self, file: Path) -> bool:
        """True also where that project has no signatures to go by."""
        own = saved_at(places.project_path(file))
        if own is None or own.files[0] != file:
            return False
        return own.heading.take.signatures[:1] in ((), (self._signature(file),))


def _fullest_first(group: tuple[Path, ...]) -> tuple[int, int, tuple[Path, ...]]:
    """Files that are there count first: a project left under an earlier name lists some that are not."""
    return -sum(map(Path.exists, group)), -len(group), group


def _likeliest_first(renamed: Renamed) -> tuple[bool, bool]:
    """A spare copy may be older, and so may a project that was left behind for the next take of its name."""
    saved, _ = renamed
    return not _is_named_after_take(saved, saved.files), not saved.is_orphan()


def _files_by_size(folder: Path) -> dict[str, list[Path]]:
    files = defaultdict(list)
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in sorted(entries, key=lambda each: each.name):
            # A broken link, or a sync tool's passing file, must not end the search.
            with suppress(OSError):
                files[str(entry.stat().st_size)].append(Path(entry.path))
    return files


def _suffixes(files: Iterable[Path]) -> tuple[str, ...]:
    return tuple(file.suffix.lower() for file in files)


def _is_named_after_take(saved: Saved, files: Sequence[Path]) -> bool:
    """By its first file's present name, or by that which it had when the project was saved."""
    first_files = {files[0], saved.files[0]}
    return any(places.project_path(file) == saved.path for file in first_files)


def _is_conflict_copy(path: Path) -> bool:
    """Dropbox and Nextcloud add "conflicted copy" to the name, and Syncthing "sync-conflict"."""
    return any(mark in path.name.lower() for mark in ("conflicted copy", "sync-conflict"))
