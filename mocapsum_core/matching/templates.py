"""Templates: examples cut from a signal with their context, clustered, and averaged."""

from dataclasses import dataclass

import numpy as np

from mocapsum_core.features.algebra import squared_distances
from mocapsum_core.features.farthest_points import farthest_points
from mocapsum_core.matching.warping import STRIDE
from mocapsum_core.util.arrays import Array, even_sample
from mocapsum_core.util.progress import blocks

ROWS_BEFORE = 28
ROWS_AFTER = 20
LEAD_IN = (17, 6)
LEAD_OUT = (4, 12)
"""Two weightings of the context: the standard deviations, in rows, of a Gaussian before and one after."""
MOST_INNER_ROWS = 64
SAME_CLUSTER = 0.6
"""Examples share a template when they are nearer than this share of the median distance to any moment."""
MOST_CLUSTERS = 16
"""Of one label. Unlabelled marks of a whole cycle are that many different poses."""
MOST_EXAMPLES = 400
"""No more are averaged, or compared with a match."""


@dataclass(frozen=True)
class TemplateShape:
    """The rows of a template: context, a start, the `inner` rows of a segment (a mark has none), context."""

    inner: int = 0
    decimation: int = 1
    """A long segment is matched on every so many samples."""

    @staticmethod
    def of(spans: Array) -> "TemplateShape":
        """For (examples, 2) starts and ends, in samples."""
        samples = float(np.median(np.diff(spans)))
        if not samples:
            return TemplateShape()
        decimation = int(np.ceil(samples / (STRIDE * MOST_INNER_ROWS)))
        return TemplateShape(max(1, round(samples / (STRIDE * decimation))), decimation)

    def weights(self, deviations: tuple[int, int]) -> Array:
        """(rows,), summing to 1. The longer a segment is, the less its context counts."""
        context = 1 / (1 + self.inner * self.decimation / 4)
        before = context * _half_gaussian(ROWS_BEFORE, deviations[0])
        after = context * _half_gaussian(ROWS_AFTER, deviations[1])
        weights = np.r_[before[::-1], np.ones(self.inner + 1), after]
        return np.asarray(weights / weights.sum(), np.float32)

    def places(self, spans: Array) -> Array:
        """(spans, rows): where the rows lie for (spans, 2) starts and ends, in samples with fractions."""
        starts, ends = np.hsplit(spans, 2)
        step = STRIDE * self.decimation
        before = starts + step * np.arange(-ROWS_BEFORE, 0)
        inside = starts + (ends - starts) * np.linspace(0, 1, self.inner + 1)
        after = ends + step * np.arange(1, ROWS_AFTER + 1)
        return np.hstack([before, inside, after])

    def cut(self, signal: Array, spans: Array) -> Array:
        """(spans, rows, dimensions): the template of each span."""
        return _interpolated(signal, self.places(spans))


def mean_template(signal: Array, spans: Array) -> tuple[Array, TemplateShape]:
    """The (rows, dimensions) mean of the examples at (examples, 2) `spans`, and its shape."""
    shape = TemplateShape.of(spans)
    return shape.cut(signal, _capped(spans)).mean(0), shape


def cluster_examples(signal: Array, spans: Array) -> list[Array]:
    """The spans of examples that look alike, by greedy k-centre clustering (Gonzalez, 1985)."""
    outlines = _outlines(signal, spans)
    length = np.median(np.diff(spans))
    anywhere = _outlines(signal, even_sample(len(signal), 50)[:, None] + np.array([0, length]))
    radius = SAME_CLUSTER * np.sqrt(np.median(squared_distances(outlines[:50], anywhere)))
    typical = int(squared_distances(outlines.mean(0, keepdims=True), outlines).argmin())
    picks, distances = farthest_points(outlines, MOST_CLUSTERS - 1, [typical])
    centres = [typical, *(pick for pick, far in zip(picks, distances, strict=True) if far > radius)]
    nearest = squared_distances(outlines[centres], outlines).argmin(0)
    return [spans[nearest == cluster] for cluster in np.unique(nearest)]


def rejection_factors(
    signal: Array, spans: Array, rejected: Array, sources: list[Array], examples: Array
) -> Array:
    """For each match at `spans`, 1 unless it is more like a rejected one than an example; then towards 0.

    The spans of the `rejected` lie in `signal`, and those of the `examples` in each of `sources`.
    """
    good = np.vstack([_outlines(source, _capped(examples)) for source in sources])
    bad = _outlines(signal, _capped(rejected))
    factors = np.empty(len(spans))
    for block in blocks(len(spans), size=512):
        outlines = _outlines(signal, spans[block])
        to_good = squared_distances(outlines, good).min(1)
        to_bad = squared_distances(outlines, bad).min(1)
        factors[block] = np.minimum(to_bad / (to_good + 1e-12), 1)
    return factors


def _capped(spans: Array) -> Array:
    return np.asarray(spans[even_sample(len(spans), MOST_EXAMPLES)])


def _half_gaussian(rows: int, deviation: int) -> Array:
    """At 1 to `rows` rows from the peak, cut off at two standard deviations."""
    offsets = np.arange(1, rows + 1) / deviation
    return np.where(offsets <= 2, np.exp(-0.5 * offsets**2), 0)


def _interpolated(signal: Array, places: Array) -> Array:
    """The signal between its samples, with its ends held."""
    places = places.clip(0, len(signal) - 1)
    below = signal[np.floor(places).astype(np.intp)]
    above = signal[np.ceil(places).astype(np.intp)]
    return np.asarray(below + (places % 1).astype(np.float32)[..., None] * (above - below))


def _outlines(signal: Array, spans: Array) -> Array:
    """(spans, numbers): every third row of each span's template, to be compared without warping."""
    shape = TemplateShape(inner=6 if np.diff(spans).any() else 0)
    weights = np.sqrt(shape.weights(LEAD_IN)[1::3, None])
    places = shape.places(spans)[:, 1::3]
    parts = [_interpolated(signal, places[block]) * weights for block in blocks(len(spans), size=512)]
    return np.concatenate(parts).reshape(len(spans), -1)
