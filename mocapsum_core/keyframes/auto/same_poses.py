"""Which key frames show the same pose, whichever way the dancer faces."""

import numpy as np

from mocapsum_core.features.algebra import squared_distances
from mocapsum_core.features.trajectory import Trajectory, local_spread, norms
from mocapsum_core.keyframes.auto.distinct import SAME_POSE
from mocapsum_core.keyframes.auto.moments import Moments
from mocapsum_core.keyframes.auto.repeats import cluster
from mocapsum_core.keyframes.request import Ranking
from mocapsum_core.util.arrays import Array, even_sample
from mocapsum_core.util.progress import Progress, blocks

MOST_CLUSTERED = 1000
"""The poses are learnt from no more key frames than this."""
NOISE = 1e-3
"""Poses that differ by less are always the same."""
UNIQUE = -1


def same_poses(path: Trajectory, moments: Moments, ranking: Ranking, progress: Progress) -> Array:
    """For each ranked row, a number that it shares with those of the same pose, or else `UNIQUE`."""
    samples = path.samples_at(ranking.order)
    in_time = np.sort(samples[: ranking.default_count])
    if len(in_time) < 2:
        return np.full(len(samples), UNIQUE)
    usual_step = np.median(norms(np.diff(path.shapes[in_time], axis=0)))
    # In a quiet passage, smaller differences make another pose.
    radii = np.minimum(SAME_POSE * usual_step + NOISE, local_spread(path.shapes, path.sampling.rate))

    # The repeats of a moment all stand for their mean, so they are never told apart.
    shapes = path.shapes.copy()
    shapes[moments.samples] = _means(shapes[moments.samples], moments.groups)[moments.groups]
    chosen = in_time[even_sample(len(in_time), MOST_CLUSTERED)]
    examples = shapes[chosen]
    unlike = np.sqrt(squared_distances(examples, examples) / np.outer(radii[chosen], radii[chosen]))
    poses = _means(examples, cluster(unlike, 1))
    numbers = np.empty(len(samples), np.intp)
    for block in blocks(len(samples), progress, "Comparing poses", 1024):
        squares = squared_distances(shapes[samples[block]], poses)
        is_near = squares.min(1) <= radii[samples[block]] ** 2
        numbers[block] = np.where(is_near, squares.argmin(1), UNIQUE)
    return numbers


def _means(values: Array, groups: Array) -> Array:
    """(groups, width): the mean of the rows of each group. The groups count from 0."""
    counts = np.bincount(groups)
    sums = np.zeros((len(counts), values.shape[1]))
    np.add.at(sums, groups, values)
    return np.asarray(sums / counts[:, None])
