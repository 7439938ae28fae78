"""Lanes against time, as a sheet. However many items there are, it holds a bounded number of shapes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import ceil

import numpy as np

from mocapsum_core.figures.colours import label_colour, mixed
from mocapsum_core.figures.sheet import CARD, INK, MUTED, RULE, Box, Shape, Sheet, Text
from mocapsum_core.figures.wrapping import shortened, text_width
from mocapsum_core.project.beats import place_of, ruled_counts
from mocapsum_core.project.model import Lane, Mark, Segment
from mocapsum_core.project.settings import Beats
from mocapsum_core.project.vocabulary import Label
from mocapsum_core.recording import Clock, format_time
from mocapsum_core.util.arrays import Array

WIDTH, NAMES_WIDTH, RULER_HEIGHT, LANE_HEIGHT = 720.0, 112.0, 16.0, 27.0
PLOT_WIDTH = WIDTH - NAMES_WIDTH
BAR_WIDTH = 30.0
FINEST = 0.6
"""Items closer than this many points share one shape."""
TICK_SECONDS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600)


@dataclass(frozen=True)
class _Axis:
    """The rows that the plot's width stands for."""

    start: int
    stop: int

    def x(self, row: float) -> float:
        share = (row - self.start) / (self.stop - self.start)
        return NAMES_WIDTH + PLOT_WIDTH * min(max(share, 0), 1)


def timeline_sheet(
    clock: Clock,
    lanes: Sequence[Lane],
    vocabulary: Sequence[Label] = (),
    motion: Array | None = None,
    beats: Beats | None = None,
    in_rows: bool = False,
    rows: tuple[int, int] | None = None,
) -> Sheet:
    """`motion` (frames,) is drawn as a first row. With `beats`, a second ruler shows the bars.

    With `in_rows` the ruler counts rows, for lanes whose rate is not known. `rows` are the start and stop
    of what is shown, by default all.
    """
    axis = _Axis(*(rows or (0, clock.length)))
    names = [lane.name for lane in lanes]
    if motion is not None:
        names.insert(0, "Motion")
    bars = list(_bars(axis, beats, RULER_HEIGHT + LANE_HEIGHT * len(names))) if beats else []
    sheet = Sheet(WIDTH, RULER_HEIGHT * (2 if bars else 1) + LANE_HEIGHT * len(names), bars)
    tops = [RULER_HEIGHT + LANE_HEIGHT * place for place in range(len(names))]
    for name, top in zip(names, tops, strict=True):
        sheet.shapes.append(Box(NAMES_WIDTH, top, PLOT_WIDTH, LANE_HEIGHT - 3, CARD, 2))
        sheet.shapes.append(Text(0, top + 15, shortened(name, NAMES_WIDTH - 6, 8), 8))
    ticks = _row_ticks(axis) if in_rows else _time_ticks(axis, clock)
    sheet.shapes += _ruler(axis, ticks, RULER_HEIGHT + LANE_HEIGHT * len(names) - 3)
    if motion is not None:
        sheet.shapes += _motion(motion[axis.start : axis.stop], tops.pop(0))
    for lane, top in zip(lanes, tops, strict=True):
        if lane.kind == "marks":
            sheet.shapes += _marks(axis, lane.standing(), vocabulary, top)
            continue
        height = LANE_HEIGHT - (8 if lane.substates else 3)
        sheet.shapes += _segments(axis, lane.standing(), vocabulary, top, height)
        sheet.shapes += _segments(axis, lane.substates, (), top + height + 1, 4)
    return sheet


def _time_ticks(axis: _Axis, clock: Clock) -> dict[float, str]:
    begins, ends = clock.time_at(axis.start), clock.time_at(axis.stop)
    step = next((step for step in TICK_SECONDS if (ends - begins) / step <= 12), (ends - begins) / 10)
    times = np.arange(ceil(begins / step) * step, ends, step).tolist()
    return {clock.position_at(seconds): format_time(seconds, int(step < 1)) for seconds in times}


