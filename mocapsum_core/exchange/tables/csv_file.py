"""Lanes as delimited text."""

import re
from collections.abc import Sequence
from pathlib import Path

from mocapsum_core.exchange.job import ExportJob, ImportJob
from mocapsum_core.exchange.tables.grid import MAX_TITLE_ROWS
from mocapsum_core.exchange.tables.reading import header_fit, read_table
from mocapsum_core.exchange.tables.rows import first_rows, lane_rows, row_count, rows_as_csv, unguarded
from mocapsum_core.project.model import Lane
from mocapsum_core.util.cells import delimiter_of, split_rows
from mocapsum_core.util.table import Cell, Table
from mocapsum_core.util.text import read_text

_QUOTED_CELL = re.compile(r'(?<![^\t\n]) *"(?:[^"]++|"")*+" *(?![^\t\n])')
_STRAY_QUOTE = re.compile(r'(?<![^\t\n]) *"')
_SPACED = re.compile(r"(\d++\.\d++) ++(?![,;|])(?:(\d++\.\d++)(?: ++|$))?([^\t]*)")


def write_csv(job: ExportJob) -> list[Path]:
    def rows_of(lanes: Sequence[Lane]) -> list[list[Cell]]:
        return lane_rows(job.take, lanes, job.project.beats, job.project.vocabulary)

    def glimpse() -> Table:
        header, *rows = rows_of(job.beginning().lanes)
        return first_rows(header, rows, row_count(job.lanes))

    return job.write(lambda: rows_as_csv(rows_of(job.lanes), job.delimiter), glimpse)


def read_csv(job: ImportJob) -> list[Lane]:
    text = read_text(job.path)
    job.check_table(text.count("\n"), max(map(text.count, ",;\t|")))
    # The header knows the delimiter best: the rows below it may hold decimal commas and free text.
    top = [line[:10_000] for line in text.split("\n", MAX_TITLE_ROWS)[:MAX_TITLE_ROWS]]
    fit, header = max((header_fit(split_rows(line)[0]), line) for line in top)
    delimiter = delimiter_of([header], otherwise="\t") if fit else delimiter_of(top)
    cells = _split_at_spaces(text) if not fit and _is_spaced(top) else _split(text, delimiter)
    numbered = enumerate(job.each(cells), 1)
    rows = [(number, list(map(unguarded, row))) for number, row in numbered if any(row)]
    return read_table(job, rows, job.path.stem, decimal="," if delimiter == ";" else ".")


def _is_spaced(lines: list[str]) -> bool:
    """Whether only spaces part the times from each other and from the label."""
    filled = [line for line in lines if line.strip()]
    return bool(filled) and all(_SPACED.fullmatch(line.strip()) for line in filled)


def _split_at_spaces(text: str) -> list[list[str]]:
    found = ((line, _SPACED.fullmatch(line)) for line in map(str.strip, text.split("\n")))
    return [list(filter(None, cells.groups())) if cells else [line] for line, cells in found]


def _split(text: str, delimiter: str) -> list[list[str]]:
    """ELAN and Audacity do not quote their cells, so a quotation mark there must not swallow what follows."""
    if delimiter == "\t" and _STRAY_QUOTE.search(_QUOTED_CELL.sub("", text)):
        return [[_unquoted(cell.strip()) for cell in line.split("\t")] for line in text.split("\n")]
    return split_rows(text, delimiter)


def _unquoted(cell: str) -> str:
    return cell[1:-1] if cell.startswith('"#') and cell.endswith('"') else cell
