"""Keeping a project's marks on their poses when its take is exported again."""

from collections.abc import Sequence
from typing import TypeVar

from msgspec import structs

from mocapsum_core.project.beats import mapped_beats
from mocapsum_core.project.linking import RowMap, row_map
from mocapsum_core.project.model import Lane, Mark, Project, Segment, TakeLink
from mocapsum_core.project.pairings import moved_pairing
from mocapsum_core.project.settings import Corrections, Ignored, MediaLink, Swap

Ranged = TypeVar("Ranged", Segment, Swap, Ignored)


def follow_take(project: Project, take: TakeLink) -> Project:
    """The project on `take`'s rows. Whatever now lies outside the take is kept."""
    return moved_project(project, take, row_map(project.take, take))


def moved_project(project: Project, take: TakeLink, rows: RowMap) -> Project:
    if rows == RowMap():
        return structs.replace(project, take=take)
    return structs.replace(
        project,
        take=take,
        lanes=[moved_lane(lane, rows) for lane in project.lanes],
        corrections=_moved_corrections(project.corrections, rows),
        beats=mapped_beats(project.beats, rows.row),
        media=tuple(_moved_media(link, rows, project.take.rate, take.rate) for link in project.media),
        pairings=tuple(
            moved_pairing(pairing, rows, RowMap() if pairing.other else rows) for pairing in project.pairings
        ),
    )


def is_stale(lane: Lane, take: TakeLink) -> bool:
    """Whether a lane was computed from motion that has since changed."""
    return lane.provenance is not None and lane.provenance.take_hash not in ("", take.content_hash)


def outside_count(lane: Lane, length: int) -> int:
    return sum(item.start < 0 or item.stop > length for item in lane.items)


def moved_lane(lane: Lane, rows: RowMap) -> Lane:
    return structs.replace(
        lane,
        marks=_moved_marks(lane.marks, rows),
        elected=_moved_marks(lane.elected, rows),
        segments=_moved_segments(lane.segments, rows),
        substates=_moved_segments(lane.substates, rows),
    )


def _moved_marks(marks: Sequence[Mark], rows: RowMap) -> list[Mark]:
    return [structs.replace(mark, index=rows.row(mark.index)) for mark in marks]


def _moved_segments(segments: Sequence[Segment], rows: RowMap) -> list[Segment]:
    """At a lower rate a short segment keeps one row, which the next must then give up."""
    moved: list[Segment] = []
    for segment in segments:
        start, stop = rows.span(segment.start, segment.stop)
        if moved and (rows.scale != 1 or rows.by_time):
            start = max(start, moved[-1].stop)
        moved.append(structs.replace(segment, start=start, stop=max(stop, start + 1)))
    return moved


def _moved_range(value: Ranged, rows: RowMap) -> Ranged:
    start, stop = rows.span(value.start, value.stop)
    return structs.replace(value, start=start, stop=stop)


def _moved_corrections(corrections: Corrections, rows: RowMap) -> Corrections:
    return Corrections(
        analysed=corrections.analysed and rows.span(*corrections.analysed),
        swaps=tuple(_moved_range(swap, rows) for swap in corrections.swaps),
        ignored=tuple(_moved_range(ignored, rows) for ignored in corrections.ignored),
        trusted=tuple(rows.span(*each) for each in corrections.trusted),
        corrupted=tuple(rows.span(*each) for each in corrections.corrupted),
    )


def _moved_media(link: MediaLink, rows: RowMap, old_rate: float, new_rate: float) -> MediaLink:
    old_start_s = -rows.shift / rows.scale / (old_rate or new_rate)
    return structs.replace(link, offset_s=link.media_time(old_start_s))
