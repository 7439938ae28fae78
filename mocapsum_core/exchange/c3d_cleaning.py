"""Cleaned positions, written into a copy of a C3D file in that file's own units and number format."""

from pathlib import Path

import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.readers.c3d import read, read_outline
from mocapsum_core.readers.c3d_structure import FLOAT, INTEGER
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks

_BYTES_AT_ONCE = 2**22


def replace_points(path: Path, captured: Array, cleaned: Array, progress: Progress) -> None:
    """Put into the copy at `path` the samples of `cleaned` that differ from `captured`.

    Both are the file's positions as the take has them: in metres, and perhaps on a partner's axes.
    """
    copy = read_outline(path)
    processor, scale = copy.structure.parameters.processor, copy.structure.header.scale
    kind, step = (FLOAT, 1.0) if scale < 0 else (INTEGER, scale)
    to_file = _file_axes(path, captured, progress) / step
    frame_bytes, point_count = copy.extent.frame_bytes, copy.structure.header.point_count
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
