"""From a role for each column to the points and features that the columns make up."""

from collections import Counter
from itertools import takewhile

from mocapsum_core.body.names import listed
from mocapsum_core.body.units import known_unit
from mocapsum_core.readers.columns import Columns
from mocapsum_core.readers.headings import confidence_owner, is_row_number, plain, stated_seconds
from mocapsum_core.readers.known_layouts import AXES, KEYS, ROLES, Role
from mocapsum_core.readers.table_head import Head
from mocapsum_core.readers.table_layout import Layout, question

_Point = tuple[str, list[int]]
"""A name, and the column of each axis."""


def columns_of(head: Head, layout: Layout) -> Columns:
    def only(role: Role) -> int | None:
        found = layout.columns_of(role)
        if len(found) > 1:
            raise question(f"Only one column of {head.path.name} can be “{ROLES[role]}”")
        return found[0] if found else None

    features = layout.columns_of("feature")
    points = _points(head, layout)
    if points:
        names = layout.names or [name for name, _ in points]
        columns = Columns(names, [column for _, axes in points for column in axes], axes=len(points[0][1]))
        columns.confidences = _confidences(head, layout, points)
        columns.channels = {column: _channel_name(head, column) for column in features}
        stated = (known_unit(head.units[column]) for column in columns.values)
        columns.units = layout.units or next(filter(None, stated), None)
    else:
        named = layout.uses_headings and head.has_header
        names = [head.headings[each] if named else f"channel{at + 1}" for at, each in enumerate(features)]
        columns = Columns(names, features, points=False)
    columns.frame, columns.time, columns.variant = only("frame"), only("time"), only("variant")
    columns.keys = {role: column for role in KEYS if (column := only(role)) is not None}
    columns.wanted_variant, columns.ends_at = head.known.variant, head.known.ends_at
    if columns.time is not None:
        columns.seconds = layout.seconds or stated_seconds(
            head.headings[columns.time], head.units[columns.time]
        )
    return columns


def omissions(head: Head, layout: Layout) -> list[str]:
    """Warnings that name each column which is not read, or not as the point that it seems to be."""
    if not layout.is_guessed:
        return []
    name = head.path.name
    skipped = [head.headings[column] for column in layout.columns_of("skip")]
    unread = [heading for heading in skipped if not is_row_number(heading)]
    notes = [f"These columns of {name} are not read: {listed(unread)}."] if unread else []
    if head.has_header and (spare := head.unheaded_count):
        notes.append(f"The rows of {name} have more values than headings: the last {spare:,} are not read.")
    if layout.columns_of("x"):
        kept = (head.coordinates.get(column) for column in layout.columns_of("feature"))
        if names := list(dict.fromkeys(each.name for each in kept if each)):
            notes.append(
                f"These in {name} are not positions, or lack one of X, Y and Z, and are kept as channels: "
                f"{listed(names)}."
            )
    return notes


def _points(head: Head, layout: Layout) -> list[_Point]:
    """Columns belong together by the name in their headings, or else in their order."""
    by_axis = [layout.columns_of(axis) for axis in AXES]
    if layout.columns_of("axis", "coordinate"):
        if any(by_axis) or not len(layout.columns_of("axis")) == len(layout.columns_of("coordinate")) == 1:
            raise question(f"With a row for each axis, {head.path.name} needs one axis and one coordinate")
        return [("Point", layout.columns_of("coordinate"))]
    if not any(by_axis):
        return []
    counts = [len(columns) for columns in by_axis]
    by_axis = by_axis if counts[2] else by_axis[:2]
    if len(set(map(len, by_axis))) > 1:
        raise question(
            f"{head.path.name} has {counts[0]} columns for X, {counts[1]} for Y and {counts[2]} for Z"
        )
    if layout.uses_headings:
        named = [_by_name(head, columns) for columns in by_axis]
        if all(len(each) == counts[0] and each.keys() == named[0].keys() for each in named):
            suffix = head.known.point_suffix
            return [(_without(key[0], suffix), [each[key] for each in named]) for key in named[0]]
    points = [list(columns) for columns in zip(*by_axis, strict=True)]
    shared = [_shared_start([head.headings[column] for column in axes]) for axes in points]
    if not layout.uses_headings or not all(shared) or len(set(shared)) < len(shared):
        shared = [f"Point{number + 1}" for number in range(len(points))]
    return [(name.rstrip(" _.:-[("), axes) for name, axes in zip(shared, points, strict=True)]


def _shared_start(headings: list[str]) -> str:
    alike = takewhile(lambda letters: len(set(letters)) == 1, zip(*headings, strict=False))
    return "".join(letters[0] for letters in alike)


def _without(name: str, suffix: str) -> str:
    return name[: len(name) - len(suffix)] if name.lower().endswith(suffix.lower()) else name


def _by_name(head: Head, columns: list[int]) -> dict[tuple[str, int], int]:
    repeats: Counter[str] = Counter()
    found = {}
    for column in columns:
        if coordinate := head.coordinates.get(column):
            found[coordinate.name, repeats[coordinate.name]] = column
            repeats[coordinate.name] += 1
    return found


def _confidences(head: Head, layout: Layout, points: list[_Point]) -> dict[int, int]:
    """The column for each point that has one: that which bears its name, or else which follows it."""
    columns = layout.columns_of("confidence")
    by_name = {plain(name): point for point, (name, _) in enumerate(points)}
    found = {}
    for place, column in enumerate(columns):
        owner = confidence_owner(head.headings[column])
        point = by_name.get(owner, by_name.get(f"point{owner}")) if owner else None
        if point is None or len(by_name) < len(points):
            before = sum(axes[0] < column for _, axes in points)
            point = place if len(columns) == len(points) else max(before - 1, 0)
        found[point] = column
    return found


def _channel_name(head: Head, column: int) -> str:
    return head.title(column) + (f" ({head.units[column]})" if head.units[column] else "")
