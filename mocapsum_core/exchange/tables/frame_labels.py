"""A label for every frame, for training models."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mocapsum_core.exchange.job import GLIMPSED_ROWS, ExportJob
from mocapsum_core.exchange.tables.rows import (
    LANE_HEADING,
    SUBSTATE_HEADING,
    first_rows,
    heading_of_names,
    rows_as_csv,
)
from mocapsum_core.project.columns import MARK_POSITION, TIME_DECIMALS
from mocapsum_core.project.model import Mark, Segment
from mocapsum_core.project.vocabulary import full_names
from mocapsum_core.recording import Recording
from mocapsum_core.util.archives import write_arrays
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import blocks
from mocapsum_core.util.table import Cell, Table

UNLABELLED = "unlabelled"
"""Stands for an item without a label, since a blank means no item."""
ROWS_AT_ONCE = 10_000

Columns = list[tuple[str, Array]]
"""Each heading, with a label for every frame of the take."""


def write_frame_labels(job: ExportJob) -> list[Path]:
    length = len(job.take)
    if outside := sum(item.start < 0 or item.stop > length for lane in job.lanes for item in lane.standing()):
        job.warn(f"{outside} marks or segments reach outside the take, where there are no frames to label.")
    if job.suffix == ".npz":
        return job.write_with(lambda scratch: write_arrays(scratch, _arrays(job)), lambda: _list_arrays(job))
    return job.write_with(lambda scratch: _write_table(job, scratch), lambda: _first_rows(job))


def _label_columns(job: ExportJob) -> Columns:
    length = len(job.take)
    spread = job.options["spread"]
    # Under a bare `label`, the frames of a range could not be told from a table of marks.
    names_lanes = len(job.lanes) > 1 or job.limit is not None
    columns = []
    # A mark outside the range may spread into it.
    for lane in job.whole_lanes:
        name = LANE_HEADING + lane.name if names_lanes else "label"
        columns.append((name, _per_frame(lane.standing(), length, spread)))
        if lane.substates:
            name = SUBSTATE_HEADING + lane.name if names_lanes else "substate"
            columns.append((name, _per_frame(lane.substates, length, spread)))
    return columns


def _per_frame(items: Sequence[Mark | Segment], length: int, spread: str) -> Array:
    """(length,) labels, blank where there is none. Marks on one frame are joined with `|`."""
    labels = np.full(length, "", object)
    marked: dict[int, dict[str, None]] = {}
    for item in items:
        if isinstance(item, Segment):
            labels[max(item.start, 0) : max(item.stop, 0)] = item.label or UNLABELLED
        elif 0 <= item.index < length:
            marked.setdefault(item.index, {})[item.label or UNLABELLED] = None
    if not marked:
        return labels
    rows = np.array(list(marked))
    names = np.array(["", *("|".join(each) for each in marked.values())], object)
    if spread == "none":
        labels[rows] = names[1:]
        return labels
    starts = rows if spread == "until-next" else np.append(0, (rows[:-1] + rows[1:]) // 2 + 1)
    return names[np.searchsorted(starts, np.arange(length), side="right")]


def _table_columns(job: ExportJob) -> Columns:
    """With the labels' full names last, if the vocabulary has any."""
    columns = _label_columns(job)
    names = full_names(job.project.vocabulary)
    if not names:
        return columns
    full = [
        (heading_of_names(heading), np.array([names.get(label, "") for label in labels.tolist()], object))
        for heading, labels in columns
        if heading.startswith("label")
    ]
    return columns + full


def _header(columns: Columns) -> list[str]:
    return [*MARK_POSITION, *(name for name, _ in columns)]


def _table_rows(take: Recording, columns: Columns, rows: Array) -> list[tuple[Cell, ...]]:
    times = take.clock.times_at(rows).round(TIME_DECIMALS)
    cells = (rows + take.first_frame, rows, times, *(labels[rows] for _, labels in columns))
    return list(zip(*(column.tolist() for column in cells), strict=True))


def _write_table(job: ExportJob, path: Path) -> None:
    columns = _table_columns(job)
    rows = np.arange(*job.rows)
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(rows_as_csv([_header(columns)], job.delimiter))
        for block in blocks(len(rows), job.progress, "Labelling frames", ROWS_AT_ONCE):
            file.write(rows_as_csv(_table_rows(job.take, columns, rows[block]), job.delimiter))


def _first_rows(job: ExportJob) -> Table:
    columns = _table_columns(job)
    rows = np.arange(*job.rows)
    return first_rows(_header(columns), _table_rows(job.take, columns, rows[:GLIMPSED_ROWS]), len(rows))


def _arrays(job: ExportJob) -> dict[str, Any]:
    rows = np.arange(*job.rows)
    columns = [(name, labels[rows]) for name, labels in _label_columns(job)]
    classes = sorted({label for _, labels in columns for label in set(labels)} - {""})
    names = full_names(job.project.vocabulary)
    code_of = {"": -1} | {label: code for code, label in enumerate(classes)}
    codes = np.empty((len(rows), len(columns)), np.int32)
    for place, (_, labels) in enumerate(job.each(columns, "Labelling frames")):
        codes[:, place] = [code_of[label] for label in labels.tolist()]
    return {
        "codes": codes,
        "classes": np.array(classes, str),
        "class_names": np.array([names.get(label, "") for label in classes], str),
        "columns": np.array([name for name, _ in columns], str),
        "frames": rows + job.take.first_frame,
        "rate": job.take.rate,
    }


def _list_arrays(job: ExportJob) -> Table:
    rows = []
    for name, values in _arrays(job).items():
        shape = " × ".join(f"{size:,}" for size in np.shape(values))
        rows.append((name, shape, ", ".join(map(str, np.ravel(values)[:6].tolist()))))
    return Table("The arrays", ("Array", "Size", "Begins with"), rows)
