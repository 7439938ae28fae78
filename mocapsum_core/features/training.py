"""Training the stacked auto-encoder in torch, in about a second whatever the length of the take.

A sigmoid stack trained briefly from random weights is far worse than PCA. So it starts as PCA, with every
sigmoid near the middle of its range, where it is almost linear, and learns from there to undo damage.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch.optim.adam import adam

from mocapsum_core.features.algebra import principal_axes
from mocapsum_core.features.autoencoder import DEPTH, AutoEncoder, Layers, code_size
from mocapsum_core.features.vectors import Recipe, scaling
from mocapsum_core.util.arrays import Array, even_sample
from mocapsum_core.util.progress import Progress

STEPS = 160
EPOCHS = 16
BATCH = 128
CHECK_EVERY = 20
CHECKED_FRAMES = 600
STARTING_RATIO = 1.005
ALLOWED_RATIO = 1.05
HEADROOM = 0.75
"""Input may pass the range seen in training by this share of that range."""
DAMAGED_SHARE = 0.05
# These are multiplied by the share of the motion that PCA loses: the less, the gentler training must be.
DROPOUT = 0.03
LEARNING_RATE = 3e-3
DAMAGE = 8.0
STAGE = "Training the auto-encoder"


@contextmanager
def _one_thread() -> Iterator[None]:
    """The batches are small, and threads that spin for one another are far slower on a busy machine."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with threadpool_limits(1, "blas"):
            yield
    finally:
        torch.set_num_threads(threads)


