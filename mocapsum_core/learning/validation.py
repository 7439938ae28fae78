"""Trying each fold's network on what it was not shown."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mocapsum_core.evaluation.matching import match
from mocapsum_core.evaluation.stretch import WIDEST_FOR_MARKS_S, median_gap, tolerance_in_frames
from mocapsum_core.learning.lessons import Events, SampledLesson
from mocapsum_core.learning.network import Weights
from mocapsum_core.learning.order import fit_order
from mocapsum_core.learning.predictor import Candidates, Predictor
from mocapsum_core.learning.training_set import TrainingSet
from mocapsum_core.learning.verification import fit_prototypes
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, in_turn, paced

LEAST_OVERLAP = 0.5
"""A segment is right if it shares this much of the time that it and the annotator's cover together."""


@dataclass(frozen=True, eq=False, repr=False)
class Trial:
    """One take, or one part of it, and what a network that had not seen it suggested there."""

    take: int
    due: Events
    candidates: Candidates
    right: Array
    """(N,) flags for the candidates."""


def cross_validate(
    taught: TrainingSet, folds: Sequence[Array], networks: Sequence[Weights], progress: Progress
) -> list[Trial]:
    """`folds` holds that of each sample of each lesson, and `networks` the one that left out each fold."""
    trials = []
    for fold, stage in in_turn(range(len(networks)), progress):
        shown = [own != fold for own in folds]
        predictor = predictor_of(taught, shown, [networks[fold]])
        taught_categories = np.concatenate([events.categories for events, _ in _shown_events(taught, shown)])
        left_out = [number for number, own in enumerate(shown) if not own.all()]
        for number in paced(left_out, stage, "Trying it on the takes left out"):
            judged = ~shown[number] & taught.known[number]
            trials.append(_trial(predictor, taught.lessons[number], number, judged, taught_categories))
    return trials


def predictor_of(taught: TrainingSet, shown: Sequence[Array], networks: Sequence[Weights]) -> Predictor:
    """With the order and the examples of only the flagged samples of each lesson."""
    takes = _shown_events(taught, shown)
    order = fit_order(takes, len(taught.categories), taught.are_marks)
    # A segment has no one moment at which its performances could be laid over each other.
    marks = [events for events, _ in takes] if taught.are_marks else []
    prototypes = fit_prototypes(taught.lessons, marks, taught.layout, taught.mirror_images)
    familiarity = taught.familiarity.among(np.concatenate(shown))
    return Predictor(taught.kind, taught.layout, tuple(networks), order, familiarity, prototypes)


def is_cut_into_parts(folds: Array) -> bool:
    """Whether a take was tried part by part, because no other has its labels."""
    return bool(folds[0] != folds[-1])


def _shown_events(taught: TrainingSet, shown: Sequence[Array]) -> list[tuple[Events, Array]]:
    return [
        (lesson.events.only(own[lesson.events.middle_samples]), own & known)
        for lesson, own, known in zip(taught.lessons, shown, taught.known, strict=True)
    ]


def _trial(predictor: Predictor, lesson: SampledLesson, number: int, judged: Array, taught: Array) -> Trial:
    """A label that the network was never taught says nothing about the model, which is taught them all."""
    is_taught = np.isin(lesson.events.categories, taught)
    are_marks = predictor.kind == "marks"
    reach = lesson.events.room(0)[~is_taught] / 2 if are_marks else 0
    judged = judged & ~lesson.events.only(~is_taught).flags(len(lesson), reach)
    candidates = predictor.candidates(lesson.values, lesson.sampling.sample_edges)
    right = (
        _right_marks(candidates, lesson) if are_marks else _right_segments(candidates.events, lesson.events)
    )
    kept = judged[candidates.events.middle_samples]
    due = lesson.events.only(judged[lesson.events.middle_samples] & is_taught)
    return Trial(number, due, candidates.only(kept), right[kept])


def _right_marks(candidates: Candidates, lesson: SampledLesson) -> Array:
    """One to one within the tolerance that Compare would use. The likelier have the first choice."""
    sampling, found = lesson.sampling, candidates.events
    due_rows, found_rows = sampling.rows_at(lesson.events.starts), sampling.rows_at(found.starts)
    tolerance = tolerance_in_frames(None, median_gap(due_rows), sampling.take.clock, WIDEST_FOR_MARKS_S)
    right = np.zeros(len(found_rows), bool)
    is_likely = candidates.evidence[:, 0] > 0
    for category in np.unique(lesson.events.categories):
        free = due_rows[lesson.events.categories == category]
        for tier in (is_likely, ~is_likely):
            own = np.flatnonzero(tier & (found.categories == category))
            pairs = np.array(match(free, found_rows[own], tolerance), np.intp).reshape(-1, 2)
            right[own[pairs[:, 1]]] = True
            free = np.delete(free, pairs[:, 0])
    return right


def _right_segments(found: Events, due: Events) -> Array:
    """With over half in common, the partner can only be the segment that holds the middle."""
    if not len(due.starts):
        return np.zeros(len(found.starts), bool)
    partners = due.only(np.maximum(np.searchsorted(due.starts, found.middles, "right") - 1, 0))
    shared = np.minimum(found.ends, partners.ends) - np.maximum(found.starts, partners.starts) + 1
    covered = np.maximum(found.ends, partners.ends) - np.minimum(found.starts, partners.starts) + 1
    return np.asarray((found.categories == partners.categories) & (shared > LEAST_OVERLAP * covered))
