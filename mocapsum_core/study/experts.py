"""What each annotator marked in a take, from its project and from annotation files beside it."""

from dataclasses import dataclass
from itertools import combinations, permutations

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
from mocapsum_core.exchange.annotation_files import file_lanes
from mocapsum_core.project.model import Kind, Lane, Mark
from mocapsum_core.recording import Clock
from mocapsum_core.rhythm.contacts import is_footfall_lane, key_lanes
from mocapsum_core.study.entry import annotated_lanes, by_annotator
from mocapsum_core.takes import OpenTake
from mocapsum_core.util.names import name_key


@dataclass(frozen=True)
class Expert:
    name: str
    marks: list[Mark]
    covered: Stretch
    """All the take once they are done; until then, as far as their marks reach."""

    def within(self, stretch: Stretch) -> list[Mark]:
        return [mark for mark in self.marks if stretch.start <= mark.index < stretch.stop]


def lanes_by_annotator(take: OpenTake, kind: Kind) -> dict[str, list[Lane]]:
    everyones = (*annotated_lanes(take.project), *file_lanes(take))
    lanes = key_lanes([lane for lane in everyones if lane.kind == kind and lane.role == "expert"])
    by_name = by_annotator(lanes)
    return {name: by_name[name] for name in sorted(by_name, key=name_key)}


def joined_lane(name: str, lanes: list[Lane]) -> Lane:
    """All the standing marks or segments of one annotator's lanes."""
    own = Lane(name=name, kind=lanes[0].kind, done=all(lane.done for lane in lanes))
    return own.with_items(item for lane in lanes for item in lane.standing())


def expert_lanes(take: OpenTake, kind: Kind = "marks") -> list[Lane]:
    """One lane for each annotator, named after them."""
    return [joined_lane(name, lanes) for name, lanes in lanes_by_annotator(take, kind).items()]


def is_marked(take: OpenTake, kind: Kind) -> bool:
    """Whether anyone has marks or segments of their own in it, footfalls apart, or has finished it."""
    return any(
        not is_footfall_lane(lane) for lanes in lanes_by_annotator(take, kind).values() for lane in lanes
    )


def experts_of(lanes: list[Lane], clock: Clock, tolerance: float | None) -> list[Expert]:
    """The annotators of `expert_lanes`, with one tolerance for all."""
    marks = [moments_of(lane, clock.length) for lane in lanes]
    gaps = [gap for each in marks if (gap := median_gap(rows_of(each)))]
    widest = WIDEST_FOR_BOUNDARIES_S if lanes and lanes[0].kind == "segments" else WIDEST_FOR_MARKS_S
    frames = tolerance_in_frames(tolerance, float(np.median(gaps)) if gaps else None, clock, widest)
    whole = Stretch(0, clock.length, frames, clock.rate)
    experts = []
    for lane, own in zip(lanes, marks, strict=True):
        if lane.done:
            experts.append(Expert(lane.name, own, whole))
        elif own:
            experts.append(Expert(lane.name, own, stretch_of_marks(rows_of(own), clock, whole.tolerance_s)))
    return experts


def expert_pairs(experts: list[Expert]) -> list[tuple[Expert, Expert, Stretch]]:
    """Each two annotators with the stretch that both covered."""
    pairs = [
        (first, second, first.covered.within(second.covered.start, second.covered.stop))
        for first, second in combinations(experts, 2)
    ]
    return [pair for pair in pairs if pair[2].length > 0]


def beyond_shared_stretch(experts: list[Expert]) -> list[str]:
    """A warning for each annotator with marks that are not compared with another annotator's."""
    warnings = []
    for one, other in permutations(experts, 2):
        if count := len(one.marks) - len(one.within(other.covered)):
            warnings.append(
                f"{count} of {one.name}'s {len(one.marks)} marks lie beyond the stretch that {other.name} "
                "covered, and are left out of their agreement. A finished lane covers the whole take."
            )
    return warnings