@_one_thread()
def train(
    sample: Array, joints: tuple[str, ...], recipe: Recipe, seed: int, progress: Progress
) -> AutoEncoder:
    """Learn from (frames, joints, values) kinematics in order of time, a few thousand frames at most."""
    mean, scale = scaling(sample, recipe.balance)
    scaled = (sample - mean) / scale
    room = HEADROOM * np.ptp(scaled, axis=0)
    low, high = scaled.min(0) - room, scaled.max(0) + room
    tests = scaled[even_sample(len(scaled), CHECKED_FRAMES)]
    axes = principal_axes(scaled.reshape(len(scaled), -1).astype(float), code_size(mean.size))
    offsets = tests.reshape(len(tests), -1)
    pca_error = max(float(np.sqrt(np.mean(np.square(offsets - offsets @ axes @ axes.T)))), 1e-4)
    progress(0.1, STAGE)

    network = _Network(axes, min(pca_error, 0.5), seed)
    bounds = torch.from_numpy(low), torch.from_numpy(high)
    train_on, test_on = torch.from_numpy(scaled), torch.from_numpy(tests)
    damaged_tests = network.damage(test_on).clamp(*bounds)

    def errors() -> tuple[float, float]:
        with torch.no_grad():
            clean, damaged = (
                network.loss(given, test_on).sqrt().item() for given in (test_on, damaged_tests)
            )
        return clean / pca_error, damaged

    # Rare, large movements reach the bend of the sigmoids sooner than their variance suggests.
    for _ in range(4):
        if errors()[0] > STARTING_RATIO:
            network.straighten()
    (ratio, best), layers = errors(), network.as_sigmoids()
    steps = min(STEPS, EPOCHS * len(scaled) // BATCH // CHECK_EVERY * CHECK_EVERY + CHECK_EVERY)
    for step in range(steps):
        progress(0.1 + 0.9 * step / steps, STAGE)
        batch = train_on[torch.randint(len(train_on), (BATCH,), generator=network.random)]
        given = torch.cat([network.damage(batch[: BATCH // 2]).clamp(*bounds), batch[BATCH // 2 :]])
        network.learn(given, batch, min((step + 1) / 10, 1 - step / steps))
        if (step + 1) % CHECK_EVERY == 0:
            new_ratio, damaged = errors()
            # Denoising is never bought with a worse rebuild of clean frames.
            if (max(new_ratio, ALLOWED_RATIO), damaged) < (max(ratio, ALLOWED_RATIO), best):
                ratio, best, layers = new_ratio, damaged, network.as_sigmoids()
    return AutoEncoder(joints, recipe, mean, scale, low, high, layers, ratio)


class _Network:
    """The stack, with each sigmoid shifted and stretched to slope 1 at 0, which keeps training stable."""

    def __init__(self, axes: Array, loss_share: float, seed: int) -> None:
        self.random = torch.Generator().manual_seed(seed)
        self._loss_share = loss_share
        width, code = len(axes), code_size(len(axes))
        axes = np.pad(axes, ((0, 0), (0, code - axes.shape[1])))
        widths = np.geomspace(width, code, DEPTH + 1).round().astype(int)[1:]
        # Each layer spreads the components over all its units, so that no unit saturates or is missed.
        random = np.random.default_rng(seed)
        bases = [axes, *(np.linalg.qr(random.normal(size=(units, code)))[0] for units in widths)]
        weights = [below @ above.T for below, above in pairwise([*bases, *bases[-2::-1]])]
        biases = [np.zeros(each.shape[1]) for each in weights]
        self._weights, self._biases = (
            [torch.tensor(each, dtype=torch.float32, requires_grad=True) for each in group]
            for group in (weights, biases)
        )
        # The input's variance is 1 a channel; the bend of the sigmoids is to cost far less than PCA loses.
        self._gains = [0.25 * (loss_share * each.shape[1] / width) ** 0.5 for each in weights[:-1]]
        self._parameters = [*self._weights, *self._biases]
        self._moments = [[torch.zeros_like(each) for each in self._parameters] for _ in range(2)]
        self._steps = [torch.zeros(()) for _ in self._parameters]

    def straighten(self) -> None:
        self._gains = [0.6 * gain for gain in self._gains]

    def damage(self, frames: torch.Tensor) -> torch.Tensor:
        """Throw a few joints of each frame far off."""
        hit = torch.rand(frames.shape[:2], generator=self.random) < DAMAGED_SHARE
        noise = torch.randn((int(hit.sum()), frames.shape[2]), generator=self.random)
        return frames.index_put((hit,), DAMAGE * self._loss_share * noise, accumulate=True)

    def loss(self, given: torch.Tensor, wanted: torch.Tensor, dropout: float = 0.0) -> torch.Tensor:
        values = given.flatten(1)
        for number, gain in enumerate(self._gains):
            inputs = torch.addmm(self._biases[number], values, self._weights[number])
            values = (torch.sigmoid(gain * inputs) - 0.5) * (4 / gain)
            if dropout and number != DEPTH - 1:
                values = values * (
                    (torch.rand(values.shape, generator=self.random) >= dropout) / (1 - dropout)
                )
        return torch.nn.functional.mse_loss(values @ self._weights[-1] + self._biases[-1], wanted.flatten(1))

    def learn(self, given: torch.Tensor, wanted: torch.Tensor, pace: float) -> None:
        loss = self.loss(given, wanted, DROPOUT * self._loss_share) / self._loss_share**2
        gradients = list(torch.autograd.grad(loss, self._parameters))
        # The function, since the Adam class imports torch's compiler, which takes seconds.
        with torch.no_grad():
            adam(
                self._parameters,
                gradients,
                self._moments[0],
                self._moments[1],
                [],
                self._steps,
                fused=True,
                amsgrad=False,
                beta1=0.9,
                beta2=0.99,
                lr=LEARNING_RATE * self._loss_share * pace,
                weight_decay=0.0,
                eps=1e-8,
                maximize=False,
            )

    def as_sigmoids(self) -> Layers:
        """The same function as plain sigmoid layers, with the shifts and stretches in the weights."""
        layers = []
        for number, (weight_tensor, bias_tensor) in enumerate(zip(self._weights, self._biases, strict=True)):
            weights, bias = weight_tensor.detach().double().numpy(), bias_tensor.detach().double().numpy()
            if number:
                weights = weights * 4 / self._gains[number - 1]
                bias = bias - 0.5 * weights.sum(0)
            gain = self._gains[number] if number < len(self._gains) else 1
            layers.append(((gain * weights).astype(np.float32), (gain * bias).astype(np.float32)))
        return tuple(layers)
