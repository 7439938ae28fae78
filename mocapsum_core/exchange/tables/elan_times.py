"""The columns of times in ELAN's tab-delimited export: begin, end and duration, in several forms."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.tables.headers import Edge, Position, position_of
from mocapsum_core.exchange.tables.positions import PositionColumn, clock_seconds
from mocapsum_core.util.cells import cell_at, parse_number

CLOCK, SECONDS, MILLISECONDS, TIMECODE = "hh:mm:ss.ms", "ss.msec", "msec", "hh:mm:ss:ff"
_SHAPES = {
    CLOCK: re.compile(r"(\d{1,3}:)?\d{1,2}:\d\d([.,]\d+)?"),
    SECONDS: re.compile(r"\d{1,9}([.,]\d{1,9})?"),
    MILLISECONDS: re.compile(r"\d{1,12}"),
    TIMECODE: re.compile(r"(\d\d):(\d\d):(\d\d)[:;](\d\d)"),
}
"""In the order that ELAN writes them."""
_TIMECODE_RATES = {"pal": 25, "pal50": 50, "ntsc": 30}
_FORM = re.compile(r"(.+?) (?:smpte )?(hh mm ss ms|ss msec|msec|pal ?50|pal|ntsc)(?: ?fps| drop.*)?")
_FORMS = {"hhmmssms": CLOCK, "ssmsec": SECONDS}
_EDGES: tuple[Edge, ...] = ("start", "end", "duration")
_EDGE_CHOICES: tuple[tuple[Edge, ...], ...] = (_EDGES, ("start", "end"), ("start", "duration"), ("start",))
_SLACK_S = 0.11
"""A spreadsheet cuts hh:mm:ss.ms to tenths."""


class TimeColumn(NamedTuple):
    place: int
    edge: Edge
    form: str


def headed_columns(header: Sequence[str]) -> list[TimeColumn]:
    """The columns with headings such as `Begin Time - ss.msec`."""
    by_form = defaultdict(list)
    for place, heading in enumerate(header):
        found = _FORM.fullmatch(" ".join(re.findall(r"[^\W_]+", heading[:100].casefold())))
        # R and pandas users rewrite the punctuation, which leaves only the English words to go by.
        if found and (" - " in heading or found[1] in ("begin time", "end time", "duration")):
            form = found[2].replace(" ", "")
            by_form[_FORMS.get(form, form)].append((place, position_of(found[1])))
    columns = []
    for form, found_columns in by_form.items():
        edges = [position.edge for _, position in found_columns if position]
        # The words are in the language of ELAN's menus, and at 50 frames a second all three say Begin.
        if len(set(edges)) < len(found_columns):
            edges = list(_EDGES[: len(found_columns)])
        if len(edges) == len(found_columns):
            columns += [
                TimeColumn(place, edge, form) for (place, _), edge in zip(found_columns, edges, strict=True)
            ]
    return columns


def bare_columns(rows: Sequence[Sequence[str]], first: int) -> list[TimeColumn]:
    """The longest choice of ELAN's time columns, from column `first`, that fits all `rows`; or none."""
    shapes: list[set[str]] = []
    for place in range(first, min(first + len(_EDGES) * len(_SHAPES), max(map(len, rows)))):
        cells = [cell_at(row, place) for row in rows]
        shapes.append({form for form, shape in _SHAPES.items() if all(map(shape.fullmatch, cells))})
    for columns in sorted(_choices(first), key=len, reverse=True):
        has_shapes = len(columns) <= len(shapes) and all(
            column.form in shapes[column.place - first] for column in columns
        )
        # The annotation follows the times, and may be a number too.
        has_annotation = any(len(row) > columns[-1].place + 1 for row in rows)
        if has_shapes and has_annotation and _has_right_unit(columns, shapes, first) and _fit(columns, rows):
            return columns
    return []


def has_times(columns: Sequence[TimeColumn], row: Sequence[str]) -> bool:
    has_shapes = all(_SHAPES[column.form].fullmatch(cell_at(row, column.place)) for column in columns)
    return has_shapes and _is_consistent(columns, row)


def _choices(first: int) -> Iterator[list[TimeColumn]]:
    for edges in _EDGE_CHOICES:
        for count in range(1, len(_SHAPES) + 1):
            for forms in combinations(_SHAPES, count):
                pairs = [(edge, form) for edge in edges for form in forms]
                yield [TimeColumn(place, *pair) for place, pair in enumerate(pairs, first)]


