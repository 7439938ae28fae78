"""Farthest-point sampling (Gonzalez, 1985): keep adding the sample that is farthest from those chosen.

No N × N array is made. Distances to the chosen samples only shrink, so several picks in a row can come
from a shortlist of the farthest samples, before the distances of all the others are brought up to date.
"""

from collections.abc import Sequence

import numpy as np

from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks, portion, silent
from mocapsum_core.util.threads import map_blocks

SHORTLIST = 1024
LEAST_CANDIDATES = 20_000
CANDIDATES_A_PICK = 1.5
STAGE = "Finding the farthest frames"


def farthest_points(
    samples: Array, count: int, chosen: Sequence[int], progress: Progress = silent
) -> tuple[list[int], list[float]]:
    """Up to `count` more rows of (N, D) `samples`, as picked, given at least one that is already `chosen`.

    Also returns each pick's distance from the nearest row chosen before it. A duplicate is never picked.
    """
    points = samples - samples.mean(0, dtype=float)
    squares = np.einsum("ij,ij->i", points, points)
    rounding = 1e-12 * squares.max()
    left = _candidates(points, count + len(chosen), portion(progress, 0, 0))
    nearest = np.full(len(left), np.inf)  # squared, like every distance here
    picks: list[int] = []
    distances: list[float] = []
    latest = list(chosen)
    while latest and len(picks) < count:
        done = len(picks) / count
        to_latest = _to_nearest(points, squares, left, latest, portion(progress, done, done))
        np.minimum(nearest, to_latest, out=nearest)
        unlike = nearest > rounding
        left, nearest = left[unlike], nearest[unlike]
        if not len(left):
            break

        cut = len(left) - SHORTLIST - 1
        best_of_rest = np.partition(nearest, cut)[cut] if cut > 0 else rounding
        listed = nearest >= best_of_rest
        shortlist, near = left[listed], nearest[listed]
        listed_points = points[shortlist]
        latest = []
        for _ in range(min(count - len(picks), SHORTLIST // 4)):
            best = int(near.argmax())
            if near[best] < best_of_rest:
                break
            pick = int(shortlist[best])
            latest.append(pick)
            distances.append(float(np.sqrt(near[best])))
            near = np.minimum(near, squares[shortlist] - 2 * (listed_points @ points[pick]) + squares[pick])
        picks += latest
    return picks, distances


def _to_nearest(points: Array, squares: Array, rows: Array, picks: list[int], progress: Progress) -> Array:
    """The squared distance from each of the `rows` to the nearest of the `picks`."""
    doubled = -2 * points[picks]
    of_picks = squares[picks, None]

    def nearest(block: slice) -> Array:
        to_each = doubled @ points[rows[block]].T
        to_each += of_picks
        return np.asarray(to_each.min(0) + squares[rows[block]])

    return np.concatenate(map_blocks(nearest, len(rows), progress, STAGE, max(16, 100_000 // len(picks))))


def _candidates(points: Array, count: int, progress: Progress) -> Array:
    """Every row or, in a very long take, rows evenly spaced along the path, so a sudden move keeps its own.

    Picks and rows both grow with the take, so trying every row would take quadratic time.
    """
    most = max(LEAST_CANDIDATES, round(CANDIDATES_A_PICK * count))
    if len(points) <= most:
        return np.arange(len(points))
    strides = [
        np.linalg.norm(np.diff(points[rows.start : rows.stop + 1], axis=0), axis=1)
        for rows in blocks(len(points), progress, STAGE)
    ]
    travelled = np.cumsum(np.concatenate([[0], *strides]))
    return np.unique(np.searchsorted(travelled, np.linspace(0, travelled[-1], most)))
