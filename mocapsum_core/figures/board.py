"""What the Summary's picture and the handout share: names, colours, viewpoint, order and legend."""

from collections.abc import Iterator, Sequence
from functools import partial
from math import ceil
from typing import NamedTuple

import numpy as np

from mocapsum_core.body.names import dancer_title
from mocapsum_core.figures.bands import (
    DOT_INDENT,
    GAP,
    LINE,
    NAME_SIZE,
    ON_PAPER,
    PADDING,
    RADIUS,
    TEXT_SIZE,
    Band,
    Palette,
    Spot,
    dot_before,
    ink_on,
)
from mocapsum_core.figures.colours import WEIGHT_COLOUR, dancer_colour, label_colour
from mocapsum_core.figures.frames import FrameArtist
from mocapsum_core.figures.pose import Shot
from mocapsum_core.figures.sheet import Box, Shape, Text
from mocapsum_core.figures.wrapping import shortened, text_width
from mocapsum_core.patterns.notation import KeyPose
from mocapsum_core.patterns.summary import SummarizedFigure, Summary, key_rows
from mocapsum_core.project.model import Segment
from mocapsum_core.project.vocabulary import Label
from mocapsum_core.recording import Recording, format_time
from mocapsum_core.util.arrays import Array

BLOCK_HEIGHT, BLOCK_GAP, WIDEST_CAPTION = 19.0, 1.5, 150.0
MOST_NAMED = 6
"""Dancers in the legend."""
WIDEST_NAME = 98.0


class Entry(NamedTuple):
    """Of a legend."""

    text: str
    dot: str = ""
    """A colour that stands before the text."""


