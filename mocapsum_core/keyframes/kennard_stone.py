"""Kennard-Stone: keep adding the frame that is farthest from those chosen. No N × N array is made."""

from collections.abc import Sequence

import numpy as np

from mocapsum_core.pacing import blocks
from mocapsum_core.progress import Progress, portion, silent
from mocapsum_core.recording import Array

PAIR_SAMPLE = 5000
SHORTLIST = 1024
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
    nearest, rounding = np.full(len(points), np.inf), 1e-12 * squares.max()
    latest = list(chosen) or list(picks)

    def report(_: float, stage: str) -> None:
        progress(len(picks) / count, stage)

    while latest and len(picks) < count:
        for rows in blocks(len(points), report, STAGE, max(16, 1_000_000 // len(latest))):
            reach = (squares[latest] - 2 * points[rows] @ points[latest].T).min(1) + squares[rows]
            np.minimum(nearest[rows], reach, out=nearest[rows])
        # Distances only shrink, so picks can come from a shortlist until it falls to the best of the rest.
        cut = max(len(points) - SHORTLIST - 1, 0)
        rest = np.partition(nearest, cut)[cut] if cut else 0.0
        shortlist = np.flatnonzero(nearest >= rest)
        near, listed, latest = nearest[shortlist], points[shortlist], []
        while len(picks) + len(latest) < count and len(latest) < SHORTLIST // 4:
            best = int(near.argmax())
            if near[best] < rest or near[best] <= rounding:
                break
            latest.append(int(shortlist[best]))
            near = np.minimum(near, squares[shortlist] - 2 * (listed @ listed[best]) + squares[latest[-1]])
        picks += latest
    return picks[:count]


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
