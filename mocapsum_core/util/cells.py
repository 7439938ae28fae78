"""Delimited text as people save it: any delimiter, and decimal points or commas."""

import csv
import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from mocapsum_core.errors import MocapError

SPACES = " "
"""The delimiter that stands for any run of white space."""

_QUOTED = re.compile(r'"[^"]*"')
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE | re.ASCII)
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}
_TYPOGRAPHY = str.maketrans({"−": "-", "–": "-", "\u00a0": "", "\u202f": "", "’": "", "'": ""})


def delimiter_of(lines: Sequence[str], otherwise: str = ",") -> str:
    """The delimiter of a table, from some of its lines. A comma comes last, for it may be a decimal mark."""
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?\s*', lines[0], re.IGNORECASE)):
        return declared[1]
    bare = [_QUOTED.sub("", line) for line in lines if line.strip()]
    holding = {mark: sum(mark in line for line in bare) for mark in "\t;|,"}
    most = max(holding.values())
    return next(mark for mark in holding if holding[mark] > 0.6 * most) if most else otherwise


def split_line(line: str, delimiter: str) -> list[str]:
    """The cells of one line, unquoted and stripped."""
    if '"' not in line:
        return line.split() if delimiter == SPACES else [cell.strip() for cell in line.split(delimiter)]
    return next(iter(_rows([line.strip("\r\n ")], delimiter)), [])


def split_rows(text: str, delimiter: str | None = None) -> list[list[str]]:
    """The cells of a whole table, unquoted and stripped. Empty rows are kept, so rows can be counted."""
    lines = text.split("\n")
    return _rows((line + "\n" for line in lines), delimiter or delimiter_of(lines[:200]))


def _rows(lines: Iterable[str], delimiter: str) -> list[list[str]]:
    try:
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        return [[cell.strip() for cell in row] for row in reader]
    except csv.Error as error:
        raise MocapError(f"The table has a cell that cannot be read ({error}).") from error


def decimal_mark(cells: Iterable[str], otherwise: str = ".") -> str:
    """The decimal mark of some cells. One such as `1,234` may be grouped, and counts only if none is sure."""
    sure: Counter[str] = Counter()
    unsure: Counter[str] = Counter()
    for cell in cells:
        marks = [mark for mark in ".," if mark in cell and parse_number(cell, mark) is not None]
        if len(marks) == 2:
            sure[max(marks, key=cell.rfind)] += 1
        elif marks:
            other = "," if marks[0] == "." else "."
            (sure if parse_number(cell, other) is None else unsure)[marks[0]] += 1
    votes = sure or unsure
    return votes.most_common(1)[0][0] if votes else otherwise


def parse_number(cell: str, decimal: str | None = None) -> float | None:
    """A cell's finite number, or None. Without `decimal`, its last point or comma is one, if single."""
    cell = cell.strip().translate(_TYPOGRAPHY)
    if decimal is None:
        last, other = sorted(",.", key=cell.rfind, reverse=True)
        decimal = other if cell.count(last) > 1 else last
    grouping = "," if decimal == "." else "."
    if grouping in cell:
        if not _GROUPED[decimal].fullmatch(cell):
            return None
        cell = cell.replace(grouping, "")
    cell = cell.replace(",", ".")
    if len(cell) > 400 or not _NUMBER.fullmatch(cell):
        return None
    number = float(cell)
    return number if math.isfinite(number) else None


def cell_at(cells: Sequence[str], column: int | None) -> str:
    """Empty where a row is short, or there is no such column."""
    return cells[column] if column is not None and column < len(cells) else ""
