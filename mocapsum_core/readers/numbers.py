"""The rows of numbers in a text file, parsed by `pandas.read_csv` a block of lines at a time.

pandas rounds every number correctly from version 3.1 on. A take's content hash depends on that.
"""

import io
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from unicodedata import normalize

import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.readers.capture import check_growth, check_size
from mocapsum_core.readers.lines import Lines, is_blank, without_blanks
from mocapsum_core.readers.plain_rows import NotPlain, plain_tables
from mocapsum_core.readers.table_end import MISSING, TableEnd, is_not_finite
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.cells import SPACES, decimal_mark, parse_number, split_line
from mocapsum_core.util.progress import blocks

LARGEST = 1e30
"""Anything larger is a writer's placeholder for a gap."""
_LARGE_FILE = 2**21
_TRANSPOSED_ROWS = 2000
_FEW_COLUMNS = 8
"""So many are quicker to copy one by one."""


class NameCodes(dict[str, int]):
    """Numbers the names in a column as they come, whatever their letter case."""

    def __init__(self) -> None:
        self.spellings: list[str] = []
        self._codes: dict[str, int] = {}

    def __missing__(self, cell: str) -> int:
        name = normalize("NFC", cell.strip())
        name = re.sub(r"^(\d+)[.,]0+$", r"\1", name)  # a column of ids with a gap is saved as decimals
        if name.casefold() not in self._codes:
            self._codes[name.casefold()] = len(self.spellings)
            self.spellings.append(name)
        self[cell] = self._codes[name.casefold()]
        return self[cell]


@dataclass
class RowParser:
    """Turns lines into the numbers in some of their columns."""

    delimiter: str
    columns: Sequence[int]
    ragged: bool = True
    """Whether rows may be short, or go on past the last column. If not, each must end with it."""
    names: Mapping[int, NameCodes] = field(default_factory=dict)
    """The columns that hold names, which are read as their codes."""
    decimal: str | None = None
    """None until a cell has shown it."""

    @property
    def width(self) -> int:
        return max(self.columns, default=-1) + 1

    def parse(self, rows: list[str]) -> Array | None:
        """(rows, columns) float64, NaN where blank. None if pandas cannot read some row as plain numbers."""
        import pandas as pd

        # The heading fixes the number of columns. Its spare one shows a row that is too long.
        heading = self.delimiter.join(map(str, range(self.width + 1)))
        text = "\n".join([heading, *rows])
        # pandas would end a cell at a NUL, and know nothing of points between thousands.
        if "\0" in text or (self.decimal == "," and "." in text):
            return None
        wanted = [*self.columns] if self.ragged else [*self.columns, self.width]
        converters: Any = {str(column): codes.__getitem__ for column, codes in self.names.items()}
        numeric: Any = {str(column): float for column in wanted if column not in self.names}
        try:
            table = pd.read_csv(
                io.BytesIO(text.encode()),
                sep=r"\s+" if self.delimiter == SPACES else self.delimiter,
                decimal=self.decimal or ".",
                usecols=wanted,
                index_col=False,
                dtype=numeric if converters else float,
                converters=converters,
                na_values=list(MISSING),
                skipinitialspace=True,
                low_memory=False,
            )
        except ValueError:
            return None
        numbers: Array = table.to_numpy(float)[:, np.searchsorted(sorted(set(wanted)), wanted)]
        if len(numbers) != len(rows):  # a stray quote has joined some
            return None
        if self.ragged:
            return numbers
        is_short = table[str(self.width - 1)].isna().any()
        is_long = table[str(self.width)].notna().any()
        return None if is_short or is_long else numbers[:, :-1]

    def parse_line(self, line: str, place: str) -> list[float]:
        """A line that pandas refused: it has numbers as people type them, or a fault to name at `place`."""
        cells = split_line(line, self.delimiter)
        width = self.width
        if not self.ragged and len(cells) != width:
            raise MocapError(f"{place} holds {len(cells):,} values where {width:,} are expected.")
        cells += [""] * (width - len(cells))
        row: list[float] = []
        for column in self.columns:
            cell = cells[column]
            if column in self.names:
                row.append(self.names[column][cell])
            elif cell.lower() in MISSING:
                row.append(np.nan)
            elif (value := parse_number(cell, self.decimal)) is not None:
                row.append(value)
            elif is_not_finite(cell):
                row.append(np.nan)
            else:
                raise MocapError(f"{place} has “{cell[:40]}” where a number is expected.")
        return row


