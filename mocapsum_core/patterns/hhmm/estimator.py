"""Baum-Welch learning of the flattened HHMM, by a subclass of hmmlearn's `BaseHMM`.

The methods with an underscore are the hooks that hmmlearn's tutorial tells a subclass to override.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from hmmlearn.base import BaseHMM, ConvergenceMonitor

from mocapsum_core.patterns.hhmm.emissions import UNDERFLOW_GUARD, log_emissions, piece_length, within_beam
from mocapsum_core.patterns.hhmm.initialisation import FREE, TrainingSequence
from mocapsum_core.patterns.hhmm.parameters import (
    CovariancePrior,
    Gaussians,
    HHMMParameters,
    quadratic_terms,
    term_count,
)
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks, silent

MOST_ROUNDS = 12
TOLERANCE = 2e-3  # nats a sample
WORK_BUDGET = 4e9  # multiplications in all rounds; long takes need few rounds and get few
BEAM = 20.0  # nats
NEGLIGIBLE = 1e-100


def observations(samples: Array, known: Array | None = None, begins: bool = True) -> Array:
    """hmmlearn's table `X` for one piece of a sequence.

    Column 0 is 1 where the sequence `begins`, and column 1 is the `known` pattern or `FREE`. Then come the
    (samples, D) themselves.
    """
    notes = np.zeros((len(samples), 2))
    notes[0, 0] = begins
    notes[:, 1] = FREE if known is None else known
    return np.hstack([notes, samples])


class _PosteriorMonitor(ConvergenceMonitor):  # type: ignore[misc]
    """Follows what EM with a prior raises: the log posterior, here for each sample."""

    samples = 1
    omitted = 0.0
    """What this round's log likelihood leaves out: the prior, and the scale of the emissions."""

    def report(self, log_prob: float) -> None:
        super().report((log_prob + self.omitted) / self.samples)
        self.omitted = 0.0


class HHMM(BaseHMM):  # type: ignore[misc]
    """The plain HMM to which `parameters` flatten, with an M-step that keeps it hierarchical.

    `X` comes from `observations`. A piece that does not begin its sequence starts by `startprob_`, which is
    uniform, and one that does starts by the HHMM's own start probabilities as well.
    """

    def __init__(self, parameters: HHMMParameters) -> None:
        super().__init__(n_components=len(parameters.owner))
        self.parameters = parameters
        self._flatten()

    def learn(
        self,
        sequences: Sequence[TrainingSequence],
        prior: CovariancePrior,
        progress: Progress = silent,
    ) -> HHMMParameters:
        """Run EM from the present parameters, and return the new ones."""
        pieces = []
        for sequence in sequences:
            for move_rows in blocks(max(len(sequence.samples) - 1, 1), size=piece_length(self.parameters)):
                # Pieces share their end samples, so that no move is lost between them.
                rows = slice(move_rows.start, move_rows.stop + 1)
                pieces.append(observations(sequence.samples[rows], sequence.known[rows], rows.start == 0))
        lengths = [len(piece) for piece in pieces]
        # The forward pass, the backward pass and the count of moves each visit every pair of states.
        work = sum(lengths) * self.n_components * (3 * self.n_components + prior.covariance.size)
        self.n_iter = int(np.clip(WORK_BUDGET / work, 1, MOST_ROUNDS))
        self.monitor_ = _PosteriorMonitor(TOLERANCE, self.n_iter, verbose=False)
        self.monitor_.samples = sum(lengths)
        self.implementation = "scaling"  # about seven times as fast as with logarithms
        self.prior = prior
        self.progress = progress
        self.fit(np.concatenate(pieces), lengths)
        return self.parameters

    def _flatten(self) -> None:
        """Set the plain HMM's probabilities from `parameters`."""
        start, self.flattened_ = self.parameters.flattened()
        self.log_start_ = np.log(start + UNDERFLOW_GUARD)
        self._follow(np.arange(self.n_components))

    def _follow(self, states: Array) -> None:
        """Let hmmlearn's passes run over only these sub-states."""
        self.followed_ = states
        self.startprob_ = np.full(len(states), 1 / self.n_components)
        self.transmat_ = self.flattened_[np.ix_(states, states)] + UNDERFLOW_GUARD

    def _init(self, X: Array, lengths: Sequence[int] | None = None) -> None:
        """EM starts from the given parameters."""

    def _check(self) -> None:
        """The parameters are valid as built."""

    def _compute_log_likelihood(self, X: Array) -> Array:
        densities = log_emissions(self.parameters, [X[:, 2:]], known=X[:, 1])
        densities[X[:, 0] == 1] += self.log_start_
        return densities

    def _compute_likelihood(self, X: Array) -> Array:
        """Of the sub-states within the beam, which hmmlearn's passes over this piece then follow.

        It is relative to each sample's best sub-state, since densities in many dimensions underflow.
        """
        densities = self._compute_log_likelihood(X)
        self._follow(np.flatnonzero(within_beam(self.parameters.owner, densities, BEAM)))
        peaks = densities.max(1, keepdims=True)
        self.monitor_.omitted += peaks.sum()
        return _without_denormals(np.exp(densities[:, self.followed_] - peaks))

    def _initialize_sufficient_statistics(self) -> dict[str, Any]:
        stats: dict[str, Any] = super()._initialize_sufficient_statistics()
        stats["first"] = np.zeros(self.n_components)
        stats["gaussians"] = np.zeros((self.n_components, term_count(len(self.prior.covariance))))
        stats["samples"] = 0
        return stats

    def _accumulate_sufficient_statistics(
        self,
        stats: dict[str, Any],
        X: Array,
        lattice: Array,
        posteriors: Array,
        fwdlattice: Array,
        bwdlattice: Array,
    ) -> None:
        round_done = stats["samples"] / self.monitor_.samples
        self.progress((self.monitor_.iter + round_done) / self.n_iter, "Learning the model")
        states = self.followed_
        # The expected moves, as one matrix product of the scaled messages: far quicker than the base class.
        moves = self.transmat_ * (fwdlattice[:-1].T @ (lattice[1:] * bwdlattice[1:]))
        stats["trans"][np.ix_(states, states)] += moves
        stats["first"][states] += X[:, 0] @ posteriors
        stats["gaussians"][states] += _without_denormals(posteriors).T @ quadratic_terms(X[:, 2:])
        stats["samples"] += len(X)

    def _do_mstep(self, stats: dict[str, Any]) -> None:
        """Re-estimate the entries, exits and transitions of both levels, and flatten them again."""
        self.monitor_.omitted += self.prior.log_density(self.parameters.gaussians)
        self.parameters = replace(
            self.parameters,
            first=stats["first"],
            moves=np.where(self.flattened_ > 0, stats["trans"], 0),
            gaussians=Gaussians.estimated(stats["gaussians"], self.prior),
        )
        self._flatten()


def _without_denormals(probabilities: Array) -> Array:
    """Arithmetic on numbers near the smallest float is many times slower, and they count for nothing."""
    return np.where(probabilities < NEGLIGIBLE, 0, probabilities)
