"""What the structure steps share: k-means, and trees from agglomerative clustering."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist
from sklearn import config_context
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from mocapsum_core.util.arrays import Array

FITTED_A_CLUSTER = 100  # samples

unchecked = partial(config_context, assume_finite=True, skip_parameter_validation=True)
"""For many calls on small tables of cleaned values, where scikit-learn's checks cost as much as the work."""


@dataclass(frozen=True, eq=False)
class ClusterTree:
    """Ever coarser groupings of the takes' samples."""

    leaves: tuple[Array, ...]
    """For each take, the leaf of each sample."""
    merges: Array
    """A scipy linkage of the leaves."""
    count: int
    """How many patterns the method would choose."""

    @property
    def leaf_count(self) -> int:
        return len(self.merges) + 1

    def patterns(self, count: int) -> list[Array]:
        """For each take, the pattern of each sample."""
        groups = cut_tree(self.merges, count)
        return [groups[leaves] for leaves in self.leaves]


def split_like(values: Array, per_take: Sequence[Array]) -> list[Array]:
    """The inverse of `np.concatenate(per_take)`."""
    return np.split(values, np.cumsum([len(each) for each in per_take])[:-1])


def by_first_appearance(labels: Array) -> Array:
    """The same grouping, numbered 0, 1, 2, ... in the order that the groups appear."""
    _, firsts, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return np.asarray(np.argsort(np.argsort(firsts))[inverse])


def cluster_means(samples: Array, clusters: Array) -> Array:
    """The mean of each of the clusters 0, 1, 2, ..."""
    members = csr_array((np.ones(len(clusters)), (clusters, np.arange(len(clusters)))))
    sums = members @ samples
    return np.asarray(sums / np.maximum(members.sum(1), 1)[:, None])


def k_means(samples: Array, count: int, seed: int) -> tuple[Array, float]:
    """Each sample's cluster, and the mean squared error. Few distinct samples give fewer clusters."""
    fitted = np.random.default_rng(seed).permutation(len(samples))[: FITTED_A_CLUSTER * count]
    with unchecked(), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model = KMeans(min(count, len(fitted)), random_state=seed).fit(samples[fitted])
        clusters = model.labels_[fitted.argsort()] if len(fitted) == len(samples) else model.predict(samples)
    return by_first_appearance(clusters), model.inertia_ / len(fitted)


def average_linkage(distances: Array) -> Array:
    """A scipy linkage from condensed distances, of which a single leaf has none."""
    return np.asarray(linkage(distances, "average")) if len(distances) else np.zeros((0, 4))


def nested_linkage(distances: Array, *groupings: Array) -> Array:
    """Average linkage of distances from 0 to 1, which completes the groupings' groups before joining them."""
    return average_linkage(distances + sum(pdist(groups[:, None], "hamming") for groups in groupings))


def cut_tree(merges: Array, count: int) -> Array:
    """Each leaf's group when a linkage is cut into exactly `count`; scipy's can give fewer if heights tie."""
    leaves = len(merges) + 1
    top = np.arange(2 * leaves - 1)
    for step in reversed(range(leaves - count)):
        top[merges[step, :2].astype(np.intp)] = top[leaves + step]
    return by_first_appearance(top[:leaves])
