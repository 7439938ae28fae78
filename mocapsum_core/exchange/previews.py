"""What an export would write, found by running its writer without letting it write."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.exporting import format_for, job_for
from mocapsum_core.exchange.job import ExportJob, Glimpse
from mocapsum_core.figures.sheet import PAPER, Box, Sheet
from mocapsum_core.project.model import Lane, Project
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.outputs import Output
from mocapsum_core.util.progress import Progress, silent
from mocapsum_core.util.table import Table

PAGE_PIXELS = 1400
"""Along a page's longer side, but for a page so tall that it would get too narrow to read."""
NARROWEST_PIXELS = 900

T = TypeVar("T")


@dataclass(frozen=True)
class Preview:
    files: Sequence[str] = ()
    """The names of all the files."""
    content: Table | Array | str = ""
    """The beginning of the first file. An array is a picture: (height, width, 3) bytes."""
    warnings: Sequence[str] = ()
    """Those that are known before anything is written."""
    refusal: str = ""
    """Why nothing would be written."""


@dataclass(frozen=True)
class _DryRun(ExportJob):
    seen: list[Table | Sheet | Array | str] = field(default_factory=list)
    """A glimpse is taken where the file would be written, while the writer still has its sources open."""

    def write_with(self, write: Callable[[Path], object], glimpse: Glimpse) -> list[Path]:
        self.seen.append(glimpse())
        return [self.path]

    def write_all(
        self,
        files: dict[Path, T],
        write: Callable[[Path, T, Progress], object],
        glimpse: Glimpse,
    ) -> list[Path]:
        self.seen.append(glimpse())
        return list(files)


def preview(
    take: Recording,
    lanes: Sequence[Lane],
    name: str,
    *,
    project: Project | None = None,
    format: str | None = None,
    start: int | None = None,
    stop: int | None = None,
    progress: Progress = silent,
    **options: object,
) -> Preview:
    """What `export` would write to a file called `name`."""
    warnings: list[str] = []
    # An empty folder, so that no file can be in the way.
    with TemporaryDirectory() as folder:
        output = Output(Path(folder, name), "preview")
        try:
            chosen = format_for(output.path, format)
            job = job_for(
                output, take, lanes, project, chosen, (start, stop), progress, warnings.append, options
            )
            dry_run = _DryRun(**vars(job))
            files = chosen.writer(dry_run)
        except MocapError as error:
            return Preview(refusal=str(error))
    (content,) = dry_run.seen
    shown = _as_pixels(content) if isinstance(content, Sheet) else content
    return Preview([path.name for path in files], shown, list(dict.fromkeys(warnings)))


def _as_pixels(sheet: Sheet) -> Array:
    from PIL import Image

    from mocapsum_core.figures.png import POINTS_PER_INCH, write_png

    on_paper = Sheet(sheet.width, sheet.height, [Box(0, 0, sheet.width, sheet.height, PAPER), *sheet.shapes])
    scale = max(PAGE_PIXELS / max(sheet.width, sheet.height), NARROWEST_PIXELS / sheet.width)
    png = io.BytesIO()
    write_png(on_paper, png, scale * POINTS_PER_INCH)
    return np.array(Image.open(png).convert("RGB"))
