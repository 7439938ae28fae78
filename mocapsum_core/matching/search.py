"""The matches of a template in a signal: the local minima of its time-warping cost, with confidences."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mocapsum_core.matching.templates import LEAD_IN, LEAD_OUT, ROWS_BEFORE, TemplateShape
from mocapsum_core.matching.warping import STRIDE, subsequence_dtw
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, portion, silent
from mocapsum_core.util.smoothing import smooth

MOVING_SHARE = 0.15
"""A direction counts about half if the template has this share of its greatest variance along it."""
IDLE_WEIGHT = 0.2
"""The weight of a direction in which it does not move at all."""
LEAD_OUT_HANDICAP = 1.15
"""A match by the way out of a moment costs this much more than one by the way in: people mark arrivals."""
BASELINE_QUANTILE = 0.6
BASELINE_SAMPLES = 180
"""Costs are divided by that quantile of the costs within this many samples."""
LEAST_PROMINENCE = 0.18
"""Two minima of the cost are two matches if it rises this much between them."""
LIMIT_EXPONENT = 0.4
LIMIT_RANGE = (0.4, 0.7)
"""Repetitions cost less than the best matches' cost to that power, kept within this range."""
LIKELY = 0.5
"""The confidence at that limit."""


@dataclass(frozen=True, eq=False, repr=False)
class Matches:
    spans: Array
    """(matches, 2): the start and end in samples, in order of time. They are equal for marks."""
    costs: Array
    """0 for a copy of the template, and 1 for an ordinary moment of the signal."""

    def confidences(self, is_example: Array) -> Array:
        """0 to 1 for each match, falling with its cost. A dancer who repeats exactly is held to more."""
        # An example fits its own template too well to say what a repetition costs.
        best = np.sort(np.r_[self.costs[~is_example], 1])[:5]
        limit = np.clip(np.median(best) ** LIMIT_EXPONENT, *LIMIT_RANGE)
        return np.asarray(1 / (1 + (self.costs / limit) ** 3))

    def near(self, spans: Array, reach: float) -> Array:
        """Whether the middle of each match lies within `reach` samples of any of (spans, 2)."""
        middles = self.spans.mean(1)
        begun = np.searchsorted(np.sort(spans[:, 0]), middles + reach, "right")
        ended = np.searchsorted(np.sort(spans[:, 1]), middles - reach, "left")
        return np.asarray(begun > ended)


def find_matches(
    template: Array, shape: TemplateShape, signal: Array, progress: Progress = silent
) -> Matches:
    """Every place where the (samples, dimensions) `signal` is more like `template` than is ordinary there."""
    projection = _emphasis(template, shape)
    template = template @ projection
    signal = signal @ projection
    if shape.decimation > 1:
        signal = smooth(signal, 0.3 * shape.decimation, step=shape.decimation)

    def fit(deviations: tuple[int, int], stage: Progress) -> tuple[Array, Array]:
        weights = shape.weights(deviations)
        warped = subsequence_dtw(template, signal, weights, ROWS_BEFORE, ROWS_BEFORE + shape.inner, stage)
        baseline = _baseline(warped.costs, shape)
        # Where nothing moves, every moment costs nothing, and is as ordinary as any other.
        relative = np.divide(warped.costs, baseline, out=np.ones(len(signal)), where=baseline > 0)
        return relative, warped.starts

    costs, starts = fit(LEAD_IN, portion(progress, 0, 0.6))
    if not shape.inner:
        # The first step of a figure is reached from a different one each time, but left in the same way.
        way_out, _ = fit(LEAD_OUT, portion(progress, 0.6, 1))
        costs = np.minimum(costs, LEAD_OUT_HANDICAP * way_out)
    ends = _prominent_minima(costs)
    return Matches(shape.decimation * np.c_[starts[ends], ends], costs[ends])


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


def _prominent_minima(costs: Array) -> Array:
    """The local minima under 1 that a real rise parts from any better one."""
    from scipy.signal import find_peaks

    walled = np.r_[np.inf, costs, np.inf]
    minima, _ = find_peaks(-walled, prominence=LEAST_PROMINENCE)
    return np.asarray(minima[walled[minima] < 1] - 1)
