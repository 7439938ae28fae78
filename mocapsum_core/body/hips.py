"""Where the hip joints lie beneath the markers of a pelvis.

The regression is that of Harrington, Zavatsky, Lawson, Yuan and Theologis, Journal of Biomechanics 40, 2007.
"""

import numpy as np

from mocapsum_core.util.arrays import Array, even_sample, nan_median, unit_vectors


def hip_centres(left_front: Array, right_front: Array, back: Array) -> tuple[Array, Array]:
    """The left and the right one. All are (frames, 3) in metres, and NaN where a marker is missing."""
    front = (left_front + right_front) / 2
    across, forwards = left_front - right_front, front - back
    width, depth = _usual_length(across), _usual_length(forwards)
    leftwards = unit_vectors(across)
    up = unit_vectors(np.cross(forwards, leftwards))
    ahead = np.cross(leftwards, up)
    middle = front - (0.24 * depth + 0.0099) * ahead - (0.30 * width + 0.0109) * up
    aside = (0.33 * width + 0.0073) * leftwards
    return middle + aside, middle - aside


def _usual_length(vectors: Array) -> float:
    known = np.flatnonzero(np.isfinite(vectors[:, 0]))
    return float(nan_median(np.linalg.norm(vectors[known[even_sample(len(known), 1000)]], axis=1)))
