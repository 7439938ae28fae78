"""The floor under a dancer, as the feet show it: its level, and how fast it moves on a treadmill."""

import numpy as np
from scipy.ndimage import median_filter

from mocapsum_core.util.arrays import Array

SAMPLES_A_SECOND = 15
LEVEL_WINDOW_S = 1.0
BELT_WINDOW_S = 4.0
SLOWEST_BELT = 0.1
"""Metres a second."""


def floor_level(lowest: Array, standing: Array, rate: float) -> Array:
    """(rows,): the height of the `lowest` foot nearby in time, where the dancer is `standing` on it.

    It is not one number, since a Kinect is tilted, a skeleton's feet drift, and stairs lead up.
    """
    if not standing.any():
        return np.full(len(lowest), lowest.min())
    return local_median(lowest, standing, LEVEL_WINDOW_S, rate)


def local_median(values: Array, known: Array, seconds: float, rate: float) -> Array:
    """(rows,): the median of the nearest so many seconds of `known` values, of which there must be some."""
    rows = np.flatnonzero(known)[:: _step(rate)]
    medians = _running_median(values[rows], seconds, rate)
    return np.asarray(np.interp(np.arange(len(values)), rows, medians), np.float32)


def belt_velocity(lower_foot: Array, rate: float) -> Array:
    """(rows, 3): the level velocity that the (rows, 3) velocity of the lower foot keeps for most of the time.

    That is 0 on a fixed floor. It is also what a panning camera, or a skeleton pinned at its root, adds.
    """
    rows = np.arange(0, len(lower_foot), _step(rate))
    sampled = lower_foot[rows, :2]
    usual = np.stack([_running_median(axis, BELT_WINDOW_S, rate) for axis in sampled.T], axis=1)
    scatter = _running_median(np.linalg.norm(sampled - usual, axis=1), BELT_WINDOW_S, rate)
    # Feet that shuffle one way for a while are not as steady as a belt.
    usual[np.linalg.norm(usual, axis=1) < np.maximum(SLOWEST_BELT, 2 * scatter)] = 0
    belt = np.zeros_like(lower_foot)
    belt[:, :2] = np.repeat(usual, _step(rate), axis=0)[: len(belt)]
    return belt


def _step(rate: float) -> int:
    return max(round(rate / SAMPLES_A_SECOND), 1)


def _running_median(samples: Array, seconds: float, rate: float) -> Array:
    reach = min(round(seconds * rate / _step(rate)), len(samples) - 1) // 2
    return np.asarray(median_filter(samples, 2 * reach + 1))
