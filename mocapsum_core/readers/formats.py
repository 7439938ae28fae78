"""The table of the formats that hold motion."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from mocapsum_core.errors import MocapError
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.readers import amc, arrays, bvh, c3d, images, tables, trc
from mocapsum_core.readers.capture import Capture
from mocapsum_core.util.progress import Progress

Reader = Callable[[Path, LoadOptions, Progress], Capture]


@dataclass(frozen=True)
class Format:
    read: Reader
    is_text: bool = False
    holds_motion: Callable[[Path], bool] = lambda path: True
    """A cheap look inside, for a suffix that other things have too."""


TABLE = Format(tables.read, is_text=True, holds_motion=tables.holds_motion)
FORMATS = {
    ".c3d": Format(c3d.read),
    ".bvh": Format(bvh.read, is_text=True),
    ".amc": Format(amc.read, is_text=True),
    ".trc": Format(trc.read, is_text=True),
    ".csv": TABLE,
    ".tsv": TABLE,
    ".txt": TABLE,
    ".npz": Format(arrays.read, holds_motion=arrays.holds_motion),
}
"""By suffix, in lower case."""


def frame_files(folder: Path) -> list[Path]:
    """The files of a folder that is one take, with a file for each frame."""
    return images.pictures_in(folder)


def reader_for(path: Path) -> Reader:
    """Raises `MocapError` for what cannot be read, with what to open instead."""
    suffix = path.suffix.lower()
    if path.is_dir():
        return images.read
    if not path.is_file():
        raise MocapError(f"There is no file {path}.")
    if suffix == ".asf":
        raise MocapError(f"{path.name} is only a skeleton: open the .amc file that moves it.")
    if suffix in images.IMAGE_SUFFIXES:
        raise MocapError(f"{path.name} is one picture: open the folder that holds all the frames.")
    if suffix not in FORMATS:
        raise MocapError(f"{path.name} is not a kind of file that can be read: {', '.join(FORMATS)}.")
    if not path.stat().st_size:
        raise MocapError(f"{path.name} is empty.")
    return FORMATS[suffix].read
