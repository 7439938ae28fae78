"""The table of the formats that hold motion."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from mocapsum_core.errors import MocapError
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.readers import (
    amc,
    arrays,
    bvh,
    c3d,
    gltf,
    hdf5,
    images,
    mvnx,
    openpose,
    opensim,
    tables,
    trc,
)
from mocapsum_core.readers.capture import Capture
from mocapsum_core.readers.file_checks import check_has_content
from mocapsum_core.readers.unread import what_to_open_instead
from mocapsum_core.util.progress import Progress

Reader = Callable[[Path, LoadOptions, Progress], Capture]


@dataclass(frozen=True)
class Format:
    read: Reader
    is_text: bool = False
    holds_motion: Callable[[Path], bool] = lambda path: True
    """A cheap look inside, for a suffix that other things have too."""
    files_beside: Callable[[Path], list[Path]] = lambda path: []
    """Those that the file names and cannot be read without, in its folder or below."""


TABLE = Format(tables.read, is_text=True, holds_motion=tables.holds_motion)
_OPENSIM = Format(opensim.read, is_text=True, holds_motion=opensim.holds_motion)
_HDF5 = Format(hdf5.read, holds_motion=hdf5.holds_motion)
_GLTF = Format(gltf.read, holds_motion=gltf.holds_motion, files_beside=gltf.files_beside)
FORMATS = {
    ".c3d": Format(c3d.read),
    ".bvh": Format(bvh.read, is_text=True),
    ".amc": Format(amc.read, is_text=True),
    ".trc": Format(trc.read, is_text=True),
    ".csv": TABLE,
    ".tsv": TABLE,
    ".txt": TABLE,
    ".npz": Format(arrays.read, holds_motion=arrays.holds_motion),
    ".npy": Format(arrays.read_joints, holds_motion=arrays.holds_joints),
    ".h5": _HDF5,
    ".hdf5": _HDF5,
    ".mot": _OPENSIM,
    ".sto": _OPENSIM,
    ".mvnx": Format(mvnx.read, is_text=True),
    ".gltf": _GLTF,
    ".glb": _GLTF,
}
"""By suffix, in lower case."""


def frame_files(folder: Path) -> list[Path]:
    """The files of a folder that is one take, with a file for each frame."""
    return openpose.frames_in(folder) or images.pictures_in(folder)


def reader_for(path: Path) -> Reader:
    """Raises `MocapError` for what cannot be read, with what to open instead."""
    suffix = path.suffix.lower()
    if path.is_dir():
        return openpose.read if openpose.frames_in(path) else images.read
    check_has_content(path)
    if suffix == ".json" and openpose.is_frame(path):
        raise MocapError(f"{path.name} is one frame of keypoints: open the folder that holds all the frames.")
    if advice := what_to_open_instead(path):
        raise MocapError(advice)
    if suffix in images.IMAGE_SUFFIXES:
        raise MocapError(f"{path.name} is one picture: open the folder that holds all the frames.")
    if suffix not in FORMATS:
        raise MocapError(f"{path.name} is not a kind of file that can be read: {', '.join(FORMATS)}.")
    return FORMATS[suffix].read
