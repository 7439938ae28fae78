"""Building the `Structure` that the window draws."""

import numpy as np
from scipy.cluster.hierarchy import leaves_list

from mocapsum_core.body.heading import upright_matrix
from mocapsum_core.cleaning.pipeline import clean
from mocapsum_core.features.sampling import Sampling
from mocapsum_core.patterns.clustering import cut_tree
from mocapsum_core.patterns.fit import Fit, Observed
from mocapsum_core.patterns.hhmm import Hierarchy
from mocapsum_core.patterns.isomap import Embedding, fit_embedding
from mocapsum_core.patterns.model import PatternModel
from mocapsum_core.patterns.structure import Dendrogram, PatternNode, Structure, SubstateNode, Trajectory
from mocapsum_core.util.arrays import Array, even_sample, stretches

POSES_AVERAGED = 40
SEEN = 0.05  # an expected count below this is a move that never happened


def describe(fit: Fit, found: Fit, number: int, states: Array) -> Structure:
    """`fit` is `found` or a regrouping of it, and `states` the sub-state of each row of take `number`."""
    model, take, path = fit.model, fit.takes[number], fit.paths[number]
    hhmm = model.hhmm
    sample_rows, sample_states = take.sampling.row_of_each_sample(), take.sampling.at_samples(states)
    # Leaving out the stays gives what happens when a sub-state ends.
    changes = np.where(hhmm.moves >= SEEN, hhmm.moves, 0) * (1 - np.eye(len(hhmm.owner)))
    ending = Hierarchy.from_counts(hhmm.owner, hhmm.first, changes)
    members = np.equal.outer(np.arange(len(model.labels)), hhmm.owner)
    shares = np.bincount(states, minlength=len(hhmm.owner)) / len(states)
    substates = []
    for state, label in enumerate(model.substate_labels):
        own = np.flatnonzero((path == state) & (sample_states == state))
        row, pose = None, None
        if len(own):
            row = int(
                sample_rows[own[((take.samples[own] - hhmm.gaussians.means[state]) ** 2).sum(1).argmin()]]
            )
            pose = _mean_pose(take.sampling, sample_rows[own[even_sample(len(own), POSES_AVERAGED)]], row)
        odds = float(shares[state]), float(ending.entry[state]), float(ending.exit[state])
        substates.append(SubstateNode(label, int(hhmm.owner[state]), row, *odds, pose))
    rows = _middles(hhmm.owner[states], len(members), take.sampling.rows)
    patterns = tuple(
        PatternNode(label, row, float(shares[own].sum()), tuple(np.flatnonzero(own).tolist()))
        for label, row, own in zip(model.labels, rows, members, strict=True)
    )
    return Structure(
        patterns,
        tuple(substates),
        (1 - ending.exit)[:, None] * ending.within * (changes > 0),
        ending.between * (members @ changes @ members.T > 0),
        _dendrogram(fit, found, number),
        _trajectory(take, path, model),
    )


def _middles(labels: Array, count: int, rows: Array) -> list[int | None]:
    """The row in the middle of each label's longest stretch."""
    starts, stops = stretches(labels)
    order = np.argsort(stops - starts)
    middles = dict(
        zip(labels[starts[order]].tolist(), rows[(starts + stops)[order] // 2].tolist(), strict=True)
    )
    return [middles.get(label) for label in range(count)]


def _mean_pose(sampling: Sampling, rows: Array, typical: int) -> Array:
    take = sampling.take
    if take.images is not None:
        return np.asarray(take.images[rows].mean(0))
    cleaned = clean(take, sampling.corrections)
    if take.features is not None:
        return np.asarray(cleaned.values[rows].mean(0))
    standing = upright_matrix(take.up_axis).T.astype(float)
    pose = cleaned.positions[typical] @ standing
    for points in cleaned.dancers.values():
        others = cleaned.positions[rows][:, points] @ standing
        # On the floor as complex numbers, so that one product turns each pose onto the typical one.
        ground, target = others[..., 0] + 1j * others[..., 1], pose[points, 0] + 1j * pose[points, 1]
        ground -= ground.mean(1, keepdims=True)
        mean = (ground * np.exp(1j * np.angle(ground.conj() @ target))[:, None]).mean(0) + target.mean()
        pose[points] = np.c_[mean.real, mean.imag, others[..., 2].mean(0)]
    return np.asarray(pose @ standing.T, np.float32)


def _dendrogram(fit: Fit, found: Fit, number: int) -> Dendrogram:
    grouping, count = found.grouping, len(fit.model.labels)
    merges, size = grouping.merges, grouping.leaf_count
    groups = cut_tree(merges, count)
    # The tree's groups and the model's patterns are the same sets, numbered differently.
    numbering = np.arange(count)
    if fit.leaves_are != "patterns":
        for leaves, path in zip(grouping.leaves, fit.paths, strict=True):
            numbering[groups[leaves]] = fit.model.hhmm.owner[path]
    patterns = numbering[groups].tolist()
    order = leaves_list(merges) if len(merges) else np.zeros(1, np.intp)
    places, heights, links = np.argsort(order).tolist(), [0.0] * size, []
    for step, (left, right) in enumerate(merges[:, :2].astype(int)):
        top = float(merges[step, 2])
        links.append(
            [
                (places[left], heights[left]),
                (places[left], top),
                (places[right], top),
                (places[right], heights[right]),
            ]
        )
        places.append((places[left] + places[right]) / 2)
        heights.append(top)
        patterns.append(patterns[left] if step < size - count else -1)
    levels = [0.0, *heights[size:], 1.1 * heights[-1]]
    rows = _middles(grouping.leaves[number], size, fit.takes[number].sampling.row_of_each_sample())
    return Dendrogram(
        tuple(rows[leaf] for leaf in order),
        tuple(patterns[leaf] for leaf in order),
        np.array(links).reshape(-1, 4, 2),
        tuple(patterns[size:]),
        (levels[size - count] + levels[size - count + 1]) / 2,
    )


def _trajectory(take: Observed, path: Array, model: PatternModel) -> Trajectory:
    shown = even_sample(len(path), len(take.thinned))
    embedding = model.encoder
    if not isinstance(embedding, Embedding):
        embedding = fit_embedding(take.thinned, model.layout.weights)
    points = embedding.encode(take.thinned)
    return Trajectory(points, take.sampling.row_of_each_sample()[shown], path[shown])
