"""What each annotator marked in a take, from its project and from annotation files beside it."""

from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np

from mocapsum_core.evaluation.comparison import moments_of, rows_of
from mocapsum_core.evaluation.stretch import (
    WIDEST_FOR_BOUNDARIES_S,
    WIDEST_FOR_MARKS_S,
    Stretch,
    median_gap,
    stretch_of_marks,
    tolerance_in_frames,
)
from mocapsum_core.exchange.importing import import_lanes
from mocapsum_core.project.model import Lane, Mark
from mocapsum_core.recording import Clock
from mocapsum_core.study.entry import FILE_ANNOTATOR, Entry, annotated_lanes, annotator_of
from mocapsum_core.takes import OpenTake

Kind = Literal["marks", "segments"]


@dataclass(frozen=True)
class Expert:
    name: str
    marks: list[Mark]
    covered: Stretch
    """All the take once they are done; until then, as far as their marks reach."""

    def within(self, stretch: Stretch) -> list[Mark]:
        return [mark for mark in self.marks if stretch.start <= mark.index < stretch.stop]


def file_lanes(entry: Entry, take: OpenTake) -> list[Lane]:
    """The lanes of the annotation files beside the take, unless the project has imported them already."""
    if take.project.is_blind:
        return []
    imported = [
        {(item.start, item.stop) for item in lane.items if item.origin == "imported"}
        for lane in take.project.lanes
    ]
    lanes = []
    kept = {lane.name for lane in take.project.lanes if lane.author == FILE_ANNOTATOR}
    for path in (each for each in entry.annotation_files if each.stem not in kept):
        found = import_lanes(path, take.recording, take.project).lanes
        for lane in found:
            places = {(item.start, item.stop) for item in lane.items}
            # The project's copy may have been corrected since, so most of it need only be alike.
            if places and not any(2 * len(places & known) > len(places) for known in imported):
                lane.author = lane.author or (FILE_ANNOTATOR if len(found) == 1 else lane.name)
                lanes.append(lane)
    return lanes


def expert_lanes(entry: Entry, take: OpenTake, kind: Kind = "marks") -> list[Lane]:
    """One lane for each annotator, named after them, with all their standing marks or segments."""
    by_name: dict[str, list[Lane]] = {}
    for lane in (*annotated_lanes(take.project), *file_lanes(entry, take)):
        if lane.kind == kind and lane.role == "expert":
            by_name.setdefault(annotator_of(lane), []).append(lane)
    return [
        Lane(
            name=name,
            kind=kind,
            done=all(lane.done for lane in lanes),
            **{kind: [item for lane in lanes for item in lane.standing()]},  # type: ignore[arg-type]
        )
        for name, lanes in sorted(by_name.items())
    ]


def experts_of(lanes: list[Lane], clock: Clock, tolerance: float | None) -> list[Expert]:
    """The annotators of `expert_lanes`, with one tolerance for all."""
    marks = [moments_of(lane, clock.length) for lane in lanes]
    gaps = [gap for each in marks if (gap := median_gap(rows_of(each)))]
    widest = WIDEST_FOR_BOUNDARIES_S if lanes and lanes[0].kind == "segments" else WIDEST_FOR_MARKS_S
    frames = tolerance_in_frames(tolerance, float(np.median(gaps)) if gaps else None, clock, widest)
    whole = Stretch(0, clock.length, frames, clock.rate)
    return [
        Expert(
            lane.name, own, whole if lane.done else stretch_of_marks(rows_of(own), clock, frames / clock.rate)
        )
        for lane, own in zip(lanes, marks, strict=True)
        if own or lane.done
    ]


def expert_pairs(experts: list[Expert]) -> list[tuple[Expert, Expert, Stretch]]:
    """Each two annotators with the stretch that both covered."""
    pairs = [
        (first, second, first.covered.within(second.covered.start, second.covered.stop))
        for first, second in combinations(experts, 2)
    ]
    return [pair for pair in pairs if pair[2].length > 0]
