"""Expectation-maximisation for the hierarchical HMM."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mocapsum_core.patterns.hhmm import FREE, HHMM, Gaussians
from mocapsum_core.patterns.inference import posterior
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks, in_turn, portion, portions, silent

MOST_ROUNDS = 12
WORK_BUDGET = 4e9  # multiplications in all rounds; long takes need few rounds and get few
CONVERGED = 2e-3  # nats a sample
LONGEST_EXAMPLE = 20_000


@dataclass(frozen=True, eq=False)
class Example:
    """One unbroken stretch to learn from."""

    samples: Array
    """(samples, D)"""
    states: Array
    """(samples,) the first guess at each sample's sub-state."""
    known: Array
    """(samples,) the pattern that each sample must be in, or `FREE`."""


@dataclass(frozen=True, eq=False)
class Prior:
    """Every sub-state's covariance is pulled towards `covariance`, as if by `weight` more samples."""

    covariance: Array
    weight: float

    def log_density(self, gaussians: Gaussians) -> float:
        """Up to a constant."""
        spreads = np.linalg.solve(gaussians.covariances, self.covariance[None]).trace(axis1=1, axis2=2)
        return float(-0.5 * self.weight * (np.linalg.slogdet(gaussians.covariances)[1] + spreads).sum())


class _Tally:
    """The sufficient statistics of all examples."""

    def __init__(self, states: int, dimensions: int) -> None:
        self.first, self.moves = np.zeros(states), np.zeros((states, states))
        self.weights = np.zeros(states)
        self.sums = np.zeros((states, dimensions))
        self.products = np.zeros((states, dimensions, dimensions))

    def add(self, state: int, samples: Array, weights: Array) -> None:
        weighted = samples * weights[:, None]
        self.weights[state] += weights.sum()
        self.sums[state] += weighted.sum(0)
        self.products[state] += weighted.T @ samples

    def model(self, owner: Array, prior: Prior, flat: bool) -> HHMM:
        means = self.sums / np.maximum(self.weights, 1e-12)[:, None]
        scatter = self.products - self.sums[:, :, None] * means[:, None, :]
        scatter = (scatter + scatter.transpose(0, 2, 1)) / 2
        covariances = (scatter + prior.weight * prior.covariance) / (self.weights + prior.weight)[
            :, None, None
        ]
        return HHMM(owner, self.first, self.moves, Gaussians(means, covariances), flat)


def first_guess(examples: Sequence[Example], owner: Array, prior: Prior, flat: bool = False) -> HHMM:
    """The model that the examples' `states` imply. Only the moves that they make are possible in it."""
    tally = _Tally(len(owner), len(prior.covariance))
    for example in examples:
        tally.first[example.states[0]] += 1
        np.add.at(tally.moves, (example.states[:-1], example.states[1:]), 1)
        for state in np.unique(example.states):
            samples = example.samples[example.states == state]
            tally.add(state, samples, np.ones(len(samples)))
    return tally.model(owner, prior, flat)


def at_random(model: HHMM, examples: Sequence[Example], prior: Prior, random: np.random.Generator) -> HHMM:
    """The same structure, with every parameter forgotten."""
    samples = np.concatenate([example.samples for example in examples])
    count = len(model.owner)
    spread = np.atleast_2d(np.cov(samples.T, bias=True)) + prior.covariance
    gaussians = Gaussians(random.choice(samples, count), np.tile(spread, (count, 1, 1)))
    moves = (model.moves > 0) * random.uniform(0.5, 1, (count, count))
    return replace(model, first=np.ones(count), moves=moves, gaussians=gaussians)


def improve(
    model: HHMM, examples: Sequence[Example], prior: Prior, progress: Progress = silent
) -> tuple[HHMM, float]:
    """One round of EM: the next model, and the log likelihood plus log prior of the given one."""
    tally = _Tally(*model.gaussians.means.shape)
    objective = prior.log_density(model.gaussians)
    start, matrix = model.transitions()
    for example, part in in_turn(examples, progress):
        emissions = model.log_emissions(example.samples, example.known, portion(part, 0, 0.4))
        found = posterior(start, matrix, emissions, portion(part, 0.4, 0.9))
        objective += found.log_likelihood
        tally.first += found.states[0]
        tally.moves += found.moves
        for state, weights in enumerate(np.ascontiguousarray(found.states.T)):
            part(0.9 + 0.1 * state / len(start), "Learning the model")
            rows = np.flatnonzero(weights > 1e-12)
            tally.add(state, example.samples[rows], weights[rows])
    tally.moves *= matrix > 0
    return tally.model(model.owner, prior, model.flat), objective


def _shortened(examples: Sequence[Example]) -> Iterator[Example]:
    for example in examples:
        for rows in blocks(len(example.samples), size=LONGEST_EXAMPLE):
            yield Example(example.samples[rows], example.states[rows], example.known[rows])


def learn(
    examples: Sequence[Example],
    owner: Array,
    prior: Prior,
    variant: str,
    seed: int,
    progress: Progress = silent,
) -> HHMM:
    """Start from the examples' `states`, or as the `variant` of the paper's Table 2 says, and run EM."""
    examples = list(_shortened(examples))
    model = first_guess(examples, owner, prior, flat=variant == "flat")
    if variant == "random-start":
        model = at_random(model, examples, prior, np.random.default_rng(seed))
        examples = [replace(example, known=np.full_like(example.known, FREE)) for example in examples]
    length = sum(len(example.samples) for example in examples)
    work = length * len(owner) * (len(owner) + prior.covariance.size)
    rounds, last = int(np.clip(WORK_BUDGET / work, 1, MOST_ROUNDS)), -np.inf
    for part in portions(progress, rounds):
        model, objective = improve(model, examples, prior, part)
        if objective - last < CONVERGED * length:
            break
        last = objective
    return model
