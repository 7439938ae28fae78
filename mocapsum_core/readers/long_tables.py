"""Tables with several rows for each frame: one for each point, each person, or both."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mocapsum_core.errors import MissingOption
from mocapsum_core.readers.capture import check_growth, check_size
from mocapsum_core.util.arrays import Array

_Keys = Mapping[str, tuple[Array, list[str]]]
"""By role, each row's code and the name for each code."""


class MixedRows(MissingOption):
    """Successive rows are not successive moments, and nothing is known to tell them apart."""


def mixed_rows(problem: str) -> MixedRows:
    return MixedRows(
        problem, "columns", advice="say which column tells them apart, as in --columns id=person or id=point"
    )


@dataclass
class Gathered:
    values: Array
    """(frames, owners, columns), NaN where there was no row."""
    clocks: Array
    """(frames, clocks)."""
    owners: list[dict[str, str]]
    """Each one's name under each role."""


def gather(path: Path, values: Array, clocks: Array, keys: _Keys) -> Gathered:
    """Sort rows into frames. Without a clock that they share, an owner's next row is its next frame."""
    import pandas as pd

    if clocks.shape[1] and np.isnan(clocks[:, 0]).all():
        clocks = clocks[:, :0]
    if clocks.shape[1] and (count := _rows_a_frame(clocks[:, 0], [codes for codes, _ in keys.values()])):
        return _reshaped(path, values, clocks, keys, count)
    combined = np.zeros(len(values), np.int64)
    for codes, names in keys.values():
        combined = combined * len(names) + _ranks(names)[codes.astype(np.intp)]
    owner, owners = pd.factorize(combined, sort=True)
    frame: Array
    frame, stamps = pd.factorize(clocks[:, 0] if clocks.shape[1] else np.arange(len(values)), sort=True)
    if len(stamps) == len(values):
        if "point" in keys or not clocks.shape[1]:
            frame = np.asarray(pd.Series(owner).groupby(owner).cumcount(), np.int64)
        else:
            # Each person's row has its own time. Those within half a frame of each other are one moment.
            step = pd.Series(clocks[:, 0]).groupby(owner).diff().abs().median()
            frame = np.cumsum(np.append(0, ~(np.diff(stamps) < step / 2)))[frame]
    frames = int(frame.max(initial=-1)) + 1
    check_size(path, frames, len(owners))
    check_growth(path, frames * len(owners) * values.shape[1])
    place = frame * len(owners) + owner
    is_filled = np.zeros(frames * len(owners), bool)
    is_filled[place] = True
    if np.count_nonzero(is_filled) < len(place):
        raise mixed_rows(f"{path.name} has several rows for one {list(keys)[-1]} in one frame")
    spread = np.full((len(is_filled), values.shape[1]), np.nan, np.float32)
    spread[place] = values
    return Gathered(
        spread.reshape(frames, len(owners), values.shape[1]),
        clocks[_first_rows(frame, frames)],
        [_owner_of(row, keys) for row in _first_rows(owner, len(owners))],
    )


def join_axes(path: Path, gathered: Gathered) -> tuple[Gathered, int]:
    """Make one owner of a point's rows for X, Y and perhaps Z, and say how many axes there are.

    A row's first value is its coordinate. Its others are taken from the row for X.
    """
    points: dict[tuple[tuple[str, str], ...], dict[str, int]] = {}
    for place, owner in enumerate(gathered.owners):
        point = tuple((role, name) for role, name in owner.items() if role != "axis")
        points.setdefault(point, {})[owner["axis"].lower()] = place
    found = {tuple(sorted(axes)) for axes in points.values()}
    if found not in ({("x", "y")}, {("x", "y", "z")}):
        raise MissingOption(
            f"The axes of each point in {path.name} must be x and y, or x, y and z", "columns"
        )
    places = np.array([[axes[axis] for axis in sorted(axes)] for axes in points.values()])
    values = np.concatenate([gathered.values[:, places, 0], gathered.values[:, places[:, 0], 1:]], axis=2)
    return Gathered(values, gathered.clocks, [dict(point) for point in points]), places.shape[1]


def _rows_a_frame(clock: Array, keys: list[Array]) -> int:
    """If the frames rise and all have the same owners in the same order. Otherwise 0."""
    count = int(np.argmax(clock != clock[:1])) if len(clock) else 0
    if not count or len(clock) % count or not (np.diff(clock[::count]) > 0).all():
        return 0
    is_even = (clock.reshape(-1, count) == clock[::count, None]).all()
    are_alike = all((codes.reshape(-1, count) == codes[:count]).all() for codes in keys)
    are_unique = len(set(zip(*(codes[:count] for codes in keys), strict=True))) == count
    return count if is_even and are_alike and are_unique else 0


def _reshaped(path: Path, values: Array, clocks: Array, keys: _Keys, count: int) -> Gathered:
    """The usual table is in order already, and sorting it would take as long as reading it."""
    check_size(path, len(values) // count, count)
    ranks = [_ranks(names)[codes[:count].astype(np.intp)] for codes, names in keys.values()]
    order = np.lexsort(ranks[::-1])
    frames = values.reshape(-1, count, values.shape[1])
    if (np.diff(order) < 0).any():
        frames = frames.take(order, axis=1)
    return Gathered(frames, clocks[::count], [_owner_of(row, keys) for row in order])


def _owner_of(row: int, keys: _Keys) -> dict[str, str]:
    return {role: names[int(codes[row])] for role, (codes, names) in keys.items()}


def point_name(owner: Mapping[str, str], heading: str) -> str:
    """`person:part_point`. The name in the heading stands in for a point that no column names."""
    point = "_".join(filter(None, (owner.get("part"), owner.get("point"), heading)))
    return ":".join(filter(None, (owner.get("person"), point)))


def _ranks(names: list[str]) -> Array:
    """Numbers come in their own order, and names in that of the file."""
    if all(name.isdecimal() and len(name) < 10 for name in names):
        return np.argsort(np.argsort([int(name) for name in names]))
    return np.arange(len(names))


def _first_rows(codes: Array, count: int) -> Array:
    rows = np.zeros(count, np.intp)
    rows[codes[::-1]] = np.arange(len(codes))[::-1]
    return rows
