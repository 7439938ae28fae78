"""Small array routines that the pattern methods share."""

from collections.abc import Callable, Sequence

import numpy as np

from mocapsum_core.progress import Progress, portion
from mocapsum_core.recording import Array


def stretches(labels: Array) -> tuple[Array, Array]:
    """The starts and stops of the stretches of equal labels."""
    edges = np.r_[0, np.flatnonzero(labels[1:] != labels[:-1]) + 1, len(labels)]
    return edges[:-1], edges[1:]


def by_first_appearance(labels: Array) -> Array:
    """The same grouping, numbered 0, 1, 2, ... in the order that the groups appear."""
    _, firsts, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return np.asarray(np.argsort(np.argsort(firsts))[inverse])


def squared_distances(first: Array, second: Array) -> Array:
    squares = first @ second.T
    squares *= -2
    squares += np.einsum("nd,nd->n", first, first)[:, None]
    squares += np.einsum("nd,nd->n", second, second)
    return np.asarray(np.maximum(squares, 0, out=squares))


def principal_axes(centred: Array, most: int) -> Array:
    """(channels, up to `most`), largest first, by subspace iteration, which is linear in the channels."""
    width = min(2 * most, centred.shape[1])
    basis = np.random.default_rng(0).standard_normal((centred.shape[1], width)).astype(centred.dtype)
    for _ in range(4):
        basis = np.linalg.qr(centred.T @ (centred @ basis))[0]
    projected = (centred @ basis).astype(float)
    return np.asarray(basis @ np.linalg.eigh(projected.T @ projected)[1][:, ::-1][:, :most])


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


def nearest_true(flags: Array) -> Array:
    """For each place, the nearest one that is flagged. At least one must be."""
    flagged = np.flatnonzero(flags)
    return np.asarray(flagged[np.searchsorted((flagged[1:] + flagged[:-1]) / 2, np.arange(len(flags)))])


def portions(progress: Progress, count: int) -> list[Progress]:
    """A callback for each of `count` equal stages."""
    return [portion(progress, done / count, (done + 1) / count) for done in range(count)]


def encode_each(
    encode: Callable[[Array, Progress], Array], takes: Sequence[Array], progress: Progress
) -> list[Array]:
    return [encode(*pair) for pair in zip(takes, portions(progress, len(takes)), strict=True)]
