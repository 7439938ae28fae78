"""The calls that make a take: its recording from files or an array, or together with its project."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from numpy.typing import ArrayLike

from mocapsum_core.project.opening import Opening, OpenTake, Reader, RecordingMissing
from mocapsum_core.project.places import is_project
from mocapsum_core.project.settings import BodyLayout, LoadOptions
from mocapsum_core.readers.in_memory import named_arrays
from mocapsum_core.readers.loading import read_take, take_of_arrays
from mocapsum_core.recording import Recording
from mocapsum_core.util.progress import Progress, silent

__all__ = ["OpenTake", "Reader", "RecordingMissing", "StrPath", "from_array", "load", "open_take"]

StrPath = str | os.PathLike[str]


def load(
    path: StrPath,
    *more_paths: StrPath,
    rate: float | None = None,
    units: str | None = None,
    up: str | None = None,
    skeleton: StrPath | None = None,
    columns: str | None = None,
    layout: BodyLayout | None = None,
    progress: Progress = silent,
) -> Recording:
    """Read a take's recording.

    Parameters
    ----------
    path, *more_paths
        A file, a folder of frames, a file for each dancer, a video with or without its 2D keypoints, or a
        saved project.
    rate
        Frames a second. This and the keywords below supply or override what the files do not say.
    units
        The files' unit of length, such as "mm", "cm", "m" or "in".
    up
        The axis that points up, such as "+Y" or "+Z".
    skeleton
        The path of an `.asf` file, or the name of a marker set.
    columns
        What the columns of a table without a header hold.
    layout
        Your own dancers and bones, by point name.

    Returns
    -------
    Recording
        Without the take's saved lanes and repairs, which `open_take` brings.

    Raises
    ------
    MocapError
        If the files cannot be read; `MissingOption` if one of the keywords is needed.
    """
    options = LoadOptions(rate, units, up, None if skeleton is None else os.fspath(skeleton), columns, layout)
    paths = [Path(each) for each in (path, *more_paths)]
    if is_project(paths[0]):
        return open_take(*paths, options=options, progress=progress).recording
    return read_take(paths, options, progress)


def from_array(
    positions: ArrayLike,
    rate: float,
    names: Sequence[str] | None = None,
    *,
    kind: Literal["points", "features", "images"] = "points",
    units: str | None = None,
    up: str | None = None,
    skeleton: StrPath | None = None,
) -> Recording:
    """Make the same take that an `.npz` of these arrays gives. The array is copied.

    Parameters
    ----------
    positions : array, nested lists or DataFrame
        (frames, points, 3), or (frames, points, 2) in pixels, with NaN where a point is missing. With
        `names`, a row may also hold one point after another. Of a DataFrame, the columns `NAME_x`, `NAME_y`
        and `NAME_z` are read, and `frame` if it is there, as `to_dataframe` gives them.
    rate : float
        Frames a second.
    names : sequence of str, optional
        One for each point or feature. Bones, sides and dancers are told from them, as in a file.
    kind : {"points", "features", "images"}, default "points"
        Features are (frames, channels), and images are (frames, height, width).
    units, up, skeleton : optional
        As for `load`.

    Returns
    -------
    Recording
        It has no file, and so no project.

    Raises
    ------
    MocapError
        If a file of these arrays could not be read either.
    """
    options = LoadOptions(units=units, up=up, skeleton=None if skeleton is None else os.fspath(skeleton))
    return take_of_arrays(named_arrays(positions, names, kind) | {"rate": rate}, options)


def open_take(
    path: StrPath,
    *more_paths: StrPath,
    options: LoadOptions | None = None,
    progress: Progress = silent,
    reader: Reader = read_take,
) -> OpenTake:
    """Read a take with its saved project, or with an empty one. Nothing is written beside the take.

    Parameters
    ----------
    path, *more_paths
        As for `load`. One dancer's file brings the partners that it was marked with. Files that are given
        with a project say where its recording has moved.
    options
        The keywords of `load`, which override those that the project holds.
    reader
        Reads the files; the window gives one that works in another process.

    Returns
    -------
    OpenTake
        Given to any function as its take, it supplies its repairs, analysed range, counts and lanes.
    """
    paths = [Path(os.path.abspath(each)) for each in (path, *more_paths)]  # noqa: PTH100 (resolve follows links)
    return Opening(options or LoadOptions(), progress, reader).open(paths)
