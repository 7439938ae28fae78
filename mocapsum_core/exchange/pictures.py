"""The storyboard and single poses, as PNG, SVG or PDF."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from mocapsum_core.cleaning.pipeline import Cleaned, clean
from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.job import ExportJob, numbered
from mocapsum_core.figures.fonts import missing_letters_warning
from mocapsum_core.figures.frames import FrameArtist
from mocapsum_core.figures.pose import View
from mocapsum_core.figures.sheet import PAPER, Sheet
from mocapsum_core.figures.storyboard import PAGE_HEIGHT, Storyboard
from mocapsum_core.project.model import Mark, Segment, shown_row
from mocapsum_core.util.progress import Progress

POSE_HEIGHT = 288.0
TALLEST_PICTURE = 2 * PAGE_HEIGHT

Page = TypeVar("Page")


def view_of(job: ExportJob) -> View:
    """From those of the options that the format has."""
    options = job.options
    return View(
        dancer=options.get("dancer") or "",
        follow=options.get("camera") == "follow",
        behind=options["side"] == "behind",
        turn=options["turn"],
        mirrored=options["side"] == "mirror",
    )


def cleaned_of(job: ExportJob) -> Cleaned | None:
    if not job.options["cleaned"] or job.take.kind != "points":
        return None
    return clean(job.take, job.project.corrections, job.progress)


def write_storyboard(job: ExportJob) -> list[Path]:
    job = job.without_footfalls()
    if not any(lane.standing() for lane in job.lanes):
        raise MocapError("There are no marks or segments to draw.")
    options = job.options
    board = Storyboard(
        job.take,
        job.project,
        view_of(job),
        cleaned=cleaned_of(job),
        columns=options["per_row"],
        title=options["title"],
        bare=options["bare"],
    )
    is_pdf = job.suffix == ".pdf"
    pages = board.pages(job.lanes, PAGE_HEIGHT if is_pdf else TALLEST_PICTURE, job.progress)
    height = PAGE_HEIGHT if is_pdf and not options["bare"] else None
    return write_pages(job, pages, lambda page: board.sheet(page, len(pages), height))


def write_pages(job: ExportJob, pages: Sequence[Page], sheet_of: Callable[[Page], Sheet]) -> list[Path]:
    """One PDF, or a numbered picture for each page."""
    missing_letters: set[str] = set()

    def draw(page: Page) -> Sheet:
        sheet = sheet_of(page)
        missing_letters.update(sheet.missing_letters())
        return sheet

    def write(path: Path, page: Page, progress: Progress) -> None:
        _write_sheets(job, [draw(page)], path)

    def glimpse() -> Sheet:
        return draw(pages[0])

    if job.suffix == ".pdf":
        sheets = map(draw, job.each(pages, "Drawing pages"))
        written = job.write_with(lambda scratch: _write_sheets(job, sheets, scratch), glimpse)
    else:
        written = job.write_all(numbered(job.path, pages), write, glimpse)
    # An SVG is drawn with the fonts of whoever views it.
    if missing_letters and job.suffix != ".svg":
        job.warn(missing_letters_warning(missing_letters))
    return written


def write_poses(job: ExportJob) -> list[Path]:
    """A picture for each item, on a clear ground. A single one gets the very name that was asked for."""
    job = job.without_footfalls()
    items = job.inside()
    artist = FrameArtist(job.take, view_of(job), cleaned_of(job), PAPER)

    def row_of(item: Mark | Segment) -> int:
        return job.take.clock.clamp(shown_row(item))

    # These pictures have no caption to say so.
    absences = Counter(name for item in items for name in artist.absent(row_of(item)))
    for name, count in absences.items():
        job.warn(f"{name} was not captured in {count} of the {len(items)} poses, and is left out there.")

    def sheet_of(item: Mark | Segment) -> Sheet:
        pose = artist.shape(row_of(item), 0, 0, POSE_HEIGHT)
        return Sheet(POSE_HEIGHT * artist.aspect, POSE_HEIGHT, [pose])

    def write(path: Path, item: Mark | Segment, progress: Progress) -> None:
        _write_sheets(job, [sheet_of(item)], path)

    files = job.named(items) if len(items) > 1 else {job.path: items[0]}
    return job.write_all(files, write, lambda: sheet_of(items[0]))


def _write_sheets(job: ExportJob, sheets: Iterable[Sheet], path: Path) -> None:
    """Only a PDF takes more than one."""
    if job.suffix == ".pdf":
        from mocapsum_core.figures.pdf import write_pdf

        with path.open("wb") as file:
            write_pdf(sheets, file, job.take.name)
    elif job.suffix == ".png":
        from mocapsum_core.figures.png import write_png

        write_png(next(iter(sheets)), path, job.options["dpi"])
    else:
        from mocapsum_core.figures.svg import as_svg

        path.write_bytes(as_svg(next(iter(sheets))).encode())
