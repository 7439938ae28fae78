"""Kennard-Stone: keep adding the frame that is farthest from those chosen. No N × N array is made."""

from collections.abc import Sequence

import numpy as np

from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks, portion, silent

PAIR_SAMPLE = 5000
SHORTLIST = 1024
LEAST_CANDIDATES = 20_000
CANDIDATES_A_PICK = 1.5
STAGE = "Finding the farthest frames"


def kennard_stone(
    samples: Array,
    count: int,
    chosen: Sequence[int] = (),
    exact_pair: bool = False,
    progress: Progress = silent,
) -> list[int]:
    """Up to `count` rows of (N, D) besides those already `chosen`, as picked; never a duplicate.

    It starts from the frame farthest from the mean or, with `exact_pair`, from the two farthest apart.
    """
    points = samples - samples.mean(0, dtype=float)
    squares = np.einsum("ij,ij->i", points, points)
    picks = (
        [] if chosen else _farthest_pair(points, squares, progress) if exact_pair else [int(squares.argmax())]
    )
    left = _candidates(points, count + len(chosen), progress)
    nearest, rounding = np.full(len(left), np.inf), 1e-12 * squares.max()
    latest = list(chosen) or list(picks)

    def report(_: float, stage: str) -> None:
        progress(len(picks) / count, stage)

    while latest and len(picks) < count:
        doubled = -2 * points[latest]
        for rows in blocks(len(left), report, STAGE, max(16, 100_000 // len(latest))):
            reach = doubled @ points[left[rows]].T
            reach += squares[latest, None]
            np.minimum(nearest[rows], reach.min(0) + squares[left[rows]], out=nearest[rows])
        left, nearest = left[nearest > rounding], nearest[nearest > rounding]
        if not len(left):
            break
        # Distances only shrink, so picks can come from a shortlist until it falls to the best of the rest.
        cut = max(len(left) - SHORTLIST - 1, 0)
        rest = np.partition(nearest, cut)[cut] if cut else 0.0
        shortlist, near = left[nearest >= rest], nearest[nearest >= rest]
        listed, latest = points[shortlist], []
        while len(picks) + len(latest) < count and len(latest) < SHORTLIST // 4:
            best = int(near.argmax())
            if near[best] < rest or near[best] <= rounding:
                break
            latest.append(int(shortlist[best]))
            near = np.minimum(near, squares[shortlist] - 2 * (listed @ listed[best]) + squares[latest[-1]])
        picks += latest
    return picks[:count]


def _candidates(points: Array, count: int, progress: Progress) -> Array:
    """Every row or, in a very long take, rows evenly spaced along the path, so a sudden move keeps its own.

    Picks and rows both grow with the take, so trying every row would take quadratic time.
    """
    most = max(LEAST_CANDIDATES, round(CANDIDATES_A_PICK * count))
    if len(points) <= most:
        return np.arange(len(points))
    strides = [
        np.linalg.norm(np.diff(points[rows.start : rows.stop + 1], axis=0), axis=1)
        for rows in blocks(len(points), portion(progress, 0, 0), STAGE)
    ]
    travelled = np.cumsum(np.concatenate([[0], *strides]))
    return np.unique(np.searchsorted(travelled, np.linspace(0, travelled[-1], most)))


def _farthest_pair(points: Array, squares: Array, progress: Progress) -> list[int]:
    """In a long take, among the frames farthest from the mean."""
    outer = np.argsort(-squares, kind="stable")[:PAIR_SAMPLE]
    points, squares = points[outer], squares[outer]
    longest, pair = 0.0, [0]
    for rows in blocks(len(outer), portion(progress, 0, 0), STAGE, 128):
        if 4 * squares[rows.start] <= longest:
            break
        distances = squares[rows, None] + squares[rows.start :] - 2 * points[rows] @ points[rows.start :].T
        first, second = np.unravel_index(distances.argmax(), distances.shape)
        if distances[first, second] > longest:
            longest, pair = distances[first, second], [rows.start + int(first), rows.start + int(second)]
    return list(dict.fromkeys(outer[pair].tolist()))
