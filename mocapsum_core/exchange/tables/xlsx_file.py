"""Lanes as a workbook, and the tables that people keep in one."""

import datetime
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from mocapsum_core.errors import Cancelled, MocapError
from mocapsum_core.exchange.fields import LABEL_NAME
from mocapsum_core.exchange.job import MAX_BYTES, MAX_ROWS, ExportJob, ImportJob
from mocapsum_core.exchange.tables.grid import MAX_COLUMNS, Row
from mocapsum_core.exchange.tables.reading import NoHeader, read_table
from mocapsum_core.exchange.tables.rows import first_rows, lane_rows, row_count
from mocapsum_core.exchange.workbook import PICTURE, IllustratedTable, Workbook
from mocapsum_core.project.model import Lane
from mocapsum_core.util.archives import unpacked_bytes
from mocapsum_core.util.table import Cell, Table

MAX_PACKING = 100
"""Real workbooks unpack to about ten times their size."""
MOST_PICTURES = 1000
_WIDTHS = {"label": 16, LABEL_NAME: 26, "lane": 22, "annotator": 16, "note": 36}


def write_xlsx(job: ExportJob) -> list[Path]:
    sheets = {
        kind: replace(job, lanes=[lane for lane in job.lanes if lane.kind == kind])
        for kind in sorted({lane.kind for lane in job.lanes} or {"marks"})
    }
    for kind, sheet in sheets.items():
        if (count := row_count(sheet.lanes)) >= MAX_ROWS:
            raise MocapError(f"A sheet has no room for {count} {kind}; write them as CSV.")
    if job.options["pictures"] and (count := row_count(job.lanes)) > MOST_PICTURES:
        raise MocapError(
            f"A spreadsheet takes {MOST_PICTURES:,} pictures, and there are {count:,} poses: "
            "choose fewer lanes or a range."
        )

    def make() -> bytes:
        book = Workbook()
        for kind, sheet in sheets.items():
            header, rows = _sheet(sheet)
            pictures = _pictures(sheet, len(rows))
            widths = [_WIDTHS.get(title, 13) for title in header]
            book.add_sheet(kind.capitalize(), header, job.each(rows, "Writing rows", 500), widths, pictures)
        return book.finish()

    def glimpse() -> Table:
        sheet = next(iter(sheets.values()))
        table = first_rows(*_sheet(sheet.beginning()), row_count(sheet.lanes))
        others = "The segments are on a second sheet." if len(sheets) > 1 else ""
        note = f"{table.note} {others}".strip()
        pictures = _pictures(sheet, len(table.rows))
        return IllustratedTable(table.title, table.columns, table.rows, note, pictures=pictures)

    return job.write(make, glimpse)


def _sheet(job: ExportJob) -> tuple[list[str], list[list[Cell]]]:
    """The header and rows. A picture, if they are wanted, stands beside its label."""
    titles, *rows = lane_rows(job.take, job.lanes, job.project.beats, job.project.vocabulary)
    header = list(map(str, titles))
    if job.options["pictures"]:
        place = header.index("label") + 1
        header.insert(place, PICTURE)
        for row in rows:
            row.insert(place, None)
    return header, rows


def _pictures(job: ExportJob, count: int) -> list[bytes]:
    """For the first `count` rows, if pictures are wanted."""
    if not job.options["pictures"]:
        return []
    from mocapsum_core.exchange.tables.pose_pictures import pose_pictures

    return pose_pictures(job, [item for lane in job.lanes for item in lane.standing()][:count])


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
    rows_read = cell_count = 0
    for sheet in sheets:
        sheet.reset_dimensions()  # other programs state them wrongly
        rows: list[Row] = []
        for number, cells in enumerate(job.each(sheet.iter_rows()), 1):
            rows_read += 1
            cell_count += len(cells)
            job.check_table(rows_read, cell_count)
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
