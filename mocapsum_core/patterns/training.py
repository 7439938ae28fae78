"""Learning the HHMM on a proposed structure: a tree of actions or steps, the paper's mixture, or labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import pdist

from mocapsum_core.errors import MocapError
from mocapsum_core.patterns.clustering import (
    ClusterTree,
    average_linkage,
    by_first_appearance,
    cluster_means,
    cut_tree,
    split_like,
)
from mocapsum_core.patterns.hhmm.estimator import HHMM, viterbi
from mocapsum_core.patterns.hhmm.initialisation import (
    FREE,
    initial_parameters,
    initial_substates,
    numbered_substates,
    pooled_prior,
    randomised,
    training_sequences,
)
from mocapsum_core.patterns.hhmm.parameters import HHMMParameters
from mocapsum_core.patterns.paper.mixture import count_at_cut, gaussian_clusters
from mocapsum_core.util.arrays import Array, nearest_true, stretches
from mocapsum_core.util.progress import Progress, portion, portions

SWITCH_COST = 120.0  # nats


@dataclass(frozen=True)
class DiscoverySettings:
    """The checked arguments of `discover`."""

    method: str
    patterns: int | None
    level: str
    variant: str
    seed: int

    @property
    def switch_cost(self) -> float:
        """The default method's actions last for seconds, so a change of action needs strong evidence."""
        return SWITCH_COST if self.method == "auto" and self.level == "actions" else 0.0

    def pattern_count(self, found: int, most: int) -> int:
        if self.patterns is not None and self.patterns > most:
            raise MocapError(
                f"The take is too short or too still for {self.patterns} patterns: it allows {most}."
            )
        return self.patterns or found


@dataclass(frozen=True, eq=False)
class Labelling:
    """The sub-states of the takes, and the tree by which their patterns can be regrouped."""

    paths: Sequence[Array]
    """For each take, the sub-state of each sample."""
    tree: ClusterTree
    leaves_are: Literal["stretches", "substates", "patterns"]
    """What the tree's leaves stand for; the last two are the HHMM's own."""

    @classmethod
    def by_patterns(cls, hhmm: HHMMParameters, paths: Sequence[Array]) -> "Labelling":
        """With a tree of the HHMM's own patterns, joined by the distance between their sub-states."""
        means = cluster_means(hhmm.gaussians.means, hhmm.owner)
        leaves = tuple(hhmm.owner[path] for path in paths)
        return cls(paths, ClusterTree(leaves, average_linkage(pdist(means)), len(means)), "patterns")


def train_on_tree(
    samples: Sequence[Array], tree: ClusterTree, settings: DiscoverySettings, progress: Progress
) -> tuple[HHMMParameters, Labelling]:
    """The default: the HHMM learns each group of actions or steps, and settles their edges."""
    patterns = tree.patterns(settings.pattern_count(tree.count, tree.leaf_count))
    states, owner = initial_substates(samples, patterns, settings.level, settings.seed)
    known = [_middle_thirds(own, leaves) for own, leaves in zip(patterns, tree.leaves, strict=True)]
    hhmm, paths = _learn_and_decode(samples, states, owner, known, settings, progress)
    moved = tuple(
        _moved_leaves(leaves, before, owner[path])
        for leaves, before, path in zip(tree.leaves, patterns, paths, strict=True)
    )
    hhmm, paths = renumbered(hhmm, paths)
    if settings.variant == "random-start":
        return hhmm, Labelling.by_patterns(hhmm, paths)
    return hhmm, Labelling(paths, replace(tree, leaves=moved), "stretches")


def train_on_mixture(
    samples: Sequence[Array], settings: DiscoverySettings, progress: Progress
) -> tuple[HHMMParameters, Labelling]:
    """The paper's: the mixture's Gaussians are the sub-states and the dendrogram's branches the patterns."""
    points = np.concatenate(samples)
    states = gaussian_clusters(points, 2 * (settings.patterns or 0), settings.seed, portion(progress, 0, 0.3))
    free = [np.full(len(each), FREE) for each in samples]
    remaining = portion(progress, 0.3, 1)
    while True:
        merges = average_linkage(pdist(cluster_means(points, states)))
        count = settings.pattern_count(count_at_cut(merges, settings.level), len(merges) + 1)
        owner = cut_tree(merges, count)
        stage = portion(remaining, 0, 0.9)
        hhmm, paths = _learn_and_decode(samples, split_like(states, samples), owner, free, settings, stage)
        used, states = np.unique(np.concatenate(paths), return_inverse=True)
        if len(used) == len(owner):
            break
        # EM starved a Gaussian, which would be a leaf with no moment to show: build again without it.
        remaining = portion(remaining, 0.9, 1)
    tree = ClusterTree(tuple(paths), merges, count)
    hhmm, paths = renumbered(hhmm, paths)
    return hhmm, Labelling(paths, tree, "substates")


