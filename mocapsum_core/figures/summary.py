"""The Summary as a picture: a row of key poses for each figure, and their order beneath."""

from collections.abc import Iterator, Sequence
from functools import partial
from math import ceil
from typing import NamedTuple

from mocapsum_core.figures.bands import (
    DOT_INDENT,
    GAP,
    LEADING,
    LINE,
    NAME_SIZE,
    ON_PAPER,
    PADDING,
    RADIUS,
    TEXT_SIZE,
    Band,
    Palette,
    Spot,
    count_badge,
    dot_before,
    height_of,
)
from mocapsum_core.figures.board import Board
from mocapsum_core.figures.colours import mixed
from mocapsum_core.figures.frames import FrameArtist
from mocapsum_core.figures.pose import Shot
from mocapsum_core.figures.sheet import Box, Shape, Text
from mocapsum_core.figures.wrapping import shortened, text_width, wrapped
from mocapsum_core.patterns.notation import KeyPose
from mocapsum_core.patterns.summary import SummarizedFigure, Summary
from mocapsum_core.patterns.titles import figure_title, step_title
from mocapsum_core.project.vocabulary import Label
from mocapsum_core.recording import Recording

COUNT_SIZE = 10.0
HEADING_WIDTH, NARROWEST_CARD = 98.0, 58.0
POSES_LEFT = HEADING_WIDTH + GAP
HEADROOM = 9.0
"""Above a pose, so that its count covers no head or hand."""
TALLEST_POSE, HEIGHT_STEP = 150, 4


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


class SummaryBoard(Board):
    def __init__(
        self,
        take: Recording,
        summary: Summary,
        artist: FrameArtist,
        vocabulary: Sequence[Label] = (),
        palette: Palette = ON_PAPER,
    ) -> None:
        super().__init__(take, summary, artist, vocabulary, palette)
        self._shots = self._steady_shots([[pose.row for pose in figure.poses] for figure in summary.figures])

    def bands(self, width: float, height: float, least_pose_height: int) -> list[Band]:
        """The poses grow from their least height while all fits in `height` and no more rows wrap."""
        poses = [pose for figure in self._summary.figures for pose in figure.poses]
        legend = self._legend_bands(self._picture_legend(poses), POSES_LEFT, width)
        beneath = [*self._order_bands(POSES_LEFT, width), *legend]
        room = height - height_of(beneath)
        lines = self._pose_lines(width, least_pose_height)
        for pose_height in range(least_pose_height + HEIGHT_STEP, TALLEST_POSE + 1, HEIGHT_STEP):
            taller = self._pose_lines(width, pose_height)
            if len(taller) > len(lines) or sum(line.height for line in taller) > room:
                break
            lines = taller
        return [*map(self._pose_band, lines), *beneath]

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
        heading = "\n".join([self._name(figure), *self._facts(figure)])
        spots = [Spot(0, HEADING_WIDTH, line.height - GAP, figure.start, span, heading)]
        for column, pose in enumerate(line.poses):
            left = POSES_LEFT + column * (line.card_width + GAP)
            description = "\n".join(filter(None, (step_title(pose.step), pose.caption, self._time(pose.row))))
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
                    yield dot_before(left, baseline, dot)
                yield Text(left + indent, baseline, text, TEXT_SIZE, self._palette.ink)

    def _name(self, figure: SummarizedFigure) -> str:
        return self._names.get(figure.label, figure_title(figure.label))

    def _heading(self, line: _PoseLine, x: float, y: float) -> Iterator[Shape]:
        """A plate in the figure's colour, down all the lines of its poses."""
        figure = line.figure
        colour = self._colour(figure.label)
        # Plates that only touched would show a seam.
        height = line.height - 1.5 * GAP if line.is_last else line.height + 1
        yield Box(x, y, HEADING_WIDTH, height, mixed(self._palette.ground, colour, 0.22))
        yield Box(x, y, 4, height, colour)
        left, width = x + 4 + PADDING, HEADING_WIDTH - 4 - 1.5 * PADDING
        name = self._name(figure)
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
        if name not in (figure.label, figure_title(figure.label)):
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
            yield from count_badge(pose.count, x, y, COUNT_SIZE, self._colour(line.figure.label))
        # The corner has room for a name such as "B3". A longer one would only repeat the heading.
        size = TEXT_SIZE - 1.5
        if text_width(pose.step, size) < 0.33 * width:
            if self._take.video and pose.step:
                plate = text_width(pose.step, size) + 6
                yield Box(x + width - plate, y, plate, 12, self._palette.card, RADIUS)
            yield Text(x + width - 3, y + 9, pose.step, size, self._palette.muted, anchor="end")
