"""Viterbi decoding of the flattened HHMM, by a subclass of hmmlearn's `BaseHMM`."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from hmmlearn.base import BaseHMM

from mocapsum_core.patterns.hhmm.emissions import (
    UNDERFLOW_GUARD,
    log_emissions,
    piece_length,
    with_bounded_lead,
    within_beam,
)
from mocapsum_core.patterns.hhmm.parameters import SEEN, HHMMParameters
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks, silent
from mocapsum_core.util.threads import one_ahead

LOOK_AHEAD = 300  # samples
BEAM = 3.0  # nats
PSEUDO_COUNT = 0.1  # so that no new take is impossible
ORDER_COST, STRICT_ORDER_COST = 15.0, 120.0
"""Nats for a step out of its order: while figures are told apart, and once the figure is known."""


class Decoder:
    """Finds the most probable sub-states, when a change of pattern costs `switch_cost` nats more.

    Where sub-states are steps, one that was never seen to follow another costs `order_cost` nats more.
    """

    def __init__(
        self, parameters: HHMMParameters, switch_cost: float = 0.0, order_cost: float = ORDER_COST
    ) -> None:
        costs = switch_cost * np.not_equal.outer(parameters.owner, parameters.owner)
        if parameters.cycles:
            sides = parameters.cycles.mirrored
            costs = np.maximum(costs, STRICT_ORDER_COST * np.not_equal.outer(sides, sides))
            costs = costs + order_cost * (parameters.moves < SEEN)
            np.fill_diagonal(costs, 0)
        start, matrix = parameters.flattened(PSEUDO_COUNT)
        self._parameters = parameters
        self._start = start + UNDERFLOW_GUARD
        self._matrix = (matrix + UNDERFLOW_GUARD) * np.exp(-costs)

    def path(
        self,
        views: Sequence[Array] | Array,
        known: Array | None = None,
        progress: Progress = silent,
        penalties: Array | None = None,
    ) -> Array:
        """The sub-state of each sample.

        `views` and `known` are as in `log_emissions`. `penalties` are (samples, K) nats against each pattern,
        from other evidence, which the densities alone cannot then overrule.
        """
        parameters = self._parameters
        owner = parameters.owner
        path = np.empty(len(views[0]), np.intp)
        size = max(piece_length(parameters), 2 * LOOK_AHEAD)

        def densities_of(rows: slice) -> Array:
            own_known = None if known is None else known[rows]
            densities = log_emissions(parameters, [view[rows] for view in views], own_known)
            if penalties is None:
                return densities
            return np.asarray(with_bounded_lead(owner, densities) - penalties[rows, owner])

        # Densities are worked out on another core, a piece ahead of Viterbi.
        edges = [0, *range(size + LOOK_AHEAD, len(path), size), len(path)]
        upcoming = one_ahead(densities_of, [slice(*ends) for ends in pairwise(edges)])
        ahead = nothing = np.empty((0, len(owner)))
        for rows in blocks(len(path), progress, "Labelling the take", size):
            densities = np.concatenate([ahead, next(upcoming, nothing)])
            followed = within_beam(owner, densities, BEAM)
            start = self._start
            if rows.start:
                last = path[rows.start - 1]
                followed |= owner == owner[last]
                start = self._matrix[last]
            states = np.flatnonzero(followed)
            hmm = _GivenDensities(start[states], self._matrix[np.ix_(states, states)])
            path[rows] = states[hmm.predict(densities[:, states])[:size]]
            ahead = densities[size:]
        return path


class _GivenDensities(BaseHMM):  # type: ignore[misc]
    """A plain HMM whose observations `X` are the (samples, states) log densities themselves."""

    def __init__(self, start: Array, matrix: Array) -> None:
        super().__init__(n_components=len(start))
        self.startprob_ = start
        self.transmat_ = matrix

    def _check(self) -> None:
        """Under costs, and with sub-states left out, the probabilities sum to less than 1."""

    def _compute_log_likelihood(self, X: Array) -> Array:
        return X
