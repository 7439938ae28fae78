"""What the columns of a table hold, and reading the rows beneath any header into a capture."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mocapsum_core.body.names import is_unlabelled
from mocapsum_core.errors import MocapError
from mocapsum_core.readers.capture import (
    MAX_POINTS,
    Capture,
    check_frame_count,
    check_size,
    number_frames,
    plain_rate,
)
from mocapsum_core.readers.lines import Lines
from mocapsum_core.readers.numbers import MISSING, NumberRows, read_numbers
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.cells import parse_number, split_line

LONGEST_SPACING = 3
SLOWEST_UNSTATED = 0.9
"""In Hz. Times of no stated unit that lie farther apart are likelier milliseconds or ticks than seconds."""


@dataclass
class Columns:
    names: list[str]
    values: list[int]
    """The X, Y and perhaps Z column of each point, or the column of each feature."""
    points: bool = True
    frame: int | None = None
    time: int | None = None
    seconds: float | None = None
    """In one unit of the time column, where the table says."""
    rate: float | None = None
    units: str | None = None
    stated_frames: float | None = None
    sectioned: bool = False
    """Another table may follow, under a title."""
    incomplete: Sequence[str] = ()
    """Points that lack one of their columns."""
    axes: int = 3
    """How many columns a point has: 2 for keypoints in a picture."""

    @property
    def clocks(self) -> list[int]:
        """The columns of frame numbers and of times, where the table has them."""
        return [column for column in (self.frame, self.time) if column is not None]


def xyz_starts(axes: list[str], count: int = 3) -> list[int]:
    """The columns at which the first `count` of X, Y, Z begin."""
    lower = [cell.lower() for cell in axes]
    wanted = ["x", "y", "z"][:count]
    return [column for column in range(len(lower)) if lower[column : column + count] == wanted]


def axis_columns(starts: list[int], count: int = 3) -> list[int]:
    """The `count` columns from each start."""
    return [start + axis for start in starts for axis in range(count)]


def cell_at(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


def is_numbers(cells: list[str]) -> bool:
    """Whether a row is data, which may have a few cells of text, rather than a header."""
    filled = [cell for cell in cells[:60] if cell.lower() not in MISSING]
    if not filled:
        return "nan" in map(str.lower, cells)
    numbers = sum(parse_number(cell) is not None for cell in filled)
    return 2 * numbers > len(filled) or (numbers > 3 and 3 * numbers > len(filled))


def skip_to_numbers(lines: Lines, delimiter: str) -> None:
    """Take the few header lines that are left."""
    for line in lines.peek(5):
        if is_numbers(split_line(line, delimiter)):
            return
        lines.take()


def read_columns(lines: Lines, delimiter: str, columns: Columns) -> Capture:
    path = lines.path
    names, wanted = columns.names, columns.values
    if columns.points and len(names) > MAX_POINTS:
        names, wanted = _labelled_only(lines, columns)
    check_size(path, columns.stated_frames or 0)
    if columns.points:
        check_size(path, points=len(names))
    else:
        check_size(path, channels=len(names))
    if columns.incomplete:
        lacking = ", ".join(columns.incomplete[:5])
        axes = "X, Y and Z" if columns.axes == 3 else "X and Y"
        lines.warnings.append(f"{path.name} lacks one of the {axes} columns of {lacking}, left out.")
    rows = read_numbers(lines, delimiter, wanted, columns.clocks, sectioned=columns.sectioned)
    values = _with_empty_rows(lines, rows, columns.stated_frames)
    capture = Capture(columns.rate or None, names=names, units=columns.units, warnings=lines.warnings)
    if columns.points:
        capture.positions = values.reshape(len(values), len(names), columns.axes)
    else:
        capture.features = values
    check_frame_count(path, capture, columns.stated_frames)
    if columns.points and columns.clocks and len(values) > 2 and _repeats(rows.exact):
        raise MocapError(
            f"{path.name} has several rows for each frame: it needs one row a frame, "
            "or columns called frame, joint, x, y and z."
        )
    set_clock(path, capture, columns, rows.exact)
    return capture


def _with_empty_rows(lines: Lines, rows: NumberRows, stated_frames: float | None) -> Array:
    """Without a clock, a row of empty cells is either an untracked frame or a spreadsheet's spacing.

    The header's count decides. Failing that, they are frames if the file has other gaps or a run of them.
    """
    values = rows.values
    places = [place for place in rows.empty_rows if place < len(values)]
    if not places:
        return values
    if stated_frames is None:
        untracked = bool(np.isnan(values).any()) or max(Counter(places).values()) > LONGEST_SPACING
        meaning = "untracked frames" if untracked else "spacing, and left out"
        lines.warnings.append(
            f"{lines.path.name} has no time or frame column to place its {len(places):,} rows of empty "
            f"cells; they are taken as {meaning}."
        )
    else:
        untracked = len(values) + len(places) == stated_frames
    return np.insert(values, places, np.nan, axis=0) if untracked else values


def _repeats(clocks: Array) -> bool:
    """A clock that never moves is only a placeholder."""
    moved = np.diff(clocks, axis=0).any(axis=1)
    return bool(0 < moved.mean() <= 0.5)


def set_clock(path: Path, capture: Capture, columns: Columns, exact: Array) -> None:
    """`exact` holds the values of `columns.clocks`."""
    rows = np.arange(len(exact), dtype=float)
    if columns.frame is not None:
        number_frames(path, capture, exact[:, 0])
        rows = exact[:, 0] if len(capture) > len(rows) else rows
    if columns.time is not None and capture.rate is None:
        _rate_from_times(path, capture, rows, exact[:, -1] * (columns.seconds or 1))
        capture.rate_is_doubtful = columns.seconds is None and 0 < (capture.rate or 0) < SLOWEST_UNSTATED


def _labelled_only(lines: Lines, columns: Columns) -> tuple[list[str], list[int]]:
    """Motive gives each stray reflection columns of its own, thousands in a long take."""
    kept = [point for point, name in enumerate(columns.names) if not is_unlabelled(name)]
    if not kept:
        return columns.names, columns.values
    lines.warnings.append(f"{len(columns.names) - len(kept):,} unlabelled trajectories were not read.")
    wanted = np.reshape(columns.values, (-1, columns.axes))[kept].ravel().tolist()
    return [columns.names[point] for point in kept], wanted


def _rate_from_times(path: Path, capture: Capture, rows: Array, times: Array) -> None:
    """Leaves the rate unknown unless the times rise."""
    known = np.isfinite(times)
    rows, times = rows[known], times[known]
    if len(times) < 2 or not times[-1] - times[0] > 1e-9 or (np.diff(times) < 0).any():
        return
    span = float(times[-1] - times[0])
    step = span / float(rows[-1] - rows[0])
    jitter = float(np.abs(times - times[0] - step * (rows - rows[0])).max())
    if jitter <= 0.75 * step:
        capture.rate = plain_rate(1 / step, min(2 * jitter / span + 1e-7, 0.01) / step)
        return
    usual = float(np.median(np.diff(times) / np.diff(rows))) or step
    capture.rate = plain_rate(1 / usual, 1e-6 / usual)
    drift = abs(span - float(rows[-1] - rows[0]) * usual)
    capture.warnings.append(
        f"The times in {path.name} are uneven: its rows are taken as frames at the usual "
        f"{capture.rate:.4g} Hz, which ends {drift:.2f} s from the file's own clock."
    )
