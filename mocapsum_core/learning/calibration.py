"""Platt scaling: from a suggestion's evidence to the chance that it is right."""

from dataclasses import dataclass

import numpy as np

from mocapsum_core.learning.familiarity import credence
from mocapsum_core.learning.lessons import Kind
from mocapsum_core.learning.predictor import Candidates
from mocapsum_core.util.arrays import Array

PRIOR = {"marks": (0.0, 0.5, 0.4, -5.0), "segments": (0.0, 0.7, -0.7, -5.0)}
"""The intercept, and the weights of the decoder's evidence and of strangeness, before anything was tried."""
PRIOR_SIGMAS = (1.0, 0.3, 0.5, 2.0)
LABEL_SIGMA = 0.5
"""Of each label's own intercept."""
WEIGHT_OF_A_TAKE = 4.0
"""A label's suggestions in one take are right or wrong together, so they count as no more than this many."""


@dataclass(frozen=True, eq=False)
class Calibration:
    weights: Array
    """(4 + K,): as in `PRIOR`, and then each category's intercept."""

    def confidences(self, candidates: Candidates) -> Array:
        """(N,) from 0 to 1."""
        log_odds = _design(candidates, len(self.weights)) @ self.weights
        return np.asarray(_logistic(log_odds) * credence(candidates.strangeness))


def fit_calibration(
    kind: Kind, count: int, candidates: Candidates, right: Array, takes: Array
) -> Calibration:
    """Bayesian logistic regression on suggestions from left-out takes. With few, it stays near `PRIOR`.

    `right` flags each of the `candidates`, `takes` numbers its take, and `count` is that of the categories.
    """
    # Applying a model does without SciPy's import.
    from scipy.optimize import minimize

    prior = np.r_[PRIOR[kind], np.zeros(count)]
    precision = np.r_[PRIOR_SIGMAS, np.full(count, LABEL_SIGMA)] ** -2.0
    design = _design(candidates, len(prior))
    _, groups, sizes = np.unique(
        takes * count + candidates.events.categories, return_inverse=True, return_counts=True
    )
    importance = np.minimum(WEIGHT_OF_A_TAKE / sizes, 1)[groups] * credence(candidates.strangeness)

    def cost(weights: Array) -> tuple[float, Array]:
        log_odds = design @ weights
        misfit = importance @ (np.logaddexp(0, log_odds) - right * log_odds)
        pull = precision * (weights - prior)
        gradient = design.T @ (importance * (_logistic(log_odds) - right))
        return misfit + pull @ (weights - prior) / 2, gradient + pull

    return Calibration(minimize(cost, prior, jac=True).x)


def _design(candidates: Candidates, width: int) -> Array:
    count = width - len(PRIOR_SIGMAS)
    labels = np.eye(count)[candidates.events.categories]
    return np.column_stack([np.ones(len(labels)), candidates.evidence, candidates.strangeness, labels])


def _logistic(log_odds: Array) -> Array:
    return np.asarray(np.exp(-np.logaddexp(0, -log_odds)))
