"""The HDF5 exports of DeepLabCut and SLEAP. Nothing is unpickled, and no link to another file is followed."""

import json
import math
import pickletools
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.readers.capture import MAX_CHANNELS, Capture, check_growth, check_size, number_frames
from mocapsum_core.readers.keypoints import drop_doubtful
from mocapsum_core.readers.people import side_by_side
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks

_SLEAP_AXES = ["track", "xy", "node", "frame"]
_OUR_AXES = ["frame", "track", "node", "xy"]
_MAX_GROUPS = 20
_BLOCK_BYTES = 2**23
_Title = tuple[str, ...]
"""Of a DeepLabCut column: the scorer, perhaps the individual, the body part and the coordinate."""


def holds_motion(path: Path) -> bool:
    with _opened(path) as file:
        return _is_sleap(file) or _deeplabcut_table(file) is not None


def read(path: Path, options: LoadOptions, progress: Progress) -> Capture:
    with _opened(path) as file:
        if _is_sleap(file):
            return _sleap(path, file, progress)
        if table := _deeplabcut_table(file):
            return _deeplabcut(path, *table, progress)
    raise MocapError(
        f"{path.name} holds neither DeepLabCut's tracks nor a SLEAP analysis: export its keypoints as CSV."
    )


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import h5py

    try:
        with h5py.File(path, "r", locking=False) as file:
            yield file
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RuntimeError) as error:
        raise MocapError(
            f"{path.name} is damaged, or stored in a way that cannot be read safely: export it as CSV."
        ) from error


def _member(group: Any, name: str) -> Any:
    """None if it is absent, or kept anywhere but in this file."""
    import h5py

    if not isinstance(group, h5py.Group) or not isinstance(group.get(name, getlink=True), h5py.HardLink):
        return None
    member = group[name]
    return None if isinstance(member, h5py.Dataset) and (member.external or member.is_virtual) else member


