"""Learning the HHMM on a proposed structure: a tree of figures, the paper's mixture, or labels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import pdist

from mocapsum_core.patterns.clustering import (
    ClusterTree,
    average_linkage,
    cluster_means,
    cut_tree,
    split_like,
)
from mocapsum_core.patterns.hhmm.decoder import Decoder
from mocapsum_core.patterns.hhmm.estimator import HHMM
from mocapsum_core.patterns.hhmm.initialisation import (
    FREE,
    broadened,
    initial_parameters,
    numbered_substates,
    pooled_prior,
    randomised,
    thirds_of_stretches,
    training_sequences,
)
from mocapsum_core.patterns.hhmm.parameters import Cycles, HHMMParameters
from mocapsum_core.patterns.numbering import from_first_steps, renumbered
from mocapsum_core.patterns.paper.mixture import count_at_cut, gaussian_clusters
from mocapsum_core.patterns.paths import steps_within, tidied, without_transitions
from mocapsum_core.patterns.recurrence.cycles import initial_cycles
from mocapsum_core.patterns.recurrence.take import DancedTake
from mocapsum_core.patterns.regrouping import Labelling, tree_of_figures, tree_of_steps
from mocapsum_core.patterns.settings import DiscoverySettings
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, paced, portion, portions


def train_on_figures(
    takes: Sequence[DancedTake], proposed: ClusterTree, settings: DiscoverySettings, progress: Progress
) -> tuple[HHMMParameters, Labelling]:
    """The default: EM starts from the proposed figures as cycles of steps, and Viterbi gives the labels."""
    samples = [take.views[0] for take in takes]
    wanted = settings.patterns if settings.level == "actions" else None
    patterns = proposed.patterns(min(wanted or proposed.count, proposed.leaf_count))
    states, owner, cycles = initial_cycles(takes, patterns, portion(progress, 0, 0.2))
    free = [np.full(len(each), FREE) for each in samples]
    figures = replace(settings, level="actions")
    learning = portion(progress, 0.2, 0.98)
    hhmm, paths = _learn_and_decode(samples, states, owner, free, figures, learning, cycles)
    if wanted is None:
        hhmm, paths = without_transitions(hhmm, paths, patterns)
    hhmm, paths = renumbered(hhmm, paths)
    tidying = paced(takes, portion(progress, 0.98, 1), "Putting figures on the counts")
    paths = [tidied(hhmm, path, take) for path, take in zip(paths, tidying, strict=True)]
    hhmm, paths = renumbered(hhmm, paths)
    if settings.level == "steps":
        tree = tree_of_steps(paths, samples, settings.patterns or 1, settings.seed)
    else:
        tree = tree_of_figures(proposed, [hhmm.owner[path] for path in paths], samples, wanted or 1)
    return hhmm, Labelling(paths, tree, "stretches")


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
    samples: Sequence[Array],
    known: Sequence[Array],
    settings: DiscoverySettings,
    progress: Progress,
    takes: Sequence[DancedTake] = (),
) -> tuple[HHMMParameters, Labelling]:
    """Each label is a pattern. Only labelled stretches are learned from: the rest may hold other actions.

    With the default method's `takes`, the labels are figures, and their sub-states are their steps.
    """
    cycles = None
    if settings.method == "isomap":
        states, owner = _mixture_of_each(samples, known, settings.seed, portion(progress, 0, 0.3))
    elif takes:
        states, owner, cycles = initial_cycles(takes, known, portion(progress, 0, 0.3))
    else:
        states, owner = thirds_of_stretches(known)
    learning = portion(progress, 0.3, 1)
    hhmm, paths = _learn_and_decode(samples, states, owner, known, settings, learning, cycles)
    if settings.variant == "random-start":
        names = _best_names(owner[np.concatenate(paths)], np.concatenate(known))
        hhmm = replace(hhmm, owner=names[owner])
    return from_first_steps(hhmm, paths), Labelling.by_patterns(hhmm, paths)


def _learn_and_decode(
    samples: Sequence[Array],
    states: Sequence[Array],
    owner: Array,
    known: Sequence[Array],
    settings: DiscoverySettings,
    progress: Progress,
    cycles: Cycles | None = None,
) -> tuple[HHMMParameters, list[Array]]:
    """EM from these first sub-states, or as the variant of the paper's Table 2 says; then Viterbi."""
    if settings.variant == "random-start":
        known = [np.full_like(each, FREE) for each in known]
    sequences = training_sequences(samples, states, known)
    prior = pooled_prior(sequences, settings.method, settings.level)
    hhmm = initial_parameters(sequences, owner, prior, flat=settings.variant == "flat")
    if settings.variant == "random-start":
        hhmm = randomised(hhmm, sequences, prior, settings.seed)
    else:
        hhmm = replace(hhmm, cycles=cycles)
    sharp = HHMM(hhmm).learn(sequences, prior, portion(progress, 0, 0.4))
    hhmm = broadened(sharp, prior, np.concatenate(samples)) if sharp.cycles else sharp
    decoder = Decoder(hhmm, settings.switch_cost)
    paths = []
    stages = portions(portion(progress, 0.4, 1), len(samples))
    for own, own_known, stage in zip(samples, known, stages, strict=True):
        path = decoder.path([own], own_known, portion(stage, 0, 0.7))
        if sharp.cycles:
            path = steps_within(sharp, own, hhmm.owner[path], portion(stage, 0.7, 1))
        paths.append(path)
    return hhmm, paths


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
