"""The fields of marks and segments as cells. Every table format takes its columns from here.

They are declared once, by `Item`, `Mark` and `Segment` in `project.model`.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from typing import Any, get_args, get_type_hints

import msgspec
import numpy as np

from mocapsum_core.project.model import InTables, Item, Lane, Mark, Segment, new_id
from mocapsum_core.util.cells import parse_number
from mocapsum_core.util.table import Cell

MAX_INDEX = 2**39
LABEL_NAME = "label_name"
"""The heading of a label's full name, which belongs to the vocabulary and not to the item."""
_ID_PREFIX = new_id()
_serials = count()


@dataclass(frozen=True, eq=False)
class ItemField:
    name: str
    decoder: msgspec.json.Decoder[Any]
    """Converts to the field's type, several times faster than `msgspec.convert` does."""


def _fields_of(kind: type[Item]) -> dict[str, ItemField]:
    hints = get_type_hints(kind, include_extras=True)
    fields = {}
    for field in msgspec.structs.fields(kind):
        declared = (each.heading for each in get_args(hints[field.name]) if isinstance(each, InTables))
        if heading := next(declared, field.name):
            fields[heading] = ItemField(field.name, msgspec.json.Decoder(field.type, strict=False))
    return fields


SHARED_FIELDS = _fields_of(Item)
MARK_FIELDS = SHARED_FIELDS | _fields_of(Mark)
SEGMENT_FIELDS = SHARED_FIELDS | _fields_of(Segment)
"""Each by the heading of its column."""
HEADINGS = tuple(MARK_FIELDS | SEGMENT_FIELDS)


def item_cells(lane: Lane, item: Mark | Segment) -> dict[str, Cell]:
    """An item's fields by heading. Its lane says who or what made it, where the item does not."""
    fields = MARK_FIELDS if isinstance(item, Mark) else SEGMENT_FIELDS
    cells = {}
    for heading, field in fields.items():
        value = getattr(item, field.name)
        cells[heading] = value.item() if isinstance(value, np.generic) else value
    cells["annotator"] = item.author or lane.author
    cells["source"] = source_of(lane, item)
    return cells


def source_of(lane: Lane, item: Item) -> str:
    """The method that computed or suggested an item, if any did."""
    if not item.source and item.origin == "computed" and lane.provenance:
        return lane.provenance.method
    return item.source


def make_item(start: int, stop: int | None, cells: Mapping[str, str]) -> Mark | Segment:
    """A mark, or a segment of at least one frame. A cell that does not suit its field is passed over."""
    fields = MARK_FIELDS if stop is None else SEGMENT_FIELDS
    values: dict[str, Any] = {"id": next_id()}
    for heading, cell in cells.items():
        if cell and heading in fields:
            value = _value(fields[heading], cell)
            if value is not None:
                values[fields[heading].name] = value
    if "origin" not in values:  # another program's table, whose `source` is no method of ours
        values.update(origin="imported", source="")
    if values.get("confidence", 0) < 0:  # a lane's threshold of 0 would hide the item
        del values["confidence"]
    if not 1 <= values.get("rank", 1) < MAX_INDEX:
        del values["rank"]
    if stop is None:
        return Mark(index=start, **values)
    return Segment(start=start, stop=max(stop, start + 1), **values)


@lru_cache(maxsize=4096)
def _value(field: ItemField, cell: str) -> Any:
    """The first reading of a cell that suits the field: as text, or as a typed number, whole if need be."""
    if field.decoder.type is str:
        return cell
    for read in (str, str.casefold, parse_number, _whole_part):
        try:
            value = field.decoder.decode(msgspec.json.encode(read(cell)))
        except msgspec.ValidationError:
            continue
        return None if isinstance(value, float) and not math.isfinite(value) else value
    return None


def _whole_part(cell: str) -> int | None:
    number = parse_number(cell)
    return None if number is None else int(number)


def next_id() -> str:
    """Ids sort in the order that they were made, so the items of one frame keep their file's order."""
    return f"{_ID_PREFIX}{next(_serials):08x}"
