"""The matches of a template in a signal: the local minima of its time-warping cost, with confidences."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mocapsum_core.matching.templates import LEAD_IN, LEAD_OUT, ROWS_BEFORE, TemplateShape, mean_template
from mocapsum_core.matching.warping import STRIDE, Warped, subsequence_dtw
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, portion, silent
from mocapsum_core.util.smoothing import smooth

MOVING_SHARE = 0.15
"""A direction counts about half if the template has this share of its greatest variance along it."""
IDLE_WEIGHT = 0.2
"""The weight of a direction in which it does not move at all."""
SURE_COST = 0.4
DOUBTFUL_COST = 0.7
"""A match that costs less than the first is surely a repetition; one above the second is hardly one."""
MOST_AVERAGED = 5
AVERAGED_MARGIN = 0.05
AVERAGED_WITHIN = (1.5, 0.65)
AVERAGED_BETWEEN = (1.25, 0.75)
"""So many matches join the template, if they cost at most this many times the best one's cost, plus the
margin, and at most this much: within the example's own take, and between takes or dancers."""
OTHER_MOVEMENT, OTHER_MOVEMENT_HANDICAP = 2, 1.7
"""Poor matches that are so much nearer to each other than to the example cost so much more."""
EXAMPLE_REACH = 9
"""A match within this many samples of an example is the example itself."""
LEAD_OUT_HANDICAP = 1.35
"""A match by the way out of a moment costs this much more than one by the way in: people mark arrivals."""
BASELINE_QUANTILE = 0.6
BASELINE_SAMPLES = 180
"""Costs are divided by that quantile of the costs within this many samples."""
LEAST_PROMINENCE = 0.18
"""Two minima of the cost are two matches if it rises this much between them."""
LIMIT_EXPONENT = 0.4
"""Repetitions cost less than the best matches' cost to that power, kept from the sure to the doubtful one."""
STEEPNESS = 6
"""Near that limit, the odds of a repetition fall with this power of the cost."""
MIRROR_HANDICAP = 1.15
"""A symmetrical step matches both ways about equally, and must not be called mirrored."""
LIKELY = 0.5
"""The least confidence of what the method itself would choose."""


@dataclass(frozen=True, eq=False, repr=False)
class Matches:
    spans: Array
    """(matches, 2): the start and end in samples, in order of time. They are equal for marks."""
    costs: Array
    """0 for a copy of the template, and 1 for an ordinary moment of the signal."""

    def best(self, examples: Array, count: int) -> Array:
        """The numbers of the `count` best, without the examples, which fit their own template too well."""
        others = np.flatnonzero(~self.near(examples, EXAMPLE_REACH))
        return others[np.argsort(self.costs[others])[:count]]

    def leading(self, examples: Array) -> Array:
        """The numbers of the few that cost little more than the best one, and are not poor."""
        best = self.best(examples, MOST_AVERAGED)
        lowest = self.costs[best].min(initial=1)
        ratio, worst = AVERAGED_WITHIN if len(examples) else AVERAGED_BETWEEN
        return np.asarray(best[self.costs[best] <= min(worst, ratio * lowest + AVERAGED_MARGIN)])

    def confidences(self, examples: Array) -> Array:
        """The probability that each is a repetition, given that the best ones are; 0 for the examples.

        A dancer who repeats exactly is held to more.
        """
        best = np.sort(np.r_[self.costs[self.best(examples, 5)], 1])[:5]
        limit = np.clip(np.median(best) ** LIMIT_EXPONENT, SURE_COST, DOUBTFUL_COST)
        return np.where(self.near(examples, EXAMPLE_REACH), 0, 1 / (1 + (self.costs / limit) ** STEEPNESS))

    def near(self, spans: Array, reach: float) -> Array:
        """Whether the middle of each match lies within `reach` samples of any of (spans, 2)."""
        middles = self.spans.mean(1)
        begun = np.searchsorted(np.sort(spans[:, 0]), middles + reach, "right")
        ended = np.searchsorted(np.sort(spans[:, 1]), middles - reach, "left")
        return np.asarray(begun > ended)


def find_matches(
    template: Array, shape: TemplateShape, signal: Array, examples: Array, progress: Progress = silent
) -> Matches:
    """Every place where the (samples, dimensions) `signal` is more like `template` than is ordinary there.

    `examples` holds the spans of those of the template's examples that lie in this signal. A template of
    only a few is averaged with its best matches and sought again (pseudo-relevance feedback), which takes out
    the quirks of one repetition or one dancer.
    """
    if len(examples) > MOST_AVERAGED:
        return _search(template, shape, signal, examples, progress)[0]
    matches, handicap = _search(template, shape, signal, examples, portion(progress, 0, 0.5))
    best = matches.leading(examples)
    if not len(best):
        return matches
    repetitions = shape.cut(signal, matches.spans[best])
    if (
        len(examples)
        and matches.costs[best[0]] > SURE_COST
        and _repeat_another_movement(repetitions, template, shape)
    ):
        return Matches(matches.spans, np.minimum(OTHER_MOVEMENT_HANDICAP * matches.costs, 1))
    weight = max(len(examples), 1)
    averaged = (weight * template + repetitions.sum(0)) / (weight + len(repetitions))
    return _search(averaged, shape, signal, examples, portion(progress, 0.5, 1), handicap)[0]


def with_repetitions(signal: Array, examples: Array, progress: Progress = silent) -> Array:
    """The spans of the examples and, if they are few, of their best matches in their own `signal`."""
    if len(examples) > MOST_AVERAGED:
        return examples
    matches, _ = _search(*mean_template(signal, examples), signal, examples, progress)
    return np.vstack([examples, matches.spans[matches.leading(examples)]])


