"""The storyboard, the Summary and single poses, as PNG, SVG or PDF."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from mocapsum_core.cleaning.pipeline import Cleaned, clean
from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.job import ExportJob, numbered
from mocapsum_core.exchange.summaries import SummarySource, is_figure_lane, patterns_lane
from mocapsum_core.figures.fonts import missing_letters_warning
from mocapsum_core.figures.frames import FrameArtist
from mocapsum_core.figures.pose import View
from mocapsum_core.figures.sheet import PAPER, Sheet
from mocapsum_core.figures.storyboard import PAGE_HEIGHT, Storyboard
from mocapsum_core.project.model import Lane, Mark, Segment, shown_row
from mocapsum_core.util.progress import Progress, portion

POSE_HEIGHT = 288.0
TALLEST_PICTURE = 2 * PAGE_HEIGHT

Page = TypeVar("Page")


def view_of(job: ExportJob) -> View:
    options = job.options
    return View(
        dancer=options["dancer"] or "",
        follow=options["camera"] == "follow",
        behind=options["side"] == "behind",
        turn=options["turn"],
    )


def _cleaned(job: ExportJob) -> Cleaned | None:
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
        cleaned=_cleaned(job),
        columns=options["per_row"],
        title=options["title"],
        bare=options["bare"],
    )
    is_pdf = job.suffix == ".pdf"
    pages = board.pages(job.lanes, PAGE_HEIGHT if is_pdf else TALLEST_PICTURE)
    height = PAGE_HEIGHT if is_pdf and not options["bare"] else None
    return _write_pages(job, pages, lambda page: board.sheet(page, len(pages), height))


def write_summary(job: ExportJob) -> list[Path]:
    # These load the pattern models, which the other pictures need not wait for.
    from mocapsum_core.figures.summary import SummaryBoard
    from mocapsum_core.figures.summary_pages import HEIGHT, summary_pages, summary_sheet

    source = SummarySource.of(job.project, _figures_among(job))
    summary = source.summarize(job.take, portion(job.progress, 0, 0.8))
    job = replace(job, progress=portion(job.progress, 0.8, 1))
    options = job.options
    view = View(behind=options["side"] == "behind", turn=options["turn"])
    artist = FrameArtist(job.take, view, _cleaned(job))
    board = SummaryBoard(job.take, summary, artist, job.project.vocabulary)
    is_pdf = job.suffix == ".pdf"
    pages = summary_pages(board, HEIGHT if is_pdf else TALLEST_PICTURE)
    title = job.take.name if options["title"] is None else options["title"]

    def sheet_of(place: int) -> Sheet:
        number = f"{place + 1} / {len(pages)}" if len(pages) > 1 else ""
        return summary_sheet(pages[place], title, number, HEIGHT if is_pdf else 0)

    return _write_pages(job, range(len(pages)), sheet_of)


def _figures_among(job: ExportJob) -> Lane | None:
    """The patterns among the job's lanes, or else the coarsest figures, or else any segments."""
    segments = [lane for lane in job.lanes if lane.kind == "segments"]
    candidates = list(filter(is_figure_lane, segments)) or segments
    chosen = patterns_lane(segments) or min(candidates, key=lambda lane: len(lane.segments), default=None)
    if chosen and len(segments) > 1:
        job.warn(f"A summary is of one lane, and this one is of “{chosen.name}”.")
    return chosen


def _write_pages(job: ExportJob, pages: Sequence[Page], sheet_of: Callable[[Page], Sheet]) -> list[Path]:
    """One PDF, or a numbered picture for each page."""
    missing_letters: set[str] = set()

    def draw(page: Page) -> Sheet:
        sheet = sheet_of(page)
        missing_letters.update(sheet.missing_letters())
        return sheet

    def write(path: Path, page: Page, progress: Progress) -> None:
        _write_sheets(job, [draw(page)], path)

    if job.suffix == ".pdf":
        sheets = map(draw, job.each(pages, "Drawing pages"))
        written = job.write_with(lambda scratch: _write_sheets(job, sheets, scratch))
    else:
        written = job.write_all(numbered(job.path, pages), write)
    # An SVG is drawn with the fonts of whoever views it.
    if missing_letters and job.suffix != ".svg":
        job.warn(missing_letters_warning(missing_letters))
    return written


def write_poses(job: ExportJob) -> list[Path]:
    """A picture for each item, on a clear ground. A single one gets the very name that was asked for."""
    job = job.without_footfalls()
    items = job.inside()
    artist = FrameArtist(job.take, view_of(job), _cleaned(job), PAPER)

    def row_of(item: Mark | Segment) -> int:
        return job.take.clock.clamp(shown_row(item))

    # These pictures have no caption to say so.
    absences = Counter(name for item in items for name in artist.absent(row_of(item)))
    for name, count in absences.items():
        job.warn(f"{name} was not captured in {count} of the {len(items)} poses, and is left out there.")

    def write(path: Path, item: Mark | Segment, progress: Progress) -> None:
        pose = artist.shape(row_of(item), 0, 0, POSE_HEIGHT)
        _write_sheets(job, [Sheet(POSE_HEIGHT * artist.aspect, POSE_HEIGHT, [pose])], path)

    return job.write_all(job.named(items) if len(items) > 1 else {job.path: items[0]}, write)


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
