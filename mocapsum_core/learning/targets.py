"""What the network should answer at each sample of a lesson."""

import numpy as np

from mocapsum_core.learning.lessons import Events, SampledLesson
from mocapsum_core.learning.network import NONE, output_count
from mocapsum_core.learning.order import ALONE
from mocapsum_core.util.arrays import Array

BELL, NARROWEST, WIDEST = 0.25, 0.7, 5.0
"""A mark's target is a bell whose sigma is a share of its room, held between two numbers of samples."""
ONSET = 0.15
"""The sigma of a segment's onset, as a share of its length."""


def targets_of(lesson: SampledLesson, categories: int, are_marks: bool) -> tuple[Array, Array]:
    """Two (samples, outputs) tables: each output's share of the answer, and how far it was rejected."""
    shape = (len(lesson), output_count(categories, are_marks))
    answers, ruled_out = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
    paint = _paint_marks if are_marks else _paint_segments
    paint(answers, lesson.events)
    paint(ruled_out, lesson.rejected)
    answers /= np.maximum(answers.sum(1, keepdims=True), 1)
    answers[:, NONE] = 1 - answers.sum(1)
    # A suggestion is also rejected for being a little off, and the mark beside it still stands.
    ruled_out[answers > 0.05] = 0
    return answers, np.minimum(ruled_out, 1)


def _bell(span: slice, length: int, centre: float, sigma: float) -> Array:
    samples = np.arange(*span.indices(length))
    return np.asarray(np.exp(-0.5 * ((samples - centre) / sigma) ** 2))


def _paint_marks(table: Array, marks: Events) -> None:
    sigmas = np.clip(BELL * marks.room(ALONE), NARROWEST, WIDEST)
    for category, place, sigma, span in zip(
        marks.categories, marks.starts, sigmas, marks.spans(4 * sigmas), strict=True
    ):
        table[span, 1 + category] += _bell(span, len(table), place, sigma)


def _paint_segments(table: Array, segments: Events) -> None:
    categories = table.shape[1] // 2
    touches_previous = np.r_[False, segments.starts[1:] - segments.ends[:-1] <= 2]
    repeats_previous = touches_previous & (segments.categories == np.roll(segments.categories, 1))
    sigmas = np.clip(ONSET * (segments.ends - segments.starts), NARROWEST, WIDEST)
    for category, span in zip(segments.categories, segments.spans(), strict=True):
        table[span, 1 + category] = 1
    # Only an onset tells two segments of one label from one long one.
    for number in np.flatnonzero(repeats_previous[: len(sigmas)]):
        inside, start, sigma = 1 + segments.categories[number], segments.starts[number], sigmas[number]
        span = slice(max(round(start - 3 * sigma), 0), round(start + 3 * sigma) + 1)
        onset = _bell(span, len(table), start, sigma) * table[span, inside]
        table[span, inside] -= onset
        table[span, inside + categories] += onset
