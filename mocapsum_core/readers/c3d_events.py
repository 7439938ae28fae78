"""The events that a C3D file stores, in its EVENT group and in its header."""

from dataclasses import dataclass
from itertools import chain, repeat

from mocapsum_core.readers.c3d_structure import FLOAT, INTEGER, MAX_WORD, C3dStructure, decode_texts
from mocapsum_core.recording import Event

TEXT_COLUMNS = {
    "label": "EVENT:LABELS",
    "context": "EVENT:CONTEXTS",
    "subject": "EVENT:SUBJECTS",
    "description": "EVENT:DESCRIPTIONS",
    "origin": "EVENT:ORIGINS",
}
"""For each text of a `StoredEvent`, its parameter. ORIGINS is mocapsum's own."""

HEADER_SLOTS = 18
HEADER_COUNT = slice(300, 302)
HEADER_TIMES = slice(304, 376)
HEADER_FLAGS = slice(376, 394)
HEADER_LABELS = slice(396, 468)
"""Where the first block keeps its events. Each of the three lists has `HEADER_SLOTS` places."""

_FARTHEST_ROW = 1e9


@dataclass(frozen=True)
class StoredEvent:
    """As the file has it, so that it can be written again unchanged."""

    minutes: float
    seconds: float
    label: bytes
    context: bytes = b""
    subject: bytes = b""
    description: bytes = b""
    origin: bytes = b""
    """Of a mark that mocapsum wrote, with its method if it has one: `computed:uniform`."""
    icon: int = 0
    generic_flag: int = 0
    header_slot: int | None = None
    """None in the EVENT group."""

    @property
    def time(self) -> float:
        """Seconds from the start of the uncropped capture, which is frame 1."""
        return 60 * self.minutes + self.seconds


def stored_events(structure: C3dStructure) -> list[StoredEvent]:
    return _group_events(structure) + _header_events(structure)


def placed_events(structure: C3dStructure, first_frame: int, rate: float) -> list[tuple[StoredEvent, Event]]:
    """Each stored event with its row, its subject and a label such as `Left Foot Strike`."""
    stored = _without_header_copies(stored_events(structure), rate)
    cropped = seconds_cropped(first_frame, rate)
    labels, contexts, subjects = (_decoded(stored, column) for column in ("label", "context", "subject"))
    pairs = []
    for event, label, context, subject in zip(stored, labels, contexts, subjects, strict=True):
        if context.lower() not in ("", "general"):
            label = f"{context} {label}".strip()
        origin, _, source = event.origin.decode(errors="replace").partition(":")
        index = (event.time - cropped) * rate
        if abs(index) < _FARTHEST_ROW:
            pairs.append((event, Event(round(index), label, subject, origin, source)))
    return pairs


def _without_header_copies(stored: list[StoredEvent], rate: float) -> list[StoredEvent]:
    """Some programs repeat their events in the header, under labels of four letters."""
    times = [event.time for event in stored if event.header_slot is None and not event.origin]
    return [
        event
        for event in stored
        if event.header_slot is None or not any(abs(event.time - time) * rate < 0.5 for time in times)
    ]


def seconds_cropped(first_frame: int, rate: float) -> float:
    return max(first_frame - 1, 0) / rate


def _decoded(stored: list[StoredEvent], column: str) -> list[str]:
    """What mocapsum added need not be in the encoding of the file's other events."""
    added = iter(decode_texts([getattr(event, column) for event in stored if event.origin]))
    others = iter(decode_texts([getattr(event, column) for event in stored if not event.origin]))
    return [next(added if event.origin else others) for event in stored]


def _group_events(structure: C3dStructure) -> list[StoredEvent]:
    """Any parameter but the times may be absent or short."""
    parameters = structure.parameters
    numbers = parameters.numbers("EVENT:TIMES")
    times = numbers[: len(numbers) // 2 * 2].reshape(-1, 2).tolist()
    if "EVENT:USED" in parameters:
        times = times[: int(parameters.number("EVENT:USED")) & MAX_WORD]
    texts = {column: chain(parameters.raw_texts(name), repeat(b"")) for column, name in TEXT_COLUMNS.items()}
    icons, flags = (
        chain(parameters.numbers(name).astype(int).tolist(), repeat(0))
        for name in ("EVENT:ICON_IDS", "EVENT:GENERIC_FLAGS")
    )
    return [
        StoredEvent(
            minutes,
            seconds,
            icon=next(icons),
            generic_flag=next(flags),
            header_slot=None,
            **{column: next(values) for column, values in texts.items()},
        )
        for minutes, seconds in times
    ]


def _header_events(structure: C3dStructure) -> list[StoredEvent]:
    block = structure.first_block
    processor = structure.parameters.processor
    used = int(processor.decode(block[HEADER_COUNT], INTEGER)[0])
    if not 0 < used <= HEADER_SLOTS:
        return []
    times = processor.decode(block[HEADER_TIMES], FLOAT).tolist()
    labels = block[HEADER_LABELS]
    return [
        StoredEvent(0, times[slot], labels[4 * slot : 4 * slot + 4].strip(b" \0"), header_slot=slot)
        for slot in range(used)
    ]
