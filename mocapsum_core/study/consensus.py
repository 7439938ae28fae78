"""One lane that the annotators agree on, and the disputes that a person settles.

A disputed mark is in the lane, with the share of the votes as its confidence. Until it is settled, it
stands if most annotators gave it, and is held back if not.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import median

import numpy as np
from msgspec import structs

from mocapsum_core.evaluation.comparison import by_dancer, pair_up, rows_of
from mocapsum_core.evaluation.matching import match
from mocapsum_core.project.edits import Edit
from mocapsum_core.project.following import outside_count
from mocapsum_core.project.items import amend
from mocapsum_core.project.model import CONSENSUS, Lane, Mark, Project, Provenance, item_order, item_start
from mocapsum_core.project.own_video import is_video
from mocapsum_core.recording import Clock
from mocapsum_core.study.agreement import annotated
from mocapsum_core.study.entry import Entry, disputes, read_project
from mocapsum_core.study.experts import Expert, expert_lanes, experts_of
from mocapsum_core.study.folder import Study
from mocapsum_core.study.outcome import Outcome, for_each
from mocapsum_core.takes import OpenTake
from mocapsum_core.util.progress import Progress, silent
from mocapsum_core.util.table import Table

NAME = "Consensus"
MAJORITY = 0.501


def build_consensus(
    study: Study, takes: Iterable[str] = (), *, tolerance: float | None = None, progress: Progress = silent
) -> Outcome:
    """Give each take that two or more annotators marked a consensus lane, and save it.

    What a person has settled, moved, added or deleted in an earlier consensus is kept.

    Parameters
    ----------
    takes
        Names, wildcards or `tag=value`; all the takes without any.
    tolerance
        How far apart marks may be and still be one, in seconds. By default a sixth of the gap between marks.

    Returns
    -------
    Outcome
        For each take, how many marks stand and how many disputes are left.
    """

    def build(entry: Entry, share: Progress) -> str:
        take = study.open(entry, share)
        project, clock = take.project, take.recording.clock
        lanes = expert_lanes(take)
        experts = experts_of(lanes, clock, tolerance)
        if len(experts) < 2:
            return "Fewer than two annotators."
        earlier = consensus_lane(project)
        lane = earlier or Lane(name=project.free_lane_name(NAME), author=NAME, threshold=MAJORITY)
        lane = _updated(lane, _voted(experts), experts[0].covered.tolerance, clock)
        if lane != earlier:
            project.lanes = [lane if each is earlier else each for each in project.lanes]
            if earlier is None:
                project.lanes.append(lane)
            take.save()
        summary = f"{len(lane.standing())} marks stand; {len(disputes(lane))} disputes to settle."
        if outside := sum(outside_count(each, clock.length) for each in lanes):
            summary += f" {outside} marks lie outside the take, and had no vote."
        return summary

    outcome = for_each("Consensus", annotated(study, takes), build, progress)
    study.refresh()
    return outcome


def consensus_lane(project: Project) -> Lane | None:
    return next((lane for lane in project.open_lanes() if lane.is_consensus), None)


def voted_afresh(lane: Lane, take: OpenTake) -> Lane:
    """The consensus as the annotators' present marks would give it, with what a person has settled."""
    clock = take.recording.clock
    experts = experts_of(expert_lanes(take), clock, None)
    return _updated(lane, _voted(experts), experts[0].covered.tolerance, clock) if len(experts) > 1 else lane


def settle(lane: Lane, dispute: Mark, keep: bool, label: str | None = None) -> Edit:
    """The edit that keeps a disputed mark, perhaps with another label, or drops it."""
    verdict = "accepted" if keep else "rejected"
    return amend(lane, [dispute], verdict=verdict, label=dispute.label if label is None else label).edit


