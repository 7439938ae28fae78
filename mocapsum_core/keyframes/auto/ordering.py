"""Putting landmarks in the order in which they become key frames."""

import heapq
from bisect import bisect_left

import numpy as np

from mocapsum_core.keyframes.auto.landmarks import Landmarks
from mocapsum_core.keyframes.trajectory import Trajectory
from mocapsum_core.progress import Progress
from mocapsum_core.recording import Array

CLEAR_SIZE = 0.6
"""Landmarks of this size or more make up the count that the method chooses."""
CROWDED_S = 1.3
"""A landmark counts for less the nearer than this it lies to a key frame."""
SAME_MOMENT_S = 0.1
CROWD_POWER = 1.3


def spread_out(
    path: Trajectory, landmarks: Landmarks, kept: Array, leading: Array, most: int, progress: Progress
) -> tuple[Array, int]:
    """The numbers of up to `most` landmarks, `leading` first, and how many at the front are clear ones."""
    crowded, same = path.samples(CROWDED_S), path.samples(SAME_MOMENT_S)
    samples, importance = landmarks.samples.tolist(), landmarks.importance.tolist()
    tiers = np.where(landmarks.size >= CLEAR_SIZE, 1, 2)
    tiers[leading] = 0
    waiting = list(zip(tiers.tolist(), (-landmarks.importance).tolist(), range(len(samples)), strict=True))
    heapq.heapify(waiting)
    taken = [-crowded - same, *sorted(kept.tolist()), len(path) + crowded + same]
    order: list[int] = []
    while waiting and (len(order) < most or waiting[0][0] < 2):
        tier, priority, number = heapq.heappop(waiting)
        place = bisect_left(taken, samples[number])
        gap = min(samples[number] - taken[place - 1], taken[place] - samples[number])
        if gap < same:
            continue
        present = -importance[number] * min(gap / crowded, 1) ** CROWD_POWER
        if present > priority:
            heapq.heappush(waiting, (tier, present, number))
            continue
        if len(order) % 1024 == 0:
            progress(min(len(order) / max(most, 1), 1), "Ordering key frames")
        order.append(number)
        taken.insert(place, samples[number])
    return np.array(order, np.intp), int((tiers[order] < 2).sum())
