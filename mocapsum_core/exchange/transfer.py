"""Annotations that belong to another file: a take's stored events, and the lanes of another export of it."""

from collections.abc import Iterable

from msgspec import structs

from mocapsum_core.exchange.fields import make_item, next_id
from mocapsum_core.exchange.job import ImportJob
from mocapsum_core.exchange.lanes import AnyItem, lanes_of, row_at, row_at_time
from mocapsum_core.project.carrying import carry
from mocapsum_core.project.encoding import read_project as read_saved_project
from mocapsum_core.project.linking import link_to, map_by_clock
from mocapsum_core.project.model import Lane, Mark
from mocapsum_core.project.vocabulary import full_names
from mocapsum_core.recording import Clock, Recording


def events_lane(take: Recording) -> Lane:
    """The events stored in the take's own file, as marks."""
    marks = []
    for event in take.events:
        details = {
            "label": event.label,
            "dancer": event.dancer,
            "origin": event.origin,
            "source": event.source,
        }
        marks.append(make_item(event.index, None, details))
    return Lane(name="Events", marks=[mark for mark in marks if isinstance(mark, Mark)])


class Transfer:
    """Carries rows of another recording of the same capture onto the job's take.

    At one rate they keep their frame numbers, and otherwise their time.
    """

    def __init__(self, job: ImportJob, rate: float, first_frame: int) -> None:
        self._job = job
        self._rows = map_by_clock(Clock(rate, first_frame, 0), job.take.clock)
        self._rate = rate
        if self._rows.scale != 1:
            job.warnings.append(
                f"{job.path.name} was made at {rate:g} Hz and this take runs at {job.take.rate:g} Hz, "
                "so its annotations are placed by time."
            )
        elif self._rows.shift:
            job.warnings.append(
                f"{job.path.name} was made on a take that starts at frame {first_frame}, not "
                f"{job.take.first_frame}; its annotations keep their frame numbers."
            )

    def _row(self, index: int) -> int:
        clock = self._job.take.clock
        if self._rows.scale != 1 and clock.times is not None:
            return row_at_time(clock, index / self._rate)
        return row_at(self._rows.shift + self._rows.scale * index)

    def _items(self, items: Iterable[AnyItem]) -> list[AnyItem]:
        """The items on this take's rows, under new ids."""
        return [structs.replace(item, id=next_id(), **self._place(item)) for item in items]

    def _place(self, item: AnyItem) -> dict[str, int]:
        start = self._row(item.start)
        if isinstance(item, Mark):
            return {"index": start}
        return {"start": start, "stop": max(self._row(item.stop), start + 1)}

    def lanes(self, lane: Lane) -> list[Lane]:
        """`lane` on this take: more than one if its segments overlap."""
        items = self._items(lane.items)
        parts = lanes_of(self._job, lane.name, items) or [Lane(name=lane.name)]
        # A consensus knows each elected mark again by its id.
        new_ids = {old.id: new.id for old, new in zip(lane.items, items, strict=True)}
        elected = [
            structs.replace(mark, index=self._row(mark.index), id=new_ids.get(mark.id, mark.id))
            for mark in lane.elected
        ]
        return [
            structs.replace(
                lane,
                id=part.id,
                marks=part.marks,
                segments=part.segments,
                substates=self._items(lane.substates) if part is parts[0] else [],
                elected=elected,
                batch_checksum="",
            )
            for part in parts
        ]


def read_project(job: ImportJob) -> list[Lane]:
    other = read_saved_project(job.path)
    if other.take.fingerprint:
        # Where the motion shows how the two takes lie to each other, that outranks their frame numbers.
        carried = carry(other, job.take, link_to(job.take))
        if carried.evidence in ("same take", "motion"):
            other = carried.project
            job.warnings.extend(filter(None, [carried.notice]))
    job.label_names.update(full_names(other.vocabulary))
    first_frame = other.take.first_frame if other.take.length else job.take.first_frame
    transfer = Transfer(job, other.take.rate, first_frame)
    return [moved for lane in other.open_lanes() for moved in transfer.lanes(lane)]
