"""A copy of a C3D file with more events. Its frames and its other parameters stay byte for byte the same."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import BinaryIO

from mocapsum_core.exchange.c3d_events import store_events
from mocapsum_core.readers.c3d import Outline
from mocapsum_core.readers.c3d_events import (
    HEADER_COUNT,
    HEADER_FLAGS,
    HEADER_LABELS,
    HEADER_SLOTS,
    HEADER_TIMES,
    StoredEvent,
    stored_events,
)
from mocapsum_core.readers.c3d_structure import (
    BLOCK_BYTES,
    INTEGER,
    MAX_WORD,
    Parameters,
    ParametersTooLarge,
    Structure,
)
from mocapsum_core.util.progress import Progress, blocks

_BYTES_AT_ONCE = 2**22
_DATA_BLOCK = slice(16, 18)
_LABEL_SECTION_KEY, _LABEL_SECTION_BLOCK = slice(294, 296), slice(296, 298)
_PRESENT = 12345
_BLOCK_POINTERS = ("POINT:DATA_START", "ROTATION:DATA_START")


def write_copy(path: Path, source: Outline, events: Sequence[StoredEvent], progress: Progress) -> None:
    """`events` are all that the copy is to hold. Raises `ParametersTooLarge`."""
    structure = source.structure
    parameters = deepcopy(structure.parameters)
    in_group = [event for event in events if event.header_slot is None]
    if in_group != [event for event in stored_events(structure) if event.header_slot is None]:
        store_events(parameters, in_group)
    needed_blocks = len(parameters.encode(structure.parameter_blocks)) // BLOCK_BYTES
    first_block = bytearray(structure.first_block)
    _keep_header_events(first_block, structure, events)
    _move_pointers(first_block, parameters, structure, needed_blocks - structure.parameter_blocks)
    start = (structure.header.parameter_block - 1) * BLOCK_BYTES
    stop = start + structure.parameter_blocks * BLOCK_BYTES
    with source.path.open("rb") as original, path.open("wb") as copy:
        copy.write(first_block)
        _copy_bytes(original, copy, range(BLOCK_BYTES, start), progress)
        copy.write(parameters.encode(needed_blocks))
        _copy_bytes(original, copy, range(stop, source.path.stat().st_size), progress)


def _copy_bytes(original: BinaryIO, copy: BinaryIO, span: range, progress: Progress) -> None:
    original.seek(span.start)
    for part in blocks(len(span), progress, "Copying frames", _BYTES_AT_ONCE):
        copy.write(original.read(len(span[part])))


def _move_pointers(first_block: bytearray, parameters: Parameters, structure: Structure, added: int) -> None:
    """Whatever follows the parameters now lies `added` blocks later."""
    processor = parameters.processor

    def moved(stored: float) -> int:
        block = int(stored) & MAX_WORD
        if block <= structure.header.parameter_block:
            return block
        if block + added > MAX_WORD:
            raise ParametersTooLarge
        return block + added

    fields = [_DATA_BLOCK]
    if processor.decode(structure.first_block[_LABEL_SECTION_KEY], INTEGER)[0] == _PRESENT:
        fields.append(_LABEL_SECTION_BLOCK)
    for place in fields:
        block = processor.decode(structure.first_block[place], INTEGER)[0]
        first_block[place] = processor.encode(moved(block), INTEGER)
    for name in _BLOCK_POINTERS:
        if added and parameters.number(name):
            parameters.set_number(name, moved(parameters.number(name)), INTEGER)


def _keep_header_events(first_block: bytearray, structure: Structure, events: Sequence[StoredEvent]) -> None:
    """Take out of the header those that are not among `events`."""
    held = [event for event in stored_events(structure) if event.header_slot is not None]
    slots = [event.header_slot for event in events if event.header_slot is not None]
    if len(slots) == len(held):
        return
    first_block[HEADER_COUNT] = structure.parameters.processor.encode(len(slots), INTEGER)
    for place in (HEADER_TIMES, HEADER_FLAGS, HEADER_LABELS):
        entries = structure.first_block[place]
        size = len(entries) // HEADER_SLOTS
        kept = b"".join(entries[slot * size : (slot + 1) * size] for slot in slots)
        first_block[place] = kept.ljust(len(entries), b"\0")
