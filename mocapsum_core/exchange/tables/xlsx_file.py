"""Lanes as a workbook, and the tables that people keep in one."""

import datetime
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from mocapsum_core.errors import Cancelled, MocapError
from mocapsum_core.exchange.job import MAX_BYTES, MAX_ROWS, ExportJob, ImportJob
from mocapsum_core.exchange.tables.grid import MAX_COLUMNS, Row
from mocapsum_core.exchange.tables.reading import NoHeader, read_table
from mocapsum_core.exchange.tables.rows import lane_rows
from mocapsum_core.exchange.workbook import Workbook
from mocapsum_core.project.model import Lane
from mocapsum_core.util.archives import unpacked_bytes

MAX_PACKING = 100
"""Real workbooks unpack to about ten times their size."""
_WIDTHS = {"label": 16, "lane": 22, "annotator": 16, "note": 36}


def write_xlsx(job: ExportJob) -> list[Path]:
    book = Workbook()
    for kind in sorted({lane.kind for lane in job.lanes} or {"marks"}):
        lanes = [lane for lane in job.lanes if lane.kind == kind]
        header, *rows = lane_rows(job.take, lanes, job.project.beats)
        if len(rows) >= MAX_ROWS:
            raise MocapError(f"A sheet has no room for {len(rows)} {kind}; write them as CSV.")
        titles = [str(title) for title in header]
        widths = [_WIDTHS.get(title, 13) for title in titles]
        book.add_sheet(kind.capitalize(), titles, job.each(rows, "Writing rows", every=500), widths)
    return job.write(book.finish())


def read_xlsx(job: ImportJob) -> list[Lane]:
    sheets = {name: rows for name, rows in _read_sheets(job) if rows}
    lanes: list[Lane] = []
    unread: dict[str, NoHeader] = {}
    for name, rows in sheets.items():
        try:
            lanes += read_table(job, rows, name if len(sheets) > 1 else job.path.stem)
        except NoHeader as error:
            unread[name] = error
    if unread and len(unread) == len(sheets):
        raise next(iter(unread.values()))
    job.warnings.extend(f"The sheet “{name}” has no column of frames or times." for name in unread)
    return lanes


def _read_sheets(job: ImportJob) -> list[tuple[str, list[Row]]]:
    import openpyxl

    try:
        _refuse_bomb(job.path)
        with job.path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
            return list(_sheet_rows(job, book.worksheets))
    except (MocapError, Cancelled):
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise MocapError(f"{job.path.name} is damaged, or is not an Excel workbook ({error}).") from error


def _refuse_bomb(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        unpacked = unpacked_bytes(archive)
    limit = min(MAX_BYTES, max(MAX_PACKING * path.stat().st_size, 10**6))
    if unpacked > limit:
        raise MocapError(
            f"{path.name} unpacks to over {limit / 10**6:.0f} MB, the limit for a file of its size."
        )


def _sheet_rows(job: ImportJob, sheets: Iterable[Any]) -> Iterator[tuple[str, list[Row]]]:
    row_count = cell_count = 0
    for sheet in sheets:
        sheet.reset_dimensions()  # other programs state them wrongly
        rows: list[Row] = []
        for number, cells in enumerate(job.each(sheet.iter_rows()), 1):
            row_count += 1
            cell_count += len(cells)
            job.check_table(row_count, cell_count)
            texts = [_cell_text(cell) for cell in cells[: MAX_COLUMNS + 1]]  # one more shows that it goes on
            if any(texts):
                rows.append((number, texts))
        yield sheet.title, rows


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(datetime.date.min, value) - datetime.datetime.min
    if isinstance(value, datetime.timedelta):
        # Excel takes a typed 1:05 for an hour and five minutes, and then shows no seconds.
        as_typed = "s" not in cell.number_format.lower()
        minutes, seconds = divmod(value.total_seconds() / (60 if as_typed else 1), 60)
        return f"{minutes:.0f}:{seconds:09.6f}".rstrip("0").rstrip(".")
    if isinstance(value, float):
        return f"{value:.9f}".rstrip("0").rstrip(".")
    return "" if value is None else str(value).replace("_x000D_", "").strip()