def dispute_table(study: Study, takes: Iterable[str] = ()) -> Table:
    rows = []
    for entry in study.select(takes):
        project, _ = read_project(entry.project_file)
        in_dispute = disputes(consensus_lane(project))
        clock = Clock(project.take.rate, project.take.first_frame, project.take.length)
        if in_dispute and any(map(is_video, entry.files)):
            # Only the video knows the times of its frames, which may be uneven.
            clock = study.open(entry).recording.clock
        rows += [
            (entry.name, clock.frame_at(mark.index), clock.time_at(mark.index), mark.label, mark.note)
            for mark in in_dispute
        ]
    return Table("Disputes to settle", ("Take", "Frame", "Time (s)", "Label", "Votes"), rows)


def _voted(experts: Sequence[Expert]) -> list[Mark]:
    """The annotators' votes, dancer by dancer where their marks tell dancers apart."""
    voted = []
    for group in by_dancer(*(expert.marks for expert in experts)):
        voters = [
            replace(expert, marks=[expert.marks[place] for place in places])
            for expert, places in zip(experts, group, strict=True)
        ]
        voted += _joined(voters)
    return sorted(voted, key=item_start)


def _joined(experts: Sequence[Expert]) -> list[Mark]:
    """A mark for each set of marks, at most one of each annotator, that lie within the tolerance."""
    moments: list[dict[str, Mark]] = []
    for expert in experts:
        moments.sort(key=_middle)
        centres = np.array([_middle(votes) for votes in moments], dtype=np.int64)
        pairs = match(rows_of(expert.marks), centres, expert.covered.tolerance)
        for place, moment in pairs:
            moments[moment][expert.name] = expert.marks[place]
        matched = {place for place, _ in pairs}
        moments += [{expert.name: mark} for place, mark in enumerate(expert.marks) if place not in matched]
    return [_elected(votes, experts) for votes in moments]


def _middle(votes: dict[str, Mark]) -> int:
    return math.floor(median(mark.index for mark in votes.values()))


def _elected(votes: dict[str, Mark], experts: Sequence[Expert]) -> Mark:
    """One mark for the annotators' marks of one moment, with their commonest label."""
    row = _middle(votes)
    label, support = Counter(mark.label for mark in votes.values()).most_common(1)[0]
    dancer, _ = Counter(mark.dancer for mark in votes.values()).most_common(1)[0]
    mark = Mark(row, label=label, dancer=dancer)
    # A mark that any of them took from an algorithm still counts as that algorithm's.
    if sources := [each.source for each in votes.values() if each.origin in ("accepted", "computed")]:
        mark = structs.replace(mark, origin="accepted", source=sources[0])

    # Someone who has not got that far has not voted against it.
    voters = [
        each.name for each in experts if each.name in votes or each.covered.start <= row < each.covered.stop
    ]
    share = support / max(len(voters), 2)
    if share == 1:
        return mark
    said = dict.fromkeys(voters, "no mark") | {name: vote.label or "a mark" for name, vote in votes.items()}
    note = "; ".join(f"{name}: {vote}" for name, vote in said.items())
    return structs.replace(mark, disputed=True, confidence=share, note=note)


def _updated(lane: Lane, voted: list[Mark], tolerance: int, clock: Clock) -> Lane:
    """`lane` with the new votes, wherever no person has settled, moved, added or deleted a mark."""
    untouched = {mark.id for mark in set(lane.marks) & set(lane.elected)}
    by_people = [mark for mark in lane.marks if mark.id not in untouched]
    overruled = [mark for mark in lane.elected if mark.id not in untouched]
    overruled_ids = {mark.id for mark in overruled}
    added = [mark for mark in by_people if mark.id not in overruled_ids]
    # Untouched marks take part too, so that a decision cannot claim their vote in place of its own.
    pairs, _, elected = pair_up(sorted([*lane.elected, *added], key=item_start), voted, tolerance)
    elected += [structs.replace(new, id=old.id) for old, new in pairs if old.id in untouched]
    return structs.replace(
        lane,
        marks=sorted([*by_people, *elected], key=item_order),
        elected=sorted([*overruled, *elected], key=item_order),
        provenance=Provenance(CONSENSUS, {"tolerance_s": tolerance / clock.rate}),
    )
