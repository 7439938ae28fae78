"""Baum-Welch learning and Viterbi decoding of the flattened HHMM, by a subclass of hmmlearn's `BaseHMM`.

The methods with an underscore are the hooks that hmmlearn's tutorial tells a subclass to override.
Its compiled loops cannot be interrupted, so they are given a long take piece by piece.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from hmmlearn.base import BaseHMM, ConvergenceMonitor

from mocapsum_core.patterns.hhmm.initialisation import FREE, TrainingSequence
from mocapsum_core.patterns.hhmm.parameters import (
    SEEN,
    CovariancePrior,
    Gaussians,
    HHMMParameters,
    quadratic_terms,
)
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import BLOCK_FRAMES, Progress, blocks, silent

MOST_ROUNDS = 12
TOLERANCE = 2e-3  # nats a sample
WORK_BUDGET = 4e9  # multiplications in all rounds; long takes need few rounds and get few
PIECE_WORK = 6_000_000  # samples times squared states in one piece: about 15 ms
LOOK_AHEAD = 300  # samples
PSEUDO_COUNT = 0.1  # added when decoding, so that no new take is impossible
UNDERFLOW_GUARD = 1e-40
NEGLIGIBLE = 1e-100
ORDER_COST, STRICT_ORDER_COST = 15.0, 120.0
"""Nats for a step out of its order: while figures are told apart, and once the figure is known."""
MIRROR_COST = 0.5  # nats a sample, so that labels which differ only in their side stay apart


def observations(views: Sequence[Array], known: Array | None = None, begins: bool = True) -> Array:
    """hmmlearn's table `X` for one piece of a sequence.

    Column 0 is 1 where the sequence `begins`, and column 1 is the `known` pattern or `FREE`. Then come the
    `views`: the (samples, D) themselves and, optionally, their mirror image.
    """
    notes = np.zeros((len(views[0]), 2))
    notes[0, 0] = begins
    notes[:, 1] = FREE if known is None else known
    return np.hstack([notes, *views])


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

    def __init__(self, parameters: HHMMParameters, pseudo_count: float = 0.0) -> None:
        super().__init__(n_components=len(parameters.owner))
        self.parameters = parameters
        self.pseudo_count = pseudo_count
        self.startprob_ = np.full(self.n_components, 1 / self.n_components)
        self.flatten()

    def learn(
        self,
        sequences: Sequence[TrainingSequence],
        prior: CovariancePrior,
        progress: Progress = silent,
    ) -> HHMMParameters:
        """Run EM from the present parameters, and return the new ones."""
        pieces = []
        for sequence in sequences:
            for move_rows in blocks(max(len(sequence.samples) - 1, 1), size=_piece_length(self.parameters)):
                # Pieces share their end samples, so that no move is lost between them.
                rows = slice(move_rows.start, move_rows.stop + 1)
                pieces.append(observations([sequence.samples[rows]], sequence.known[rows], rows.start == 0))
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

    def flatten(self) -> None:
        """Set the plain HMM's probabilities from `parameters`."""
        start, matrix = self.parameters.flattened(self.pseudo_count)
        self.possible_moves_ = matrix > 0
        self.log_start_ = np.log(start + UNDERFLOW_GUARD)
        self.transmat_ = matrix + UNDERFLOW_GUARD

    def _init(self, X: Array, lengths: Sequence[int] | None = None) -> None:
        """EM starts from the given parameters."""

    def _check(self) -> None:
        """The parameters are valid as built, though under a switch cost a row sums to less than 1."""

    def _compute_log_likelihood(self, X: Array) -> Array:
        gaussians = self.parameters.gaussians
        dimensions = gaussians.means.shape[1]
        begins, known, samples, mirrored = np.split(X, [1, 2, 2 + dimensions], axis=1)
        densities = gaussians.log_densities(samples)
        if mirrored.size:
            densities = np.maximum(densities, gaussians.log_densities(mirrored) - MIRROR_COST)
        densities[begins[:, 0] == 1] += self.log_start_
        densities[(known != FREE) & (known != self.parameters.owner)] = -np.inf
        return densities

    def _compute_likelihood(self, X: Array) -> Array:
        """Relative to each sample's best sub-state, since densities in many dimensions underflow."""
        densities = self._compute_log_likelihood(X)
        peaks = densities.max(1, keepdims=True)
        self.monitor_.omitted += peaks.sum()
        return _without_denormals(np.exp(densities - peaks))

    def _initialize_sufficient_statistics(self) -> dict[str, Any]:
        stats: dict[str, Any] = super()._initialize_sufficient_statistics()
        stats["first"] = np.zeros(self.n_components)
        stats["gaussians"] = 0.0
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
        # The expected moves, as one matrix product of the scaled messages: far quicker than the base class.
        stats["trans"] += self.transmat_ * (fwdlattice[:-1].T @ (lattice[1:] * bwdlattice[1:]))
        stats["first"] += X[:, 0] @ posteriors
        stats["gaussians"] += _without_denormals(posteriors).T @ quadratic_terms(X[:, 2:])
        stats["samples"] += len(X)

    def _do_mstep(self, stats: dict[str, Any]) -> None:
        """Re-estimate the entries, exits and transitions of both levels, and flatten them again."""
        self.monitor_.omitted += self.prior.log_density(self.parameters.gaussians)
        self.parameters = replace(
            self.parameters,
            first=stats["first"],
            moves=np.where(self.possible_moves_, stats["trans"], 0),
            gaussians=Gaussians.estimated(stats["gaussians"], self.prior),
        )
        self.flatten()


