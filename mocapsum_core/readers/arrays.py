"""NumPy's `.npy` arrays and `.npz` archives. Sizes are checked before unpacking, and nothing is unpickled."""

import io
import math
import zipfile
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.lib import format as npy

from mocapsum_core.errors import MocapError
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.readers import joint_arrays
from mocapsum_core.readers.capture import MAX_FRAME_NUMBER, Capture, check_growth, check_size, number_frames
from mocapsum_core.readers.joint_orders import best_order, orders_of
from mocapsum_core.util.archives import DAMAGE
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks, silent

KINDS = {
    "positions": joint_arrays.SHAPES,
    "features": "(frames, channels)",
    "images": "(frames, height, width)",
}
_JOINTS = (
    "joints", "joints3d", "joints_3d", "keypoints3d", "keypoints_3d", "keypoints", "keypoints2d",
    "keypoints_2d", "joints2d", "joints_2d", "reconstruction",
)  # fmt: skip
"""What other tools call their positions."""
_CONFIDENCES = ("confidence", "confidences", "scores", "keypoint_scores")
_RATES = ("rate", "fps", "frame_rate", "mocap_framerate", "mocap_frame_rate")
_SMPL_PARAMETERS = {"betas", "trans", "transl", "body_pose", "pose_body", "smpl_poses", "global_orient"}
_USUAL_JOINTS = range(5, 200)
"""An array in a folder with fewer or more is likelier something else, such as a picture."""
_MAX_DETAIL = 2**20
_BLOCK = 2**23


class _Header(NamedTuple):
    shape: tuple[int, ...]
    is_fortran: bool
    dtype: np.dtype[Any]


