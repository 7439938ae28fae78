"""The plain table that the terminal, the window, pages and files all show."""

import math
import re
import textwrap
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, zip_longest
from typing import TYPE_CHECKING, Any

from mocapsum_core.util.shown import Displayed

if TYPE_CHECKING:
    import pandas as pd

Cell = str | int | float | None
"""None is a value that does not exist, such as the precision of an empty lane."""
GUTTER = 2
NARROWEST_TEXT = 28
"""Longer text is wrapped where room is short, to lines of at least this many characters."""


class PValue(float):
    """A probability, which is never shown as 0."""


def is_missing(cell: Cell) -> bool:
    return cell is None or (isinstance(cell, float) and math.isnan(cell))


def cell_text(cell: Cell) -> str:
    """A cell as people read it."""
    if is_missing(cell):
        return "–"
    if isinstance(cell, PValue) and cell < 0.001:
        return "<0.001"
    return f"{cell:z.3f}" if isinstance(cell, float) else str(cell)


def plain_names(titles: Iterable[str]) -> list[str]:
    """Distinct names that Python and R take as they are: "Shift (s): chance" is `shift_s_chance`."""
    names: dict[str, None] = {}
    for title in titles:
        spelled = title.lower().replace("95% ", "").replace("%", " percent").replace("°", " deg")
        stem = "_".join(re.findall(r"[^\W_]+", spelled))
        name = stem = stem if stem[:1].isalpha() else f"x{stem}"
        repeats = 1
        while name in names:
            repeats += 1
            name = f"{stem}_{repeats}"
        names[name] = None
    return list(names)


@dataclass(frozen=True, repr=False)
class Table(Displayed):
    """Rows of cells under column titles. `as_text` lays it out, and `to_dataframe` gives it to pandas.

    Attributes
    ----------
    title, note : str
        What stands above it and below it.
    columns : sequence of str
    rows : sequence of sequences
        A cell for each column: text, a number, or None for a value that does not exist.
    short_title : str
        For a tab, a sheet or a file's name, where the title is too long for one.
    totals : collection of int
        The places of the rows that pool other rows, and so are no observations.
    as_data : Table or None
        The same with a row for each observation, where this table is laid out otherwise for reading.
    """

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    short_title: str = ""
    totals: Collection[int] = ()
    as_data: "Table | None" = None

    def __repr__(self) -> str:
        return f"<Table {self.title!r}: {len(self.rows)} rows, {len(self.columns)} columns>"

    def records(self) -> list[dict[str, Cell]]:
        """The rows, by column title."""
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]

    def tidy(self, totals: bool = False) -> "Table":
        """The observations, or else the `totals`, under plain names and with None for all that is missing."""
        source = self.as_data or self
        # Only NaN is unequal to itself. Calling `is_missing` for millions of cells would take seconds.
        rows = [
            [None if cell == "" or cell != cell else cell for cell in row]
            for place, row in enumerate(source.rows)
            if (place in source.totals) == totals
        ]
        return Table(self.title, plain_names(source.columns), rows, self.note, self.short_title)

    def to_dataframe(self, totals: bool = False) -> "pd.DataFrame":
        """What its CSV file holds: a row for each observation. With `totals`, the rows that pool those."""
        import pandas as pd

        tidy = self.tidy(totals)
        rows = [[math.nan if cell is None else cell for cell in row] for row in tidy.rows]
        return pd.DataFrame(rows, columns=list(tidy.columns))

    def word_columns(self) -> list[bool]:
        """Which columns hold text, and so are aligned to the left."""
        return [any(isinstance(row[place], str) for row in self.rows) for place in range(len(self.columns))]

    def with_columns(self, places: Sequence[int]) -> "Table":
        rows = [[row[place] for place in places] for row in self.rows]
        return replace(self, columns=[self.columns[place] for place in places], rows=rows)

    def without_empty_columns(self) -> "Table":
        places = range(len(self.columns))
        return self.with_columns([at for at in places if any(row[at] not in (None, "") for row in self.rows)])

    def as_dict(self) -> dict[str, Any]:
        rows = [list(row) for row in self.rows]
        return {"title": self.title, "columns": list(self.columns), "rows": rows, "note": self.note}

    def column_widths(self, room: int | None = None) -> list[int]:
        """In characters. To fit `room`, headings are wrapped, and long text shares what the rest leaves."""
        widths = []
        for place, title in enumerate(self.columns):
            heading = [title] if room is None else title.split()
            widths.append(max(map(len, [" ", *heading, *(cell_text(row[place]) for row in self.rows)])))
        if room is None:
            return widths
        long = [width for width in widths if width > NARROWEST_TEXT]
        left = room - GUTTER * (len(widths) - 1) - (sum(widths) - sum(long))
        return [min(width, max(NARROWEST_TEXT, left // max(len(long), 1))) for width in widths]

    def parts(self, room: int) -> list["Table"]:
        """The table cut into parts of about `room` characters across, to stand below each other.

        Each repeats the columns that name the rows. Columns such as "F1" and "F1: chance" stay together.
        """
        widths = [width + GUTTER for width in self.column_widths(room)]
        words = self.word_columns()
        naming = 1
        while naming < len(widths) and words[naming] and sum(widths[: naming + 1]) <= 0.7 * room:
            naming += 1
        free = room + GUTTER - sum(widths[:naming])
        parts: list[list[int]] = [[]]
        for _, group in groupby(range(naming, len(widths)), lambda at: self.columns[at].partition(": ")[0]):
            family = list(group)
            fits = sum(widths[at] for at in family) <= free
            for together in [family] if fits else [[at] for at in family]:
                if parts[-1] and sum(widths[at] for at in parts[-1] + together) > free:
                    parts.append([])
                parts[-1] += together
        if len(parts) == 1:
            return [self]
        return [self.with_columns([*range(naming), *part]) for part in parts]

    def as_text(self, width: int | None = None) -> str:
        """Aligned columns for a terminal, within `width` characters if that is given."""
        parts = self.parts(width) if width else [self]
        body = "\n\n".join(part._aligned(width) for part in parts)
        note = [textwrap.fill(line, width) for line in self.note.splitlines()] if width else [self.note]
        return "\n".join(filter(None, [self.title, body, *note]))

    def _aligned(self, room: int | None) -> str:
        """Words to the left, numbers to the right."""
        widths = self.column_widths(room)
        aligners = [str.ljust if words else str.rjust for words in self.word_columns()]

        def lines_of(row: Sequence[Cell], is_heading: bool = False) -> list[str]:
            cells = [
                textwrap.wrap(text, width) if len(text) > width else [text]
                for text, width in zip(map(cell_text, row), widths, strict=True)
            ]
            step = -1 if is_heading else 1  # headings stand on their last line
            lines = list(zip_longest(*(cell[::step] for cell in cells), fillvalue=""))[::step]
            return [
                (" " * GUTTER).join(
                    pad(text, width) for pad, text, width in zip(aligners, line, widths, strict=True)
                )
                for line in lines
            ]

        lines = [*lines_of(self.columns, True), *(line for row in self.rows for line in lines_of(row))]
        return "\n".join(line.rstrip() for line in lines)


class Tables(list[Table], Displayed):
    """A list of tables, with the main one first."""

    def to_dataframe(self, totals: bool = False) -> "pd.DataFrame":
        """That of the first table. Each of the others has its own."""
        return self[0].to_dataframe(totals)
