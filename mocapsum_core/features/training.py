"""Training the stacked auto-encoder in torch, from random weights, to undo damage to its input.

The network is that of *Unsupervised 3D Motion Summarization Using Stacked Auto-Encoders*. It is trained as a
denoising auto-encoder (Vincent, Larochelle, Bengio and Manzagol, ICML 2008).
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from mocapsum_core.features import autoencoder
from mocapsum_core.features.algebra import principal_axes
from mocapsum_core.features.autoencoder import AutoEncoder, Layers, code_size
from mocapsum_core.features.vectors import Recipe, scaling
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.cache import WAIT_S
from mocapsum_core.util.progress import Progress

WIDEST_LAYER = 256
SLOPES = (2.0, 2.0, 0.5, 0.5, 0.5)
"""Of the five sigmoid layers. The first two start steep, so that they soon learn to ignore a wild joint."""
DROPOUT = 0.01
BATCH = 256
WEIGHT_UPDATES = 150_000_000
"""Steps times weights: a wide network takes fewer steps, so that none trains for much longer than another."""
LEARNING_RATE = 0.01
WARM_UP_STEPS = 50
WEIGHT_DECAY = 0.1
HEADROOM = 0.1
"""Input may pass the range seen in training by this share of that range."""
DAMAGED_SHARE = 0.12
DAMAGE = 2.0
"""In standard deviations."""
BLEND = 0.5
"""The standard deviation of the weight with which another frame is added to each."""
TURN = 0.6
"""The standard deviation, in radians, of the turn that each frame is given about the vertical."""
STAGE = "Training the auto-encoder"

_TRAINING = threading.Lock()


def train(
    sample: Array, joints: tuple[str, ...], recipe: Recipe, seed: int, progress: Progress
) -> AutoEncoder:
    """Learn from (frames, joints, values) kinematics, a few thousand frames at most."""
    mean, scale = scaling(sample, recipe.balance)
    scaled = (sample - mean) / scale
    room = HEADROOM * np.ptp(scaled, axis=0)
    low = scaled.min(0) - room
    high = scaled.max(0) + room
    with one_thread(progress):
        # With a generator of its own, training neither reads nor moves torch's global one.
        random = torch.Generator().manual_seed(seed)
        network = _Network(low, high, random)
        examples = _Examples(scaled, mean / scale, recipe.heading_free, random)
        _fit(network, examples, progress)
        progress(1.0, "Measuring the error")
        with torch.no_grad():
            rebuilt = network.eval()(torch.from_numpy(scaled)).numpy()
    progress(1.0, "Measuring the error")
    ratio = _error_over_pca(scaled, rebuilt)
    return AutoEncoder(joints, recipe, mean, scale, low, high, network.plain_layers(), ratio)


class _CentredSigmoid(nn.Module):
    """A sigmoid shifted and stretched to pass through 0 with a gradient of 1, which trains far faster.

    See LeCun, Bottou, Orr and Müller, *Efficient BackProp*, section 4.4.
    """

    def __init__(self, slope: float) -> None:
        super().__init__()
        self.slope = slope
        self.stretch = 4 / slope

    def forward(self, values: Tensor) -> Tensor:
        return (torch.sigmoid(self.slope * values) - 0.5) * self.stretch


class _Network(nn.Module):
    """Three narrowing sigmoid layers and their mirror, on input that is held between `low` and `high`."""

    def __init__(self, low: Array, high: Array, random: torch.Generator) -> None:
        super().__init__()
        self._low = torch.from_numpy(low)
        self._high = torch.from_numpy(high)
        self._random = random
        weights = _random_weights(_widths(low.size), random)
        mirrored = [each.T for each in reversed(weights)]
        self._linears = [_linear(each) for each in weights + mirrored]
        self._sigmoids = [_CentredSigmoid(slope) for slope in SLOPES]
        hidden = [nn.Sequential(*pair) for pair in zip(self._linears, self._sigmoids, strict=False)]
        self.first = hidden[0]
        self.rest = nn.Sequential(*hidden[1:], self._linears[-1])

    def forward(self, frames: Tensor) -> Tensor:
        values = self.first(frames.clamp(self._low, self._high).flatten(1))
        if self.training:
            # nn.Dropout cannot be given a generator.
            kept = torch.rand(values.shape, generator=self._random) >= DROPOUT
            values = values * (kept / (1 - DROPOUT))
        rebuilt: Tensor = self.rest(values).view(frames.shape)
        return rebuilt

    def plain_layers(self) -> Layers:
        """The same function with ordinary sigmoids: the shifts and stretches move into the weights."""
        weights = [linear.weight.detach().numpy().T.copy() for linear in self._linears]
        biases = [linear.bias.detach().numpy().copy() for linear in self._linears]
        for number, sigmoid in enumerate(self._sigmoids):
            weights[number] *= sigmoid.slope
            biases[number] *= sigmoid.slope
            weights[number + 1] *= sigmoid.stretch
            biases[number + 1] -= 0.5 * weights[number + 1].sum(0)
        return tuple(zip(weights, biases, strict=True))


def _widths(inputs: int) -> list[int]:
    """Of the input and the three encoding layers. They narrow late, since denoising takes many units."""
    code = code_size(inputs)
    first = min(int(0.95 * inputs), WIDEST_LAYER)
    second = code + int(0.6 * (first - code))
    return [inputs, first, second, code]


def _random_weights(widths: list[int], random: torch.Generator) -> list[Tensor]:
    """The encoder's (outputs, inputs) matrices, which owe nothing to the data.

    They are orthogonal (Saxe, McClelland and Ganguli, ICLR 2014). The first is also sparse: each unit starts
    from one input, drawn at random, so that a wild joint saturates only a few.
    """
    inputs, first = widths[:2]
    drawn = torch.randperm(inputs, generator=random)[:first]
    weights = [nn.functional.one_hot(drawn, inputs).float()]
    for wider, narrower in pairwise(widths[1:]):
        weights.append(nn.init.orthogonal_(torch.empty(narrower, wider), generator=random))
    return weights


def _linear(weights: Tensor) -> nn.Linear:
    outputs, inputs = weights.shape
    # On the meta device it draws no weights from the global generator.
    layer = nn.Linear(inputs, outputs, device="meta")
    layer.weight = nn.Parameter(weights.clone(memory_format=torch.contiguous_format))
    layer.bias = nn.Parameter(torch.zeros(outputs))
    return layer


class _Examples:
    """Endless variations on scaled (frames, joints, values), for one take has too few poses to learn from."""

    def __init__(self, frames: Array, mean: Array, heading_free: bool, random: torch.Generator) -> None:
        self._frames = torch.from_numpy(frames)
        self._spread = torch.from_numpy(frames.std(0))
        self._mean = torch.from_numpy(mean)
        self._random = random
        # Only points in space can be turned: not channels, nor keypoints in a picture's plane.
        in_space = frames.shape[2] == 5 and bool(self._spread[:, :3].sum(0).all())
        self._turns = in_space and not heading_free

    def batch(self) -> Tensor:
        """Frames drawn at random, each blended with another (as in mixup) and turned a little."""
        frames = self._frames[torch.randint(len(self._frames), (BATCH,), generator=self._random)]
        weight = BLEND * self._normal(BATCH, 1, 1)
        # The divisor keeps the variance as it was.
        blended: Tensor = (frames + weight * frames.roll(1, 0)) / torch.sqrt(1 + weight**2)
        if self._turns:
            angle = TURN * self._normal(BATCH, 1)
            x = blended[..., 0] + self._mean[:, 0]
            y = blended[..., 1] + self._mean[:, 1]
            blended[..., 0] = x * angle.cos() - y * angle.sin() - self._mean[:, 0]
            blended[..., 1] = x * angle.sin() + y * angle.cos() - self._mean[:, 1]
        return blended

    def damaged(self, batch: Tensor) -> Tensor:
        """A copy with some joints thrown off by Gaussian noise."""
        hit = torch.rand(batch.shape[:2], generator=self._random) < DAMAGED_SHARE
        rows, joints = hit.nonzero(as_tuple=True)
        noise = DAMAGE * self._normal(len(rows), batch.shape[2])
        # Half the frames go by each value's own standard deviation, and half by that of all, which is 1.
        noise *= torch.where(rows[:, None] % 2 == 0, self._spread[joints], 1.0)
        # In a third, speed and acceleration are spared, so that they are not the only sign of damage.
        noise[rows % 3 == 0, -2:] = 0
        damaged = batch.clone()
        damaged[rows, joints] += noise
        return damaged

    def _normal(self, *shape: int) -> Tensor:
        return torch.randn(shape, generator=self._random)


def _fit(network: _Network, examples: _Examples, progress: Progress) -> None:
    """Minimise the mean squared error by AdamW, at a rate that rises briefly and then falls to nothing."""
    weights = sum(each.numel() for each in network.parameters())
    steps = min(autoencoder.MOST_STEPS, WEIGHT_UPDATES // weights)
    optimizer = torch.optim.AdamW(
        network.parameters(), LEARNING_RATE, betas=(0.9, 0.99), weight_decay=WEIGHT_DECAY, fused=True
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / WARM_UP_STEPS, 1 - step / steps)
    )
    for step in range(steps):
        progress(step / steps, STAGE)
        clean = examples.batch()
        loss = nn.functional.mse_loss(network(examples.damaged(clean)), clean)
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        optimizer.step()
        schedule.step()


def _error_over_pca(frames: Array, rebuilt: Array) -> float:
    """For the record only: PCA has no part in the network."""
    table = frames.reshape(len(frames), -1).astype(float)
    axes = principal_axes(table, code_size(table.shape[1]))
    pca_error = np.sqrt(np.mean(np.square(table - table @ axes @ axes.T)))
    error = np.sqrt(np.mean(np.square(frames - rebuilt)))
    return float(error / max(pca_error, 1e-4))


@contextmanager
def one_thread(progress: Progress) -> Iterator[None]:
    """The batches are small, and threads that spin for one another are far slower on a busy machine.

    The setting is the whole process's, so trainings take turns, lest one restore what another had set.
    """
    while not _TRAINING.acquire(timeout=WAIT_S):
        progress(0.0, "Waiting for another job")
    threads = torch.get_num_threads()
    try:
        torch.set_num_threads(1)
        yield
    finally:
        torch.set_num_threads(threads)
        _TRAINING.release()
