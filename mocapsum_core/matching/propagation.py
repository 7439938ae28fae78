"""Mark once, find everywhere: the same moment or stretch in every repetition."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from mocapsum_core.cleaning.pipeline import NO_CORRECTIONS, Cleaned, clean
from mocapsum_core.errors import MocapError
from mocapsum_core.matching.confidence import LIKELY, confidences
from mocapsum_core.matching.examples import kinds, trust
from mocapsum_core.matching.non_max_suppression import Candidate, settle_marks, settle_segments
from mocapsum_core.matching.searching import overlapping, search
from mocapsum_core.matching.signals import Performance, signals
from mocapsum_core.project.model import Lane, Mark, Provenance, Segment, item_order
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, portion, portions, silent

SOURCE = "propagate"
LEAST_CONFIDENCE = 0.1
SAME_MOMENT = 4.5
"""In samples: 0.15 s."""
MIRROR_HANDICAP = 1.15
"""Where a plain and a mirrored match are about as good, the plain one stands."""

Example = Mark | Segment


def propagate(
    take: Recording,
    examples: Sequence[Mark] | Sequence[Segment],
    *,
    target: Recording | None = None,
    dancer: str = "",
    target_dancer: str = "",
    mirrored: bool = False,
    rejected: Sequence[Mark] | Sequence[Segment] = (),
    corrections: Corrections = NO_CORRECTIONS,
    target_corrections: Corrections = NO_CORRECTIONS,
    progress: Progress = silent,
) -> Lane:
    """Suggest where the `examples` of `take` happen again, in it or in `target`.

    An example is read from its own dancer, or from `dancer` if that is given, and looked for in
    `target_dancer`, by default the same one. `rejected` are earlier suggestions that were wrong.
    The lane holds every candidate worth showing; its `standing()` ones are the tool's own choice.
    """
    if not examples:
        raise MocapError("There is nothing to look for: give at least one mark or segment.")
    if len({type(item) for item in (*examples, *rejected)}) > 1:
        raise MocapError("Give either marks or segments to look for, not both.")
    cleaned = clean(take, corrections, portion(progress, 0, 0.2))
    if target is None or target is take:
        target, searched = take, cleaned
    else:
        searched = clean(target, target_corrections, portion(progress, 0.2, 0.3))

    by_dancer = defaultdict(list)
    for item in examples:
        if item.start < len(take) and item.stop > 0:
            by_dancer[dancer or (item.dancer if item.dancer in cleaned.dancers else "")].append(item)
    if not by_dancer:
        raise MocapError(
            f"Everything to look for lies outside the take, which has rows 0 to {len(take) - 1}."
        )
    candidates: list[Candidate] = []
    searched_for = 0
    stages = portions(portion(progress, 0.3, 0.95), len(by_dancer))
    for (name, items), stage in zip(by_dancer.items(), stages, strict=True):
        ours, theirs = _dancers(name, target_dancer, cleaned, searched)
        source = Performance(take, cleaned, ours)
        goal = source if searched is cleaned and ours == theirs else Performance(target, searched, theirs)
        if not goal.usable.any():
            raise MocapError("There is no usable frame in the range to search.")
        wrong = [item for item in rejected if item.dancer in ("", theirs) or not theirs]
        if goal is source:
            candidates += [
                Candidate(item.start, item.stop, item.label, goal.dancer, -1.0, 1.0, given=True)
                for item in items
            ]
        # Where nobody was captured there is only filling, which would match any stillness.
        if captured := [item for item in items if not source.lost[max(item.start, 0) : item.stop].all()]:
            searched_for += len(captured)
            candidates += _candidates(source, goal, captured, wrong, mirrored, stage)
    if not searched_for:
        raise MocapError("Everything to look for lies where the dancer was not captured.")

    closing = portion(progress, 0.95, 1)
    settings = {"dancer": dancer, "target_dancer": target_dancer, "mirrored": mirrored}
    counts = {"examples": len(examples), "rejected": len(rejected)}
    lane = Lane(
        name="Suggestions",
        role="suggestions",
        threshold=LIKELY,
        provenance=Provenance(SOURCE, settings | counts, target.content_hash),
    )
    if isinstance(examples[0], Mark):
        reach = round(SAME_MOMENT * goal.rows_a_sample)
        settled = settle_marks(candidates, examples, reach, target.rate / take.rate, closing)
        lane.marks = [Mark(found.start, **found.fields(SOURCE)) for found in settled]
    else:
        settled = settle_segments(candidates, closing)
        lane.kind = "segments"
        lane.segments = [Segment(found.start, found.stop, **found.fields(SOURCE)) for found in settled]
    lane.items.sort(key=item_order)
    progress(1.0, "Done")
    return lane


def _dancers(ours: str, theirs: str, cleaned: Cleaned, searched: Cleaned) -> tuple[str, str]:
    """The dancer to read and the one to search, where only one of them is named. Empty means all."""

    def counterpart(name: str, among: Cleaned, where: str) -> str:
        if name in among.dancers:
            return name
        if len(among.dancers) > 1:
            choices = ", ".join(map(repr, among.dancers))
            raise MocapError(f"There is no dancer {name!r} in the take {where}; name one of {choices}.")
        return ""

    if ours and not theirs:
        return ours, counterpart(ours, searched, "to search")
    if theirs and not ours:
        return counterpart(theirs, cleaned, "with the marks"), theirs
    return ours, theirs


def _spans(items: Iterable[Example], performance: Performance) -> Array:
    """(items, 2) in samples; a mark starts and ends at once."""
    rows = [(item.start, item.start if isinstance(item, Mark) else item.stop) for item in items]
    inside = np.array(rows, float).reshape(-1, 2).clip(0, len(performance.take))
    return np.asarray(inside / performance.rows_a_sample)


def _candidates(
    source: Performance,
    goal: Performance,
    examples: list[Example],
    rejected: list[Example],
    mirrored: bool,
    progress: Progress,
) -> Iterator[Candidate]:
    described = signals(source, goal, mirrored, portion(progress, 0, 0.3))
    views = [described.source] if described.mirrored is None else [described.source, described.mirrored]
    by_label = defaultdict(list)
    for item in examples:
        by_label[item.label].append(item)
    stages = portions(portion(progress, 0.3, 1), len(by_label))
    for (label, items), stage in zip(by_label.items(), stages, strict=True):
        spans = _spans(items, source)
        wrong = _spans((item for item in rejected if item.label in (label, "")), goal)
        searches = [(kind, view) for kind in kinds(described.source, spans) for view in views]
        for (kind, view), step in zip(searches, portions(stage, len(searches)), strict=True):
            flipped = view is described.mirrored
            own = kind.spans if goal is source and not flipped else spans[:0]
            matches = search(kind.template(view), kind.shape, described.target, own, step)
            known = overlapping(matches.spans, own, 2 * SAME_MOMENT)
            confidence = np.where(known, 0, confidences(matches, known))
            if len(wrong):
                confidence *= trust(described.target, matches.spans, [(each, spans) for each in views], wrong)
                confidence[overlapping(matches.spans, wrong, SAME_MOMENT)] = 0
            for number in np.flatnonzero(confidence >= LEAST_CONFIDENCE):
                if rows := _usable_rows(goal, *matches.spans[number]):
                    cost = matches.costs[number] * (MIRROR_HANDICAP if flipped else 1)
                    yield Candidate(*rows, label, goal.dancer, cost, float(confidence[number]), flipped)


def _usable_rows(goal: Performance, start: float, end: float) -> tuple[int, int] | None:
    """The start and stop of a match given in samples.

    A mark moves off a corrupted frame if it can, and a segment ends where the capture does.
    """
    first, stop = round(start * goal.rows_a_sample), round(end * goal.rows_a_sample)
    middle = goal.take.clock.clamp((first + stop) // 2)
    usable = int(goal.nearest_usable[middle])
    if abs(usable - middle) > SAME_MOMENT * goal.rows_a_sample:
        return None
    if stop <= first:
        return usable, usable + 1
    first, stop = goal.take.clock.clamp(first), min(stop, len(goal.take))
    lost = first + np.flatnonzero(goal.lost[first:stop])
    return int(lost[lost < usable].max(initial=first - 1)) + 1, int(lost[lost > usable].min(initial=stop))
