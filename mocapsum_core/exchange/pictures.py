"""The storyboard and single poses, as PNG, SVG or PDF."""

from collections.abc import Iterable
from pathlib import Path

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.job import ExportJob
from mocapsum_core.figures.frames import FrameArtist
from mocapsum_core.figures.pose import View
from mocapsum_core.figures.sheet import PAPER, Sheet
from mocapsum_core.figures.standing_for import shown_row
from mocapsum_core.figures.storyboard import PAGE_HEIGHT, Page, Storyboard
from mocapsum_core.progress import Progress
from mocapsum_core.project.model import Mark, Segment

POSE_HEIGHT = 288.0
TALLEST_PICTURE = 2 * PAGE_HEIGHT


def view_of(job: ExportJob) -> View:
    options = job.options
    return View(
        options["dancer"] or "", options["camera"] == "follow", options["side"] == "behind", options["turn"]
    )


def write_storyboard(job: ExportJob) -> list[Path]:
    if not any(lane.standing() for lane in job.lanes):
        raise MocapError("There are no marks or segments to draw.")
    options = job.options
    board = Storyboard(
        job.take,
        job.project,
        view_of(job),
        values=job.cleaned_values(),
        columns=options["per_row"],
        title=options["title"],
        bare=options["bare"],
    )
    if job.suffix == ".pdf":
        pages = board.pages(job.lanes)
        height = None if options["bare"] else PAGE_HEIGHT
        sheets = (board.sheet(page, len(pages), height) for page in job.each(pages, "Drawing pages"))
        return job.write_with(lambda scratch: _write_sheets(job, sheets, scratch, job.progress))

    def write(path: Path, page: Page, progress: Progress) -> None:
        _write_sheets(job, [board.sheet(page, len(pages))], path, progress)

    pages = board.pages(job.lanes, TALLEST_PICTURE)
    return job.write_all(job.numbered(pages), write)


def write_poses(job: ExportJob) -> list[Path]:
    """A picture for each item, on a clear ground. A single one gets the very name that was asked for."""
    items = job.inside()
    artist = FrameArtist(job.take, view_of(job), job.cleaned_values(), PAPER)

    def write(path: Path, item: Mark | Segment, progress: Progress) -> None:
        pose = artist.shape(job.take.clock.clamp(shown_row(item)), 0, 0, POSE_HEIGHT)
        _write_sheets(job, [Sheet(POSE_HEIGHT * artist.aspect, POSE_HEIGHT, [pose])], path, progress)

    return job.write_all(job.named(items) if len(items) > 1 else {job.path: items[0]}, write)


def _write_sheets(job: ExportJob, sheets: Iterable[Sheet], path: Path, progress: Progress) -> None:
    """Only a PDF takes more than one."""
    if job.suffix == ".pdf":
        from mocapsum_core.figures.pdf import write_pdf

        write_pdf(sheets, path, job.take.name)
    elif job.suffix == ".png":
        from mocapsum_core.figures.png import write_png

        write_png(next(iter(sheets)), path, job.options["dpi"], progress)
    else:
        from mocapsum_core.figures.svg import as_svg

        path.write_bytes(as_svg(next(iter(sheets))).encode())
