"""What every annotation reader shares: limits, an item's details, and sorting items into lanes."""

import heapq
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any, Literal, Self, TypeVar, get_args

from msgspec import Struct, structs

from mocapsum_core.errors import MocapError
from mocapsum_core.project.model import Lane, Mark, Origin, Project, Provenance, Segment, item_order, new_id
from mocapsum_core.recording import Clock, Recording
from mocapsum_core.util.progress import Progress

MAX_BYTES = 64_000_000
MAX_ROWS = 2**20
"""Excel's own limit."""
MAX_CELLS = 8_000_000
MAX_ITEMS = 500_000
MAX_LANES = 1000
MAX_INDEX = 2**39

T = TypeVar("T")
AnyItem = TypeVar("AnyItem", bound=Mark | Segment)
ORIGINS = get_args(Origin)
_ID_PREFIX, _serials = new_id(), count()


@dataclass(frozen=True)
class ImportJob:
    """A reader takes one of these and returns the lanes that it found."""

    path: Path
    take: Recording
    project: Project
    progress: Progress
    warnings: list[str] = field(default_factory=list)

    def each(self, things: Iterable[T]) -> Iterator[T]:
        """`things`, with a chance to cancel on the way. A reader cannot tell how far it has come."""
        for number, thing in enumerate(things):
            if number % 2000 == 0:
                self.progress(0.0, f"Reading {self.path.name}")
            yield thing

    def check_table(self, rows: int, cells: int) -> None:
        if rows > MAX_ROWS or cells > MAX_CELLS:
            raise MocapError(
                f"{self.path.name} is over the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells."
            )


class LaneHeader(Struct, omit_defaults=True):
    """What a file says of a lane, apart from its items."""

    name: str
    kind: Literal["marks", "segments"]
    role: Literal["expert", "computed", "suggestions"]
    author: str = ""
    provenance: Provenance | None = None
    edited: bool = False

    @classmethod
    def of(cls, lane: Lane) -> Self:
        return cls(lane.name, lane.kind, lane.role, lane.author, lane.provenance, lane.edited)

    def lane(self, items: Sequence[Mark | Segment]) -> Lane:
        lane = Lane(
            **{name: getattr(self, name) for name in LaneHeader.__struct_fields__},
            marks=[item for item in items if isinstance(item, Mark)],
            segments=[item for item in items if isinstance(item, Segment)],
        )
        if len(lane.items) != len(items):
            raise MocapError(f"The lane “{self.name}” mixes marks and segments.")
        return lane


def next_id() -> str:
    """Ids sort in the order that they were made, so the items of one frame keep their file's order."""
    return f"{_ID_PREFIX}{next(_serials):08x}"


def row_at(seconds: float, rate: float) -> int:
    if not abs(seconds * rate) < MAX_INDEX:
        raise MocapError("An annotation lies further off than any take reaches.")
    return Clock(rate, 0, 0).index_at_time(seconds)


def make_item(start: int, stop: int | None, details: Mapping[str, str]) -> Mark | Segment:
    """A mark, or a segment of at least one frame. `details` are cells by our own column names."""
    origin = details.get("origin", "").casefold()
    confidence = _number(details.get("confidence"))
    fields: dict[str, Any] = {
        "id": next_id(),
        "label": details.get("label", ""),
        "note": details.get("note", ""),
        "dancer": details.get("dancer", ""),
        "author": details.get("annotator", ""),
        "origin": origin if origin in ORIGINS else "imported",
        "source": details.get("source", "") if origin in ORIGINS else "",
        # A confidence below a lane's threshold of 0 would hide its item.
        "confidence": confidence if confidence is not None and confidence >= 0 else None,
    }
    if stop is not None:
        return Segment(start=start, stop=max(stop, start + 1), **fields)
    rank = _number(details.get("rank"))
    return Mark(index=start, rank=int(rank) if rank and 1 <= rank < MAX_INDEX else None, **fields)


def _number(text: str | None) -> float | None:
    try:
        number = float(text.replace(",", ".")) if text else math.nan
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def without_overlaps(items: Iterable[AnyItem]) -> list[list[AnyItem]]:
    """The items in as few layers as hold them without overlap, each in the first layer that has room."""
    layers: list[list[AnyItem]] = []
    busy: list[tuple[int, int]] = []
    free: list[int] = []
    for item in sorted(items, key=lambda each: each.start):
        while busy and busy[0][0] <= item.start:
            heapq.heappush(free, heapq.heappop(busy)[1])
        layer = heapq.heappop(free) if free else len(layers)
        if layer == len(layers):
            layers.append([])
        layers[layer].append(item)
        heapq.heappush(busy, (item.stop, layer))
    return layers


def lanes_of(job: ImportJob, name: str, items: Iterable[Mark | Segment]) -> list[Lane]:
    """A lane for the marks among `items`, and as many as their segments need."""
    ordered = sorted(items, key=item_order)
    marks = [item for item in ordered if isinstance(item, Mark)]
    layers = without_overlaps(item for item in ordered if isinstance(item, Segment))
    if len(layers) > 1:
        job.warnings.append(
            f"Segments of “{name}” overlap, first at frame {job.take.clock.frame_at(layers[1][0].start)}, "
            f"so they are spread over {len(layers)} lanes."
        )
    lanes = [Lane(name=name, marks=marks)] if marks else []
    lanes += [Lane(name=name, kind="segments", segments=layer) for layer in layers]
    return [_described_by_items(lane) for lane in lanes]


def _described_by_items(lane: Lane) -> Lane:
    authors = {item.author for item in lane.items}
    methods = {item.source for item in lane.items}
    if len(authors) == 1:
        lane = structs.replace(lane, author=authors.pop())
    if len(methods) == 1 and all(item.origin == "computed" for item in lane.items):
        lane = structs.replace(lane, role="computed", provenance=Provenance(methods.pop(), version=""))
    return lane