def warp(
    template: Array,
    shape: TemplateShape,
    signal: Array,
    deviations: tuple[int, int],
    progress: Progress = silent,
    median: float | None = None,
) -> Warped:
    """The template's cost at every `shape.decimation` samples, with its context weighted by `deviations`."""
    projection = _emphasis(template, shape)
    signal = signal @ projection
    if shape.decimation > 1:
        signal = smooth(signal, 0.3 * shape.decimation, step=shape.decimation)
    rows = ROWS_BEFORE, ROWS_BEFORE + shape.inner
    return subsequence_dtw(template @ projection, signal, shape.weights(deviations), *rows, progress, median)


def _search(
    template: Array,
    shape: TemplateShape,
    signal: Array,
    examples: Array,
    progress: Progress,
    handicap: float | None = None,
) -> tuple[Matches, float]:
    """The matches, and the handicap of the way out, which is chosen here unless it is given."""

    def fit(deviations: tuple[int, int], stage: Progress) -> tuple[Array, Array]:
        warped = warp(template, shape, signal, deviations, stage)
        baseline = _baseline(warped.costs, shape)
        # Where nothing moves, every moment costs nothing, and is as ordinary as any other.
        relative = np.divide(warped.costs, baseline, out=np.ones(len(baseline)), where=baseline > 0)
        return relative, warped.starts

    def matches(costs: Array) -> Matches:
        ends = prominent_minima(costs, LEAST_PROMINENCE)
        ends = ends[costs[ends] < 1]
        return Matches(shape.decimation * np.c_[starts[ends], ends], costs[ends])

    way_in, starts = fit(LEAD_IN, portion(progress, 0, 0.6))
    if shape.inner:
        return matches(way_in), LEAD_OUT_HANDICAP
    if handicap is None:
        handicap = _lead_out_handicap(matches(way_in), examples)
    way_out, _ = fit(LEAD_OUT, portion(progress, 0.6, 1))
    return matches(np.minimum(way_in, handicap * way_out)), handicap


def _lead_out_handicap(by_way_in: Matches, examples: Array) -> float:
    """There is none if the example's way in does not recur in its own take.

    The first step of a figure is reached from a different one each time, but left in the same way.
    """
    if not len(examples):
        return LEAD_OUT_HANDICAP  # between takes or dancers, high costs say no such thing
    costs = by_way_in.costs[by_way_in.best(examples, 3)]
    mean = np.pad(costs, (0, 3 - len(costs)), constant_values=1).mean()
    return float(np.interp(mean, (SURE_COST, DOUBTFUL_COST), (LEAD_OUT_HANDICAP, 1)))


def _repeat_another_movement(repetitions: Array, template: Array, shape: TemplateShape) -> bool:
    """Whether (repetitions, rows, dimensions) are far more like each other than like the template."""
    if len(repetitions) < 2:
        return False
    both_ways = np.c_[shape.weights(LEAD_IN), shape.weights(LEAD_OUT)]

    def distance(differences: Array) -> Array:
        return np.asarray(np.median(np.linalg.norm(differences, axis=2) @ both_ways, axis=0))

    first, second = np.triu_indices(len(repetitions), 1)
    apart = distance(repetitions[first] - repetitions[second])
    return bool((distance(repetitions - template) > OTHER_MOVEMENT * apart).all())


def _emphasis(template: Array, shape: TemplateShape) -> Array:
    """A projection that gives less weight to the directions in which the template hardly moves.

    What moves in the example is the step; the rest is idle limbs, posture and tracking noise.
    """
    weights = shape.weights(LEAD_IN)
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(template.T, aweights=weights, bias=True)))
    shares = variances.clip(0) / (abs(variances[-1]) + 1e-12)
    emphasis = (shares + IDLE_WEIGHT * MOVING_SHARE) / (shares + MOVING_SHARE)
    return np.asarray(axes * np.sqrt(emphasis), np.float32)


def _baseline(costs: Array, shape: TemplateShape) -> Array:
    """The cost of an ordinary moment near each sample, but no more than around the best match.

    Against a whole take of varied actions, every moment of the right action would look like a match.
    """
    reach = max(BASELINE_SAMPLES // shape.decimation, 2 * STRIDE * shape.inner)
    width = min(2 * reach, len(costs))
    hop = reach // 2
    windows = sliding_window_view(costs, width)[::hop, :: 1 + width // 128]
    middles = hop * np.arange(len(windows)) + width // 2
    quantiles = np.quantile(windows, BASELINE_QUANTILE, axis=1)
    baseline = np.interp(np.arange(len(costs)), middles, quantiles)
    # Amid a very different figure, everything costs much, and a vague likeness would stand out.
    best = (costs / (baseline + 1e-12)).argmin()
    return np.asarray(np.minimum(baseline, baseline[best]))


def prominent_minima(costs: Array, rise: float) -> Array:
    """The local minima that are parted from any better one by at least this `rise`.

    SciPy's `find_peaks` does the same, but its import takes longer than a search.
    """
    walled = np.r_[np.inf, costs, np.inf]
    falling = np.diff(walled) < 0
    turns = np.flatnonzero(falling[:-1] != falling[1:])
    minima: list[int] = []
    lowest, highest = np.inf, np.inf
    for place, cost in zip(turns.tolist(), costs[turns].tolist(), strict=True):
        if highest - max(cost, lowest) >= rise or not minima:
            minima.append(place)
            lowest = highest = cost
        elif cost < lowest:
            minima[-1] = place
            lowest = highest = cost
        highest = max(highest, cost)
    return np.array(minima, np.intp)
