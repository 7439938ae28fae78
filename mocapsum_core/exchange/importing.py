"""The one call that reads any annotation file onto a take."""

import os
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.collecting import MAX_BYTES, MAX_ITEMS, MAX_LANES, ImportJob
from mocapsum_core.project.model import Lane, Project
from mocapsum_core.recording import Recording
from mocapsum_core.util.progress import Progress, silent

READERS = {
    ".csv": "lanes_csv.read_csv",
    ".tsv": "lanes_csv.read_csv",
    ".txt": "audacity.read_labels",
    ".xlsx": "lanes_xlsx.read_xlsx",
    ".json": "lanes_json.read_json",
    ".eaf": "elan_reader.read_elan",
    ".c3d": "transfer.read_events",
    ".mocapsum": "transfer.read_project",
}
"""For each suffix, `module.function` within this package, imported when it is first needed."""
SUFFIXES = tuple(READERS)


@dataclass(frozen=True)
class Imported:
    lanes: list[Lane]
    warnings: list[str]


def import_lanes(
    path: str | os.PathLike[str], take: Recording, project: Project | None = None, progress: Progress = silent
) -> Imported:
    """The lanes of an annotation file, on `take`'s rows. Whatever lies outside the take is kept.

    `project` supplies the media that ELAN's and Audacity's times refer to, and is not changed.
    """
    job = ImportJob(Path(path), take, project or Project(), progress)
    suffix = job.path.suffix.lower()
    try:
        if not job.path.is_file():
            raise MocapError(f"There is no file {job.path}.")
        if suffix not in READERS:
            raise MocapError(f"Annotations are read from {', '.join(SUFFIXES)} files, not {job.path.name}.")
        if suffix != ".c3d" and job.path.stat().st_size > MAX_BYTES:
            raise MocapError(f"{job.path.name} is over the {MAX_BYTES // 10**6} MB limit for annotations.")
        module, function = READERS[suffix].split(".")
        read: Callable[[ImportJob], list[Lane]] = getattr(import_module(f"{__package__}.{module}"), function)
        lanes = read(job)
    except OSError as error:
        raise MocapError(f"Cannot read {job.path}: {error.strerror or error}.") from error
    count = sum(len(lane.items) for lane in lanes)
    if len(lanes) > MAX_LANES or count > MAX_ITEMS:
        raise MocapError(
            f"{job.path.name} is over the limit of {MAX_LANES} lanes or {MAX_ITEMS} annotations."
        )
    if not count:
        job.warnings.append(f"{job.path.name} holds no marks or segments.")
    _name_apart(lanes)
    for lane in lanes:
        job.warnings.extend(_misfits(lane, take))
    return Imported(lanes, job.warnings)


def _name_apart(lanes: list[Lane]) -> None:
    taken = {lane.name.casefold() for lane in lanes}
    seen: Counter[str] = Counter()
    for lane in lanes:
        key = lane.name.casefold()
        seen[key] += 1
        if seen[key] > 1:
            while f"{key} {seen[key]}" in taken:
                seen[key] += 1
            lane.name = f"{lane.name} {seen[key]}"


def _misfits(lane: Lane, take: Recording) -> list[str]:
    clock, warnings = take.clock, []
    if outside := [item for item in lane.items if item.start < 0 or item.stop > clock.length]:
        warnings.append(
            f"{len(outside)} of the {len(lane.items)} {lane.kind} in “{lane.name}” lie outside the take "
            f"(frames {clock.first_frame} to {clock.frame_at(clock.length - 1)}), the first at frame "
            f"{clock.frame_at(outside[0].start)}; they are kept."
        )
    dancers = {"", *(dancer.name for dancer in take.body.dancers)}
    if strangers := sorted({item.dancer for item in lane.items} - dancers):
        warnings.append(f"“{lane.name}” names a dancer who is not in this take: {', '.join(strangers[:5])}.")
    return warnings
