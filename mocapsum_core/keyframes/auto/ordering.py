"""The order of the moments, and how many of them are key frames unless a count is asked for."""

import heapq
from bisect import bisect_left

import numpy as np

from mocapsum_core.features.trajectory import Trajectory, local_spread, norms
from mocapsum_core.keyframes.auto.moments import CLEAR_SIZE, Moments
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress

FARTHEST_S = 30
"""A key frame suppresses other moments less and less up to this time."""
TURN_WEIGHT = 0.5
"""The same pose facing another way is a smaller change than it measures."""


def rank_moments(path: Trajectory, moments: Moments, kept: Array, progress: Progress) -> tuple[Array, int]:
    """The moments' samples, the most important first, and how many of them to show."""
    ranked = moments.samples[_suppress_neighbours(path, moments, kept, progress)]
    shown, rest = np.split(ranked, [moments.clear.sum()])
    doubles = _near_duplicates(path, np.r_[kept, shown])[len(kept) :]
    return np.concatenate([shown[~doubles], shown[doubles], rest]), int((~doubles).sum())


def _suppress_neighbours(path: Trajectory, moments: Moments, kept: Array, progress: Progress) -> Array:
    """Places in `moments`: next, always the greatest product of importance and time from any key frame.

    A product only falls, so it is brought up to date when it reaches the top of the heap (lazy greedy).
    """
    farthest = path.samples(FARTHEST_S)
    samples, weights = moments.samples.tolist(), moments.importance.tolist()
    waiting = [(-weight, number) for number, weight in enumerate(weights)]
    heapq.heapify(waiting)
    taken = [-farthest, *sorted(kept.tolist()), len(path) + farthest]
    order: list[int] = []
    while waiting:
        priority, number = heapq.heappop(waiting)
        sample = samples[number]
        place = bisect_left(taken, sample)
        gap = min(sample - taken[place - 1], taken[place] - sample)
        present = -weights[number] * min(gap / farthest, 1)
        if present > priority:
            heapq.heappush(waiting, (present, number))
            continue
        if len(order) % 1024 == 0:
            progress(len(order) / len(samples), "Ordering key frames")
        order.append(number)
        taken.insert(place, sample)
    return np.array(order, np.intp)


def _near_duplicates(path: Trajectory, ranked: Array) -> Array:
    """Which of the `ranked` samples show much the same as a neighbour that ranks higher."""
    least_change = CLEAR_SIZE * local_spread(path.points, path.sampling.rate)
    unseen_so_far = np.cumsum(~path.usable)
    doubles = np.zeros(len(ranked), bool)
    left = np.argsort(ranked)
    while True:
        earlier, later = ranked[left[:-1]], ranked[left[1:]]
        reshaped = norms(path.shapes[later] - path.shapes[earlier])
        moved = norms(path.points[later] - path.points[earlier])
        change = np.maximum(reshaped, TURN_WEIGHT * moved)
        alike = change < np.minimum(least_change[earlier], least_change[later])
        # Anything may have happened where the body was not seen.
        alike &= unseen_so_far[earlier] == unseen_so_far[later]
        if not alike.any():
            return doubles
        better = np.minimum(left[:-1], left[1:])[alike]
        worse = np.maximum(left[:-1], left[1:])[alike]
        # A key frame that may go itself stands for no other.
        doubles[worse[~np.isin(better, worse)]] = True
        left = left[~doubles[left]]
