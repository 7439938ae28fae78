"""From paths to a `Recording`: the one function that reads a take."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import structs

from mocapsum_core.errors import MissingOption, MocapError, NotOneTake
from mocapsum_core.project.own_video import VIDEO_SUFFIXES, is_video
from mocapsum_core.project.places import is_project
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.readers import arrays, video
from mocapsum_core.readers.assembly import check_options, recording_of
from mocapsum_core.readers.formats import FORMATS, TABLE, frame_files, reader_for
from mocapsum_core.readers.joining import join_takes
from mocapsum_core.readers.layout import apply_layout, remembered_layout
from mocapsum_core.readers.video_keypoints import on_video
from mocapsum_core.recording import Recording
from mocapsum_core.util.progress import Progress, in_turn, portion, silent
from mocapsum_core.util.text import open_text

SUFFIXES = (*FORMATS, *VIDEO_SUFFIXES)
"""In lower case. A folder of frames is a take too."""
_PREVIEW_LINES = 20
_PREVIEW_CHARACTERS = 2**17


def read_take(
    paths: Sequence[Path], options: LoadOptions | None = None, progress: Progress = silent
) -> Recording:
    """Read one take: a file, a folder of frames, a file for each dancer, or a video with its keypoints.

    Raises `MocapError`.
    """
    options = options or LoadOptions()
    check_options(options)
    if not paths:
        raise MocapError("No file was given.")
    videos = [path for path in paths if is_video(path)]
    motion = [path for path in paths if path not in videos]
    if not videos:
        return _read_motion(motion, options, progress)
    if len(videos) > 1:
        raise NotOneTake(f"{videos[0].name} and {videos[1].name} are two videos, and a take has only one.")
    film = video.read(videos[0], portion(progress, 0, 0.1 if motion else 1))
    if not motion:
        if options.rate is None or math.isclose(options.rate, film.rate, rel_tol=1e-4):
            return film
        unused = f"{film.name} keeps the times of its own frames, so the rate that was given is not used."
        return replace(film, warnings=(*film.warnings, unused))
    reading = portion(progress, 0.1, 1)
    try:
        keypoints = _read_motion(motion, options, reading)
    except MissingOption as missing:
        if missing.option != "rate":
            raise
        keypoints = _read_motion(motion, structs.replace(options, rate=film.rate), reading)
    return on_video(keypoints, film)


def _read_motion(paths: Sequence[Path], options: LoadOptions, progress: Progress) -> Recording:
    try:
        with np.errstate(all="ignore"):
            takes = [_read_one(path, options, share) for path, share in in_turn(paths, progress)]
        take = join_takes(takes, progress)
    except MemoryError as error:
        raise MocapError(f"There is not enough memory to open {paths[0].name}.") from error
    return _with_layout(take, options)


def take_of_arrays(named: dict[str, Any], options: LoadOptions) -> Recording:
    """The take that an `.npz` of these arrays holds. It has no file."""
    check_options(options)
    name = Path("<array>")
    with np.errstate(all="ignore"):
        take = recording_of(name, arrays.capture_of(name, named, options), options, silent, False)
    return _with_layout(replace(take, sources=()), options)


def _with_layout(take: Recording, options: LoadOptions) -> Recording:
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


def may_hold_keypoints(path: Path) -> bool:
    """By its name. False for a project, and for the formats that are always 3D."""
    return not is_project(path) and path.suffix.lower() not in (".c3d", ".bvh", ".amc", ".trc")


def is_table(path: Path) -> bool:
    """By its name. Only for a table does the `columns` option give the columns roles."""
    return FORMATS.get(path.suffix.lower()) is TABLE


def preview(path: Path, width: int = 300) -> str:
    """The first lines of a text file, or the first names in a folder of frames. Empty for anything else."""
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
    return recording_of(path, capture, options, portion(progress, 0.9, 1), is_table(path))
