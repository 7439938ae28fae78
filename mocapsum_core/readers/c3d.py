"""C3D files: ezc3d in a capped child process, checked against the header, and a second reader behind it."""

import re
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.progress import Progress
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.readers.c3d_libraries import (
    BLOCK_BYTES,
    Decoded,
    Parameters,
    SecondReader,
    decode_with_ezc3d,
)
from mocapsum_core.readers.capture import Capture, check_frame_count, check_size, plain_rate
from mocapsum_core.readers.child import ChildFailed, run_in_child
from mocapsum_core.recording import Array
from mocapsum_core.text import encoding_of

EZC3D_MAX_BYTES = 8 * 2**20
"""ezc3d is slow and takes 13 to 26 times a file's size in memory, so larger files go to the second reader."""
_EZC3D_MEMORY = 400 * 2**20
_EZC3D_SECONDS = 10
_LAST_HEADER_FRAME = 65_535
_NOT_POSITIONS = ("ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS", "REACTIONS", "MODELED_OTHER")
_MODEL_OUTPUT = re.compile(r"[a-z](Angles?|Force|Moment|Power)$|Normali[sz]edGRF$")


@dataclass(frozen=True)
class _Extent:
    """Where the frames lie, by the header and the length of the file."""

    first_frame: int
    stated: int
    held: int
    analog_words: int
    frame_bytes: int


def read(path: Path, options: LoadOptions, progress: Progress) -> Capture:
    stage = f"Reading {path.name}"
    with path.open("rb") as handle:
        try:
            second = SecondReader(handle)
            parameters = second.parameters()
        except Exception as error:
            raise MocapError(f"{path.name} is not a C3D file, or its header is damaged.") from error
        header = second.header
        if not header.point_count:
            channels = int(_number(parameters, "ANALOG:USED"))
            held = f"only {channels} analog channels, such as force or EMG" if channels else "nothing else"
            raise MocapError(f"{path.name} holds no 3D points, and {held}.")
        if second.data_start < BLOCK_BYTES or not 0 < abs(header.scale_factor) < np.inf:
            raise MocapError(f"The header of {path.name} is damaged.")
        extent = _extent(header, parameters, path.stat().st_size - second.data_start)
        check_size(path, extent.stated)
        columns = _position_columns(path, _labels(parameters, header.point_count), parameters)
        check_size(path, extent.held, len(columns))
        decoded = _checked_ezc3d(path, header, parameters, extent, progress, stage)
        if decoded is None:
            points = second.points(extent.held, extent.frame_bytes, progress, stage)
            decoded = Decoded(points, parameters, extent.analog_words)
    capture = _capture(path, header, decoded, extent)
    if not second.whole and decoded.parameters is parameters:
        capture.warnings.append(f"The parameters of {path.name} are damaged, so names or events may be lost.")
    return capture


def _checked_ezc3d(
    path: Path, header: Any, parameters: Parameters, extent: _Extent, progress: Progress, stage: str
) -> Decoded | None:
    """None where ezc3d is known to go wrong, fails, or answers at odds with the header."""
    if (
        header.last_frame == _LAST_HEADER_FRAME
        or extent.held != extent.stated
        or path.stat().st_size > EZC3D_MAX_BYTES
        or _number(parameters, "POINT:SCALE") != header.scale_factor
    ):
        return None
    try:
        decoded = run_in_child(
            decode_with_ezc3d,
            path,
            progress=progress,
            stage=stage,
            seconds=_EZC3D_SECONDS,
            memory=_EZC3D_MEMORY,
        )
    except ChildFailed:
        return None
    agrees = decoded.points.shape[:2] == (extent.held, header.point_count)
    return decoded if agrees and decoded.analog_words == extent.analog_words else None


