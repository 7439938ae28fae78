"""Learning a person's marking from the takes that they annotated."""

from collections.abc import Sequence
from operator import attrgetter

import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.learning.calibration import fit_calibration
from mocapsum_core.learning.folds import assign_folds
from mocapsum_core.learning.lessons import EVERYONE, Events, Lesson
from mocapsum_core.learning.model import Example, MarkingModel
from mocapsum_core.learning.predictor import Candidates
from mocapsum_core.learning.quality import Quality, label_scores, reliability_bands
from mocapsum_core.learning.training_set import TrainingSet, training_set
from mocapsum_core.learning.validation import Trial, cross_validate, is_cut_into_parts, predictor_of
from mocapsum_core.project.model import LEARNED, Kind, Mark, Provenance
from mocapsum_core.project.vocabulary import Label
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, portion, silent
from mocapsum_core.util.torch_library import load_torch_library

THRESHOLD = 0.35
"""With calibrated confidences, F1 is best at a threshold of half that F1 (Lipton, Elkan and Naryanaswamy)."""


def learn(
    lessons: Sequence[Lesson], *, vocabulary: Sequence[Label] = (), seed: int = 0, progress: Progress = silent
) -> MarkingModel:
    """Learn a person's marks or segments, so that `classify` can suggest them in other takes.

    Parameters
    ----------
    lessons : sequence of Lesson
        One annotated take or more, all with marks or all with segments. Their rates, sizes and facings may
        differ. The model uses the points that they all have. A take of another kind of capture than most is
        left out, and named in the model's `left_out`.
    vocabulary : sequence of Label, optional
        The labels' full names, which may say which side each is.
    seed : int, default 0
        The same lessons and seed give the same model.
    progress : callable, optional
        Called with the share done (0 to 1) and the stage. It may raise `Cancelled`.

    Returns
    -------
    MarkingModel
        Its `quality` says how it did on the lessons that it left out.

    Raises
    ------
    MocapError
        If nothing is marked.
    """
    if seed < 0:
        raise MocapError(f"The seed must be 0 or more, not {seed}.")
    taught = training_set(lessons, _kind_of(lessons), vocabulary, portion(progress, 0, 0.1))
    folds = assign_folds(taught.lessons, len(taught.categories))
    progress(0.1, "Loading torch")
    load_torch_library()
    from mocapsum_core.learning.training import train_networks

    trained = train_networks(taught, np.concatenate(folds), seed, portion(progress, 0.1, 0.95))
    trials = cross_validate(
        taught, folds, [each.without_fold for each in trained], portion(progress, 0.95, 1)
    )

    candidates = _joined([trial.candidates for trial in trials])
    right = np.array([flag for trial in trials for flag in trial.right], bool)
    takes = np.array([trial.take for trial in trials for _ in trial.right], np.intp)
    in_parts = np.array([is_cut_into_parts(own) for own in folds])
    calibration = fit_calibration(
        taught.kind, len(taught.categories), candidates, right, takes, ~in_parts[takes]
    )
    confidences = calibration.confidences(candidates)
    stands = confidences >= THRESHOLD
    scores = label_scores(
        _titles(taught),
        [lesson.events.categories for lesson in taught.lessons],
        _categories_due(trials),
        candidates.events.categories[stands],
        candidates.events.categories[stands & right],
    )
    everything = [np.ones(len(lesson), bool) for lesson in taught.lessons]
    return MarkingModel(
        categories=taught.categories,
        predictor=predictor_of(taught, everything, [each.final for each in trained]),
        calibration=calibration,
        threshold=THRESHOLD,
        quality=Quality(taught.kind, scores, reliability_bands(confidences, right), int(in_parts.sum())),
        examples=_first_examples(taught),
        provenance=Provenance(LEARNED, {"seed": seed, "takes": len(taught.lessons)}),
        warnings=tuple(taught.warnings),
        left_out=taught.left_out,
    )


def _kind_of(lessons: Sequence[Lesson]) -> Kind:
    items = [item for lesson in lessons for item in (*lesson.items, *lesson.rejected, *lesson.unreviewed)]
    if not any(lesson.items for lesson in lessons):
        raise MocapError("There are no marks or segments to learn from.")
    are_marks = {isinstance(item, Mark) for item in items}
    if len(are_marks) > 1:
        raise MocapError("One model learns either marks or segments, and these lessons hold both.")
    return "marks" if are_marks.pop() else "segments"


def _joined(each: Sequence[Candidates]) -> Candidates:
    def column(name: str, *shape: int) -> Array:
        return np.concatenate([np.empty((0, *shape)), *map(attrgetter(name), each)])

    events = Events(
        column("events.categories").astype(np.intp), column("events.starts"), column("events.ends")
    )
    return Candidates(events, column("evidence", 2), column("strangeness"), column("likeness"))


def _categories_due(trials: Sequence[Trial]) -> Array:
    return np.array([category for trial in trials for category in trial.due.categories], np.intp)


def _titles(taught: TrainingSet) -> list[str]:
    titles = []
    for label, dancer in taught.categories:
        whose = "" if dancer == EVERYONE else f" ({taught.layout.roster[dancer][0]})"
        titles.append((label or "(no label)") + whose)
    return titles


def _first_examples(taught: TrainingSet) -> tuple[Example, ...]:
    """For each label, the middle one in the first take that has it: a take's first is seldom typical."""
    examples: dict[str, Example] = {}
    for lesson in taught.lessons:
        for category in np.unique(lesson.events.categories):
            own = lesson.events.only(lesson.events.categories == category)
            middle = len(own.starts) // 2
            first, last = lesson.sampling.rows_at(np.array([own.starts[middle], own.ends[middle]])).tolist()
            label = taught.categories[category].label
            examples.setdefault(label, Example(label, lesson.name, first, last + 1))
    return tuple(examples.values())
