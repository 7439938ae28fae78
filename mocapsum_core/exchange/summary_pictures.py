"""The Summary and its handout, as PNG, SVG or PDF."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mocapsum_core.exchange.job import ExportJob
from mocapsum_core.exchange.pictures import TALLEST_PICTURE, cleaned_of, view_of, write_pages
from mocapsum_core.exchange.summaries import SummarySource, figures_among
from mocapsum_core.features.motion import describe_motion
from mocapsum_core.figures.bands import Band
from mocapsum_core.figures.frames import FrameArtist
from mocapsum_core.figures.handout import MOST_DANCERS, Handout
from mocapsum_core.figures.sheet import Sheet
from mocapsum_core.figures.storyboard import PAGE_HEIGHT
from mocapsum_core.figures.summary import SummaryBoard
from mocapsum_core.figures.summary_pages import (
    HEIGHT,
    LANDSCAPE,
    PORTRAIT,
    Paper,
    paged,
    summary_pages,
    summary_sheet,
)
from mocapsum_core.rhythm.footfalls import footfalls as find_footfalls
from mocapsum_core.util.progress import portion


def write_summary(job: ExportJob) -> list[Path]:
    source = SummarySource.of(job.limited_project, figures_among(job))
    summary = source.summarize(job.take, portion(job.progress, 0, 0.8))
    job = replace(job, progress=portion(job.progress, 0.8, 1))
    artist = FrameArtist(job.take, view_of(job), cleaned_of(job))
    board = SummaryBoard(job.take, summary, artist, job.project.vocabulary)
    is_pdf = job.suffix == ".pdf"
    pages = summary_pages(board, HEIGHT if is_pdf else TALLEST_PICTURE)
    return _write(job, pages, LANDSCAPE, HEIGHT if is_pdf else 0)


def write_handout(job: ExportJob) -> list[Path]:
    take = job.take
    artist = FrameArtist(take, view_of(job), cleaned_of(replace(job, progress=portion(job.progress, 0, 0.1))))
    source = SummarySource.of(job.limited_project, figures_among(job))
    summary = source.summarize(take, portion(job.progress, 0.1, 0.8))
    job = replace(job, progress=portion(job.progress, 0.8, 1))
    # The summary has just worked out both of these, and they are remembered.
    motion = describe_motion(take, source.corrections)
    footfalls = source.footfalls
    if footfalls is None:
        footfalls = list(find_footfalls(take, corrections=source.corrections).marks)
    has_counts = len(source.counts.indices) > 1
    handout = Handout(motion, summary, footfalls, artist, job.project.vocabulary, has_counts)
    room = PAGE_HEIGHT - PORTRAIT.frame_height
    pages = paged(handout.bands(PORTRAIT.inner_width, room), room)
    if len(take.body.dancers) > MOST_DANCERS and not artist.view.dancer:
        job.warn(
            f"Only {MOST_DANCERS} dancers get their steps written out. Choose a dancer for their own page."
        )
    if len(pages) > 1:
        job.warn(
            f"The dance would be too small to read on one page, so the handout has {len(pages)}. "
            "A shorter range or fewer figures would fit."
        )
    return _write(job, pages, PORTRAIT, PAGE_HEIGHT)


def _write(job: ExportJob, pages: Sequence[Sequence[Band]], paper: Paper, least_height: float) -> list[Path]:
    title = job.take.name if job.options["title"] is None else job.options["title"]

    def sheet_of(place: int) -> Sheet:
        number = f"{place + 1} / {len(pages)}" if len(pages) > 1 else ""
        return summary_sheet(pages[place], title, number, least_height, paper)

    return write_pages(job, range(len(pages)), sheet_of)
