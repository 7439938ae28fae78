"""Cutting takes into actions."""

from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import linkage

from mocapsum_core.patterns.grouping import Grouping
from mocapsum_core.progress import Progress
from mocapsum_core.recording import Array


def find_actions(samples: Sequence[Array], at_least: int, seed: int, progress: Progress) -> Grouping:
    leaves, means = [], []
    for each in samples:
        own = np.arange(len(each)) // max(90, len(each) // 200)
        leaves.append(own + len(means))
        means += [np.r_[each[own == k].mean(0), each[own == k].std(0)] for k in range(own[-1] + 1)]
    return Grouping(
        tuple(leaves), linkage(means, "ward") if len(means) > 1 else np.zeros((0, 4)), min(4, len(means))
    )
