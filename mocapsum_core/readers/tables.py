"""Delimited text: a vendor's export, or any table of points or features."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from pathlib import Path

from mocapsum_core.body.units import known_unit
from mocapsum_core.errors import MocapError
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.readers import trc, vendor_tables
from mocapsum_core.readers.bare_tables import NAMED_FEATURES, bare_columns
from mocapsum_core.readers.capture import MAX_CHANNELS, Capture, check_size
from mocapsum_core.readers.columns import Columns, axis_columns, cell_at, is_numbers, read_columns, xyz_starts
from mocapsum_core.readers.lines import Lines, open_lines
from mocapsum_core.readers.long_tables import read_long
from mocapsum_core.readers.numbers import MISSING
from mocapsum_core.util.cells import SPACES, delimiter_of, parse_number, split_line
from mocapsum_core.util.progress import Progress

_HEAD = 60
_TITLE_ROWS = 8
_NEXUS_SECTIONS = ("trajectories", "devices", "model outputs", "joints", "segments", "events")
_VENDORS = {
    "format version": vendor_tables.motive,
    "no_of_frames": vendor_tables.qualisys,
    "file_version": vendor_tables.qualisys,
}
_UNIT = re.compile(r"\s*[(\[]([^\d()\[\]]{1,20})[)\]]$")
_AXIS_LAST = re.compile(r"(.*?)(?:[ _.:-](?:pos(?:ition)?[ _.]?)?([xyzXYZ])|\[([012])\]|(?<=[a-z\d])([XYZ]))")
_AXIS_FIRST = re.compile(r"([xyzXYZ])(?:[ _.:-](.+)|(\d*))")
_TIME = re.compile(r"(?:time(?:stamps?)?|t|seconds?|secs?)(s|secs?|seconds|ms|msec|milliseconds|us)?")
_SECONDS = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("ms", "msec", "milliseconds"), 1e-3),
    "us": 1e-6,
}
_FRAME = re.compile(r"frames?(no|nr|num|number|id|index)?")
_ROW_NUMBER = re.compile(r"|index|unnamed0|subframe")
_OTHER_UNITS = re.compile(r"|s|sec|seconds|ms|frames?|deg|degrees|rad|radians|n|nm|nmm|v|mv|g|ms2|degs|rads")
_OTHER_QUANTITY = re.compile(
    r".*angles?|rot|rotation|orientation|quat|quaternion|euler|acc|accel|acceleration|gyro?|gyroscope|mag"
    r"|vel|velocity|force|moment|power"
)
_POINT_TITLES = (
    "keypoint", "joint", "marker", "landmark", "point", "bodypart", "name", "jointname", "markername",
)  # fmt: skip
_SUBJECT_TITLES = ("subject", "person", "dancer", "actor", "skeleton", "body", "bodyid", "personid")
_ANNOTATION = re.compile(
    r"labels?|(start|stop|end|begin)(frame|index|s|time)?|note|lane|annotator|rank|onset|offset|duration"
)

_PointColumns = dict[tuple[str, int], dict[int, int]]
"""The column of each axis, by a point's name and how often that name came before."""


def read(path: Path, options: LoadOptions, progress: Progress) -> Capture:
    with open_lines(path, progress) as lines:
        if _is_trc(lines):
            return trc.read_lines(lines)
        delimiter, columns, titles = _columns(lines, options)
        name = _column_titled(titles, _POINT_TITLES)
        if name is not None and columns.clocks and columns.points and len(columns.names) == 1:
            subject = _column_titled(titles, _SUBJECT_TITLES)
            if subject is not None:
                return read_long(lines, delimiter, columns, name, subject, joiner=":")
            # FreeMoCap's models, such as the body and each hand, are parts of one person.
            return read_long(lines, delimiter, columns, name, _column_titled(titles, ["model"]), joiner="_")
        if not columns.names:
            raise MocapError(f"{path.name} has no columns of positions or other measurements.")
        return read_columns(lines, delimiter, columns)


