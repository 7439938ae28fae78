"""The start of a table: one heading a column, however many rows they take, and a sample of the rows."""

import re
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import chain, islice, pairwise
from pathlib import Path

import numpy as np

from mocapsum_core.body.units import known_unit
from mocapsum_core.errors import MocapError
from mocapsum_core.readers.capture import MAX_CHANNELS, check_size
from mocapsum_core.readers.columns import axis_columns, is_numbers, xyz_starts
from mocapsum_core.readers.headings import (
    Coordinate,
    coordinates,
    names_quantity,
    plain,
    role_named,
    seconds_in,
)
from mocapsum_core.readers.known_layouts import KnownLayout, known_layouts
from mocapsum_core.readers.lines import Lines
from mocapsum_core.readers.numbers import LARGEST
from mocapsum_core.readers.table_end import MISSING, TableEnd
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.cells import SPACES, cell_at, delimiter_of, parse_number, split_line

HEAD_ROWS = 60
_SAMPLE_CELLS = 12_000
_LONGEST_HEADING = 200
_HEADING_ROWS = ("person", "point", "axis")
_UNIT = re.compile(r"\s*[(\[](?![xyzXYZ][)\]])([^\d()\[\]]{1,20})[)\]]$")
_OTHER_UNITS = re.compile(r"frames?|deg|degrees|rad|radians|n|nm|nmm|v|mv|g|ms2|degs|rads")


@dataclass
class Head:
    path: Path
    delimiter: str
    headings: list[str]
    """One a column. All are empty in a table without a header."""
    units: list[str]
    rows: list[list[str]]
    known: KnownLayout = field(default_factory=KnownLayout)

    @property
    def has_header(self) -> bool:
        return any(self.headings)

    @property
    def unheaded_count(self) -> int:
        """Of the values that every row has beyond the last heading."""
        return max(min(map(_width, self.rows), default=0) - len(self.headings), 0)

    @cached_property
    def coordinates(self) -> dict[int, Coordinate]:
        return coordinates(self.headings)

    def title(self, column: int) -> str:
        """For a message."""
        return self.headings[column] or f"column {column + 1}"

    def cells(self, column: int) -> list[str]:
        return [cell_at(row, column) for row in self.rows]

    def numbers(self, columns: list[int]) -> Array:
        """(rows, columns), NaN where a cell holds no number."""
        values = [[_number(cell_at(row, column)) for column in columns] for row in self.rows]
        numbers = np.array(values, float).reshape(len(self.rows), len(columns))
        return np.where(np.abs(numbers) < LARGEST, numbers, np.nan)

    def is_numeric(self, column: int) -> bool:
        """True also where the sample has nothing, as for a point that is not tracked yet."""
        cells = (cell_at(row, column) for row in self.rows)
        filled = list(islice(filter(_is_filled, cells), 12))
        return not filled or any(_number(cell) is not None for cell in filled)


def first_rows(lines: Lines) -> tuple[str, list[list[str]]]:
    """The delimiter, and the cells of the first lines, which are not taken."""
    head = lines.peek(HEAD_ROWS)
    delimiter = delimiter_of(head, otherwise=SPACES)
    spaced_decimal_commas = head and re.search(r"\d,\d+ +-?\d+,\d", head[-1])
    if delimiter == "," and spaced_decimal_commas:
        delimiter = SPACES
    return delimiter, [split_line(line, delimiter) for line in head]


