"""What every reader of annotation tables shares: rows, columns, and saying which of them were not read."""

from collections.abc import Sequence

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.job import ImportJob
from mocapsum_core.util.cells import cell_at

MAX_COLUMNS = 200
MAX_TITLE_ROWS = 200

Row = tuple[int, Sequence[str]]
"""Its number in the file, and its cells. Empty rows are left out."""


def columns_of(job: ImportJob, body: Sequence[Row], width: int) -> list[list[str]]:
    """The cells of each of the `width` columns that have a heading."""
    job.check_table(len(body), len(body) * width)
    if too_long := [number for number, row in body if any(row[width:MAX_COLUMNS])]:
        raise MocapError(
            f"Row {too_long[0]} of {job.path.name} has more cells than there are headings: "
            "name every column, and put quotes around a cell that holds a comma."
        )
    if any(any(row[MAX_COLUMNS:]) for _, row in body):
        job.warnings.append(f"Only the first {MAX_COLUMNS} columns of {job.path.name} are read.")
    return [[row[place] if place < len(row) else "" for _, row in body] for place in range(width)]


def without_remarks(job: ImportJob, body: Sequence[Row], places: Sequence[int]) -> list[Row]:
    """Rows with no digit where a position belongs are subheadings, totals or remarks."""
    kept, remarks = [], []
    for number, row in job.each(body):
        given = "".join(row[place] for place in places if place < len(row))
        if not row[0].startswith("# ") and any(map(str.isdigit, given)):
            kept.append((number, row))
        else:
            remarks.append(number)
    warn_of_rows(job, remarks, "that give no position are left out")
    return kept


def warn_of_rows(job: ImportJob, numbers: Sequence[int], what: str) -> None:
    if numbers:
        listed = ", ".join(map(str, numbers[:8])) + (", ..." if len(numbers) > 8 else "")
        job.warnings.append(f"Rows of {job.path.name} {what}: {listed}.")


def warn_of_unread(job: ImportJob, header: Sequence[str], places: Sequence[int]) -> None:
    if names := [cell_at(header, place)[:60] or f"column {place + 1}" for place in places]:
        job.warnings.append(f"These columns of {job.path.name} are not read: {', '.join(names)}.")
