"""How high and how fast the feet are, relative to the floor, at the take's own rate."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy.ndimage import correlate1d

from mocapsum_core.rhythm.floor import belt_velocity
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, paced
from mocapsum_core.util.smoothing import kernel

SMOOTHING_S = 0.025
SHARP_SMOOTHING_S = 0.01


@dataclass(frozen=True, eq=False)
class FootTrack:
    """One foot, row by row."""

    places: Array
    """(rows, points, 2): where its points are over the floor, which on a treadmill is the belt."""
    middle: Array
    """(rows, 3): the mean of its points in the room, unsmoothed."""
    height: Array
    """Of its lowest point."""
    heel_height: Array
    """Of its hindmost point, which may be the ankle."""
    speed: Array
    """Of its slowest part."""
    sharp_speed: Array
    """The same with hardly any smoothing, for timing."""


def track_feet(feet: Sequence[Array], rate: float, progress: Progress) -> list[FootTrack]:
    """From each foot's upright (rows, points, 3) positions, with its points in order from heel to toes."""
    middles = np.stack([np.einsum("rpx->rx", points) / points.shape[1] for points in feet], axis=1)
    velocities = _smoothed(middles, SMOOTHING_S, rate, order=1)
    lower = middles[..., 2].argmin(axis=1)
    belt = belt_velocity(velocities[np.arange(len(lower)), lower], rate)
    carried = (np.cumsum(belt[:, None, :2], axis=0, dtype=float) / rate).astype(np.float32)
    return [
        FootTrack(
            places=points[..., :2] - carried,
            middle=middles[:, foot],
            height=_smoothed(_least(points[..., 2]), SMOOTHING_S, rate),
            heel_height=_smoothed(points[:, 0, 2], SMOOTHING_S, rate),
            speed=_slowest(points, belt, SMOOTHING_S, rate),
            sharp_speed=_slowest(points, belt, SHARP_SMOOTHING_S, rate),
        )
        for foot, points in enumerate(paced(feet, progress, "Following the feet"))
    ]


def _slowest(points: Array, belt: Array, smoothing_s: float, rate: float) -> Array:
    """(rows,): the least speed of any point, or of any place between heel and toes, such as a pivot."""
    velocities = _smoothed(points, smoothing_s, rate, order=1) - belt[:, None]
    heel = velocities[:, 0]
    to_toes = velocities[:, -1] - heel
    share = np.clip(-_dot(heel, to_toes) / (_dot(to_toes, to_toes) + 1e-9), 0, 1)
    pivot = heel + share[:, None] * to_toes
    return np.asarray(np.sqrt(np.minimum(_dot(pivot, pivot), _least(_dot(velocities, velocities)))))


def _smoothed(values: Array, seconds: float, rate: float, order: int = 0) -> Array:
    """Under a Gaussian, or with `order` 1 the change a second. On so few columns, SciPy beats `smooth`."""
    return np.asarray(
        correlate1d(values, kernel(seconds * rate, order) * rate**order, axis=0, mode="nearest")
    )


def _least(values: Array) -> Array:
    """Of each of (rows, points). NumPy's `min` is slow along so short an axis."""
    return np.asarray(reduce(np.minimum, values.T))


def _dot(one: Array, other: Array) -> Array:
    return np.asarray(np.einsum("...x,...x->...", one, other))
