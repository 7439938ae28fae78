"""The motion itself: key poses, and a clip for each segment."""

from dataclasses import replace
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.c3d.events import warn_of_long_labels
from mocapsum_core.exchange.c3d.writer import write_c3d
from mocapsum_core.exchange.excerpts import Excerpt, event_of
from mocapsum_core.exchange.job import ExportJob, numbered
from mocapsum_core.exchange.motion.files import write_bvh, write_npz, write_rebuilt_bvh, write_trc
from mocapsum_core.exchange.motion.keys import Keys
from mocapsum_core.exchange.motion.positions_table import first_poses, write_table
from mocapsum_core.project.model import shown_row
from mocapsum_core.readers.c3d_structure import MAX_ENTRIES, ParametersTooLarge
from mocapsum_core.recording import Event, Rig
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress


def write_key_poses(job: ExportJob) -> list[Path]:
    """A frame for each marked row. Without marks, the middle of each segment."""
    job = job.without_footfalls()
    has_marks = any(lane.kind == "marks" and lane.standing() for lane in job.lanes)
    items = job.inside("marks" if has_marks else None)
    if job.suffix == ".bvh" and not job.options["packed"]:
        keys = Keys.marked(job, or_segments=True)
        # A single pose has no timing to keep.
        if keys and len(keys.rows) > 1:
            return _write_rebuilt(job, keys)
    rows, places = np.unique([job.take.clock.clamp(shown_row(item)) for item in items], return_inverse=True)
    lane_of = {item.id: lane for lane in job.lanes for item in lane.items}
    events = tuple(
        event_of(lane_of[item.id], item, place, item.label)
        for place, item in zip(places.tolist(), items, strict=True)
    )
    if job.suffix == ".c3d" and not job.options["packed"] and rows[-1] - rows[0] >= len(rows):
        job.warn(
            f"C3D gives its frames no times, so {job.path.name} plays its {len(rows):,} poses in "
            f"{len(rows) / job.take.rate:.2g} s. An animation (.glb) plays them at the speed of the dance."
        )
    return write_rows(job, rows, events)


def _write_rebuilt(job: ExportJob, keys: Keys) -> list[Path]:
    _refuse_cleaned_bvh(job)
    return job.write_all(
        numbered(job.path, job.take.rigs),
        lambda path, rig, progress: write_rebuilt_bvh(path, keys, rig, progress),
        lambda: f"{len(keys.inside):,} key poses and the frames between, to play for {keys.duration:.1f} s.",
    )


def write_rows(job: ExportJob, rows: Array, events: tuple[Event, ...]) -> list[Path]:
    """These rows of the take, in as few files as can hold the events."""
    excerpt = Excerpt(job.take, motion_values(job), rows, events)
    return _write(job, numbered(job.path, _within_event_limit(job, excerpt)))


def write_clips(job: ExportJob) -> list[Path]:
    segments = job.inside("segments")
    values = motion_values(job)
    if cut := sum(segment.start < 0 or segment.stop > len(job.take) for segment in segments):
        job.warn(f"{cut} segments reach outside the take, so their clips are shorter.")
    clips = {
        path: Excerpt(job.take, values, np.arange(max(segment.start, 0), min(segment.stop, len(job.take))))
        for path, segment in job.named(segments).items()
    }
    return _write(job, clips)


def motion_values(job: ExportJob) -> Array:
    """The take's positions, features or images. The first two are mended if the `cleaned` option is on."""
    take = job.take
    _refuse_cleaned_bvh(job)
    if take.images is not None:
        return take.images
    if not job.options["cleaned"]:
        return take.positions if take.features is None else take.features
    from mocapsum_core.cleaning.pipeline import clean

    cleaned = clean(take, job.project.corrections, job.progress)
    values = cleaned.in_place_of(take)
    assert values is not None
    # What was never seen stays a gap: cleaning only parks it on another point, or at zero.
    if take.features is not None:
        return np.where(np.isnan(take.features).all(axis=0), np.nan, values)
    never_seen = np.array(cleaned.altered.all(axis=0))
    for seen in cleaned.dancers.values():
        never_seen[seen] = False
    return np.where(never_seen[:, None], np.nan, values) if never_seen.any() else values


def _refuse_cleaned_bvh(job: ExportJob) -> None:
    if job.suffix == ".bvh" and job.options["cleaned"]:
        raise MocapError("BVH holds the source's own rotations, which are never cleaned.")


def _within_event_limit(job: ExportJob, excerpt: Excerpt) -> list[Excerpt]:
    """`excerpt`, cut into consecutive parts whose events every C3D reader shows."""
    if job.suffix != ".c3d":
        return [excerpt]
    warn_of_long_labels(excerpt.events, job.warn)
    last = len(excerpt.rows) - 1
    starts = [0]
    parts: list[list[Event]] = [[]]
    ordered = sorted(excerpt.events, key=lambda event: event.index)
    for place, group in groupby(ordered, lambda event: min(max(event.index, 0), last)):
        events = list(group)
        if len(events) > MAX_ENTRIES:
            raise MocapError(
                f"Over {MAX_ENTRIES} marks lie on one frame or outside the take: too many for C3D."
            )
        if len(parts[-1]) + len(events) > MAX_ENTRIES:
            starts.append(place)
            parts.append([])
        parts[-1] += (replace(event, index=event.index - starts[-1]) for event in events)
    if len(parts) > 1:
        job.warn(
            f"Most programs read {MAX_ENTRIES} events of a C3D file and there are {len(ordered)}, "
            f"so {job.path.name} is the first of {len(parts)} consecutive files."
        )
    return [
        replace(excerpt, rows=excerpt.rows[start:stop], events=tuple(events))
        for (start, stop), events in zip(pairwise([*starts, len(excerpt.rows)]), parts, strict=True)
    ]


def _write(job: ExportJob, files: dict[Path, Excerpt]) -> list[Path]:
    first = next(iter(files.values()))
    if job.suffix in (".csv", ".tsv"):
        return job.write_all(
            files,
            lambda path, excerpt, progress: write_table(path, excerpt, job.delimiter, progress),
            lambda: first_poses(first),
        )

    def glimpse() -> str:
        frames = sum(len(excerpt.rows) for excerpt in files.values())
        return f"{frames:,} frames of the take, one after another."

    if job.take.is_flat and job.suffix != ".npz":
        job.warn(f"{job.path.name} gives 2D keypoints in estimated millimetres, with a depth of 0.")
    if job.suffix == ".c3d":
        try:
            return job.write_all(files, write_c3d, glimpse)
        except ParametersTooLarge:
            raise MocapError("A C3D file has no room for these points' names and labels.") from None
    if job.suffix != ".bvh":
        return job.write_all(files, write_npz if job.suffix == ".npz" else write_trc, glimpse)

    def write(path: Path, dancer: tuple[Excerpt, Rig], progress: Progress) -> None:
        write_bvh(path, *dancer, progress)

    # BVH readers expect one skeleton in a file.
    dancers = {}
    for path, excerpt in files.items():
        dancers.update(numbered(path, [(excerpt, rig) for rig in job.take.rigs]))
    return job.write_all(dancers, write, glimpse)
