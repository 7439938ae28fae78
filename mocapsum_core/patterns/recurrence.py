"""Which moments resemble which: the graph that actions are read from."""

import numpy as np
from scipy.sparse import csr_array

from mocapsum_core.features.algebra import squared_distances
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks, silent
from mocapsum_core.util.smoothing import smooth

MOMENTS_A_SECOND = 10
USUAL_MOMENTS = 900
RANK_SCALE = 15.0
APART = 9
"""Moments closer in time than this are alike anyway, which is no sign of repetition."""
SAME = 0.5
"""Within this share of the movement's own extent, one neighbour is as good as another."""
KEPT = 300  # neighbours; those farther down the list have next to no weight


def extents_of(moments: Array) -> Array:
    """The squared size of the movement in the second or two around each of one take's moments."""
    return smooth(((moments - smooth(moments, MOMENTS_A_SECOND)) ** 2).sum(1), MOMENTS_A_SECOND)


def rank_scale(count: int) -> float:
    """How many neighbours count among `count` moments: fewer in a brief take, more in a long one."""
    return float(
        np.interp(count, (180, 450, USUAL_MOMENTS, 5 * USUAL_MOMENTS), RANK_SCALE * np.array([0.4, 1, 1, 5]))
    )


def recurrence_graph(points: Array, times: Array, extents: Array, progress: Progress = silent) -> csr_array:
    """Symmetric weights between (moments, D) points, high only where each is among the other's nearest.

    Ranks make the weights free of units and of how vigorous an action is. `times` are in moments, and
    `extents` are those of `extents_of`.
    """
    count = len(points)
    kept = min(count, KEPT)
    columns, weights = np.empty((count, kept), np.int32), np.empty((count, kept), np.float32)
    for rows in blocks(count, progress, "Finding repetitions", max(1_000_000 // count, 1)):
        squares = squared_distances(points[rows], points)
        squares[np.abs(times[rows, None] - times) < APART] = np.inf
        nearest = np.argpartition(squares, kept - 1)[:, :kept]
        nearest.sort()
        squares = np.take_along_axis(squares, nearest, 1)
        ranks = np.empty(squares.shape, np.float32)
        np.put_along_axis(ranks, squares.argsort(), np.arange(kept), 1)
        ranks -= (squares < SAME**2 * extents[rows, None]).sum(1, keepdims=True)
        columns[rows] = nearest
        weights[rows] = np.exp(-0.5 * np.maximum(ranks, 0) / rank_scale(count)) * np.isfinite(squares)
    one_way = csr_array((weights.ravel(), columns.ravel(), kept * np.arange(count + 1)), (count, count))
    other_way = one_way.T.tocsr()
    progress(1, "Finding repetitions")
    mutual = csr_array(one_way.multiply(other_way))
    evening = 1 / np.sqrt(mutual.sum(1) + 1e-6)
    mutual.data *= np.repeat(evening, np.diff(mutual.indptr)) * evening[mutual.indices]
    return mutual
