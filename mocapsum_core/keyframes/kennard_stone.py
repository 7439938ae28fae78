"""The Kennard-Stone algorithm (1969): farthest-point sampling that starts from the two farthest frames."""

from collections.abc import Sequence

import numpy as np

from mocapsum_core.features.farthest_points import STAGE, farthest_points
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks, portion, silent

PAIR_SAMPLE = 5000
"""In a long take, the farthest pair is looked for among this many frames, those farthest from the mean."""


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
    first = [] if chosen else _first_picks(samples, exact_pair, portion(progress, 0, 0))
    later, _ = farthest_points(samples, count - len(first), [*chosen, *first], progress)
    return [*first, *later][:count]


def _first_picks(samples: Array, exact_pair: bool, progress: Progress) -> list[int]:
    points = samples - samples.mean(0, dtype=float)
    squares = np.einsum("ij,ij->i", points, points)
    if not exact_pair:
        return [int(squares.argmax())]
    outer = np.argsort(-squares, kind="stable")[:PAIR_SAMPLE]
    points, squares = points[outer], squares[outer]
    longest = 0.0
    pair = [0]
    for rows in blocks(len(outer), progress, STAGE, 128):
        # By the triangle inequality, no pair of frames this near the mean can be farther apart.
        if 4 * squares[rows.start] <= longest:
            break
        distances = squares[rows, None] + squares[rows.start :] - 2 * points[rows] @ points[rows.start :].T
        first, second = np.unravel_index(distances.argmax(), distances.shape)
        if distances[first, second] > longest:
            longest = distances[first, second]
            pair = [rows.start + int(first), rows.start + int(second)]
    return list(dict.fromkeys(outer[pair].tolist()))
