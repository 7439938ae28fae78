"""Delimited text: a vendor's export, or any table of points or features, read by a layout and checked."""

import re
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from mocapsum_core.body.axis_and_units import is_whole_person
from mocapsum_core.body.names import parse_names
from mocapsum_core.errors import MissingOption, MocapError
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.readers import trc
from mocapsum_core.readers.bare_tables import bare_layout
from mocapsum_core.readers.capture import Capture
from mocapsum_core.readers.columns import read_columns
from mocapsum_core.readers.headings import names_quantity
from mocapsum_core.readers.known_layouts import KEYS, known_layouts
from mocapsum_core.readers.landmarks import name_numbered_points
from mocapsum_core.readers.lines import Lines, open_lines
from mocapsum_core.readers.long_tables import MixedRows, mixed_rows
from mocapsum_core.readers.other_tables import is_annotation_export, is_table_of_results, names_annotations
from mocapsum_core.readers.table_checks import FEWEST_POINTS, could_be_angles, has_bones, interleaving
from mocapsum_core.readers.table_columns import columns_of, omissions
from mocapsum_core.readers.table_guess import guess_layout
from mocapsum_core.readers.table_head import Head, first_rows, take_head
from mocapsum_core.readers.table_layout import (
    NAMED_FEATURES,
    Layout,
    changed_roles,
    listed_layout,
    question,
    remembered_columns,
)
from mocapsum_core.readers.vendor_tables import vendor_of
from mocapsum_core.util.cells import cell_at, parse_number, split_line
from mocapsum_core.util.progress import Progress

_TITLE_ROWS = 8
_SAMPLE_FRAMES = 30
_SAMPLE_ROWS = 20_000


def read(path: Path, options: LoadOptions, progress: Progress, only_start: bool = False) -> Capture:
    try:
        with open_lines(path, progress, only_start) as lines:
            return _read_lines(lines, options)
    except MixedRows:
        # A second person's or point's rows may all stand far below the first's.
        with open_lines(path, progress, only_start) as lines:
            sample = _rows_of_first_frames(lines, options)
        if not sample:
            raise
    with open_lines(path, progress, only_start) as lines:
        return _read_by_layout(lines, replace(take_head(lines), rows=sample), options)


def _read_lines(lines: Lines, options: LoadOptions) -> Capture:
    if _is_trc(lines):
        return trc.read_lines(lines)
    delimiter, rows = first_rows(lines)
    for row, cells in enumerate(rows[:_TITLE_ROWS]):
        if vendor := vendor_of(cells):
            lines.skip(row)
            columns = vendor(lines, delimiter)
            if not columns.names:
                raise MocapError(f"{lines.path.name} has no columns of positions or other measurements.")
            return read_columns(lines, delimiter, columns)
    if not options.columns and is_annotation_export(rows):
        raise _annotations(lines.path)
    return _read_by_layout(lines, take_head(lines), options)


def head_of(path: Path) -> Head | None:
    """None for a vendor's export, whose own header settles its layout."""
    with open_lines(path) as lines:
        return None if _is_vendors(lines) else take_head(lines)


def layout_for(head: Head, given: str | None) -> Layout:
    """By the `columns` option, or else as remembered for such headings, or else as guessed."""
    if not given and (remembered := remembered_columns(head)):
        with suppress(MissingOption):  # a damaged record must not keep a take from opening
            layout = layout_for(head, remembered)
            layout.notes.append(
                f"{head.path.name} is read with the columns that were chosen for a like file."
            )
            return layout
    text = (given or "").strip().lower()
    known = known_layouts().get(text)
    if text and not known and text != NAMED_FEATURES and "=" not in text:
        return listed_layout(head, text)
    if not head.has_header:
        return bare_layout(head)
    if known and not known.fits(head.headings):
        raise question(f"{head.path.name} lacks the headings of {known.title}")
    changes = changed_roles(head, text) if "=" in text else {}
    layout = guess_layout(replace(head, known=known) if known else head, changes, text != NAMED_FEATURES)
    layout.is_checked = not text
    return layout


def holds_motion(path: Path) -> bool:
    """From the start alone. False for annotations, results, prose and lists."""
    with open_lines(path) as lines:
        if _is_vendors(lines):
            return True
        _, rows = first_rows(lines)
        if is_annotation_export(rows):
            return False
        try:
            head = take_head(lines)
        except MocapError:
            return False
    if not head.has_header:
        return sum(parse_number(cell) is not None for cell in head.rows[0]) > 3
    layout = guess_layout(head, {})
    if layout.columns_of("x", "coordinate"):
        return True
    if not (features := layout.columns_of("feature")):
        return False
    # Among other figures, a column "t" is a statistic.
    has_clock = any(column < min(features) for column in layout.columns_of("frame", "time"))
    # A row of results may hold no number, and would then pass for the header.
    return not (is_table_of_results(rows[0], has_clock) or names_annotations(head.headings))


