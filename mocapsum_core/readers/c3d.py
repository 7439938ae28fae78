"""C3D files: ezc3d in a capped child process, checked against the header, and a second reader behind it."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mocapsum_core.body.names import without_subject
from mocapsum_core.errors import MocapError
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.readers.c3d_events import placed_events
from mocapsum_core.readers.c3d_libraries import decode_with_c3d, decode_with_ezc3d
from mocapsum_core.readers.c3d_structure import BLOCK_BYTES, C3dStructure, Header, Parameters, read_structure
from mocapsum_core.readers.capture import Capture, check_frame_count, check_size, plain_rate
from mocapsum_core.readers.child import ChildFailed, run_in_child
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress

EZC3D_MAX_BYTES = 8 * 2**20
"""ezc3d is slow and takes 13 to 26 times a file's size in memory, so larger files go to the second reader."""
_EZC3D_MEMORY = 400 * 2**20
_EZC3D_SECONDS = 10
_LAST_HEADER_FRAME = 65_535
_NOT_POSITIONS = ("ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS", "REACTIONS", "MODELED_OTHER")
_MODEL_OUTPUT = re.compile(r"[a-z](Angles?|Force|Moment|Power)$|Normali[sz]edGRF$")


@dataclass(frozen=True)
class Extent:
    """Where the frames lie, by the header and the length of the file."""

    first_frame: int
    stated: int
    held: int
    analog_words: int
    frame_bytes: int


@dataclass(frozen=True)
class Outline:
    """What a file holds, known without decoding its frames."""

    path: Path
    structure: C3dStructure
    extent: Extent
    columns: list[int]
    """The points that are positions."""

    @property
    def rate(self) -> float | None:
        rate = self.structure.parameters.number("POINT:RATE") or self.structure.header.rate
        return plain_rate(rate, 1e-6 * rate) if 0 < rate < np.inf else None

    def may_have_length(self, frames: int) -> bool:
        """The last block of a long file may end in padding, which only decoding tells from frames."""
        if self.structure.header.last_frame != _LAST_HEADER_FRAME:
            return frames == self.extent.held
        return 0 <= (self.extent.held - frames) * self.extent.frame_bytes <= BLOCK_BYTES


def read_outline(path: Path) -> Outline:
    with path.open("rb") as file:
        try:
            structure = read_structure(file)
        except ValueError as error:
            raise MocapError(f"{path.name} is not a C3D file, or its header is damaged.") from error
    header, parameters = structure.header, structure.parameters
    if not header.point_count:
        channels = int(parameters.number("ANALOG:USED"))
        held = f"only {channels} analog channels, such as force or EMG" if channels else "nothing else"
        raise MocapError(f"{path.name} holds no 3D points, and {held}.")
    if structure.data_start < BLOCK_BYTES or not 0 < abs(header.scale) < np.inf:
        raise MocapError(f"The header of {path.name} is damaged.")
    extent = _extent(header, parameters, path.stat().st_size - structure.data_start)
    check_size(path, extent.stated)
    columns = _position_columns(path, _labels(structure), parameters)
    check_size(path, extent.held, len(columns))
    return Outline(path, structure, extent, columns)


def read(path: Path, options: LoadOptions, progress: Progress) -> Capture:
    stage = f"Reading {path.name}"
    outline = read_outline(path)
    structure, extent = outline.structure, outline.extent
    points = _checked_ezc3d(outline, progress, stage)
    if points is None:
        with path.open("rb") as file:
            points = decode_with_c3d(file, structure, extent.held, extent.frame_bytes, progress, stage)
    capture = _capture(outline, points)
    if not structure.is_whole:
        capture.warnings.append(f"The parameters of {path.name} are damaged, so names or events may be lost.")
    return capture


def _checked_ezc3d(outline: Outline, progress: Progress, stage: str) -> Array | None:
    """The points. None where ezc3d is known to go wrong, fails, or answers at odds with the header."""
    header, extent = outline.structure.header, outline.extent
    if (
        header.last_frame == _LAST_HEADER_FRAME
        or extent.held != extent.stated
        or outline.path.stat().st_size > EZC3D_MAX_BYTES
        or outline.structure.parameters.number("POINT:SCALE") != header.scale
    ):
        return None
    try:
        with _under_ascii_name(outline.path) as path:
            decoded = run_in_child(
                decode_with_ezc3d,
                path.parent,
                path.name,
                progress=progress,
                stage=stage,
                seconds=_EZC3D_SECONDS,
                memory=_EZC3D_MEMORY,
            )
    except (ChildFailed, OSError):
        return None
    agrees = decoded.points.shape[:2] == (extent.held, header.point_count)
    return decoded.points if agrees and decoded.analog_words == extent.analog_words else None


