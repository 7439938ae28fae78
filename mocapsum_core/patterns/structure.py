"""What a drawing of the model needs: the paper's Figure 6, its dendrogram and its trajectory.

Rows are rows of the take, so that a click can go to that moment.
"""

from dataclasses import dataclass, field

import numpy as np
from scipy.cluster.hierarchy import leaves_list

from mocapsum_core.body.heading import upright_matrix
from mocapsum_core.cleaning.pipeline import clean
from mocapsum_core.features.sampling import Sampling
from mocapsum_core.patterns.clustering import ClusterTree, cut_tree
from mocapsum_core.patterns.fit import Fit, ObservedTake
from mocapsum_core.patterns.hhmm.initialisation import FREE
from mocapsum_core.patterns.hhmm.parameters import SEEN, Transitions
from mocapsum_core.patterns.model import PatternModel
from mocapsum_core.patterns.paper.isomap import IsomapEncoder, fit_isomap
from mocapsum_core.readers.video_silhouettes import pictures_of
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array, even_sample, stretches

POSES_AVERAGED = 40


@dataclass(frozen=True, eq=False)
class SubstateNode:
    label: str
    pattern: int
    """Its place in `Structure.patterns`."""
    row: int | None
    """Its most typical moment; None if it never occurs in this take."""
    share: float
    """Of the analysed time."""
    entry: float
    """The probability of entering its pattern here."""
    exit: float
    """The probability, given that it ends, that its pattern ends too."""
    pose: Array | None = field(repr=False)
    """The mean pose, placed and turned as at `row` and shaped as one frame of the take's
    `positions`, `features` or `images`."""


@dataclass(frozen=True, eq=False)
class PatternNode:
    label: str
    row: int | None
    """The middle of its longest segment; None if it never occurs in this take."""
    share: float
    substates: tuple[int, ...]
    """Places in `Structure.substates`."""


@dataclass(frozen=True, eq=False, repr=False)
class Dendrogram:
    """Leaves stand at x = 0, 1, 2, ... and height 0."""

    leaf_rows: tuple[int | None, ...]
    leaf_patterns: tuple[int, ...]
    links: Array
    """(merges, 4, 2): the corners (x, height) of each ∩-shaped link."""
    link_patterns: tuple[int, ...]
    """The pattern that each link lies in, or -1 above the cut."""
    cut: float


@dataclass(frozen=True, eq=False, repr=False)
class IsomapTrajectory:
    points: Array
    """(samples, 3) in Isomap space, in time order; thinned on long takes."""
    rows: Array
    """(samples,)"""
    substates: Array
    """(samples,) places in `Structure.substates`: the nearest, where a sample is not `recognised`."""
    recognised: Array
    """(samples,) whether it has a pattern."""


@dataclass(frozen=True, eq=False, repr=False)
class Structure:
    patterns: tuple[PatternNode, ...]
    substates: tuple[SubstateNode, ...]
    substate_transitions: Array
    """(S, S): given that a sub-state ends, the probability of each next one in its pattern.

    With the sub-state's `exit`, a row sums to 1. Zero for moves that were never seen.
    """
    pattern_transitions: Array
    """(K, K): given that a pattern ends, the probability of each next one. Zero for moves never seen."""
    dendrogram: Dendrogram
    trajectory: IsomapTrajectory
    take: Recording

    def __repr__(self) -> str:
        return f"Structure(patterns={len(self.patterns)}, substates={len(self.substates)})"


def describe(fit: Fit, found: Fit, number: int, states: Array) -> Structure:
    """`fit` is `found` or a regrouping of it, and `states` the sub-state of each row of take `number`."""
    model = fit.model
    hhmm = model.hhmm
    take = fit.takes[number]
    path = fit.labelling.paths[number]
    # Leaving out the stays gives what happens when a sub-state ends.
    changes = np.where(hhmm.moves >= SEEN, hhmm.moves, 0)
    np.fill_diagonal(changes, 0)
    ending = Transitions.from_counts(hhmm.owner, hhmm.first, changes)
    members = np.equal.outer(np.arange(len(model.labels)), hhmm.owner)
    recognised = take.recognised()
    shares = np.bincount(states[recognised], minlength=len(hhmm.owner)) / len(states)
    sample_states = take.sampling.at_samples(states)
    recognised_samples = take.sampling.at_samples(recognised)
    substates = []
    for state, label in enumerate(model.substate_labels):
        own = np.flatnonzero((path == state) & (sample_states == state) & recognised_samples)
        row, pose = _typical_moment(take, own, hhmm.gaussians.means[state])
        probabilities = float(shares[state]), float(ending.entry[state]), float(ending.exit[state])
        substates.append(SubstateNode(label, int(hhmm.owner[state]), row, *probabilities, pose))
    rows = _middles(hhmm.owner[states], len(members), take.sampling.rows, recognised)
    patterns = tuple(
        PatternNode(label, row, float(shares[own].sum()), tuple(np.flatnonzero(own).tolist()))
        for label, row, own in zip(model.labels, rows, members, strict=True)
    )
    return Structure(
        patterns,
        tuple(substates),
        np.where(changes > 0, (1 - ending.exit)[:, None] * ending.within, 0),
        np.where(members @ changes @ members.T > 0, ending.between, 0),
        _dendrogram(fit, found.labelling.tree, number, recognised_samples),
        _trajectory(take, sample_states, recognised_samples, model),
        take.sampling.take,
    )


