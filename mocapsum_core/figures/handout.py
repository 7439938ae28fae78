"""A handout to dance from: a figure to a row and a count to a column, with each dancer's floor plan."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from mocapsum_core.body.names import dancer_title
from mocapsum_core.features.motion import Motion
from mocapsum_core.figures.bands import GAP, RADIUS, Band, count_badge, height_of
from mocapsum_core.figures.board import WIDEST_NAME, Board, Entry
from mocapsum_core.figures.colours import mixed
from mocapsum_core.figures.floor_plan import FloorPlan
from mocapsum_core.figures.frames import FrameArtist
from mocapsum_core.figures.pose import MARGIN, Shot
from mocapsum_core.figures.sheet import CARD, INK, MUTED, PAPER, Box, Shape, Text
from mocapsum_core.figures.step_signs import step_caption
from mocapsum_core.figures.wrapping import shortened, text_width
from mocapsum_core.patterns.counting_out import Moment, count_out
from mocapsum_core.patterns.summary import SummarizedFigure, Summary
from mocapsum_core.patterns.titles import figure_title
from mocapsum_core.project.model import Mark
from mocapsum_core.project.vocabulary import Label

USUAL_COLUMNS, MOST_COLUMNS, MOST_SOLO_COLUMNS, FEWEST_COLUMNS = 8, 10, 12, 4
MOST_DANCERS = 4
"""That get signs and floor plans."""
COLUMN_GAP, ORDER_INDENT, LEGEND_SIZE = 2.0, 44.0, 6.5
WIDEST_PLAN_BESIDE, WIDEST_PLANS_BESIDE = 115.0, 160.0
TALLEST_POSE, TALLEST_BESIDE_PLANS, COMFORTABLE_POSE, SMALLEST_POSE = 130, 84, 54, 30
SMALLEST_PLAN_BENEATH = 80
AT_FULL_SCALE = 0.75
"""The share of a couple's pictures that set the page's scale. Partners far apart are drawn smaller."""


class _Line(NamedTuple):
    """As many of a figure's counts as stand side by side."""

    figure: SummarizedFigure
    shot: Shot
    moments: dict[int, Moment]
    """By column."""
    plans: list[FloorPlan]
    is_first: bool


class _Sizes(NamedTuple):
    """All in points. Text grows with the poses."""

    width: float
    pose: float
    """The most that a pose is high."""
    plan_beneath: float = 0.0
    """The height of the floor plans under the poses; 0 where they stand beside them."""

    @property
    def text(self) -> float:
        return min(5.2 + self.pose / 28, 8.5)

    @property
    def count_text(self) -> float:
        return min(6 + self.pose / 7, 18)

    @property
    def headroom(self) -> float:
        """Above a pose, so that its count covers no head or hand. Small poses cannot spare as much."""
        return min(0.2 * self.pose, 1.1 * self.count_text)

    @property
    def plan_number(self) -> float:
        return max(self.text - 0.5, self.plan_beneath / 18)

    @property
    def heading(self) -> float:
        return 1.75 * self.text

    @property
    def caption(self) -> float:
        return 1.4 * self.text