@dataclass
class NumberRows:
    """Blank cells are NaN, and rows of nothing else are left out."""

    values: Array
    """(rows, columns) float32."""
    exact: Array
    """(rows, columns) float64, for times, frame numbers and codes."""
    empty_rows: list[int]
    """For each row of empty cells, how many rows came before it. Only where `exact` has no columns."""


def read_numbers(
    lines: Lines,
    delimiter: str,
    columns: Sequence[int],
    exact: Sequence[int] = (),
    *,
    ragged: bool = True,
    sectioned: bool = False,
    ends_at: str = "",
    names: Mapping[int, NameCodes] | None = None,
) -> NumberRows:
    """Take the remaining lines, or if `sectioned` those before the next title. See `RowParser`.

    A line that starts with `ends_at` is such a title too.
    """
    names = names or {}
    clocks = [column for column in exact if column not in names]
    end = TableEnd(delimiter, clocks, list(names), sectioned, ends_at)
    # A title that the quick way overlooks is a word in the first column, at which it must give up.
    would_miss_title = end.has_title and 0 not in {*clocks, *columns}
    if columns and ragged and not would_miss_title and lines.size > _LARGE_FILE:
        with suppress(ValueError):
            return _read_plain(lines, end, columns, exact, names)
    parser = RowParser(delimiter, [*exact, *columns], ragged, names)
    value_blocks = [np.empty((0, len(columns)), np.float32)]
    exact_blocks = [np.empty((0, len(exact)))]
    empty_rows: list[int] = []
    count = 0
    for block in lines.blocks():
        may_be_cut = lines.ends_mid_line
        stop = end.title_in(block)
        footer = end.footer_in(block, follows_rows=count > 0) if stop is None and ragged else None
        if footer is not None and not lines.peek(1):
            stop = footer
            lines.warnings += end.warnings(lines.path.name)
        check_growth(lines.path, (count + len(block)) * (len(columns) + 1))
        if not exact:
            empty_rows += [count + place for place in _empty_rows(block[:stop], parser)]
        numbers = _parse_block(lines, block[:stop], parser, may_be_cut and stop is None)
        count += len(numbers)
        check_size(lines.path, frames=count)
        for codes in parser.names.values():
            check_size(lines.path, points=len(codes.spellings))
        numbers[np.abs(numbers) >= LARGEST] = np.nan
        exact_blocks.append(numbers[:, : len(exact)].copy())
        value_blocks.append(numbers[:, len(exact) :].astype(np.float32))
        if stop is not None:
            break
    return NumberRows(join_blocks(value_blocks, lines), np.concatenate(exact_blocks), empty_rows)


def _read_plain(
    lines: Lines, end: TableEnd, columns: Sequence[int], exact: Sequence[int], names: Mapping[int, NameCodes]
) -> NumberRows:
    """Raises `ValueError`, with no line taken, unless every row is plain."""
    # Room that is never written to costs nothing, while joining blocks would copy them all again.
    room = lines.size // max(len("".join(lines.peek(1))) * 3 // 4, 4 * len(columns))
    all_values, all_keys = np.empty((room, len(columns)), np.float32), np.empty((len(exact), room))
    count = 0
    decimal = _decimal_in(lines.peek(200), end.delimiter) or "."
    for table in plain_tables(lines, end, decimal, columns, exact, names):
        rows = slice(count, count + len(table))
        count = rows.stop
        check_growth(lines.path, count * (len(columns) + 1))
        check_size(lines.path, frames=count)
        if count > len(all_values):
            all_values = np.pad(all_values, ((0, count), (0, 0)))
            all_keys = np.pad(all_keys, ((0, 0), (0, count)))
        values, keys = all_values[rows], all_keys[:, rows]
        by_column = [table[column].to_numpy() for column in columns]
        if len(columns) > _FEW_COLUMNS:
            # A block that fits the processor's cache is transposed several times as fast.
            for block in blocks(len(values), size=_TRANSPOSED_ROWS):
                values[block] = np.array([column[block] for column in by_column]).T
        else:
            np.stack(by_column, axis=1, out=values)
        for place, column in enumerate(exact):
            if column in names:
                keys[place] = _codes(table[column], names[column])
                check_size(lines.path, points=len(names[column].spellings))
            else:
                keys[place] = table[column]
        for numbers in (values, keys[: len(exact) - len(names)]):
            if not -LARGEST < numbers.min(initial=0) <= numbers.max(initial=0) < LARGEST:
                numbers[np.abs(numbers) >= LARGEST] = np.nan
        untimed = np.isnan(keys[0] if len(keys) else values[:, 0])
        if np.isnan(values[untimed]).all(axis=1).any():
            raise NotPlain  # perhaps a row of empty cells
    lines.warnings += end.warnings(lines.path.name)
    return NumberRows(all_values[:count], all_keys[:, :count].T, [])


