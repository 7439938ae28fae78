"""Rows of numbers in a text file, read by the fastest of three parsers that accepts each block."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Any
from unicodedata import normalize

import msgspec
import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.readers.capture import check_growth, check_size
from mocapsum_core.readers.lines import Lines, is_blank, without_blanks
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.cells import SPACES, decimal_mark, parse_number, split_line

MISSING = frozenset({"", "nan", "-nan", "na", "n/a", "#n/a", "null", "none", "-", "--", "?", "inf", "-inf"})
_LARGEST = 1e30
_GAP = "1e99"
"""Stands for a blank cell while parsing, and like anything beyond `_LARGEST` ends as NaN."""
_JSON_ROWS = msgspec.json.Decoder(list[list[float]])


class Names(dict[str, int]):
    """Numbers the names in a column as they come, whatever their letter case."""

    def __init__(self) -> None:
        self.spellings: list[str] = []
        self._numbers: dict[str, int] = {}

    def __missing__(self, cell: str) -> int:
        name = "" if cell == _GAP else normalize("NFC", cell.strip())
        self[cell] = self._numbers.setdefault(name.casefold(), len(self.spellings))
        if self[cell] == len(self.spellings):
            self.spellings.append(name)
        return self[cell]


def read_numbers(
    lines: Lines,
    delimiter: str,
    columns: Sequence[int],
    exact: Sequence[int] = (),
    *,
    ragged: bool = True,
    sectioned: bool = False,
    texts: dict[int, Names] | None = None,
    hollow: list[int] | None = None,
) -> tuple[Array, Array]:
    """The remaining rows: `columns` as float32 and `exact` (times, frame numbers) as float64; blanks are NaN.

    Short rows end in blanks if `ragged`; otherwise every row holds just these columns. If `sectioned`, a
    title ends the table. A column in `texts` holds names, and is read as their numbers. Rows of
    nothing but empty cells are left out; `hollow` is told how many rows came before each.
    """
    rows = _Rows(lines, delimiter, [*exact, *columns], ragged, texts or {})
    values, exact_values, count = [np.empty((0, len(columns)), np.float32)], [np.empty((0, len(exact)))], 0
    for block in lines.blocks():
        end = _next_title(block, delimiter) if sectioned else None
        check_growth(lines.path, (count + len(block)) * (len(columns) + 1))
        if hollow is not None:
            hollow += _hollow_places(block[:end], delimiter, rows.width, count)
        numbers = rows.parse(block[:end], last=end is None and lines.ends_mid_line)
        count += len(numbers)
        check_size(lines.path, frames=count)
        for names in rows.texts.values():
            check_size(lines.path, points=len(names.spellings))
        numbers[~(np.abs(numbers) < _LARGEST)] = np.nan
        exact_values.append(numbers[:, : len(exact)].copy())
        values.append(numbers[:, len(exact) :].astype(np.float32))
        if end is not None:
            break
    return join_blocks(values, lines), np.concatenate(exact_values)


def join_blocks(blocks: list[Array], lines: Lines) -> Array:
    """Concatenate, emptying the list on the way, so that a long take is not in memory twice."""
    stop = sum(map(len, blocks))
    whole = np.empty((stop, *blocks[0].shape[1:]), blocks[0].dtype)
    while blocks:
        lines.report()
        block = blocks.pop()
        whole[stop - len(block) : stop] = block
        stop -= len(block)
    return whole


def plain_numbers(
    text: str, columns: Sequence[int], ragged: bool, texts: dict[int, Names] | None = None
) -> Array | None:
    """(lines, columns) from CSV without quotes or blank cells, or None if it holds anything but numbers."""
    width = max(columns, default=-1) + 1
    if not texts:
        with suppress(ValueError, msgspec.DecodeError):
            return _as_json(text, width, ragged).take(columns, axis=1)
    rows = text.split("\n")
    if not all(rows) or not (ragged or all(row.count(",") == width - 1 for row in rows)):
        return None
    converters: Any = {column: names.__getitem__ for column, names in (texts or {}).items()}
    load = partial(np.loadtxt, delimiter=",", comments=None, ndmin=2, usecols=columns, converters=converters)
    with suppress(ValueError):
        return load(rows)
    with suppress(ValueError):
        return load([row + f",{_GAP}" * (width - 1 - row.count(",")) for row in rows])
    return None


def short_rows(text: str, width: int) -> Array | None:
    """As `plain_numbers`, for rows so short that it pays to parse them as one, with a gap after each."""
    count = text.count("\n") + 1
    with suppress(ValueError, msgspec.DecodeError):
        table = _as_json(f"{text}\n".replace("\n", f",{_GAP},")[:-1], count * (width + 1), False).reshape(
            count, -1
        )
        if np.all(table[:, -1] == float(_GAP)):
            return table[:, :-1]
    return plain_numbers(text, range(width), ragged=False)


def _as_json(text: str, width: int, ragged: bool) -> Array:
    """Twice as fast as NumPy's parser, but it takes only numbers such as 0.5, and not .5 or +0.5."""
    if "[" in text:
        raise ValueError
    if "a" in text:
        text = text.replace("NaN", _GAP).replace("nan", _GAP)
    rows = _JSON_ROWS.decode("[[" + text.replace("\n", "],[") + "]]")
    if set(map(len, rows)) != {width}:
        if not ragged:
            raise ValueError
        rows = [row[:width] + [np.nan] * (width - len(row)) for row in rows]
    return np.fromiter(chain.from_iterable(rows), float, len(rows) * width).reshape(len(rows), width)


