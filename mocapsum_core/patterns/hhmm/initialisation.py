"""Where EM starts: a first sub-state for each sample, and the parameters and prior that those imply."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mocapsum_core.patterns.clustering import by_first_appearance, cluster_means, split_like
from mocapsum_core.patterns.hhmm.parameters import (
    SAMPLES_AT_ONCE,
    CovariancePrior,
    Gaussians,
    HHMMParameters,
    quadratic_terms,
    term_count,
)
from mocapsum_core.util.arrays import Array, spread, stretches
from mocapsum_core.util.progress import blocks

FREE = -1
"""In place of a sample's pattern or sub-state, where it is not known."""
PRIORS = {"isomap": (1.0, 0.001), "actions": (50.0, 0.02), "steps": (400.0, 0.1)}
"""Weight in samples, and ridge."""
OWN_SHARE, BROAD_RIDGE = 0.25, 0.25
"""For other takes, a covariance keeps only this share of itself, and has this ridge."""


@dataclass(frozen=True, eq=False)
class TrainingSequence:
    """One unbroken stretch to learn from."""

    samples: Array
    """(samples, D)"""
    states: Array
    """(samples,) the first guess at each sample's sub-state."""
    known: Array
    """(samples,) the pattern that each sample must be in, or `FREE`."""


def thirds_of_stretches(patterns: Sequence[Array]) -> tuple[list[Array], Array]:
    """Each take's first sub-states and their owners: a labelled step has a beginning, middle and end."""
    every_pattern = np.concatenate(patterns)
    thirds = (3 * np.concatenate([_elapsed(each) for each in patterns])).astype(np.intp)
    clusters = [by_first_appearance(thirds[every_pattern == each]) for each in range(every_pattern.max() + 1)]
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
    residuals = samples - cluster_means(samples, states)[states]
    pooled = residuals.T @ residuals / len(samples)
    floor = ridge * samples.var(0).mean() + 1e-9
    return CovariancePrior(pooled + floor * np.eye(len(pooled)), weight)


def broadened(parameters: HHMMParameters, prior: CovariancePrior, samples: Array) -> HHMMParameters:
    """With sub-states that are wide enough for another person's way of doing the figures."""
    ridge = BROAD_RIDGE * samples.var(0).mean() * np.eye(samples.shape[1])
    covariances = OWN_SHARE * parameters.gaussians.covariances + (1 - OWN_SHARE) * prior.covariance + ridge
    # The predictive variance: a step that was seen once must not win moments merely by having seen them.
    visits = parameters.first + parameters.moves.sum(0) - parameters.moves.diagonal()
    covariances *= (1 + 1 / np.maximum(visits, 1))[:, None, None]
    return replace(parameters, gaussians=Gaussians(parameters.gaussians.means, covariances))


def initial_parameters(
    sequences: Sequence[TrainingSequence], owner: Array, prior: CovariancePrior, flat: bool = False
) -> HHMMParameters:
    """The parameters that the sequences' `states` imply. Only the moves that they make are possible."""
    statistics = np.zeros((len(owner), term_count(len(prior.covariance))))
    for sequence in sequences:
        for rows in blocks(len(sequence.states), size=SAMPLES_AT_ONCE):
            states = np.unique(sequence.states[rows])
            members = np.equal.outer(states, sequence.states[rows])
            statistics[states] += members @ quadratic_terms(sequence.samples[rows])
    first, moves = counted_moves([sequence.states for sequence in sequences], len(owner))
    return HHMMParameters(owner, first, moves, Gaussians.estimated(statistics, prior), flat)


def counted_moves(paths: Sequence[Array], states: int) -> tuple[Array, Array]:
    """How often the paths begin in each sub-state, (S,), and make each move, (S, S)."""
    first = np.zeros(states)
    moves = np.zeros((states, states))
    for path in paths:
        first[path[0]] += 1
        np.add.at(moves, (path[:-1], path[1:]), 1)
    return first, moves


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