def holds_motion(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            arrays = _Archive(path, archive)
            joints = arrays.first(*_JOINTS)
            # A saved auto-encoder has the names of its joints under that name.
            return bool(arrays.first(*KINDS) or (joints and joint_arrays.is_joints(arrays.shape(joints))))
    except DAMAGE:
        return True  # a damaged take is to be reported, not passed over


def holds_joints(path: Path) -> bool:
    """For an `.npy` file."""
    try:
        with path.open("rb") as stream:
            shape, _, dtype = _header(stream)
    except DAMAGE:
        return False
    is_numbers = dtype.kind in "if" and dtype.itemsize > 1
    return is_numbers and joint_arrays.is_joints(shape) and shape[-2] in _USUAL_JOINTS


def read(path: Path, options: LoadOptions, progress: Progress) -> Capture:
    try:
        with zipfile.ZipFile(path) as archive:
            return _capture(_Archive(path, archive), options, progress)
    except DAMAGE as error:
        raise MocapError(f"{path.name} is not a whole .npz archive of plain arrays.") from error


def capture_of(name: Path, arrays: dict[str, Any], options: LoadOptions) -> Capture:
    """Arrays in memory. They go through an archive, so that they are checked and read exactly as a file's."""
    packed = io.BytesIO()
    np.savez(packed, allow_pickle=False, **arrays)
    with zipfile.ZipFile(packed) as archive:
        return _capture(_Archive(name, archive), options, silent)


def read_joints(path: Path, options: LoadOptions, progress: Progress) -> Capture:
    """An `.npy` file."""
    try:
        with path.open("rb") as stream:
            header = _header(stream)
            if header.dtype.kind not in "iuf":
                raise MocapError(
                    f"{path.name} holds objects or text, which are not read: "
                    "save the joints alone, as an array of numbers (frames, joints, 3)."
                )
            is_table = len(header.shape) == 2
            _check(path, "features" if is_table else "positions", header)
            values = _values(path, stream, header, progress)
    except DAMAGE as error:
        raise MocapError(f"{path.name} is not a whole .npy array.") from error
    if is_table and options.columns == "features":
        return _features(path, values, [])
    values, notes = joint_arrays.in_body_order(path, values, options)
    capture = joint_arrays.capture_of(
        path, _as_joints(path, values) if is_table else values, options, progress
    )
    capture.warnings += notes
    return capture


class _Archive:
    def __init__(self, path: Path, archive: zipfile.ZipFile) -> None:
        self.path = path
        self.names = {name.removesuffix(".npy") for name in archive.namelist() if name.endswith(".npy")}
        self._archive = archive

    def first(self, *names: str) -> str | None:
        return next((name for name in names if name in self.names), None)

    def shape(self, name: str) -> tuple[int, ...]:
        with self._archive.open(f"{name}.npy") as stream:
            return _header(stream).shape

    def array(self, name: str, role: str, progress: Progress = silent) -> Array:
        """`role` is one of the `KINDS`, "numbers" for one or more to a frame, or "detail"."""
        entry = self._archive.getinfo(f"{name}.npy")
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise MocapError(f"{self.path.name} is packed in a way that NumPy does not write.")
        with self._archive.open(entry) as stream:
            header = _header(stream)
            if header.dtype.kind not in ("biufUS" if role == "detail" else "biuf"):
                raise MocapError(f"The {name} in {self.path.name} are not plain numbers or text.")
            if role == "detail" and math.prod(header.shape) * max(header.dtype.itemsize, 1) > _MAX_DETAIL:
                raise MocapError(f"The {name} in {self.path.name} take more than the limit of 1 MB.")
            if role in KINDS:
                _check(self.path, role, header)
            return _values(self.path, stream, header, progress, stays_small=role == "images")

    def number(self, *names: str) -> float | None:
        found = self._detail(name := self.first(*names))
        if found and (len(found) > 1 or not isinstance(found[0], int | float) or not math.isfinite(found[0])):
            raise MocapError(f"The {name} in {self.path.name} is not one number.")
        return float(found[0]) if found else None

    def texts(self, *names: str) -> list[str]:
        found = self._detail(self.first(*names))
        return [each.decode(errors="replace") if isinstance(each, bytes) else str(each) for each in found]

    def _detail(self, name: str | None) -> list[Any]:
        return list(self.array(name, "detail").ravel().tolist()) if name else []


def _capture(archive: _Archive, options: LoadOptions, progress: Progress) -> Capture:
    path = archive.path
    name = archive.first(*KINDS, *_JOINTS)
    if name is None and archive.names & _SMPL_PARAMETERS:
        raise MocapError(
            f"{path.name} holds SMPL parameters but no joints: run the body model on them, "
            "and save its joints as an .npy array (frames, joints, 3)."
        )
    if name is None:
        raise MocapError(
            f"{path.name} holds no array called positions, joints, keypoints, features or images."
        )
    values = archive.array(name, name if name in KINDS else "positions", progress)
    if name == "images":
        capture = Capture(None, images=np.ascontiguousarray(values))
    elif name == "features":
        capture = _features(path, values, archive.texts("names"))
    else:
        values, notes = joint_arrays.in_body_order(path, values, options)
        names = archive.texts("names") if name == "positions" else archive.texts("names", "joint_names")
        if name == "positions" and values.ndim == 3 and values.shape[2] < 4 and not names:
            # Projects refer to these points by number, so only --skeleton renames them.
            names = joint_arrays.numbered(values.shape[1])
        capture = joint_arrays.capture_of(path, values, options, progress, names, _confidence(archive))
        capture.warnings += notes
    capture.rate = archive.number(*_RATES)
    capture.up = next(iter(archive.texts("up_axis")), None)
    first_frame = archive.number("first_frame")
    capture.first_frame = int(np.clip(first_frame or 0, -MAX_FRAME_NUMBER, MAX_FRAME_NUMBER))
    capture.is_numbered = first_frame is not None
    if "frames" in archive.names:
        frames = archive.array("frames", "numbers")
        if frames.shape == (len(capture),):
            number_frames(path, capture, frames.astype(float))
    return capture


def _confidence(archive: _Archive) -> Array | None:
    """Empty if what has that name cannot be read as numbers: a jury's scores must not refuse the take."""
    name = archive.first(*_CONFIDENCES)
    try:
        return archive.array(name, "numbers") if name else None
    except MocapError:
        return np.empty(0)


def _features(path: Path, values: Array, names: list[str]) -> Capture:
    if names and len(names) != values.shape[1]:
        raise MocapError(f"{path.name} has {len(names)} names for {values.shape[1]} features.")
    names = names or [f"channel{column + 1}" for column in range(values.shape[1])]
    return Capture(None, features=np.ascontiguousarray(values, np.float32), names=names)


def _as_joints(path: Path, rows: Array) -> Array:
    """Rows of one joint after another, if they make a known skeleton."""
    for width in (3, 2, 4):
        if rows.shape[1] % width == 0 and orders_of(rows.shape[1] // width):
            joints = rows.reshape(len(rows), -1, width)
            if best_order(joints[..., :3]):
                return joints
    raise MocapError(
        f"{path.name} has the shape {rows.shape}, and its rows are not the joints of a known skeleton: "
        "save positions as (frames, joints, 3), or give --columns features."
    )


def _header(stream: IO[bytes]) -> _Header:
    is_first_version = npy.read_magic(stream) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    return _Header(*read_header(stream))


def _values(
    path: Path, stream: IO[bytes], header: _Header, progress: Progress, stays_small: bool = False
) -> Array:
    """Unless it `stays_small`, a number will take at least four bytes."""
    count, size = math.prod(header.shape), header.dtype.itemsize
    check_growth(path, count, size if stays_small else max(size, 4))
    content = np.empty(count * size, np.uint8)
    for part in blocks(len(content), progress, f"Reading {path.name}", _BLOCK):
        block = content[part]
        block[:] = np.frombuffer(stream.read(len(block)), np.uint8, len(block))
    return content.view(header.dtype).reshape(header.shape, order="F" if header.is_fortran else "C")


def _check(path: Path, kind: str, header: _Header) -> None:
    shape = header.shape
    dimensions = 2 if kind == "features" else 3
    if not (
        joint_arrays.is_joints(shape) if kind == "positions" else len(shape) == dimensions and all(shape)
    ):
        raise MocapError(f"The {kind} in {path.name} have the shape {shape}, not {KINDS[kind]}.")
    if kind == "positions":
        joint_arrays.check_shape(path, shape)
    else:
        check_size(path, shape[0], channels=shape[1] if kind == "features" else 0)
