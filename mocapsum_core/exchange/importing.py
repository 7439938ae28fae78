"""The one call that reads any annotation file onto a take."""

import os
import reprlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import structs

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.audacity import read_labels
from mocapsum_core.exchange.c3d.events import read_events
from mocapsum_core.exchange.elan.reader import read_elan
from mocapsum_core.exchange.job import MAX_BYTES, MAX_ITEMS, MAX_LANES, ImportJob
from mocapsum_core.exchange.tables.csv_file import read_csv
from mocapsum_core.exchange.tables.json_file import read_json
from mocapsum_core.exchange.tables.xlsx_file import read_xlsx
from mocapsum_core.exchange.transfer import read_project
from mocapsum_core.project.model import Lane, Project
from mocapsum_core.recording import Recording
from mocapsum_core.util.names import name_key
from mocapsum_core.util.progress import Progress, silent
from mocapsum_core.util.shown import Shown

READERS: dict[str, Callable[[ImportJob], list[Lane]]] = {
    ".csv": read_csv,
    ".tsv": read_csv,
    ".txt": read_labels,
    ".xlsx": read_xlsx,
    ".json": read_json,
    ".eaf": read_elan,
    ".c3d": read_events,
    ".mocapsum": read_project,
}
SUFFIXES = tuple(READERS)


@dataclass(frozen=True, repr=False)
class Imported(Shown):
    """What an annotation file holds.

    Attributes
    ----------
    lanes : list of Lane
        On the take's rows, under new ids. They are in no project yet.
    warnings : list of str
        A sentence for whatever was left out, moved, or lies outside the take.
    label_names : dict of str to str
        The full names that the file gives to the labels of these lanes, by code.
    """

    lanes: list[Lane]
    warnings: list[str]
    label_names: dict[str, str] = field(default_factory=dict)

    def __repr__(self) -> str:
        names = reprlib.repr([lane.name for lane in self.lanes])
        items = sum(len(lane.items) for lane in self.lanes)
        return f"Imported(lanes={names}, items={items}, warnings={len(self.warnings)})"


def import_lanes(
    path: str | os.PathLike[str], take: Recording, project: Project | None = None, progress: Progress = silent
) -> Imported:
    """Read the lanes of an annotation file onto a take's rows.

    Parameters
    ----------
    path : str or path
        A table (.csv, .tsv, .txt, .xlsx, .json), which may be an export of BORIS or ELAN, an ELAN file
        (.eaf), Audacity labels (.txt), a C3D file with events, or another project (.mocapsum). Positions
        may be frame numbers, row indices or times.
    take : Recording
        The take that they belong to. Whatever lies outside it is kept, with a warning.
    project : Project, optional
        Supplies the media that the times of BORIS, ELAN and Audacity refer to. It is not changed.
    progress : callable, optional
        Called with the share done and the stage; may raise `Cancelled`.

    Returns
    -------
    Imported
        Its `lanes`, `warnings` and `label_names`.

    Raises
    ------
    MocapError
        If the file cannot be read, or is ambiguous.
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
        lanes = READERS[suffix](job)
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
    _respell_dancers(lanes, take)
    for lane in lanes:
        job.warnings.extend(_misfits(lane, take))
    # An ELAN file may carry a whole lexicon, of which its tiers use a few entries.
    used = {item.label for lane in lanes for item in (*lane.items, *lane.substates) if item.label.strip()}
    names = {code: name for code, name in job.label_names.items() if name and code in used}
    return Imported(lanes, list(dict.fromkeys(job.warnings)), names)


def _name_apart(lanes: list[Lane]) -> None:
    taken = {name_key(lane.name) for lane in lanes}
    seen: Counter[str] = Counter()
    for lane in lanes:
        key = name_key(lane.name)
        seen[key] += 1
        if seen[key] > 1:
            while f"{key} {seen[key]}" in taken:
                seen[key] += 1
            lane.name = f"{lane.name} {seen[key]}"


def _respell_dancers(lanes: list[Lane], take: Recording) -> None:
    """A file's `leader` is the take's `Leader`."""
    names = [dancer.name for dancer in take.body.dancers]
    by_key = {name_key(name): name for name in names}
    for lane in lanes:
        given = {item.dancer for item in lane.items}.difference(names)
        if spelled := {name: by_key[name_key(name)] for name in given if name_key(name) in by_key}:
            items = [
                structs.replace(item, dancer=spelled.get(item.dancer, item.dancer)) for item in lane.items
            ]
            setattr(lane, lane.kind, items)


def _misfits(lane: Lane, take: Recording) -> list[str]:
    clock = take.clock
    warnings = []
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
