"""What each network of a cross-validation leaves out."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from mocapsum_core.learning.lessons import SampledLesson
from mocapsum_core.util.arrays import Array

FOLDS = 4
NO_FOLD = -1


def assign_folds(lessons: Sequence[SampledLesson], count: int) -> list[Array]:
    """For each lesson, the (samples,) fold that leaves it out, or `NO_FOLD`.

    Whole takes are left out, and the takes of each label are spread over the folds. A take whose labels no
    other take could teach is instead cut into parts, and one with a single mark is never left out.
    """
    takes_with = Counter(
        category for lesson in lessons for category in set(lesson.events.categories.tolist())
    )
    left_out = np.zeros((FOLDS, count))
    sizes = np.zeros(FOLDS)
    folds = []
    for lesson in lessons:
        categories = lesson.events.categories
        is_only_here = np.array([takes_with[category] == 1 for category in categories.tolist()])
        if is_only_here.sum() > len(categories) / 2:
            folds.append(_parts(lesson))
            continue
        own = np.unique(categories)
        fold = np.lexsort((sizes, left_out[:, own].sum(1)))[0]
        left_out[fold, own] += 1
        sizes[fold] += 1
        folds.append(np.full(len(lesson), fold))
    return folds


def _parts(lesson: SampledLesson) -> Array:
    """Up to `FOLDS` stretches with equal numbers of events, cut midway between two."""
    events = lesson.events
    moments, first_events = np.unique(events.middle_samples, return_index=True)
    if len(moments) < 2:
        return np.full(len(lesson), NO_FOLD)
    parts = min(FOLDS, len(moments))
    firsts = first_events[np.arange(1, parts) * len(moments) // parts]
    midway = np.ceil((events.ends[firsts - 1] + events.starts[firsts]) / 2)
    cuts = midway.clip(events.middle_samples[firsts - 1] + 1, events.middle_samples[firsts])
    return np.asarray(np.searchsorted(cuts, np.arange(len(lesson)), "right"))
