"""Where a person would mark a turning point or a hold: at the end of the movement into its pose."""

import numpy as np

from mocapsum_core.features.trajectory import norms
from mocapsum_core.keyframes.auto.visvalingam import Removals
from mocapsum_core.util.arrays import Array, spread
from mocapsum_core.util.progress import Progress, paced

ARRIVED = 0.2
"""A pose is reached once this share of the way to it is left."""
STOPPED = 0.05
"""The movement into a pose is over once this share of its fall in speed is left."""
SAMPLES_AT_ONCE = 20_000


def ends_of_movements(
    points: Array, speed: Array, removals: Removals, progress: Progress
) -> tuple[Array, Array]:
    """The sample at which to mark each corner, and the size of the movement that leads to it.

    That size is the body's greatest distance from the corner's pose since the corner before.
    """
    samples = removals.corners.copy()
    approaches = np.zeros(len(samples))
    batch_of_each = np.cumsum(removals.after - removals.before) // SAMPLES_AT_ONCE
    for batch in paced(np.unique(batch_of_each).tolist(), progress, "Finding holds"):
        chosen = batch_of_each == batch
        before, corners, after = removals.before[chosen], removals.corners[chosen], removals.after[chosen]
        samples[chosen], approaches[chosen] = _arrivals(points, speed, before, corners, after)
    return samples, approaches


def _arrivals(
    points: Array, speed: Array, before: Array, corners: Array, after: Array
) -> tuple[Array, Array]:
    # The samples from `before` to `after` of every corner, laid end to end.
    times, owners = spread(before, after + 1)
    firsts = np.searchsorted(owners, np.arange(len(corners)))

    def greatest(values: Array, among: Array) -> Array:
        return np.maximum.reduceat(np.where(among, values, -np.inf), firsts)

    def least(values: Array, among: Array) -> Array:
        return np.minimum.reduceat(np.where(among, values, np.inf), firsts)

    own_corner = corners[owners]
    distances = norms(points[times] - points[own_corner])
    approaches = greatest(distances, times < own_corner)
    away = distances > ARRIVED * approaches[owners]
    arrivals = np.maximum(greatest(times, away & (times < own_corner)), before)
    departures = np.minimum(least(times, away & (times > own_corner)), after)
    in_pose = (times >= arrivals[owners]) & (times < departures[owners])

    speeds = speed[times]
    slowest = least(speeds, in_pose)
    fastest = greatest(speeds, times <= arrivals[owners])
    stopping_speed = slowest + STOPPED * (fastest - slowest)
    stops = least(times, in_pose & (speeds <= stopping_speed[owners]))
    # A corner that is passed at the usual speed or more is no stop, and stays where it is.
    return np.where(slowest < 1, stops, corners), approaches