def viterbi(
    parameters: HHMMParameters,
    views: Sequence[Array] | Array,
    known: Array | None = None,
    switch_cost: float = 0.0,
    progress: Progress = silent,
    order_cost: float = ORDER_COST,
) -> Array:
    """The most probable sub-state of each sample, when a change of pattern costs `switch_cost` nats more.

    Where sub-states are steps, one that was never seen to follow another costs `order_cost` nats more.
    """
    hhmm = HHMM(parameters, PSEUDO_COUNT)
    costs = switch_cost * np.not_equal.outer(parameters.owner, parameters.owner)
    if parameters.cycles:
        sides = parameters.cycles.mirrored
        costs = np.maximum(costs, STRICT_ORDER_COST * np.not_equal.outer(sides, sides))
        costs = costs + order_cost * (parameters.moves < SEEN)
        np.fill_diagonal(costs, 0)
    hhmm.transmat_ *= np.exp(-costs)
    path = np.empty(len(views[0]), np.intp)
    for rows in blocks(len(path), progress, "Labelling the take", _piece_length(parameters)):
        seen = slice(rows.start, rows.stop + LOOK_AHEAD)
        own_known = None if known is None else known[seen]
        piece = observations([view[seen] for view in views], own_known, begins=rows.start == 0)
        path[rows] = hhmm.predict(piece)[: rows.stop - rows.start]
        hhmm.startprob_ = hhmm.transmat_[path[rows.stop - 1]]
    return path


def in_best_view(parameters: HHMMParameters, views: Array, path: Array) -> Array:
    """Each of (views, samples, D) in the view that its sub-state on the `path` prefers."""
    if len(views) == 1:
        return np.asarray(views[0])
    plain, mirrored = (parameters.gaussians.log_densities(view)[np.arange(len(path)), path] for view in views)
    return np.asarray(np.where((plain >= mirrored - MIRROR_COST)[:, None], views[0], views[1]))


def _without_denormals(probabilities: Array) -> Array:
    """Arithmetic on numbers near the smallest float is many times slower, and they count for nothing."""
    return np.where(probabilities < NEGLIGIBLE, 0, probabilities)


def _piece_length(parameters: HHMMParameters) -> int:
    return int(np.clip(PIECE_WORK // len(parameters.owner) ** 2, LOOK_AHEAD, BLOCK_FRAMES))
