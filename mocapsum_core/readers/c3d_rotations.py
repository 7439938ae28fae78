"""The ROTATION block of a C3D file, in which Theia3D stores a 4 × 4 matrix for each segment of the body."""

import contextlib
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mocapsum_core.body.names import listed
from mocapsum_core.errors import MocapError
from mocapsum_core.readers.c3d_structure import BLOCK_BYTES, FLOAT, MAX_WORD, C3dStructure
from mocapsum_core.readers.capture import Capture, check_size
from mocapsum_core.readers.child import ChildFailed, run_in_child
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress

MAX_MEGABYTES = 200
"""About an hour of Theia's 20 segments at 40 Hz. ezc3d takes up to 26 times a file's size in memory."""
_LEAST_MEGABYTES, _MEGABYTES_FOR_EACH = 400, 30
_LEAST_SECONDS = 10
_ROTATION_BYTES = 17 * FLOAT
"""A matrix and its reliability."""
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
    samples_in_frame = max(int(structure.parameters.number("ROTATION:RATIO")), 1)
    start = ((int(structure.parameters.number("ROTATION:DATA_START")) & MAX_WORD) - 1) * BLOCK_BYTES
    held = max(path.stat().st_size - start, 0) // (samples_in_frame * count * _ROTATION_BYTES)
    if held < stated_frames:
        raise MocapError(f"{path.name} is cut short: it holds {held:,} of its {stated_frames:,} frames.")
    origins = _origins(path, progress)[::samples_in_frame]
    if origins.shape[1] != count:
        raise MocapError(f"{path.name} does not hold the {count} rotations that it names, so it is damaged.")
    note = f"{path.name} holds the rotations of segments, so each point is the origin of a segment."
    if dropped := [label for column, label in enumerate(labels) if column not in kept]:
        note += f" The room's own axes are left out: {listed(dropped)}."
    if names != labels:
        note += " “_4X4” is left off the names."
    return Capture(
        None, origins.take(kept, axis=1), names=[names[column] for column in kept], warnings=[note]
    )


def _origins(path: Path, progress: Progress) -> Array:
    """(samples, segments, 3), from ezc3d in a child process whose time and memory are capped."""
    megabytes = path.stat().st_size // 2**20
    if megabytes > MAX_MEGABYTES:
        raise MocapError(
            f"{path.name} holds {megabytes:,} MB of rotations, more than the limit of {MAX_MEGABYTES}."
        )
    try:
        with _under_ascii_name(path) as readable:
            return run_in_child(
                _decode,
                readable,
                progress=progress,
                stage=f"Reading {path.name}",
                seconds=_LEAST_SECONDS + megabytes,
                memory=(_LEAST_MEGABYTES + _MEGABYTES_FOR_EACH * megabytes) * 2**20,
            )
    except ChildFailed as failure:
        raise MocapError(f"The rotations of {path.name} are damaged, and cannot be read.") from failure


def _decode(path: Path, progress: Progress) -> Array:
    """On a damaged file, ezc3d may crash, hang or take gigabytes."""
    import ezc3d

    # On Windows it opens no path outside ASCII, so it is given only the name.
    with contextlib.chdir(path.parent):
        matrices = ezc3d.c3d(path.name)["data"]["rotations"]
    return np.ascontiguousarray(matrices[:3, 3].T, np.float32)


@contextlib.contextmanager
def _under_ascii_name(path: Path) -> Iterator[Path]:
    """The file, or a copy of it."""
    if path.name.isascii():
        yield path.absolute()
        return
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield shutil.copyfile(path, Path(folder) / "take.c3d")
