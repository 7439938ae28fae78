"""Some frames of a take as a plain table: one row of headings, and a row for each frame."""

import math
from collections.abc import Iterator
from pathlib import Path

from mocapsum_core.exchange.excerpts import Excerpt, point_labels
from mocapsum_core.exchange.tables.rows import first_rows, rows_as_csv
from mocapsum_core.project.columns import MARK_POSITION, position_cells
from mocapsum_core.project.model import Mark
from mocapsum_core.util.progress import Progress, silent
from mocapsum_core.util.table import Cell, Table

DIGITS = 7
"""All that a single-precision number holds."""


def write_table(path: Path, excerpt: Excerpt, delimiter: str, progress: Progress) -> None:
    """In metres on the take's own axes, or in pixels. A gap is empty cells."""
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(rows_as_csv([_headings(excerpt)], delimiter))
        file.writelines(rows_as_csv(rows, delimiter) for rows in _pieces(excerpt, progress))


def first_poses(excerpt: Excerpt) -> Table:
    return first_rows(_headings(excerpt), next(_pieces(excerpt, silent)), len(excerpt.rows))


def _headings(excerpt: Excerpt) -> list[str]:
    take = excerpt.take
    if take.kind == "features":
        numbered = [f"F{number + 1}" for number in range(excerpt.values.shape[1])]
        return [*MARK_POSITION, "label", *(take.feature_names or numbered)]
    axes = "xy" if take.is_flat else "xyz"
    return [*MARK_POSITION, "label", *(f"{name}_{axis}" for name in point_labels(take) for axis in axes)]


def _pieces(excerpt: Excerpt, progress: Progress) -> Iterator[list[list[Cell]]]:
    labels = iter(excerpt.labels)
    for rows in excerpt.pieces(excerpt.values[0].size, progress):
        table = []
        for row, values in zip(rows.tolist(), excerpt.in_own_terms(rows).reshape(len(rows), -1), strict=True):
            position = position_cells(excerpt.take.clock, Mark(row)).values()
            numbers = [
                None if math.isnan(value) else float(f"{value:.{DIGITS}g}") for value in values.tolist()
            ]
            table.append([*position, next(labels), *numbers])
        yield table