def _array(path: Path, dataset: Any, progress: Progress) -> Array:
    check_growth(path, math.prod(dataset.shape), max(dataset.dtype.itemsize, 4))
    values = np.empty(dataset.shape, dataset.dtype)
    # Whole chunks at a time, or each would be unpacked again and again.
    chunk = dataset.chunks[0] if dataset.chunks else 1
    step = chunk * max(_BLOCK_BYTES // max(values[:chunk].nbytes, 1), 1)
    for rows in blocks(len(values), progress, f"Reading {path.name}", step):
        values[rows] = dataset[rows]
    return values


def _texts(dataset: Any) -> list[str]:
    if dataset is None or dataset.dtype.kind not in "SO":
        return []
    if dataset.ndim != 1 or len(dataset) > MAX_CHANNELS or dataset.dtype.itemsize > 1000:
        raise ValueError("not a list of names")
    return [each.decode(errors="replace") for each in dataset[()]]


def _is_sleap(file: Any) -> bool:
    return _member(file, "tracks") is not None and _member(file, "node_names") is not None


def _sleap(path: Path, file: Any, progress: Progress) -> Capture:
    names = _texts(_member(file, "node_names"))
    tracks = _member(file, "tracks")
    is_transposed = file.attrs.get("transpose", True)
    usual = _SLEAP_AXES if is_transposed else _SLEAP_AXES[::-1]
    axes = json.loads(tracks.attrs["dims"]) if "dims" in tracks.attrs else usual
    sizes = dict(zip(axes, tracks.shape, strict=True))
    if sizes["node"] != len(names) or sizes["xy"] not in (2, 3) or 0 in tracks.shape:
        raise MocapError(f"The tracks in {path.name} are {tracks.shape}, not those of {len(names)} nodes.")
    check_size(path, sizes["frame"], len(names))
    people = _array(path, tracks, progress).transpose([axes.index(axis) for axis in _OUR_AXES])
    people = np.ascontiguousarray(people, np.float32)
    warnings = []
    if (scores := _member(file, "point_scores")) is not None:
        axes = [axis for axis in axes if axis != "xy"]
        confidence = _array(path, scores, progress).transpose([axes.index(axis) for axis in _OUR_AXES[:3]])
        warnings = drop_doubtful(people.reshape(-1, *people.shape[2:]), confidence.reshape(-1, len(names)))
    titles = _texts(_member(file, "track_names"))
    capture = side_by_side(path, people, names, titles if len(titles) == sizes["track"] else ())
    capture.warnings += warnings
    return capture


def _deeplabcut_table(file: Any) -> tuple[Any, list[list[_Title]]] | None:
    """The group in which pandas stored the tracks, and the titles of each of its blocks of columns."""
    for name in list(file)[:_MAX_GROUPS]:
        group = _member(file, name)
        if group is None or "pandas_type" not in group.attrs:
            continue
        table = _member(group, "table")
        titles = list(_fixed_titles(group) if table is None else _table_titles(table))
        coordinates = {title[-1] for block in titles for title in block if len(title) in (3, 4)}
        # Frames labelled by hand have no likelihood, and are not a run of moments.
        if {"x", "y"} <= coordinates and coordinates & {"likelihood", "z"}:
            return group, titles
    return None


def _table_titles(table: Any) -> Iterator[list[_Title]]:
    for field in table.dtype.names[1:]:
        yield _tuples_of_text(bytes(table.attrs[f"{field}_kind"]))


def _tuples_of_text(pickled: bytes) -> list[_Title]:
    """pandas pickles a table's titles. They are picked out of that pickle's listing, and it is not run."""
    titles: list[_Title] = []
    words: list[str] = []
    remembered: dict[Any, str] = {}
    previous = ""
    for operation, argument, _ in pickletools.genops(pickled):
        if operation.name in ("UNICODE", "STRING"):
            words.append(str(argument))
        elif operation.name == "GET":
            words.append(remembered[argument])
        elif operation.name == "PUT" and previous in ("UNICODE", "STRING"):
            remembered[argument] = words[-1]
        elif operation.name == "TUPLE":
            titles.append(tuple(words))
            words = []
        elif operation.name not in ("MARK", "LIST", "PUT", "APPEND", "STOP"):
            raise ValueError("the titles are not plain text")
        previous = operation.name
    return titles


def _fixed_titles(group: Any) -> Iterator[list[_Title]]:
    block = 0
    while (count := group.attrs.get(f"block{block}_items_nlevels")) in (3, 4):
        levels = []
        for level in range(count):
            words = _texts(_member(group, f"block{block}_items_level{level}"))
            codes = _member(group, f"block{block}_items_label{level}")[: MAX_CHANNELS + 1]
            levels.append([words[code] for code in codes])
        yield list(zip(*levels, strict=True))
        block += 1


def _deeplabcut(path: Path, group: Any, titles: list[list[_Title]], progress: Progress) -> Capture:
    check_size(path, channels=sum(map(len, titles)))
    if (table := _member(group, "table")) is not None:
        rows = _array(path, table, progress)
        frames, *parts = (rows[field] for field in table.dtype.names)
    else:
        frames = _array(path, _member(group, "axis1"), progress)
        parts = [_array(path, _member(group, f"block{part}_values"), progress) for part in range(len(titles))]
    points: dict[str, dict[str, Array]] = {}
    for block, part in zip(titles, parts, strict=True):
        for title, column in zip(block, part.reshape(len(frames), len(block)).T, strict=True):
            points.setdefault(":".join(title[1:-1]), {})[title[-1]] = column
    check_size(path, len(frames), len(points))
    axes = "xyz" if all("z" in columns for columns in points.values()) else "xy"
    positions = np.empty((len(frames), len(points), len(axes)), np.float32)
    confidence = np.empty(positions.shape[:2], np.float32)
    for point, columns in enumerate(points.values()):
        positions[:, point] = np.stack([columns[axis] for axis in axes], axis=1)
        confidence[:, point] = columns.get("likelihood", np.nan)
    capture = Capture(None, positions, names=list(points), warnings=drop_doubtful(positions, confidence))
    if frames.dtype.kind in "iu":
        number_frames(path, capture, frames.astype(float))
    return capture
