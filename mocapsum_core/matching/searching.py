"""Searching a signal for one kind of example."""

from dataclasses import dataclass

import numpy as np

from mocapsum_core.features.trajectory import norms, peaks
from mocapsum_core.matching.warping import AFTER, BEFORE, LEAD_IN, STRIDE, Shape, fit
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks, portion

SEPARATE = 0.18
"""Two dips in the cost are two matches if it rises this much between them."""
OWN_SHARE = 0.3
"""The part of the second template that is the example; the rest is its best matches."""
HELPERS, HELPER_COST, HELPER_SLACK = 5, 0.7, 1.5
"""The most matches that join it, and the most that one may cost: outright, and against the best."""
WAY_OUT = 1.35
"""A match by the way out of a moment costs this much more than one by the way in, as people mark arrivals."""
RECURS, UNIQUE = 0.4, 0.7
"""A match that costs less than the first is surely a repetition; one above the second is hardly one."""
STRANGE = 2
"""Poor matches that are this much nearer to each other than to the example cost this much more."""
MAIN, MINOR = 0.15, 0.2
"""The share of the greatest variance that makes a direction a main one, and the weight of an unused one."""
AROUND, ORDINARY = 180, 0.6
"""An ordinary cost is this quantile of the costs within so many samples."""
ALIGN_REACH, ALIGN_WIDTH = 3, 4
"""In samples, and in rows of the template."""


@dataclass(frozen=True, eq=False)
class Matches:
    spans: Array
    """(matches, 2): the start and end in fractional samples, in order of time. They are equal for marks."""
    costs: Array
    """0 for a copy of the template, and 1 for a usual moment of the signal."""


def search(template: Array, shape: Shape, signal: Array, own: Array, progress: Progress) -> Matches:
    """Match twice: the second template is averaged with the best first matches, which takes out the quirks
    of one repetition or one dancer. `own` holds the spans of the examples that lie in this signal.
    """
    if len(own) > HELPERS:
        return _Fit.of(*_focused(template, shape, signal), shape, progress).matches(WAY_OUT)
    plain = _Fit.of(template, signal, shape, portion(progress, 0, 0.5))
    way_out = plain.way_out(own)
    first = plain.matches(way_out)
    fresh = np.flatnonzero(~overlapping(first.spans, own, 3 * shape.coarseness))
    best = fresh[np.argsort(first.costs[fresh])[:HELPERS]]
    best = best[first.costs[best] <= min(HELPER_COST, HELPER_SLACK * first.costs[best].min(initial=1) + 0.05)]
    if not len(best):
        return first
    helpers = shape.cut(signal, first.spans[best])
    if len(own) and first.costs[best[0]] > RECURS and _strangers(template, helpers, shape):
        return Matches(first.spans, np.minimum(STRANGE * first.costs, 1))
    share = max(OWN_SHARE, 1 / (1 + len(best)), len(own) / (len(own) + len(best)))
    averaged = share * template + (1 - share) * helpers.mean(0)
    return _Fit.of(*_focused(averaged, shape, signal), shape, portion(progress, 0.5, 1)).matches(way_out)


def overlapping(spans: Array, others: Array, reach: float) -> Array:
    """Whether the middle of each span lies within `reach` of one of `others`."""
    if not len(others):
        return np.zeros(len(spans), bool)
    others, middles = others[np.argsort(others[:, 0])], spans.mean(1)
    latest = np.searchsorted(others[:, 0], middles + reach, "right") - 1
    return np.asarray((latest >= 0) & (np.maximum.accumulate(others[:, 1])[latest] >= middles - reach))


def _strangers(template: Array, matches: Array, shape: Shape) -> bool:
    """Whether (matches, rows, dimensions) repeat some other movement, by the way in and the way out."""
    if len(matches) < 2:
        return False
    first, second = np.triu_indices(len(matches), 1)
    views = np.transpose(shape.views)
    apart, away = (
        np.median(norms(misses) @ views, 0)
        for misses in (matches[first] - matches[second], matches - template)
    )
    return bool((away > STRANGE * apart).all())


def _focused(template: Array, shape: Shape, signal: Array) -> tuple[Array, Array]:
    """Both, with less weight on the directions in which the template hardly moves.

    What moves in an average of repetitions is the step; the rest is tracking noise and idle limbs.
    """
    weights = shape.weights(LEAD_IN)
    movement = template - weights @ template
    variances, axes = np.linalg.eigh((movement.T * weights) @ movement)
    shares = variances.clip(0) / (abs(variances[-1]) + 1e-12)
    onto = (axes * np.sqrt((shares + MINOR * MAIN) / (shares + MAIN))).astype(np.float32)
    return template @ onto, signal @ onto


