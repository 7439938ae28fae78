"""Choosing what the Summary shows of a figure: its typical repetition, and the steps of it that differ."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise, product

import numpy as np

from mocapsum_core.features.kinematics import poses
from mocapsum_core.features.motion import Motion
from mocapsum_core.features.trajectory import Trajectory, norms
from mocapsum_core.patterns.notation import Notation
from mocapsum_core.project.model import Lane, Segment, cut_to
from mocapsum_core.util.arrays import Array, even_sample

MOST_COMPARED = 30  # repetitions
SAME_POSE = 0.5  # of the spread of the poses that the dance passes through
POSES_MEASURED = 1000  # for that spread
CUT_OFF_S = 0.5

Repetition = Sequence[Segment]
"""Its steps."""


def repetitions_by_figure(order: Sequence[Segment], steps: Lane) -> dict[str, list[Repetition]]:
    """Those that are fit to be shown, by the figures' labels as they first appear."""
    best = {segment.label: _merit(segment) for segment in sorted(order, key=_merit)}
    stretches: dict[str, list[list[Segment]]] = {segment.label: [] for segment in order}
    for segment in order:
        if _merit(segment) == best[segment.label]:
            touching = steps.between(segment.start, segment.stop)
            stretches[segment.label].append(cut_to(touching, segment.start, segment.stop))
    found: dict[str, list[Repetition]] = {}
    for label, own in stretches.items():
        opening = _agreed_opening(own)
        found[label] = [each for stretch in own for each in _rounds(stretch, opening)]
    return found


def rounds_of(repetitions: Sequence[Repetition]) -> list[tuple[int, int]]:
    """The rows from a step to the same step of the next round, for some of the repetitions that have one.

    A first step is no guide, since the figure's beginning may have been moved onto a count.
    """
    spans = [
        (step.start, again.start)
        for earlier, later in pairwise(repetitions)
        if earlier[-1].stop == later[0].start
        for step, again in product(earlier[1:], later)
        if step.label == again.label
    ]
    return [spans[place] for place in even_sample(len(spans), MOST_COMPARED).tolist()]


def _merit(segment: Segment) -> tuple[bool, bool]:
    """A figure is shown to its first side, and from where it is steadily repeated, if it can be."""
    return not segment.mirrored, bool(segment.repeats)


def _step_order(label: str) -> tuple[int, str]:
    return len(label), label


def _agreed_opening(stretches: Sequence[Sequence[Segment]]) -> str | None:
    """The step with which a figure begins, if all its stretches begin there and most end just before it.

    The second step tells, since the first is danced out of another figure and may look like a later one.
    """
    spellings = [[step.label for step in stretch] for stretch in stretches if len(stretch) > 1]
    cycle = sorted({label for spelling in spellings for label in spelling}, key=_step_order)
    before = dict(zip(cycle, cycle[-1:] + cycle[:-1], strict=True))
    openings = {before[spelling[1]] for spelling in spellings}
    if len(spellings) < 2 or len(openings) > 1:
        return None
    (opening,) = openings
    endings = sum(spelling[-1] == before[opening] for spelling in spellings)
    return opening if 2 * endings > len(spellings) else None


def _rounds(steps: Sequence[Segment], opening: str | None) -> list[list[Segment]]:
    """No round has a step twice. Where there are several, the figure's first step begins a new one."""
    labels = [step.label for step in steps]
    goes_round = len(set(labels)) < len(labels)
    first = (opening or min(labels, key=_step_order)) if goes_round else None
    rounds: list[list[Segment]] = []
    for step in steps:
        if not rounds or step.label == first or any(step.label == each.label for each in rounds[-1]):
            rounds.append([])
        rounds[-1].append(step)
    return rounds


class PoseChooser:
    """Compares the key poses of one take's steps."""

    def __init__(self, motion: Motion, path: Trajectory, notation: Notation) -> None:
        self._motion = motion
        self._path = path
        self._notation = notation
        sample = self._poses(path.rows[even_sample(len(path), POSES_MEASURED)])
        self._same_pose = SAME_POSE * float(np.sqrt(sample.var(0).sum()))

    def typical(self, repetitions: Sequence[Repetition]) -> Repetition:
        """Of those with the most steps in their usual order, the most typical that was not repaired."""
        spellings = [tuple(step.label for step in repetition) for repetition in repetitions]
        frequency = Counter(spellings)
        # Being whole counts for far more than being common, since any round may lose a step.
        usual = max(frequency, key=lambda spelling: len(spelling) ** 2 * frequency[spelling] ** 0.5)
        whole = [each for each, spelling in zip(repetitions, spellings, strict=True) if spelling == usual]
        compared = [whole[place] for place in even_sample(len(whole), MOST_COMPARED).tolist()]
        rows = np.array([self._key_rows(repetition) for repetition in compared])
        shapes = self._poses(rows.ravel()).reshape(len(compared), -1)
        oddness = norms(shapes - np.median(shapes, axis=0))
        is_repaired = self._motion.cleaned.altered[rows].reshape(len(compared), -1).any(1)
        best: Repetition = compared[int(np.lexsort([oddness, is_repaired])[0])]
        return best

    def distinct_steps(self, repetition: Repetition) -> Mapping[int, Segment]:
        """The steps by their key rows, without those that neither change the pose nor put a foot down."""
        rows = self._key_rows(repetition)
        kept: dict[int, Segment] = {}
        shown = None
        for step, row, shape in zip(repetition, rows, self._poses(np.array(rows)), strict=True):
            is_cut_off = len(repetition) > 2 and self._is_cut_off(step)
            is_new = shown is None or norms(shape - shown) > self._same_pose
            if self._notation.lands_in(step) or (is_new and not is_cut_off):
                kept[row] = step
                shown = shape
        return kept or {rows[0]: repetition[0]}

    def _is_cut_off(self, step: Segment) -> bool:
        """The take may begin or end in the midst of a movement, which only seems to be slowest there."""
        is_at_end = step.start <= self._path.rows[0] or step.stop > self._path.rows[-1]
        return bool(is_at_end and step.stop - step.start < CUT_OFF_S * self._motion.take.rate)

    def _key_rows(self, repetition: Repetition) -> list[int]:
        return [self._notation.key_row(self._path, step) for step in repetition]

    def _poses(self, rows: Array) -> Array:
        return poses(self._motion.take, self._motion.cleaned, heading_free=True, rows=rows)
