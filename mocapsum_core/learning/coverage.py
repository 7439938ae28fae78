"""Which moments of a partly annotated take are known to be none of the labels.

This is learning from positive and unlabelled data: an unmarked moment is taken as a counter-example only if
the annotator has plainly passed it, or if it is unlike everything that they marked.
"""

import numpy as np

from mocapsum_core.features.sampling import RATE
from mocapsum_core.learning.lessons import Events, SampledLesson
from mocapsum_core.learning.order import ALONE
from mocapsum_core.util.arrays import Array, runs

LONG_GAP = 1.5
"""A gap of this many times the usual one has room for a mark that was skipped."""
SKIPPED, NOT_REACHED = 0.35, 0.6
"""The unlikeness under which a moment may be an unmarked example: in a long gap, and beyond the last mark."""
AROUND_LOOKALIKE = RATE


def known_samples(lesson: SampledLesson, unlikeness: Array, are_marks: bool) -> Array:
    """(samples,) flags, from (samples,) unlikeness to the nearest example of any label."""
    length, events = len(lesson), lesson.events
    if lesson.finished:
        return np.ones(length, bool)
    reach = events.room(ALONE) / 2 if are_marks else 0
    marked = events.flags(length, reach)
    reached = np.maximum.accumulate(marked) & np.maximum.accumulate(marked[::-1])[::-1]
    lookalikes = unlikeness < np.where(reached, SKIPPED, NOT_REACHED)
    doubtful = _widened(lookalikes & ~marked) & ~(_in_usual_gap(events, length) & are_marks)
    doubtful |= lesson.unreviewed.flags(length, AROUND_LOOKALIKE / 2 if are_marks else 0)
    return np.asarray(marked | ~doubtful)


def _widened(flags: Array) -> Array:
    widened = flags.copy()
    for start, stop in runs(flags):
        widened[max(start - AROUND_LOOKALIKE, 0) : stop + AROUND_LOOKALIKE] = True
    return widened


def _in_usual_gap(events: Events, length: int) -> Array:
    """(length,) flags: between two marks, and no further apart than is usual after the first one's label."""
    gaps = Events(events.categories[:-1], events.starts[:-1], events.starts[1:])
    lengths = gaps.ends - gaps.starts
    is_usual = np.empty(len(lengths), bool)
    for category in np.unique(gaps.categories):
        own = gaps.categories == category
        is_usual[own] = lengths[own] <= LONG_GAP * np.median(lengths[own])
    return gaps.only(is_usual).flags(length)
