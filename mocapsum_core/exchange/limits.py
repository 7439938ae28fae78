"""Limiting an export to a range of rows, or to some items. Nothing is renumbered by it."""

from collections.abc import Sequence
from numbers import Integral

from msgspec import structs

from mocapsum_core.errors import MocapError
from mocapsum_core.project.model import Lane, Mark, Segment, cut_to
from mocapsum_core.recording import Recording, Rows


def checked_rows(take: Recording, start: int | None, stop: int | None) -> Rows | None:
    """The range that `start` and `stop` ask for; None if neither is given."""
    if start is None and stop is None:
        return None
    start = 0 if start is None else start
    stop = len(take) if stop is None else stop
    if not (isinstance(start, Integral) and isinstance(stop, Integral)):
        raise MocapError(f"start and stop must be whole numbers of rows, not {start!r} and {stop!r}.")
    if not 0 <= start < stop <= len(take):
        raise MocapError(
            f"start={start} and stop={stop} are not a range of {take.name}, which has {len(take)} rows."
        )
    return int(start), int(stop)


def lanes_within(lanes: Sequence[Lane], rows: Rows | None) -> Sequence[Lane]:
    """Copies that hold only what lies in `rows`. A segment that reaches over an edge is cut there."""
    if rows is None:
        return lanes
    return [
        structs.replace(
            lane,
            marks=lane.between(*rows) if lane.kind == "marks" else [],
            segments=cut_to(lane.segments, *rows),
            substates=cut_to(lane.substates, *rows),
        )
        for lane in lanes
    ]


def lane_of_selection(lane: Lane, items: Sequence[Mark | Segment]) -> Lane:
    """A copy that holds only `items`, with the steps that lie under them."""
    steps = Lane(name="", kind="segments", segments=lane.substates)
    under = []
    for item in items:
        under += cut_to(steps.between(item.start, item.stop), item.start, item.stop)
    return structs.replace(lane.with_items(items), substates=under)


def rows_of_selection(take: Recording, items: Sequence[Mark | Segment]) -> Rows | None:
    """From the first item to the last. None if they all lie outside the take."""
    start = max(min(item.start for item in items), 0)
    stop = min(max(item.stop for item in items), len(take))
    return (start, stop) if start < stop else None
