"""Muon (Jordan and others, 2024): gradient descent with momentum, whose steps are made orthogonal.

It reaches in a few hundred steps what AdamW does not in twice as many. torch's own works matrix by matrix in
bfloat16, which most processors emulate slowly.
"""

from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor

MOMENTUM = 0.9
ITERATIONS = 4
QUINTIC = (3.4445, -4.775, 2.0315)
"""The authors' coefficients for the Newton-Schulz iteration."""
STEP_SIZE = 0.2
"""The root mean square of a step at a learning rate of 1, which matches AdamW's."""


class Muon:
    def __init__(self, matrices: Sequence[Tensor], weight_decay: float) -> None:
        by_shape = defaultdict(list)
        for matrix in matrices:
            by_shape[matrix.shape].append(matrix)
        self._groups = list(by_shape.values())
        self._momenta = [torch.zeros(len(group), *group[0].shape) for group in self._groups]
        self._weight_decay = weight_decay

    @torch.no_grad()
    def step(self, learning_rate: float) -> None:
        """Move the matrices by their gradients, and clear those."""
        for group, momentum in zip(self._groups, self._momenta, strict=True):
            gradients = torch.stack([matrix.grad for matrix in group if matrix.grad is not None])
            momentum.mul_(MOMENTUM).add_(gradients)
            directions = _orthogonalized(gradients.add_(momentum, alpha=MOMENTUM))
            length = learning_rate * STEP_SIZE * max(group[0].shape) ** 0.5
            for matrix, direction in zip(group, directions, strict=True):
                matrix.mul_(1 - learning_rate * self._weight_decay).sub_(direction, alpha=length)
                matrix.grad = None


def _orthogonalized(matrices: Tensor) -> Tensor:
    """(count, rows, columns), with every singular value moved near 1."""
    is_tall = matrices.shape[1] > matrices.shape[2]
    wide = matrices.mT if is_tall else matrices
    wide = wide / (torch.linalg.matrix_norm(wide, keepdim=True) + 1e-7)
    linear, cubic, quintic = QUINTIC
    for _ in range(ITERATIONS):
        gram = wide @ wide.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=cubic, alpha=quintic)
        wide = torch.baddbmm(wide, polynomial, wide, beta=linear)
    return wide.mT if is_tall else wide
