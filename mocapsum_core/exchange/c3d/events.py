"""Marks as C3D events, with the contexts and icons that Vicon's programs expect, and back."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.job import ImportJob
from mocapsum_core.exchange.lanes import row_at
from mocapsum_core.exchange.transfer import Transfer, events_lane
from mocapsum_core.project.model import Lane
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.readers.c3d import structure_of
from mocapsum_core.readers.c3d_events import TEXT_COLUMNS, StoredEvent, seconds_cropped
from mocapsum_core.readers.c3d_structure import BYTE, FLOAT, INTEGER, Parameters
from mocapsum_core.readers.loading import read_take
from mocapsum_core.recording import Event, Recording
from mocapsum_core.util.text import one_line

ORIGINAL_FRAMES = "TRIAL:ORIGINAL_FRAMES"
"""In a renumbered C3D file: the frames that 1, 2, ... were. Later ones count on from the last."""
ORIGINAL_START = "TRIAL:ORIGINAL_START"
"""In a renumbered C3D file, or a later part of a take: the take's first frame, from which its times count."""
MAX_LABEL_BYTES = 100
"""255 labels must fit the 32,767 bytes that a parameter may take."""
CONTEXTS = {"General": (255, 165, 0), "Left": (255, 0, 0), "Right": (0, 255, 0)}
"""With their colours, in the order of their icons' numbers."""
GAIT_ICONS = {"foot strike": 1, "foot off": 2}


def fitted(text: str) -> str:
    """`text` as an event can hold it."""
    return one_line(text).encode()[:MAX_LABEL_BYTES].decode(errors="ignore").strip()


def warn_of_long_labels(events: Sequence[Event], warn: Callable[[str], None]) -> None:
    if long := sum(len(event.label.encode()) > MAX_LABEL_BYTES for event in events):
        warn(f"{long} labels are cut to the {MAX_LABEL_BYTES} bytes that a C3D event has room for.")


def as_stored(
    event: Event, first_frame: int, rate: float, subject: bytes, contexts: Collection[str] = CONTEXTS
) -> StoredEvent:
    """A label that opens with one of `contexts`, as `Left Foot Off` does, is split there."""
    context = "General"
    label = fitted(event.label)
    first_word, _, rest = label.partition(" ")
    if rest and first_word in contexts and first_word.lower() != "general":
        context, label = first_word, rest
    icon = GAIT_ICONS.get(label.lower(), 0)
    origin = f"{event.origin}:{event.source}" if event.source else event.origin
    time = event.index / rate + seconds_cropped(first_frame, rate)
    minutes, seconds = divmod(time, 60)
    return StoredEvent(
        minutes,
        seconds,
        label.encode(),
        context.encode(),
        subject,
        origin=fitted(origin).encode(),
        icon=icon,
        generic_flag=0 if icon else 1,
    )


def store_events(parameters: Parameters, events: Sequence[StoredEvent]) -> None:
    """Make these the events of the EVENT group."""
    parameters.set_number("EVENT:USED", len(events), INTEGER)
    times = np.reshape([(event.minutes, event.seconds) for event in events], (-1, 2))
    parameters.set_numbers("EVENT:TIMES", times, FLOAT)
    for column, name in TEXT_COLUMNS.items():
        parameters.set_texts(name, [getattr(event, column) for event in events])
    parameters.set_numbers("EVENT:ICON_IDS", [event.icon for event in events], INTEGER)
    parameters.set_numbers("EVENT:GENERIC_FLAGS", [event.generic_flag for event in events], BYTE)
    if not parameters.raw_texts("EVENT_CONTEXT:LABELS"):
        parameters.set_number("EVENT_CONTEXT:USED", len(CONTEXTS), INTEGER)
        parameters.set_texts("EVENT_CONTEXT:LABELS", [context.encode() for context in CONTEXTS])
        parameters.set_texts("EVENT_CONTEXT:DESCRIPTIONS", [b""] * len(CONTEXTS))
        parameters.set_numbers("EVENT_CONTEXT:ICON_IDS", range(len(CONTEXTS)), INTEGER)
        parameters.set_numbers("EVENT_CONTEXT:COLOURS", list(CONTEXTS.values()), INTEGER)


def read_events(job: ImportJob) -> list[Lane]:
    sources = job.take.sources
    own = len(sources) == 1 and sources[0].exists() and job.path.samefile(sources[0])
    other = job.take if own else read_take([job.path], LoadOptions(), job.progress)
    if not other.events:
        raise MocapError(f"{job.path.name} holds no events.")
    if not own:
        other = _renumbered_back(other, structure_of(job.path).parameters, job.take)
    return Transfer(job, other.rate, other.first_frame).lanes(events_lane(other))


def _renumbered_back(other: Recording, parameters: Parameters, take: Recording) -> Recording:
    """`other`, with its events on the rows of the take that it was exported from, if it was."""
    listed = parameters.numbers(ORIGINAL_FRAMES)
    if ORIGINAL_START in parameters:
        first_frame = int(parameters.number(ORIGINAL_START))
    else:
        first_frame = take.first_frame if len(listed) else other.first_frame
    events = []
    for event in other.events:
        frame = other.clock.frame_at(event.index)
        if len(listed):
            nearest = min(max(frame, 1), len(listed))
            frame += row_at(float(listed[nearest - 1])) - nearest
        events.append(replace(event, index=frame - first_frame))
    return replace(other, first_frame=first_frame, events=tuple(events))
