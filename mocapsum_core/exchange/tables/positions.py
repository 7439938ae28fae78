"""Columns of frames, indices and times as people type them, turned into rows of a take."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.job import ImportJob
from mocapsum_core.exchange.lanes import row_at, row_at_time
from mocapsum_core.exchange.media import TAKE_TIME
from mocapsum_core.exchange.tables.headers import Edge, Position, Unit
from mocapsum_core.exchange.tables.numbering import counts_rows
from mocapsum_core.project.settings import MediaLink
from mocapsum_core.recording import Clock
from mocapsum_core.util.cells import decimal_mark, parse_number

_BLANK = {"", "-", "–", "—", "na", "n/a", "#n/a", "nan", "none", "null"}
_CLOCK_TIME = re.compile(r"(-?)(?:(\d{1,3}):)?(\d{1,5}):([0-5]?\d(?:[.,]\d*)?)")
_GROUPED = re.compile(r"-?[1-9]\d{0,2}([ .,]\d{3})+")
_THREE_DECIMALS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_WITH_UNIT = re.compile(r"(.*\d)\s*(ms|s|secs?|seconds?)\.?", re.IGNORECASE)
_SECONDS: dict[Unit, float] = {"s": 1, "ms": 0.001, "min": 60}
_TRUST: tuple[Unit, ...] = ("frame", "index", "s", "ms", "min")
"""Which column counts where several give one position. Frame numbers outlast cropping."""

Span = tuple[int, int | None] | None
"""A row's start, with its stop if it is a segment; None if it gives no position."""


@dataclass
class PositionColumn:
    heading: str
    position: Position
    cells: Sequence[str]


@dataclass
class _Reading:
    """A column's values: whole frames or rows, or else seconds; None where blank."""

    column: PositionColumn
    unit: Unit
    values: list[float | None]

    @property
    def is_time(self) -> bool:
        return self.unit in _SECONDS


class _Moment(NamedTuple):
    row: int
    seconds: float
    """In the table's own time, and not rounded to a row."""


def clock_seconds(cell: str) -> float | None:
    """A time such as 1:05.5 or 00:01:05,500."""
    if not (found := _CLOCK_TIME.fullmatch(cell)):
        return None
    sign, hours, minutes, seconds = found.groups("0")
    total = 3600 * int(hours) + 60 * int(minutes) + float(seconds.replace(",", "."))
    return -total if sign else total


def is_blank(cell: str) -> bool:
    return cell.casefold() in _BLANK


def is_position(cell: str) -> bool:
    return bool(_CLOCK_TIME.fullmatch(cell) or _WITH_UNIT.fullmatch(cell)) or parse_number(cell) is not None


def _ungrouped(cells: Sequence[str], whole: bool) -> Sequence[str]:
    """A column of frames or milliseconds without its thousands marks.

    12.000 is twelve only where the whole column is written with three decimals.
    """
    decimals = re.compile(r"-?\d+[.,]000" if whole else r"-?\d+\.\d{3}")
    if all(decimals.fullmatch(cell) or is_blank(cell) for cell in cells):
        return cells
    return [re.sub("[ .,]", "", cell) if _GROUPED.fullmatch(cell) else cell for cell in cells]


def _whole(cell: str) -> float | None:
    number = float(cell) if cell.isdecimal() else parse_number(cell)
    return number if number is not None and number.is_integer() else None


