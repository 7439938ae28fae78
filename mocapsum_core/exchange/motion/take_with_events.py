"""The whole take with its marks as events: a copy of each of its C3D files, or else a new one."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from pathlib import Path

import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.c3d.copying import replace_points, write_copy
from mocapsum_core.exchange.c3d.events import CONTEXTS, as_stored, fitted, warn_of_long_labels
from mocapsum_core.exchange.excerpts import event_of
from mocapsum_core.exchange.job import ExportJob, numbered
from mocapsum_core.exchange.motion.poses_and_clips import motion_values, write_rows
from mocapsum_core.project.model import Mark
from mocapsum_core.readers.c3d import Outline, holds_only_segments, read_outline
from mocapsum_core.readers.c3d_events import StoredEvent, placed_events, stored_events
from mocapsum_core.readers.c3d_structure import MAX_ENTRIES, ParametersTooLarge
from mocapsum_core.recording import Event, Recording
from mocapsum_core.util.progress import Progress, portion


@dataclass
class _Copy:
    source: Outline
    points: slice
    """The take's points that came from this file."""
    subjects: dict[str, bytes]
    """For each dancer in this file, the file's own name for them."""
    rate: float
    first_row: int
    """The take's row at which this file starts."""
    events: list[StoredEvent] = field(default_factory=list)


def write_take_with_events(job: ExportJob) -> list[Path]:
    events = _events(job)
    c3d_files = [source for source in job.take.sources if source.suffix.lower() == ".c3d"]
    is_copied = bool(c3d_files) and not any(map(holds_only_segments, c3d_files))
    start, stop = job.rows
    if not is_copied or stop - start < len(job.take):
        if is_copied:
            job.warn(f"{job.path.name} holds the range's points alone: only a whole take keeps its channels.")
        from_start = tuple(replace(event, index=event.index - start) for event in events)
        return write_rows(job, np.arange(start, stop), from_start)
    try:
        return _write_copies(job, events)
    except ParametersTooLarge:
        raise MocapError(
            f"{job.take.name} has no room for these events beside its other parameters: "
            "choose fewer lanes, or export a table."
        ) from None


def _events(job: ExportJob) -> list[Event]:
    events = []
    for lane in job.lanes:
        for item in lane.standing():
            if isinstance(item, Mark):
                events.append(event_of(lane, item, item.index, item.label))
            else:
                events.append(event_of(lane, item, item.start, f"{item.label} start"))
                events.append(event_of(lane, item, item.stop - 1, f"{item.label} end"))
    return sorted(events, key=lambda event: event.index)


def _write_copies(job: ExportJob, events: list[Event]) -> list[Path]:
    warn_of_long_labels(events, job.warn)
    copies = _copies(job.take)
    _share_out(job, copies, events)
    cleaned = motion_values(job) if job.options["cleaned"] else None

    def write(path: Path, copy: _Copy, progress: Progress) -> None:
        write_copy(path, copy.source, copy.events, progress if cleaned is None else portion(progress, 0, 0.3))
        if cleaned is not None:
            own = slice(copy.first_row, copy.first_row + copy.source.extent.held), copy.points
            replace_points(path, job.take.positions[own], cleaned[own], portion(progress, 0.3, 1))

    # A couple's first two files are the two dancers', however many follow.
    rounds = zip_longest(*map(_within_event_limit, copies))
    files = numbered(job.path, [part for parts in rounds for part in parts if part])
    for copy in copies:
        names = [path.name for path, part in files.items() if part.source is copy.source]
        if len(names) > 1:
            job.warn(
                f"Most programs read {MAX_ENTRIES} events of a C3D file, so the {len(copy.events):,} events "
                f"of {copy.source.path.name} go in order of time into whole copies: {', '.join(names)}."
            )
    return job.write_all(files, write, lambda: f"A copy of {job.take.name} with the marks as events.")


def _within_event_limit(copy: _Copy) -> list[_Copy]:
    """As many copies as its events need. The few events of the header are in each."""
    in_header = [event for event in copy.events if event.header_slot is not None]
    in_group = [event for event in copy.events if event.header_slot is None]
    if len(in_group) <= MAX_ENTRIES:
        return [copy]
    in_group.sort(key=lambda event: event.time)
    parts = (in_group[start : start + MAX_ENTRIES] for start in range(0, len(in_group), MAX_ENTRIES))
    return [replace(copy, events=[*part, *in_header]) for part in parts]


