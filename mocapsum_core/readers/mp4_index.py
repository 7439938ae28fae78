"""The one table of an MP4 or QuickTime file that FFmpeg does not hand out: when each frame is shown.

FFmpeg's index has the times at which frames are decoded. The `ctts` box (ISO/IEC 14496-12, 8.6.1.3) says how
much later each is shown, and reading it saves reading the whole video.
"""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np

from mocapsum_core.util.arrays import Array

_MOST_BOXES = 10_000
_LARGEST_TABLE = 2**25
Extent = tuple[int, int]


def composition_offsets(path: Path, sizes: Array) -> Array | None:
    """For the run of frames that have these sizes in bytes. None if no track has such a run."""
    wanted = sizes.astype(">u4").tobytes()
    with path.open("rb") as file:
        whole = 0, path.stat().st_size
        for table in _find(file, whole, b"moov", b"trak", b"mdia", b"minf", b"stbl"):
            all_sizes = _content(file, table, b"stsz")[12:]
            # A video that was trimmed without encoding it again keeps frames that FFmpeg leaves out.
            first, misaligned = divmod(all_sizes.find(wanted), 4)
            if misaligned:
                continue
            entries = _content(file, table, b"ctts")[8:]
            if not entries:
                return np.zeros(len(sizes), np.int64)
            counts, offsets = np.frombuffer(entries, ">i4", len(entries) // 8 * 2).reshape(-1, 2).T
            if (counts >= 0).all() and counts.sum() == len(all_sizes) // 4:
                return np.repeat(offsets.astype(np.int64), counts)[first : first + len(sizes)]
    return None


def _content(file: BinaryIO, within: Extent, name: bytes) -> bytes:
    start, stop = next(_find(file, within, name), (0, 0))
    file.seek(start)
    return file.read(min(stop - start, _LARGEST_TABLE))


def _find(file: BinaryIO, within: Extent, name: bytes, *inner_names: bytes) -> Iterator[Extent]:
    """Where the contents lie of the boxes that these names lead to."""
    position, end = within
    for _ in range(_MOST_BOXES):
        file.seek(position)
        header = file.read(16)
        if position + 8 > end or len(header) < 16:
            return
        size, kind, long_size = struct.unpack(">I4sQ", header)
        start = position + (16 if size == 1 else 8)
        stop = min(position + {0: end, 1: long_size}.get(size, size), end)
        if stop < start:
            return
        if kind == name:
            yield from _find(file, (start, stop), *inner_names) if inner_names else [(start, stop)]
        position = stop
