"""Groups of samples: finding them, cutting a tree into them, and numbering them."""

import numpy as np

from mocapsum_core.features.algebra import squared_distances
from mocapsum_core.util.arrays import Array


def by_first_appearance(labels: Array) -> Array:
    """The same grouping, numbered 0, 1, 2, ... in the order that the groups appear."""
    _, firsts, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return np.asarray(np.argsort(np.argsort(firsts))[inverse])


def k_means(samples: Array, count: int, random: np.random.Generator) -> tuple[Array, float]:
    """Each sample's cluster, none of them empty, and the mean squared error. Fitted on a capped sample.

    scikit-learn's takes a second to import, and scipy's start is cubic in the count.
    """
    from scipy.cluster.vq import vq

    fitted = samples[np.sort(random.permutation(len(samples))[: max(600, 30 * count)])]
    centres = fitted[[random.integers(len(fitted))]]
    nearest = squared_distances(centres, fitted)[0]
    while len(centres) < count and nearest.sum() > 0:
        tried = random.choice(len(fitted), 4, p=nearest / nearest.sum())
        left = np.minimum(nearest, squared_distances(fitted[tried], fitted))
        best = left.sum(1).argmin()
        centres, nearest = np.vstack([centres, fitted[tried[best]]]), left[best]
    for _ in range(10):
        members = np.equal.outer(np.arange(len(centres)), vq(fitted, centres, check_finite=False)[0])
        members = members[members.any(1)]
        centres = members @ fitted / members.sum(1, keepdims=True)
    clusters, errors = vq(samples, centres, check_finite=False)
    return by_first_appearance(clusters), float((errors**2).mean())


def cut_tree(merges: Array, count: int) -> Array:
    """Each leaf's group when a scipy linkage is cut into exactly `count` groups."""
    leaves = len(merges) + 1
    top = np.arange(2 * leaves - 1)
    for step in range(leaves - count - 1, -1, -1):
        top[merges[step, :2].astype(np.intp)] = top[leaves + step]
    return by_first_appearance(top[:leaves])
