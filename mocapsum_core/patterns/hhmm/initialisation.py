"""Where EM starts: a first sub-state for each sample, and the parameters and prior that those imply."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mocapsum_core.patterns.clustering import by_first_appearance, k_means, split_like
from mocapsum_core.patterns.hhmm.parameters import CovariancePrior, Gaussians, HHMMParameters, quadratic_terms
from mocapsum_core.util.arrays import Array, spread, stretches
from mocapsum_core.util.progress import blocks

FREE = -1
"""In place of a sample's pattern or sub-state, where it is not known."""
SUBSTATES = {"actions": 6, "steps": 3}
SUBSTATES_IN_ALL = 160  # time grows with the square of this
PRIORS = {"isomap": (1.0, 0.001), "actions": (400.0, 0.5), "steps": (400.0, 0.1)}
"""Weight in samples, and ridge. The default's sub-states are broad, to fit another person's way of moving."""


@dataclass(frozen=True, eq=False)
class TrainingSequence:
    """One unbroken stretch to learn from."""

    samples: Array
    """(samples, D)"""
    states: Array
    """(samples,) the first guess at each sample's sub-state."""
    known: Array
    """(samples,) the pattern that each sample must be in, or `FREE`."""


def initial_substates(
    samples: Sequence[Array], patterns: Sequence[Array], level: str, seed: int
) -> tuple[list[Array], Array]:
    """Each take's first sub-states (`FREE` where its pattern is), and their owners.

    An action is divided into its poses by k-means, and a step into its beginning, middle and end.
    """
    every_sample = np.concatenate(samples)
    every_pattern = np.concatenate(patterns)
    elapsed = np.concatenate([_elapsed(each) for each in patterns])
    pattern_count = every_pattern.max() + 1
    count = min(SUBSTATES[level], SUBSTATES_IN_ALL // pattern_count)
    clusters = []
    for pattern in range(pattern_count):
        rows = every_pattern == pattern
        if level == "steps":
            clusters.append(by_first_appearance((elapsed[rows] * count).astype(np.intp)))
        else:
            clusters.append(k_means(every_sample[rows], count, seed)[0])
    return numbered_substates(patterns, clusters)


def numbered_substates(patterns: Sequence[Array], clusters: Sequence[Array]) -> tuple[list[Array], Array]:
    """Each take's sub-states and their owners, given for each pattern the cluster of each of its samples."""
    every_pattern = np.concatenate(patterns)
    states = np.full(len(every_pattern), FREE)
    owner: list[int] = []
    for pattern, own in enumerate(clusters):
        states[every_pattern == pattern] = own + len(owner)
        owner += [pattern] * (own.max() + 1)
    return split_like(states, patterns), np.array(owner)


def _elapsed(patterns: Array) -> Array:
    """How far through its stretch each sample is, from 0 to 1."""
    starts, stops = stretches(patterns)
    rows, stretch = spread(starts, stops)
    return np.asarray((rows + 0.5 - starts[stretch]) / (stops - starts)[stretch])


def training_sequences(
    samples: Sequence[Array], states: Sequence[Array], known: Sequence[Array]
) -> list[TrainingSequence]:
    """The stretches of each take that have sub-states."""
    return [
        TrainingSequence(own_samples[start:stop], own_states[start:stop], own_known[start:stop])
        for own_samples, own_states, own_known in zip(samples, states, known, strict=True)
        for start, stop in zip(*stretches(own_states == FREE), strict=True)
        if own_states[start] != FREE
    ]


def pooled_prior(sequences: Sequence[TrainingSequence], method: str, level: str) -> CovariancePrior:
    """The pooled covariance of samples about their sub-states' means, plus a share of their mean variance."""
    weight, ridge = PRIORS["isomap" if method == "isomap" else level]
    samples = np.concatenate([each.samples for each in sequences])
    states = np.concatenate([each.states for each in sequences])
    sums = np.stack([np.bincount(states, channel) for channel in samples.T], 1)
    means = sums / np.maximum(np.bincount(states), 1)[:, None]
    residuals = samples - means[states]
    pooled = residuals.T @ residuals / len(samples)
    floor = ridge * samples.var(0).mean() + 1e-9
    return CovariancePrior(pooled + floor * np.eye(len(pooled)), weight)


def initial_parameters(
    sequences: Sequence[TrainingSequence], owner: Array, prior: CovariancePrior, flat: bool = False
) -> HHMMParameters:
    """The parameters that the sequences' `states` imply. Only the moves that they make are possible."""
    first = np.zeros(len(owner))
    moves = np.zeros((len(owner), len(owner)))
    statistics = []
    for sequence in sequences:
        first[sequence.states[0]] += 1
        np.add.at(moves, (sequence.states[:-1], sequence.states[1:]), 1)
        for rows in blocks(len(sequence.states)):
            members = np.equal.outer(np.arange(len(owner)), sequence.states[rows])
            statistics.append(members @ quadratic_terms(sequence.samples[rows]))
    return HHMMParameters(owner, first, moves, Gaussians.estimated(np.sum(statistics, 0), prior), flat)


def randomised(
    parameters: HHMMParameters, sequences: Sequence[TrainingSequence], prior: CovariancePrior, seed: int
) -> HHMMParameters:
    """The same structure with every parameter forgotten: the random start of the paper's Table 2."""
    random = np.random.default_rng(seed)
    samples = np.concatenate([each.samples for each in sequences])
    count = len(parameters.owner)
    covariance = np.atleast_2d(np.cov(samples.T, bias=True)) + prior.covariance
    gaussians = Gaussians(random.choice(samples, count), np.tile(covariance, (count, 1, 1)))
    moves = np.where(parameters.moves > 0, random.uniform(0.5, 1, (count, count)), 0)
    return replace(parameters, first=np.ones(count), moves=moves, gaussians=gaussians)
