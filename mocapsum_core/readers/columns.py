"""What the columns of a table hold, and reading the rows beneath any header into a capture."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from mocapsum_core.body.names import is_unlabelled, listed
from mocapsum_core.readers.capture import (
    MAX_POINTS,
    Capture,
    check_frame_count,
    check_size,
    even_rate,
    number_frames,
    plain_rate,
)
from mocapsum_core.readers.keypoints import drop_doubtful
from mocapsum_core.readers.lines import Lines
from mocapsum_core.readers.long_tables import MixedRows, gather, join_axes, mixed_rows, point_name
from mocapsum_core.readers.numbers import NameCodes, NumberRows, read_numbers
from mocapsum_core.readers.table_end import MISSING
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.cells import parse_number, split_line
from mocapsum_core.util.time_gaps import frames_by_time

LONGEST_SPACING = 3
SLOWEST_UNSTATED = 0.9
"""In Hz. Times of no stated unit that lie farther apart are likelier milliseconds or ticks than seconds."""
_CAMERA_RATES = (8, 250)
_SMALL_UNITS = {"milliseconds": 1e-3, "microseconds": 1e-6, "nanoseconds": 1e-9}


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
    ends_at: str = ""
    """Or under a line that starts with this."""
    axes: int = 3
    """How many columns a point has: 2 for keypoints in a picture."""
    confidences: dict[int, int] = field(default_factory=dict)
    """The column for each point that has one."""
    channels: dict[int, str] = field(default_factory=dict)
    """The names of the columns that are kept beside the points."""
    keys: dict[str, int] = field(default_factory=dict)
    """The columns that say whose a row is, by their roles."""
    variant: int | None = None
    """The column that tells several versions of the motion apart, of which one is read."""
    wanted_variant: str = ""
    finds_time_unit: bool = False
    """Whether times that cannot be seconds are tried as smaller units."""
    finds_gaps: bool = True
    """Whether times that are skipped become gaps, in a table without frame numbers."""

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
    if columns.points and len(names) > MAX_POINTS and not columns.confidences:
        names, wanted = _labelled_only(lines, columns)
    check_size(path, columns.stated_frames or 0)
    if columns.points:
        check_size(path, points=len(names))
    else:
        check_size(path, channels=len(names))
    measured = [*wanted, *columns.confidences.values(), *columns.channels]
    named = [*columns.keys.values(), *([] if columns.variant is None else [columns.variant])]
    codes = {column: NameCodes() for column in named}
    rows = read_numbers(
        lines,
        delimiter,
        measured,
        [*columns.clocks, *named],
        sectioned=columns.sectioned,
        ends_at=columns.ends_at,
        names=codes,
    )
    if named and columns.clocks:
        _drop_untimed(lines, rows, codes, len(columns.clocks))
    if columns.variant is not None:
        _keep_one_variant(lines, rows, codes[columns.variant].spellings, columns.wanted_variant)
    if "person" in columns.keys:
        _settle_nameless(lines, rows, columns, codes[columns.keys["person"]].spellings)
    values, clocks, owners = _by_frame(lines, rows, columns, codes)
    capture = Capture(columns.rate or None, units=columns.units, warnings=lines.warnings)
    headings = [""] if "point" in columns.keys and len(names) == 1 else names
    capture.names = [point_name(owner, heading) for owner in owners for heading in headings]
    if columns.points:
        check_size(path, points=len(capture.names))
        _fill_points(capture, columns, values, owners)
    else:
        check_size(path, channels=len(capture.names))
        capture.features = values.reshape(len(values), len(capture.names))
    check_frame_count(path, capture, columns.stated_frames)
    set_clock(path, capture, columns, clocks)
    return capture


def _drop_untimed(lines: Lines, rows: NumberRows, codes: dict[int, NameCodes], clock_count: int) -> None:
    """Leave out the rows that have no frame, and the names that only they have."""
    is_untimed = np.isnan(rows.exact[:, 0])
    if is_untimed.all() or not is_untimed.any():
        return
    rows.values, rows.exact = rows.values[~is_untimed], rows.exact[~is_untimed]
    lost: list[str] = []
    for place, names in enumerate(codes.values(), clock_count):
        kept, rows.exact[:, place] = np.unique(rows.exact[:, place].astype(int), return_inverse=True)
        lost += filter(None, np.delete(names.spellings, kept).tolist())
        names.spellings = [names.spellings[code] for code in kept]
    which = f": {listed(lost)}" if lost else ""
    lines.warnings.append(
        f"{is_untimed.sum():,} rows of {lines.path.name} have no frame, and are left out{which}."
    )


def _keep_one_variant(lines: Lines, rows: NumberRows, variants: list[str], wanted: str) -> None:
    """The wanted one, or else the first."""
    if len(variants) < 2:
        return
    kept = next((code for code, name in enumerate(variants) if name.lower() == wanted), 0)
    is_kept = rows.exact[:, -1] == kept
    rows.values, rows.exact = rows.values[is_kept], rows.exact[is_kept]
    others = listed(variants[:kept] + variants[kept + 1 :])
    lines.warnings.append(f"The rows of {variants[kept]} in {lines.path.name} are read, and not {others}.")


def _settle_nameless(lines: Lines, rows: NumberRows, columns: Columns, people: list[str]) -> None:
    """A tracker names nobody in the rows that it could not give to a person. They are no further dancer."""
    if "" not in people or not columns.clocks:
        return
    name = lines.path.name
    person = rows.exact[:, len(columns.clocks) + list(columns.keys).index("person")]
    is_nameless = person == people.index("")
    if len(people) == 1:
        if len(columns.keys) == 1 and _repeats(rows.exact[:, :1]):
            raise MixedRows(
                f"{name} has several rows for each frame, and names no person in them",
                "columns",
                advice="track the people in the program that wrote it, or say which column tells them apart",
            )
    elif len(people) == 2 and not np.isin(rows.exact[is_nameless, 0], rows.exact[~is_nameless, 0]).any():
        person[:] = 1 - people.index("")
    else:
        rows.values, rows.exact = rows.values[~is_nameless], rows.exact[~is_nameless]
        lines.warnings.append(f"{is_nameless.sum():,} rows of {name} name no person, and are left out.")


def _by_frame(
    lines: Lines, rows: NumberRows, columns: Columns, codes: dict[int, NameCodes]
) -> tuple[Array, Array, list[dict[str, str]]]:
    """The (frames, owners, columns) values, the clocks of each frame, and who each owner is."""
    clocks = rows.exact[:, : len(columns.clocks)]
    keys = {
        role: (rows.exact[:, place], codes[column].spellings)
        for place, (role, column) in enumerate(columns.keys.items(), len(columns.clocks))
    }
    if keys.keys() & {"point", "axis"} or any(len(names) > 1 for _, names in keys.values()):
        gathered = gather(lines.path, rows.values, clocks, keys)
        if "axis" in keys:
            gathered, columns.axes = join_axes(lines.path, gathered)
        return gathered.values, gathered.clocks, gathered.owners
    if (columns.points or columns.frame is not None) and len(clocks) > 2 and _repeats(clocks):
        raise mixed_rows(f"{lines.path.name} has several rows for each frame")
    return _with_empty_rows(lines, rows, columns.stated_frames)[:, None], clocks, [{}]


def _fill_points(capture: Capture, columns: Columns, values: Array, owners: list[dict[str, str]]) -> None:
    """Each owner's values are its coordinates, then its confidences, then its channels."""
    frames, points = len(values), len(capture.names)
    channels_at = values.shape[2] - len(columns.channels)
    confidences_at = channels_at - len(columns.confidences)
    positions = _coordinates(values, confidences_at).reshape(frames, points, columns.axes)
    capture.positions = positions
    if columns.confidences and frames:
        confidence = np.full((frames, len(owners), points // len(owners)), np.nan, np.float32)
        confidence[..., list(columns.confidences)] = values[..., confidences_at:channels_at]
        capture.warnings += drop_doubtful(positions, _as_shares(confidence.reshape(frames, points)))
    if columns.channels:
        capture.channel_names = [
            point_name(each, name) for each in owners for name in columns.channels.values()
        ]
        capture.channels = values[..., channels_at:].reshape(frames, len(capture.channel_names)).copy()


def _coordinates(values: Array, count: int) -> Array:
    """The first `count` columns, in one piece of memory."""
    if count == values.shape[2] or count > 3:
        return np.ascontiguousarray(values[..., :count])
    # NumPy copies many short runs slowly.
    return np.stack([values[..., axis] for axis in range(count)], axis=2)


def _as_shares(confidence: Array) -> Array:
    """Some trackers give percentages, and some write 0 throughout where they have no confidence to give."""
    highest = np.fmax.reduce(confidence, axis=0)
    confidence[:, highest == 0] = np.nan
    are_percentages = np.median(np.nan_to_num(highest)) > 10
    return confidence / 100 if are_percentages else confidence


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
    """Whether many rows have the frame of another. A clock that never moves is only a placeholder."""
    clocks = clocks[:, np.isfinite(clocks).all(axis=0)]
    if not clocks.shape[1] or (np.diff(clocks[:, 0]) > 0).all():
        return False
    return 1 < len(np.unique(clocks, axis=0)) <= 0.75 * len(clocks)


def set_clock(path: Path, capture: Capture, columns: Columns, exact: Array) -> None:
    """`exact` holds the values of `columns.clocks`, or nothing."""
    if not exact.shape[1]:
        return
    rows = np.arange(len(exact), dtype=float)
    if columns.frame is not None:
        number_frames(path, capture, exact[:, 0])
        rows = exact[:, 0] if len(capture) > len(rows) else rows
    elif columns.finds_gaps and len(exact) and (frames := frames_by_time(exact[:, 0]))[-1] >= len(frames):
        number_frames(path, capture, frames)
        capture.is_numbered = False
        rows = frames
    if columns.time is not None and capture.rate is None:
        seconds = columns.seconds
        if seconds is None and columns.finds_time_unit and len(capture.names) > 2:
            seconds = _small_unit(path, capture, rows, exact[:, -1])
        _rate_from_times(path, capture, rows, exact[:, -1] * (seconds or 1))
        capture.rate_is_doubtful = seconds is None and 0 < (capture.rate or 0) < SLOWEST_UNSTATED


def _small_unit(path: Path, capture: Capture, rows: Array, times: Array) -> float | None:
    """No body is filmed seconds apart, and at most one smaller unit gives the rate of a camera."""
    steps = np.diff(times) / np.diff(rows)
    steps = steps[steps > 0]
    for unit, seconds in _SMALL_UNITS.items():
        if len(steps) and _CAMERA_RATES[0] <= 1 / (np.median(steps) * seconds) <= _CAMERA_RATES[1]:
            capture.warnings.append(f"The times in {path.name} have no unit, and are taken as {unit}.")
            return seconds
    return None


def _labelled_only(lines: Lines, columns: Columns) -> tuple[list[str], list[int]]:
    """Motive gives each stray reflection columns of its own, thousands in a long take."""
    kept = [point for point, name in enumerate(columns.names) if not is_unlabelled(name)]
    if not kept:
        return columns.names, columns.values
    dropped = list(filter(is_unlabelled, columns.names))
    lines.warnings.append(f"{len(dropped):,} unlabelled trajectories were not read: {listed(dropped)}.")
    wanted = np.reshape(columns.values, (-1, columns.axes))[kept].ravel().tolist()
    return [columns.names[point] for point in kept], wanted


def _rate_from_times(path: Path, capture: Capture, rows: Array, times: Array) -> None:
    """Leaves the rate unknown unless the times rise."""
    known = np.isfinite(times)
    rows, times = rows[known], times[known]
    if len(times) < 2 or not times[-1] - times[0] > 1e-9 or (np.diff(times) < 0).any():
        return
    if rate := even_rate(rows, times, most_jitter=0.75):
        capture.rate = rate
        return
    span = float(times[-1] - times[0])
    usual = float(np.median(np.diff(times) / np.diff(rows))) or span / float(rows[-1] - rows[0])
    capture.rate = plain_rate(1 / usual, 1e-6 / usual)
    drift = abs(span - float(rows[-1] - rows[0]) * usual)
    capture.warnings.append(
        f"The times in {path.name} are uneven: its rows are taken as frames at the usual "
        f"{capture.rate:.4g} Hz, which ends {drift:.2f} s from the file's own clock."
    )
