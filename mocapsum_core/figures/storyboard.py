"""Lanes laid out as pages of captioned poses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from mocapsum_core.body.names import dancer_title
from mocapsum_core.cleaning.pipeline import Cleaned
from mocapsum_core.figures.colours import dancer_colour, label_colour
from mocapsum_core.figures.frames import FrameArtist
from mocapsum_core.figures.pose import View
from mocapsum_core.figures.sheet import CARD, INK, MUTED, PAPER, Box, Shape, Sheet, Text
from mocapsum_core.figures.wrapping import shortened, text_width, wrapped
from mocapsum_core.project.beats import said_at
from mocapsum_core.project.model import Lane, Mark, Project, Segment, caption_of, shown_row
from mocapsum_core.recording import Recording, format_time
from mocapsum_core.util.names import same_name
from mocapsum_core.util.progress import Progress, paced, portion, silent

PAGE_WIDTH, PAGE_HEIGHT = 595.28, 841.89
"""A4"""
MARGIN, GAP = 32.0, 7.0
TITLE_HEIGHT, HEADING_HEIGHT, FOOT_HEIGHT = 28.0, 20.0, 14.0
LEADING = 1.32


class _Line(NamedTuple):
    text: str
    colour: str
    bold: bool = False


class _Card(NamedTuple):
    number: int
    item: Mark | Segment
    caption: list[_Line]


@dataclass
class _Row:
    lane: Lane
    cards: list[_Card]
    height: float
    headed: bool = False


@dataclass
class Page:
    number: int
    height: float
    rows: list[_Row] = field(default_factory=list)


class Storyboard:
    """`pages()` settles what goes where, cheaply; `sheet(page)` then draws one page.

    A `bare` board has no title, lane headings or margins, to sit in a paper or a web page.
    """

    def __init__(
        self,
        take: Recording,
        project: Project,
        view: View,
        *,
        cleaned: Cleaned | None = None,
        columns: int | None = None,
        title: str | None = None,
        bare: bool = False,
    ) -> None:
        self._take = take
        self._project = project
        self._view = view
        self._bare = bare
        self._title = take.name if title is None else title
        self._names = {label.code: label.name for label in project.vocabulary}
        self._artist = FrameArtist(take, view, cleaned)
        self._has_repairs = cleaned is not None and bool(cleaned.altered.any())
        self.columns = columns or (6 if self._artist.aspect < 1 else 5)
        self._margin = 0.0 if bare else MARGIN
        self._width = (PAGE_WIDTH - 2 * MARGIN + GAP) / self.columns - GAP
        self._height = self._width / self._artist.aspect
        self._font_size = min(max(self._width / 13, 4.0), 10.0)

    def pages(
        self, lanes: Sequence[Lane], page_height: float = PAGE_HEIGHT, progress: Progress = silent
    ) -> list[Page]:
        empty = 0.0 if self._bare else 2 * MARGIN + TITLE_HEIGHT + FOOT_HEIGHT
        heading = 0.0 if self._bare and len(lanes) == 1 else HEADING_HEIGHT
        pages = [Page(1, empty)]
        for row in (row for lane in lanes for row in self._rows(lane, portion(progress, 0, 0))):
            page = pages[-1]
            new_lane = not page.rows or page.rows[-1].lane is not row.lane
            needed = row.height + (heading if new_lane else 0)
            if page.rows and page.height + needed > page_height:
                page = Page(len(pages) + 1, empty)
                pages.append(page)
            row.headed = heading > 0 and (new_lane or not page.rows)
            page.rows.append(row)
            page.height += row.height + (heading if row.headed else 0)
        return pages

    def strips(self, marks: list[Mark]) -> list[Sheet]:
        """A sheet for each row of poses, so that a web page can break between them."""
        return [self.sheet(page) for page in self.pages([Lane(name="", marks=marks)], page_height=0)]

    def _rows(self, lane: Lane, progress: Progress) -> Iterator[_Row]:
        items = paced(lane.standing(), progress, "Laying out the pages", 100)
        cards = [_Card(number, item, self._caption(item)) for number, item in enumerate(items, 1)]
        for first in range(0, len(cards), self.columns):
            row = cards[first : first + self.columns]
            lines = max(len(card.caption) for card in row)
            yield _Row(lane, row, self._height + (lines * LEADING + 0.9) * self._font_size + GAP)

    def _caption(self, item: Mark | Segment) -> list[_Line]:
        clock = self._take.clock
        when = [f"{format_time(clock.time_at(item.start))} · frame {clock.frame_at(item.start)}"]
        if isinstance(item, Segment):
            when = [
                f"{format_time(clock.time_at(item.start))} – {format_time(clock.time_at(item.stop))}",
                f"frames {clock.frame_at(item.start)} – {clock.frame_at(item.stop - 1)}",
            ]
        if said := said_at(self._project.beats, item.start):
            bar, count = said
            when.append(f"bar {bar}, count {count}")
        absent = ", ".join(self._artist.absent(shown_row(item)))
        parts = (
            (caption_of(item), INK, True, 2),
            (self._names.get(item.label, ""), INK, False, 2),
            *((text, MUTED, False, 2) for text in (*when, dancer_title(item.dancer))),
            (f"{absent} not captured" if absent else "", MUTED, True, 2),
            (item.note, INK, False, 8),
        )
        return [
            _Line(line, colour, bold)
            for text, colour, bold, most in parts
            for line in wrapped(text, self._width - 1, self._font_size, bold, most)
        ]

    def sheet(self, page: Page, page_count: int = 1, height: float | None = None) -> Sheet:
        """`page` drawn as tall as its rows need, or at least `height`."""
        width = PAGE_WIDTH - 2 * MARGIN if self._bare else PAGE_WIDTH
        sheet = Sheet(width, max(page.height, height or 1))
        sheet.shapes.append(Box(0, 0, sheet.width, sheet.height, PAPER))
        y = self._margin
        if not self._bare:
            sheet.shapes += self._frame(sheet, f"{page.number} / {page_count}" if page_count > 1 else "")
            y += TITLE_HEIGHT
        for row in page.rows:
            if row.headed:
                sheet.shapes += self._heading(row, y)
                y += HEADING_HEIGHT
            for column, card in enumerate(row.cards):
                sheet.shapes += self._card(card, self._margin + column * (self._width + GAP), y)
            y += row.height
        return sheet

    def _card(self, card: _Card, x: float, y: float) -> Iterator[Shape]:
        size = self._font_size
        bottom = y + self._height
        yield Box(x, y, self._width, self._height, CARD, 3)
        yield self._artist.shape(shown_row(card.item), x, y, self._height)
        colour = label_colour(card.item.label, self._project.vocabulary)
        yield Box(x, bottom - 1, self._width, 2.4, colour, 1.2)
        if self._take.video:
            # The number could not be read on a photograph.
            yield Box(x, y, text_width(str(card.number), size) + 1.2 * size, 2 * size, CARD, 3)
        yield Text(x + 0.6 * size, y + 1.4 * size, str(card.number), size, MUTED)
        for place, line in enumerate(card.caption, 1):
            baseline = bottom + (place * LEADING + 0.3) * size
            yield Text(x + 0.5, baseline, line.text, size, line.colour, line.bold)

    def _heading(self, row: _Row, y: float) -> Iterator[Shape]:
        lane = row.lane
        room = (PAGE_WIDTH - 2 * MARGIN) / 2
        name = shortened(lane.name, room, 9, bold=True)
        maker = lane.provenance.method if lane.provenance else lane.author
        about = [
            "" if same_name(maker, name) else maker,
            "continued" if row.cards[0].number > 1 else "",
        ]
        yield Text(self._margin, y + 12, name, 9, bold=True)
        if line := shortened(" · ".join(filter(None, about)), room - 8, 7.5):
            yield Text(self._margin + text_width(name, 9, True) + 8, y + 12, line, 7.5, MUTED)

    def _frame(self, sheet: Sheet, page_number: str) -> Iterator[Shape]:
        if line := shortened(self._title, sheet.width - 2 * MARGIN, 14, bold=True):
            yield Text(MARGIN, MARGIN + 14, line, 14, bold=True)
        x, y = MARGIN, sheet.height - MARGIN
        dancers = self._take.body.dancers
        for number, dancer in enumerate(dancers[:4] if len(dancers) > 1 else ()):
            if self._view.dancer in ("", dancer.name):
                name = shortened(dancer_title(dancer.name), 60, 6.5)
                yield Box(x, y - 5.5, 6, 6, dancer_colour(number), 3)
                yield Text(x + 9, y, name, 6.5, MUTED)
                x += text_width(name, 6.5) + 19
        for place, line in enumerate(wrapped(self.legend, sheet.width - MARGIN - 40 - x, 6.5, most=3)):
            yield Text(x, y + place * LEADING * 6.5, line, 6.5, MUTED)
        if page_number:
            yield Text(sheet.width - MARGIN, y, page_number, 6.5, MUTED, anchor="end")

    @property
    def legend(self) -> str:
        """How to read the pictures."""
        if self._take.kind == "images" or self._take.video:
            return ""
        if self._take.kind == "features":
            return "Each bar is a channel, above or below its usual value."
        view = self._view
        is_single = bool(view.dancer) or len(self._take.body.dancers) < 2
        # Partners who face each other have no front.
        usual = "From the front" if is_single else "From one place in the room"
        side = "As in a mirror" if view.mirrored else "From behind" if view.behind else usual
        camera = "turning with the dance" if view.follow and is_single else "fixed camera"
        if self._take.is_flat:
            sentences = [f"{side}." if view.mirrored or view.behind else "As the camera saw it."]
        else:
            sentences = [f"{side}, {camera}."]
        if "left" in self._take.body.sides:
            sentences.append("The left side is lighter, the right darker.")
        if self._has_repairs:
            sentences.append("Hollow parts are filled or mended.")
        return " ".join(sentences)
