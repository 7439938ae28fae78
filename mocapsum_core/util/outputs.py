"""The guard on every file that a user names as an output.

An output replaces only an empty file, or what the same command made of the same take under the same name,
while nobody has changed it. For that, each output leaves a record of its files' digests.
"""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from hashlib import file_digest
from pathlib import Path

import msgspec
import xxhash
from msgspec import Struct

from mocapsum_core.errors import MocapError
from mocapsum_core.util.files import atomic_path, make_folder, write_bytes
from mocapsum_core.util.folders import data_folder

Force = bool | Collection[Path]
"""Whether files that are in the way may be replaced, or which of them."""


class InTheWay(MocapError):
    """Writing would destroy `paths`, unless it is forced."""

    def __init__(self, paths: Sequence[Path]) -> None:
        super().__init__(paths)
        self.paths = paths

    def __str__(self) -> str:
        others = f" (and {len(self.paths) - 1} more)" if len(self.paths) > 1 else ""
        return (
            f"{self.paths[0]}{others} already exists, and is not this command's own untouched output: "
            "choose another name, or replace it with --force."
        )


class _File(Struct, frozen=True):
    name: str
    digest: str


class _Record(Struct):
    files: list[_File] = []
    holds_annotations: bool = False


@dataclass(frozen=True)
class Output:
    """The file that a user named, with any pages or other files that are written beside it."""

    path: Path
    command: str
    """What writes it. Its settings are no part of this, so a run with other settings is the same command."""
    made_from: Sequence[Path] = ()
    """The take's files, or the study's folder."""
    inputs: Sequence[Path] = ()
    """Never replaced or removed, even by force."""
    force: Force = False
    holds_annotations: bool = False
    """Whether it holds people's own marks. Such an output never gives way to one that holds none."""
    is_in_use: Callable[[Path], bool] | None = None
    """Finds the files of an earlier run on which other work has come to rest."""
    records: Path | None = None
    """A folder that moves with the output, and keeps its record as well as the user's data folder."""

    def check(self, paths: Iterable[Path] | None = None) -> None:
        """Raise unless `paths`, by default the named file, may be written. Call it before long work."""
        paths = [self.path] if paths is None else list(paths)
        earlier = self._earlier_files()
        try:
            for path in paths:
                refuse_to_overwrite(path, self.inputs)
                if path.is_dir():
                    raise MocapError(f"Cannot write {path}: it is a folder.")
            in_the_way = [path for path in paths if not self._may_replace(path, earlier)]
        except OSError as error:
            raise MocapError(f"Cannot write {error.filename}: {error.strerror}.") from error
        if in_the_way:
            raise InTheWay(in_the_way)

    def check_folder(self) -> None:
        """Raise if the folder to write into is missing, which writing would find only after the work."""
        if not os.path.isdir(self.path.parent):  # noqa: PTH112 (`Path.is_dir` raises for too long a name)
            raise MocapError(f"Cannot write {self.path}: there is no folder {self.path.parent}.")

    def is_untouched(self) -> bool:
        """Whether the named file is just as an earlier run of this command left it."""
        return self._is_among(self.path, self._earlier_files())

    def write(self, content: bytes) -> None:
        self.write_with(lambda scratch: scratch.write_bytes(content))

    def write_with(self, write: Callable[[Path], object]) -> None:
        """Have `write` fill a scratch file, which then becomes the named file."""
        with self.writing([self.path]) as scratch_for:
            write(scratch_for(self.path))

    @contextmanager
    def writing(self, paths: Collection[Path]) -> Iterator[Callable[[Path], Path]]:
        """Yield a function that gives the scratch file to fill for each of `paths`, which share a folder.

        None takes its place until all are whole. What else an earlier run wrote is then taken away.
        """
        self.check(paths)
        scratches: dict[Path, Path] = {}
        with ExitStack() as pending:

            def scratch_for(path: Path) -> Path:
                scratches[path] = pending.enter_context(atomic_path(path))
                return scratches[path]

            yield scratch_for
            # Someone may have saved a file there in the meantime.
            self.check(paths)
            written = [_File(path.name, _digest(scratch)) for path, scratch in scratches.items()]
            # Before the new files land: where names ignore case, a leftover may share a name with one.
            remaining = self._remove_leftovers({path.name for path in paths})
            # The earlier files stay on record too, in case only some of them can be replaced.
            self._keep_record([*remaining, *written])

    def adopt(self, paths: Iterable[Path]) -> None:
        """Count `paths` as written by an earlier run, if that run kept no record."""
        if not any(map(Path.exists, self._record_paths())):
            with suppress(OSError):
                self._keep_record([_File(path.name, _digest(path)) for path in paths])

    def _may_replace(self, path: Path, earlier: Collection[_File]) -> bool:
        forced = self.force if isinstance(self.force, bool) else path in self.force
        if forced or not path.exists() or path.stat().st_size == 0:
            return True
        return self._is_among(path, earlier)

    def _is_among(self, path: Path, files: Collection[_File]) -> bool:
        digests = {file.digest for file in files if file.name.casefold() == path.name.casefold()}
        try:
            is_untouched = bool(digests) and _digest(path) in digests
        except OSError:
            return False
        return is_untouched and not (self.is_in_use and self.is_in_use(path))

    def _remove_leftovers(self, wanted: Collection[str]) -> list[_File]:
        """Remove the untouched files of an earlier run, but for `wanted`. Returns those still there."""
        remaining = []
        for file in self._earlier_files():
            path = self.path.with_name(file.name)
            if not self._is_among(path, [file]):
                continue
            if file.name not in wanted:
                with suppress(OSError, MocapError):
                    refuse_to_overwrite(path, self.inputs)
                    path.unlink()
            if path.exists():
                remaining.append(file)
        return remaining

    def _earlier_files(self) -> list[_File]:
        files = []
        for record in map(_read_record, self._record_paths()):
            if self.holds_annotations or not record.holds_annotations:
                files += record.files
        # A record in a results folder may come from anyone, so it must not be able to name a path.
        return [file for file in dict.fromkeys(files) if file.name and Path(file.name).name == file.name]

    def _keep_record(self, files: list[_File]) -> None:
        record = _Record(list(dict.fromkeys(files)), self.holds_annotations)
        for path in self._record_paths():
            # Without a record the output is still good; the next run only needs to be forced.
            with suppress(MocapError, UnicodeEncodeError):
                make_folder(path.parent)
                write_bytes(path, msgspec.json.encode(record))

    def _record_paths(self) -> list[Path]:
        places = {data_folder(): self.path.parent.resolve() / self.path.name}
        if self.records:
            places[self.records] = self.path.relative_to(self.records.parent)
        sources = sorted(path.resolve().as_posix() for path in self.made_from)
        paths = []
        for folder, place in places.items():
            key = xxhash.xxh3_128_hexdigest(ascii((place.as_posix(), self.command, sources)).encode())
            paths.append(folder / "outputs" / f"{key}.json")
        return paths


def refuse_to_overwrite(target: Path, inputs: Iterable[Path]) -> None:
    for source in inputs:
        # A file that is missing, or whose name the system refuses, is no input.
        with suppress(OSError):
            if target.samefile(source):
                raise MocapError(f"{target} is an input and is never overwritten: choose another name.")


def _read_record(path: Path) -> _Record:
    try:
        return msgspec.json.decode(path.read_bytes(), type=_Record)
    except (OSError, ValueError, msgspec.DecodeError):
        return _Record()


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()
