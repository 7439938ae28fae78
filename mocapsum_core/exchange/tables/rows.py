"""Lanes as rows: the one layout that CSV, TSV, xlsx and JSON share."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache

from mocapsum_core.exchange.fields import LABEL_NAME, MARK_FIELDS, SEGMENT_FIELDS, SHARED_FIELDS, item_cells
from mocapsum_core.exchange.job import GLIMPSED_ROWS
from mocapsum_core.project.beats import bar_and_count
from mocapsum_core.project.columns import BEAT_COLUMNS, MARK_POSITION, SEGMENT_POSITION, position_cells
from mocapsum_core.project.model import Lane, Mark, Segment
from mocapsum_core.project.settings import Beats
from mocapsum_core.project.vocabulary import Label, full_names
from mocapsum_core.recording import Clock, Recording
from mocapsum_core.util.table import Cell, Table

LANE_HEADING = "label: "
"""Before a lane's name, in a table that labels every frame by several lanes, or only a range."""
SUBSTATE_HEADING = "substate: "

# Where semicolons part cells, as in a Greek Excel, a cell also begins after one or after a line break.
_CELL_START = r"(^|[;\r\n])"
# Text that has an apostrophe there already gets another, so that taking one off is never ambiguous.
_FORMULA_AHEAD = r"""(?=['" \t]*[=+\-@])"""
_UNGUARDED = re.compile(_CELL_START + _FORMULA_AHEAD)
_GUARDED = re.compile(_CELL_START + "'" + _FORMULA_AHEAD)


@lru_cache(maxsize=4096)
def guarded(text: str) -> str:
    """`text`, with an apostrophe before whatever a spreadsheet would take for a formula."""
    return _UNGUARDED.sub(r"\1'", text)


def heading_of_names(heading: str) -> str:
    """That of the full names which go with a column `label` or `label: LANE`."""
    return LABEL_NAME + heading[len("label") :]


def unguarded(text: str) -> str:
    return _GUARDED.sub(r"\1", text) if "'" in text else text


def item_record(
    clock: Clock, lane: Lane, item: Mark | Segment, beats: Beats | None, names: Mapping[str, str]
) -> dict[str, Cell]:
    """An item's cells by column, its position given in every way. `names` are the labels' full ones."""
    record = position_cells(clock, item)
    record.update(item_cells(lane, item))
    if beats and (place := bar_and_count(beats, int(item.start))):
        record.update(zip(BEAT_COLUMNS, place, strict=True))
    if item.label in names:
        record[LABEL_NAME] = names[item.label]
    return record


def lane_rows(
    take: Recording, lanes: Sequence[Lane], beats: Beats | None = None, vocabulary: Iterable[Label] = ()
) -> list[list[Cell]]:
    """A header and a row for each standing item. Lanes of both kinds give both sets of columns."""
    columns = _columns({lane.kind for lane in lanes} or {"marks"}, beats)
    names = full_names(vocabulary)
    if names:
        columns.append(LABEL_NAME)
    rows: list[list[Cell]] = [list(columns)]
    for lane in lanes:
        for item in lane.standing():
            record = item_record(take.clock, lane, item, beats, names)
            record["lane"] = lane.name
            rows.append(list(map(record.get, columns)))
    return rows


def _columns(kinds: Collection[str], beats: Beats | None) -> list[str]:
    """Each kind's position and label, whose it is, the shared fields, the count, and what segments add."""
    columns: list[str] = []
    if "marks" in kinds:
        own = [heading for heading in MARK_FIELDS if heading not in SHARED_FIELDS]
        columns += [*MARK_POSITION, "label", *own]
    if "segments" in kinds:
        columns += [*SEGMENT_POSITION, "label"]
    columns += ["lane", "annotator", *SHARED_FIELDS]
    if beats and beats.indices:
        columns += BEAT_COLUMNS
    if "segments" in kinds:
        columns += SEGMENT_FIELDS
    return list(dict.fromkeys(columns))


def rows_as_csv(rows: Iterable[Iterable[object]], delimiter: str = ",") -> str:
    """Delimited text in which no cell is a formula."""
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(
        [guarded(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return text.getvalue()


def lanes_as_csv(
    take: Recording, lanes: Sequence[Lane], beats: Beats | None = None, vocabulary: Iterable[Label] = ()
) -> str:
    return rows_as_csv(lane_rows(take, lanes, beats, vocabulary))


def first_rows(header: Sequence[Cell], rows: Sequence[Sequence[Cell]], total: int) -> Table:
    """The glimpse of a table of `total` rows, with each cell spelled as in its file."""
    shown = [["" if cell is None else str(cell) for cell in row] for row in rows[:GLIMPSED_ROWS]]
    note = f"The first {len(shown)} of {total:,} rows." if len(shown) < total else ""
    return Table("The first rows", list(map(str, header)), shown, note)


def row_count(lanes: Iterable[Lane]) -> int:
    return sum(len(lane.standing()) for lane in lanes)
