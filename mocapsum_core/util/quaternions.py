"""Rotations as unit quaternions, with x, y, z and w along the first axis.

SciPy's `Rotation` works in double precision on one track at a time, and searching for key poses plays
hundreds of thousands of poses a second.
"""

import numpy as np

from mocapsum_core.util.arrays import Array

IDENTITY = np.array([0, 0, 0, 1], np.float32)
_LEAST_ANGLE = 1e-6


def about_axis(axis: int, radians: Array) -> Array:
    turns = np.zeros((4, *radians.shape), radians.dtype)
    turns[axis] = np.sin(radians / 2)
    turns[3] = np.cos(radians / 2)
    return turns


def product(first: Array, second: Array) -> Array:
    """`first`, followed by `second` about the axes that `first` has turned."""
    x, y, z, w = first
    other_x, other_y, other_z, other_w = second
    return np.array(
        [
            w * other_x + x * other_w + y * other_z - z * other_y,
            w * other_y + y * other_w + z * other_x - x * other_z,
            w * other_z + z * other_w + x * other_y - y * other_x,
            w * other_w - x * other_x - y * other_y - z * other_z,
        ]
    )


def rotated(turns: Array, vectors: Array) -> Array:
    """(3, ...) `vectors` after the `turns`."""
    axis, w = turns[:3], turns[3]
    twice = 2 * _cross(axis, vectors)
    return np.asarray(vectors + w * twice + _cross(axis, twice))


def slerp(first: Array, second: Array, share: Array) -> Array:
    """Spherical linear interpolation, along the shorter arc."""
    cosine = np.einsum("i...,i...->...", first, second)
    angle = np.maximum(np.arccos(np.minimum(np.abs(cosine), 1)), _LEAST_ANGLE)
    sine = np.sin(angle)
    of_first = np.sin((1 - share) * angle) / sine
    of_second = np.copysign(np.sin(share * angle) / sine, cosine)
    return np.asarray(of_first * first + of_second * second)


def _cross(first: Array, second: Array) -> Array:
    x, y, z = first
    other_x, other_y, other_z = second
    return np.array([y * other_z - z * other_y, z * other_x - x * other_z, x * other_y - y * other_x])