def holds_motion(path: Path) -> bool:
    """From the header alone. False for annotations, prose and lists."""
    with open_lines(path) as lines:
        _, rows = _head(lines)
        if _is_trc(lines) or any(map(_vendor, rows[:_TITLE_ROWS])):
            return True
    first = _first_data_row(rows)
    if first is None:
        return False
    if first == 0:
        return sum(parse_number(cell) is not None for cell in rows[0]) > 3
    columns = _titled_columns(*_titles(rows[:first]), rows[first:])
    return bool(columns.names) and (columns.points or not any(map(_is_annotation, rows[first - 1])))


def _column_titled(titles: list[str], wanted: Collection[str]) -> int | None:
    return next((column for column, title in enumerate(titles) if title in wanted), None)


def _is_trc(lines: Lines) -> bool:
    return any(line.lstrip('" ').lower().startswith("pathfiletype") for line in lines.peek(_TITLE_ROWS))


def _vendor(cells: list[str]) -> Callable[[Lines, str], Columns] | None:
    first = " ".join(cell_at(cells, 0).lower().split())
    if first in _NEXUS_SECTIONS and not any(cells[1:]):
        return vendor_tables.nexus
    return _VENDORS.get(first)


def _head(lines: Lines) -> tuple[str, list[list[str]]]:
    """The delimiter, and the cells of the first lines, which are not taken."""
    head = lines.peek(_HEAD)
    delimiter = delimiter_of(head, otherwise=SPACES)
    spaced_decimal_commas = head and re.search(r"\d,\d+ +-?\d+,\d", head[-1])
    if delimiter == "," and spaced_decimal_commas:
        delimiter = SPACES
    return delimiter, [split_line(line, delimiter) for line in head]


def _columns(lines: Lines, options: LoadOptions) -> tuple[str, Columns, list[str]]:
    """Takes the header. Returns the delimiter, the columns, and any titles in lower case."""
    delimiter, rows = _head(lines)
    for row, cells in enumerate(rows[:_TITLE_ROWS]):
        if vendor := _vendor(cells):
            lines.skip(row)
            return delimiter, vendor(lines, delimiter), []
    first = _first_data_row(rows)
    if first is None:
        raise MocapError(f"{lines.path.name} holds no rows of numbers.")
    lines.skip(first)
    width = max(map(_width, rows[first:]))
    check_size(lines.path, channels=width)
    has_header = first > 0 and 2 * max(map(_width, rows[:first])) > width
    as_features = options.columns == NAMED_FEATURES
    if not has_header or (options.columns and not as_features):
        return delimiter, bare_columns(lines.path, rows[first:], width, options.columns), []
    titles, units = _titles(rows[:first])
    columns = _titled_columns(titles, units, rows[first:], as_features)
    if not columns.points and len(columns.names) < 3 and any(map(_is_annotation, titles)):
        raise MocapError(
            f"{lines.path.name} holds annotations, not a recording: open its take and import it."
        )
    return delimiter, columns, [_plain(title) for title in titles]


def _width(cells: list[str]) -> int:
    return max((column + 1 for column, cell in enumerate(cells) if cell), default=0)


def _first_data_row(rows: list[list[str]]) -> int | None:
    """The first of the rows of numbers that run on to the end of the sample. A title may be a number too."""
    numeric = [is_numbers(cells) for cells in rows]
    for row in range(len(rows)):
        if numeric[row] and all(numeric[row : row + 3]):
            return row
    return numeric.index(True) if any(numeric) else None


def _plain(title: str) -> str:
    return re.sub(r"[\W_]", "", title.lower())


def _is_annotation(title: str) -> bool:
    return bool(_ANNOTATION.fullmatch(_plain(title)))