def _fit(columns: Sequence[TimeColumn], rows: Sequence[Sequence[str]]) -> bool:
    if not all(_is_consistent(columns, row) for row in rows):
        return False
    return {column.edge for column in columns} != {"start", "duration"} or not overlap(columns, rows)


def _has_right_unit(columns: Sequence[TimeColumn], shapes: Sequence[set[str]], first: int) -> bool:
    """ELAN writes whole seconds as 2.0, so whole numbers with nothing to check them by are milliseconds."""
    if any(column.form != SECONDS for column in columns):
        return True
    return not all(MILLISECONDS in shapes[column.place - first] for column in columns)


def _seconds(column: TimeColumn, row: Sequence[str]) -> float:
    cell = row[column.place]
    if column.form == TIMECODE:
        return _timecode_seconds(cell, 50)
    if column.form == CLOCK:
        return clock_seconds(cell) or 0.0
    return (parse_number(cell) or 0.0) / (1000 if column.form == MILLISECONDS else 1)


def _is_consistent(columns: Sequence[TimeColumn], row: Sequence[str]) -> bool:
    """Whether the forms of each edge give one time, and the duration leads from the begin to the end."""
    # A timecode's rate is unknown here, so its frames may be worth up to half a second more.
    slack = 1.5 if columns[0].form == TIMECODE else _SLACK_S
    times: dict[Edge, float] = {}
    for column in columns:
        seconds = _seconds(column, row)
        if abs(times.setdefault(column.edge, seconds) - seconds) > (
            0.7 if column.form == TIMECODE else slack
        ):
            return False
    if columns[0].form in (SECONDS, MILLISECONDS):
        slack = 0.0015
    if "end" not in times:
        return True
    length = times["end"] - times["start"]
    return length >= 0 and abs(length - times.get("duration", length)) <= 2 * slack


def overlap(columns: Sequence[TimeColumn], rows: Sequence[Sequence[str]]) -> bool:
    """Whether a tier's annotations would overlap, which ELAN forbids, if the last time were a duration."""
    first = columns[0]
    second = next(column for column in columns[1:] if column.form == first.form)
    spans = sorted((tuple(row[: first.place]), _seconds(first, row), _seconds(second, row)) for row in rows)
    return any(
        tier == next_tier and start + length > next_start + _SLACK_S
        for (tier, start, length), (next_tier, next_start, _) in pairwise(spans)
    )


def position_columns(
    file_name: str, times: Sequence[TimeColumn], header: Sequence[str], cells: Sequence[Sequence[str]]
) -> list[PositionColumn]:
    """Timecodes count whole frames, so they are read only where no other form was exported."""
    exact = [column for column in times if column.form in (CLOCK, SECONDS, MILLISECONDS)]
    columns = []
    # The first column of each edge counts, and a spreadsheet spoils hh:mm:ss.ms.
    for place, edge, form in sorted(exact or times, key=lambda column: column.form == CLOCK):
        if form == TIMECODE:
            raise MocapError(
                f"{file_name} has only timecodes, and does not say whether they are PAL or NTSC: "
                "export it from ELAN with the times as ss.msec."
            )
        values = cells[place]
        if form in _TIMECODE_RATES:
            values = [_timecode_as_seconds(cell, _TIMECODE_RATES[form]) for cell in values]
        heading = cell_at(header, place) or f"column {place + 1}"
        columns.append(PositionColumn(heading, Position(edge, "ms" if form == MILLISECONDS else "s"), values))
    return columns


def _timecode_as_seconds(cell: str, rate: int) -> str:
    return f"{_timecode_seconds(cell, rate):.6f}" if _SHAPES[TIMECODE].fullmatch(cell) else cell


def _timecode_seconds(cell: str, rate: int) -> float:
    hours, minutes, seconds, frames = map(int, re.split("[:;]", cell))
    minutes += 60 * hours
    frames += (60 * minutes + seconds) * rate
    if rate != _TIMECODE_RATES["ntsc"]:
        return frames / rate
    # Drop-frame timecode skips two numbers in each minute but every tenth.
    return (frames - 2 * (minutes - minutes // 10)) / 29.97