def _is_trc(lines: Lines) -> bool:
    return any(line.lstrip('" ').lower().startswith("pathfiletype") for line in lines.peek(_TITLE_ROWS))


def _is_vendors(lines: Lines) -> bool:
    return _is_trc(lines) or any(map(vendor_of, first_rows(lines)[1][:_TITLE_ROWS]))


def _annotations(path: Path) -> MocapError:
    return MocapError(f"{path.name} holds annotations, not a recording: open its take and import it.")


def _read_by_layout(lines: Lines, head: Head, options: LoadOptions) -> Capture:
    name = head.path.name
    layout = layout_for(head, options.columns)
    columns = columns_of(head, layout)
    if (
        layout.is_guessed
        and not columns.points
        and len(columns.names) < 3
        and names_annotations(head.headings)
    ):
        raise _annotations(head.path)
    if not columns.names:
        raise question(f"{name} has no columns of positions or other measurements")
    columns.finds_time_unit = columns.points and not options.rate
    # Where neither a heading nor the user says which column is the time, each row stays a frame.
    columns.finds_gaps = head.has_header or bool(options.columns)
    lines.warnings += layout.notes + omissions(head, layout)
    capture = read_columns(lines, head.delimiter, columns)
    if not len(capture):
        return capture
    if capture.positions is not None and head.has_header and layout.uses_headings:
        name_numbered_points(capture, capture.positions, options.skeleton)
    if doubt := _doubt(head, layout, capture):
        if layout.is_checked:
            raise doubt
        if capture.positions is not None:
            capture.warnings.append(f"{doubt.problem}.")
    return capture


def _doubt(head: Head, layout: Layout, capture: Capture) -> MissingOption | None:
    """What speaks against this reading."""
    name = head.path.name
    if (positions := capture.positions) is not None:
        if (
            not layout.columns_of(*KEYS)
            and (cycle := interleaving(positions.reshape(len(positions), -1))) > 1
        ):
            return mixed_rows(f"The rows of {name} take turns between {cycle} points or people")
        has_depth = positions.shape[2] == 3
        if has_depth and is_whole_person(parse_names(capture.names)) and could_be_angles(positions):
            return question(
                f"Read as positions, the columns of {name} make bones that do not keep their length"
            )
    elif (features := capture.features) is not None:
        are_numbered = len({re.sub(r"\d+", "", heading) for heading in capture.names}) == 1
        ends_alike = len({heading[-1:] for heading in capture.names}) <= 3
        could_be_points = (are_numbered or ends_alike or head.coordinates) and features.shape[1] % 3 == 0
        if _are_numbered_axes(capture.names) or _is_a_row_per_joint(head, layout):
            return question(f"{name} has values for a body's joints, but does not say which are X and Y")
        if could_be_points and has_bones(features.reshape(len(features), -1, 3)):
            return question(
                f"The columns of {name} move like a body's points, but their headings do not say so"
            )
    return None


def _are_numbered_axes(names: list[str]) -> bool:
    """As in `Knee_0`, `Knee_1`, `Knee_2`."""
    joints = list(dict.fromkeys(name[:-1].rstrip(" _.") for name in names))
    is_numbered = all(name[-1:].isdigit() for name in names) and len(names) / len(joints) in (2, 3, 4)
    return is_numbered and not any(map(names_quantity, joints)) and is_whole_person(parse_names(joints))


def _is_a_row_per_joint(head: Head, layout: Layout) -> bool:
    """With several values, none of which is headed as an angle or the like."""
    headings = [head.headings[column] for column in layout.columns_of("feature")]
    joints = [joint for column in layout.columns_of("point") for joint in set(head.cells(column))]
    return len(headings) > 1 and len(joints) >= FEWEST_POINTS and not any(map(names_quantity, headings))


def _rows_of_first_frames(lines: Lines, options: LoadOptions) -> list[list[str]]:
    """From the whole file. Empty where no clock shows which they are."""
    if _is_vendors(lines):
        return []
    head = take_head(lines)
    layout = layout_for(head, options.columns)
    clocks = layout.columns_of("frame") or layout.columns_of("time")
    if not clocks or not layout.is_guessed:
        return []
    stamps = list(dict.fromkeys(head.cells(clocks[0])))
    wanted = set(stamps[:_SAMPLE_FRAMES] + stamps[-_SAMPLE_FRAMES:])
    rows = (split_line(line, head.delimiter) for line in lines)
    return list(islice((row for row in rows if cell_at(row, clocks[0]) in wanted), _SAMPLE_ROWS))
