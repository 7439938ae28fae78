"""Distances and principal components of (samples, width) tables."""

import numpy as np

from mocapsum_core.util.arrays import Array

WIDEST_COVARIANCE = 500
"""Up to this width, decomposing the covariance matrix is the quickest of scikit-learn's solvers."""
POWER_ITERATIONS = 4
"""Of the randomized solver, which takes wider tables. Its own choice of 7 takes half as long again."""


def squared_distances(first: Array, second: Array) -> Array:
    """(len(first), len(second)), by one matrix product and in the tables' own dtype."""
    squares = first @ second.T
    squares *= -2
    squares += np.einsum("nd,nd->n", first, first)[:, None]
    squares += np.einsum("nd,nd->n", second, second)
    return np.asarray(np.maximum(squares, 0, out=squares))


def principal_axes(centred: Array, most: int) -> Array:
    """The principal components of (samples, width) as (width, axes), largest first, in its own dtype.

    There are `most` of them, but no more than the table has rows or columns.
    """
    from sklearn.decomposition import PCA

    rows, width = centred.shape
    if rows == 1:
        return np.eye(width, 1, dtype=centred.dtype)
    solver = "covariance_eigh" if width <= min(rows, WIDEST_COVARIANCE) else "auto"
    model = PCA(min(most, rows, width), svd_solver=solver, iterated_power=POWER_ITERATIONS, random_state=0)
    # Where nothing moves, the shares of variance that PCA works out are 0 / 0.
    with np.errstate(invalid="ignore"):
        model.fit(centred)
    return np.ascontiguousarray(model.components_.T)
