"""What the annotators of a study have taught: whose lanes count, and which suggestions they judged."""

from collections.abc import Mapping, Sequence

from mocapsum_core.errors import MocapError
from mocapsum_core.learning.lessons import Kind, Lesson
from mocapsum_core.project.model import Lane
from mocapsum_core.study import consensus
from mocapsum_core.study.entry import disputes
from mocapsum_core.study.experts import expert_lanes
from mocapsum_core.takes import OpenTake

KINDS: tuple[Kind, ...] = ("marks", "segments")


def teaching_lane(take: OpenTake, kind: Kind, annotator: str | None) -> Lane | None:
    """That annotator's, or by default the consensus, or else that of whoever marked most of the take."""
    agreed = consensus.consensus_lane(take.project) if kind == "marks" else None
    lanes = expert_lanes(take, kind)
    if agreed and (annotator is None or annotator.casefold() == consensus.NAME.casefold()):
        is_finished = all(lane.done for lane in lanes)
        settled = [mark for mark in agreed.standing() if mark.verdict or not mark.disputed]
        return Lane(name=consensus.NAME, marks=settled, done=is_finished and not disputes(agreed))
    if annotator is not None:
        lanes = [lane for lane in lanes if lane.name.casefold() == annotator.casefold()]
    return max(lanes, key=lambda lane: len(lane.items), default=None)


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
    if lane and lane.name == consensus.NAME:
        unreviewed += disputes(consensus.consensus_lane(take.project))
    return Lesson(
        take.recording,
        lane.items if lane else [],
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
        choices.append([lesson for lesson in lessons if lesson])
    chosen = max(choices, key=_annotated_count)
    if not _annotated_count(chosen):
        whose = f" by {annotator}" if annotator else ""
        raise MocapError(f"None of these takes has {kind or 'marks or segments'}{whose} to learn from.")
    return chosen


def _annotated_count(lessons: Sequence[Lesson]) -> int:
    return sum(bool(lesson.items) for lesson in lessons)
