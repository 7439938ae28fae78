"""The tidy table of measures: a row for each mark, each segment or each frame."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mocapsum_core.measures.catalog import OF_STEPS
from mocapsum_core.measures.measure import Measure
from mocapsum_core.measures.repetitions import LEAST_KNOWN
from mocapsum_core.measures.units import rounded
from mocapsum_core.project.beats import bar_and_count, nearest_count
from mocapsum_core.project.columns import (
    BEAT_COLUMNS,
    MARK_POSITION,
    SEGMENT_POSITION,
    TIME_DECIMALS,
    position_cells,
)
from mocapsum_core.project.model import Lane, Mark, Segment
from mocapsum_core.project.settings import Beats
from mocapsum_core.recording import Clock
from mocapsum_core.rhythm.contacts import foot_event
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.table import Cell, Table

BEAT_OFFSET = "beat offset (s)"
"""The last column before the measures."""

Columns = dict[str, Sequence[Cell]]
Curves = Mapping[Measure, Array]


def lane_table(lane: Lane, curves: Curves, clock: Clock, beats: Beats) -> Table:
    """A mark has each measure's value. A segment has its mean, least and greatest, or else its change."""
    items = lane.standing()
    positions = [position_cells(clock, item) for item in items]
    headings = MARK_POSITION if lane.kind == "marks" else SEGMENT_POSITION
    columns: Columns = {heading: [cells[heading] for cells in positions] for heading in headings}
    columns["label"] = [item.label for item in items]
    columns["dancer"] = [item.dancer for item in items]
    if lane.kind == "segments":
        columns["repeats"] = [item.repeats or 1 for item in items]
        columns["mirrored"] = [int(bool(item.mirrored)) for item in items]
        columns["duration (s)"] = [_seconds(clock, item.start, item.stop) for item in items]
    columns["interval (s)"] = _intervals(items, clock)
    columns |= _beat_columns([item.start for item in items], clock, beats)
    measured = _at_marks(items, curves) if lane.kind == "marks" else _over_segments(items, curves, clock)
    return _table(f"Measures of {lane.name}", [*columns.items(), *measured])


def frame_table(curves: Curves, clock: Clock) -> Table:
    rows = np.arange(clock.length)
    positions = (rows + clock.first_frame, rows, clock.times_at(rows).round(TIME_DECIMALS))
    columns = [(heading, cells.tolist()) for heading, cells in zip(MARK_POSITION, positions, strict=True)]
    measured = [(measure.heading(), cells_of(values)) for measure, values in curves.items()]
    return _table("Measures of every frame", columns + measured)


def cells_of(values: Array) -> list[Cell]:
    cells: list[Cell] = np.where(np.isnan(values), None, rounded(values)).tolist()  # type: ignore[call-overload]
    return cells


def _table(title: str, columns: Sequence[tuple[str, Sequence[Cell]]]) -> Table:
    headings, cells = zip(*columns, strict=True)
    return Table(title, headings, list(zip(*cells, strict=True)), short_title="Measures")


def _seconds(clock: Clock, start: int, stop: int) -> float:
    return round(clock.time_at(stop) - clock.time_at(start), TIME_DECIMALS)


def _intervals(items: Sequence[Any], clock: Clock) -> list[Cell]:
    """From the start of each to that of the same dancer's next. An item that names nobody is everyone's."""
    intervals: list[Cell] = []
    next_starts: dict[str, int] = {}
    for item in reversed(items):
        later = [start for who, start in next_starts.items() if not item.dancer or who in ("", item.dancer)]
        intervals.append(_seconds(clock, item.start, min(later)) if later else None)
        next_starts[item.dancer] = item.start
    return intervals[::-1]


def _beat_columns(rows: Sequence[int], clock: Clock, beats: Beats) -> Columns:
    """The nearest count, and how long after it each row lies. Beats without a bar have no numbers."""
    places = [bar_and_count(beats, row) if beats.grouping else None for row in rows]
    columns: Columns = {
        heading: [place[part] if place else None for place in places]
        for part, heading in enumerate(BEAT_COLUMNS)
    }
    counts = [nearest_count(beats, row) for row in rows]
    columns[BEAT_OFFSET] = [
        None if count is None else _seconds(clock, count, row)
        for count, row in zip(counts, rows, strict=True)
    ]
    return columns


def _at_marks(marks: Sequence[Mark], curves: Curves) -> list[tuple[str, Sequence[Cell]]]:
    rows = np.array([mark.index for mark in marks], np.intp)
    columns: list[tuple[str, Sequence[Cell]]] = []
    for measure, values in curves.items():
        has_value = (rows >= 0) & (rows < len(values))
        if measure.words in OF_STEPS:
            has_value &= np.array([_shows_step(mark, measure.dancer) for mark in marks], bool)
        cells = cells_of(np.where(has_value, values.take(rows, mode="clip"), np.nan))
        columns.append((measure.heading(), cells))
    return columns


def _shows_step(mark: Mark, dancer: str) -> bool:
    """Among footfalls, a step stands only at its own strike, so that a column's mean counts it once."""
    event = foot_event(mark)
    return event is None or (event.lands and (not dancer or mark.dancer in ("", dancer)))


def _over_segments(
    segments: Sequence[Segment], curves: Curves, clock: Clock
) -> list[tuple[str, Sequence[Cell]]]:
    spans = np.array([(each.start, each.stop) for each in segments], np.intp).reshape(-1, 2)
    edges = spans.clip(0, clock.length)
    durations = np.diff(clock.times_at(np.arange(clock.length + 1)))

    def reduced(operation: np.ufunc, values: Array) -> Array:
        return np.asarray(operation.reduceat(np.append(values, 0), edges.ravel())[::2])

    columns: list[tuple[str, Sequence[Cell]]] = []
    for measure, values in curves.items():
        weights = durations * np.isfinite(values)
        known = np.where(edges[:, 0] < edges[:, 1], reduced(np.add, weights), 0)
        is_known = known >= LEAST_KNOWN * np.diff(clock.times_at(spans))[:, 0]
        if measure.accumulates:
            # Up to the next segment's first row, so that the changes of neighbours add up.
            statistics = {"change": np.diff(values.take(spans, mode="clip"))[:, 0]}
        else:
            mean = reduced(np.add, np.nan_to_num(values) * weights) / np.where(known, known, np.nan)
            statistics = {"mean": mean, "min": reduced(np.fmin, values), "max": reduced(np.fmax, values)}
        for name, each in statistics.items():
            columns.append((measure.heading(name), cells_of(np.where(is_known, each, np.nan))))
    return columns