def take_head(lines: Lines) -> Head:
    """Takes the header, and leaves the rows."""
    delimiter, rows = first_rows(lines)
    first = _first_data_row(rows)
    if first is None:
        raise MocapError(f"{lines.path.name} holds no rows of numbers.")
    lines.skip(first)
    width = max(map(_width, rows[first:]), default=0)
    check_size(lines.path, channels=width)
    header = [[cell[:_LONGEST_HEADING] for cell in cells[:MAX_CHANNELS]] for cells in rows[:first]]
    if header and 2 * max(map(_width, header)) > width:
        headings, units, known = _headings(header)
        for place in reversed(_unheaded_places(headings, known, width)):
            headings[place:place] = units[place:place] = [""] * 3
    else:
        headings, units, known = [""] * width, [""] * width, KnownLayout()
    sample = lines.peek(max(HEAD_ROWS, _SAMPLE_CELLS // max(len(headings), 12)))
    # Totals and notes would mislead the guess.
    clocks = [column for column, heading in enumerate(headings) if role_named(heading) in ("frame", "time")]
    end = TableEnd(delimiter, clocks[:1], range(len(headings)), ends_at=known.ends_at)
    sample = sample[: end.title_in(sample)]
    sample = sample[: end.footer_in(sample)]
    return Head(lines.path, delimiter, headings, units, [split_line(row, delimiter) for row in sample], known)


def _is_filled(cell: str) -> bool:
    return cell.lower() not in MISSING


def _number(cell: str) -> float | None:
    try:
        return float(cell)
    except ValueError:
        return parse_number(cell)


def _width(cells: list[str]) -> int:
    return next((column + 1 for column in reversed(range(len(cells))) if cells[column]), 0)


def _first_data_row(rows: list[list[str]]) -> int | None:
    """The row below the coordinates' headings, even if it is untracked. Else the first run of numbers."""
    runs = (row for row in range(len(rows)) if all(map(is_numbers, rows[row : row + 3])))
    singles = (row for row, cells in enumerate(rows) if is_numbers(cells))
    under_headings = (row + 1 for row, pair in enumerate(pairwise(rows)) if _heads_long_table(*pair))
    first = next(chain(runs, singles, under_headings), None)
    widest = max(map(_width, rows), default=0)
    for row, cells in enumerate(rows[:-1][:first]):
        if 2 * _width(cells) > widest and coordinates(
            [_UNIT.sub("", cell[:_LONGEST_HEADING]) for cell in cells]
        ):
            return row + 1 + _are_units(rows[row + 1])
    return first


def _heads_long_table(cells: list[str], below: list[str]) -> bool:
    """Its rows may hold more names than numbers."""
    named = [role_named(cell[:_LONGEST_HEADING]) for cell in cells[:HEAD_ROWS]]
    return "point" in named and any(
        role in ("frame", "time") and _number(cell) is not None
        for role, cell in zip(named, below, strict=False)
    )


def _headings(header: list[list[str]]) -> tuple[list[str], list[str], KnownLayout]:
    """One heading and one unit a column, and the known layout that they show."""
    # The rows' labels stand above the frame numbers, which come first unless columns were moved.
    labelled = {cells[end].lower(): cells for end in (-1, 0) for cells in header if cells}
    for known in known_layouts().values():
        person, point, axis = (labelled.get(known.heading_rows.get(row, "\n")) for row in _HEADING_ROWS)
        if point and axis:
            return _stacked(person or [], point, axis, known.heading_rows["axis"]), [""] * _width(axis), known
    headings, units = _with_names_above(header[-3:])
    fitting = (known for known in known_layouts().values() if known.needs and known.fits(headings))
    return headings, units, next(fitting, KnownLayout())


def _unheaded_places(headings: list[str], known: KnownLayout, width: int) -> list[int]:
    """Where a program is known to write three columns that its header leaves out."""
    places = [
        place
        for place, (heading, following) in enumerate(pairwise(headings), 1)
        if known.unheaded_after
        and fnmatchcase(heading.lower(), known.unheaded_after)
        and not names_quantity(following[:-1].rstrip("_"))
    ]
    return places if width >= len(headings) + 3 * len(places) else []


def _stacked(person: list[str], point: list[str], axis: list[str], label: str) -> list[str]:
    headings = []
    for column in range(_width(axis)):
        name = ":".join(filter(None, (cell_at(person, column), cell_at(point, column))))
        is_label = axis[column].lower() == label
        headings.append(axis[column] if is_label or not name else f"{name}_{axis[column]}")
    return headings


def _with_names_above(header: list[list[str]]) -> tuple[list[str], list[str]]:
    """Names, X Y Z and units may stand in rows of their own."""
    units: list[str] = []
    if len(header) > 1 and _are_units(header[-1]) and 2 * _width(header[-2]) > _width(header[-1]):
        *header, units = header
    titles = list(header[-1])
    if titles:
        titles[0] = titles[0].lstrip("#% ")
    axes = 3 if xyz_starts(titles) else 2
    if len(header) > 1 and (starts := xyz_starts(titles, axes)) and _width(header[-2]) > starts[-1]:
        above = header[-2]
        titles = [title or cell_at(above, column) for column, title in enumerate(titles)]
        for start in starts:
            for column in axis_columns([start], axes):
                titles[column] = f"{above[start]}_{titles[column]}"
    titles = titles[: _width(titles)]
    bracketed = [_UNIT.search(title) for title in titles]
    units = [found[1] if found else cell_at(units, column) for column, found in enumerate(bracketed)]
    return [_UNIT.sub("", title) for title in titles], units


def _are_units(cells: list[str]) -> bool:
    filled = list(filter(None, map(plain, cells)))
    words = [cell for cell in filled if not cell[0].isdigit()]
    count = sum(bool(known_unit(word) or seconds_in(word) or _OTHER_UNITS.fullmatch(word)) for word in words)
    return count > 0.8 * len(filled)
