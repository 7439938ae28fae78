"""The plain table that the window, CSV files and the HTML report all show."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

Cell = str | int | float | None
"""None is a value that does not exist, such as the precision of an empty lane."""


def cell_text(cell: Cell) -> str:
    """A cell as people read it."""
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return "–"
    return f"{cell:.3f}" if isinstance(cell, float) else str(cell)


@dataclass(frozen=True, repr=False)
class Table:
    """Rows of cells under column titles. `as_text` lays it out, and `records` suits `pandas.DataFrame`.

    Attributes
    ----------
    title, note : str
        What stands above it and below it.
    columns : sequence of str
    rows : sequence of sequences
        A cell for each column: text, a number, or None for a value that does not exist.
    short_title : str
        For a tab, where the title is too long for one.
    """

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    short_title: str = ""

    def __repr__(self) -> str:
        return f"<Table {self.title!r}: {len(self.rows)} rows, {len(self.columns)} columns>"

    def records(self) -> list[dict[str, Cell]]:
        """The rows, by column title."""
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]

    def word_columns(self) -> list[bool]:
        """Which columns hold text, and so are aligned to the left."""
        return [any(isinstance(row[place], str) for row in self.rows) for place in range(len(self.columns))]

    def without_empty_columns(self) -> "Table":
        kept = [
            place
            for place in range(len(self.columns))
            if any(row[place] not in (None, "") for row in self.rows)
        ]
        rows = [[row[place] for place in kept] for row in self.rows]
        return replace(self, columns=[self.columns[place] for place in kept], rows=rows)

    def as_dict(self) -> dict[str, Any]:
        rows = [list(row) for row in self.rows]
        return {"title": self.title, "columns": list(self.columns), "rows": rows, "note": self.note}

    def as_text(self) -> str:
        """Aligned columns for a terminal: words to the left, numbers to the right."""
        lines = [list(self.columns), *([cell_text(cell) for cell in row] for row in self.rows)]
        for column, words in enumerate(self.word_columns()):
            width = max(len(line[column]) for line in lines)
            for line in lines:
                line[column] = line[column].ljust(width) if words else line[column].rjust(width)
        body = ["  ".join(line).rstrip() for line in lines]
        return "\n".join(filter(None, [self.title, *body, self.note]))
