"""Cutting actions into steps at the peaks of speed, and grouping them by Ward's clustering.

A step is a pose with the movement into and out of it. Its shape is its first, slowest and last poses.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.ndimage import maximum_filter1d
from scipy.signal import find_peaks
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import silhouette_score

from mocapsum_core.features.algebra import squared_distances
from mocapsum_core.features.sampling import RATE
from mocapsum_core.patterns.catalog import MOST_PATTERNS
from mocapsum_core.patterns.clustering import (
    ClusterTree,
    by_first_appearance,
    cluster_means,
    cut_tree,
    k_means,
    nested_linkage,
    split_like,
    unchecked,
)
from mocapsum_core.patterns.recurrence.descriptor import POSE_SIGMA
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, paced
from mocapsum_core.util.smoothing import smooth

PROMINENCE = 0.03  # of the fastest movement within two seconds; swaying in a held pose is no step
MOST_IN_AN_ACTION = 12  # kinds of step
MOST_CLUSTERED = 120  # steps of one action
RARE = 0.4  # what happens this much less often than an action's other steps is a variation on one of them


def find_steps(
    poses: Sequence[Array], actions: Sequence[Array], at_least: int, seed: int, progress: Progress
) -> ClusterTree:
    """A tree of the steps in each take's (samples, channels) poses, given the action of each sample."""
    steps = [_steps(each) for each in poses]
    shapes = np.concatenate([own[rows] for own, rows in zip(poses, steps, strict=True)], dtype=float)
    action_of = np.concatenate([own[rows[:, 1]] for own, rows in zip(actions, steps, strict=True)])
    kinds = np.zeros(len(shapes), np.intp)
    for action in paced(np.unique(action_of).tolist(), progress, "Grouping the steps"):
        own = shapes[action_of == action]
        typical = _typical_steps(np.random.default_rng(seed).permutation(own)[:MOST_CLUSTERED])
        kinds[action_of == action] = kinds.max() + 1 + _nearest(own, typical)
    kinds = by_first_appearance(kinds)
    kind_count = int(kinds.max()) + 1

    # The leaves are variants of each kind, so that the user can ask for more patterns than were found.
    flat_shapes = shapes.reshape(len(shapes), -1)
    variants = max(2, 2 * at_least // kind_count + 1)
    leaves = np.zeros(len(shapes), np.intp)
    for kind in range(kind_count):
        leaves[kinds == kind] = kind * variants + k_means(flat_shapes[kinds == kind], variants, seed)[0]
    leaves = by_first_appearance(leaves)
    _, firsts = np.unique(leaves, return_index=True)
    distances = pdist(cluster_means(flat_shapes, leaves))
    distances *= 0.9 / (distances.max(initial=0) or 1)
    merges = nested_linkage(distances, kinds[firsts], action_of[firsts])
    of_samples = tuple(
        np.repeat(own, rows[:, 2] - rows[:, 0] + 1)
        for own, rows in zip(split_like(leaves, steps), steps, strict=True)
    )
    return ClusterTree(of_samples, merges, min(kind_count, MOST_PATTERNS))


def _steps(poses: Array) -> Array:
    """(steps, 3): each step's first sample, its slowest, and its last."""
    # Unless the movement is carried on beyond them, the take's ends seem slow.
    padded = np.pad(poses, ((RATE, RATE), (0, 0)), "reflect", reflect_type="odd")
    velocity = smooth(padded, POSE_SIGMA, order=1)
    speed = smooth(np.linalg.norm(velocity, axis=1), 1)[RATE:-RATE]
    peaks, _ = find_peaks(speed, prominence=PROMINENCE * maximum_filter1d(speed, 4 * RATE))
    spans = pairwise([0, *peaks, len(poses)])
    return np.array([(start, start + speed[start:stop].argmin(), stop - 1) for start, stop in spans])


def _nearest(shapes: Array, typical: Array) -> Array:
    """Each step's kind. Distances add in logarithms, so that one unusual pose does not decide."""
    squares = np.stack([squared_distances(shapes[:, pose], typical[:, pose]) for pose in range(3)], 1)
    usual = np.median(squares.min(2)) + 1e-12
    return np.asarray(np.log(squares + 2 * usual).sum(1).argmin(1))


def _typical_steps(shapes: Array) -> Array:
    """The mean of each kind among one action's (steps, 3, channels). The silhouette score sets how many."""
    if len(shapes) < 3:
        return shapes
    distances = pdist(shapes.reshape(len(shapes), -1))
    merges = linkage(distances, "ward")
    candidates = []
    for count in range(2, int(np.clip(len(shapes) // 2, 2, MOST_IN_AN_ACTION)) + 1):
        groups = cut_tree(merges, count)
        sizes = np.bincount(groups)
        regular = sizes > RARE * np.median(sizes[groups])
        candidates.append(by_first_appearance(_nearest(shapes, cluster_means(shapes, groups)[regular])))
    distinct = np.unique(candidates, axis=0)
    square = squareform(distances)
    with unchecked():
        scores = [
            silhouette_score(square, kinds, metric="precomputed") if kinds.any() else -1 for kinds in distinct
        ]
    return cluster_means(shapes, distinct[np.argmax(scores)])
