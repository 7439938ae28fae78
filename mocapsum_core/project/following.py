"""Keeping a project on the capture's frame numbers when its take is exported again."""

from typing import TypeVar

from msgspec import structs

from mocapsum_core.project.model import Lane, Project, Segment, TakeLink
from mocapsum_core.project.settings import Corrections, Ignored, Swap

Ranged = TypeVar("Ranged", Segment, Swap, Ignored)


def follow_take(project: Project, take: TakeLink) -> Project:
    """The project on `take`'s rows. Whatever now lies outside the take is kept."""
    shift = project.take.first_frame - take.first_frame if project.take.length else 0
    if not shift:
        return structs.replace(project, take=take)
    return structs.replace(
        project,
        take=take,
        lanes=[shifted_lane(lane, shift) for lane in project.lanes],
        corrections=_shifted_corrections(project.corrections, shift),
        beats=structs.replace(project.beats, indices=tuple(index + shift for index in project.beats.indices)),
        media=tuple(
            structs.replace(link, offset_s=link.media_time(-shift / take.rate)) for link in project.media
        ),
    )


def shifted_lane(lane: Lane, shift: int) -> Lane:
    return structs.replace(
        lane,
        marks=[structs.replace(mark, index=mark.index + shift) for mark in lane.marks],
        segments=[_shifted(segment, shift) for segment in lane.segments],
        substates=[_shifted(segment, shift) for segment in lane.substates],
    )


def is_stale(lane: Lane, take: TakeLink) -> bool:
    """Whether a lane was computed from motion that has since changed."""
    return lane.provenance is not None and lane.provenance.take_hash not in ("", take.content_hash)


def outside_count(lane: Lane, length: int) -> int:
    return sum(item.start < 0 or item.stop > length for item in lane.items)


def _shifted(value: Ranged, shift: int) -> Ranged:
    return structs.replace(value, start=value.start + shift, stop=value.stop + shift)


def _shifted_corrections(corrections: Corrections, shift: int) -> Corrections:
    def span(rows: tuple[int, int]) -> tuple[int, int]:
        return rows[0] + shift, rows[1] + shift

    return Corrections(
        analysed=corrections.analysed and span(corrections.analysed),
        swaps=tuple(_shifted(swap, shift) for swap in corrections.swaps),
        ignored=tuple(_shifted(ignored, shift) for ignored in corrections.ignored),
        trusted=tuple(map(span, corrections.trusted)),
        corrupted=tuple(map(span, corrections.corrupted)),
    )
