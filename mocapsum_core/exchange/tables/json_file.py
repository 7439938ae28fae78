"""Lanes as JSON: the tables' columns, with how each lane was made."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.job import ExportJob, ImportJob
from mocapsum_core.exchange.lanes import LaneHeader
from mocapsum_core.exchange.tables.reading import read_records
from mocapsum_core.exchange.tables.rows import item_record
from mocapsum_core.exchange.transfer import Transfer
from mocapsum_core.project.model import Lane, Mark, Segment
from mocapsum_core.project.vocabulary import full_names
from mocapsum_core.recording import Clock
from mocapsum_core.util.format_versions import check_version
from mocapsum_core.util.table import Cell
from mocapsum_core.util.text import printable, read_text

FORMAT_VERSION = 1
GLIMPSED_LINES = 60
_ROWS = ("frame", "index", "start_frame", "end_frame", "start_index", "stop_index")
_TIMES = ("time_s", "start_s", "end_s")


class _Take(Struct, omit_defaults=True):
    name: str
    rate: Annotated[float, Meta(gt=0)]
    first_frame: Annotated[int, Meta(ge=-(2**38), le=2**38)]
    frames: int
    is_uneven: bool = False
    """Its frames were unevenly spaced in time, as a phone's are, so `rate` is only their mean."""


_Records = list[dict[str, Cell | bool]]


class _Lane(LaneHeader):
    marks: _Records | None = None
    segments: _Records | None = None
    substates: _Records | None = None


class _FileKind(Struct):
    format: Literal["mocapsum-lanes"]
    format_version: int


class _LanesFile(_FileKind):
    take: _Take
    lanes: list[_Lane]


def write_json(job: ExportJob) -> list[Path]:
    def glimpse() -> str:
        lines = _document(job.beginning()).decode().splitlines()
        return "\n".join([*lines[:GLIMPSED_LINES], "…"] if len(lines) > GLIMPSED_LINES else lines)

    return job.write(lambda: _document(job), glimpse)


def _document(job: ExportJob) -> bytes:
    take = job.take
    names = full_names(job.project.vocabulary)

    def records(lane: Lane, items: Iterable[Mark | Segment]) -> _Records:
        return [item_record(take.clock, lane, item, job.project.beats, names) for item in items]

    lanes = []
    for lane in job.each(job.lanes, "Writing lanes"):
        entry = _Lane.of(lane)
        setattr(entry, lane.kind, records(lane, lane.standing()))
        entry.substates = records(lane, lane.substates) or None
        lanes.append(entry)
    described = _Take(
        printable(take.name), take.rate, take.first_frame, len(take), take.clock.times is not None
    )
    document = _LanesFile("mocapsum-lanes", FORMAT_VERSION, described, lanes)
    encoded = msgspec.json.encode(document, enc_hook=lambda scalar: scalar.item())
    return msgspec.json.format(encoded, indent=1) + b"\n"


def read_json(job: ImportJob) -> list[Lane]:
    text = read_text(job.path)
    try:
        kind = msgspec.json.decode(text, type=_FileKind)
        check_version(kind.format_version, FORMAT_VERSION, job.path.name)
        document = msgspec.json.decode(text, type=_LanesFile)
    except (msgspec.DecodeError, RecursionError) as error:
        raise MocapError(f"{job.path.name} is not a mocapsum file of lanes: {error}.") from error
    source = Clock(document.take.rate, document.take.first_frame, document.take.frames)
    left_out: Collection[str]
    # A video's frames may be uneven, so only the take that a file was made on can check rows against times.
    if source == job.take.clock and document.take.is_uneven == (job.take.clock.times is not None):
        clock, left_out = job.take.clock, ()
    elif document.take.is_uneven:
        clock, left_out = job.take.clock, _ROWS
        job.warnings.append(
            f"{job.path.name} was made on another video, so its annotations are placed by time."
        )
    else:
        clock, left_out = source, _TIMES
    transfer = Transfer(job, clock.rate, clock.first_frame)

    def items(records: _Records | None) -> list[Mark | Segment]:
        return read_records(job, clock, [_without(record, left_out) for record in records or []])

    lanes = []
    for entry in document.lanes:
        lane = entry.lane(items(getattr(entry, entry.kind)))
        lane.substates = [item for item in items(entry.substates) if isinstance(item, Segment)]
        lanes += transfer.lanes(lane)
    return lanes


def _without(record: dict[str, Cell | bool], names: Collection[str]) -> dict[str, Cell | bool]:
    """The record less these positions, if it has another."""
    rest = {name: cell for name, cell in record.items() if name not in names}
    return record if rest.keys().isdisjoint((*_ROWS, *_TIMES)) else rest
