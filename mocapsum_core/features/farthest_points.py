"""Farthest-point sampling (Gonzalez, 1985): keep adding the sample that is farthest from those chosen.

No N × N array is made. Distances to the chosen samples only shrink, so several picks in a row can come
from a shortlist of the farthest samples, before the distances of all the others are brought up to date.
"""

from collections.abc import Sequence

import numpy as np

from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks, portion, silent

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
        doubled = -2 * points[latest]
        for rows in blocks(len(left), portion(progress, done, done), STAGE, max(16, 100_000 // len(latest))):
            to_latest = doubled @ points[left[rows]].T
            to_latest += squares[latest, None]
            np.minimum(nearest[rows], to_latest.min(0) + squares[left[rows]], out=nearest[rows])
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
