"""C3D files: where their frames lie, and what their points are."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mocapsum_core.body.names import listed
from mocapsum_core.errors import MocapError
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.readers.c3d_events import placed_events
from mocapsum_core.readers.c3d_frames import decode_points
from mocapsum_core.readers.c3d_outputs import Output, model_outputs
from mocapsum_core.readers.c3d_rotations import read_segments, rotation_count
from mocapsum_core.readers.c3d_structure import BLOCK_BYTES, C3dStructure, Header, Parameters, read_structure
from mocapsum_core.readers.capture import Capture, check_frame_count, check_size, plain_rate
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, silent

_LAST_HEADER_FRAME = 65_535
_SAMPLE_FRAMES = 30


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
    """What a file holds, known without decoding all its frames."""

    path: Path
    structure: C3dStructure
    extent: Extent
    columns: list[int]
    """The points that are positions."""
    outputs: list[Output]
    """The others."""

    @property
    def rate(self) -> float | None:
        return _rate(self.structure)

    def may_have_length(self, frames: int) -> bool:
        """The last block of a long file may end in padding, which only decoding tells from frames."""
        if self.structure.header.last_frame != _LAST_HEADER_FRAME:
            return frames == self.extent.held
        return 0 <= (self.extent.held - frames) * self.extent.frame_bytes <= BLOCK_BYTES


def structure_of(path: Path) -> C3dStructure:
    with path.open("rb") as file:
        try:
            return read_structure(file)
        except ValueError as error:
            raise MocapError(f"{path.name} is not a C3D file, or its header is damaged.") from error


def holds_only_segments(path: Path) -> bool:
    """Whether the file is read by its rotations, since it has no points. False if it cannot be read."""
    try:
        return _holds_only_segments(structure_of(path))
    except (OSError, MocapError):
        return False


def read_outline(path: Path) -> Outline:
    return _outline(path, structure_of(path))


def read(path: Path, options: LoadOptions, progress: Progress) -> Capture:
    structure = structure_of(path)
    first_frame, stated, _ = _stated_frames(structure.header, structure.parameters)
    if _holds_only_segments(structure):
        capture = read_segments(path, structure, max(stated, 0), progress)
        check_frame_count(path, capture, stated)
    else:
        capture = _read_points(_outline(path, structure), progress)
    capture.rate = _rate(structure)
    capture.units = next(iter(structure.parameters.texts("POINT:UNITS")), None)
    capture.first_frame, capture.is_numbered = first_frame, True
    if capture.rate:
        capture.events = [event for _, event in placed_events(structure, first_frame, capture.rate)]
    if not structure.is_whole:
        capture.warnings.append(f"The parameters of {path.name} are damaged, so names or events may be lost.")
    return capture


def _holds_only_segments(structure: C3dStructure) -> bool:
    return not structure.header.point_count and rotation_count(structure) > 0


def _rate(structure: C3dStructure) -> float | None:
    rate = structure.parameters.number("POINT:RATE") or structure.header.rate
    return plain_rate(rate, 1e-6 * rate) if 0 < rate < np.inf else None


def _outline(path: Path, structure: C3dStructure) -> Outline:
    header, parameters = structure.header, structure.parameters
    if not header.point_count:
        raise _without_positions(path, structure, [])
    if structure.data_start < BLOCK_BYTES or not 0 < abs(header.scale) < np.inf:
        raise MocapError(f"The header of {path.name} is damaged.")
    extent = _extent(header, parameters, path.stat().st_size - structure.data_start)
    check_size(path, extent.stated)

    def sample() -> Array:
        check_size(path, channels=header.point_count)
        rows = range(0, extent.held, extent.held // _SAMPLE_FRAMES + 1)
        with path.open("rb") as file:
            return decode_points(file, structure, rows, extent.frame_bytes, silent, "")

    outputs = model_outputs(_labels(structure), parameters, sample)
    columns = sorted(set(range(header.point_count)) - {output.column for output in outputs})
    if not columns:
        raise _without_positions(path, structure, outputs)
    check_size(path, extent.held, len(columns), 3 * len(outputs))
    return Outline(path, structure, extent, columns, outputs)


def _without_positions(path: Path, structure: C3dStructure, outputs: list[Output]) -> MocapError:
    """Says what the file holds instead."""
    parameters = structure.parameters
    held = []
    if outputs:
        examples = _examples([output.label for output in outputs])
        held.append(f"{len(outputs)} angles, forces or other model outputs ({examples})")
    if (channels := int(parameters.number("ANALOG:USED"))) > 0:
        examples = _examples(parameters.texts("ANALOG:LABELS")[:channels])
        held.append(f"{channels} analog channels" + (f" ({examples})" if examples else ""))
    if rotations := rotation_count(structure):
        held.append(f"{rotations} rotations")
    if (events := int(parameters.number("EVENT:USED"))) > 0:
        held.append(f"{events} events")
    rest = f"only {' and '.join(held)}" if held else "and no analog channels or rotations either"
    return MocapError(f"{path.name} holds no 3D points, {rest}.")


def _examples(labels: list[str]) -> str:
    shown = [label for label in labels if label and label.isprintable()]
    return ", ".join(shown[:3]) + (" and others" if len(shown) > 3 else "")


def _stated_frames(header: Header, parameters: Parameters) -> tuple[int, int, bool]:
    """The first frame, the number of frames, and whether there may be more than the file could count."""
    first = header.first_frame
    start, end = (_long_field(parameters, f"TRIAL:ACTUAL_{name}_FIELD") for name in ("START", "END"))
    long_frames = int(max(parameters.number("POINT:LONG_FRAMES"), parameters.number("POINT:FRAMES")))
    if end > _LAST_HEADER_FRAME and end >= start:
        return start, end - start + 1, False
    if first + long_frames - 1 > _LAST_HEADER_FRAME:
        return first, long_frames, False
    return first, header.last_frame - first + 1, header.last_frame == _LAST_HEADER_FRAME


def _extent(header: Header, parameters: Parameters, data_bytes: int) -> Extent:
    first, stated, overflowed = _stated_frames(header, parameters)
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


def _read_points(outline: Outline, progress: Progress) -> Capture:
    path, structure, extent = outline.path, outline.structure, outline.extent
    with path.open("rb") as file:
        stage = f"Reading {path.name}"
        points = decode_points(file, structure, range(extent.held), extent.frame_bytes, progress, stage)
    stated = extent.stated
    if structure.header.last_frame == _LAST_HEADER_FRAME and stated > _LAST_HEADER_FRAME:
        points = _without_padding(points, extent.frame_bytes)
        stated -= extent.held - len(points)
    labels = _labels(structure)
    capture = Capture(None, points, names=[labels[column] for column in outline.columns])
    if outputs := outline.outputs:
        capture.positions = points.take(outline.columns, axis=1)
        values = points.take([output.column for output in outputs], axis=1)
        capture.channels = values.reshape(len(points), 3 * len(outputs))
        capture.channel_names = [name for output in outputs for name in output.channel_names]
    if guessed := [output.label for output in outputs if not output.is_declared]:
        capture.warnings.append(f"Taken for a model's outputs, and kept as channels: {listed(guessed)}.")
    if rotations := rotation_count(structure):
        capture.warnings.append(f"The points of {path.name} are read, and not its {rotations} rotations.")
    check_frame_count(path, capture, stated)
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


def _long_field(parameters: Parameters, name: str) -> int:
    """A frame number stored as two 16-bit words, the low one first."""
    words = np.nan_to_num(parameters.numbers(name), posinf=0, neginf=0)
    if len(words) == 2:
        return int(words[0]) % 2**16 + (int(words[1]) % 2**16 << 16)
    return int(words[0]) if len(words) == 1 else 0
