"""Forward-backward and Viterbi on a flat transition matrix, by hmmlearn's compiled routines.

They hold the GIL, so they get a short piece at a time. They are called directly because hmmlearn's
estimators can neither resume from a message nor be imported without scikit-learn.
"""

from dataclasses import dataclass

import numpy as np
from hmmlearn import _hmmc

from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks, portion, silent

PIECE_WORK = 6_000_000  # samples times squared states in one call: about 15 ms
UNDERFLOW_GUARD = 1e-40


@dataclass(frozen=True)
class Posterior:
    log_likelihood: float
    states: Array
    """(samples, states): the probability of each state at each sample."""
    moves: Array
    """(states, states): the expected count of each transition."""


def _piece_length(states: int) -> int:
    return int(np.clip(PIECE_WORK // states**2, 150, 20_000))


def _filter(start: Array, matrix: Array, likelihoods: Array, progress: Progress) -> tuple[float, Array]:
    total, messages, step = 0.0, np.zeros(likelihoods.shape), _piece_length(len(start))
    for rows in blocks(len(likelihoods), progress, "Learning the model", step):
        # The cost is quadratic in the states, and known patterns rule most of them out of any one piece.
        possible = np.flatnonzero(likelihoods[rows].any(0))
        log_likelihood, forward, _ = _hmmc.forward_scaling(
            start[possible], matrix[np.ix_(possible, possible)], likelihoods[rows].take(possible, 1)
        )
        messages[rows, possible] = forward
        total += log_likelihood
        start = messages[rows][-1] @ matrix
    return total, messages


def posterior(start: Array, matrix: Array, log_emissions: Array, progress: Progress = silent) -> Posterior:
    """Exact smoothing of one sequence, given its (samples, states) log emission densities."""
    start, matrix = start + UNDERFLOW_GUARD, matrix + UNDERFLOW_GUARD
    peaks = log_emissions.max(1, keepdims=True)
    likelihoods = np.exp(log_emissions - peaks)
    total, forward = _filter(start, matrix, likelihoods, portion(progress, 0, 0.5))
    # The backward pass is a forward pass through reversed time; each message includes its own emission.
    reverse = np.ascontiguousarray(matrix.T)
    backward = _filter(np.ones_like(start), reverse, likelihoods[::-1], portion(progress, 0.5, 1))[1][::-1]
    states = np.vstack([start, forward[:-1] @ matrix]) * backward
    sums = states.sum(1, keepdims=True)
    moves = matrix * (forward[:-1].T @ (backward[1:] / sums[1:]))
    return Posterior(total + float(peaks.sum()), states / sums, moves)


def best_path(start: Array, matrix: Array, log_emissions: Array, progress: Progress = silent) -> Array:
    """The most probable state of each sample.

    A long sequence is decoded in pieces, of which the last half is only looked ahead into.
    """
    path, step = np.empty(len(log_emissions), np.intp), _piece_length(len(start))
    for rows in blocks(len(path), progress, "Labelling the take", step):
        _, piece = _hmmc.viterbi(
            start, matrix, np.ascontiguousarray(log_emissions[rows.start : rows.stop + step])
        )
        path[rows] = piece[:step]
        start = matrix[piece[:step][-1]]
    return path