def _copies(take: Recording) -> list[_Copy]:
    copies = []
    start = 0
    for path in take.sources:
        source = _whole_source(path, take)
        points = slice(start, start + len(source.columns))
        first_row = source.extent.first_frame - take.first_frame if len(take.sources) > 1 else 0
        subjects = _subjects(source, points, take)
        copies.append(_Copy(source, points, subjects, source.rate or take.rate, first_row))
        start = points.stop
    last = max(copies, key=lambda copy: copy.first_row + copy.source.extent.held)
    if start != take.positions.shape[1] or not last.source.may_have_length(len(take) - last.first_row):
        raise MocapError(f"{take.name} has changed since it was opened: open it again.")
    return copies


def _whole_source(path: Path, take: Recording) -> Outline:
    if path.suffix.lower() != ".c3d":
        raise MocapError(f"{take.name} cannot be copied whole, since only some of its files are C3D.")
    try:
        source = read_outline(path)
    except OSError as error:
        raise MocapError(f"Cannot read {path} to copy it: {error.strerror or error}.") from error
    if not source.structure.is_whole:
        raise MocapError(f"The parameters of {path.name} are damaged, so it cannot be copied whole.")
    return source


def _subjects(source: Outline, points: slice, take: Recording) -> dict[str, bytes]:
    """A file names a subject before the colon of its labels, or alone in SUBJECTS:NAMES."""
    parameters = source.structure.parameters
    labels = dict(enumerate(parameters.raw_texts("POINT:LABELS")))
    names = parameters.raw_texts("SUBJECTS:NAMES")
    dancers = [dancer for dancer in take.body.dancers if points.start <= dancer.points[0] < points.stop]
    subjects = {}
    for dancer in dancers:
        label = labels.get(source.columns[dancer.points[0] - points.start], b"")
        if b":" in label:
            subjects[dancer.name] = label.rpartition(b":")[0]
        elif len(dancers) > 1:
            subjects[dancer.name] = fitted(dancer.name).encode()
        else:
            subjects[dancer.name] = names[0] if len(names) == 1 else b""
    return subjects


def _share_out(job: ExportJob, copies: Sequence[_Copy], events: Sequence[Event]) -> None:
    """Give each copy its own events, then the marks of its dancers that no file holds yet."""
    known: set[Event] = set()
    unmarked = 0
    for copy in copies:
        own = _marks_of_own_events(copy, events, job.take)
        known.update(*(marks for _, marks in own))
        unmarked += sum(not marks for _, marks in own)
        if job.options["replace_events"]:
            copy.events = [stored for stored, marks in own if marks]
        else:
            copy.events = stored_events(copy.source.structure)
    # Lanes that hold only some of a file's events have probably been corrected.
    if known and unmarked and not job.options["replace_events"]:
        job.warn(
            f"{unmarked} of the take's own events are in none of these lanes, and stay in the copy. "
            "If they were moved or deleted on purpose, choose Replace events (--replace-events)."
        )
    for copy in copies:
        listed = copy.source.structure.parameters.texts("EVENT_CONTEXT:LABELS")
        contexts = {*CONTEXTS, *listed}
        for event in events:
            if event not in known and _belongs(event, copy, job.take):
                first_frame = copy.source.extent.first_frame
                own_event = replace(event, index=event.index - copy.first_row)
                subject = _subject(event, copy)
                copy.events.append(as_stored(own_event, first_frame, copy.rate, subject, contexts))


def _marks_of_own_events(
    copy: _Copy, events: Sequence[Event], take: Recording
) -> list[tuple[StoredEvent, list[Event]]]:
    """Each event of the file, with those of `events` that are the same."""
    by_place: dict[tuple[int, str], list[Event]] = {}
    for event in events:
        if _belongs(event, copy, take):
            by_place.setdefault((event.index, fitted(event.label)), []).append(event)
    pairs = []
    for own, placed in placed_events(copy.source.structure, copy.source.extent.first_frame, copy.rate):
        alike = by_place.get((placed.index + copy.first_row, fitted(placed.label)), [])
        is_shared = len(copy.subjects) < 2 or own.subject not in copy.subjects.values()
        same = [each for each in alike if is_shared or not each.dancer or _subject(each, copy) == own.subject]
        pairs.append((own, same))
    return pairs


def _belongs(event: Event, copy: _Copy, take: Recording) -> bool:
    """Only a mark of a dancer in another file does not."""
    return event.dancer in copy.subjects or all(event.dancer != dancer.name for dancer in take.body.dancers)


def _subject(event: Event, copy: _Copy) -> bytes:
    if not event.dancer and len(copy.subjects) == 1:
        return next(iter(copy.subjects.values()))
    return copy.subjects.get(event.dancer, fitted(event.dancer).encode())
