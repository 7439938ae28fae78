"""The Summary as a picture: a row of key poses for each figure, and their order beneath.

It is laid out as bands of its full width. A page or a window stacks them, and draws those that it shows.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import NamedTuple

import numpy as np

from mocapsum_core.figures.colours import WEIGHT_COLOUR, dancer_colour, label_colour, mixed
from mocapsum_core.figures.frames import FrameArtist
from mocapsum_core.figures.pose import Shot
from mocapsum_core.figures.sheet import CARD, INK, MUTED, PAPER, Box, Shape, Text
from mocapsum_core.figures.wrapping import shortened, text_width, wrapped
from mocapsum_core.patterns.notation import KeyPose
from mocapsum_core.patterns.summary import SummarizedFigure, Summary
from mocapsum_core.project.model import Segment
from mocapsum_core.project.vocabulary import Label
from mocapsum_core.recording import Recording, format_time
from mocapsum_core.util.arrays import Array

TEXT_SIZE, NAME_SIZE, COUNT_SIZE, LEADING = 8.0, 12.0, 10.0, 1.3
LINE = LEADING * TEXT_SIZE
GAP, PADDING, RADIUS = 5.0, 6.0, 3.0
HEADING_WIDTH, NARROWEST_CARD = 98.0, 58.0
POSES_LEFT = HEADING_WIDTH + GAP
BADGE_HEIGHT, BLOCK_HEIGHT, BLOCK_GAP, WIDEST_CAPTION = 13.0, 19.0, 1.5, 150.0
HEADROOM = 9.0
"""Above a pose, so that its count covers no head or hand."""
TALLEST_POSE, HEIGHT_STEP = 150, 4
DOT, DOT_INDENT = 5.5, 8.5
MOST_NAMED = 6
"""Dancers in the legend."""


class Palette(NamedTuple):
    ink: str = INK
    muted: str = MUTED
    card: str = CARD
    ground: str = PAPER


ON_PAPER = Palette()


class Spot(NamedTuple):
    """A pose, a heading or a block, for a pointer: its place in its band, and what it stands for."""

    x: float
    width: float
    height: float
    row: int
    """The moment that it shows."""
    span: tuple[int, int]
    """The rows of its repetition, or of its block."""
    description: str
    rows: range = range(0)
    """While the playhead is in these, it is the current one."""


@dataclass(frozen=True)
class Band:
    height: float
    draw: Callable[[float, float], Iterator[Shape]]
    """Its shapes, given its left and its top."""
    spots: Sequence[Spot] = ()
    continues: bool = False
    """It belongs with the band above."""


class _CaptionLine(NamedTuple):
    text: str
    indent: float
    dot: str
    """The colour of the dancer whose words begin here, or empty."""


class _PoseLine(NamedTuple):
    """As many of a figure's poses as fit side by side."""

    figure: SummarizedFigure
    shot: Shot
    poses: Sequence[KeyPose]
    captions: Sequence[Sequence[_CaptionLine]]
    card_width: float
    card_height: float
    height: float
    is_first: bool
    is_last: bool


