"""Searching a signal for one kind of example."""

from dataclasses import dataclass

import numpy as np

from mocapsum_core.keyframes.matching.warping import BEFORE, STRIDE, Shape, fit
from mocapsum_core.keyframes.trajectory import peaks
from mocapsum_core.pacing import blocks
from mocapsum_core.progress import Progress, portion
from mocapsum_core.recording import Array

SEPARATE = 0.18
"""Two dips in the cost are two matches if it rises this much between them."""
OWN_SHARE = 0.3
"""The part of the second template that is the example; the rest is its best matches."""
HELPERS, HELPER_COST, HELPER_SLACK = 5, 0.7, 1.5
"""The most matches that join it, and the most that one may cost: outright, and against the best."""
WAY_OUT = 1.35
"""A match by the way out of a moment counts for less than one by the way in, as people mark arrivals."""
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
    first = _matches(template, shape, signal, portion(progress, 0, 0.5))
    fresh = np.flatnonzero(~overlapping(first.spans, own, 3 * shape.coarseness))
    best = fresh[np.argsort(first.costs[fresh])[:HELPERS]]
    best = best[first.costs[best] <= min(HELPER_COST, HELPER_SLACK * first.costs[best].min(initial=1) + 0.05)]
    if not len(best) or len(own) > HELPERS:
        return first
    share = max(OWN_SHARE, 1 / (1 + len(best)), len(own) / (len(own) + len(best)))
    averaged = share * template + (1 - share) * shape.cut(signal, first.spans[best]).mean(0)
    return _matches(averaged, shape, signal, portion(progress, 0.5, 1))


def overlapping(spans: Array, others: Array, reach: float) -> Array:
    """Whether the middle of each span lies within `reach` of one of `others`."""
    if not len(others):
        return np.zeros(len(spans), bool)
    others, middles = others[np.argsort(others[:, 0])], spans.mean(1)
    latest = np.searchsorted(others[:, 0], middles + reach, "right") - 1
    return np.asarray((latest >= 0) & (np.maximum.accumulate(others[:, 1])[latest] >= middles - reach))


def _matches(template: Array, shape: Shape, signal: Array, progress: Progress) -> Matches:
    views, spans = fit(template, shape, signal, progress)
    costs = np.min([WAY_OUT**number * view / _usual(view, shape) for number, view in enumerate(views)], 0)
    dips = _dips(costs)
    spans = spans[dips]
    if not shape.body:
        # The warped and the unwarped fit err in different ways, so the moment is put halfway between them.
        spans = (spans + _aligned(template, signal, spans[:, 0])[:, None]) / 2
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
