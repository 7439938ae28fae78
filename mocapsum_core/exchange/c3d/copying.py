"""A copy of a C3D file with more events or cleaned points. All else stays byte for byte the same."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import BinaryIO

import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.c3d.events import store_events
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.readers.c3d import Outline, read, read_outline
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
    FLOAT,
    INTEGER,
    MAX_WORD,
    C3dStructure,
    Parameters,
    ParametersTooLarge,
)
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks

_BYTES_AT_ONCE = 2**22
_DATA_BLOCK = slice(16, 18)
_LABEL_SECTION_KEY = slice(294, 296)
_LABEL_SECTION_BLOCK = slice(296, 298)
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


def _move_pointers(
    first_block: bytearray, parameters: Parameters, structure: C3dStructure, added: int
) -> None:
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


def _keep_header_events(
    first_block: bytearray, structure: C3dStructure, events: Sequence[StoredEvent]
) -> None:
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


def replace_points(path: Path, captured: Array, cleaned: Array, progress: Progress) -> None:
    """Put into the copy at `path` the samples of `cleaned` that differ from `captured`.

    Both are the file's positions as the take has them: in metres, and perhaps on a partner's axes.
    """
    copy = read_outline(path)
    processor = copy.structure.parameters.processor
    scale = copy.structure.header.scale
    kind, step = (FLOAT, 1.0) if scale < 0 else (INTEGER, scale)
    to_file = _file_axes(path, captured, progress) / step
    frame_bytes = copy.extent.frame_bytes
    point_count = copy.structure.header.point_count
    with path.open("rb+") as file:
        for rows in blocks(len(cleaned), progress, "Writing frames", max(_BYTES_AT_ONCE // frame_bytes, 1)):
            alike = np.isclose(cleaned[rows], captured[rows], rtol=0, atol=1e-6, equal_nan=True)
            changed = np.asarray(~alike.all(axis=2))
            samples = _samples(cleaned[rows][changed] @ to_file, kind)
            start = copy.structure.data_start + rows.start * frame_bytes
            file.seek(start)
            frames = np.frombuffer(bytearray(file.read(len(changed) * frame_bytes)), f"V{kind}")
            words = frames.reshape(len(changed), -1)
            points = words[:, : 4 * point_count].reshape(len(changed), point_count, 4)
            row, column = np.nonzero(changed)
            stored = np.frombuffer(processor.encode(samples, kind), frames.dtype)
            points[row, np.array(copy.columns)[column]] = stored.reshape(-1, 4)
            file.seek(start)
            file.write(frames.tobytes())


def _file_axes(path: Path, captured: Array, progress: Progress) -> Array:
    """(3, 3): from the take's positions to the file's. A joined take no longer knows its files' units."""
    stored = read(path, LoadOptions(), progress).positions
    assert stored is not None
    rows = np.flatnonzero(np.isfinite(captured[..., 0]).any(axis=1))
    rows = rows[:: len(rows) // 200 + 1]
    seen = np.isfinite(captured[rows]).all(axis=2)
    matrix, *_ = np.linalg.lstsq(captured[rows][seen].astype(float), stored[rows][seen], rcond=None)
    return np.asarray(matrix)


def _samples(coordinates: Array, kind: int) -> Array:
    """(samples, 4). A residual of 0 says that a sample was computed, and -1 that it is a gap."""
    samples = np.column_stack([coordinates, np.zeros(len(coordinates))])
    samples[np.isnan(coordinates).any(axis=1)] = (0, 0, 0, -1)
    if kind == FLOAT:
        return samples
    if np.abs(samples).max(initial=0) > np.iinfo(np.int16).max:
        raise MocapError("A cleaned point lies beyond what this C3D file's whole numbers can hold.")
    return samples.round()
