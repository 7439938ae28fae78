"""The ROTATION block of a C3D file, in which Theia3D stores a 4 × 4 matrix for each segment of the body."""

import re
from pathlib import Path

import numpy as np

from mocapsum_core.body.names import listed
from mocapsum_core.errors import MocapError
from mocapsum_core.readers.c3d_structure import BLOCK_BYTES, FLOAT, MAX_WORD, C3dStructure
from mocapsum_core.readers.capture import Capture, check_size
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks

_WORDS = 17
"""The matrix column by column, and then its reliability, which is negative in a gap."""
_ORIGIN = slice(12, 15)
_BYTES_AT_ONCE = 2**21
_SUFFIX = re.compile("_4X4$", re.IGNORECASE)
_ROOM = "worldbody"


def rotation_count(structure: C3dStructure) -> int:
    return int(structure.parameters.number("ROTATION:USED")) & MAX_WORD


def read_segments(path: Path, structure: C3dStructure, stated_frames: int, progress: Progress) -> Capture:
    """The origin of each segment as a point, at the frames of the file. `stated_frames` may be 0: unknown."""
    count = rotation_count(structure)
    check_size(path, stated_frames, count)
    labels = (structure.parameters.texts("ROTATION:LABELS") + [""] * count)[:count]
    names = [_SUFFIX.sub("", label) for label in labels]
    kept = [column for column, name in enumerate(names) if name.lower() != _ROOM]
    if not kept:
        raise MocapError(f"{path.name} holds no 3D points, and no rotation but that of the room.")
    origins = _origins(path, structure, stated_frames, progress)
    note = f"{path.name} holds the rotations of segments, so each point is the origin of a segment."
    if dropped := [label for column, label in enumerate(labels) if column not in kept]:
        note += f" The room's own axes are left out: {listed(dropped)}."
    if names != labels:
        note += " “_4X4” is left off the names."
    return Capture(
        None, origins.take(kept, axis=1), names=[names[column] for column in kept], warnings=[note]
    )


def _origins(path: Path, structure: C3dStructure, stated_frames: int, progress: Progress) -> Array:
    """(frames, segments, 3). Where a frame has several samples, it takes the first."""
    parameters, count = structure.parameters, rotation_count(structure)
    start = ((int(parameters.number("ROTATION:DATA_START")) & MAX_WORD) - 1) * BLOCK_BYTES
    if start < BLOCK_BYTES:
        raise MocapError(f"{path.name} does not say where its rotations start, so it is damaged.")
    samples = max(int(parameters.number("ROTATION:RATIO")), 1)
    frame_bytes = samples * count * _WORDS * FLOAT
    room = max(path.stat().st_size - start, 0) // frame_bytes
    frames = min(stated_frames or room, room)
    check_size(path, frames, count)
    origins = np.empty((frames, count, 3), np.float32)
    with path.open("rb") as file:
        file.seek(start)
        for rows in blocks(frames, progress, f"Reading {path.name}", max(_BYTES_AT_ONCE // frame_bytes, 1)):
            block = origins[rows]
            words = parameters.processor.decode(file.read(len(block) * frame_bytes), FLOAT)
            matrices = words.reshape(len(block), samples, count, _WORDS)[:, 0]
            block[:] = np.where(matrices[..., -1:] < 0, np.nan, matrices[..., _ORIGIN])
    return origins
