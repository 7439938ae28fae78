"""The two-level hierarchical HMM: its parameters, its exact flattening, and their estimates from counts."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mocapsum_core.patterns.inference import best_path
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks, silent

PSEUDO_COUNT = 0.1  # spread over a sub-state's moves, so that no new take is impossible
FREE = -1
"""In place of a sample's pattern, where it is not known."""


def _shares(counts: Array, allowed: Array) -> Array:
    """Each row scaled to sum to 1; a row without counts is spread evenly over what is allowed."""
    counts = np.where((counts * allowed).sum(-1, keepdims=True) > 0, counts * allowed, allowed)
    return np.asarray(counts / np.maximum(counts.sum(-1, keepdims=True), np.finfo(float).tiny))


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """How S sub-states follow one another inside and between K patterns."""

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

    @property
    def pattern_count(self) -> int:
        return len(self.start)

    def flattened(self) -> tuple[Array, Array]:
        """The start probabilities (S,) and transition matrix (S, S) of the equivalent plain HMM."""
        leaving = self.exit[:, None] * self.between[np.ix_(self.owner, self.owner)] * self.entry
        return self.start[self.owner] * self.entry, (1 - self.exit)[:, None] * self.within + leaving

    @classmethod
    def from_counts(cls, owner: Array, first: Array, moves: Array) -> "Hierarchy":
        """The most likely parameters, given the counts of first sub-states (S,) and of moves (S, S).

        A pattern never follows itself, so each move is either within a pattern or an exit and an entry.
        """
        members = np.equal.outer(np.arange(owner.max() + 1), owner).astype(float)
        same = members.T @ members
        crossing = moves * (1 - same)
        return cls(
            owner,
            _shares(members @ first, np.ones(len(members))),
            _shares(members * (first + crossing.sum(0)), members).sum(0),
            _shares(moves, same),
            crossing.sum(1) / np.maximum(moves.sum(1), np.finfo(float).tiny),
            _shares(members @ crossing @ members.T, 1 - np.eye(len(members))),
        )


@dataclass(frozen=True, eq=False)
class Gaussians:
    """What each sub-state emits."""

    means: Array
    """(S, D)"""
    covariances: Array
    """(S, D, D)"""

    def log_densities(self, samples: Array, progress: Progress = silent) -> Array:
        """(samples, S)"""
        factors = np.linalg.cholesky(self.covariances)
        whiteners = np.linalg.inv(factors).transpose(0, 2, 1)
        offsets = np.log(np.diagonal(factors, axis1=1, axis2=2) * np.sqrt(2 * np.pi)).sum(1)
        count, dimensions = self.means.shape
        side_by_side = whiteners.transpose(1, 0, 2).reshape(dimensions, -1)
        centres = np.einsum("sd,sde->se", self.means, whiteners)
        densities = np.empty((len(samples), count))
        for rows in blocks(
            len(samples), progress, "Scoring the sub-states", max(200_000 // self.means.size, 1)
        ):
            whitened = (samples[rows] @ side_by_side).reshape(-1, count, dimensions)
            whitened -= centres
            densities[rows] = -0.5 * np.einsum("nsd,nsd->ns", whitened, whitened) - offsets
        return densities


@dataclass(frozen=True, eq=False)
class HHMM:
    """A learned model. It keeps expected counts, from which the probabilities of any grouping follow."""

    owner: Array
    """(S,) the pattern of each sub-state."""
    first: Array
    """(S,) how often a sequence began in each sub-state."""
    moves: Array
    """(S, S) how often each move was made; zero where none was seen."""
    gaussians: Gaussians
    flat: bool = False
    """The paper's rival: every move has its own probability, with no exits or entries."""

    @cached_property
    def hierarchy(self) -> Hierarchy:
        return Hierarchy.from_counts(self.owner, self.first, self.moves)

    def transitions(self, pseudo_count: float = 0.0) -> tuple[Array, Array]:
        """Start probabilities (S,) and the transition matrix (S, S)."""
        extra = pseudo_count / len(self.owner)
        owner = np.zeros_like(self.owner) if self.flat else self.owner
        return Hierarchy.from_counts(owner, self.first + extra, self.moves + extra).flattened()

    def log_emissions(self, samples: Array, known: Array | None = None, progress: Progress = silent) -> Array:
        """(samples, S); where a sample's pattern is `known`, other patterns cannot emit it."""
        densities = self.gaussians.log_densities(samples, progress)
        if known is not None:
            densities[(known[:, None] != self.owner) & (known[:, None] != FREE)] = -np.inf
        return densities

    def best_path(self, log_emissions: Array, switch_cost: float = 0.0, progress: Progress = silent) -> Array:
        """The most probable sub-states, when a change of pattern costs `switch_cost` nats more."""
        start, matrix = self.transitions(PSEUDO_COUNT)
        matrix = matrix * np.where(np.equal.outer(self.owner, self.owner), 1, np.exp(-switch_cost))
        return best_path(start, matrix, log_emissions, progress)

    def with_states(self, states: Array, owner: Array) -> "HHMM":
        """Only these sub-states, in this order and in these patterns."""
        gaussians = Gaussians(self.gaussians.means[states], self.gaussians.covariances[states])
        moves = self.moves[np.ix_(states, states)]
        return replace(self, owner=owner, first=self.first[states], moves=moves, gaussians=gaussians)