def _row_ticks(axis: _Axis) -> dict[float, str]:
    steps = (digit * 10**power for power in range(14) for digit in (1, 2, 5))
    step = next(step for step in steps if (axis.stop - axis.start) / step <= 12)
    return {row: f"{row:,}" for row in range(axis.start, axis.stop, step)}


def _ruler(axis: _Axis, ticks: dict[float, str], bottom: float) -> Iterator[Shape]:
    for row, text in ticks.items():
        x = axis.x(row)
        yield Box(x, 4, 0.5, bottom - 4, RULE)
        if x < WIDTH - 30:
            yield Text(x + 3, 11, text, 7, MUTED)


def _bars(axis: _Axis, beats: Beats, top: float) -> Iterator[Shape]:
    least_rows = (axis.stop - axis.start) * BAR_WIDTH / PLOT_WIDTH
    for number in ruled_counts(beats, axis.start, axis.stop, least_rows):
        x = axis.x(beats.indices[number] + 0.5)
        bar, count = place_of(beats, number)
        yield Box(x, top - 3, 0.5, 12 if count == 1 else 5, MUTED)
        if count == 1 and x < WIDTH - BAR_WIDTH:
            yield Text(x + 3, top + 8, f"bar {bar}", 7, MUTED)


def _motion(motion: Array, top: float) -> Iterator[Shape]:
    edges = np.unique(np.linspace(0, len(motion), 600, endpoint=False).astype(int))
    levels = np.add.reduceat(np.nan_to_num(motion), edges) / np.diff(edges, append=len(motion))
    heights = (LANE_HEIGHT - 5) * np.clip(levels / (np.quantile(levels, 0.99) or 1), 0, 1)
    step = PLOT_WIDTH / len(edges)
    for place, height in enumerate(heights.tolist()):
        yield Box(NAMES_WIDTH + place * step, top + LANE_HEIGHT - 3 - height, step + 0.4, height, "#9aa8ba")


def _marks(axis: _Axis, marks: Sequence[Mark], vocabulary: Sequence[Label], top: float) -> Iterator[Shape]:
    marks = [mark for mark in marks if axis.start <= mark.index < axis.stop]
    places = [axis.x(mark.index + 0.5) for mark in marks]
    widths = (text_width(mark.label, 6) + 3 for mark in marks)
    roomy = all(total < 1.2 * PLOT_WIDTH for total in accumulate(widths))
    labelled = roomy and any(mark.label for mark in marks)
    drawn = written = -np.inf
    for mark, x in zip(marks, places, strict=True):
        if x - drawn < FINEST:
            continue
        drawn = x
        colour = label_colour(mark.label, vocabulary) if mark.label else MUTED
        yield Box(x - 0.7, top + 3, 1.4, 11 if labelled else 18, colour, 0.7)
        if not (labelled and mark.label):
            continue
        half = text_width(mark.label, 6) / 2
        if x - half > written + 1.5 and x + half < WIDTH:
            written = x + half
            yield Text(x, top + 21.5, mark.label, 6, INK, anchor="middle")


def _segments(
    axis: _Axis, segments: Sequence[Segment], vocabulary: Sequence[Label], top: float, height: float
) -> Iterator[Shape]:
    drawn = -np.inf
    for segment in segments:
        left, right = axis.x(segment.start), axis.x(segment.stop)
        if right == left or right - drawn < FINEST:
            continue
        drawn = right
        width = right - left
        colour = mixed(label_colour(segment.label, vocabulary), "#ffffff", 0.2)
        yield Box(left, top, max(width - 0.6, FINEST), height, colour, min(2, width / 4, height / 4))
        if height > 10 and width > 11:
            line = shortened(segment.caption, width - 5, 7)
            is_stub = len(line) <= 2 and line.endswith("…")
            if line and not is_stub:
                yield Text(left + 3, top + height / 2 + 2.5, line, 7)