def _codes(cells: Any, codes: NameCodes) -> Array:
    """For a pandas column of categories."""
    own, spellings = cells.cat.codes.to_numpy(), cells.cat.categories
    if own.min() < 0:
        raise NotPlain  # pandas has taken a name, such as NA, for a missing one
    renumbered = np.empty(len(spellings))
    for code in cells.cat.codes.unique():
        renumbered[code] = codes[spellings[code]]
    return np.asarray(renumbered.take(own))


def join_blocks(parts: list[Array], lines: Lines) -> Array:
    """Concatenate, emptying the list on the way, so that a long take is not in memory twice."""
    stop = sum(map(len, parts))
    whole = np.empty((stop, *parts[0].shape[1:]), parts[0].dtype)
    while parts:
        lines.report()
        block = parts.pop()
        whole[stop - len(block) : stop] = block
        stop -= len(block)
    return whole


def _parse_block(lines: Lines, block: list[str], parser: RowParser, may_be_cut: bool) -> Array:
    rows = without_blanks(block)
    if rows and (may_be_cut or not parser.ragged) and _is_cut(lines, rows, parser):
        lines.warnings.append(f"{lines.path.name} ends inside a frame, which is left out.")
        rows.pop()
    if not rows or not parser.columns:
        return np.empty((len(rows), len(parser.columns)))
    if parser.decimal is None:
        parser.decimal = _decimal_in(rows, parser.delimiter)
    numbers = parser.parse(rows)
    if numbers is not None:
        return numbers
    line_numbers = [number for number, line in enumerate(block, lines.number + 1) if not is_blank(line)]
    parsed = []
    for number, row in zip(line_numbers, rows, strict=False):
        if number % 256 == 0:
            lines.report()
        parsed.append(parser.parse_line(row, f"Line {number:,} of {lines.path.name}"))
    return np.array(parsed, float)


def _decimal_in(rows: list[str], delimiter: str) -> str | None:
    sample = rows[:: len(rows) // 8 + 1]
    cells = (cell for row in sample for cell in split_line(row, delimiter)[:40])
    return decimal_mark(cells, otherwise="") or None


def _is_cut(lines: Lines, rows: list[str], parser: RowParser) -> bool:
    """Whether the last row is short, in a file whose writer does not leave out trailing blanks."""
    cells = split_line(rows[-1], parser.delimiter)
    if len(cells) >= parser.width:
        return len(cells) == parser.width and cells[-1] in ("-", "+", ".", "-.")
    if not parser.ragged:
        return not lines.peek(1)
    return all(len(split_line(row, parser.delimiter)) >= parser.width for row in rows[-20:-1])


def _empty_rows(block: list[str], parser: RowParser) -> list[int]:
    """For each line that is a full row of empty cells, the number of filled lines before it."""
    delimiters = max(parser.width - 1, 1)
    blanks = [(place, line) for place, line in enumerate(block) if is_blank(line)]
    return [
        place - earlier_blanks
        for earlier_blanks, (place, line) in enumerate(blanks)
        if line.count(parser.delimiter) >= delimiters
    ]
