"""Sparse Modelling Representative Selection (Elhamifar, Sapiro and Vidal), exactly and with no N × N array.

With centred frames as the columns of Y, SMRS minimises  λ Σ ‖cⁱ‖ + ½ ‖Y − Y C‖²  subject to  1ᵀC = 1ᵀ.
Writing each row norm as a minimum over a weight w ≥ 0 eliminates C. With aᵢ = (yᵢ / √λ, 1), S = Σ aᵢaᵢᵀ
and M = diag(1, …, 1, 0) + Σ wᵢaᵢaᵢᵀ, what is left is the convex  f(w) = tr(M⁻¹S) + Σ wᵢ,  whose optimal
weights are the row norms. Few are positive, so Newton's method runs on those, and one pass over all frames
then finds the next to add, or proves by the gradient that there is none.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from mocapsum_core.errors import MocapError
from mocapsum_core.features.algebra import principal_axes
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks, portion, silent

TOLERANCE = 1e-7
"""On the gradient, which has no unit."""
NEWCOMERS = 16
STEPS_A_ROUND = 3
MOST_ROUNDS = 500
GUESSES = 30
PATIENCE = 3
KEPT_SHARE = 0.99
DUPLICATE = 0.15
"""Representatives closer than this share of the usual distance between two frames are near-duplicates."""
LARGEST_ALPHA = 1e6
MOST_ACTIVE = 600
STAGE = "Choosing representatives"


def row_norms(samples: ArrayLike, alpha: float = 5.0, progress: Progress = silent) -> Array:
    """(N, D) -> (N,): each row's norm in the optimal coefficient matrix. More `alpha`, more rows."""
    return Problem(samples, progress).solve(alpha)


