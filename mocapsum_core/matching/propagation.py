"""Mark once, find everywhere: the same moment or stretch in every repetition, by template matching."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import Any, TypeVar

import numpy as np
from msgspec import structs

from mocapsum_core.cleaning.pipeline import NO_CORRECTIONS
from mocapsum_core.errors import MocapError
from mocapsum_core.features.activity import dancing_range
from mocapsum_core.features.motion import describe_motion
from mocapsum_core.features.sampling import RATE
from mocapsum_core.matching.non_max_suppression import (
    Candidate,
    labels_together,
    suppress_marks,
    suppress_segments,
    suppression_reach,
)
from mocapsum_core.matching.performance import SAME_MOMENT_S, Performance
from mocapsum_core.matching.search import LIKELY, MIRROR_HANDICAP, find_matches, with_repetitions
from mocapsum_core.matching.signals import comparable_signals
from mocapsum_core.matching.templates import cluster_examples, mean_template, rejection_factors
from mocapsum_core.matching.verification import MOST_COMPARED, same_movement
from mocapsum_core.project.model import Lane, Mark, Provenance, Segment, item_order
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, in_turn, portion, silent

SOURCE = "propagate"
LEAST_CONFIDENCE = 0.1
TEMPERING = 1.3
"""Above even, odds are replaced by one plus their logarithm, to this power."""

Example = Mark | Segment
Item = TypeVar("Item", bound=Example | Candidate)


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
    """Suggest where marked moments or stretches happen again, by subsequence dynamic time warping.

    Parameters
    ----------
    take : Recording
        The take on which the examples were marked.
    examples : sequence of Mark, or sequence of Segment
        What to look for, in rows of `take`. Each suggestion gets its example's label.
    target : Recording, optional
        The take to search; by default `take`. At least half of the points' names must agree.
    dancer : str, optional
        The dancer to read the examples from; by default each example's own, or else all together.
    target_dancer : str, optional
        The dancer to search; by default the same one.
    mirrored : bool, default False
        Also search with left and right exchanged. Such a suggestion has the note "mirrored".
    rejected : sequence of Mark, or sequence of Segment, optional
        Earlier suggestions that were wrong, in rows of the take to search. Their likes lose confidence.
    corrections, target_corrections : Corrections, optional
        The user's repairs of each take. Only the analysed range is searched. Without one, the standing about
        before and after the dance is left out, unless an example lies there.
    progress : callable, optional
        Called with the share done, from 0 to 1, and the stage.

    Returns
    -------
    Lane
        Suggestions in rows of the take searched, with confidences from 0.1 to 1, without the examples
        themselves. A confidence estimates the probability that a suggestion is right. The `standing()` ones,
        from 0.5, are the method's own choice, and there are none where the movement seems absent.
    """
    if not examples:
        raise MocapError("There is nothing to look for: give at least one mark or segment.")
    if len({type(item) for item in (*examples, *rejected)}) > 1:
        raise MocapError("Give either marks or segments to look for, not both.")
    marked = Performance.of(take, corrections, portion(progress, 0, 0.25))
    if target is None or target is take:
        target = take
        searched = marked
        target_corrections = corrections
    else:
        searched = Performance.of(target, target_corrections, portion(progress, 0.25, 0.4)).ordered_like(
            marked
        )

    candidates: list[Candidate] = []
    any_captured = False
    by_dancer = _by_dancer(examples, marked, dancer)
    for (name, items), stage in in_turn(list(by_dancer.items()), portion(progress, 0.4, 0.95)):
        source, goal = _paired(marked, name, searched, target_dancer)
        if not goal.usable.any():
            raise MocapError("There is no usable frame in the range to search.")
        if goal is source:
            candidates += [
                Candidate(item.start, item.stop, item.label, goal.dancer, -1.0, 1.0, is_example=True)
                for item in items
            ]
        # Where nobody was captured there is only filling, which would match any stillness.
        captured = [item for item in items if not source.lost[max(item.start, 0) : item.stop].all()]
        if captured:
            any_captured = True
            wrong = [item for item in rejected if not goal.dancer or item.dancer in ("", goal.dancer)]
            candidates += _candidates(source, goal, captured, wrong, mirrored, stage)
    if not any_captured:
        raise MocapError("Everything to look for lies where the dancer was not captured.")
    if target_corrections.analysed is None and len(_danced(examples, take, corrections)) == len(examples):
        candidates = _danced(candidates, target, target_corrections)

    settings = {"dancer": dancer, "target_dancer": target_dancer, "mirrored": mirrored}
    counts = {"examples": len(examples), "rejected": len(rejected)}
    provenance = Provenance(SOURCE, settings | counts, target.content_hash)
    lane = Lane(name="Suggestions", role="suggestions", threshold=LIKELY, provenance=provenance)
    closing = portion(progress, 0.95, 1)
    if isinstance(examples[0], Mark):
        reach = suppression_reach(examples, SAME_MOMENT_S * take.rate)
        together = labels_together(examples, 2 * reach)
        kept = suppress_marks(candidates, round(reach * target.rate / take.rate), together, closing)
        lane.marks = [Mark(found.start, **_fields(found)) for found in kept]
    else:
        kept = suppress_segments(candidates, closing)
        lane.kind = "segments"
        lane.segments = [Segment(found.start, found.stop, **_fields(found)) for found in kept]
    lane.items.sort(key=item_order)
    progress(1.0, "Done")
    return lane


def nothing_found(lane: Lane, is_elsewhere: bool) -> str:
    """What to tell the user of a result in which no suggestion reaches the threshold."""
    verdict = "be in this take" if is_elsewhere else "come again in this take"
    if not lane.items:
        return f"Nothing was found: the movement does not seem to {verdict}."
    best = max(item.confidence or 0 for item in lane.items)
    return f"Nothing was found at a confidence of {lane.threshold:g} or more: the best match has {best:.2f}."


def _danced(items: Sequence[Item], take: Recording, corrections: Corrections) -> list[Item]:
    """Those whose middle is in neither the wait before the dance nor that after it."""
    start, stop = dancing_range(describe_motion(take, structs.replace(corrections, analysed=None)))
    return [item for item in items if start <= take.clock.clamp((item.start + item.stop - 1) // 2) < stop]


def _by_dancer(examples: Sequence[Example], marked: Performance, dancer: str) -> dict[str, list[Example]]:
    """The examples that lie in the take, by the dancer to read them from. No name means all."""
    frames = marked.clock.length
    by_dancer = defaultdict(list)
    for item in examples:
        if item.start < frames and item.stop > 0:
            own = item.dancer if item.dancer in marked.dancer_names else ""
            by_dancer[dancer or own].append(item)
    if not by_dancer:
        raise MocapError(f"Everything to look for lies outside the take, which has rows 0 to {frames - 1}.")
    return by_dancer


def _paired(
    marked: Performance, ours: str, searched: Performance, theirs: str
) -> tuple[Performance, Performance]:
    """The dancer to read and the one to search, of whom only one need be named."""

    def counterpart(name: str, among: Performance, where: str) -> str:
        if name in among.dancer_names:
            return name
        if len(among.dancer_names) > 1:
            choices = ", ".join(map(repr, among.dancer_names))
            raise MocapError(f"There is no dancer {name!r} in the take {where}; name one of {choices}.")
        return ""

    if ours and not theirs:
        theirs = counterpart(ours, searched, "to search")
    elif theirs and not ours:
        ours = counterpart(theirs, marked, "with the marks")
    source = marked.only(ours)
    if searched is marked and ours == theirs:
        return source, source
    return source, searched.only(theirs)


def _candidates(
    source: Performance,
    goal: Performance,
    examples: list[Example],
    rejected: list[Example],
    mirrored: bool,
    progress: Progress,
) -> Iterator[Candidate]:
    signals = comparable_signals(source, goal, mirrored, portion(progress, 0, 0.3))
    sources = [signals.source] if signals.mirrored is None else [signals.source, signals.mirrored]
    goal_paths = signals.space.paths(goal)
    by_label = defaultdict(list)
    for item in examples:
        by_label[item.label].append(item)
    for label, stage in in_turn(list(by_label), portion(progress, 0.3, 1)):
        spans = _spans(by_label[label], source)
        wrong = _spans((item for item in rejected if item.label in (label, "")), goal)
        searches = list(product(cluster_examples(signals.source, spans), sources))
        for (cluster, signal), step in in_turn(searches, stage):
            is_mirrored = signal is signals.mirrored
            template, shape = mean_template(signal, cluster)
            own = cluster if goal is source and not is_mirrored else cluster[:0]
            matches = find_matches(template, shape, signals.target, own, portion(step, 0, 0.7))
            confidences = matches.confidences(own)
            confidences[matches.near(wrong, SAME_MOMENT_S * RATE)] = 0
            if len(wrong):
                confidences *= rejection_factors(signals.target, matches.spans, wrong, sources, spans)
            places = _usable_places(goal, matches.spans, confidences)
            # A picture's cells are no points: they differ too much between people to be compared one by one.
            if places and goal.kind != "images":
                # In the example's own take its repetitions are in question, so they cannot speak for it.
                known = (
                    cluster if goal is source else with_repetitions(signal, cluster, portion(step, 0.7, 1))
                )
                best = matches.spans[_likeliest(places, confidences)]
                confidences *= same_movement(
                    signals.space.paths(source, is_mirrored), known, goal_paths, best
                )
            costs = matches.costs * (MIRROR_HANDICAP if is_mirrored else 1)
            for match, place in places.items():
                if (confidence := float(confidences[match])) >= LEAST_CONFIDENCE:
                    yield Candidate(*place, label, goal.dancer, costs[match], confidence, is_mirrored)


def _usable_places(goal: Performance, spans: Array, confidences: Array) -> dict[int, tuple[int, int]]:
    """By number, the start and stop of each match that might be suggested."""
    numbers = np.flatnonzero(confidences >= LEAST_CONFIDENCE).tolist()
    return {match: place for match in numbers if (place := goal.usable_rows(spans[match]))}


def _likeliest(numbers: Iterable[int], confidences: Array) -> list[int]:
    """The best few of these matches that are likely, or else the best one."""
    best = sorted(numbers, key=lambda match: -confidences[match])[:MOST_COMPARED]
    return [match for match in best if confidences[match] >= LIKELY] or best[:1]


def _spans(items: Iterable[Example], performance: Performance) -> Array:
    return performance.spans(np.array([(item.start, item.stop) for item in items], np.intp).reshape(-1, 2))


def _tempered(probability: float) -> float:
    """However well a match fits, a person may place the moment elsewhere, so high odds are scaled down."""
    if probability <= LIKELY:
        return probability
    odds = (1 + math.log(probability / max(1 - probability, 1e-12))) ** TEMPERING
    return float(odds / (1 + odds))


def _fields(found: Candidate) -> dict[str, Any]:
    """What a suggested mark or segment records, besides its place."""
    return {
        "label": found.label,
        "dancer": found.dancer,
        "note": "mirrored" if found.mirrored else "",
        "confidence": round(_tempered(found.confidence), 3),
        "origin": "computed",
        "source": SOURCE,
    }
