"""Setting apart what is done only once. Repetition says nothing of where that begins and ends."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from mocapsum_core.patterns.recurrence.periods import periods
from mocapsum_core.patterns.recurrence.segmentation import Stretch, divide
from mocapsum_core.patterns.recurrence.similarity import MOMENTS_A_SECOND, STRIDE, Moments
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, in_turn, portion

REPEATED = 0.42  # the correlation that half of a repeated action's moments reach with their best match
LONGEST_FIGURE = 2.3  # phrases: sixteen counts, and a little over
LONGEST_UNCOUNTED = 13 * MOMENTS_A_SECOND  # sixteen slow counts
MUCH_REPEATED = 1 / 3  # of a take
UNUSUAL = 1.2  # times as far from its best matches as its figure's exact repetitions
EXACT = 0.5  # a phrase that correlates better than this with its matches is a repetition all the same


def with_one_offs_apart(
    moments: Moments, stretches: Sequence[Stretch], groups: Array, speed: Array, progress: Progress
) -> list[Stretch]:
    """Finer stretches, given the group of each and the (moments,) speed of the pose."""
    of_moments = np.repeat(groups, [stretch.length for stretch in stretches])
    novelty = np.empty(len(moments))
    correlations = np.empty(len(moments))
    repeated = []
    for group, stage in in_turn(range(groups.max() + 1), portion(progress, 0, 0.5)):
        rows = np.flatnonzero(of_moments == group)
        distances, correlations[rows] = moments.best_matches(rows, stage)
        exact = distances[correlations[rows] >= EXACT]
        novelty[rows] = distances / (np.median(exact if len(exact) else distances) + 1e-12)
        repeated.append(np.median(correlations[rows]) >= REPEATED or moments.is_noise(rows))
    # Among figures that repeat, the cuts can be trusted, and a short stretch between them is a figure too.
    among_figures = np.array(repeated)[of_moments].mean() > MUCH_REPEATED
    flagged = []
    for stretch, group in zip(stretches, groups, strict=True):
        is_figure = (
            stretch.phrase or repeated[group] or (among_figures and stretch.length < LONGEST_UNCOUNTED)
        )
        flagged.append(stretch._replace(is_one_off=not is_figure))

    def is_unusual(phrase: Stretch) -> bool:
        is_whole = phrase.length > 0.75 * phrase.phrase
        is_novel = np.median(novelty[phrase.rows]) > UNUSUAL
        return bool(is_whole and is_novel and np.median(correlations[phrase.rows]) < EXACT)

    finer = []
    for stretch, stage in in_turn(_passages(moments, flagged), portion(progress, 0.5, 1)):
        is_long = stretch.length > LONGEST_FIGURE * stretch.phrase > 0
        if stretch.is_one_off or (is_long and not _has_cycle(moments, stretch)):
            finer += divide(moments, stretch, speed, stage)
        elif is_long:
            for unusual, run in groupby(divide(moments, stretch, speed, stage), is_unusual):
                phrases = list(run)
                finer += phrases if unusual else [Stretch(phrases[0].start, phrases[-1].stop, stretch.phrase)]
        else:
            finer.append(stretch)
    return finer


def _passages(moments: Moments, stretches: Sequence[Stretch]) -> list[Stretch]:
    """Successive one-offs of a take become one passage, since the cut between them says little."""
    passages = list(stretches[:1])
    for stretch in stretches[1:]:
        if stretch.is_one_off and passages[-1].is_one_off and not moments.begins_take(stretch.start):
            passages[-1] = passages[-1]._replace(stop=stretch.stop)
        else:
            passages.append(stretch)
    return passages


def _has_cycle(moments: Moments, stretch: Stretch) -> bool:
    return any(periods([np.repeat(moments.views[:, stretch.rows], STRIDE, axis=1)]))
