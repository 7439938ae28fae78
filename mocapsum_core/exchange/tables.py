"""Lanes as rows: the one layout that CSV, TSV, xlsx and JSON share."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from mocapsum_core.evaluation.table import Cell
from mocapsum_core.project.beats import bar_and_count
from mocapsum_core.project.model import Lane, Mark, Segment
from mocapsum_core.project.settings import Beats
from mocapsum_core.recording import Clock, Recording

MARK_COLUMNS = ("frame", "index", "time_s", "label", "rank")
SEGMENT_COLUMNS = ("start_frame", "end_frame", "start_index", "stop_index", "start_s", "end_s", "label")
DETAIL_COLUMNS = ("lane", "annotator", "note", "dancer", "origin", "source", "confidence")
BEAT_COLUMNS = ("bar", "count")
LANE_HEADING = "label: "
"""Before a lane's name, in a table that labels every frame by several lanes."""
TIME_DECIMALS = 6

# Where semicolons part cells, as in a Greek Excel, a cell also begins after one or after a line break.
_CELL_START = r"(^|[;\r\n])"
# Text that has an apostrophe there already gets another, so that taking one off is never ambiguous.
_FORMULA_AHEAD = r"""(?=['" \t]*[=+\-@])"""
_UNGUARDED, _GUARDED = (
    re.compile(_CELL_START + _FORMULA_AHEAD),
    re.compile(_CELL_START + "'" + _FORMULA_AHEAD),
)


@lru_cache(maxsize=4096)
def guarded(text: str) -> str:
    """`text`, with an apostrophe before whatever a spreadsheet would take for a formula."""
    return _UNGUARDED.sub(r"\1'", text)


def unguarded(text: str) -> str:
    return _GUARDED.sub(r"\1", text) if "'" in text else text


def item_details(lane: Lane, item: Mark | Segment) -> dict[str, Cell]:
    """Who or what made an item. Its lane speaks for it where it says nothing itself."""
    method = lane.provenance.method if lane.provenance and item.origin == "computed" else ""
    return {
        "annotator": item.author or lane.author,
        "note": item.note,
        "dancer": item.dancer,
        "origin": item.origin,
        "source": item.source or method,
        "confidence": None if item.confidence is None else float(item.confidence),
    }


def item_record(
    clock: Clock, lane: Lane, item: Mark | Segment, beats: Beats | None = None
) -> dict[str, Cell]:
    """An item's cells by column, its position given in every way."""
    start, stop = int(item.start), int(item.stop)
    start_s, end_s = (round(clock.time_at(index), TIME_DECIMALS) for index in (start, stop))
    record: dict[str, Cell]
    if isinstance(item, Mark):
        rank = None if item.rank is None else int(item.rank)
        record = dict(
            zip(MARK_COLUMNS, (clock.frame_at(start), start, start_s, item.label, rank), strict=True)
        )
    else:
        cells = (clock.frame_at(start), clock.frame_at(stop - 1), start, stop, start_s, end_s, item.label)
        record = dict(zip(SEGMENT_COLUMNS, cells, strict=True))
    record.update(item_details(lane, item))
    if beats and (place := bar_and_count(beats, start)):
        record.update(zip(BEAT_COLUMNS, place, strict=True))
    return record


def lane_rows(take: Recording, lanes: Sequence[Lane], beats: Beats | None = None) -> list[list[Cell]]:
    """A header and a row for each standing item. Lanes of both kinds give both sets of columns."""
    kinds = {lane.kind for lane in lanes} or {"marks"}
    columns = dict.fromkeys(
        (
            *(MARK_COLUMNS if "marks" in kinds else ()),
            *(SEGMENT_COLUMNS if "segments" in kinds else ()),
            *DETAIL_COLUMNS,
            *(BEAT_COLUMNS if beats and beats.indices else ()),
        )
    )
    rows: list[list[Cell]] = [list(columns)]
    for lane in lanes:
        for item in lane.standing():
            record = item_record(take.clock, lane, item, beats)
            record["lane"] = lane.name
            rows.append(list(map(record.get, columns)))
    return rows


def rows_as_csv(rows: Iterable[Iterable[object]], delimiter: str = ",") -> str:
    """Delimited text in which no cell is a formula."""
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(
        [guarded(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return text.getvalue()


def lanes_as_csv(take: Recording, lanes: Sequence[Lane], beats: Beats | None = None) -> str:
    return rows_as_csv(lane_rows(take, lanes, beats))
