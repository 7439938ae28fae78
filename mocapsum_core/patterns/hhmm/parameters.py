"""The HHMM's parameters, their estimates from counts, and their exact flattening into a plain HMM."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mocapsum_core.features.algebra import squared_distances
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import blocks

TINY = np.finfo(float).tiny
SEEN = 0.05  # an expected count below this is a move that never happened
SAMPLES_AT_ONCE = 256  # so that their quadratic terms stay in the processor's cache


def _normalised(counts: Array, allowed: Array) -> Array:
    """Each row scaled to sum to 1; a row without counts is spread evenly over what is allowed."""
    counts = counts * allowed
    counts = np.where(counts.sum(-1, keepdims=True) > 0, counts, allowed)
    return np.asarray(counts / np.maximum(counts.sum(-1, keepdims=True), TINY))


@dataclass(frozen=True, eq=False)
class Transitions:
    """How sub-states follow one another inside and between patterns."""

    owner: Array
    """(S,) the pattern of each sub-state."""
    start: Array
    """(K,) the probability of starting in each pattern."""
    entry: Array
    """(S,) the probability of entering a pattern at this sub-state; sums to 1 in each pattern."""
    within: Array
    """(S, S) the next sub-state, given that the pattern goes on; zero across patterns."""
    exit: Array
    """(S,) the probability of passing to the pattern's exit state."""
    between: Array
    """(K, K) the next pattern after an exit; the diagonal is zero."""

    @classmethod
    def from_counts(cls, owner: Array, first: Array, moves: Array) -> "Transitions":
        """The maximum-likelihood estimate from counts of first sub-states (S,) and of moves (S, S).

        A pattern never follows itself, so each move is either within a pattern or an exit and an entry.
        """
        members = np.equal.outer(np.arange(owner.max() + 1), owner).astype(float)
        same_pattern = members.T @ members
        crossing = moves * (1 - same_pattern)
        return cls(
            owner,
            start=_normalised(members @ first, np.ones(len(members))),
            entry=_normalised(first + crossing.sum(0), members).sum(0),
            within=_normalised(moves, same_pattern),
            exit=crossing.sum(1) / np.maximum(moves.sum(1), TINY),
            between=_normalised(members @ crossing @ members.T, 1 - np.eye(len(members))),
        )

    def flattened(self) -> tuple[Array, Array]:
        """The start probabilities (S,) and transition matrix (S, S) of the equivalent plain HMM."""
        staying = (1 - self.exit)[:, None] * self.within
        leaving = self.exit[:, None] * self.between[np.ix_(self.owner, self.owner)] * self.entry
        return self.start[self.owner] * self.entry, staying + leaving


def term_count(dimensions: int) -> int:
    """Of `quadratic_terms`."""
    return (dimensions + 1) * (dimensions + 2) // 2


def quadratic_terms(samples: Array) -> Array:
    """(samples, terms): 1, each coordinate, and each product of two. They are a Gaussian's statistics."""
    count, dimensions = samples.shape
    terms = np.empty((term_count(dimensions), count))
    terms[0] = 1
    coordinates = terms[1 : 1 + dimensions]
    coordinates[:] = samples.T
    filled = 1 + dimensions
    for first, coordinate in enumerate(coordinates):
        others = coordinates[first:]
        np.multiply(coordinate, others, out=terms[filled : filled + len(others)])
        filled += len(others)
    return terms.T