def _middles(labels: Array, count: int, rows: Array, recognised: Array) -> list[int | None]:
    """The row in the middle of each label's longest stretch that is `recognised`."""
    middles: list[int | None] = [None] * count
    starts, stops = stretches(np.where(recognised, labels, FREE))
    for stretch in np.argsort(stops - starts):
        if recognised[starts[stretch]]:
            middles[labels[starts[stretch]]] = int(rows[(starts[stretch] + stops[stretch]) // 2])
    return middles


def _typical_moment(take: ObservedTake, own: Array, mean: Array) -> tuple[int | None, Array | None]:
    """The row of whichever of the samples `own` is nearest to `mean`, and their mean pose."""
    if not len(own):
        return None, None
    rows = take.sampling.row_of_each_sample()[own]
    typical = int(rows[np.linalg.norm(take.samples[own] - mean, axis=1).argmin()])
    return typical, _mean_pose(take.sampling, rows[even_sample(len(rows), POSES_AVERAGED)], typical)


def _mean_pose(sampling: Sampling, rows: Array, typical: int) -> Array:
    take = sampling.take
    if take.kind == "images":
        return np.asarray(pictures_of(take)[rows].mean(0))
    cleaned = clean(take, sampling.corrections)
    if take.features is not None:
        return np.asarray(cleaned.values[rows].mean(0))
    standing = upright_matrix(take.up_axis).T.astype(float)
    pose = cleaned.positions[typical] @ standing
    for points in cleaned.dancers.values():
        others = cleaned.positions[rows][:, points] @ standing
        # On the floor as complex numbers, so that one product turns each pose onto the typical one.
        ground = others[..., 0] + 1j * others[..., 1]
        target = pose[points, 0] + 1j * pose[points, 1]
        ground -= ground.mean(1, keepdims=True)
        turns = np.exp(1j * np.angle(ground.conj() @ target))
        mean = (ground * turns[:, None]).mean(0) + target.mean()
        pose[points] = np.c_[mean.real, mean.imag, others[..., 2].mean(0)]
    return np.asarray(pose @ standing.T, np.float32)


def _dendrogram(fit: Fit, tree: ClusterTree, number: int, recognised: Array) -> Dendrogram:
    count = len(fit.model.labels)
    merges = tree.merges
    size = tree.leaf_count
    groups = cut_tree(merges, count)
    # The tree's groups and the model's patterns are the same sets, numbered differently.
    numbering = np.arange(count)
    if fit.labelling.leaves_are != "patterns":
        for leaves, path in zip(tree.leaves, fit.labelling.paths, strict=True):
            numbering[groups[leaves]] = fit.model.hhmm.owner[path]
    patterns = numbering[groups].tolist()
    order = leaves_list(merges) if len(merges) else np.zeros(1, np.intp)
    places = np.argsort(order).tolist()
    heights = [0.0] * size
    links = []
    for step, (left, right) in enumerate(merges[:, :2].astype(int)):
        top = float(merges[step, 2])
        rising = [(places[left], heights[left]), (places[left], top)]
        falling = [(places[right], top), (places[right], heights[right])]
        links.append(rising + falling)
        places.append((places[left] + places[right]) / 2)
        heights.append(top)
        patterns.append(patterns[left] if step < size - count else -1)
    levels = [0.0, *heights[size:], 1.1 * heights[-1]]
    rows = _middles(tree.leaves[number], size, fit.takes[number].sampling.row_of_each_sample(), recognised)
    return Dendrogram(
        tuple(rows[leaf] for leaf in order),
        tuple(patterns[leaf] for leaf in order),
        np.array(links).reshape(-1, 4, 2),
        tuple(patterns[size:]),
        (levels[size - count] + levels[size - count + 1]) / 2,
    )


def _trajectory(take: ObservedTake, path: Array, recognised: Array, model: PatternModel) -> IsomapTrajectory:
    shown = even_sample(len(path), len(take.thinned))
    embedding = model.encoder
    if not isinstance(embedding, IsomapEncoder):
        embedding = fit_isomap(take.thinned, model.layout.weights)
    points = embedding.encode(take.thinned)
    return IsomapTrajectory(points, take.sampling.row_of_each_sample()[shown], path[shown], recognised[shown])
