"""K-OPTICS: k-means, then OPTICS (Ankerst et al., 1999) in each cluster, both from scikit-learn.

The key frames are the extremes of the reachability curves, ranked by prominence.
"""

import numpy as np

from mocapsum_core.util.arrays import Array, even_sample
from mocapsum_core.util.progress import Progress, blocks, portion, silent

CLUSTERING_SAMPLE = 2000
MOST_CLUSTERS = 128
CLUSTER_SIZE = 100
LARGEST_CLUSTER = 300
SAMPLES_A_KEY = 3
FEWEST_SAMPLES = 400
NEIGHBOURS = 3
STAGE = "Ordering frames by density"


def k_optics(samples: Array, reach: int, seed: int = 0, progress: Progress = silent) -> list[int]:
    """Rows of (N, D), the most prominent first. They are thinned to what about `reach` key frames need."""
    from scipy.signal import find_peaks
    from scipy.spatial.distance import cdist

    thinned = even_sample(len(samples), max(FEWEST_SAMPLES, SAMPLES_A_KEY * reach))
    points = samples[thinned] - samples.mean(0, dtype=float)
    labels = _clusters(points, seed, progress)
    found: list[tuple[float, int]] = []
    for label in np.unique(labels):
        progress(float(np.mean(labels < label)), STAGE)
        members = np.flatnonzero(labels == label)
        members = members[even_sample(len(members), LARGEST_CLUSTER)]
        distances = cdist(points[members], points[members])
        if len(members) <= NEIGHBOURS:
            found.append((np.inf, int(members[distances.sum(1).argmin()])))
            continue
        order, cores, reachability = _optics(distances)
        # Every cluster is represented, by its densest frame, before any other extreme.
        found.append((np.inf, int(members[cores.argmin()])))
        # The first frame is reached from nowhere.
        curve, frames = reachability[order[1:]], members[order[1:]]
        for sign in (1, -1):
            places, measures = find_peaks(sign * curve, prominence=0)
            found += zip(measures["prominences"].tolist(), frames[places].tolist(), strict=True)
    sizes = np.bincount(labels)
    found.sort(key=lambda each: (-each[0], -sizes[labels[each[1]]], each[1]))
    return list(dict.fromkeys(int(thinned[row]) for _, row in found))


def _optics(distances: Array) -> tuple[Array, Array, Array]:
    """The order in which OPTICS visits the frames, and the core distance and reachability of each frame."""
    from sklearn import config_context
    from sklearn.cluster import OPTICS

    with config_context(assume_finite=True, skip_parameter_validation=True):
        model = OPTICS(min_samples=NEIGHBOURS, metric="precomputed", cluster_method="dbscan").fit(distances)
    return model.ordering_, model.core_distances_, model.reachability_


def _clusters(points: Array, seed: int, progress: Progress) -> Array:
    from sklearn.cluster import KMeans
    from threadpoolctl import threadpool_limits

    sample = np.unique(points[even_sample(len(points), CLUSTERING_SAMPLE)].round(9), axis=0)
    count = min(max(len(points) // CLUSTER_SIZE, 2), MOST_CLUSTERS, len(sample))
    # With more threads the order of sums, and so the result, can differ from run to run.
    with threadpool_limits(1, "openmp"):
        model = KMeans(count, n_init=1, max_iter=30, random_state=seed).fit(sample)
        rows = blocks(len(points), portion(progress, 0, 0), STAGE)
        return np.concatenate([model.predict(points[block]) for block in rows])
