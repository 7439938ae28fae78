"""Isomap (Tenenbaum, de Silva and Langford 2000), fitted on landmarks, with an automatic neighbourhood.

Every sample is then projected by `Isomap.transform`, the kernel of Bengio, Paiement and Vincent (2004).
"""

import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import SparseEfficiencyWarning
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist, squareform
from sklearn.manifold import Isomap
from sklearn.neighbors import NearestNeighbors

from mocapsum_core.features.algebra import principal_axes
from mocapsum_core.features.farthest_points import farthest_points
from mocapsum_core.util.arrays import Array, even_sample
from mocapsum_core.util.progress import Progress, blocks, paced, silent

DIMENSIONS = 3
CHANNELS = 64
LANDMARKS = 300
CANDIDATES = 8000
MOST_NEIGHBOURS = 24
SIZES_TRIED = (0, 1, 2, 4, 7, 11)  # more neighbours than the fewest that connect the graph


@dataclass(frozen=True, eq=False)
class IsomapEncoder:
    """A fitted Isomap as plain arrays, which can be saved without a pickle."""

    mean: Array
    """(channels,)"""
    axes: Array
    """(channels, C): distances are measured along these principal axes."""
    landmarks: Array
    """(L, C)"""
    geodesics: Array
    """(L, L)"""
    coordinates: Array
    """(L, 3) of the landmarks."""
    neighbours: int

    @cached_property
    def _restored(self) -> tuple[Isomap, Array]:
        """scikit-learn's estimator, and the rotation from its coordinates to the stored ones."""
        isomap = _fitted(self.landmarks, int(self.neighbours))
        # How a disconnected graph is joined, and the signs of eigenvectors, differ between versions.
        isomap.dist_matrix_ = self.geodesics
        coordinates = isomap.kernel_pca_.fit_transform(-0.5 * self.geodesics**2)
        return isomap, np.linalg.lstsq(coordinates, self.coordinates, rcond=1e-6)[0]

    def encode(self, values: Array, progress: Progress = silent) -> Array:
        """(samples, 3) from (samples, channels)."""
        if len(self.landmarks) == 1:
            return np.zeros((len(values), DIMENSIONS))
        isomap, rotation = self._restored
        pieces = [
            isomap.transform((values[rows] - self.mean) @ self.axes) @ rotation
            for rows in blocks(len(values), progress, "Projecting the take")
        ]
        return np.concatenate(pieces)


def fit_isomap(values: Array, weights: Array, progress: Progress = silent) -> IsomapEncoder:
    """Fit (samples, channels), weighted by channel, with the neighbourhood of least residual variance."""
    candidates = values[even_sample(len(values), CANDIDATES)]
    mean = candidates.mean(0, dtype=float)
    axes = weights[:, None] * principal_axes((candidates - mean) * weights, CHANNELS)
    candidates = (candidates - mean) @ axes
    # Farthest-point sampling gives a rare action some landmarks, and a long hold few.
    picks, _ = farthest_points(candidates, LANDMARKS - 1, chosen=[0])
    landmarks = candidates[np.sort([0, *picks])]
    coordinates = np.zeros((len(landmarks), DIMENSIONS))
    if len(landmarks) == 1:
        return IsomapEncoder(mean, axes, landmarks, np.zeros((1, 1)), coordinates, 1)
    sizes = paced(_neighbourhood_sizes(landmarks), progress, "Choosing the neighbourhood")
    best = min((_fitted(landmarks, size) for size in sizes), key=_residual_variance)
    coordinates[:, : best.embedding_.shape[1]] = best.embedding_
    return IsomapEncoder(mean, axes, landmarks, best.dist_matrix_, coordinates, best.n_neighbors)


def _neighbourhood_sizes(landmarks: Array) -> list[int]:
    most = min(MOST_NEIGHBOURS, len(landmarks) - 1)
    search = NearestNeighbors().fit(landmarks)
    fewest = min(2, most)
    while fewest < most and connected_components(search.kneighbors_graph(n_neighbors=fewest))[0] > 1:
        fewest += 1
    return sorted({min(fewest + more, most) for more in SIZES_TRIED})


def _fitted(landmarks: Array, neighbours: int) -> Isomap:
    isomap = Isomap(n_neighbors=neighbours, n_components=DIMENSIONS, eigen_solver="dense", path_method="D")
    with warnings.catch_warnings():
        # Actions far apart may never connect. scikit-learn then joins them by their shortest bridges.
        warnings.filterwarnings("ignore", "The number of connected components")
        warnings.filterwarnings("ignore", category=SparseEfficiencyWarning)
        return isomap.fit(landmarks)


def _residual_variance(isomap: Isomap) -> float:
    """1 - R² between the geodesic and the embedded distances."""
    embedded = squareform(pdist(isomap.embedding_))
    return float(1 - np.corrcoef(isomap.dist_matrix_.ravel(), embedded.ravel())[0, 1] ** 2)
