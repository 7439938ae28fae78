"""Boiling any number of examples down to a few templates, and learning from the rejected ones."""

from dataclasses import dataclass

import numpy as np

from mocapsum_core.features.algebra import squared_distances
from mocapsum_core.matching.warping import LEAD_IN, Shape
from mocapsum_core.util.arrays import Array, even_sample
from mocapsum_core.util.progress import blocks

ALIKE = 0.6
"""Examples share a template when they are nearer than this share of the usual distance to any moment."""
MOST_KINDS = 16
"""Of one label. Unlabelled marks of a whole cycle are that many different poses."""
MOST_AVERAGED = 32
MOST_COMPARED = 400
OUTLINE = Shape(body=6)


@dataclass(frozen=True, eq=False)
class Kind:
    """Examples that look alike."""

    spans: Array
    """(examples, 2) in samples"""

    @property
    def shape(self) -> Shape:
        return Shape.of(float(np.median(np.diff(self.spans))))

    def template(self, signal: Array) -> Array:
        some = self.spans[even_sample(len(self.spans), MOST_AVERAGED)]
        return np.asarray(self.shape.cut(signal, some).mean(0))


def kinds(signal: Array, spans: Array) -> list[Kind]:
    """Group the examples of one label, each around the one that is least like those before."""
    outlines = _outlines(signal, spans)
    anywhere = even_sample(len(signal), 50)[:, None] + np.array([0, np.median(np.diff(spans))])
    radius = ALIKE**2 * np.median(squared_distances(outlines[:50], _outlines(signal, anywhere)))
    typical = squared_distances(outlines.mean(0, keepdims=True), outlines).argmin()
    distances = squared_distances(outlines[[typical]], outlines)
    while len(distances) < min(MOST_KINDS, len(spans)) and distances.min(0).max() > radius:
        distances = np.vstack([distances, squared_distances(outlines[[distances.min(0).argmax()]], outlines)])
    nearest = distances.argmin(0)
    return [Kind(spans[nearest == number]) for number in np.unique(nearest)]


def trust(signal: Array, spans: Array, accepted: list[tuple[Array, Array]], rejected: Array) -> Array:
    """For each match, 1 unless it is more like a rejected one than like an example; then towards 0.

    `accepted` pairs the examples' spans with their own signal.
    """
    good = np.vstack([_outlines(own, some[even_sample(len(some), MOST_COMPARED)]) for own, some in accepted])
    bad = _outlines(signal, rejected[even_sample(len(rejected), MOST_COMPARED)])
    factors = np.empty(len(spans))
    for block in blocks(len(spans), size=512):
        outlines = _outlines(signal, spans[block])
        to_good, to_bad = (squared_distances(outlines, known).min(1) for known in (good, bad))
        factors[block] = np.minimum(to_bad / (to_good + 1e-12), 1)
    return factors


def _outlines(signal: Array, spans: Array) -> Array:
    """(spans, numbers): templates without warping, as vectors."""
    shape = OUTLINE if np.diff(spans).any() else Shape()
    weights = np.sqrt(shape.weights(LEAD_IN)[1::3, None])
    parts = [(shape.cut(signal, spans[block])[:, 1::3] * weights) for block in blocks(len(spans), size=512)]
    return np.concatenate(parts).reshape(len(spans), -1)