@dataclass(frozen=True, eq=False)
class _Fit:
    """A template fitted at every moment of a signal."""

    template: Array
    signal: Array
    shape: Shape
    views: list[Array]
    """The costs, where 1 is ordinary: by the way in and, for a mark, by the way out."""
    spans: Array

    @staticmethod
    def of(template: Array, signal: Array, shape: Shape, progress: Progress) -> "_Fit":
        views, spans = fit(template, shape, signal, progress)
        return _Fit(template, signal, shape, [view / _usual(view, shape) for view in views], spans)

    def way_out(self, own: Array) -> float:
        """The handicap of the way out: none if the example's way in does not recur, as at the start of a
        step that follows a different one each time. Between takes or dancers, high costs say no such thing.
        """
        if not len(own):
            return WAY_OUT
        dips = _dips(self.views[0])
        others = self.views[0][dips[~overlapping(self.spans[dips], own, 3 * ALIGN_REACH)]]
        three_best = np.sort(np.r_[others, 1, 1, 1])[:3].mean()
        return float(np.interp(three_best, (RECURS, UNIQUE), (WAY_OUT, 1)))

    def matches(self, way_out: float) -> Matches:
        handicap = np.full(len(self.spans), way_out)
        handicap[-STRIDE * AFTER :] = WAY_OUT  # a way out that the take cuts short proves little
        costs = np.min([handicap**number * view for number, view in enumerate(self.views)], 0)
        dips = _dips(costs)
        spans = self.spans[dips]
        if not self.shape.body:
            # The warped and the unwarped fit err in different ways, so the moment is put between them.
            spans = (spans + _aligned(self.template, self.signal, spans[:, 0])[:, None]) / 2
        return Matches(spans, costs[dips].astype(float))


def _usual(costs: Array, shape: Shape) -> Array:
    """The cost of an ordinary moment nearby, but no more than around the best match.

    Against a whole take of varied actions, every moment of the right action would look like a match.
    """
    half = max(AROUND // shape.coarseness, 2 * STRIDE * shape.body)
    width = min(2 * half, len(costs))
    windows = np.lib.stride_tricks.sliding_window_view(costs, width)[:: half // 2, :: 1 + width // 128]
    middles = np.arange(len(windows)) * (half // 2) + width // 2
    usual = np.interp(np.arange(len(costs)), middles, np.quantile(windows, ORDINARY, axis=1)) + 1e-12
    return np.asarray(np.minimum(usual, usual[(costs / usual).argmin()]))


def _dips(costs: Array) -> Array:
    """The local minima under 1 that a real rise parts from any better one."""
    dips = peaks(-np.r_[np.inf, costs, np.inf]) - 1
    dips = dips[costs[dips] < 1]
    while len(dips) > 1:
        worse = np.arange(len(dips) - 1) + (costs[dips[1:]] >= costs[dips[:-1]])
        shallow = np.maximum.reduceat(costs, dips)[:-1] - costs[dips[worse]] < SEPARATE
        if not shallow.any():
            break
        dips = np.delete(dips, worse[shallow])
    return dips


def _aligned(template: Array, signal: Array, places: Array) -> Array:
    """Settle each moment, to a fraction of a sample, by the movement just around it at its own speed."""
    rows = np.arange(-ALIGN_WIDTH, ALIGN_WIDTH + 1)
    weights = np.exp(-2 * (rows / ALIGN_WIDTH) ** 2)
    shifts = np.arange(-ALIGN_REACH - 1, ALIGN_REACH + 2)
    aligned = np.empty(len(places))
    for block in blocks(len(places), size=256):
        samples = places[block].astype(np.intp)[:, None, None] + shifts[:, None] + STRIDE * rows
        misses = signal.take(samples, 0, mode="clip") - template[BEFORE + rows]
        costs = np.einsum("psrd,psrd->psr", misses, misses) @ weights
        best = costs[:, 1:-1].argmin(1) + 1
        left, middle, right = (costs[np.arange(len(best)), best + side] for side in (-1, 0, 1))
        fraction = 0.5 * (left - right) / np.maximum(left - 2 * middle + right, 1e-12)
        aligned[block] = places[block] + shifts[best] + fraction.clip(-0.5, 0.5)
    return aligned
