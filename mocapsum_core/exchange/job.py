"""What every reader and every writer of annotations is given, and the limits on what is read."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from msgspec import structs
from pathvalidate import sanitize_filename

from mocapsum_core.errors import MocapError
from mocapsum_core.project.model import Lane, Mark, Project, Segment
from mocapsum_core.recording import Recording, Rows, format_time
from mocapsum_core.rhythm.contacts import key_lanes
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.outputs import Output
from mocapsum_core.util.progress import Progress, in_turn, paced
from mocapsum_core.util.table import Table
from mocapsum_core.util.text import one_line

if TYPE_CHECKING:
    from mocapsum_core.figures.sheet import Sheet

MAX_BYTES = 64_000_000
MAX_ROWS = 2**20
"""Excel's own limit."""
MAX_CELLS = 8_000_000
MAX_ITEMS = 500_000
MAX_LANES = 1000
GLIMPSED_ROWS = 20

T = TypeVar("T")

Glimpse = Callable[[], "Table | Sheet | Array | str"]
"""Makes the preview of a file: its first rows, its first page, a frame as RGB bytes, or a sentence."""


def numbered(path: Path, things: Sequence[T]) -> dict[Path, T]:
    """`path` for the first thing, then `name-2`, `name-3` and so on."""
    return {
        path.with_stem(f"{path.stem}-{number}") if number > 1 else path: thing
        for number, thing in enumerate(things, 1)
    }


@dataclass(frozen=True)
class ImportJob:
    """A reader takes one of these and returns the lanes that it found."""

    path: Path
    take: Recording
    project: Project
    progress: Progress
    warnings: list[str] = field(default_factory=list)
    label_names: dict[str, str] = field(default_factory=dict)
    """The full names that the file gives, by code."""

    def each(self, things: Iterable[T]) -> Iterator[T]:
        """`things`, with a chance to cancel on the way. A reader cannot tell how far it has come."""
        for number, thing in enumerate(things):
            if number % 2000 == 0:
                self.progress(0.0, f"Reading {self.path.name}")
            yield thing

    def check_table(self, rows: int, cells: int) -> None:
        if rows > MAX_ROWS or cells > MAX_CELLS:
            raise MocapError(
                f"{self.path.name} is over the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells."
            )


@dataclass(frozen=True)
class ExportJob:
    """A writer takes one of these and returns the files that it wrote.

    A preview runs the same writer, with a job that calls the `glimpse` in place of the `write` that it is
    handed. So a writer leaves its long work to `write`.
    """

    take: Recording
    lanes: Sequence[Lane]
    """They hold nothing outside the `limit`."""
    project: Project
    options: dict[str, Any]
    """A checked value for each parameter of the format."""
    output: Output
    """Guards the files. A writer writes once, since each write takes away the files of the one before."""
    progress: Progress
    warn: Callable[[str], None]
    """Told what the format could not hold."""
    limit: Rows | None = None
    """The range that was asked for, if any was."""
    whole_lanes: Sequence[Lane] = ()
    """The `lanes` with what lies outside the `limit`."""

    @property
    def rows(self) -> Rows:
        """The start and stop of what to write."""
        return self.limit or (0, len(self.take))

    @property
    def stretch(self) -> str:
        """`rows` in words, such as "frames 61 to 180 (0:01.00 to 0:03.00)"."""
        clock = self.take.clock
        start, stop = self.rows
        begins, ends = (format_time(clock.time_at(row)) for row in self.rows)
        return f"frames {clock.frame_at(start)} to {clock.frame_at(stop - 1)} ({begins} to {ends})"

    @property
    def limited_project(self) -> Project:
        """The project, with no more than `rows` to analyse: for a writer that finds things for itself."""
        if self.limit is None:
            return self.project
        corrections = self.project.corrections
        start, stop = corrections.analysed or self.limit
        analysed = max(start, self.limit[0]), min(stop, self.limit[1])
        if analysed[0] >= analysed[1]:
            first, last = map(self.take.clock.frame_at, (start, stop - 1))
            raise MocapError(
                f"Only frames {first} to {last} of this take are set to be analysed, "
                "and the range to export lies outside them."
            )
        return structs.replace(self.project, corrections=structs.replace(corrections, analysed=analysed))

    @property
    def path(self) -> Path:
        return self.output.path

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @property
    def delimiter(self) -> str:
        return "\t" if self.suffix == ".tsv" else ","

    def each(self, things: Sequence[T], stage: str, every: int = 1) -> Iterator[T]:
        """`things`, reporting progress on the way."""
        return paced(things, self.progress, stage, every)

    def write(self, make: Callable[[], str | bytes], glimpse: Glimpse) -> list[Path]:
        """Write what `make` returns."""

        def write(scratch: Path) -> None:
            content = make()
            scratch.write_bytes(content.encode() if isinstance(content, str) else content)

        return self.write_with(write, glimpse)

    def write_with(self, write: Callable[[Path], object], glimpse: Glimpse) -> list[Path]:
        """Have `write` fill a scratch file, which then becomes the job's file."""
        with self.output.writing([self.path]) as scratch_for:
            write(scratch_for(self.path))
            self.progress(1.0, "Writing")
        return [self.path]

    def write_all(
        self,
        files: dict[Path, T],
        write: Callable[[Path, T, Progress], object],
        glimpse: Glimpse,
    ) -> list[Path]:
        """Write a file for each thing. None takes its place until all are whole."""
        with self.output.writing(files) as scratch_for:
            for number, (path, progress) in enumerate(in_turn(list(files), self.progress), 1):
                progress(0.0, f"Writing file {number} of {len(files)}")
                write(scratch_for(path), files[path], progress)
            self.progress(1.0, "Writing")
        return list(files)

    def named(self, items: Sequence[Mark | Segment]) -> dict[Path, Mark | Segment]:
        """A file beside the job's for each item, as `name_07_label`."""
        digits = len(str(len(items)))
        files = {}
        for number, item in enumerate(items, 1):
            label = sanitize_filename(f"_{one_line(item.label)[:24]}", "_").replace(" ", "-")
            files[self.path.with_stem(f"{self.path.stem}_{number:0{digits}}{label.rstrip('._')}")] = item
        return files

    def beginning(self, most: int = GLIMPSED_ROWS) -> "ExportJob":
        """With only the first items of each lane, for a glimpse."""
        firsts = [lane.with_items(lane.standing()[:most]) for lane in self.lanes]
        return replace(
            self, lanes=[structs.replace(lane, substates=lane.substates[:most]) for lane in firsts]
        )

    def without_footfalls(self) -> "ExportJob":
        """For a format of key poses, among which a pose at every footfall would drown the others."""
        lanes = key_lanes(self.lanes)
        for lane in self.lanes:
            if lane not in lanes:
                self.warn(f"The footfalls of “{lane.name}” are left out. For their poses, export it alone.")
        return replace(self, lanes=lanes)

    def inside(self, kind: Literal["marks", "segments"] | None = None) -> list[Mark | Segment]:
        """The standing items that lie in the take, in order of time. Warns of the others."""
        items = [item for lane in self.lanes if kind in (None, lane.kind) for item in lane.standing()]
        inside = [item for item in items if item.stop > 0 and item.start < len(self.take)]
        what = kind or "marks or segments"
        if not inside:
            raise MocapError(f"There are no {what} inside the {'range' if self.limit else 'take'} to export.")
        if len(inside) < len(items):
            self.warn(f"{len(items) - len(inside)} {what} lie outside the take and are left out.")
        return sorted(inside, key=lambda item: item.start)