@contextmanager
def _under_ascii_name(path: Path) -> Iterator[Path]:
    """The file or a copy of it, under a name that ezc3d can open on Windows. Its folder may have any name."""
    if path.name.isascii():
        yield path
        return
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield shutil.copyfile(path, Path(folder) / "take.c3d")


def _extent(header: Header, parameters: Parameters, data_bytes: int) -> Extent:
    first = header.first_frame
    stated = header.last_frame - first + 1
    start, end = (_long_field(parameters, f"TRIAL:ACTUAL_{name}_FIELD") for name in ("START", "END"))
    long_frames = int(max(parameters.number("POINT:LONG_FRAMES"), parameters.number("POINT:FRAMES")))
    overflowed = header.last_frame == _LAST_HEADER_FRAME
    if end > _LAST_HEADER_FRAME and end >= start:
        first = start
        stated = end - start + 1
        overflowed = False
    elif first + long_frames - 1 > _LAST_HEADER_FRAME:
        stated = long_frames
        overflowed = False
    word = 4 if header.scale < 0 else 2
    by_parameters = int(parameters.number("ANALOG:USED")) * header.analog_per_frame

    def frame_bytes(analog_words: int) -> int:
        return int(word * (4 * header.point_count + analog_words))

    def fits(analog_words: int) -> bool:
        return analog_words >= 0 and 0 <= data_bytes - stated * frame_bytes(analog_words) <= 2 * BLOCK_BYTES

    analog_words = header.analog_count
    if not fits(analog_words) and fits(by_parameters):
        analog_words = by_parameters
    room = max(data_bytes // frame_bytes(analog_words), 0)
    if stated <= 0 or (overflowed and (room - stated) * frame_bytes(analog_words) > BLOCK_BYTES):
        stated = room
    return Extent(first, stated, min(stated, room), analog_words, frame_bytes(analog_words))


def _capture(outline: Outline, points: Array) -> Capture:
    structure, extent, columns = outline.structure, outline.extent, outline.columns
    labels = _labels(structure)
    if len(columns) < len(labels):
        points = points.take(columns, axis=1)
    stated = extent.stated
    if structure.header.last_frame == _LAST_HEADER_FRAME and stated > _LAST_HEADER_FRAME:
        points = _without_padding(points, extent.frame_bytes)
        stated -= extent.held - len(points)
    capture = Capture(
        outline.rate,
        points,
        names=[labels[column] for column in columns],
        units=next(iter(structure.parameters.texts("POINT:UNITS")), None),
        first_frame=extent.first_frame,
    )
    if outline.rate:
        capture.events = [event for _, event in placed_events(structure, extent.first_frame, outline.rate)]
    check_frame_count(outline.path, capture, stated)
    return capture


def _without_padding(points: Array, frame_bytes: int) -> Array:
    """Where the length of the file gives the count, the zeros that fill its last block are no frames."""
    stop = len(points)
    while (len(points) - stop + 1) * frame_bytes <= BLOCK_BYTES and not points[stop - 1].any():
        stop -= 1
    return points[:stop]


def _labels(structure: C3dStructure) -> list[str]:
    points = structure.header.point_count
    return (structure.parameters.texts("POINT:LABELS") + [""] * points)[:points]


def _position_columns(path: Path, labels: list[str], parameters: Parameters) -> list[int]:
    outputs = {label for kind in _NOT_POSITIONS for label in parameters.texts(f"POINT:{kind}")} - {""}
    columns = [
        column
        for column, label in enumerate(labels)
        if not (label in outputs or without_subject(label) in outputs or _MODEL_OUTPUT.search(label))
    ]
    if not columns:
        raise MocapError(
            f"{path.name} holds no positions, only {len(labels)} angles, forces, moments or powers."
        )
    return columns


def _long_field(parameters: Parameters, name: str) -> int:
    """A frame number stored as two 16-bit words, the low one first."""
    words = np.nan_to_num(parameters.numbers(name), posinf=0, neginf=0)
    if len(words) == 2:
        return int(words[0]) % 2**16 + (int(words[1]) % 2**16 << 16)
    return int(words[0]) if len(words) == 1 else 0
