"""The turning points and holds of a motion, and how much each matters.

Candidates are the minima of the pose's speed, and Visvalingam's algorithm weighs them. Speeds are multiples
of the usual speed nearby.
"""

from typing import NamedTuple

import numpy as np

from mocapsum_core.features.trajectory import Trajectory, local_spread, norms, window_mean
from mocapsum_core.keyframes.auto.arrivals import ARRIVED, ends_of_movements
from mocapsum_core.keyframes.auto.repeats import group_repeats, pooled_speed
from mocapsum_core.keyframes.auto.visvalingam import Chords, simplify
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, portion

STILL, RUSHED = 0.3, 2.0
"""Below the first speed the body is still. Above the second, it is in the midst of one movement."""
GRID_S = 0.3
"""A spin has no turning points, but needs candidates all the same."""
ARRIVAL_S = 0.45
"""People mark where a movement ends, not where one begins: speeds are compared over this time each way."""
ENDS_S = 0.7
"""The resting pose is sought near the median of this much of the take's start and end."""
NEAREST_SHARE, SHIFTS = 0.25, 3
"""It is then moved, so many times, to the median of this share of the poses that are nearest to it."""
PAUSING = 0.6
"""Below this speed, the body pauses. A brief rest, or a tracker's noise, never gets down to stillness."""
FULL_REST = 0.1
"""The share of the time spent pausing in that pose from which it counts wholly as a rest."""
LEAST_WEIGHT = 0.05
"""What is left of a candidate's importance in the resting pose, or in the midst of a movement."""
SAME_MOMENT_S = 0.1
"""Candidates nearer in time than this are one."""
CLEAR_SIZE = 0.6
"""A moment is clear if it stands out by this share of the spread of the poses nearby."""


class Moments(NamedTuple):
    """Each field is (moments,). The repeats of a moment have the same group, importance and clearness."""

    samples: Array
    """In order of time."""
    groups: Array
    importance: Array
    clear: Array
    """Which of them stand out."""


def find_moments(path: Trajectory, chords: Chords, kept: Array, progress: Progress) -> Moments:
    """The turning points and holds, other than those that the samples in `kept` already stand for."""
    speed = pooled_speed(path, portion(progress, 0, 0.3))
    samples, importance, clear = _weigh(path, speed, chords, kept, portion(progress, 0.3, 0.8))
    chosen = _one_of_each_moment(path, samples, importance, kept)
    groups = group_repeats(path, samples[chosen], portion(progress, 0.8, 1))
    repeats = np.bincount(groups)
    mean_importance = np.bincount(groups, importance[chosen]) / repeats
    mostly_clear = np.bincount(groups, clear[chosen]) >= repeats / 2
    return Moments(samples[chosen], groups, mean_importance[groups], mostly_clear[groups])


def _weigh(
    path: Trajectory, speed: Array, chords: Chords, kept: Array, progress: Progress
) -> tuple[Array, Array, Array]:
    """Each candidate's sample, its importance, and whether it is clear."""
    fixed = np.union1d(kept, [0, len(path) - 1])
    corners = np.union1d(_candidates(path, speed), fixed)
    reach = path.samples(ARRIVAL_S)
    slowing = (window_mean(speed, reach, 0) + STILL) / (window_mean(speed, 0, reach) + STILL)
    removals = simplify(chords, corners, np.isin(corners, fixed), slowing, portion(progress, 0, 0.5))
    samples, approaches = ends_of_movements(path.points, speed, removals, portion(progress, 0.5, 1))
    samples = samples.clip(path.span.start, path.span.stop - 1)
    least_size = CLEAR_SIZE * local_spread(path.points, path.sampling.rate)[removals.corners]
    # The far end of a hold is a corner too, but no movement leads to it, so it shows nothing new.
    newness = np.minimum(approaches / least_size, 1)
    importance = removals.losses * newness * _rest_weights(path, speed)[samples]
    is_rushed = speed[samples] > RUSHED
    importance[is_rushed] *= LEAST_WEIGHT
    # A corner inherits the loss of one that it outlasts. In such a tie, the one that made the loss is first.
    importance *= np.linspace(1, 1 - 1e-6, len(importance))
    clear = (removals.sizes >= least_size) & (approaches >= least_size) & ~is_rushed

    # No movement leads to the opening pose. It counts unless the take was cut in the midst of one.
    if speed[:2].max() < STILL:
        modest = importance[clear].min() if clear.any() else 1.0
        samples = np.r_[samples, 0]
        importance = np.r_[importance, modest]
        clear = np.r_[clear, True]
    return samples, importance, clear


def _candidates(path: Trajectory, speed: Array) -> Array:
    """Where the body turns back or stops, and the samples of a regular grid that are not near those."""
    from scipy.signal import find_peaks

    minima = np.r_[0, find_peaks(-speed)[0], len(path) - 1]
    step = path.samples(GRID_S)
    grid = np.arange(0, len(path), step)
    following = np.searchsorted(minima, grid).clip(1)
    gaps = np.minimum(grid - minima[following - 1], minima[following] - grid)
    found = np.union1d(minima, grid[gaps >= step // 2])
    first, last = path.span.start, path.span.stop - 1
    return np.unique(found.clip(first, last))


def _rest_weights(path: Trajectory, speed: Array) -> Array:
    """(samples,): less than 1 near the pose in which a performer pauses, if any. People seldom mark it."""
    distances = norms(path.points - _resting_pose(path))
    away = np.minimum(distances / (np.quantile(distances[path.span], 0.9) + 1e-12), 1)
    resting = (away < ARRIVED) & (speed < PAUSING)
    weights = LEAST_WEIGHT + (1 - LEAST_WEIGHT) * away**2
    return np.asarray(weights ** min(resting[path.span].mean() / FULL_REST, 1))


def _resting_pose(path: Trajectory) -> Array:
    """The usual pose nearest to that at the take's ends, by median shift.

    Between movements, people stand readier than before they begin and after they finish.
    """
    length = path.samples(ENDS_S)
    rest = np.median(np.r_[path.points[:length], path.points[-length:]], axis=0)
    poses = path.points[path.span]
    for _ in range(SHIFTS):
        distances = norms(poses - rest)
        rest = np.median(poses[distances <= np.quantile(distances, NEAREST_SHARE)], axis=0)
    return np.asarray(rest)


def _one_of_each_moment(path: Trajectory, samples: Array, importance: Array, kept: Array) -> Array:
    """Places in `samples`, in order of time: the usable ones with nothing better or kept close by."""
    from scipy.ndimage import maximum_filter1d

    usable = np.flatnonzero(path.usable[samples])
    standing = np.full(len(samples), -1)
    standing[usable[np.argsort(importance[usable], kind="stable")]] = np.arange(len(usable))
    best = np.zeros(len(path), np.intp)
    np.maximum.at(best, samples, standing)
    best[kept] = len(samples)
    best_nearby = maximum_filter1d(best, 2 * path.samples(SAME_MOMENT_S) - 1)
    chosen = np.flatnonzero(standing == best_nearby[samples])
    return np.asarray(chosen[np.argsort(samples[chosen])])
