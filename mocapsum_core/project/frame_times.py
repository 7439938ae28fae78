"""The times of an uneven video's frames, as a project stores them."""

import zlib

import numpy as np

from mocapsum_core.util.arrays import Array

_TICKS_A_SECOND = 1_000_000
_STEP = np.dtype("<i8")
_MOST_BYTES = 2**24
"""More than the steps of the longest video that opens."""


def packed_times(times: Array | None) -> bytes:
    """The microseconds from each frame to the next, which repeat and so compress well. Empty if even."""
    if times is None:
        return b""
    steps = np.diff(np.round(times * _TICKS_A_SECOND)).clip(min=1)
    return zlib.compress(steps.astype(_STEP).tobytes())


def unpacked_times(packed: bytes, length: int) -> Array | None:
    """The seconds of `length` frames and then of their end. None unless `packed` holds just those."""
    try:
        content = zlib.decompressobj().decompress(packed, _MOST_BYTES)
    except zlib.error:
        return None
    if not length or len(content) != length * _STEP.itemsize:
        return None
    steps = np.frombuffer(content, _STEP)
    return np.append(0, np.cumsum(steps / _TICKS_A_SECOND)) if (steps > 0).all() else None