class Handout(Board):
    """`counts_are_given` if they are a project's own, and not the pulse of the motion."""

    def __init__(
        self,
        motion: Motion,
        summary: Summary,
        footfalls: Sequence[Mark],
        artist: FrameArtist,
        vocabulary: Sequence[Label] = (),
        counts_are_given: bool = False,
    ) -> None:
        super().__init__(motion.take, summary, artist, vocabulary)
        self._counts_are_given = counts_are_given
        by_figure = count_out(motion, summary, footfalls)
        self._moments = [moment for moments in by_figure for moment in moments]
        self._dancers = [name for name in self._dancer_colours if self._has_signs(name)][:MOST_DANCERS]
        has_floor = not motion.take.is_flat
        self._steppers = [name for name in self._dancers if has_floor and self._steps(name)]
        self._per_count = 2 if any(moment.is_and for moment in self._moments) else 1
        highest = self._per_count * max(moment.number for moment in self._moments)
        most = MOST_COLUMNS if len(self._dancer_colours) > 1 else MOST_SOLO_COLUMNS
        self._columns = max(highest, FEWEST_COLUMNS) if highest <= most else USUAL_COLUMNS
        shots = self._steady_shots([[moment.pose.row for moment in moments] for moments in by_figure])
        aspects = [artist.shot([moment.pose.row], shots[0].heading).aspect for moment in self._moments]
        self._usual_aspect = float(np.quantile(aspects, AT_FULL_SCALE))
        # A pose's own margins may reach beyond its card.
        self._overhang = 1.5 * MARGIN if self._take.kind == "points" and not self._take.video else 0
        self._lines: list[_Line] = []
        for figure, shot, moments in zip(summary.figures, shots, by_figure, strict=True):
            for place, line in enumerate(self._in_columns(moments)):
                plans = [FloorPlan(motion, name, list(line.values())) for name in self._steppers]
                self._lines.append(_Line(figure, shot, line, plans, place == 0))

    def _has_signs(self, dancer: str) -> bool:
        return any(moment.pose.words_for(dancer) for moment in self._moments)

    def _steps(self, dancer: str) -> bool:
        return any(dancer in moment.steps or dancer in moment.steps_after for moment in self._moments)

    def _in_columns(self, moments: Sequence[Moment]) -> list[dict[int, Moment]]:
        lines: list[dict[int, Moment]] = []
        for moment in moments:
            column = (self._per_count * (moment.number - 1) + moment.is_and) % self._columns
            if not lines or column <= max(lines[-1]):
                lines.append({})
            lines[-1][column] = moment
        return lines

    def bands(self, width: float, height: float) -> list[Band]:
        """As large as fits in `height`. What would be too small to read there is laid out for more pages."""
        legend = self._legend_bands(self._legend(), 0, width, LEGEND_SIZE)
        beneath = [*self._order_bands(ORDER_INDENT, width), *legend]
        room = height - height_of(beneath)
        fitting = (
            sizes
            for sizes in self._sizes_by_preference(width)
            if sum(self._height(line, sizes) for line in self._lines) <= room
        )
        can_stand_beside = len(self._steppers) <= 2
        spread = _Sizes(width, COMFORTABLE_POSE, 0 if can_stand_beside else SMALLEST_PLAN_BENEATH)
        sizes = next(fitting, spread)
        rows = [
            Band(
                self._height(line, sizes), partial(self._draw_line, line, sizes), continues=not line.is_first
            )
            for line in self._lines
        ]
        return [*rows, *beneath]

    def _sizes_by_preference(self, width: float) -> Iterator[_Sizes]:
        if self._steppers:
            for pose in range(TALLEST_POSE, COMFORTABLE_POSE - 1, -2):
                yield _Sizes(width, pose, pose / COMFORTABLE_POSE * SMALLEST_PLAN_BENEATH)
        if len(self._steppers) <= 2:
            tallest = TALLEST_BESIDE_PLANS if self._steppers else TALLEST_POSE
            for pose in range(tallest, SMALLEST_POSE - 1, -1):
                yield _Sizes(width, pose)

    def _plans_width(self, sizes: _Sizes) -> float:
        """What the floor plans take from the columns."""
        if sizes.plan_beneath:
            return 0.0
        return min(len(self._steppers) * min(sizes.pose + 45, WIDEST_PLAN_BESIDE), WIDEST_PLANS_BESIDE)

    def _column_width(self, sizes: _Sizes) -> float:
        return (sizes.width - self._plans_width(sizes)) / self._columns - COLUMN_GAP

    def _pose_height(self, line: _Line, sizes: _Sizes) -> float:
        # One dancer keeps one scale along a row, since a smaller picture would be read as a crouch.
        aspect = self._usual_aspect if len(self._dancer_colours) > 1 else line.shot.aspect
        return min(sizes.pose, self._column_width(sizes) / (aspect - self._overhang))

    def _card_height(self, line: _Line, sizes: _Sizes) -> float:
        """A floor plan beside it needs its height."""
        has_plans_beside = line.plans and not sizes.plan_beneath
        return sizes.headroom + (sizes.pose if has_plans_beside else self._pose_height(line, sizes))

    def _height(self, line: _Line, sizes: _Sizes) -> float:
        heading = sizes.heading + 1 if line.is_first else 0
        captions = len(self._dancers) * sizes.caption + 1
        plans = sizes.plan_beneath + GAP if sizes.plan_beneath else 0
        return heading + self._card_height(line, sizes) + captions + plans + sizes.text / 2

    def _draw_line(self, line: _Line, sizes: _Sizes, x: float, y: float) -> Iterator[Shape]:
        bottom = y + self._height(line, sizes) - sizes.text / 2
        plans_width = self._plans_width(sizes)
        if sizes.plan_beneath:
            width = min(sizes.width + COLUMN_GAP, 1.7 * sizes.plan_beneath * len(line.plans))
            area = Box(x, bottom - sizes.plan_beneath - GAP, width, sizes.plan_beneath, CARD)
        else:
            area = Box(x + sizes.width - plans_width, y, plans_width + COLUMN_GAP, bottom - y, CARD)
        yield from self._plans(line, sizes, area)
        if line.is_first:
            yield from self._heading(line.figure, sizes, x, y)
            y += sizes.heading + 1
        for column, moment in line.moments.items():
            yield from self._cell(
                line, moment, sizes, x + column * (self._column_width(sizes) + COLUMN_GAP), y
            )

    def _heading(self, figure: SummarizedFigure, sizes: _Sizes, x: float, y: float) -> Iterator[Shape]:
        width = sizes.width - self._plans_width(sizes) - COLUMN_GAP
        colour = self._colour(figure.label)
        yield Box(x, y, width, sizes.heading, mixed(PAPER, colour, 0.25))
        yield Box(x, y, 3, sizes.heading, colour)
        # The order beneath goes by the short label.
        name = figure_title(figure.label)
        if figure.label in self._names:
            name = " · ".join(dict.fromkeys([figure.label, self._names[figure.label]]))
        size, baseline = 1.3 * sizes.text, y + 0.77 * sizes.heading
        name = shortened(name, 0.6 * width, size, True)
        yield Text(x + 7, baseline, name, size, INK, True)
        left = x + 7 + text_width(name, size, True) + 8
        yield Text(left, baseline, ", ".join(self._facts(figure)), sizes.text, INK)

    def _cell(self, line: _Line, moment: Moment, sizes: _Sizes, x: float, y: float) -> Iterator[Shape]:
        pose = moment.pose
        width, height = self._column_width(sizes), self._card_height(line, sizes)
        yield Box(x, y, width, height, CARD, RADIUS)
        pose_height = self._pose_height(line, sizes)
        shot = line.shot._replace(aspect=min(line.shot.aspect, width / pose_height + self._overhang))
        left = x + (width - shot.aspect * pose_height) / 2
        yield self._artist.shape(pose.row, left, y + height - pose_height, pose_height, shot, pose.support)
        # The numbers of a figure without counts must not look like counts.
        colour = self._colour(line.figure.label) if line.figure.count_rows and not moment.is_and else CARD
        yield from count_badge("&" if moment.is_and else pose.count, x, y, sizes.count_text, colour)
        absent = self._artist.absent(pose.row)
        for place, dancer in enumerate(self._dancers):
            area = Box(
                x, y + height + 1 + place * sizes.caption, width, sizes.caption, self._dancer_colours[dancer]
            )
            if dancer in absent:
                words = shortened("not captured", width, sizes.text - 1)
                yield Text(x, area.y + sizes.text, words, sizes.text - 1, MUTED)
            else:
                yield from step_caption(moment, dancer, area, sizes.text, self._artist.view.mirrored)

    def _plans(self, line: _Line, sizes: _Sizes, area: Box) -> Iterator[Shape]:
        """Side by side, at one scale."""
        for place, plan in enumerate(line.plans):
            width = area.width / len(line.plans) - COLUMN_GAP
            scale = min(each.scale_for(width, area.height) for each in line.plans)
            own = area._replace(x=area.x + place * (width + COLUMN_GAP), width=width)
            title = dancer_title(plan.dancer) if len(self._take.body.dancers) > 1 else ""
            yield from plan.draw(own, scale, self._dancer_colours[plan.dancer], title, sizes.plan_number)

    def _legend(self) -> list[Entry]:
        poses = [moment.pose for moment in self._moments]
        view = self._artist.view
        sentences = []
        if self._take.kind == "points" and not self._take.is_flat:
            side = "as in a mirror" if view.mirrored else "from behind" if view.behind else "from one place"
            sentences.append(f"The whole dance is seen {side}.")
        if len(self._dancers) > 1:
            names = (shortened(dancer_title(name), WIDEST_NAME, LEGEND_SIZE) for name in self._dancers)
            sentences.append(f"Under each picture: {', then '.join(names)}.")
        if not self._counts_are_given and any(figure.count_rows for figure in self._summary.figures):
            sentences.append("Counts come from the motion, not the music.")
        if not all(figure.count_rows for figure in self._summary.figures):
            sentences.append("Where a figure has no counts, its pictures are numbered in order.")
        if any(pose.support for pose in poses):
            sentences.append("L, R: the weight is on the left or right foot, boxed if it steps.")
        if any("neither" in pose.support.values() for pose in poses):
            sentences.append("off: neither foot is on the floor.")
        if any(moment.steps_after for moment in self._moments):
            sentences.append("&: a step before the next number.")
        if any(pose.turn.get(dancer) for pose in poses for dancer in self._dancers):
            mirrored = " and mirrored" if view.mirrored else ""
            sentences.append(f"Round arrow: the turn into this picture, from above{mirrored}.")
        if self._steppers:
            sentences.append("Floor plan: start on the faint prints, facing the top of the page.")
            sentences.append("Left prints are light, right prints dark.")
        if any(segment.mirrored for segment in self._summary.order):
            sentences.append("Mirrored: with left and right exchanged.")
        return [*self._picture_legend(poses), *map(Entry, sentences)]