@dataclass(frozen=True, eq=False)
class Gaussians:
    """What each sub-state emits: `means` (S, D) and `covariances` (S, D, D)."""

    means: Array
    covariances: Array

    @cached_property
    def _coefficients(self) -> Array:
        """(terms, S): a Gaussian's log density is linear in a sample's `quadratic_terms`."""
        precisions = np.linalg.inv(self.covariances)
        linear = np.einsum("sij,sj->si", precisions, self.means)
        log_determinants = np.linalg.slogdet(2 * np.pi * self.covariances)[1]
        constant = -0.5 * (log_determinants + np.einsum("si,si->s", linear, self.means))
        rows, columns = np.triu_indices(self.means.shape[1])
        quadratic = precisions[:, rows, columns] * np.where(rows == columns, -0.5, -1)
        return np.column_stack([constant, linear, quadratic]).T

    def log_densities(self, samples: Array) -> Array:
        """(samples, S)"""
        pieces = blocks(len(samples), size=SAMPLES_AT_ONCE)
        return np.concatenate([quadratic_terms(samples[rows]) @ self._coefficients for rows in pieces])

    @classmethod
    def estimated(cls, statistics: Array, prior: "CovariancePrior") -> "Gaussians":
        """The maximum a posteriori Gaussians, from each one's weighted sum of `quadratic_terms`."""
        dimensions = len(prior.covariance)
        weights, sums, upper = np.split(statistics, [1, 1 + dimensions], axis=1)
        products = np.empty((len(statistics), dimensions, dimensions))
        rows, columns = np.triu_indices(dimensions)
        products[:, rows, columns] = products[:, columns, rows] = upper
        means = sums / np.maximum(weights, TINY)
        scatter = products - weights[:, :, None] * (means[:, :, None] * means[:, None, :])
        return cls(means, (scatter + prior.weight * prior.covariance) / (weights[:, :, None] + prior.weight))


class SphericalGaussians(Gaussians):
    """With one variance for every sub-state and direction, so that a density needs only a distance."""

    def __init__(self, means: Array, variance: float) -> None:
        super().__init__(means, np.tile(variance * np.eye(means.shape[1]), (len(means), 1, 1)))

    def log_densities(self, samples: Array) -> Array:
        """(samples, S), up to a constant."""
        return np.asarray(-0.5 * squared_distances(samples, self.means) / self.covariances[0, 0, 0])


@dataclass(frozen=True, eq=False)
class CovariancePrior:
    """Every sub-state's covariance is shrunk towards `covariance`, as if by `weight` more samples."""

    covariance: Array
    weight: float

    def log_density(self, gaussians: Gaussians) -> float:
        """Up to a constant."""
        traces = np.linalg.solve(gaussians.covariances, self.covariance[None]).trace(axis1=1, axis2=2)
        log_determinants = np.linalg.slogdet(gaussians.covariances)[1]
        return float(-0.5 * self.weight * (log_determinants + traces).sum())


@dataclass(frozen=True, eq=False)
class Cycles:
    """Where each sub-state stands in its figure, if sub-states are steps that follow in order."""

    steps: Array
    """(S,) from 0 in each pattern."""
    mirrored: Array
    """(S,) whether it is that step to the other side."""


@dataclass(frozen=True, eq=False)
class HHMMParameters:
    """A learned HHMM. It keeps expected counts, from which the probabilities of any grouping follow."""

    owner: Array
    """(S,) the pattern of each sub-state."""
    first: Array
    """(S,) how often a sequence began in each sub-state."""
    moves: Array
    """(S, S) how often each move was made; zero where none was seen."""
    gaussians: Gaussians
    flat: bool = False
    """The paper's rival: every move has its own probability, with no exits or entries."""
    cycles: Cycles | None = None

    def flattened(self, pseudo_count: float = 0.0) -> tuple[Array, Array]:
        """Start probabilities (S,) and transition matrix (S, S), with `pseudo_count` spread over each row."""
        extra = pseudo_count / len(self.owner)
        owner = np.zeros_like(self.owner) if self.flat else self.owner
        return Transitions.from_counts(owner, self.first + extra, self.moves + extra).flattened()

    def with_states(self, states: Array, owner: Array) -> "HHMMParameters":
        """Only these sub-states, in this order and in these patterns."""
        gaussians = Gaussians(self.gaussians.means[states], self.gaussians.covariances[states])
        moves = self.moves[np.ix_(states, states)]
        cycles = self.cycles and Cycles(self.cycles.steps[states], self.cycles.mirrored[states])
        return HHMMParameters(owner, self.first[states], moves, gaussians, self.flat, cycles)
