"""From each label's probability over time to marks: peaks, weighed in their order by forward-backward."""

import numpy as np

from mocapsum_core.learning.lessons import Events
from mocapsum_core.learning.order import Order
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.smoothing import smooth

FAINTEST_PEAK = 0.005
SMOOTHING, SHARPEST, BLUNTEST = 0.08, 0.5, 5.0
"""A share of the room around a label's marks, held between two numbers of samples."""
PEAK_BONUS = 2.0
"""Nats. Doubt about a mark's exact moment lowers its peak, and is no doubt that it is there."""
TOO_SOON, TOO_SOON_COST = 0.7, 8.0
"""A mark that follows sooner than this share of the shortest gap seen costs up to this many nats."""
LEAST_POSTERIOR = 0.03


def decode_marks(curves: Array, order: Order) -> tuple[Events, Array]:
    """The likely marks in (samples, K) probabilities, and (N, 2) log-odds: in their order, and each alone."""
    peaks, heights = _peaks(curves, order)
    alone = log_odds(heights)
    posterior = _posterior(peaks, alone + PEAK_BONUS, order)
    kept = posterior >= LEAST_POSTERIOR
    return peaks.only(kept), np.column_stack([log_odds(posterior), alone])[kept]


def log_odds(probabilities: Array) -> Array:
    held = probabilities.clip(1e-3, 1 - 1e-3)
    return np.asarray(np.log(held / (1 - held)))


def _peaks(curves: Array, order: Order) -> tuple[Events, Array]:
    """The local maxima of all curves in order of time, and their heights."""
    sigmas = np.clip(SMOOTHING * order.scales, SHARPEST, BLUNTEST)
    smoothed = np.column_stack([smooth(curve, sigma) for curve, sigma in zip(curves.T, sigmas, strict=True)])
    padded = np.pad(smoothed, ((1, 1), (0, 0)))
    before, after = padded[:-2], padded[2:]
    is_peak = (smoothed > before) & (smoothed >= after) & (smoothed > FAINTEST_PEAK)
    samples, categories = np.nonzero(is_peak)
    heights = smoothed[is_peak]
    # The top of a parabola through three samples finds the frame in a take of a higher rate.
    rise, fall = heights - before[is_peak], heights - after[is_peak]
    places = (samples + 0.5 * (rise - fall) / (rise + fall)).clip(0, len(curves) - 1)
    in_time = np.argsort(places, kind="stable")
    return Events(categories, places, places).only(in_time), heights[in_time]


def _posterior(peaks: Events, scores: Array, order: Order) -> Array:
    """(N,): the probability of each peak, over all sequences that can be picked from them."""
    forward = _forward(peaks.categories, peaks.starts, scores, order)
    backward = _forward(peaks.categories[::-1], -peaks.starts[::-1], scores[::-1], order.reversed())[::-1]
    # The sequence of no marks scores 0.
    total = np.logaddexp.reduce(forward - order.costs[peaks.categories, -1], initial=0.0)
    return np.asarray(np.exp(forward + backward - scores - total))


def _forward(categories: Array, places: Array, scores: Array, order: Order) -> Array:
    """(N,): the log of the summed weight of the sequences that end in each peak."""
    too_soon = TOO_SOON * order.soonest
    first_near = np.searchsorted(places, places - too_soon.max(0)[categories], "right")
    first_near = np.minimum.accumulate(first_near[::-1])[::-1].clip(max=np.arange(len(places)))
    totals = np.empty(len(places))
    # Peaks that are far enough back differ only by their category, so their sum keeps the time linear.
    far = np.r_[np.full(len(too_soon), -np.inf), 0.0]
    settled = 0
    for peak, category in enumerate(categories.tolist()):
        for earlier in range(settled, first_near[peak]):
            far[categories[earlier]] = np.logaddexp(far[categories[earlier]], totals[earlier])
        settled = first_near[peak]
        near = slice(settled, peak)
        gaps = places[peak] - places[near]
        limits = too_soon[categories[near], category]
        haste = np.maximum(limits - gaps, 0) / np.maximum(limits, 1e-9)
        from_near = totals[near] - order.costs[categories[near], category] - TOO_SOON_COST * np.sqrt(haste)
        from_far = far - order.costs[:, category]
        totals[peak] = scores[peak] + np.logaddexp.reduce(np.concatenate([from_near, from_far]))
    return totals
