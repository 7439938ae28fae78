"""NumPy `.npz` archives. Sizes are checked before anything is unpacked, and nothing is unpickled."""

import math
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy

from mocapsum_core.errors import MocapError
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.readers.capture import MAX_FRAME_NUMBER, Capture, check_growth, check_size, number_frames
from mocapsum_core.util.archives import DAMAGE
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks, silent

KINDS = {
    "positions": "(frames, points, 2 or 3)",
    "features": "(frames, channels)",
    "images": "(frames, height, width)",
}
_MAX_DETAIL = 2**20
_BLOCK = 2**23


def holds_motion(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return _kind(archive) is not None
    except DAMAGE:
        return True  # a damaged take is to be reported, not passed over


def read(path: Path, options: LoadOptions, progress: Progress) -> Capture:
    try:
        with zipfile.ZipFile(path) as archive:
            return _capture(path, archive, progress)
    except DAMAGE as error:
        raise MocapError(f"{path.name} is not a whole .npz archive of plain arrays.") from error


def _kind(archive: zipfile.ZipFile) -> str | None:
    return next((kind for kind in KINDS if f"{kind}.npy" in archive.namelist()), None)


def _capture(path: Path, archive: zipfile.ZipFile, progress: Progress) -> Capture:
    kind = _kind(archive)
    if kind is None:
        raise MocapError(f"{path.name} holds no array called positions, features or images.")

    def detail(name: str) -> list[Any]:
        if f"{name}.npy" not in archive.namelist():
            return []
        return list(_array(path, archive, name).ravel().tolist())

    def number(name: str) -> float | None:
        found = detail(name)
        if found and (len(found) > 1 or not isinstance(found[0], int | float) or not math.isfinite(found[0])):
            raise MocapError(f"The {name} in {path.name} is not one number.")
        return float(found[0]) if found else None

    def texts(name: str) -> list[str]:
        found = detail(name)
        return [each.decode(errors="replace") if isinstance(each, bytes) else str(each) for each in found]

    values = _array(path, archive, kind, progress)
    # Pose estimators write (0, 0) for a keypoint that they did not find.
    are_keypoints = kind == "positions" and values.shape[2] == 2
    capture = Capture(number("rate"), names=texts("names"), zeros_are_gaps=are_keypoints)
    if kind != "images":
        values = values.astype(np.float32, copy=False)
        if capture.names and len(capture.names) != values.shape[1]:
            raise MocapError(f"{path.name} has {len(capture.names)} names for {values.shape[1]} {kind}.")
        word = "Point" if kind == "positions" else "channel"
        capture.names = capture.names or [f"{word}{column + 1}" for column in range(values.shape[1])]
    setattr(capture, kind, np.ascontiguousarray(values))
    capture.up = next(iter(texts("up_axis")), None)
    capture.first_frame = int(np.clip(number("first_frame") or 0, -MAX_FRAME_NUMBER, MAX_FRAME_NUMBER))
    if "frames.npy" in archive.namelist():
        frames = _array(path, archive, "frames")
        if frames.shape == (len(values),):
            number_frames(path, capture, frames.astype(float))
    return capture


def _array(path: Path, archive: zipfile.ZipFile, name: str, progress: Progress = silent) -> Array:
    entry = archive.getinfo(f"{name}.npy")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise MocapError(f"{path.name} is packed in a way that NumPy does not write.")
    with archive.open(entry) as stream:
        is_first_version = npy.read_magic(stream) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
        shape, fortran, dtype = read_header(stream)
        _check(path, name, shape, dtype)
        size = math.prod(shape) * dtype.itemsize
        check_growth(path, math.prod(shape), dtype.itemsize if name == "images" else max(dtype.itemsize, 4))
        content = np.empty(size, np.uint8)
        for part in blocks(size, progress, f"Reading {path.name}", _BLOCK):
            block = content[part]
            block[:] = np.frombuffer(stream.read(len(block)), np.uint8, len(block))
    return content.view(dtype).reshape(shape, order="F" if fortran else "C")


def _check(path: Path, name: str, shape: tuple[int, ...], dtype: np.dtype[np.generic]) -> None:
    if dtype.kind not in ("biuf" if name in (*KINDS, "frames") else "biufUS"):
        raise MocapError(f"The {name} in {path.name} are not plain numbers or text.")
    if name not in KINDS:
        if name != "frames" and math.prod(shape) * max(dtype.itemsize, 1) > _MAX_DETAIL:
            raise MocapError(f"The {name} in {path.name} take more than the limit of 1 MB.")
        return
    dimensions = KINDS[name].count(",") + 1
    if len(shape) != dimensions or (name == "positions" and shape[2] not in (2, 3)) or 0 in shape:
        raise MocapError(f"The {name} in {path.name} have the shape {shape}, not {KINDS[name]}.")
    points = shape[1] if name == "positions" else 0
    channels = shape[1] if name == "features" else 0
    check_size(path, shape[0], points, channels)
