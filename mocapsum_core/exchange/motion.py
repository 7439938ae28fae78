"""The motion itself: key poses, a clip for each segment, and the whole take with its marks as events."""

from itertools import groupby, pairwise
from pathlib import Path

import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.excerpts import Excerpt, write_bvh, write_npz, write_trc
from mocapsum_core.exchange.job import ExportJob
from mocapsum_core.figures.standing_for import shown_row
from mocapsum_core.progress import Progress
from mocapsum_core.project.model import Mark
from mocapsum_core.recording import Array, Event, Rig


def write_key_poses(job: ExportJob) -> list[Path]:
    """A frame for each marked row. Without marks, the middle of each segment."""
    has_marks = any(lane.kind == "marks" and lane.standing() for lane in job.lanes)
    items = job.inside("marks" if has_marks else None)
    rows, places = np.unique([job.take.clock.clamp(shown_row(item)) for item in items], return_inverse=True)
    events = tuple(Event(place, item.label) for place, item in zip(places.tolist(), items, strict=True))
    excerpt = Excerpt(job.take, _values(job), rows, events)
    return _write(job, job.numbered(_within_event_limit(job, excerpt)))


def write_clips(job: ExportJob) -> list[Path]:
    segments, values = job.inside("segments"), _values(job)
    if cut := sum(segment.start < 0 or segment.stop > len(job.take) for segment in segments):
        job.warn(f"{cut} segments reach outside the take, so their clips are shorter.")
    clips = {
        path: Excerpt(job.take, values, np.arange(max(segment.start, 0), min(segment.stop, len(job.take))))
        for path, segment in job.named(segments).items()
    }
    return _write(job, clips)


def write_take_with_events(job: ExportJob) -> list[Path]:
    events = []
    for item in (item for lane in job.lanes for item in lane.standing()):
        if isinstance(item, Mark):
            events.append(Event(item.index, item.label))
        else:
            events += Event(item.start, f"{item.label} start"), Event(item.stop - 1, f"{item.label} end")
    if dropped := set(job.take.events) - set(events):
        job.warn(
            f"{len(dropped)} of the take's own events are in none of these lanes, so the copy lacks them."
        )
    ordered = tuple(sorted(events, key=lambda event: event.index))
    excerpt = Excerpt(job.take, _values(job), np.arange(len(job.take)), ordered)
    return _write(job, job.numbered(_within_event_limit(job, excerpt)))


def _values(job: ExportJob) -> Array:
    take = job.take
    if job.suffix == ".bvh" and job.options["cleaned"]:
        raise MocapError("BVH holds the source's own rotations, which are never cleaned.")
    choices = (job.cleaned_values(), take.images, take.features, take.positions)
    return next(values for values in choices if values is not None)


def _within_event_limit(job: ExportJob, excerpt: Excerpt) -> list[Excerpt]:
    """`excerpt`, cut into consecutive parts where a C3D file could not hold all its events."""
    if job.suffix != ".c3d":
        return [excerpt]
    from mocapsum_core.exchange.c3d_writer import MAX_EVENTS, MAX_LABEL_BYTES

    if long := sum(len(event.label.encode()) > MAX_LABEL_BYTES for event in excerpt.events):
        job.warn(f"{long} labels are cut to the {MAX_LABEL_BYTES} bytes that a C3D event has room for.")
    last = len(excerpt.rows) - 1
    starts = [0]
    parts: list[list[Event]] = [[]]
    ordered = sorted(excerpt.events, key=lambda event: event.index)
    for place, group in groupby(ordered, lambda event: min(max(event.index, 0), last)):
        events = list(group)
        if len(events) > MAX_EVENTS:
            raise MocapError(
                f"Over {MAX_EVENTS} marks lie on one frame or outside the take: too many for C3D."
            )
        if len(parts[-1]) + len(events) > MAX_EVENTS:
            starts.append(place)
            parts.append([])
        parts[-1] += (Event(event.index - starts[-1], event.label) for event in events)
    if len(parts) > 1:
        job.warn(
            f"A C3D file holds {MAX_EVENTS} events and there are {len(ordered)}, "
            f"so {job.path.name} is the first of {len(parts)} consecutive files."
        )
    return [
        Excerpt(excerpt.take, excerpt.values, excerpt.rows[start:stop], tuple(events))
        for (start, stop), events in zip(pairwise([*starts, last + 1]), parts, strict=True)
    ]


def _write(job: ExportJob, files: dict[Path, Excerpt]) -> list[Path]:
    if job.suffix == ".c3d":
        from mocapsum_core.exchange.c3d_writer import write_c3d

        return job.write_all(files, write_c3d)
    if job.suffix != ".bvh":
        return job.write_all(files, write_npz if job.suffix == ".npz" else write_trc)

    def write(path: Path, dancer: tuple[Excerpt, Rig], progress: Progress) -> None:
        write_bvh(path, *dancer, progress)

    # BVH readers expect one skeleton in a file.
    dancers = {
        path.with_stem(f"{path.stem}-{number}") if number > 1 else path: (excerpt, rig)
        for path, excerpt in files.items()
        for number, rig in enumerate(job.take.rigs, 1)
    }
    return job.write_all(dancers, write)
