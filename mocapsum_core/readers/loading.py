"""From paths to a `Recording`: the one function that reads a take."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.readers.assembly import check_options, recording_of
from mocapsum_core.readers.formats import FORMATS, TABLE, frame_files, reader_for
from mocapsum_core.readers.joining import join_takes
from mocapsum_core.readers.layout import apply_layout, remembered_layout
from mocapsum_core.recording import Recording
from mocapsum_core.util.progress import Progress, in_turn, portion, silent
from mocapsum_core.util.text import open_text

SUFFIXES = tuple(FORMATS)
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
    known = FORMATS.get(path.suffix.lower())
    try:
        if path.name.startswith("."):
            return False
        if path.is_dir():
            return len(frame_files(path)) > 1 and not any(map(_is_take_file, path.iterdir()))
        return known is not None and path.is_file() and known.holds_motion(path)
    except (OSError, MocapError):
        return False


def is_table(path: Path) -> bool:
    """By its name. Only for a table does the `columns` option mean anything."""
    return FORMATS.get(path.suffix.lower()) is TABLE


def preview(path: Path, width: int = 300) -> str:
    """The first lines of a text file, or the first names in a folder of pictures. Empty for anything else."""
    try:
        if path.is_dir():
            return "\n".join(picture.name for picture in frame_files(path)[:_PREVIEW_LINES])
        known = FORMATS.get(path.suffix.lower())
        if not (known and known.is_text and path.is_file()):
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
        capture = reader_for(path)(path, options, portion(progress, 0, 0.9))
    except OSError as error:
        raise MocapError(f"Cannot read {path}: {error.strerror or error}.") from error
    return recording_of(path, capture, options, portion(progress, 0.9, 1))
