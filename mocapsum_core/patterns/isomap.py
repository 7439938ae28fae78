"""Isomap on landmarks, with its neighbourhood chosen automatically, and the projection of the rest."""

from dataclasses import dataclass

import numpy as np

from mocapsum_core.features.algebra import principal_axes, squared_distances
from mocapsum_core.features.farthest_points import farthest_points
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks, silent

DIMENSIONS = 3
LANDMARKS = 300
CANDIDATES = 8000
SIZES_TRIED = (0, 1, 2, 4, 7, 11)  # more neighbours than the fewest that connect the graph
MOST_NEIGHBOURS = 24
CHANNELS = 64
PIECE = 2000


@dataclass(frozen=True, eq=False)
class Embedding:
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

    def encode(self, values: Array, progress: Progress = silent) -> Array:
        """(samples, 3), by the out-of-sample kernel of Bengio, Paiement and Vincent."""
        inverse = np.linalg.pinv(self.coordinates, rcond=1e-6).T
        typical = (self.geodesics**2).mean(0)
        pieces = []
        for rows in blocks(len(values), progress, "Projecting the take", PIECE):
            samples = (values[rows] - self.mean) @ self.axes
            direct = np.sqrt(squared_distances(samples, self.landmarks))
            around = np.full(direct.shape, np.inf)
            for through in np.argpartition(direct, self.neighbours - 1)[:, : self.neighbours].T:
                hop = np.take_along_axis(direct, through[:, None], 1)
                np.minimum(around, hop + self.geodesics[through], out=around)
            pieces.append(-0.5 * (around**2 - typical) @ inverse)
        return np.concatenate(pieces)


def _far_apart(samples: Array, count: int) -> Array:
    """Landmarks that cover the motion evenly, so that a rare action has some and a long hold few."""
    picks, _ = farthest_points(samples, count - 1, chosen=[0])
    return np.asarray(samples[np.sort([0, *picks])])


def _scaled(geodesics: Array) -> tuple[Array, float]:
    """Classical scaling: the coordinates, and their residual variance."""
    from scipy.linalg import eigh

    kernel = -0.5 * geodesics**2
    kernel -= kernel.mean(0)
    kernel -= kernel.mean(1, keepdims=True)
    count = len(kernel)
    values, vectors = eigh(kernel, subset_by_index=(max(count - DIMENSIONS, 0), count - 1))
    coordinates = np.zeros((count, DIMENSIONS))
    coordinates[:, : len(values)] = (vectors * np.sqrt(np.maximum(values, 0)))[:, ::-1]
    if count <= DIMENSIONS:
        return coordinates, 0.0
    embedded = np.sqrt(squared_distances(coordinates, coordinates))
    return coordinates, float(1 - np.corrcoef(geodesics.ravel(), embedded.ravel())[0, 1] ** 2)


def fit_embedding(values: Array, weights: Array, seed: int = 0, progress: Progress = silent) -> Embedding:
    """Try neighbourhoods from the smallest that connects the graph; keep the least residual variance."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components, minimum_spanning_tree, shortest_path

    candidates = values[np.sort(np.random.default_rng(seed).permutation(len(values))[:CANDIDATES])]
    mean = candidates.mean(0, dtype=float)
    axes = weights[:, None] * principal_axes((candidates - mean) * weights, CHANNELS)
    progress(0.1, "Choosing landmarks")
    landmarks = _far_apart((candidates - mean) @ axes, LANDMARKS)
    distances = np.sqrt(squared_distances(landmarks, landmarks))
    np.fill_diagonal(distances, 0)
    ranks = distances.argsort(1).argsort(1)
    most = max(min(MOST_NEIGHBOURS, len(landmarks) - 1), 1)
    fewest = next(
        (size for size in range(2, most) if connected_components(ranks <= size, directed=False)[0] == 1), most
    )
    # Actions far apart may never connect; the shortest bridges then join them.
    bridges = minimum_spanning_tree(csr_array(distances)).toarray() * (fewest == most) > 0
    tried = []
    for number, size in enumerate(sorted({min(fewest + more, most) for more in SIZES_TRIED})):
        progress(0.2 + 0.8 * number / len(SIZES_TRIED), "Choosing the neighbourhood")
        geodesics = shortest_path(csr_array(distances * ((ranks <= size) | bridges)), "D", directed=False)
        coordinates, residual = _scaled(geodesics)
        tried.append((residual, size, geodesics, coordinates))
    _, size, geodesics, coordinates = min(tried, key=lambda trial: trial[0])
    return Embedding(mean, axes, landmarks, geodesics, coordinates, size)
