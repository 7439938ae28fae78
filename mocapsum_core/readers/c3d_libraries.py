"""The two libraries that decode C3D, each giving points and the parameters that we need."""

import io
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from mocapsum_core.pacing import blocks
from mocapsum_core.progress import Progress
from mocapsum_core.recording import Array

GROUPS = ("POINT", "ANALOG", "EVENT", "TRIAL", "ROTATION")
BLOCK_BYTES = 512
Parameters = dict[str, Any]
"""By `GROUP:NAME`: a list of bytes for text, and a flat array for numbers."""


@dataclass
class Decoded:
    points: Array
    """(frames, points, 3) float32, NaN where the residual is negative."""
    parameters: Parameters
    analog_words: int
    """In each frame."""


def decode_with_ezc3d(path: Path, progress: Progress) -> Decoded:
    """May crash, hang or take gigabytes: call it only in a capped child process."""
    import ezc3d

    file = ezc3d.c3d(str(path))
    points = file["data"]["points"][:3].transpose(2, 1, 0).astype(np.float32, order="C")
    points[file["data"]["meta_points"]["residuals"][0].T < 0] = np.nan
    parameters: Parameters = {}
    for group, members in file["parameters"].items():
        for name, parameter in members.items() if group.upper() in GROUPS else ():
            if (value := parameter.get("value")) is not None:
                parameters[f"{group}:{name}".upper()] = (
                    [text.encode(errors="surrogateescape") for text in value]
                    if isinstance(value, list)
                    else np.ravel(value, order="F").astype(float)
                )
    return Decoded(points, parameters, file["data"]["analogs"].size // max(len(points), 1))


class SecondReader:
    """The `c3d` package, without its refusal of files whose header and parameters disagree."""

    def __init__(self, handle: BinaryIO) -> None:
        import c3d

        class Lenient(c3d.Reader):  # type: ignore[misc]
            # `read_frames` is told that a block of frames is one frame of many points, and no analog data.
            point_used = point_scale = None
            analog_used = analog_per_frame = first_frame = last_frame = 0

            def __init__(self) -> None:
                self.whole = True
                try:
                    with warnings.catch_warnings(action="ignore"):
                        super().__init__(handle)
                except Exception:
                    if isinstance(self.header.frame_rate, int):  # it failed before decoding the header
                        raise
                    self.whole = False

            def _check_metadata(self) -> None:
                pass

            def get_analog_transform(self) -> tuple[None, None]:
                return None, None

        self._handle = handle
        self._reader: Any = Lenient()
        self.whole: bool = self._reader.whole
        """False if the parameters break off; those before the damage are kept."""
        self.header = self._reader.header
        self.data_start = (self.header.data_block - 1) * BLOCK_BYTES

    def parameters(self) -> Parameters:
        found: Parameters = {}
        for group, members in self._reader.group_items():
            for name, parameter in members.param_items() if group in GROUPS else ():
                found[f"{group}:{name}"] = self._value(parameter)
        return found

    def _value(self, parameter: Any) -> list[bytes] | Array:
        from c3d.c3d import DEC_to_IEEE_BYTES

        content, size, types = bytes(parameter.bytes), parameter.bytes_per_element, self._reader._dtypes
        if size == -1:
            width = max(parameter.dimensions[0] if parameter.dimensions else 1, 1)
            return [content[start : start + width] for start in range(0, len(content), width)]
        if size not in (1, 2, 4) or len(content) < size:
            return np.empty(0)
        content = content[: len(content) // size * size]
        if size == 4 and types.is_dec:
            return np.array(DEC_to_IEEE_BYTES(content), float)
        return np.frombuffer(content, {1: types.uint8, 2: types.int16, 4: types.float32}[size]).astype(float)

    def points(self, frames: int, frame_bytes: int, progress: Progress, stage: str) -> Array:
        reader, count = self._reader, self.header.point_count
        reader.point_scale = self.header.scale_factor
        point_bytes = count * (16 if reader.point_scale < 0 else 8)
        points = np.empty((frames, count, 3), np.float32)
        step = max(2**21 // frame_bytes, 1)
        self._handle.seek(self.data_start)
        self.header.data_block = 1
        for part in blocks(frames, progress, stage, step):
            block = points[part].reshape(-1, 3)
            rows = np.frombuffer(self._handle.read(len(block) // count * frame_bytes), np.uint8)
            reader._handle = io.BytesIO(rows.reshape(-1, frame_bytes)[:, :point_bytes].tobytes())
            reader.point_used = len(block)
            _, decoded, _ = next(reader.read_frames(copy=False, check_nan=False))
            block[:] = decoded[:, :3]
            block[decoded[:, 3] < 0] = np.nan
        return points
