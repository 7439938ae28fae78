"""Distances and principal axes of (samples, width) tables.

scikit-learn and scipy have these too, but take longer to import than a short take does to analyse.
"""

import numpy as np

from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, paced, silent


def squared_distances(first: Array, second: Array) -> Array:
    squares = first @ second.T
    squares *= -2
    squares += np.einsum("nd,nd->n", first, first)[:, None]
    squares += np.einsum("nd,nd->n", second, second)
    return np.asarray(np.maximum(squares, 0, out=squares))


def full_spectrum(*parts: Array, progress: Progress = silent) -> tuple[Array, Array]:
    """The sums of squares along the principal axes, largest first, and the axes as (width, axes).

    `parts` are the (samples, width) blocks of one centred table.
    """
    if sum(map(len, parts)) < parts[0].shape[1]:
        _, singular, axes = np.linalg.svd(np.concatenate(parts, dtype=float), full_matrices=False)
        return singular**2, axes.T
    scatter = np.zeros((parts[0].shape[1],) * 2)
    for part in paced(parts, progress, "Finding principal axes"):
        exact = part.astype(float, copy=False)
        scatter += exact.T @ exact
    energies, axes = np.linalg.eigh(scatter)
    return energies[::-1].clip(0), axes[:, ::-1]


def principal_axes(centred: Array, most: int) -> Array:
    """(channels, up to `most`), largest first, by subspace iteration, which is linear in the channels."""
    width = min(2 * most, centred.shape[1])
    basis = np.random.default_rng(0).standard_normal((centred.shape[1], width)).astype(centred.dtype)
    for _ in range(4):
        basis = np.linalg.qr(centred.T @ (centred @ basis))[0]
    projected = (centred @ basis).astype(float)
    return np.asarray(basis @ np.linalg.eigh(projected.T @ projected)[1][:, ::-1][:, :most])
