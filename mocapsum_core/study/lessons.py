"""What the annotators of a study have taught: whose lanes count, and which suggestions they judged."""

from collections.abc import Mapping, Sequence

from msgspec import structs

from mocapsum_core.errors import MocapError
from mocapsum_core.learning.lessons import Lesson, overlap
from mocapsum_core.project.model import Kind, Lane, Mark
from mocapsum_core.rhythm.contacts import is_footfall_lane
from mocapsum_core.study import consensus
from mocapsum_core.study.entry import disputes
from mocapsum_core.study.experts import joined_lane, lanes_by_annotator
from mocapsum_core.takes import OpenTake
from mocapsum_core.util.names import same_name

KINDS: tuple[Kind, ...] = ("marks", "segments")


def teaching_lane(take: OpenTake, kind: Kind, annotator: str | None) -> Lane | None:
    """That annotator's, or by default the consensus, or else that of whoever marked most of the take."""
    lanes = [_one_lane(name, own) for name, own in lanes_by_annotator(take, kind).items()]
    agreed = consensus.consensus_lane(take.project) if kind == "marks" else None
    if agreed and (annotator is None or same_name(annotator, consensus.NAME)):
        # What was marked since the last vote must not pass for "none of the labels".
        agreed = consensus.voted_afresh(agreed, take)
        return structs.replace(agreed, done=all(lane.done for lane in lanes) and not disputes(agreed))
    if annotator is not None:
        lanes = [lane for lane in lanes if same_name(lane.name, annotator)]
    return max(lanes, key=lambda lane: len(lane.items), default=None)


def _one_lane(name: str, lanes: list[Lane]) -> Lane:
    """An annotator's lanes joined or, where their segments overlap, the one that has most."""
    joined = joined_lane(name, lanes)
    if overlap(joined.items):
        return joined_lane(name, [max(lanes, key=lambda lane: len(lane.standing()))])
    return joined


def lesson_of(name: str, take: OpenTake, kind: Kind, annotator: str | None) -> Lesson | None:
    """None if nobody has marked, finished or rejected anything of this kind in the take."""
    lane = teaching_lane(take, kind, annotator)
    suggested = [
        each for each in take.project.open_lanes() if (each.role, each.kind) == ("suggestions", kind)
    ]
    # A verdict does not say whose it is, so one annotator's lesson needs a lane of theirs.
    has_verdicts = annotator is None and any(item.verdict for each in suggested for item in each.items)
    if lane is None and not has_verdicts:
        return None
    unreviewed = [item for each in suggested for item in each.standing() if not item.verdict]
    in_dispute = disputes(lane)
    unreviewed += in_dispute
    return Lesson(
        take.recording,
        [item for item in lane.standing() if item not in in_dispute] if lane else [],
        rejected=[item for each in suggested for item in each.items if item.verdict == "rejected"],
        unreviewed=unreviewed,
        finished=bool(lane and lane.done),
        corrections=take.project.corrections,
        name=name,
    )


def lessons_in(takes: Mapping[str, OpenTake], kind: Kind | None, annotator: str | None) -> list[Lesson]:
    """Of the takes by name. Without a `kind`, of the one that more takes have."""
    if kind is not None and kind not in KINDS:
        raise MocapError(f"What is learned is marks or segments, not {kind!r}.")
    choices = []
    for each in (kind,) if kind else KINDS:
        lessons = (lesson_of(name, take, each, annotator) for name, take in takes.items())
        choices.append(_without_footfalls([lesson for lesson in lessons if lesson]))
    chosen = max(choices, key=_annotated_count)
    if not _annotated_count(chosen):
        whose = f" by {annotator}" if annotator else ""
        raise MocapError(f"None of the chosen takes has {kind or 'marks or segments'}{whose} to learn from.")
    return chosen


def _without_footfalls(lessons: list[Lesson]) -> list[Lesson]:
    """A take with only footfalls says nothing of other marks. They are learned if there is nothing else."""

    def has_only_footfalls(lesson: Lesson) -> bool:
        marks = [item for item in lesson.items if isinstance(item, Mark)]
        return is_footfall_lane(Lane(name="", marks=marks))

    others = [lesson for lesson in lessons if not has_only_footfalls(lesson)]
    return others if _annotated_count(others) else lessons


def _annotated_count(lessons: Sequence[Lesson]) -> int:
    return sum(bool(lesson.items) for lesson in lessons)