class Board:
    """`artist` must draw for a background of the palette's `card`."""

    def __init__(
        self,
        take: Recording,
        summary: Summary,
        artist: FrameArtist,
        vocabulary: Sequence[Label] = (),
        palette: Palette = ON_PAPER,
    ) -> None:
        self._take = take
        self._summary = summary
        self._artist = artist
        self._vocabulary = vocabulary
        self._palette = palette
        self._names = {label.code: label.name for label in vocabulary if label.name}
        self._dancer_colours = {
            dancer.name: dancer_colour(number)
            for number, dancer in enumerate(take.body.dancers)
            if artist.view.dancer in ("", dancer.name)
        }

    def _steady_shots(self, groups: Sequence[Sequence[int]]) -> list[Shot]:
        """A scale for each group of rows, and one viewpoint for all: a change of sides is a real one."""
        heading = self._artist.steady_heading(key_rows(self._summary.figures))
        return [self._artist.shot(rows, heading) for rows in groups]

    def _colour(self, label: str) -> str:
        return label_colour(label, self._vocabulary)

    def _time(self, row: int) -> str:
        return format_time(self._take.clock.time_at(row), 1)

    def _facts(self, figure: SummarizedFigure) -> list[str]:
        seconds = self._take.clock.time_at(figure.stop) - self._take.clock.time_at(figure.start)
        length = f"{seconds:.1f} s"
        if figure.counts:
            length = "1 count" if figure.counts == 1 else f"{figure.counts} counts"
        times = {1: "once", 2: "twice"}.get(figure.times, f"{figure.times} times")
        return [length, f"danced {times}"]

    def _order_bands(self, indent: float, width: float) -> Iterator[Band]:
        order = self._summary.order
        room = width - indent
        texts = [
            max(
                text_width(_block_caption(each), TEXT_SIZE, True),
                text_width(self._time(each.start), TEXT_SIZE),
            )
            for each in order
        ]
        durations = np.array([each.stop - each.start for each in order], float)
        widths = _block_widths(durations, np.array(texts) + PADDING + BLOCK_GAP, room)
        lines: list[list[tuple[Segment, Spot]]] = []
        left = np.inf
        for segment, block in zip(order, widths.tolist(), strict=True):
            if left + block > width + 0.01:
                lines.append([])
                left = indent
            span = segment.start, segment.stop
            description = f"{segment.caption}\n{self._time(segment.start)} – {self._time(segment.stop)}"
            spot = Spot(left, block - BLOCK_GAP, BLOCK_HEIGHT, segment.start, span, description, range(*span))
            lines[-1].append((segment, spot))
            left += block
        for number, blocks in enumerate(lines):
            draw = partial(self._draw_order, blocks, number == 0)
            yield Band(BLOCK_HEIGHT + LINE + GAP, draw, [spot for _, spot in blocks], continues=number > 0)

    def _draw_order(
        self, blocks: Sequence[tuple[Segment, Spot]], is_first: bool, x: float, y: float
    ) -> Iterator[Shape]:
        if is_first:
            yield Text(x, y + 13.5, "Order", NAME_SIZE, self._palette.ink, bold=True)
        for segment, spot in blocks:
            colour = self._colour(segment.label)
            left = x + spot.x
            yield Box(left, y, spot.width, spot.height, colour, RADIUS)
            yield Text(left + PADDING / 2, y + 12.5, _block_caption(segment), TEXT_SIZE, ink_on(colour), True)
            yield Text(
                left, y + spot.height + LINE - 1, self._time(segment.start), TEXT_SIZE, self._palette.muted
            )

    def _picture_legend(self, poses: Sequence[KeyPose]) -> list[Entry]:
        entries = []
        if len(self._take.body.dancers) > 1:
            for name, colour in list(self._dancer_colours.items())[:MOST_NAMED]:
                entries.append(Entry(shortened(dancer_title(name), WIDEST_NAME, TEXT_SIZE), colour))
        if any(pose.support for pose in poses) and not self._take.video:
            entries.append(Entry("supporting foot", WEIGHT_COLOUR))
        if self._take.kind == "features":
            entries.append(Entry("Each bar is a channel, above or below its usual value."))
        elif "left" in self._take.body.sides:
            entries.append(Entry("The left side is lighter, the right darker."))
        if any(self._artist.is_mended(pose.row) for pose in poses):
            entries.append(Entry("Hollow parts are filled or mended."))
        return entries

    def _legend_bands(
        self, entries: Sequence[Entry], indent: float, width: float, size: float = TEXT_SIZE
    ) -> Iterator[Band]:
        lines: list[list[tuple[float, Entry]]] = []
        left = np.inf
        for entry in entries:
            needed = (DOT_INDENT if entry.dot else 0) + text_width(entry.text, size)
            if left + needed > width:
                lines.append([])
                left = indent
            lines[-1].append((left, entry))
            left += needed + size
        for line in lines:
            yield Band(1.4 * size, partial(self._draw_legend, line, size), continues=True)

    def _draw_legend(
        self, line: Sequence[tuple[float, Entry]], size: float, x: float, y: float
    ) -> Iterator[Shape]:
        for left, (text, dot) in line:
            if dot:
                yield dot_before(x + left, y + size, dot)
            yield Text(x + left + (DOT_INDENT if dot else 0), y + size, text, size, self._palette.muted)


def _block_caption(segment: Segment) -> str:
    """A long label is cut short, but not the words after it."""
    after = segment.caption.removeprefix(segment.label.strip())
    return shortened(segment.label, WIDEST_CAPTION, TEXT_SIZE, True) + after


def _block_widths(durations: Array, least: Array, room: float) -> Array:
    """In proportion to the `durations`, but never under `least`, on as few lines of `room` as will do."""
    total = room * ceil(least.sum() / room)
    # The blocks that are shortest for their captions are the first to be held at their least width.
    ranked = np.argsort(durations / least)
    held = np.cumsum(least[ranked]) - least[ranked]
    free = np.cumsum(durations[ranked][::-1])[::-1]
    scale = ((total - held) / free).min(initial=np.inf)
    return np.asarray(np.minimum(np.maximum(durations * scale, least), room))
