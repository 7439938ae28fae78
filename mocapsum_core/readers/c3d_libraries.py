"""The two libraries that decode a C3D file's points."""

import contextlib
import io
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np

from mocapsum_core.readers.c3d_structure import MAX_WORD, C3dStructure, Header, Parameters
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks

_BYTES_AT_ONCE = 2**21


@dataclass
class Decoded:
    points: Array
    """(frames, points, 3) float32, NaN where the residual is negative."""
    analog_words: int
    """In each frame."""


def decode_with_ezc3d(folder: Path, name: str, progress: Progress) -> Decoded:
    """May crash, hang or take gigabytes: call it only in a capped child process.

    On Windows ezc3d opens no path outside ASCII, so it is given only `name`, from within `folder`.
    """
    import ezc3d

    with contextlib.chdir(folder):
        data = ezc3d.c3d(name)["data"]
    points = data["points"][:3].transpose(2, 1, 0).astype(np.float32, order="C")
    points[data["meta_points"]["residuals"][0].T < 0] = np.nan
    return Decoded(points, data["analogs"].size // max(len(points), 1))


def decode_with_c3d(
    file: BinaryIO, structure: C3dStructure, frames: int, frame_bytes: int, progress: Progress, stage: str
) -> Array:
    """Points as in `Decoded`, by the `c3d` package."""
    count = structure.header.point_count
    point_bytes = count * (16 if structure.header.scale < 0 else 8)
    points = np.empty((frames, count, 3), np.float32)
    step = max(min(_BYTES_AT_ONCE // frame_bytes, MAX_WORD // count), 1)
    file.seek(structure.data_start)
    for part in blocks(frames, progress, stage, step):
        block = points[part].reshape(-1, 3)
        rows = np.frombuffer(file.read(len(block) // count * frame_bytes), np.uint8)
        decoded = _as_one_frame(rows.reshape(-1, frame_bytes)[:, :point_bytes], len(block), structure)
        block[:] = decoded[:, :3]
        block[decoded[:, 3] < 0] = np.nan
    return points


def _as_one_frame(stored: Array, count: int, structure: C3dStructure) -> Array:
    """(count, 5): X, Y, Z, residual and cameras.

    The package is slow on many frames, and refuses a file whose header and parameters disagree. So it is
    given a small file without parameters, in which all these points make up one frame.
    """
    import c3d

    processor, scale = structure.parameters.processor, structure.header.scale
    header = Header(point_count=count, first_frame=1, last_frame=1, scale=scale, data_block=3, rate=1)
    small_file = header.encode(processor) + Parameters(processor).encode() + stored.tobytes()
    with warnings.catch_warnings(action="ignore"):  # it misses the parameters
        reader = c3d.Reader(io.BytesIO(small_file))
    _, points, _ = next(reader.read_frames(copy=False, check_nan=False))
    return np.asarray(points)
