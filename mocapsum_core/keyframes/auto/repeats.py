"""The repeats of a moment: those with the same pose, reached and left in the same way.

Judging a moment together with its repeats puts key frames on the same moments of each repetition. Repeats are
sought within stretches of about a minute, so the time taken is in proportion to the take's length.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from mocapsum_core.features.algebra import squared_distances
from mocapsum_core.features.trajectory import Trajectory, local_spread
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, paced

STRETCH_S = 60
CONTEXT_S = 0.5
"""Moments are compared by five poses, from this long before to this long after."""
ALIKE = 0.65
"""Repeats differ by less than this share of the spread of the poses nearby."""
SOONEST_S = 0.35
"""Nothing is repeated sooner."""
PATCH_S = 0.2
"""Speeds are pooled in overlapping patches this far apart."""
REPEAT_WEIGHT = 2
"""Of a perfect repeat in that pool, so that a usual one counts about as much as the moment itself."""
NEVER_ALIKE = 10
"""A distance that keeps two moments out of one group."""


def pooled_speed(path: Trajectory, progress: Progress) -> Array:
    """(samples,): the speed, averaged with that at the same point of other repetitions (non-local means)."""
    spread = local_spread(path.shapes, path.sampling.rate)
    step = path.samples(PATCH_S)
    offsets = np.arange(-step, step + 1)
    taper = 1 - np.abs(offsets) / (step + 1)
    sums = np.zeros(len(path))
    weights = np.zeros(len(path))
    for start, stop in _stretches(path, progress):
        samples = np.arange(start, stop)
        middles = samples[::step]
        contexts = _contexts(path, samples)
        unlike = squared_distances(contexts[::step], contexts)
        unlike /= (ALIKE * spread[middles, None].astype(np.float32)) ** 2

        # Each repetition counts once, where it fits best.
        inner = unlike[:, 1:-1]
        fits = np.zeros(unlike.shape, bool)
        fits[:, 1:-1] = (inner < 1) & (inner < unlike[:, :-2]) & (inner <= unlike[:, 2:])
        patch, match = np.nonzero(fits)
        is_elsewhere = np.abs(samples[match] - middles[patch]) >= path.samples(SOONEST_S)
        patch, match = patch[is_elsewhere], match[is_elsewhere]
        votes = np.zeros_like(unlike)
        votes[patch, match] = REPEAT_WEIGHT * (1 - unlike[patch, match])
        votes[np.arange(len(middles)), middles - start] = 1

        patches = (samples[:, None] + offsets).clip(0, len(path) - 1)
        np.add.at(sums, patches[::step], taper * (votes @ path.speed[patches].astype(np.float32)))
        np.add.at(weights, patches[::step], taper * votes.sum(1, keepdims=True))
    return np.asarray(np.divide(sums, weights, out=path.speed.copy(), where=weights > 0))


def group_repeats(path: Trajectory, samples: Array, progress: Progress) -> Array:
    """For each of the sorted `samples`, a number that it shares with its repeats. They count from 0."""
    spread = local_spread(path.shapes, path.sampling.rate)
    groups = np.zeros(len(samples), np.intp)
    count = 0
    for start, stop in _stretches(path, progress):
        inside = slice(*np.searchsorted(samples, [start, stop]))
        own = samples[inside]
        contexts = _contexts(path, own)
        unlike = np.sqrt(squared_distances(contexts, contexts) / np.outer(spread[own], spread[own]))
        # A moment is repeated only after the body has left its pose: a long hold is not its own repeat.
        shapes = path.shapes[own]
        is_other_pose = squared_distances(shapes, shapes) > (ALIKE * spread[own, None]) ** 2
        has_left = np.triu(is_other_pose).cumsum(1) > 0
        is_later = own - own[:, None] >= path.samples(SOONEST_S)
        unlike[~(has_left & is_later)] = NEVER_ALIKE
        groups[inside] = count + cluster(unlike, ALIKE)
        count = groups[inside].max(initial=count - 1) + 1
    return groups


def cluster(distances: Array, limit: float) -> Array:
    """Numbers from 0, by average linkage up to `limit`. Only the matrix's upper triangle is read."""
    from scipy.cluster.hierarchy import fcluster, linkage

    if len(distances) < 2:
        return np.zeros(len(distances), np.intp)
    tree = linkage(distances[np.triu_indices(len(distances), 1)], "average")
    return np.asarray(fcluster(tree, limit, "distance") - 1, np.intp)


def _stretches(path: Trajectory, progress: Progress) -> Iterator[tuple[int, int]]:
    """The start and stop of equal parts of the path's span."""
    span = path.span
    count = max(round((span.stop - span.start) / path.samples(STRETCH_S)), 1)
    edges = np.linspace(span.start, span.stop, count + 1).astype(int).tolist()
    return paced(list(pairwise(edges)), progress, "Finding repetitions")


def _contexts(path: Trajectory, samples: Array) -> Array:
    """(samples, width). A distance between two is the root mean square of those between their poses."""
    offsets = np.round(np.linspace(-1, 1, 5) * path.samples(CONTEXT_S)).astype(np.intp)
    shapes = path.shapes[(samples[:, None] + offsets).clip(0, len(path) - 1)] / np.sqrt(len(offsets))
    return np.asarray(shapes.reshape(len(samples), len(offsets) * path.shapes.shape[1]), np.float32)
