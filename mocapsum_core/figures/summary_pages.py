"""The bands of the Summary or of a handout on pages, under a title."""

from collections.abc import Sequence
from typing import NamedTuple

from mocapsum_core.figures.bands import Band, height_of
from mocapsum_core.figures.sheet import MUTED, PAPER, Box, Sheet, Text
from mocapsum_core.figures.storyboard import MARGIN, PAGE_HEIGHT, PAGE_WIDTH, TITLE_HEIGHT
from mocapsum_core.figures.summary import SummaryBoard
from mocapsum_core.figures.wrapping import shortened

WIDTH, HEIGHT = PAGE_HEIGHT, PAGE_WIDTH
"""A4, on its side."""
LEAST_POSE_HEIGHT = 82
PAGE_NUMBER_WIDTH = 50


class Paper(NamedTuple):
    width: float
    side_margin: float
    top_margin: float
    """And at the bottom."""

    @property
    def inner_width(self) -> float:
        return self.width - 2 * self.side_margin

    @property
    def frame_height(self) -> float:
        return 2 * self.top_margin + TITLE_HEIGHT


LANDSCAPE = Paper(WIDTH, MARGIN, MARGIN)
PORTRAIT = Paper(PAGE_WIDTH, 26, 43)
"""A4. Letter is 50 points shorter, and the margins leave a printer a quarter of an inch of it."""


def summary_pages(board: SummaryBoard, page_height: float) -> list[list[Band]]:
    room = page_height - LANDSCAPE.frame_height
    return paged(board.bands(LANDSCAPE.inner_width, room, LEAST_POSE_HEIGHT), room)


def paged(bands: Sequence[Band], room: float) -> list[list[Band]]:
    """A figure is split only if it is longer than a page."""
    groups: list[list[Band]] = []
    for band in bands:
        if band.continues:
            groups[-1].append(band)
        else:
            groups.append([band])
    pages: list[list[Band]] = [[]]
    for group in groups:
        for part in [group] if height_of(group) <= room else [[band] for band in group]:
            if pages[-1] and height_of(pages[-1]) + height_of(part) > room:
                pages.append([])
            pages[-1] += part
    return pages


def summary_sheet(
    bands: Sequence[Band], title: str, page_number: str, least_height: float, paper: Paper = LANDSCAPE
) -> Sheet:
    width, left, top = paper
    height = max(paper.frame_height + height_of(bands), least_height)
    sheet = Sheet(width, height, [Box(0, 0, width, height, PAPER)])
    if line := shortened(title, paper.inner_width - PAGE_NUMBER_WIDTH, 16, bold=True):
        sheet.shapes.append(Text(left, top + 14, line, 16, bold=True))
    if page_number:
        sheet.shapes.append(Text(width - left, top + 14, page_number, 8, MUTED, anchor="end"))
    y = top + TITLE_HEIGHT
    for band in bands:
        sheet.shapes += band.draw(left, y)
        y += band.height
    return sheet
