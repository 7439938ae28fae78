"""Subsequence dynamic time warping (Müller, Information Retrieval for Music and Motion, 2007, section 4.4).

A template is fitted at every sample of a signal, and may be played from half to twice its own speed.
Alignment takes the same steps through two whole takes.
"""

from typing import NamedTuple

import numpy as np

from mocapsum_core.features.algebra import squared_distances
from mocapsum_core.util.arrays import Array, even_sample
from mocapsum_core.util.progress import Progress, blocks, silent

STRIDE = 2
"""Samples between the rows of a template. The signal advances by 1 to twice this many samples a row."""
WARP_PENALTY = 0.1
"""For playing a row at half or twice its speed, as a share of the median distance."""
UNSEEN_COST = 0.75
"""Context beyond the signal's ends costs this share of it, so a take's first repetition is still found."""


class Warped(NamedTuple):
    """The best match that ends at each sample of a signal."""

    costs: Array
    """(samples,): the weighted sum of Euclidean distances between the template's rows and their samples."""
    starts: Array
    """(samples,): the sample at which it starts."""


def subsequence_dtw(
    template: Array,
    signal: Array,
    weights: Array,
    first: int,
    last: int,
    progress: Progress = silent,
    median: float | None = None,
) -> Warped:
    """Fit a (rows, dimensions) `template` everywhere in a (samples, dimensions) `signal`.

    A match runs from the template's row `first` to its row `last`. The rows before and after are context,
    which is warped and counted like the rest. `weights` has one for each row; the context may have zeros.
    `median` sets the scale of the penalties; it is the signal's own `median_distance` unless it is given.
    Time is linear in the signal's length, and memory does not depend on it beyond the result.
    """
    costs = np.empty(len(signal), np.float32)
    starts = np.empty(len(signal), np.intp)
    median = median_distance(template, signal) if median is None else median
    margin = 2 * STRIDE * len(template)
    for block in blocks(len(signal), progress, "Searching", 16384):
        offset = max(block.start - margin, 0)
        distances = np.sqrt(squared_distances(template, signal[offset : block.stop + margin]))
        # Row `last` is reached from both sides, the later one with time reversed, so it is counted twice.
        up_to, origins = _accumulate(distances[: last + 1], weights[: last + 1], median, first)
        onwards, _ = _accumulate(distances[last:][::-1, ::-1], weights[last:][::-1], median, len(template))
        total = up_to + onwards[::-1] - weights[last] * distances[last]
        inner = slice(block.start - offset, block.stop - offset)
        costs[block] = total[inner]
        starts[block] = origins[inner] + offset
    return Warped(costs, starts)


def median_distance(template: Array, signal: Array) -> float:
    """From a row of the template to a sample of the signal."""
    some = signal[even_sample(len(signal), 500)]
    return float(np.sqrt(np.median(squared_distances(template, some))))


def warp_penalties(longest: int, tempo: float = 1.0) -> Array:
    """For advancing by 1 to `longest` samples a row: how many octaves that is from the usual `tempo`."""
    return np.abs(np.log2(np.arange(1, longest + 1) / (STRIDE * tempo)))


def arrivals(costs: Array, penalties: Array, options: Array) -> None:
    """One row of the search: fill (steps, samples) `options` with the cost of coming by each step.

    `costs` are those of the row before, beginning as many samples earlier as there are steps.
    """
    longest = len(penalties)
    for step, (option, penalty) in enumerate(zip(options, penalties, strict=True), 1):
        np.add(costs[longest - step : -step], penalty, out=option)


def _accumulate(distances: Array, weights: Array, median: float, first: int) -> tuple[Array, Array]:
    """The least cost of the rows, in order, with the last at each sample; and where row `first` lay then."""
    samples = np.arange(distances.shape[1])
    longest = 2 * STRIDE
    steps = np.arange(1, longest + 1)
    penalties = (WARP_PENALTY * median * warp_penalties(longest)).astype(np.float32)
    # The first few costs are those of matches that have not reached the signal yet.
    costs = np.zeros(longest + len(samples), np.float32)
    options = np.empty((len(steps), len(samples)), np.float32)
    origins = samples
    for row in np.flatnonzero(weights):
        weight = weights[row]
        arrivals(costs, weight * penalties, options)
        if row > first:
            previous = samples - steps[options.argmin(0)]
            origins = origins[previous.clip(0)]
        costs[:longest] += weight * median * (1 if row > first else UNSEEN_COST)
        costs[longest:] = options.min(0) + weight * distances[row]
    return costs[longest:], origins
