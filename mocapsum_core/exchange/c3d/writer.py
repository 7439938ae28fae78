"""Some frames of a take as a new C3D file of plain floats.

ezc3d is not used: it holds the GIL, needs fifteen times the memory of its data, miscounts past 65,535
frames, and on Windows writes to no path outside ASCII.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from mocapsum_core.exchange.c3d.events import ORIGINAL_FRAMES, ORIGINAL_START, as_stored, fitted, store_events
from mocapsum_core.exchange.excerpts import Excerpt, point_labels
from mocapsum_core.readers.c3d_events import StoredEvent
from mocapsum_core.readers.c3d_structure import BLOCK_BYTES, FLOAT, INTEGER, MAX_WORD, Header, Parameters
from mocapsum_core.util.progress import Progress

_SCALE = -1.0
"""Negative for floats."""


def write_c3d(path: Path, excerpt: Excerpt, progress: Progress) -> None:
    """In millimetres on the take's own axes. Where frames lose their numbers, a parameter keeps them."""
    count = excerpt.values.shape[1]
    # C3D numbers its frames from 1 up, and without gaps.
    first = max(int(excerpt.frames[0]), 1) if excerpt.is_continuous else 1
    with path.open("wb") as file:
        file.write(_head(excerpt, first))
        for rows in excerpt.pieces(4 * count, progress, size=2_000_000):
            points = np.zeros((len(rows), count, 4), "<f4")
            points[..., :3] = 1000 * excerpt.values[rows]
            points[~np.isfinite(points).all(axis=2)] = (0, 0, 0, -1)  # a negative residual is a gap
            file.write(points.data)
        # Past 16 bits the libraries read to the end of the file, and would take padding for frames.
        if first + len(excerpt.rows) - 1 < MAX_WORD:
            file.write(bytes(-file.tell() % BLOCK_BYTES))


def _head(excerpt: Excerpt, first: int) -> bytes:
    """The header and the parameters."""
    length = len(excerpt.rows)
    parameters = _parameters(excerpt, first)
    data_block = 2 + len(parameters.encode()) // BLOCK_BYTES
    parameters.set_number("POINT:DATA_START", data_block, INTEGER)
    # Past 16 bits the header can only say how many frames there are; the TRIAL group has their numbers.
    keeps_first = first + length - 1 <= MAX_WORD or first <= MAX_WORD < length
    header_first = first if keeps_first else 1
    header = Header(
        point_count=excerpt.values.shape[1],
        first_frame=header_first,
        last_frame=min(header_first + length - 1, MAX_WORD),
        scale=_SCALE,
        data_block=data_block,
        rate=excerpt.take.rate,
    )
    return header.encode(parameters.processor) + parameters.encode()


def _parameters(excerpt: Excerpt, first: int) -> Parameters:
    take = excerpt.take
    length = len(excerpt.rows)
    parameters = Parameters()
    labels = [fitted(label).encode() for label in point_labels(take)]
    parameters.set_number("POINT:USED", len(labels), INTEGER)
    parameters.set_number("POINT:FRAMES", min(length, MAX_WORD), INTEGER)
    parameters.set_number("POINT:DATA_START", 0, INTEGER)  # known once all the parameters are
    parameters.set_number("POINT:SCALE", _SCALE, FLOAT)
    parameters.set_number("POINT:RATE", take.rate, FLOAT)
    parameters.set_texts("POINT:LABELS", labels)
    parameters.set_texts("POINT:DESCRIPTIONS", [b""] * len(labels))
    parameters.set_text("POINT:UNITS", b"mm")
    parameters.set_text("POINT:X_SCREEN", b"+Y" if take.up_axis[1] == "X" else b"+X")
    parameters.set_text("POINT:Y_SCREEN", take.up_axis.encode())
    # The format requires these even where there are no channels and no plates.
    parameters.set_number("ANALOG:USED", 0, INTEGER)
    parameters.set_number("ANALOG:RATE", 0, FLOAT)
    parameters.set_number("ANALOG:GEN_SCALE", 1, FLOAT)
    parameters.set_number("FORCE_PLATFORM:USED", 0, INTEGER)
    if not excerpt.is_continuous or first != excerpt.frames[0]:
        listed = excerpt.frames[:1] if excerpt.is_continuous else excerpt.frames
        parameters.set_numbers(ORIGINAL_FRAMES, listed, FLOAT)
    if excerpt.events and (not excerpt.is_continuous or first != take.first_frame):
        parameters.set_number(ORIGINAL_START, take.first_frame, FLOAT)
    last = first + length - 1
    if last >= MAX_WORD:
        parameters.set_number("POINT:LONG_FRAMES", length, FLOAT)
        for name, frame in (("TRIAL:ACTUAL_START_FIELD", first), ("TRIAL:ACTUAL_END_FIELD", last)):
            high_word, low_word = divmod(frame, MAX_WORD + 1)
            parameters.set_numbers(name, [low_word, high_word], INTEGER)
    if excerpt.events:
        store_events(parameters, _events(excerpt, first))
    return parameters


def _events(excerpt: Excerpt, first: int) -> list[StoredEvent]:
    events = []
    for event in excerpt.events:
        stored = as_stored(event, first, excerpt.take.rate, fitted(event.dancer).encode())
        if not excerpt.is_continuous:
            stored = replace(stored, description=f"frame {excerpt.frames[event.index]}".encode())
        events.append(stored)
    return events
