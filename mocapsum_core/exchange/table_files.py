"""Tables as files for other programs: tidy CSV, Excel workbooks and LaTeX."""

import os
import re
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.latex import as_latex
from mocapsum_core.exchange.tables.rows import rows_as_csv
from mocapsum_core.exchange.workbook import Workbook
from mocapsum_core.util.outputs import Output
from mocapsum_core.util.table import Table, plain_names

SUFFIXES = (".csv", ".xlsx", ".tex")
SHEET_ROWS, SHEET_COLUMNS = 2**20, 2**14
LONGEST_NAME = 28
"""Excel allows a sheet's name 31 characters, which leaves room to number repeated names."""
WIDEST_COLUMN = 60
_READ_AS_MISSING = re.compile(r"NA|N/A|n/a|<NA>|#NA|#N/A( N/A)?|NaN|nan|NULL|null|None|1\.#IND|1\.#QNAN")
"""Text that pandas or R takes for a missing value, even in quotes."""


def save_tables(
    tables: Table | Sequence[Table], path: str | os.PathLike[str], *, force: bool = False
) -> list[Path]:
    """Save one table or several as tidy CSV, as an Excel workbook or as LaTeX.

    Parameters
    ----------
    tables : Table or sequence of Table
    path : path
        It ends in ``.csv``, ``.xlsx`` or ``.tex``. A CSV file holds one table: the first goes to `path`,
        and each other one beside it, with its own name added.
    force : bool
        Replace files other than the untouched ones of an earlier call.

    Returns
    -------
    list of Path
        The files that were written.
    """
    tables = list(tables) if isinstance(tables, list | tuple) else [tables]  # type: ignore[list-item]
    if not tables or not all(isinstance(table, Table) for table in tables):
        raise MocapError("Give a Table or a list of them, such as the table() of a result.")
    return write_tables(tables, Output(Path(path), "save_tables", force=force))


def check_table_output(output: Output, suffixes: Sequence[str] = SUFFIXES) -> None:
    """Raise before long work, if tables could not be written there."""
    if output.path.suffix.lower() not in suffixes:
        endings = f"{', '.join(suffixes[:-1])} or {suffixes[-1]}"
        raise MocapError(f"Cannot write {output.path.name or output.path}: its name must end in {endings}.")
    output.check_folder()
    output.check()


def write_tables(tables: Sequence[Table], output: Output, remarks: Sequence[str] = ()) -> list[Path]:
    """Write them as the output's suffix says, and return the files. `remarks` say how they were made."""
    check_table_output(output)
    path = output.path
    suffix = path.suffix.lower()
    if suffix == ".tex":
        contents = {path: as_latex(tables, remarks).encode(errors="replace")}
    elif suffix == ".xlsx":
        contents = {path: _workbook(_tidy_by_name(tables, _notes(tables, remarks)))}
    else:
        first, *others = _tidy_by_name(tables, _notes(tables, remarks) if remarks else None).items()
        contents = {path: _csv_bytes(first[1])}
        contents |= {path.with_stem(f"{path.stem}-{name}"): _csv_bytes(table) for name, table in others}
    with output.writing(contents) as scratch_for:
        for file, content in contents.items():
            scratch_for(file).write_bytes(content)
    return list(contents)


def as_csv(table: Table) -> str:
    """One header row, and a row for each observation."""
    return _tidy_as_csv(table.tidy())


def _tidy_as_csv(tidy: Table) -> str:
    rows = ([_kept_as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in tidy.rows)
    return rows_as_csv(chain([tidy.columns], rows))


def _kept_as_text(text: str) -> str:
    """With an apostrophe, as a formula gets: an annotator "NA" would otherwise drop out of every grouping."""
    return f"'{text}" if _READ_AS_MISSING.fullmatch(text) else text


def _csv_bytes(tidy: Table) -> bytes:
    text = _tidy_as_csv(tidy)
    # Excel needs the byte order mark to read other letters as UTF-8. pandas passes over it, as does R
    # in a UTF-8 locale.
    return text.encode("utf-8" if text.isascii() else "utf-8-sig", "replace")


def _tidy_by_name(tables: Sequence[Table], notes: Table | None) -> dict[str, Table]:
    """Each table's observations, its totals as a table of their own, and at last the notes."""
    titled = []
    for table in (*tables, *filter(None, [notes])):
        title = table.short_title or table.title or "Table"
        titled.append((title, table.tidy()))
        if (totals := table.tidy(totals=True)).rows:
            titled.append((f"{title} overall", totals))
    names = plain_names(name[:LONGEST_NAME] for name in plain_names(title for title, _ in titled))
    return {name.replace("_", "-"): table for name, (_, table) in zip(names, titled, strict=True)}


def _notes(tables: Sequence[Table], remarks: Sequence[str]) -> Table | None:
    """The words that stand around the tables on a page, which have no place among their rows."""
    rows = [("All tables", remark) for remark in remarks]
    rows += [(table.title, table.note) for table in tables if table.note]
    return Table("Notes", ("About", "Note"), rows) if rows else None


def _workbook(sheets: dict[str, Table]) -> bytes:
    book = Workbook()
    for name, table in sheets.items():
        if len(table.rows) >= SHEET_ROWS or len(table.columns) > SHEET_COLUMNS:
            size = f"{len(table.rows):,} rows of {len(table.columns):,} columns"
            raise MocapError(f"A sheet has no room for {size}; write them as CSV.")
        top = Table("", table.columns, table.rows[:100])
        widths = [min(width + 4, WIDEST_COLUMN) for width in top.column_widths()]
        book.add_sheet(name, table.columns, table.rows, widths)
    return book.finish()
