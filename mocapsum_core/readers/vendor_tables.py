"""The headers of Vicon Nexus CSV, OptiTrack Motive CSV and Qualisys TSV exports."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import zip_longest

from mocapsum_core.body.names import listed
from mocapsum_core.errors import MocapError
from mocapsum_core.readers.columns import (
    Columns,
    axis_columns,
    is_numbers,
    skip_to_numbers,
    xyz_starts,
)
from mocapsum_core.readers.lines import Lines
from mocapsum_core.util.cells import cell_at, parse_number, split_line

_MOTIVE_KINDS = ("marker", "bone marker", "bone", "rigid body marker", "rigid body")
_NEXUS_SECTIONS = ("trajectories", "devices", "model outputs", "joints", "segments", "events")


def vendor_of(cells: list[str]) -> Callable[[Lines, str], Columns] | None:
    """What takes the header that starts with this row."""
    first = " ".join(cell_at(cells, 0).lower().split())
    if first in _NEXUS_SECTIONS and not any(cells[1:]):
        return nexus
    return {"format version": motive, "no_of_frames": qualisys, "file_version": qualisys}.get(first)


def _take_to_axes(lines: Lines, delimiter: str, vendor: str) -> list[list[str]]:
    """The rows of the header down to `Frame, ..., X, Y, Z`."""
    rows = [split_line(line, delimiter) for line in lines.peek(16)]
    last = next((row for row, cells in enumerate(rows) if cell_at(cells, 0).lower() == "frame"), 0)
    if last < 2:
        raise MocapError(
            f"{lines.path.name} lacks the rows of names and of Frame, X, Y, Z that {vendor} writes."
        )
    lines.skip(last + 1)
    return rows[: last + 1]


def nexus(lines: Lines, delimiter: str) -> Columns:
    if not any(line[:40].partition(delimiter)[0].strip(' "').lower() == "trajectories" for line in lines):
        raise MocapError(f"{lines.path.name} is a Vicon Nexus export without a Trajectories section.")
    head = _take_to_axes(lines, delimiter, "Vicon Nexus")
    rate, names, axes = head[0], head[-2], head[-1]
    units = split_line("".join(lines.peek(1)), delimiter)
    skip_to_numbers(lines, delimiter)
    starts = xyz_starts(axes)
    return Columns(
        [cell_at(names, start) for start in starts],
        axis_columns(starts),
        frame=0,
        rate=parse_number(cell_at(rate, 0)),
        units=cell_at(units, starts[0]) if starts and not is_numbers(units) else None,
        sectioned=True,
    )


def motive(lines: Lines, delimiter: str) -> Columns:
    """Each subject's markers if any is labelled, or else its bones or rigid body. Rotations are no points."""
    cells = split_line(lines.take(), delimiter)
    stated = dict(zip(map(str.lower, cells[::2]), cells[1::2], strict=False))
    rows = _take_to_axes(lines, delimiter, "Motive")
    typed = (row for row, cells in enumerate(rows[:-2]) if any(c.lower() in _MOTIVE_KINDS for c in cells))
    first = next(typed, 0)
    kinds, names, quantities = rows[first], rows[first + 1], rows[-2]
    found: dict[str, list[int]] = {}
    for start in xyz_starts(rows[-1]):
        if cell_at(quantities, start).lower() == "position":
            stray = cell_at(names, start).lower().startswith("unlabeled")
            found.setdefault("stray" if stray else cell_at(kinds, start).lower(), []).append(start)
    chosen = _motive_kinds(found, names)
    if "bone" in chosen and stated.get("coordinate space", "").lower() == "local":
        raise MocapError(f"{lines.path.name} holds bones in local coordinates: export them as global.")
    starts = sorted(found.get("stray", []) + [start for own in chosen.values() for start in own])
    for kind in _MOTIVE_KINDS:
        if unread := [cell_at(names, start) for start in found.get(kind, []) if start not in starts]:
            lines.warnings.append(f"These points of the type “{kind}” are not read: {listed(unread)}.")
    return Columns(
        [cell_at(names, start) for start in starts],
        axis_columns(starts),
        frame=0,
        time=1,
        rate=parse_number(stated.get("export frame rate", "")),
        units=stated.get("length units"),
        stated_frames=parse_number(stated.get("total exported frames", "")),
    )


def _motive_kinds(found: dict[str, list[int]], names: list[str]) -> dict[str, list[int]]:
    """The columns to read, by kind: the best kind there is, and the bones of any skeleton that lacks it."""

    def subject(start: int) -> str:
        """With the colon that follows it, or the underscore of older versions."""
        name = cell_at(names, start)
        return name[: name.find(":") + 1 or name.rfind("_") + 1]

    best = next((kind for kind in _MOTIVE_KINDS if kind in found), "")
    chosen = {best: found.get(best, [])}
    for kind in ("bone marker", "bone"):
        read = [cell_at(names, start) for starts in chosen.values() for start in starts]
        sizes = Counter(map(subject, found.get(kind, [])))
        # A few markers under a dancer's name, as on something held, do not stand for the body.
        bare = {own for own, size in sizes.items() if 4 * sum(name.startswith(own) for name in read) < size}
        if lacking := [start for start in found.get(kind, []) if subject(start) in bare]:
            chosen[kind] = lacking
    return chosen


def qualisys(lines: Lines, delimiter: str) -> Columns:
    stated: dict[str, list[str]] = {}
    titles: list[str] = []
    for line in lines.peek(1000):
        cells = split_line(line, delimiter) or [""]
        if re.fullmatch(r"[A-Za-z]+(_[A-Za-z]+)+|FREQUENCY|DESCRIPTION|EVENT", cells[0], re.IGNORECASE):
            stated[cells[0].upper()] = cells[1:]
        elif is_numbers(cells):
            break
        else:
            titles = [cell.lower() for cell in cells]
        lines.take()
    names = [name for name in stated.get("MARKER_NAMES", []) if name]
    if not names:
        held = cell_at(stated.get("DATA_INCLUDED", []), 0) or "other"
        raise MocapError(
            f"{lines.path.name} is a Qualisys export of {held[:20]} data, with no named markers."
        )
    starts = [column for column, title in enumerate(titles) if title.endswith(" x")]
    if starts and len(starts) != len(names):
        raise MocapError(f"{lines.path.name} names {len(names)} markers, but has columns for {len(starts)}.")
    if not starts:
        rows = [split_line(line, delimiter) for line in lines.peek(50)]
        width = sum(map(any, zip_longest(*rows, fillvalue="")))
        lead = 2 if width > 3 * len(names) or (width % 3 == 2) else 0
        starts = [lead + 3 * point for point in range(len(names))]
    held = cell_at(stated.get("DATA_INCLUDED", []), 0).lower()
    quantity = held.removeprefix("3d").strip("_ ")[:20]
    if quantity:
        lines.warnings.append(f"{lines.path.name} holds each marker's {quantity}, and no positions.")
        names = [f"{name} {quantity} {axis}" for name in names for axis in "XYZ"]
    return Columns(
        names,
        axis_columns(starts),
        points=not quantity,
        frame=0 if starts[0] else None,
        rate=parse_number(cell_at(stated.get("FREQUENCY", []), 0)),
        units="mm",
        stated_frames=parse_number(cell_at(stated.get("NO_OF_FRAMES", []), 0)),
    )