class Positions:
    """Reads the position columns of one table.

    `lines` numbers its rows, for messages. Its times are those of `media`. `usual_decimal` is the decimal
    mark to expect in such a file.
    """

    def __init__(
        self,
        job: ImportJob,
        clock: Clock,
        lines: Sequence[int],
        columns: Sequence[PositionColumn],
        media: MediaLink = TAKE_TIME,
        usual_decimal: str = ".",
    ) -> None:
        self._job = job
        self._clock = clock
        self._lines = lines
        self._media = media
        self._usual_decimal = usual_decimal
        columns = [column for column in columns if not all(map(is_blank, column.cells))]
        self._decimal = decimal_mark(
            cell
            for column in columns
            if column.position.unit not in ("frame", "index")
            for cell in column.cells[:2000]
        )
        unstated: Unit = "" if all(column.position.unit for column in columns) else self._unit_of(columns)
        readings = [self._read(column, column.position.unit or unstated) for column in columns]
        self._readings = sorted(readings, key=lambda reading: _TRUST.index(reading.unit))
        self._drop_row_numbers()

    def _fault(self, row: int, what: str) -> MocapError:
        return MocapError(f"Row {self._lines[row]} of {self._job.path.name} {what}.")

    def _unit_of(self, columns: Sequence[PositionColumn]) -> Unit:
        """The unit of the columns whose heading names none. Only times have fractions."""
        vague = [column for column in columns if not column.position.unit]
        cells = [cell for column in vague for cell in column.cells if not is_blank(cell)]
        if not all(re.fullmatch(r"-?\d+|[1-9]\d{0,2}[ .,]\d{3}", cell) for cell in cells):
            return "s"
        if len(stated := {column.position.unit for column in columns} - {""}) == 1:
            return stated.pop()
        if all(map(_THREE_DECIMALS.fullmatch, cells)):
            # 1.500 may also be frame 1500, and 1,500 often is, unless a decimal comma is to be expected.
            frames = (int(re.sub("[.,]", "", cell)) for cell in cells)
            if not all(self._clock.holds(self._clock.index_of_frame(frame)) for frame in frames):
                return "s"
            if self._decimal in (".", self._usual_decimal):
                self._job.warnings.append(
                    f"{cells[0]} in {self._job.path.name} is read as seconds. If it is a frame number, "
                    "put the word frame in its heading."
                )
                return "s"
        raise MocapError(
            f"{self._job.path.name} does not say whether {vague[0].heading} is in frames or seconds: "
            "head its columns frame or time_s, or start_frame and end_frame, or start_s and end_s."
        )

    def _drop_row_numbers(self) -> None:
        """pandas heads its numbers of the rows `index`. They are no positions if the times say otherwise."""
        match self._readings_of("start"):
            case [first, time, *_] if (
                first.unit == "index" and time.is_time and counts_rows(first.column.cells)
            ):
                moments = enumerate(self._moments(time))
                if any(moment and abs(moment.row - row) > self._slack(time) for row, moment in moments):
                    self._readings.remove(first)
                    self._job.warnings.append(
                        f"The column {first.column.heading} of {self._job.path.name} only numbers its rows, "
                        "and is not read."
                    )

    def _read(self, column: PositionColumn, unit: Unit) -> _Reading:
        values = []
        cells = column.cells if unit in ("s", "min") else _ungrouped(column.cells, whole=unit != "ms")
        for row, cell in enumerate(self._job.each(cells)):
            value = self._seconds(cell, unit) if unit in _SECONDS else _whole(cell)
            if value is None and not is_blank(cell):
                wanted = "a time in seconds or m:ss.ff" if unit in _SECONDS else "a whole number"
                raise self._fault(row, f"has {cell[:40]!r} under {column.heading}, which is not {wanted}")
            values.append(value)
        return _Reading(column, unit, values)

    def _seconds(self, cell: str, unit: Unit) -> float | None:
        if self._decimal == "." and cell.replace(".", "", 1).isdecimal():
            return float(cell) * _SECONDS[unit]
        if (seconds := clock_seconds(cell)) is not None:
            return seconds
        if spelled := _WITH_UNIT.fullmatch(cell):
            cell = spelled[1]
            unit = "ms" if spelled[2].lower() == "ms" else "s"
        number = parse_number(cell, self._decimal)
        number = parse_number(cell) if number is None else number
        return None if number is None else number * _SECONDS[unit]

    def spans(self) -> list[Span]:
        starts = self._agreed(self._readings_of("start"))
        stops = self._agreed(self._readings_of("end", "stop"))
        lengths = self._readings_of("duration")
        spans: list[Span] = []
        for row, (start, stop) in enumerate(self._job.each(zip(starts, stops, strict=True))):
            if start is None:
                if stop is not None:
                    raise self._fault(row, "has an end but no start")
                spans.append(None)
                continue
            if stop is None:
                stop = self._after(start, lengths, row)
            if stop.seconds < start.seconds:
                raise self._fault(row, "ends before it starts")
            spans.append((start.row, None if stop.seconds == start.seconds else stop.row))
        return spans

    def _readings_of(self, *edges: Edge) -> list[_Reading]:
        return [reading for reading in self._readings if reading.column.position.edge in edges]

    def _at_time(self, seconds: float) -> _Moment:
        return _Moment(row_at_time(self._clock, self._media.take_time(seconds)), seconds)

    def _at_row(self, position: float) -> _Moment:
        row = row_at(position)
        return _Moment(row, self._media.media_time(self._clock.time_at(row)))

    def _after(self, start: _Moment, lengths: Sequence[_Reading], row: int) -> _Moment:
        """Where the first duration that a row gives leads; without one, nowhere."""
        for reading in lengths:
            if length := reading.values[row]:
                if reading.is_time:
                    return self._at_time(start.seconds + length)
                return self._at_row(start.row + length)
        return start

    def _moments(self, reading: _Reading) -> list[_Moment | None]:
        """An end becomes a stop."""
        values = self._job.each(reading.values)
        if reading.is_time:
            return [None if value is None else self._at_time(value) for value in values]
        shift = 1 if reading.column.position.edge == "end" else 0
        if reading.unit == "frame":
            shift -= self._clock.first_frame
        return [None if value is None else self._at_row(value + shift) for value in values]

    def _agreed(self, readings: list[_Reading]) -> list[_Moment | None]:
        """One position a row from all the columns that give it, which must not contradict each other."""
        agreed: list[_Moment | None] = [None] * len(self._lines)
        for reading in readings:
            moments = self._moments(reading)
            gaps = {
                row: other.row - first.row
                for row, (first, other) in enumerate(zip(agreed, moments, strict=True))
                if first and other
            }
            self._check(readings[0], reading, gaps)
            agreed = [first or other for first, other in zip(agreed, moments, strict=True)]
        return agreed

    def _slack(self, reading: _Reading) -> float:
        """A time may be typed roughly, so it may be off by these rows: one, and its last digit."""
        if not reading.is_time:
            return 0
        decimals = max(len(re.sub(r"^.*[.,]|^[^.,]*$", "", cell)) for cell in reading.column.cells[:2000])
        return 1 + self._clock.rate * _SECONDS[reading.unit] * 0.1**decimals

    def _check(self, trusted: _Reading, other: _Reading, gaps: dict[int, int]) -> None:
        slack = self._slack(other)
        wrong = [row for row, gap in gaps.items() if abs(gap) > slack]
        if not wrong:
            return
        if trusted.unit == "frame" and max(gaps.values()) - min(gaps.values()) <= slack:
            moved = (
                f"The frame numbers of {self._job.path.name} do not fit its indices or times on this take, "
                "as happens after cropping; the frame numbers are used."
            )
            if moved not in self._job.warnings:
                self._job.warnings.append(moved)
            return
        first, second = (f"{each.column.heading} {each.column.cells[wrong[0]]}" for each in (trusted, other))
        raise self._fault(
            wrong[0],
            f"gives {first} but {second}, which at {self._clock.rate:g} Hz are not one moment: "
            "correct it, or keep only one of the columns",
        )