def representatives(samples: Array, norms: Array) -> Array:
    """The authors' selection: the fewest rows with over 99% of the summed norms, less near-duplicates."""
    order = np.argsort(-norms, kind="stable")
    order = order[: np.searchsorted(np.cumsum(norms[order]), KEPT_SHARE * norms.sum(), "right") + 1]
    chosen = samples[order].astype(float)
    near = DUPLICATE**2 * 2 * samples[:: 1 + len(samples) // 5000].var(0, dtype=float).sum()
    distinct = np.ones(len(order), bool)
    for place in range(len(order)):
        if distinct[place]:
            distinct[place + 1 :] &= np.square(chosen[place + 1 :] - chosen[place]).sum(1) > near
    return order[distinct]


def ranked(samples: Array, alpha: float, count: int, progress: Progress = silent) -> tuple[list[int], int]:
    """The representatives at `alpha` then of ever larger alphas up to `count`; and how many came first."""
    order: dict[int, None] = {}
    problem = Problem(samples, lambda _, stage: progress(min(len(order) / count, 1), stage))
    norms = None
    own = 0
    while True:
        norms = problem.solve(alpha, norms)
        order |= dict.fromkeys(representatives(samples, norms).tolist())
        own = own or len(order)
        alpha *= 3
        if len(order) >= count or alpha > LARGEST_ALPHA or np.count_nonzero(norms) > MOST_ACTIVE:
            return list(order), own


class Problem:
    """The frames on their principal axes, where S is diagonal and flat directions can be left out."""

    def __init__(self, samples: ArrayLike, progress: Progress = silent) -> None:
        self._progress = portion(progress, 0, 0)
        frames = np.asarray(samples)
        if frames.ndim != 2 or not frames.size or not np.isfinite(frames).all():
            raise MocapError("SMRS needs a table of finite numbers with a row for each frame.")
        mean = frames.mean(0, dtype=float)
        centred = frames - mean
        axes = principal_axes(centred, frames.shape[1])
        for rows in self._blocks(len(frames)):
            centred[rows, : axes.shape[1]] = centred[rows] @ axes
        scores = centred[:, : axes.shape[1]]
        energies = np.einsum("ij,ij->j", scores, scores)
        useful = energies > 1e-13 * energies[0] + 1e-28 * len(frames) * (mean @ mean)
        # In units of the first axis's energy, as the answer does not depend on scale.
        unit = energies[0] if useful.any() else 1.0
        self._energies = energies[useful] / unit
        self._atoms = np.ones((len(frames), useful.sum() + 1))
        self._central, largest = np.empty((2, len(frames)))
        for rows in self._blocks(len(frames)):
            self._atoms[rows, :-1] = scores[rows, useful] / np.sqrt(unit)
            squares = self._atoms[rows, :-1] ** 2
            self._central[rows] = squares.sum(1)
            largest[rows] = squares @ self._energies
        self._largest = float(np.sqrt(largest.max()))

    def solve(self, alpha: float, start: Array | None = None) -> Array:
        """The row norms. `start` is an earlier answer to begin from."""
        if not 0 < alpha < np.inf:
            raise MocapError(f"alpha must be a positive number, not {alpha}.")
        count = len(self._atoms)
        norms = np.zeros(count) if start is None else start.copy()
        if start is None:
            norms[self._central.argmin()] = np.sqrt(count)
        if not self._largest:
            return norms
        stretch = np.append(np.full(len(self._energies), np.sqrt(alpha / self._largest)), 1)
        spread = np.append(self._energies, count) * stretch**2
        active = np.flatnonzero(norms)
        for _ in range(MOST_ROUNDS):
            weights, inverse, stalled = self._descend(self._atoms[active] * stretch, norms[active], spread)
            norms[active] = weights
            active = active[weights > 0]
            probe = stretch[:, None] * inverse * np.sqrt(spread)
            # The gradient, negated.
            gains = np.concatenate([_squares(self._atoms[rows] @ probe) for rows in self._blocks(count)]) - 1
            settled = stalled or np.abs(gains[active]).max() <= TOLERANCE
            least = max(TOLERANCE, gains[active].max() if stalled else 0)
            gains[active] = -np.inf
            # Neighbours in time are nearly the same frame, so only local peaks are worth trying.
            padded = np.concatenate([[-np.inf], gains, [-np.inf]])
            peaks = np.flatnonzero((gains > least) & (gains > padded[:-2]) & (gains >= padded[2:]))
            if settled and not len(peaks):
                break
            best = np.argsort(-gains[peaks], kind="stable")[: max(NEWCOMERS, len(active) // 2)]
            active = np.concatenate([active, peaks[best]])
        return norms

    def _descend(self, atoms: Array, weights: Array, spread: Array) -> tuple[Array, Array, bool]:
        """A few Newton steps on these atoms: the weights, M⁻¹, and whether rounding allows no more."""
        value, inverse = _objective(atoms, weights, spread)
        for _ in range(STEPS_A_ROUND):
            self._progress(0.0, STAGE)
            mapped = atoms @ inverse
            pulls = (mapped * spread) @ mapped.T
            gradient = 1 - pulls.diagonal()
            if np.where(weights > 0, np.abs(gradient), -gradient).max() <= TOLERANCE / 2:
                break
            hessian = 2 * (mapped @ atoms.T) * pulls
            hessian.flat[:: len(atoms) + 1] *= 1 + 1e-9
            step = _newton_step(hessian, gradient, weights)
            for _ in range(40):
                trial = weights + step
                if trial.any():
                    new_value, new_inverse = _objective(atoms, trial, spread)
                    if 0 < new_value <= value * (1 + 1e-13) + 1e-4 * (gradient @ step):
                        break
                step /= 2
            else:
                return weights, inverse, True
            weights, value, inverse = trial, new_value, new_inverse
        return weights, inverse, False

    def _blocks(self, count: int) -> Iterator[slice]:
        return blocks(count, self._progress, STAGE, 8192)


def _newton_step(hessian: Array, gradient: Array, weights: Array) -> Array:
    """The step to the quadratic's minimum over weights ≥ 0.

    Block principal pivoting nearly always finds it in a few guesses; `nnls` is slower, but cannot fail.
    """
    free = (weights > 0) | (gradient < 0)
    fewest = len(free) + 1
    patience = PATIENCE
    for _ in range(GUESSES):
        step = np.where(free, 0, -weights)
        step[free] = np.linalg.solve(hessian[free][:, free], -(gradient + hessian @ step)[free])
        wrong = np.flatnonzero(np.where(free, weights + step, gradient + hessian @ step) < 0)
        if not len(wrong):
            return step
        patience = PATIENCE if len(wrong) < fewest else patience - 1
        fewest = min(fewest, len(wrong))
        # Exchanging all at once is quick, but can go round in circles.
        free[wrong if patience > 0 else wrong[-1]] ^= True
    from scipy.optimize import nnls

    root = np.linalg.cholesky(hessian)
    target = root.T @ weights - np.linalg.solve(root, gradient)
    return np.asarray(nnls(root.T, target, maxiter=50 * len(weights))[0] - weights)


def _objective(atoms: Array, weights: Array, spread: Array) -> tuple[float, Array]:
    """f(w) and M⁻¹."""
    matrix = (atoms.T * weights) @ atoms
    matrix.flat[: -1 : len(matrix) + 1] += 1
    inverse = np.linalg.inv(matrix)
    return float(inverse.diagonal() @ spread + weights.sum()), inverse


def _squares(vectors: Array) -> Array:
    sums: Array = np.einsum("ij,ij->i", vectors, vectors)
    return sums
