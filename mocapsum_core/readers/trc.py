"""Motion Analysis and OpenSim track files. Names count, and the header's numbers of them do not."""

import re
from itertools import pairwise
from pathlib import Path

from mocapsum_core.errors import MocapError
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.readers.capture import Capture
from mocapsum_core.readers.columns import Columns, read_columns, skip_to_numbers
from mocapsum_core.readers.lines import Lines, open_lines
from mocapsum_core.util.cells import SPACES, delimiter_of, parse_number, split_line
from mocapsum_core.util.progress import Progress

_NAMES = re.compile(r'\W*frame\s*#?"?\s*[\t,;| ]\s*"?time', re.IGNORECASE)
_AXIS = re.compile(r"\b([XYZ])\d+\b", re.IGNORECASE)


def read(path: Path, options: LoadOptions, progress: Progress) -> Capture:
    with open_lines(path, progress) as lines:
        return read_lines(lines)


def read_lines(lines: Lines) -> Capture:
    head = lines.peek(40)
    row = next((row for row, line in enumerate(head) if _NAMES.match(line[:60])), None)
    if row is None:
        raise MocapError(
            f"{lines.path.name} has no “Frame# Time” line of names, so it is not a whole TRC file."
        )
    delimiter = delimiter_of(head[row : row + 1], otherwise=SPACES)
    stated = _header(head[:row], delimiter)
    lines.skip(row + 1)
    axes = "".join(_AXIS.findall("".join(lines.peek(1))[:200])[:3]).upper()
    if len(axes) == 3 and axes != "XYZ":
        raise MocapError(
            f"The columns of {lines.path.name} run {', '.join(axes)}, where a TRC file has X, Y, Z."
        )
    skip_to_numbers(lines, delimiter)
    names = _names(split_line(head[row], delimiter)[2:])
    if not names:
        raise MocapError(f"{lines.path.name} names no markers.")
    if delimiter != SPACES:
        delimiter = delimiter_of(lines.peek(10), otherwise=SPACES)
        first_row = "".join(lines.peek(1))
        if delimiter == "," and " " in first_row.replace(", ", ""):  # the commas are decimal marks
            delimiter = SPACES
    columns = Columns(
        names,
        list(range(2, 2 + 3 * len(names))),
        frame=0,
        time=1,
        rate=parse_number(stated.get("datarate", "")),
        units=stated.get("units"),
        stated_frames=parse_number(stated.get("numframes", "")),
    )
    return read_columns(lines, delimiter, columns)


def _header(head: list[str], delimiter: str) -> dict[str, str]:
    rows = [" ".join(split_line(line, delimiter)).split() for line in head]
    for keys, values in pairwise(rows):
        if keys and keys[0].lower() == "datarate":
            return dict(zip(map(str.lower, keys), values, strict=False))
    return {}


def _names(cells: list[str]) -> list[str]:
    """A name every third cell, of which some may be blank; or names with any spacing between them."""
    filled = [index for index, cell in enumerate(cells) if cell]
    if filled and all(index % 3 == 0 for index in filled):
        return cells[: filled[-1] + 1 : 3]
    return [cells[index] for index in filled]
