"""Streaming a text file of any length: header lines one by one, then numbers in blocks."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TextIO

import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.progress import Progress, silent
from mocapsum_core.readers.capture import MAX_POINTS, check_growth, check_size
from mocapsum_core.recording import Array
from mocapsum_core.text import SPACES, decimal_mark, open_text, parse_number, split_line

MAX_LINE = 2**20
MISSING = frozenset({"", "nan", "-nan", "na", "n/a", "#n/a", "null", "none", "-", "--", "?", "inf", "-inf"})
_BLOCK = 2**20
_FILLER = ' \t\n,;|"\x1a\x00'


def is_blank(line: str) -> bool:
    """True also of the empty rows that a spreadsheet pads with delimiters."""
    return not line.strip(_FILLER)


class Lines:
    def __init__(self, path: Path, handle: TextIO, progress: Progress) -> None:
        self.path = path
        self.number = 0
        """Of the last line taken, counting from 1."""
        self.ends_mid_line = False
        self.warnings: list[str] = []
        self._handle = handle
        self._progress = progress
        self._size = max(os.fstat(handle.fileno()).st_size, 1)
        self._ahead: deque[str] = deque()

    def __iter__(self) -> Iterator[str]:
        """Takes lines, blank ones too."""
        while self._ahead or self._read_ahead():
            self.number += 1
            yield self._ahead.popleft()

    def take(self) -> str:
        """The next line that is not blank, or "" at the end."""
        return next((line for line in self if not is_blank(line)), "")

    def skip(self, count: int) -> None:
        for _ in range(count):
            self.take()

    def peek(self, count: int) -> list[str]:
        """Up to `count` lines that are not blank, from the next few megabytes, without taking them."""
        for _ in range(4):
            found = list(islice((line for line in self._ahead if not is_blank(line)), count))
            if len(found) == count or not self._read_ahead():
                break
        return found

    def blocks(self) -> Iterator[list[str]]:
        """Takes all the remaining lines, about a megabyte at a time."""
        while self._ahead or self._read_ahead():
            block = list(self._ahead)
            self._ahead.clear()
            yield block
            self.number += len(block)

    def _read_ahead(self) -> bool:
        text = self._handle.read(_BLOCK)
        if not text:
            return False
        rest = self._handle.readline(MAX_LINE)
        if len(rest) == MAX_LINE:
            raise MocapError(f"{self.path.name} has a line longer than the limit of {MAX_LINE:,} characters.")
        text += rest
        self.ends_mid_line = not text.endswith("\n")
        self._ahead.extend(text.removesuffix("\n").split("\n"))
        self._progress(min(self._handle.buffer.tell() / self._size, 1.0), f"Reading {self.path.name}")
        return True


@contextmanager
def open_lines(path: Path, progress: Progress = silent) -> Iterator[Lines]:
    with open_text(path) as handle:
        yield Lines(path, handle, progress)


def read_numbers(
    lines: Lines,
    delimiter: str,
    columns: Sequence[int],
    exact: Sequence[int] = (),
    *,
    ragged: bool = True,
    sectioned: bool = False,
    texts: dict[int, dict[str, int]] | None = None,
) -> tuple[Array, Array]:
    """The remaining rows: `columns` as float32 and `exact` (times, frame numbers) as float64; blanks are NaN.

    Short rows end in blanks if `ragged`; otherwise every row holds just these columns. If `sectioned`,
    a title ends the table. A column in `texts` holds names: they are numbered
    there as they come, and read as those numbers.
    """
    rows = _Rows(lines, delimiter, [*exact, *columns], ragged, texts or {})
    values, exact_values, count = [np.empty((0, len(columns)), np.float32)], [np.empty((0, len(exact)))], 0
    for block in lines.blocks():
        end = _next_title(block, delimiter) if sectioned else None
        check_growth(lines.path, (count + len(block)) * (len(columns) + 1))
        numbers = rows.parse(block[:end], last=end is None and lines.ends_mid_line)
        count += len(numbers)
        check_size(lines.path, frames=count)
        numbers[~(np.abs(numbers) < 1e30)] = np.nan
        exact_values.append(numbers[:, : len(exact)].copy())
        values.append(numbers[:, len(exact) :].astype(np.float32))
        if end is not None:
            break
    return join_blocks(values), np.concatenate(exact_values)


def join_blocks(blocks: list[Array]) -> Array:
    """Concatenate, emptying the list on the way, so that a long take is not in memory twice."""
    stop = sum(map(len, blocks))
    whole = np.empty((stop, *blocks[0].shape[1:]), blocks[0].dtype)
    while blocks:
        block = blocks.pop()
        whole[stop - len(block) : stop] = block
        stop -= len(block)
    return whole


def _next_title(block: list[str], delimiter: str) -> int | None:
    for row, line in enumerate(block):
        if line.lstrip('" ')[:1].isalpha() and is_blank(line.partition(delimiter)[2]):
            return row
    return None


class _Rows:
    """Turns lines into numbers: all at once where they are plain, and otherwise cell by cell."""

    def __init__(
        self, lines: Lines, delimiter: str, columns: list[int], ragged: bool, texts: dict[int, dict[str, int]]
    ) -> None:
        self.coders = {column: partial(self._code, codes) for column, codes in texts.items()}
        self.lines, self.delimiter, self.columns, self.ragged = lines, delimiter, columns, ragged
        self.width = max(columns, default=-1) + 1
        self.decimal: str | None = None

    def parse(self, block: list[str], last: bool) -> Array:
        filled = [line for line in block if not is_blank(line)]
        if filled and (last or not self.ragged) and self._is_cut(filled):
            self.lines.warnings.append(f"{self.lines.path.name} ends inside a frame, which is left out.")
            del block[len(block) - 1 - block[::-1].index(filled.pop()) :]
        if not filled or not self.columns:
            return np.empty((len(filled), len(self.columns)))
        if self.decimal is None:
            sample = [cell for line in filled[:: len(filled) // 8 + 1] for cell in self._cells(line)[:200]]
            self.decimal = decimal_mark(sample, otherwise="") or None
        try:
            return self._at_once(filled)
        except ValueError:
            numbered = enumerate(block, self.lines.number + 1)
            return np.array([self._by_cell(line, number) for number, line in numbered if not is_blank(line)])

    def _code(self, codes: dict[str, int], name: str) -> int:
        if len(codes) > MAX_POINTS:
            raise MocapError(f"{self.lines.path.name} names more points than the limit of {MAX_POINTS:,}.")
        return codes.setdefault(name.strip(), len(codes))

    def _cells(self, line: str) -> list[str]:
        return split_line(line, self.delimiter)

    def _is_cut(self, filled: list[str]) -> bool:
        """Whether the file stops inside its last row. Writers of short rows still end each point."""
        cells = self._cells(filled[-1])
        if len(cells) >= self.width:
            return len(cells) == self.width and cells[-1] in ("-", "+", ".", "-.")
        if not self.ragged:
            return not self.lines.peek(1)
        return all(len(self._cells(line)) >= self.width for line in filled[-20:-1])

    def _at_once(self, filled: list[str]) -> Array:
        mark = self.delimiter
        load: Callable[..., Array] = partial(
            np.loadtxt, comments=None, ndmin=2, converters=self.coders or None
        )
        if self.decimal == ",":
            if mark == "," or any("." in line for line in filled):
                raise ValueError
            filled = [line.replace(",", ".") for line in filled]
        if mark == SPACES:
            table = load(filled, usecols=self.columns if self.ragged else None)
            if table.shape[1] != len(self.columns):
                raise ValueError
            return table
        if any('"' in line for line in filled):
            raise ValueError
        complete = [self._completed(line) for line in filled]
        return load(complete, delimiter=mark, usecols=self.columns)

    def _completed(self, line: str) -> str:
        mark = self.delimiter
        line += mark * max(self.width - line.count(mark), 1)
        if mark + mark in line:
            line = line.replace(mark + mark, f"{mark}nan{mark}").replace(mark + mark, f"{mark}nan{mark}")
        return "nan" + line if line[0] == mark else line

    def _by_cell(self, line: str, number: int) -> list[float]:
        cells = self._cells(line)
        place = f"Line {number:,} of {self.lines.path.name}"
        if not self.ragged and len(cells) != self.width:
            raise MocapError(f"{place} holds {len(cells):,} values where {self.width:,} are expected.")
        cells += [""] * (self.width - len(cells))
        row: list[float] = []
        for column in self.columns:
            cell = cells[column]
            if column in self.coders:
                row.append(self.coders[column](cell))
                continue
            value = np.nan if cell.lower() in MISSING else parse_number(cell, self.decimal)
            if value is None:
                raise MocapError(f"{place} has “{cell[:40]}” where a number is expected.")
            row.append(value)
        return row