def train_on_labels(
    samples: Sequence[Array], known: Sequence[Array], settings: DiscoverySettings, progress: Progress
) -> tuple[HHMMParameters, Labelling]:
    """Each label is a pattern. Only labelled stretches are learned from: the rest may hold other actions."""
    if settings.method == "isomap":
        states, owner = _mixture_of_each(samples, known, settings.seed, portion(progress, 0, 0.3))
    else:
        states, owner = initial_substates(samples, known, settings.level, settings.seed)
    hhmm, paths = _learn_and_decode(samples, states, owner, known, settings, portion(progress, 0.3, 1))
    if settings.variant == "random-start":
        names = _best_names(owner[np.concatenate(paths)], np.concatenate(known))
        hhmm = replace(hhmm, owner=names[owner])
    return hhmm, Labelling.by_patterns(hhmm, paths)


def renumbered(hhmm: HHMMParameters, paths: Sequence[Array]) -> tuple[HHMMParameters, list[Array]]:
    """Number patterns, and the sub-states in each, as they first appear; drop those that never do."""
    used, firsts = np.unique(np.concatenate(paths), return_index=True)
    used = used[np.argsort(firsts)]
    owner = by_first_appearance(hhmm.owner[used])
    order = np.argsort(owner, kind="stable")
    numbers = np.zeros(len(hhmm.owner), np.intp)
    numbers[used[order]] = np.arange(len(used))
    return hhmm.with_states(used[order], owner[order]), [numbers[path] for path in paths]


def _learn_and_decode(
    samples: Sequence[Array],
    states: Sequence[Array],
    owner: Array,
    known: Sequence[Array],
    settings: DiscoverySettings,
    progress: Progress,
) -> tuple[HHMMParameters, list[Array]]:
    """EM from these first sub-states, or as the variant of the paper's Table 2 says; then Viterbi."""
    if settings.variant == "random-start":
        known = [np.full_like(each, FREE) for each in known]
    sequences = training_sequences(samples, states, known)
    prior = pooled_prior(sequences, settings.method, settings.level)
    hhmm = initial_parameters(sequences, owner, prior, flat=settings.variant == "flat")
    if settings.variant == "random-start":
        hhmm = randomised(hhmm, sequences, prior, settings.seed)
    hhmm = HHMM(hhmm).learn(sequences, prior, portion(progress, 0, 0.6))
    stages = portions(portion(progress, 0.6, 1), len(samples))
    paths = [
        viterbi(hhmm, [own], own_known, settings.switch_cost, stage)
        for own, own_known, stage in zip(samples, known, stages, strict=True)
    ]
    return hhmm, paths


def _middle_thirds(patterns: Array, leaves: Array) -> Array:
    """The patterns, left `FREE` except in the middle of each leaf's stretch, so that no leaf is lost."""
    known = np.full(len(patterns), FREE)
    for start, stop in zip(*stretches(leaves), strict=True):
        third = (stop - start) // 3
        known[start + third : stop - third] = patterns[start]
    return known


def _moved_leaves(leaves: Array, before: Array, after: Array) -> Array:
    """The leaves, with each sample that changed pattern given to the nearest leaf of its new one."""
    for pattern in np.unique(after[after != before]):
        settled = (before == pattern) & (after == pattern)
        if settled.any():
            leaves = np.where((after == pattern) & ~settled, leaves[nearest_true(settled)], leaves)
    return leaves


def _mixture_of_each(
    samples: Sequence[Array], known: Sequence[Array], seed: int, progress: Progress
) -> tuple[list[Array], Array]:
    """Each take's first sub-states and their owners, from a Gaussian mixture for each label."""
    points = np.concatenate(samples)
    patterns = np.concatenate(known)
    stages = portions(progress, patterns.max() + 1)
    clusters = [
        gaussian_clusters(points[patterns == each], 1, seed, stage) for each, stage in enumerate(stages)
    ]
    return numbered_substates(known, clusters)


def _best_names(found: Array, known: Array) -> Array:
    """The label for each pattern that was learned without any, by the Hungarian algorithm."""
    overlap = np.zeros((known.max() + 1,) * 2)
    np.add.at(overlap, (found[known != FREE], known[known != FREE]), 1)
    return np.asarray(linear_sum_assignment(overlap, maximize=True)[1])