class SummaryBoard:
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
        self._shots = [artist.shot([pose.row for pose in figure.poses]) for figure in summary.figures]
        self._dancer_colours = {
            dancer.name: dancer_colour(number) for number, dancer in enumerate(take.body.dancers)
        }

    def bands(self, width: float, height: float, least_pose_height: int) -> list[Band]:
        """The poses grow from their least height while all fits in `height` and no more rows wrap."""
        beneath = [*self._order_bands(width), *self._legend_bands(width)]
        room = height - sum(band.height for band in beneath)
        lines = self._pose_lines(width, least_pose_height)
        for pose_height in range(least_pose_height + HEIGHT_STEP, TALLEST_POSE + 1, HEIGHT_STEP):
            taller = self._pose_lines(width, pose_height)
            if len(taller) > len(lines) or sum(line.height for line in taller) > room:
                break
            lines = taller
        return [*map(self._pose_band, lines), *beneath]

    def _colour(self, label: str) -> str:
        return label_colour(label, self._vocabulary)

    def _time(self, row: int) -> str:
        return format_time(self._take.clock.time_at(row), 1)

    def _pose_lines(self, width: float, pose_height: float) -> list[_PoseLine]:
        lines = []
        room = width - POSES_LEFT + GAP
        card_height = HEADROOM + pose_height
        for figure, shot in zip(self._summary.figures, self._shots, strict=True):
            card_width = max(shot.aspect * pose_height, NARROWEST_CARD)
            most = max(int(room / (card_width + GAP)), 1)
            # Eight poses wrap as four and four, not as seven and one.
            per_line = ceil(len(figure.poses) / ceil(len(figure.poses) / most))
            for first in range(0, len(figure.poses), per_line):
                poses = figure.poses[first : first + per_line]
                captions = [self._caption(pose, card_width) for pose in poses]
                is_last = first + per_line >= len(figure.poses)
                height = card_height + LINE * max(map(len, captions)) + (2.5 if is_last else 1.5) * GAP
                lines.append(
                    _PoseLine(
                        figure, shot, poses, captions, card_width, card_height, height, first == 0, is_last
                    )
                )
        return lines

    def _caption(self, pose: KeyPose, width: float) -> list[_CaptionLine]:
        """The supporting foot and the turn. Where there are several dancers, a dot says whose."""
        is_shared = len(self._dancer_colours) > 1
        indent = DOT_INDENT if is_shared else 0.0
        absent = self._artist.absent(pose.row)
        lines = []
        for dancer, colour in self._dancer_colours.items():
            words = ["not captured"] if dancer in absent else pose.words_for(dancer)
            texts = [text for each in words for text in wrapped(each, width + 2 - indent, TEXT_SIZE, most=2)]
            for place, text in enumerate(texts):
                lines.append(_CaptionLine(text, indent, colour if is_shared and place == 0 else ""))
        return lines

    def _pose_band(self, line: _PoseLine) -> Band:
        figure = line.figure
        span = figure.start, figure.stop
        heading = "\n".join([self._names.get(figure.label, figure.label), *self._facts(figure)])
        spots = [Spot(0, HEADING_WIDTH, line.height - GAP, figure.start, span, heading)]
        for column, pose in enumerate(line.poses):
            left = POSES_LEFT + column * (line.card_width + GAP)
            description = "\n".join(filter(None, (pose.step, pose.description, self._time(pose.row))))
            following = min((each.row for each in figure.poses if each.row > pose.row), default=figure.stop)
            rows = range(pose.row, following)
            spots.append(Spot(left, line.card_width, line.card_height, pose.row, span, description, rows))
        return Band(line.height, partial(self._draw_poses, line), spots, continues=not line.is_first)

    def _draw_poses(self, line: _PoseLine, x: float, y: float) -> Iterator[Shape]:
        yield from self._heading(line, x, y)
        for column, (pose, caption) in enumerate(zip(line.poses, line.captions, strict=True)):
            left = x + POSES_LEFT + column * (line.card_width + GAP)
            yield from self._card(line, pose, left, y)
            for place, (text, indent, dot) in enumerate(caption, 1):
                baseline = y + line.card_height + place * LINE
                if dot:
                    yield _dot(left, baseline, dot)
                yield Text(left + indent, baseline, text, TEXT_SIZE, self._palette.ink)

    def _facts(self, figure: SummarizedFigure) -> list[str]:
        seconds = self._take.clock.time_at(figure.stop) - self._take.clock.time_at(figure.start)
        length = f"{seconds:.1f} s"
        if figure.counts:
            length = "1 count" if figure.counts == 1 else f"{figure.counts} counts"
        times = {1: "once", 2: "twice"}.get(figure.times, f"{figure.times} times")
        return [length, f"danced {times}"]

    def _heading(self, line: _PoseLine, x: float, y: float) -> Iterator[Shape]:
        """A plate in the figure's colour, down all the lines of its poses."""
        figure = line.figure
        colour = self._colour(figure.label)
        # Plates that only touched would show a seam.
        height = line.height - 1.5 * GAP if line.is_last else line.height + 1
        yield Box(x, y, HEADING_WIDTH, height, mixed(self._palette.ground, colour, 0.22))
        yield Box(x, y, 4, height, colour)
        left, width = x + 4 + PADDING, HEADING_WIDTH - 4 - 1.5 * PADDING
        name = self._names.get(figure.label, figure.label)
        if not line.is_first:
            yield Text(
                left,
                y + PADDING + TEXT_SIZE,
                shortened(name, width, TEXT_SIZE),
                TEXT_SIZE,
                self._palette.muted,
            )
            return
        facts = self._facts(figure)
        if name != figure.label:
            # The order beneath goes by the short label.
            facts.insert(0, figure.label)
        size = NAME_SIZE if text_width(name, NAME_SIZE, True) <= width else TEXT_SIZE + 1
        most = max(int((height - 2 * PADDING - LINE * len(facts)) / (LEADING * size)), 1)
        baseline = y + PADDING / 2
        for text in wrapped(name, width, size, True, most):
            baseline += LEADING * size
            yield Text(left, baseline, text, size, self._palette.ink, bold=True)
        for place, fact in enumerate(facts, 1):
            text = shortened(fact, width, TEXT_SIZE)
            yield Text(left, baseline + 2 + place * LINE, text, TEXT_SIZE, self._palette.ink)

    def _card(self, line: _PoseLine, pose: KeyPose, x: float, y: float) -> Iterator[Shape]:
        width, height = line.card_width, line.card_height - HEADROOM
        yield Box(x, y, width, line.card_height, self._palette.card, RADIUS)
        inset = (width - line.shot.aspect * height) / 2
        yield self._artist.shape(pose.row, x + inset, y + HEADROOM, height, line.shot, pose.support)
        if pose.count:
            colour = self._colour(line.figure.label)
            badge = max(text_width(pose.count, COUNT_SIZE, True) + PADDING, BADGE_HEIGHT)
            yield Box(x, y, badge, BADGE_HEIGHT, colour, RADIUS)
            yield Text(x + badge / 2, y + 10.2, pose.count, COUNT_SIZE, _ink_on(colour), True, "middle")
        # The corner has room for a name such as "B3". A longer one would only repeat the heading.
        size = TEXT_SIZE - 1.5
        if text_width(pose.step, size) < 0.33 * width:
            if self._take.video and pose.step:
                plate = text_width(pose.step, size) + 6
                yield Box(x + width - plate, y, plate, 12, self._palette.card, RADIUS)
            yield Text(x + width - 3, y + 9, pose.step, size, self._palette.muted, anchor="end")

    def _order_bands(self, width: float) -> Iterator[Band]:
        order = self._summary.order
        room = width - POSES_LEFT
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
                left = POSES_LEFT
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
            yield Text(x + 4 + PADDING, y + 13.5, "Order", NAME_SIZE, self._palette.ink, bold=True)
        for segment, spot in blocks:
            colour = self._colour(segment.label)
            left = x + spot.x
            yield Box(left, y, spot.width, spot.height, colour, RADIUS)
            yield Text(
                left + PADDING / 2, y + 12.5, _block_caption(segment), TEXT_SIZE, _ink_on(colour), True
            )
            yield Text(
                left, y + spot.height + LINE - 1, self._time(segment.start), TEXT_SIZE, self._palette.muted
            )

    def _legend_bands(self, width: float) -> Iterator[Band]:
        poses = [pose for figure in self._summary.figures for pose in figure.poses]
        entries = []
        if len(self._dancer_colours) > 1:
            for name, colour in list(self._dancer_colours.items())[:MOST_NAMED]:
                # A letter alone would be taken for a figure.
                title = f"Dancer {name}" if len(name) == 1 else name
                entries.append((colour, shortened(title, HEADING_WIDTH, TEXT_SIZE)))
        if any(pose.support for pose in poses):
            entries.append((WEIGHT_COLOUR, "supporting foot"))
        if self._take.kind == "features":
            entries.append(("", "Each bar is a channel, above or below its usual value."))
        elif "left" in self._take.body.sides:
            entries.append(("", "The left side is lighter, the right darker."))
        if any(self._artist.is_mended(pose.row) for pose in poses):
            entries.append(("", "Hollow parts are filled or mended."))
        if entries:
            yield Band(LINE + 2, partial(self._draw_legend, entries, width), continues=True)

    def _draw_legend(
        self, entries: Sequence[tuple[str, str]], width: float, x: float, y: float
    ) -> Iterator[Shape]:
        left, baseline = x + POSES_LEFT, y + TEXT_SIZE + 1
        for colour, text in entries:
            indent = DOT_INDENT if colour else 0.0
            right = left + indent + text_width(text, TEXT_SIZE)
            if right > x + width:
                return
            if colour:
                yield _dot(left, baseline, colour)
            yield Text(left + indent, baseline, text, TEXT_SIZE, self._palette.muted)
            left = right + 2 * PADDING


def _dot(x: float, baseline: float, colour: str) -> Box:
    return Box(x, baseline - DOT, DOT, DOT, colour, DOT / 2)


def _ink_on(colour: str) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    luma = 0.299 * red + 0.587 * green + 0.114 * blue
    return INK if luma > 110 else PAPER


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
