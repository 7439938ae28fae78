"""The turning points and holds of a motion, ranked.

Candidates are the minima of the pose's speed. Visvalingam's algorithm says how much each matters, and
non-maximum suppression in time puts them in order. Speeds are multiples of the usual speed nearby.
"""

import heapq
from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from mocapsum_core.features.trajectory import Trajectory, norms, window_mean
from mocapsum_core.keyframes.auto.visvalingam import Chords, Removals, simplify
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, paced, portion

STILL, RUSHED = 0.3, 2.0
"""Below the first speed the body is still. Above the second, it is in the midst of one movement."""
GRID_S = 0.3
"""A spin has no turning points, but needs candidates all the same."""
ARRIVAL_S = 0.45
"""People mark where a movement ends, not where one begins: speeds are compared over this time each way."""
ARRIVED = 0.2
"""A pose is reached once this share of the way to it is left."""
STOPPED = 0.05
"""The movement into a pose is over once this share of its fall in speed is left."""
ENDS_S = 0.7
"""The resting pose is the median of this much of the take's start and end."""
FULL_REST = 0.1
"""The share of the time spent still in that pose from which it counts wholly as a rest."""
REST_WEIGHT = 0.05
"""What is left of a candidate's importance in the resting pose."""
SAME_MOMENT_S, FARTHEST_S = 0.1, 30
"""A key frame suppresses candidates wholly within the first time, and less and less up to the second."""
CLEAR_SIZE, NEARBY_S = 0.6, 3
"""A moment is clear if it stands out by this share of the spread of the poses within this time."""


class Moments(NamedTuple):
    samples: Array
    """The most important first."""
    clear: Array
    """Which of them stand out. There are as many key frames as these, unless a count is asked for."""


def rank_moments(path: Trajectory, chords: Chords, kept: Array, progress: Progress) -> Moments:
    """The turning points and holds, other than those that the samples in `kept` already stand for."""
    progress(0, "Finding turning points")
    fixed = np.union1d(kept, [0, len(path) - 1])
    corners = np.union1d(_candidates(path), fixed)
    reach = path.samples(ARRIVAL_S)
    slowing = (window_mean(path.speed, reach, 0) + STILL) / (window_mean(path.speed, 0, reach) + STILL)
    removals = simplify(chords, corners, np.isin(corners, fixed), slowing, portion(progress, 0, 0.4))
    samples, approaches = _ends_of_movements(path, removals, portion(progress, 0.4, 0.8))
    least_size = CLEAR_SIZE * _local_spread(path)[removals.corners]
    # The far end of a hold is a corner too, but no movement leads to it, so it shows nothing new.
    newness = np.minimum(approaches / least_size, 1)
    importance = removals.losses * newness * _rest_weights(path)[samples]
    clear = (removals.sizes >= least_size) & (approaches >= least_size) & (path.speed[samples] <= RUSHED)

    # No movement leads to the opening pose. It counts unless the take was cut in the midst of one.
    if path.speed[:2].max() < STILL:
        modest = importance[clear].min() if clear.any() else 1.0
        samples = np.r_[samples, 0]
        importance = np.r_[importance, modest]
        clear = np.r_[clear, True]

    order = _suppress_neighbours(path, samples, importance, kept, portion(progress, 0.8, 1))
    return Moments(samples[order], clear[order])


def _candidates(path: Trajectory) -> Array:
    """Where the body turns back or stops, and the samples of a regular grid that are not near those."""
    from scipy.signal import find_peaks

    minima = np.r_[0, find_peaks(-path.speed)[0], len(path) - 1]
    step = path.samples(GRID_S)
    grid = np.arange(0, len(path), step)
    following = np.searchsorted(minima, grid).clip(1)
    gaps = np.minimum(grid - minima[following - 1], minima[following] - grid)
    return np.union1d(minima, grid[gaps >= step // 2])


def _ends_of_movements(path: Trajectory, removals: Removals, progress: Progress) -> tuple[Array, Array]:
    """Where a person would mark each corner: at the end of the movement into its pose.

    Also returns the size of that movement: the body's greatest distance from the pose since the last corner.
    """
    samples, approaches = [], []
    triples = np.stack([removals.before, removals.corners, removals.after], 1).tolist()
    for before, corner, after in paced(triples, progress, "Finding holds", 1024):
        distances = norms(path.points[before : after + 1] - path.points[corner])
        place = corner - before
        approaches.append(distances[:place].max())
        away = distances > ARRIVED * approaches[-1]
        away[[0, -1]] = True
        arrival = corner - 1 - int(away[place - 1 :: -1].argmax())
        departure = corner + 1 + int(away[place + 1 :].argmax())
        speeds = path.speed[arrival:departure]
        slowest = speeds.min()
        if slowest < 1:
            fastest = path.speed[before : arrival + 1].max()
            stopped = speeds <= slowest + STOPPED * (fastest - slowest)
            corner = arrival + int(stopped.argmax())
        samples.append(corner)
    return np.array(samples, np.intp), np.array(approaches)


def _rest_weights(path: Trajectory) -> Array:
    """(samples,): less than 1 near the pose in which a performer waits, if any. People seldom mark it."""
    usable = path.points[path.usable]
    length = path.samples(ENDS_S)
    rest = np.median(np.r_[usable[:length], usable[-length:]], axis=0)
    distances = norms(path.points - rest)
    away = np.minimum(distances / (np.quantile(distances, 0.9) + 1e-12), 1)
    resting = np.mean((away < ARRIVED) & (path.speed < STILL))
    weights = REST_WEIGHT + (1 - REST_WEIGHT) * away**2
    return np.asarray(weights ** min(resting / FULL_REST, 1))


def _local_spread(path: Trajectory) -> Array:
    """(samples,): the standard deviation of the poses nearby, kept well above the noise of a still body."""
    half = path.samples(NEARBY_S)
    means = window_mean(path.points, half, half)
    variance = window_mean(norms(path.points) ** 2, half, half) - norms(means) ** 2
    deviation = np.sqrt(variance.clip(0))
    return np.asarray(np.maximum(deviation, 0.3 * deviation.mean() + 1e-3))


def _suppress_neighbours(
    path: Trajectory, samples: Array, importance: Array, kept: Array, progress: Progress
) -> Array:
    """Places in `samples`: next, always the greatest product of importance and time from any key frame.

    A product only falls, so it is brought up to date when it reaches the top of the heap (lazy greedy).
    """
    farthest = path.samples(FARTHEST_S)
    same = path.samples(SAME_MOMENT_S)
    usable = np.flatnonzero(path.usable[samples]).tolist()
    moments, weights = samples.tolist(), importance.tolist()
    waiting = [(-weights[number], number) for number in usable]
    heapq.heapify(waiting)
    taken = [-farthest, *sorted(kept.tolist()), len(path) + farthest]
    order: list[int] = []
    while waiting:
        priority, number = heapq.heappop(waiting)
        sample = moments[number]
        place = bisect_left(taken, sample)
        gap = min(sample - taken[place - 1], taken[place] - sample)
        if gap < same:
            continue
        present = -weights[number] * min(gap / farthest, 1)
        if present > priority:
            heapq.heappush(waiting, (present, number))
            continue
        if len(order) % 1024 == 0:
            progress(1 - len(waiting) / len(samples), "Ordering key frames")
        order.append(number)
        taken.insert(place, sample)
    return np.array(order, np.intp)
