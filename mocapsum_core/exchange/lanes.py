"""Sorting imported marks and segments into lanes."""

import heapq
from collections.abc import Iterable, Sequence
from typing import Literal, Self, TypeVar

from msgspec import Struct, structs

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.fields import MAX_INDEX
from mocapsum_core.exchange.job import ImportJob
from mocapsum_core.project.items import with_disputes_flagged
from mocapsum_core.project.model import Lane, Mark, Provenance, Segment, item_order
from mocapsum_core.recording import Clock
from mocapsum_core.util.names import usual_spellings

AnyItem = TypeVar("AnyItem", bound=Mark | Segment)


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
            **{field.name: getattr(self, field.name) for field in structs.fields(LaneHeader)},
            marks=[item for item in items if isinstance(item, Mark)],
            segments=[item for item in items if isinstance(item, Segment)],
        )
        if len(lane.items) != len(items):
            raise MocapError(f"The lane “{self.name}” mixes marks and segments.")
        if lane.is_consensus:
            lane.marks = with_disputes_flagged(lane.marks)
        return lane


def row_at_time(clock: Clock, seconds: float) -> int:
    _check_reach(seconds * clock.rate)
    return clock.index_at_time(seconds)


def row_at(position: float) -> int:
    """The row nearest to a position that is counted in rows. Times go through `row_at_time`."""
    _check_reach(position)
    return round(position)


def _check_reach(rows: float) -> None:
    if not abs(rows) < MAX_INDEX:
        raise MocapError("An annotation lies further off than any take reaches.")


def without_overlaps(items: Iterable[AnyItem]) -> list[list[AnyItem]]:
    """The items in as few layers as hold them without overlap, each in the first layer that has room.

    This is greedy interval partitioning.
    """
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
    authors = set(usual_spellings(item.author for item in lane.items).values())
    methods = {item.source for item in lane.items}
    if len(authors) == 1:
        lane = structs.replace(lane, author=authors.pop())
    if len(methods) == 1 and all(item.origin == "computed" for item in lane.items):
        lane = structs.replace(lane, role="computed", provenance=Provenance(methods.pop(), version=""))
    return lane
