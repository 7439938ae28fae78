"""A Gaussian mixture, sized by Rosin's (2001) corner rule, and the cut of the dendrogram of its means."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from mocapsum_core.patterns.clustering import by_first_appearance, cluster_means, k_means
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, paced, portion, silent

SIZES = (*range(1, 17), 18, 20, 23, 26, 30, 35, 40, 50, 60)
SAMPLES_A_GAUSSIAN = 4
MOST_FITTED = 4000


def rosin_corner(sizes: Array, costs: Array) -> int:
    """The size whose point of the cost curve lies farthest from the curve's chord."""
    chord = np.interp(sizes, sizes[[0, -1]], costs[[0, -1]])
    return int(sizes[(chord - costs).argmax()])


def gaussian_clusters(points: Array, at_least: int, seed: int, progress: Progress = silent) -> Array:
    """The Gaussian of each of (samples, 3) points, numbered by first appearance."""
    points = (points - points.mean(0)) / (points.std() or 1)
    fitted = np.random.default_rng(seed).permutation(points)[:MOST_FITTED]
    largest = max(len(fitted) // SAMPLES_A_GAUSSIAN, 1)
    sizes = [size for size in SIZES if size <= largest]
    sizing = paced(sizes, portion(progress, 0, 0.7), "Sizing the mixture")
    costs = np.sqrt([k_means(fitted, size, seed)[1] for size in sizing])
    clusters, _ = k_means(fitted, max(rosin_corner(np.array(sizes), costs), at_least), seed)
    if not clusters.any():
        return np.zeros(len(points), np.intp)
    means = cluster_means(fitted, clusters)
    mixture = GaussianMixture(len(means), reg_covar=1e-3, max_iter=30, means_init=means, random_state=seed)
    progress(0.7, "Fitting the mixture")
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the HHMM's EM carries on
        mixture.fit(fitted)
    return by_first_appearance(mixture.predict(points))


def count_at_cut(merges: Array, level: str) -> int:
    """How many branches the mean merge height leaves, or for steps the median, which is lower."""
    if not len(merges):
        return 1
    heights = merges[:, 2]
    cut = np.median(heights) if level == "steps" else heights.mean()
    return 1 + int((heights >= cut).sum())
