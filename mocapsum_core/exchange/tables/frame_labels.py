"""A label for every frame, for training models."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mocapsum_core.exchange.job import ExportJob
from mocapsum_core.exchange.tables.rows import LANE_HEADING, rows_as_csv
from mocapsum_core.project.columns import TIME_DECIMALS
from mocapsum_core.project.model import Mark, Segment
from mocapsum_core.util.archives import write_arrays
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import blocks

UNLABELLED = "unlabelled"
"""Stands for an item without a label, since a blank means no item."""
ROWS_AT_ONCE = 10_000


def write_frame_labels(job: ExportJob) -> list[Path]:
    length = len(job.take)
    spread = job.options["spread"]
    several = len(job.lanes) > 1
    columns = []
    for lane in job.lanes:
        name = LANE_HEADING + lane.name if several else "label"
        columns.append((name, _per_frame(lane.standing(), length, spread)))
        if lane.substates:
            name = f"substate: {lane.name}" if several else "substate"
            columns.append((name, _per_frame(lane.substates, length, spread)))
    if outside := sum(item.start < 0 or item.stop > length for lane in job.lanes for item in lane.standing()):
        job.warn(f"{outside} marks or segments reach outside the take, where there are no frames to label.")
    write = _write_codes if job.suffix == ".npz" else _write_table
    return job.write_with(lambda scratch: write(job, scratch, columns))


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


def _write_table(job: ExportJob, path: Path, columns: list[tuple[str, Array]]) -> None:
    take = job.take
    delimiter = job.delimiter
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(rows_as_csv([["frame", "index", "time_s", *(name for name, _ in columns)]], delimiter))
        for block in blocks(len(take), job.progress, "Labelling frames", ROWS_AT_ONCE):
            rows = np.arange(block.start, block.stop)
            times = take.clock.times_at(rows).round(TIME_DECIMALS)
            cells = (rows + take.first_frame, rows, times, *(labels[rows] for _, labels in columns))
            file.write(rows_as_csv(zip(*(column.tolist() for column in cells), strict=True), delimiter))


def _write_codes(job: ExportJob, path: Path, columns: list[tuple[str, Array]]) -> None:
    classes = sorted({label for _, labels in columns for label in set(labels)} - {""})
    code_of = {"": -1} | {label: code for code, label in enumerate(classes)}
    codes = np.empty((len(job.take), len(columns)), np.int32)
    for place, (_, labels) in enumerate(job.each(columns, "Labelling frames")):
        codes[:, place] = [code_of[label] for label in labels.tolist()]
    arrays: dict[str, Any] = {
        "codes": codes,
        "classes": np.array(classes, str),
        "columns": np.array([name for name, _ in columns], str),
        "frames": np.arange(len(job.take)) + job.take.first_frame,
        "rate": job.take.rate,
    }
    write_arrays(path, arrays)
