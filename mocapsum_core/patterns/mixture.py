"""The paper's structure: a Gaussian mixture sized by Rosin's rule, and the cut of its dendrogram."""

import warnings

import numpy as np
from scipy.cluster.hierarchy import linkage

from mocapsum_core.patterns.clustering import by_first_appearance, k_means
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, silent

SIZES = (*range(1, 17), 18, 20, 23, 26, 30, 35, 40, 50, 60)
SAMPLES_A_GAUSSIAN = 4
MOST_FITTED = 4000


def rosin_corner(sizes: Array, costs: Array) -> int:
    """The size whose point of the cost curve lies farthest from the curve's chord."""
    chord = np.interp(sizes, sizes[[0, -1]], costs[[0, -1]])
    return int(sizes[(chord - costs).argmax()])


def gaussian_clusters(points: Array, at_least: int, seed: int, progress: Progress = silent) -> Array:
    """The Gaussian of each of (samples, 3) points, numbered by first appearance."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.mixture import GaussianMixture

    random = np.random.default_rng(seed)
    points = (points - points.mean(0)) / (points.std() or 1)
    fitted = points[random.permutation(len(points))[:MOST_FITTED]]
    sizes = np.array([size for size in SIZES if size <= max(len(fitted) // SAMPLES_A_GAUSSIAN, 1)])
    costs = []
    for done, size in enumerate(sizes):
        progress(0.7 * done / len(sizes), "Sizing the mixture")
        costs.append(np.sqrt(k_means(fitted, size, random)[1]))
    clusters, _ = k_means(fitted, max(rosin_corner(sizes, np.array(costs)), at_least), random)
    if not clusters.any():
        return np.zeros(len(points), np.intp)
    means = np.stack([fitted[clusters == cluster].mean(0) for cluster in range(clusters.max() + 1)])
    mixture = GaussianMixture(len(means), reg_covar=1e-3, max_iter=30, means_init=means, random_state=seed)
    progress(0.7, "Fitting the mixture")
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the HHMM's EM carries on
        mixture.fit(fitted)
    return by_first_appearance(mixture.predict(points))


def dendrogram_of(means: Array) -> Array:
    """A scipy linkage, by average distance."""
    return np.asarray(linkage(means, "average")) if len(means) > 1 else np.zeros((0, 4))


def count_at_cut(merges: Array, level: str) -> int:
    """How many branches the mean merge height leaves, or for steps the median, which is lower."""
    if not len(merges):
        return 1
    heights = merges[:, 2]
    return 1 + int((heights >= (np.median(heights) if level == "steps" else heights.mean())).sum())
