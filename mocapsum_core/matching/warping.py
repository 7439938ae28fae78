"""How well a template fits at every moment of a signal, when it may be played from half to twice as fast."""

from dataclasses import dataclass

import numpy as np

from mocapsum_core.features.algebra import squared_distances
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks
from mocapsum_core.util.smoothing import smooth

STRIDE = 2
"""Samples between the rows of a template. The signal advances 1 to 4 samples a row."""
BEFORE, AFTER = 28, 20
"""Rows of context on each side of a moment."""
LEAD_IN, LEAD_OUT = (17, 6), (4, 12)
"""Two views of the context: the rows over which it fades before a moment, and after it."""
WARP_COST = 0.1
"""For playing a row at half or twice its speed, as a share of the usual distance."""
MOST_BODY_ROWS = 64
UNSEEN = 0.6
"""Context beyond the ends of the take costs this share of the usual distance: a poor match, not a miss."""


@dataclass(frozen=True)
class Shape:
    """The layout of a template: context, the `body` rows of a segment (none for a mark), and context."""

    body: int = 0
    coarseness: int = 1
    """A long segment is matched on every so many samples."""

    @staticmethod
    def of(samples: float) -> "Shape":
        if not samples:
            return Shape()
        coarseness = int(np.ceil(samples / (STRIDE * MOST_BODY_ROWS)))
        return Shape(max(1, round(samples / (STRIDE * coarseness))), coarseness)

    def weights(self, fades: tuple[float, float]) -> Array:
        """(rows,), summing to 1. The longer a segment is, the less its context counts."""
        before, after = (
            np.exp(-0.5 * (np.arange(1, rows + 1) / fade) ** 2) * (np.arange(rows) < 2 * fade)
            for rows, fade in zip((BEFORE, AFTER), fades, strict=True)
        )
        context = 1 / (1 + self.body * self.coarseness / 4)
        weights = np.r_[context * before[::-1], np.ones(self.body + 1), context * after]
        return np.asarray(weights / weights.sum(), np.float32)

    @property
    def views(self) -> list[Array]:
        """The weights of the way in and, for a mark, of the way out."""
        return [self.weights(fades) for fades in ([LEAD_IN] if self.body else [LEAD_IN, LEAD_OUT])]

    def cut(self, signal: Array, spans: Array) -> Array:
        """(spans, rows, dimensions): the templates of (spans, 2) starts and ends, in fractional samples."""
        starts, ends, step = spans[:, :1], spans[:, 1:], STRIDE * self.coarseness
        body = starts + (ends - starts) * np.linspace(0, 1, self.body + 1)
        places = np.hstack(
            [starts + step * np.arange(-BEFORE, 0), body, ends + step * np.arange(1, AFTER + 1)]
        )
        return sampled(signal, places)


def sampled(signal: Array, places: Array) -> Array:
    """The signal between its samples, with its ends held."""
    places = places.clip(0, len(signal) - 1)
    below = places.astype(np.intp)
    lower, upper = signal[below], signal[(below + 1).clip(max=len(signal) - 1)]
    return np.asarray(lower + (places - below).astype(np.float32)[..., None] * (upper - lower))


def fit(template: Array, shape: Shape, signal: Array, progress: Progress) -> tuple[Array, Array]:
    """The cost of the best match that ends at each of the shape's samples, and (samples, 2) its span.

    The costs are (views, samples): judged by the way in and, for a mark, also by the way out.
    """
    if shape.coarseness > 1:
        signal = smooth(signal, 0.3 * shape.coarseness, step=shape.coarseness)
    views = shape.views
    costs, starts = np.empty((len(views), len(signal)), np.float32), np.empty(len(signal), np.intp)
    usual = float(np.sqrt(np.median(squared_distances(template, signal[:: 1 + len(signal) // 500]))))
    margin, last = 2 * STRIDE * len(template), BEFORE + shape.body
    for block in blocks(len(signal), progress, "Searching", 16384):
        first = max(block.start - margin, 0)
        inner = slice(block.start - first, block.stop - first)
        distances = np.sqrt(squared_distances(template, signal[first : block.stop + margin]))
        for view, weights in enumerate(views):
            forward, origins = _sweep(distances[: last + 1], weights[: last + 1], usual, BEFORE)
            backward, _ = _sweep(distances[last:][::-1, ::-1], weights[last:][::-1], usual, len(template))
            costs[view, block] = (forward + backward[::-1] - weights[last] * distances[last])[inner]
            starts[block] = origins[inner] + first
    return costs, shape.coarseness * np.stack([starts, np.arange(len(signal))], 1).astype(float)


def _sweep(distances: Array, weights: Array, usual: float, anchor: int) -> tuple[Array, Array]:
    """The least cost of the rows, in order, with the last at each sample; and where row `anchor` lay then."""
    length, most = distances.shape[1], 2 * STRIDE
    origins = np.arange(length)
    padded = np.zeros(most + length, np.float32)
    advances = np.arange(1, most + 1)
    warps = (WARP_COST * usual * np.abs(np.log2(advances / STRIDE))).astype(np.float32)
    options = np.empty((most, length), np.float32)
    for row in np.flatnonzero(weights):
        distance, weight = distances[row], weights[row]
        for option, advance, warp in zip(options, advances, weight * warps, strict=True):
            np.add(padded[most - advance : -advance], warp, out=option)
        if row > anchor:
            origins = origins[(np.arange(length) - advances[options.argmin(0)]).clip(0)]
        padded[:most] += weight * (usual if row > anchor else UNSEEN * usual)
        padded[most:] = options.min(0) + weight * distance
    return padded[most:], origins
