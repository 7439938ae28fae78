"""A figure as a cycle of steps, which become the HHMM's sub-states.

The steps of a typical repetition are laid in a ring, with a second ring for the other side, and the figure's
stretches are aligned with those.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mocapsum_core.features.algebra import squared_distances
from mocapsum_core.features.sampling import RATE
from mocapsum_core.patterns.hhmm.decoder import STRICT_ORDER_COST, Decoder
from mocapsum_core.patterns.hhmm.initialisation import numbered_substates
from mocapsum_core.patterns.hhmm.parameters import Cycles, HHMMParameters, SphericalGaussians
from mocapsum_core.patterns.recurrence.periods import periods
from mocapsum_core.patterns.recurrence.similarity import STRIDE
from mocapsum_core.patterns.recurrence.take import DancedTake
from mocapsum_core.util.arrays import Array, even_sample, runs
from mocapsum_core.util.progress import Progress, in_turn, paced, portion

MOST_STEPS = 16
STEPS_IN_ALL = 200  # time grows with the square of this
SHORTEST_STEP = round(0.15 * RATE)
STRETCHES_SEARCHED, SAMPLES_SEARCHED = 6, 20 * RATE
"""A period is sought in this much of this many of a figure's longest stretches."""
MOST_CANDIDATES, MOST_EXAMPLES = 40, 300
"""The typical repetition is chosen among so many, by how well it explains so many samples."""
SHORTEST_SIDE = 2 * RATE  # a dancer who changes sides sooner is doing one figure, to both sides
OTHER_SIDE = 0.75  # where the mirror image leaves only this share of the error, it is the other side


class Occurrence(NamedTuple):
    """A stretch of one figure."""

    take: DancedTake
    start: int
    stop: int

    @property
    def views(self) -> Array:
        return self.take.views[:, self.start : self.stop]

    @property
    def length(self) -> int:
        return self.stop - self.start


class Template(NamedTuple):
    """One repetition of a figure."""

    take: DancedTake
    edges: Array
    """Of its steps."""

    def with_at_most(self, steps: int) -> "Template":
        kept = np.linspace(0, len(self.edges) - 1, min(steps + 1, len(self.edges))).round().astype(int)
        return self._replace(edges=self.edges[kept])


def initial_cycles(
    takes: Sequence[DancedTake], patterns: Sequence[Array], progress: Progress
) -> tuple[list[Array], Array, Cycles]:
    """Each take's first sub-states (`FREE` where its pattern is), their owners and their places."""
    occurrences = [
        [
            Occurrence(take, start, stop)
            for take, own in zip(takes, patterns, strict=True)
            for start, stop in runs(own == pattern).tolist()
        ]
        for pattern in range(max(own.max() for own in patterns) + 1)
    ]
    seeking = paced(occurrences, portion(progress, 0, 0.4), "Finding the steps")
    templates = [_typical_repetition(own) for own in seeking]
    step_counts = np.array([len(template.edges) - 1 for template in templates])
    most = max(
        steps for steps in range(1, MOST_STEPS + 1) if step_counts.clip(0, steps).sum() <= STEPS_IN_ALL
    )

    clusters, steps, mirrored = [], [], []
    for pattern, stage in in_turn(range(len(templates)), portion(progress, 0.4, 1)):
        template = templates[pattern].with_at_most(most)
        used, numbers = np.unique(_aligned(template, occurrences[pattern], stage), return_inverse=True)
        side, step = np.divmod(used, len(template.edges) - 1)
        clusters.append(numbers)
        steps.append(step)
        mirrored.append(side > 0)
    states, owner = numbered_substates(patterns, clusters)
    return states, owner, Cycles(np.concatenate(steps), np.concatenate(mirrored))


