"""Putting landmarks in the order in which they become key frames."""

import heapq
from bisect import bisect_left

import numpy as np

from mocapsum_core.features.trajectory import Trajectory
from mocapsum_core.keyframes.auto.landmarks import Landmarks
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress

SLIGHT_SIZE = 0.4
"""Smaller landmarks come after all others."""
SAME_MOMENT_S = 0.1
FARTHEST_S = 30


def spread_out(
    path: Trajectory, landmarks: Landmarks, kept: Array, leading: Array, most: int, progress: Progress
) -> tuple[Array, int]:
    """The numbers of `most` landmarks or more, `leading` first, and the count to choose.

    The next is always the one with the greatest product of importance and time from any key frame so far.
    """
    farthest, same = path.samples(FARTHEST_S), path.samples(SAME_MOMENT_S)
    samples, importance = landmarks.samples.tolist(), landmarks.importance.tolist()
    tiers = np.where(landmarks.size >= SLIGHT_SIZE, 1, 2)
    tiers[leading] = 0
    waiting = list(zip(tiers.tolist(), (-landmarks.importance).tolist(), range(len(samples)), strict=True))
    heapq.heapify(waiting)
    taken = [-farthest, *sorted(kept.tolist()), len(path) + farthest]
    order: list[int] = []
    while waiting and (len(order) < most or waiting[0][0] < 2):
        tier, priority, number = heapq.heappop(waiting)
        place = bisect_left(taken, samples[number])
        gap = min(samples[number] - taken[place - 1], taken[place] - samples[number])
        if gap < same:
            continue
        present = -importance[number] * min(gap / farthest, 1)
        if present > priority:
            heapq.heappush(waiting, (tier, present, number))
            continue
        if len(order) % 1024 == 0:
            progress(min(len(order) / max(most, 1), 1), "Ordering key frames")
        order.append(number)
        taken.insert(place, samples[number])
    return np.array(order, np.intp), int(landmarks.clear[order].sum())
