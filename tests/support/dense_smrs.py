"""SMRS as its authors solve it, with N × N matrices: the baseline for the exact solver."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve


def penalty(samples, alpha):
    centred = samples - samples.mean(0)
    return np.linalg.norm(centred @ centred.T, axis=1).max() / alpha


def objective(samples, coefficients, alpha):
    centred = (samples - samples.mean(0)).T
    sparsity = penalty(samples, alpha) * np.linalg.norm(coefficients, axis=1).sum()
    return sparsity + 0.5 * np.square(centred - centred @ coefficients).sum()


def admm(samples, alpha=5.0, tolerance=1e-7, most_iterations=5000):
    """The coefficient matrix."""
    count, centred = len(samples), samples - samples.mean(0)
    gram, rho = centred @ centred.T / penalty(samples, alpha), alpha
    inverse = cho_solve(cho_factor(gram + rho * np.eye(count) + rho), np.eye(count))
    sparse, multipliers, sum_multipliers = np.zeros((count, count)), np.zeros((count, count)), np.zeros(count)
    for _ in range(most_iterations):
        dense = inverse @ (gram + rho * sparse - multipliers + rho + sum_multipliers)
        shifted = dense + multipliers / rho
        norms = np.linalg.norm(shifted, axis=1, keepdims=True)
        sparse = shifted * np.maximum(1 - 1 / (rho * np.maximum(norms, 1e-300)), 0)
        multipliers += rho * (dense - sparse)
        sum_multipliers += rho * (1 - dense.sum(0))
        if max(np.abs(dense - sparse).mean(), np.abs(1 - dense.sum(0)).mean()) < tolerance:
            break
    return sparse


def coefficients_and_gradient(samples, norms, alpha):
    """The matrix C that row norms imply, and the gradient of the reduced objective at them."""
    atoms = np.c_[(samples - samples.mean(0)) / np.sqrt(penalty(samples, alpha)), np.ones(len(samples))]
    matrix = np.diag([1.0] * samples.shape[1] + [0.0]) + (atoms.T * norms) @ atoms
    kernel = atoms @ np.linalg.solve(matrix, atoms.T)
    return norms[:, None] * kernel, 1 - np.square(kernel).sum(1)