def _hollow_places(block: list[str], delimiter: str, width: int, count: int) -> list[int]:
    blanks = [(place, line) for place, line in enumerate(block) if is_blank(line)]
    return [
        count + place - passed
        for passed, (place, line) in enumerate(blanks)
        if line.count(delimiter) >= max(width - 1, 1)
    ]


def _next_title(block: list[str], delimiter: str) -> int | None:
    for row, line in enumerate(block):
        if line.lstrip('" ')[:1].isalpha() and is_blank(line.partition(delimiter)[2]):
            return row
    return None


class _Rows:
    def __init__(
        self, lines: Lines, delimiter: str, columns: list[int], ragged: bool, texts: dict[int, Names]
    ) -> None:
        self.lines, self.delimiter, self.columns, self.ragged = lines, delimiter, columns, ragged
        self.texts = texts
        self.width = max(columns, default=-1) + 1
        self.decimal: str | None = None

    def parse(self, block: list[str], last: bool) -> Array:
        """`last` says that the file ends without a line break, perhaps because it was cut."""
        filled = without_blanks(block)
        if filled and (last or not self.ragged) and self._is_cut(filled):
            self.lines.warnings.append(f"{self.lines.path.name} ends inside a frame, which is left out.")
            del block[len(block) - 1 - block[::-1].index(filled.pop()) :]
        if not filled or not self.columns:
            return np.empty((len(filled), len(self.columns)))
        if self.decimal is None:
            cells = (cell for line in filled[:: len(filled) // 8 + 1] for cell in self._cells(line)[:40])
            self.decimal = decimal_mark(cells, otherwise="") or None
        text = self._with_commas("\n".join(map(str.strip, filled) if self.delimiter == SPACES else filled))
        if text and (table := plain_numbers(text, self.columns, self.ragged, self.texts)) is not None:
            return table
        numbered = enumerate(block, self.lines.number + 1)
        return np.array(
            [self._by_cell(line, number) for number, line in numbered if not is_blank(line)], float
        )

    def _cells(self, line: str) -> list[str]:
        return split_line(line, self.delimiter)

    def _is_cut(self, filled: list[str]) -> bool:
        """Whether the last row is short, in a file whose writer does not leave out trailing blanks."""
        cells = self._cells(filled[-1])
        if len(cells) >= self.width:
            return len(cells) == self.width and cells[-1] in ("-", "+", ".", "-.")
        if not self.ragged:
            return not self.lines.peek(1)
        return all(len(self._cells(line)) >= self.width for line in filled[-20:-1])

    def _with_commas(self, text: str) -> str | None:
        """As plain CSV with decimal points and no blank cell. None if it has quotes or grouped digits."""
        mark = self.delimiter
        if self.decimal == ",":
            if mark == "," or "." in text:
                return None
            text = text.replace(",", ".")
        if '"' in text or (mark != "," and "," in text):
            return None
        if mark == SPACES:
            text = text.replace("\t", " ")
            while "  " in text:
                text = text.replace("  ", " ")
            return text.replace(" ", ",")
        text = "\n" + text.replace(mark, ",") + "\n"
        for blank in (",,", ",,", "\n,", ",\n"):
            text = text.replace(blank, blank[0] + _GAP + blank[1])
        return text[1:-1]

    def _by_cell(self, line: str, number: int) -> list[float]:
        if number % 256 == 0:
            self.lines.report()
        cells = self._cells(line)
        place = f"Line {number:,} of {self.lines.path.name}"
        if not self.ragged and len(cells) != self.width:
            raise MocapError(f"{place} holds {len(cells):,} values where {self.width:,} are expected.")
        cells += [""] * (self.width - len(cells))
        row: list[float] = []
        for column in self.columns:
            cell = cells[column]
            if column in self.texts:
                row.append(self.texts[column][cell])
            elif cell.lower() in MISSING:
                row.append(np.nan)
            elif (value := parse_number(cell, self.decimal)) is not None:
                row.append(value)
            else:
                raise MocapError(f"{place} has “{cell[:40]}” where a number is expected.")
        return row