def _titled_columns(
    titles: list[str], units: list[str], sample: list[list[str]], as_features: bool = False
) -> Columns:
    columns = Columns([], [], units=next(filter(None, map(known_unit, units)), None))
    points: _PointColumns = {}
    repeats: Counter[tuple[str, int]] = Counter()
    others = []
    for column, title in enumerate(titles):
        plain = _plain(title)
        if (time := _TIME.fullmatch(plain)) and columns.time is None:
            if _is_numeric(sample, column):
                columns.time = column
                columns.seconds = _SECONDS.get(time[1] or units[column].lower() or plain)
        elif _FRAME.fullmatch(plain) and columns.frame is None:
            columns.frame = column if _is_numeric(sample, column) else None
        elif not as_features and (found := _point_and_axis(title)):
            name, axis = found
            points.setdefault((name, repeats[found]), {})[axis] = column
            repeats[found] += 1
            others.append(column)
        elif not _ROW_NUMBER.fullmatch(plain):
            others.append(column)
    numeric = [column for column in others if _is_numeric(sample, column)]
    whole = _with_axes(points, 3)
    if not whole and _are_keypoints(points, len(numeric)):
        columns.axes = 2
        whole = _with_axes(points, 2)
    if whole:
        columns.names = [name for name, _ in whole]
        columns.values = [axes[axis] for axes in whole.values() for axis in range(columns.axes)]
        columns.incomplete = [name for (name, _), axes in points.items() if len(axes) == columns.axes - 1]
    else:
        columns.points = False
        columns.values = numeric
        columns.names = [titles[column] for column in columns.values]
    return columns


def _with_axes(points: _PointColumns, count: int) -> _PointColumns:
    """The positions that have just the first `count` of X, Y and Z."""
    wanted = set(range(count))
    return {key: axes for key, axes in points.items() if set(axes) == wanted and _is_position(key[0])}


def _are_keypoints(points: _PointColumns, numeric_columns: int) -> bool:
    """Whether pairs of X and Y are what the table is about, and not a few among other measurements.

    A keypoint may bring two more columns, such as its visibility and presence.
    """
    return 4 * len(_with_axes(points, 2)) >= numeric_columns


def _titles(header: list[list[str]]) -> tuple[list[str], list[str]]:
    """One title and one unit a column, also where names, X Y Z and units stand in rows of their own."""
    header = [[cell[:200] for cell in cells[:MAX_CHANNELS]] for cells in header[-3:]]
    units: list[str] = []
    if len(header) > 1 and _are_units(header[-1]) and 2 * _width(header[-2]) > _width(header[-1]):
        *header, units = header
    titles = list(header[-1])
    if titles:
        titles[0] = titles[0].lstrip("#% ")
    axes = 3 if xyz_starts(titles) else 2
    if len(header) > 1 and (starts := xyz_starts(titles, axes)) and _width(header[-2]) > starts[-1]:
        above = header[-2]
        titles = [title or cell_at(above, column) for column, title in enumerate(titles)]
        for start in starts:
            for column in axis_columns([start], axes):
                titles[column] = f"{above[start]}_{titles[column]}"
    bracketed = [_UNIT.search(title) for title in titles]
    units = [found[1] if found else cell_at(units, column) for column, found in enumerate(bracketed)]
    return [_UNIT.sub("", title) for title in titles], units


def _are_units(cells: list[str]) -> bool:
    plain = [_plain(cell) for cell in cells]
    return all(known_unit(cell) or _OTHER_UNITS.fullmatch(cell) for cell in plain)


def _point_and_axis(title: str) -> tuple[str, int] | None:
    if found := _AXIS_LAST.fullmatch(title):
        name, separate_letter, digit, joined_letter = found.groups()
        axis = int(digit) if digit else "xyz".index((separate_letter or joined_letter).lower())
        return name.strip(), axis
    if found := _AXIS_FIRST.fullmatch(title):
        return found[2] or f"Point{found[3]}", "xyz".index(found[1].lower())
    return None


def _is_position(name: str) -> bool:
    """Angles and sensor channels come as X, Y and Z too."""
    last_word = re.split(r"[\W_]", name.lower())[-1]
    return not _OTHER_QUANTITY.fullmatch(last_word)


def _is_numeric(sample: list[list[str]], column: int) -> bool:
    cells = [cell_at(row, column) for row in sample[:12]]
    filled = [cell for cell in cells if cell.lower() not in MISSING]
    return not filled or any(parse_number(cell) is not None for cell in filled)