def _typical_repetition(occurrences: Sequence[Occurrence]) -> Template:
    by_length = sorted(occurrences, key=lambda occurrence: -occurrence.length)
    searched = [
        each._replace(stop=min(each.stop, each.start + SAMPLES_SEARCHED))
        for each in by_length[:STRETCHES_SEARCHED]
    ]
    take, start, stop = searched[0]
    phrase = STRIDE * take.metre().phrase_length(start // STRIDE, stop // STRIDE)
    plain, *mirrored = periods([occurrence.views for occurrence in searched], round(phrase))
    to_other_side = mirrored[0] if mirrored else 0
    period = plain or (to_other_side if to_other_side >= SHORTEST_SIDE else 2 * to_other_side)
    if 0 < period < searched[0].length:
        return Template(*_usual_cycle(searched, period))
    take, start, stop = by_length[(len(by_length) - 1) // 2]
    return Template(take, _edges_between(take, start, stop))


def _aligned(template: Template, occurrences: Sequence[Occurrence], progress: Progress) -> Array:
    """The step of each sample of a figure's occurrences. Those to the other side are numbered on."""
    samples = np.concatenate([occurrence.views[0] for occurrence in occurrences])

    def align(sides: int, stage: Progress) -> tuple[Array, Array]:
        """Each sample's step, and its squared error."""
        rings = _rings(template, sides)
        decoder = Decoder(rings, order_cost=STRICT_ORDER_COST)
        paths = [decoder.path(each.views[:1], progress=part) for each, part in in_turn(occurrences, stage)]
        path = np.concatenate(paths)
        return path, ((samples - rings.gaussians.means[path]) ** 2).sum(1)

    one_way, errors = align(1, portion(progress, 0, 0.5))
    if len(template.take.views) > 1:
        either_way, its_errors = align(2, portion(progress, 0.5, 1))
        mirrored = either_way >= len(template.edges) - 1
        is_better = its_errors[mirrored].sum() < OTHER_SIDE * errors[mirrored].sum()
        if is_better and np.median(np.diff(runs(mirrored))) >= SHORTEST_SIDE:
            return either_way
    return one_way


def _usual_cycle(occurrences: Sequence[Occurrence], period: int) -> tuple[DancedTake, Array]:
    """Among the runs of whole steps that last a period: one with the usual number, and most like the rest."""
    candidates = []
    for take, start, stop in occurrences:
        edges = _edges_between(take, start, stop)
        for first, edge in enumerate(edges[:-1]):
            last = int(np.abs(edges - edge - period).argmin())
            if abs(edges[last] - edge - period) <= max(period / 10, 2):
                candidates.append((take, edges[first : last + 1]))
    if not candidates:
        take, start, _ = occurrences[0]
        return take, _edges_between(take, start, start + period)
    usual = np.bincount([len(edges) for _, edges in candidates]).argmax()
    candidates = [(take, edges) for take, edges in candidates if len(edges) == usual]
    examples = np.concatenate([occurrence.views for occurrence in occurrences], axis=1)
    examples = examples[:, even_sample(examples.shape[1], MOST_EXAMPLES)]

    def error(candidate: tuple[DancedTake, Array]) -> float:
        take, edges = candidate
        means = _step_means(take.views[0], edges)
        return float(np.min([squared_distances(view, means).min(1) for view in examples], axis=0).mean())

    compared = [candidates[place] for place in even_sample(len(candidates), MOST_CANDIDATES).tolist()]
    best: tuple[DancedTake, Array] = min(compared, key=error)
    return best


def _edges_between(take: DancedTake, start: int, stop: int) -> Array:
    first, last = np.searchsorted(take.step_edges, [start + SHORTEST_STEP, stop - SHORTEST_STEP])
    return np.array([start, *take.step_edges[first:last], stop])


def _step_means(samples: Array, edges: Array) -> Array:
    return np.stack([samples[start:stop].mean(0) for start, stop in pairwise(edges)])


def _rings(template: Template, sides: int) -> HHMMParameters:
    """A model of one pattern, in which each step lasts about as long as in the template."""
    take, edges = template
    lengths = np.diff(edges)
    means = np.concatenate([_step_means(view, edges) for view in take.views[:sides]])
    samples = take.views[0, edges[0] : edges[-1]]
    ring = np.diag(lengths - 1.0) + np.roll(np.eye(len(lengths)), 1, axis=1)
    cycles = Cycles(np.tile(np.arange(len(lengths)), sides), np.repeat([False, True][:sides], len(lengths)))
    return HHMMParameters(
        owner=np.zeros(len(means), np.intp),
        first=np.ones(len(means)),
        moves=np.kron(np.eye(sides), ring),
        gaussians=SphericalGaussians(means, samples.var(0).mean() + 1e-12),
        cycles=cycles,
    )
