"""Decoding a C3D file's points, with the `c3d` package."""

import io
import warnings
from typing import BinaryIO

import numpy as np

from mocapsum_core.readers.c3d_structure import MAX_WORD, C3dStructure, Header, Parameters
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks

_BYTES_AT_ONCE = 2**21


def decode_points(
    file: BinaryIO, structure: C3dStructure, rows: range, frame_bytes: int, progress: Progress, stage: str
) -> Array:
    """(rows, points, 3) float32, NaN where the residual is negative. The file must hold all the `rows`."""
    count = structure.header.point_count
    point_bytes = count * (16 if structure.header.scale < 0 else 8)
    points = np.empty((len(rows), count, 3), np.float32)
    step = max(min(_BYTES_AT_ONCE // frame_bytes, MAX_WORD // count), 1)
    if rows.step > 1:
        step = 1
    for part in blocks(len(rows), progress, stage, step):
        block = points[part].reshape(-1, 3)
        file.seek(structure.data_start + rows[part.start] * frame_bytes)
        stored = np.frombuffer(file.read(len(block) // count * frame_bytes), np.uint8)
        decoded = _as_one_frame(stored.reshape(-1, frame_bytes)[:, :point_bytes], len(block), structure)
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
