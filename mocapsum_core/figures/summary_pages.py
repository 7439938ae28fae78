"""The Summary's bands on pages, under a title."""

from collections.abc import Sequence

from mocapsum_core.figures.sheet import MUTED, PAPER, Box, Sheet, Text
from mocapsum_core.figures.storyboard import MARGIN, PAGE_HEIGHT, PAGE_WIDTH, TITLE_HEIGHT
from mocapsum_core.figures.summary import Band, SummaryBoard
from mocapsum_core.figures.wrapping import shortened

WIDTH, HEIGHT = PAGE_HEIGHT, PAGE_WIDTH
"""A4, on its side."""
FRAME_HEIGHT = 2 * MARGIN + TITLE_HEIGHT
LEAST_POSE_HEIGHT = 82
PAGE_NUMBER_WIDTH = 50


def summary_pages(board: SummaryBoard, page_height: float) -> list[list[Band]]:
    """A figure is split only if it is longer than a page."""
    room = page_height - FRAME_HEIGHT
    groups: list[list[Band]] = []
    for band in board.bands(WIDTH - 2 * MARGIN, room, LEAST_POSE_HEIGHT):
        if band.continues:
            groups[-1].append(band)
        else:
            groups.append([band])
    pages: list[list[Band]] = [[]]
    for group in groups:
        for part in [group] if _height(group) <= room else [[band] for band in group]:
            if pages[-1] and _height(pages[-1]) + _height(part) > room:
                pages.append([])
            pages[-1] += part
    return pages


def summary_sheet(bands: Sequence[Band], title: str, page_number: str, least_height: float) -> Sheet:
    height = max(FRAME_HEIGHT + _height(bands), least_height)
    sheet = Sheet(WIDTH, height, [Box(0, 0, WIDTH, height, PAPER)])
    if line := shortened(title, WIDTH - 2 * MARGIN - PAGE_NUMBER_WIDTH, 16, bold=True):
        sheet.shapes.append(Text(MARGIN, MARGIN + 14, line, 16, bold=True))
    if page_number:
        sheet.shapes.append(Text(WIDTH - MARGIN, MARGIN + 14, page_number, 8, MUTED, anchor="end"))
    y = MARGIN + TITLE_HEIGHT
    for band in bands:
        sheet.shapes += band.draw(MARGIN, y)
        y += band.height
    return sheet


def _height(bands: Sequence[Band]) -> float:
    return sum(band.height for band in bands)
