"""Cutting actions into steps, and grouping those that are the same.

A step is a pose with the movement into and out of it, so steps meet where the body moves fastest.
"""

from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.ndimage import maximum_filter1d
from scipy.spatial.distance import pdist, squareform

from mocapsum_core.features.smoothing import smooth
from mocapsum_core.patterns.catalog import MOST_PATTERNS
from mocapsum_core.patterns.grouping import Grouping, joined, split_like
from mocapsum_core.patterns.numerics import by_first_appearance, cut_tree, portions, squared_distances
from mocapsum_core.patterns.signals import RATE
from mocapsum_core.progress import Progress
from mocapsum_core.recording import Array

SPEED_SIGMA = 0.06 * RATE
SHORTEST = RATE // 5
DIP = 0.85
"""Between two steps' edges the speed falls below this share of the slower edge's."""
STILL = 0.15  # of the fastest movement within two seconds
MOST_IN_AN_ACTION = 12
MOST_CLUSTERED = 400


def find_steps(
    poses: Sequence[Array], actions: Sequence[Array], at_least: int, seed: int, progress: Progress
) -> Grouping:
    """A tree of the steps in each take's (samples, channels) poses, given the action of each sample."""
    cut = [_steps(each) for each in poses]
    shapes = joined([own[marks] for own, marks in zip(poses, cut, strict=True)]).astype(float)
    action_of = joined([own[marks[:, 1]] for own, marks in zip(actions, cut, strict=True)])
    # The take's ends cut a step short, so its outer edge says nothing.
    seen = joined([np.c_[marks[:, 0] > 0, marks[:, 1] >= 0, marks[:, 2] < marks[-1, 2]] for marks in cut])
    kinds, leaves = np.zeros((2, len(shapes)), np.intp)
    present = np.unique(action_of)
    for action, part in zip(present, portions(progress, len(present)), strict=True):
        part(0, "Grouping the steps")
        own = action_of == action
        fine = -(-at_least // len(present))
        kinds[own], leaves[own] = _kinds(shapes[own], seen[own], fine, np.random.default_rng(seed))
    kinds = by_first_appearance(action_of * len(shapes) + kinds)
    leaves = by_first_appearance(kinds * len(shapes) + leaves)
    merges = np.zeros((0, 4))
    if leaves.any():
        firsts = np.unique(leaves, return_index=True)[1]
        apart = pdist(np.stack([shapes[leaves == leaf].mean(0).ravel() for leaf in range(len(firsts))]))
        tiers = sum(pdist(each[firsts, None], "hamming") for each in (kinds, action_of))
        merges = linkage(0.9 * apart / (apart.max() or 1) + tiers, "average")
    by_take = zip(split_like(leaves, cut), cut, strict=True)
    of_samples = tuple(np.repeat(own, marks[:, 2] - marks[:, 0] + 1) for own, marks in by_take)
    return Grouping(of_samples, merges, min(int(kinds.max()) + 1, MOST_PATTERNS))


def _steps(poses: Array) -> Array:
    """(steps, 3): each step's first sample, its slowest, and its last."""
    speed = smooth(np.linalg.norm(smooth(poses, SPEED_SIGMA, order=1), axis=1), 1)
    peaks = (speed == maximum_filter1d(speed, SHORTEST + 1)) & (
        speed > STILL * maximum_filter1d(speed, 4 * RATE)
    )
    edges: list[int] = []
    for peak in np.flatnonzero(peaks[2:-2]) + 2:
        if not edges or speed[edges[-1] : peak].min() < DIP * min(speed[edges[-1]], speed[peak]):
            edges.append(peak)
        elif speed[peak] > speed[edges[-1]]:
            edges[-1] = peak
    spans = zip([0, *edges], [*edges, len(poses)], strict=True)
    return np.array([(start, start + speed[start:stop].argmin(), stop - 1) for start, stop in spans])


def _kinds(shapes: Array, seen: Array, fine: int, random: np.random.Generator) -> tuple[Array, Array]:
    """The kind of each of one action's (steps, 3, channels), and a finer grouping of `fine` at least."""
    whole = np.flatnonzero(seen.all(1))
    if len(whole) < 2:
        return np.arange(len(shapes)), np.arange(len(shapes))
    fitted = shapes[np.sort(random.permutation(whole)[:MOST_CLUSTERED])]
    apart = pdist(fitted.reshape(len(fitted), -1))
    merges, square = linkage(apart, "ward"), squareform(apart)
    tried = [
        cut_tree(merges, count) for count in range(2, min(MOST_IN_AN_ACTION, max(len(fitted) // 2, 2)) + 1)
    ]
    coarse = max(tried, key=lambda groups: _silhouette(square, groups))
    finer = cut_tree(merges, min(max(2 * (coarse.max() + 1), fine), len(fitted)))
    # What happens far less often than the action's other steps is a variation on one of them.
    sizes = np.bincount(coarse)
    regular = np.flatnonzero(sizes >= 0.3 * np.median(sizes[coarse]))

    def nearest(groups: Array, allowed: Array) -> Array:
        means = np.stack([fitted[groups == group].mean(0) for group in allowed])
        return np.asarray(
            sum(seen[:, [at]] * squared_distances(shapes[:, at], means[:, at]) for at in range(3))
        )

    return nearest(coarse, regular).argmin(1), nearest(finer, np.unique(finer)).argmin(1)


def _silhouette(distances: Array, groups: Array) -> float:
    """Rousseeuw's mean width: near 1 when groups are tight and far apart."""
    members = np.eye(groups.max() + 1)[groups]
    sums, sizes = distances @ members, members.sum(0)
    own = (sums * members).sum(1) / np.maximum(sizes[groups] - 1, 1)
    other = np.where(members, np.inf, sums / sizes).min(1)
    return float(((other - own) / (np.maximum(other, own) + 1e-12) * (sizes[groups] > 1)).mean())
