"""Cutting actions into steps, and grouping those that are the same.

A step is a pose with the movement into and out of it, so steps meet where the body moves fastest.
"""

from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.ndimage import maximum_filter1d
from scipy.spatial.distance import pdist, squareform

from mocapsum_core.features.algebra import squared_distances
from mocapsum_core.features.sampling import RATE
from mocapsum_core.patterns.catalog import MOST_PATTERNS
from mocapsum_core.patterns.clustering import by_first_appearance, cut_tree, k_means
from mocapsum_core.patterns.grouping import Grouping
from mocapsum_core.patterns.per_take import joined, split_like
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, paced
from mocapsum_core.util.smoothing import smooth

SPEED_SIGMA = 0.05 * RATE
SHORTEST = RATE // 5
DIP = 0.93
"""Between two steps' edges the speed falls below this share of the slower edge's."""
STILL = 0.15  # of the fastest movement within two seconds
MOST_IN_AN_ACTION = 12
MOST_CLUSTERED = 400
RARE = 0.4


def find_steps(
    poses: Sequence[Array], actions: Sequence[Array], at_least: int, seed: int, progress: Progress
) -> Grouping:
    """A tree of the steps in each take's (samples, channels) poses, given the action of each sample."""
    random = np.random.default_rng(seed)
    cut = [_steps(each) for each in poses]
    shapes = joined([own[marks] for own, marks in zip(poses, cut, strict=True)]).astype(float)
    during = joined([own[marks[:, 1]] for own, marks in zip(actions, cut, strict=True)])
    # The take's ends cut a step short, so its outer edge says nothing.
    seen = joined([np.c_[marks[:, 0] > 0, marks[:, 1] >= 0, marks[:, 2] < marks[-1, 2]] for marks in cut])
    present = np.unique(during)
    typical = []
    for action in paced(present.tolist(), progress, "Grouping the steps"):
        whole = (during == action) & seen.all(1)
        typical.append(_typical_steps(shapes[whole if whole.any() else during == action][:MOST_CLUSTERED]))
    owners = np.repeat(present, [len(each) for each in typical])
    # An action's edge is less sure than a step's, so a step beside it may belong to either side.
    padded = np.pad(during, 1, "edge")
    allowed = np.any([padded[shift : shift + len(during), None] == owners for shift in range(3)], 0)
    kinds = np.where(allowed, _distances(shapes, joined(typical), seen), np.inf).argmin(1)
    action_of, leaves = owners[kinds], np.zeros(len(kinds), np.intp)
    for kind in np.unique(kinds):
        own = shapes[kinds == kind]
        variants = max(2, 2 * at_least // len(np.unique(kinds)) + 1)
        leaves[kinds == kind] = kind * len(kinds) + k_means(own.reshape(len(own), -1), variants, random)[0]
    leaves = by_first_appearance(leaves)
    merges = np.zeros((0, 4))
    if leaves.any():
        firsts = np.unique(leaves, return_index=True)[1]
        apart = pdist(np.stack([shapes[leaves == leaf].mean(0).ravel() for leaf in range(len(firsts))]))
        tiers = sum(pdist(each[firsts, None], "hamming") for each in (kinds, action_of))
        merges = linkage(0.9 * apart / (apart.max() or 1) + tiers, "average")
    by_take = zip(split_like(leaves, cut), cut, strict=True)
    of_samples = tuple(np.repeat(own, marks[:, 2] - marks[:, 0] + 1) for own, marks in by_take)
    return Grouping(of_samples, merges, min(len(np.unique(kinds)), MOST_PATTERNS))


def _steps(poses: Array) -> Array:
    """(steps, 3): each step's first sample, its slowest, and its last."""
    # Without this the ends would seem slow.
    carried_on = np.pad(poses, ((RATE, RATE), (0, 0)), "reflect", reflect_type="odd")
    speed = smooth(np.linalg.norm(smooth(carried_on, SPEED_SIGMA, order=1), axis=1), 1)[RATE:-RATE]
    peaks = (speed == maximum_filter1d(speed, SHORTEST + 1)) & (
        speed > STILL * maximum_filter1d(speed, 4 * RATE)
    )
    edges: list[int] = []
    for peak in (np.flatnonzero(peaks[2:-2]) + 2).tolist():
        if not edges or speed[edges[-1] : peak].min() < DIP * min(speed[edges[-1]], speed[peak]):
            edges.append(peak)
        elif speed[peak] > speed[edges[-1]]:
            edges[-1] = peak
    spans = zip([0, *edges], [*edges, len(poses)], strict=True)
    return np.array([(start, start + speed[start:stop].argmin(), stop - 1) for start, stop in spans])


def _distances(shapes: Array, typical: Array, seen: Array) -> Array:
    """(steps, kinds), in logarithms, so that a step reached from an unusual pose is still itself."""
    squares = np.stack([squared_distances(shapes[:, at], typical[:, at]) for at in range(3)], 1)
    usual = np.median(squares.min(2)) + 1e-12
    return np.asarray((np.log(squares + 2 * usual) * seen[:, :, None]).sum(1))


def _typical_steps(shapes: Array) -> Array:
    """The mean of each kind among one action's successive (steps, 3, channels).

    The best kinds are tight and far apart, and seldom follow themselves.
    """
    if len(shapes) < 3:
        return shapes
    apart = pdist(shapes.reshape(len(shapes), -1))
    merges, square = linkage(apart, "ward"), squareform(apart)
    tried = []
    for count in range(2, min(MOST_IN_AN_ACTION, max(len(shapes) // 2, 2)) + 1):
        groups = cut_tree(merges, count)
        sizes = np.bincount(groups)
        # What happens far less often than the action's other steps is a variation on one of them.
        regular = np.flatnonzero(sizes > RARE * np.median(sizes[groups]))
        means = np.stack([shapes[groups == group].mean(0) for group in regular])
        kinds = by_first_appearance(_distances(shapes, means, np.ones((len(shapes), 3))).argmin(1))
        width = _silhouette(square, kinds) if kinds.any() else 0.0
        tried.append((width - (kinds[1:] == kinds[:-1]).mean(), kinds))
    kinds = max(tried, key=lambda trial: trial[0])[1]
    return np.stack([shapes[kinds == kind].mean(0) for kind in range(kinds.max() + 1)])


def _silhouette(distances: Array, groups: Array) -> float:
    """Rousseeuw's mean width: near 1 when groups are tight and far apart."""
    members = np.eye(groups.max() + 1)[groups]
    sums, sizes = distances @ members, members.sum(0)
    own = (sums * members).sum(1) / np.maximum(sizes[groups] - 1, 1)
    other = np.where(members, np.inf, sums / sizes).min(1)
    return float(((other - own) / (np.maximum(other, own) + 1e-12) * (sizes[groups] > 1)).mean())
