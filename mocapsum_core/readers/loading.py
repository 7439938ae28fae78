"""From paths to a `Recording`: the table of formats, and the one function that reads a take."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.readers import amc, arrays, bvh, c3d, images, tables, trc
from mocapsum_core.readers.assembly import check_options, recording_of
from mocapsum_core.readers.capture import Capture
from mocapsum_core.readers.joining import join_takes
from mocapsum_core.readers.layout import apply_layout, remembered_layout
from mocapsum_core.recording import Recording
from mocapsum_core.util.progress import Progress, in_turn, portion, silent
from mocapsum_core.util.text import open_text

Reader = Callable[[Path, LoadOptions, Progress], Capture]

_TEXT_READERS: dict[str, Reader] = {
    ".bvh": bvh.read,
    ".amc": amc.read,
    ".trc": trc.read,
    ".csv": tables.read,
    ".tsv": tables.read,
    ".txt": tables.read,
}
_READERS: dict[str, Reader] = {".c3d": c3d.read, **_TEXT_READERS, ".npz": arrays.read}
SUFFIXES = tuple(_READERS)
"""In lower case. A folder of pictures is a take too."""
_PREVIEW_LINES = 20
_PREVIEW_CHARACTERS = 2**17


def read_take(
    paths: Sequence[Path], options: LoadOptions | None = None, progress: Progress = silent
) -> Recording:
    """Read one take: a file, a folder of pictures, or a file for each dancer. Raises `MocapError`."""
    options = options or LoadOptions()
    check_options(options)
    if not paths:
        raise MocapError("No file was given.")
    try:
        with np.errstate(all="ignore"):
            takes = [_read_one(path, options, share) for path, share in in_turn(paths, progress)]
        take = join_takes(takes, progress)
    except MemoryError as error:
        raise MocapError(f"There is not enough memory to open {paths[0].name}.") from error
    layout = options.layout or remembered_layout(take.point_names)
    return apply_layout(take, layout) if layout else take


def looks_like_take(path: Path) -> bool:
    """Cheap. False for skeletons, annotation tables, saved models, media, projects and hidden files."""
    reader = _READERS.get(path.suffix.lower())
    try:
        if path.name.startswith("."):
            return False
        if path.is_dir():
            return len(images.pictures_in(path)) > 1 and not any(map(_is_take_file, path.iterdir()))
        if reader is None or not path.is_file():
            return False
        if reader is tables.read:
            return tables.holds_motion(path)
        return reader is not arrays.read or arrays.holds_motion(path)
    except (OSError, MocapError):
        return False


def is_table(path: Path) -> bool:
    """By its name. Only for a table does the `columns` option mean anything."""
    return _READERS.get(path.suffix.lower()) is tables.read


def preview(path: Path, width: int = 300) -> str:
    """The first lines of a text file, or the first names in a folder of pictures. Empty for anything else."""
    try:
        if path.is_dir():
            return "\n".join(picture.name for picture in images.pictures_in(path)[:_PREVIEW_LINES])
        if path.suffix.lower() not in _TEXT_READERS or not path.is_file():
            return ""
        with open_text(path) as handle:
            start = handle.read(_PREVIEW_CHARACTERS)
    except (OSError, MocapError):
        return ""
    return "\n".join(line[:width] for line in start.splitlines()[:_PREVIEW_LINES])


def _is_take_file(path: Path) -> bool:
    return path.is_file() and looks_like_take(path)


def _read_one(path: Path, options: LoadOptions, progress: Progress) -> Recording:
    try:
        capture = _reader_for(path)(path, options, portion(progress, 0, 0.9))
    except OSError as error:
        raise MocapError(f"Cannot read {path}: {error.strerror or error}.") from error
    return recording_of(path, capture, options, portion(progress, 0.9, 1))


def _reader_for(path: Path) -> Reader:
    suffix = path.suffix.lower()
    if path.is_dir():
        return images.read
    if not path.is_file():
        raise MocapError(f"There is no file {path}.")
    if suffix == ".asf":
        raise MocapError(f"{path.name} is only a skeleton: open the .amc file that moves it.")
    if suffix in images.IMAGE_SUFFIXES:
        raise MocapError(f"{path.name} is one picture: open the folder that holds all the frames.")
    if suffix not in _READERS:
        raise MocapError(f"{path.name} is not a kind of file that can be read: {', '.join(SUFFIXES)}.")
    if not path.stat().st_size:
        raise MocapError(f"{path.name} is empty.")
    return _READERS[suffix]