def _extent(header: Any, parameters: Parameters, data_bytes: int) -> _Extent:
    first, stated = header.first_frame, header.last_frame - header.first_frame + 1
    start, end = (_long_field(parameters, f"TRIAL:ACTUAL_{name}_FIELD") for name in ("START", "END"))
    long_frames = int(max(_number(parameters, "POINT:LONG_FRAMES"), _number(parameters, "POINT:FRAMES")))
    overflowed = header.last_frame == _LAST_HEADER_FRAME
    if end > _LAST_HEADER_FRAME and end >= start:
        first, stated, overflowed = start, end - start + 1, False
    elif first + long_frames - 1 > _LAST_HEADER_FRAME:
        stated, overflowed = long_frames, False
    word = 4 if header.scale_factor < 0 else 2
    by_parameters = int(_number(parameters, "ANALOG:USED")) * header.analog_per_frame

    def frame_bytes(analog_words: int) -> int:
        return int(word * (4 * header.point_count + analog_words))

    def fits(analog_words: int) -> bool:
        return analog_words >= 0 and 0 <= data_bytes - stated * frame_bytes(analog_words) <= 2 * BLOCK_BYTES

    analog_words = (
        by_parameters if fits(by_parameters) and not fits(header.analog_count) else header.analog_count
    )
    room = max(data_bytes // frame_bytes(analog_words), 0)
    if stated <= 0 or (overflowed and (room - stated) * frame_bytes(analog_words) > BLOCK_BYTES):
        stated = room
    return _Extent(first, stated, min(stated, room), analog_words, frame_bytes(analog_words))


def _capture(path: Path, header: Any, decoded: Decoded, extent: _Extent) -> Capture:
    parameters, points = decoded.parameters, decoded.points
    labels = _labels(parameters, header.point_count)
    columns = _position_columns(path, labels, parameters)
    if len(columns) < len(labels):
        points = points.take(columns, axis=1)
    stated = extent.stated
    if header.last_frame == _LAST_HEADER_FRAME and stated > _LAST_HEADER_FRAME:
        points = _without_padding(points, extent.frame_bytes)
        stated -= extent.held - len(points)
    rate = _number(parameters, "POINT:RATE") or float(header.frame_rate)
    rate = plain_rate(rate, 1e-6 * rate) if 0 < rate < np.inf else 0.0
    capture = Capture(
        rate or None,
        points,
        names=[labels[column] for column in columns],
        units=next(iter(_texts(parameters, "POINT:UNITS")), None),
        first_frame=extent.first_frame,
    )
    if rate:
        cropped = max(extent.first_frame - 1, 0) / rate
        capture.events = [(time - cropped, label) for time, label in _events(header, parameters)]
    check_frame_count(path, capture, stated)
    return capture


def _without_padding(points: Array, frame_bytes: int) -> Array:
    """Where the length of the file gives the count, the zeros that fill its last block are no frames."""
    stop = len(points)
    while (len(points) - stop + 1) * frame_bytes <= BLOCK_BYTES and not points[stop - 1].any():
        stop -= 1
    return points[:stop]


def _labels(parameters: Parameters, points: int) -> list[str]:
    return (_texts(parameters, "POINT:LABELS") + [""] * points)[:points]


def _position_columns(path: Path, labels: list[str], parameters: Parameters) -> list[int]:
    outputs = {label for kind in _NOT_POSITIONS for label in _texts(parameters, f"POINT:{kind}")} - {""}
    columns = [
        column
        for column, label in enumerate(labels)
        if not (label in outputs or label.rpartition(":")[2] in outputs or _MODEL_OUTPUT.search(label))
    ]
    if not columns:
        raise MocapError(
            f"{path.name} holds no positions, only {len(labels)} angles, forces, moments or powers."
        )
    return columns


def _events(header: Any, parameters: Parameters) -> list[tuple[float, str]]:
    """Seconds from the uncropped start, and labels such as `Left Foot Strike`."""
    pairs = _numbers(parameters, "EVENT:TIMES")
    times = 60 * pairs[: len(pairs) - 1 : 2] + pairs[1::2]
    if "EVENT:USED" in parameters:
        times = times[: int(_number(parameters, "EVENT:USED")) % 2**16]
    labels, contexts = (
        _texts(parameters, f"EVENT:{name}") + [""] * len(times) for name in ("LABELS", "CONTEXTS")
    )
    events = [
        (float(time), label if context.lower() in ("", "general") else f"{context} {label}".strip())
        for time, label, context in zip(times, labels, contexts, strict=False)
    ]
    in_header = zip(header.event_timings, header.event_labels, strict=False)
    return events or [(float(time), (label or "").strip(" \0")) for time, label in in_header]


def _continued(parameters: Parameters, name: str) -> list[Any]:
    """A parameter holds 255 values, and goes on in NAME2, NAME3 and so on."""
    parts = []
    for number in count(1):
        if (part := parameters.get(name if number == 1 else f"{name}{number}")) is None:
            break
        parts.append(part)
    return parts


def _texts(parameters: Parameters, name: str) -> list[str]:
    raw = [
        text.strip(b" \0") for part in _continued(parameters, name) if isinstance(part, list) for text in part
    ]
    together = b" ".join(text for text in raw if not text.isascii())
    encoding = (together and encoding_of(together)) or "ascii"
    return [text.decode("ascii" if text.isascii() else encoding, "replace") for text in raw]


def _numbers(parameters: Parameters, name: str) -> Array:
    return np.concatenate(
        [[], *(part for part in _continued(parameters, name) if not isinstance(part, list))]
    )


def _number(parameters: Parameters, name: str) -> float:
    """0 where it is absent."""
    values = _numbers(parameters, name)
    return float(values[0]) if len(values) and np.isfinite(values[0]) else 0.0


def _long_field(parameters: Parameters, name: str) -> int:
    """A frame number stored as two 16-bit words, the low one first."""
    words = np.nan_to_num(_numbers(parameters, name), posinf=0, neginf=0)
    if len(words) == 2:
        return int(words[0]) % 2**16 + (int(words[1]) % 2**16 << 16)
    return int(words[0]) if len(words) == 1 else 0
