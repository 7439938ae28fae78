"""Platt scaling: from a suggestion's evidence to the chance that it is right."""

from dataclasses import dataclass

import numpy as np

from mocapsum_core.learning.familiarity import credence
from mocapsum_core.learning.predictor import Candidates
from mocapsum_core.learning.verification import CERTAIN
from mocapsum_core.project.model import Kind
from mocapsum_core.util.arrays import Array

PRIOR = {"marks": (0.2, 0.5, 0.4, -5.0, 0.15), "segments": (0.0, 0.7, -0.7, -5.0, 0.0)}
"""The intercept, and the weights of the decoder's evidence, strangeness and likeness, before any trial."""
PRIOR_SIGMAS = (1.0, 0.3, 0.5, 2.0, 0.1)
LABEL_SIGMA = 0.5
"""Of each label's own intercept."""
WEIGHT_OF_A_TAKE = 4.0
"""A label's suggestions in one take are right or wrong together, so they count as no more than this many."""
BELOW_USUAL = 4.5
"""A label is refused where its likeness is this far below that of the usual right suggestion."""
USUAL_UNTRIED = 3.5
"""The likeness to expect in another take, where the model was tried in none."""


@dataclass(frozen=True, eq=False)
class Calibration:
    weights: Array
    """(5 + K,): as in `PRIOR`, and then each category's intercept."""
    least_likeness: float

    def confidences(self, candidates: Candidates) -> Array:
        """(N,) from 0 to 1."""
        log_odds = _design(candidates, len(self.weights)) @ self.weights
        return np.asarray(_logistic(log_odds) * _recognised(candidates, self.least_likeness))


def fit_calibration(
    kind: Kind, count: int, candidates: Candidates, right: Array, takes: Array, is_new_take: Array
) -> Calibration:
    """Bayesian logistic regression on suggestions from left-out takes. With few, it stays near `PRIOR`.

    There are `count` categories. For each of the `candidates`, `takes` numbers its take, `right` says whether
    it was, and `is_new_take` whether all of that take was left out.
    """
    # Applying a model does without SciPy's import.
    from scipy.optimize import minimize

    elsewhere = candidates.likeness[right & is_new_take]
    least_likeness = (float(np.median(elsewhere)) if len(elsewhere) else USUAL_UNTRIED) - BELOW_USUAL
    prior = np.r_[PRIOR[kind], np.zeros(count)]
    precision = np.r_[PRIOR_SIGMAS, np.full(count, LABEL_SIGMA)] ** -2.0
    design = _design(candidates, len(prior))
    _, groups, sizes = np.unique(
        takes * count + candidates.events.categories, return_inverse=True, return_counts=True
    )
    importance = np.minimum(WEIGHT_OF_A_TAKE / sizes, 1)[groups] * _recognised(candidates, least_likeness)

    def cost(weights: Array) -> tuple[float, Array]:
        log_odds = design @ weights
        misfit = importance @ (np.logaddexp(0, log_odds) - right * log_odds)
        pull = precision * (weights - prior)
        gradient = design.T @ (importance * (_logistic(log_odds) - right))
        return misfit + pull @ (weights - prior) / 2, gradient + pull

    return Calibration(minimize(cost, prior, jac=True).x, least_likeness)


def _recognised(candidates: Candidates, least_likeness: float) -> Array:
    """(N,) the chance that the movement is one that was taught. The lessons hold no others to fit it on."""
    return np.asarray(
        credence(candidates.strangeness) * _logistic(2 * (candidates.likeness - least_likeness))
    )


def _design(candidates: Candidates, width: int) -> Array:
    count = width - len(PRIOR_SIGMAS)
    labels = np.eye(count)[candidates.events.categories]
    doubts = candidates.strangeness, candidates.likeness - CERTAIN
    return np.column_stack([np.ones(len(labels)), candidates.evidence, *doubts, labels])


def _logistic(log_odds: Array) -> Array:
    return np.asarray(np.exp(-np.logaddexp(0, -log_odds)))
