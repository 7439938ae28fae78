"""Keeping a project whole when its files are unchanged, but release 0.1.0 read them otherwise."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from msgspec import structs

from mocapsum_core.body.former_names import current_names
from mocapsum_core.project.following import moved_lane, moved_project
from mocapsum_core.project.linking import RowMap, with_earlier_export
from mocapsum_core.project.model import Lane, Mark, Project, Segment, TakeLink
from mocapsum_core.project.settings import Ignored, Swap
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.cells import SPACES, cell_at, delimiter_of, parse_number, split_line
from mocapsum_core.util.text import open_text
from mocapsum_core.util.time_gaps import frames_by_time

_TABLES = (".csv", ".tsv", ".txt")
_SAMPLE_LINES = 60
Ranged = TypeVar("Ranged", Segment, Swap, Ignored)


@dataclass(frozen=True)
class _RowTable(RowMap):
    """Rows that do not move evenly. Outside the table, the scale and the shift hold."""

    rows: Sequence[int] = ()

    def row(self, row: int) -> int:
        return self.rows[row] if 0 <= row < len(self.rows) else super().row(row)


def follow_reading(project: Project, recording: Recording, link: TakeLink) -> Project:
    """The project with the names and rows that its files have now. `link` is that of `recording`."""
    old = project.take
    if not old.length or old.content_hash == link.content_hash:
        return project
    project = _with_current_names(project, recording.point_names)
    # The first projects kept no signatures, so there the lengths alone must show it.
    if old.signatures not in ((), link.signatures) or len(old.paths) != len(link.paths):
        return project
    if _was_joined_by_rows(old, recording):
        rows = RowMap(shift=recording.body.first_rows[0])
        project = _with_partners_moved(project, recording)
    elif (table := _frames_of_lines(old, recording)) is not None:
        rows = _RowTable(len(recording) / old.length, rows=table.tolist())
    else:
        return project
    return moved_project(project, with_earlier_export(link, old, rows), rows)


def _with_current_names(project: Project, names: Sequence[str]) -> Project:
    corrections = project.corrections
    saved = [name for swap in corrections.swaps for name in (swap.first, swap.second)]
    saved += [each.point for each in corrections.ignored]
    now = dict(zip(saved, current_names(saved, names), strict=True))
    swaps = (
        structs.replace(each, first=now[each.first], second=now[each.second]) for each in corrections.swaps
    )
    ignored = (structs.replace(each, point=now[each.point]) for each in corrections.ignored)
    corrections = structs.replace(corrections, swaps=tuple(swaps), ignored=tuple(ignored))
    return structs.replace(project, corrections=corrections)


def _was_joined_by_rows(old: TakeLink, recording: Recording) -> bool:
    """Files of one length used to be laid side by side, under the frame numbers of the first."""
    starts = recording.body.first_rows
    return (
        any(starts)
        and old.first_frame == recording.first_frame + starts[0]
        and old.length == len(recording) - max(starts)
    )


def _with_partners_moved(project: Project, recording: Recording) -> Project:
    """What belongs to one dancer moves with that dancer, by as much as their file did against the first."""
    starts = recording.body.first_rows
    of_point = {name: start - starts[0] for name, start in zip(recording.point_names, starts, strict=True)}
    of_dancer = {dancer.name: starts[dancer.points[0]] - starts[0] for dancer in recording.body.dancers}

    def later(value: Ranged, shift: int) -> Ranged:
        return structs.replace(value, start=value.start + shift, stop=value.stop + shift)

    def marks(own: Sequence[Mark]) -> list[Mark]:
        moved = (structs.replace(mark, index=mark.index + of_dancer.get(mark.dancer, 0)) for mark in own)
        return sorted(moved, key=lambda mark: mark.index)

    def lane_moved(lane: Lane) -> Lane:
        # A lane's segments must not overlap, so they move only all together.
        shifts = {of_dancer.get(segment.dancer, 0) for segment in lane.segments}
        if len(shifts) == 1:
            return moved_lane(lane, RowMap(shift=shifts.pop()))
        return structs.replace(lane, marks=marks(lane.marks), elected=marks(lane.elected))

    corrections = structs.replace(
        project.corrections,
        swaps=tuple(later(each, of_point.get(each.first, 0)) for each in project.corrections.swaps),
        ignored=tuple(later(each, of_point.get(each.point, 0)) for each in project.corrections.ignored),
    )
    return structs.replace(project, lanes=list(map(lane_moved, project.lanes)), corrections=corrections)


def _frames_of_lines(old: TakeLink, recording: Recording) -> Array | None:
    """For a table whose every line was taken for a frame, the row on which each line lies now.

    A line holds a frame, one person in a frame, or one point in a frame. The count of lines shows which.
    """
    is_table = [source.suffix.lower() in _TABLES for source in recording.sources] == [True]
    if not is_table or old.first_frame:
        return None
    if old.length == len(recording):
        return np.arange(old.length) if recording.first_frame else None
    values = recording.positions[..., 0] if recording.features is None else recording.features
    seen = np.isfinite(values)
    people = [seen[:, dancer.points].any(axis=1) for dancer in recording.body.dancers]
    frames = seen.any(axis=1).astype(int)
    for lines in (
        frames,
        sum(people, 0 * frames),
        len(people) * frames,
        seen.sum(axis=1),
        seen.shape[1] * frames,
    ):
        if lines.sum() == old.length:
            return np.repeat(np.arange(len(recording)), lines)
    return _frames_of_timed_lines(old.length, recording) if old.length < len(recording) else None


def _frames_of_timed_lines(count: int, recording: Recording) -> Array | None:
    """Lines in which nothing was tracked look like missing ones in the take, so the file's times decide."""
    try:
        with open_text(recording.sources[0]) as file:
            lines = [line.rstrip("\n") for line in file if any(map(str.isalnum, line))][-count:]
    except OSError:
        return None
    delimiter = delimiter_of(lines[:_SAMPLE_LINES], otherwise=SPACES)

    def numbers(column: int, lines: list[str]) -> Array:
        return np.array([parse_number(cell_at(split_line(line, delimiter), column)) for line in lines], float)

    for column in range(len(split_line("".join(lines[:1]), delimiter))):
        steps = np.diff(numbers(column, lines[:_SAMPLE_LINES]))
        if (steps > 0).any() and not (steps < 0).any():
            times = numbers(column, lines)
            frames = frames_by_time(times)
            # The lines of a footer have no time, and lie beyond the take.
            if len(frames) == count and len(recording) - 1 in (frames[-1], frames[np.isfinite(times)][-1]):
                return frames
    return None
