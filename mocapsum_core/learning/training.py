"""Training a network for each fold in torch: first without what the fold leaves out, then on everything."""

import os
import threading
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from mocapsum_core.features.sampling import RATE
from mocapsum_core.features.training import one_thread
from mocapsum_core.learning.augmentation import Batch, Material, Variations
from mocapsum_core.learning.folds import FOLDS
from mocapsum_core.learning.muon import Muon
from mocapsum_core.learning.network import NONE, Weights, channel_scales, layer_shapes, logits
from mocapsum_core.learning.training_set import TrainingSet
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.cache import WAIT_S
from mocapsum_core.util.progress import Progress

STEPS_FOR_ONE_EXAMPLE = 34
"""Steps grow as the square root of the examples, from `FEWEST_STEPS` up to a limit set by the takes."""
FEWEST_STEPS, STEPS_FOR_ONE_MINUTE = 150, 135
WITH_FOLD_LEFT_OUT = 0.55
"""The share of the steps that come before a network is tried."""
LEARNING_RATE = 0.01
WARM_UP_STEPS = 20
WEIGHT_DECAY = 0.3
STAGE = "Learning"


class Trained(NamedTuple):
    without_fold: Weights
    final: Weights


def train_networks(taught: TrainingSet, folds: Array, seed: int, progress: Progress) -> list[Trained]:
    """A network for each fold. `folds` holds that of every sample, one lesson after another.

    Each network has one thread and its own random numbers, so the number of cores changes nothing but time.
    """
    material = Material(taught)
    steps = _step_count(taught)
    stopped = threading.Event()
    trainers = [_Trainer(material, [seed, fold], stopped) for fold in range(FOLDS)]

    def train(fold: int) -> Trained:
        trainer = trainers[fold]
        first_steps = round(WITH_FOLD_LEFT_OUT * steps)
        without_fold = trainer.fit(folds != fold, first_steps)
        return Trained(without_fold, trainer.fit(np.ones(len(folds), bool), steps - first_steps))

    with one_thread(progress), ThreadPoolExecutor(min(FOLDS, os.cpu_count() or 1)) as pool:
        futures = [pool.submit(train, fold) for fold in range(FOLDS)]
        try:
            while (running := wait(futures, WAIT_S, FIRST_EXCEPTION)).not_done:
                for future in running.done:
                    future.result()
                progress(sum(trainer.steps_done for trainer in trainers) / (FOLDS * steps), STAGE)
        finally:
            stopped.set()
    return [future.result() for future in futures]


def _step_count(taught: TrainingSet) -> int:
    # A segment is worth an example for each second.
    examples = sum(np.sum(1 + (each.events.ends - each.events.starts) / RATE) for each in taught.lessons)
    minutes = sum(map(len, taught.lessons)) / RATE / 60
    limit = STEPS_FOR_ONE_MINUTE * np.sqrt(max(minutes, 24))
    return int(np.clip(STEPS_FOR_ONE_EXAMPLE * np.sqrt(examples), FEWEST_STEPS, limit))


class _Trainer:
    """One network, from random weights."""

    def __init__(self, material: Material, seed: list[int], stopped: threading.Event) -> None:
        self.steps_done = 0
        self._material, self._seed, self._stopped = material, seed, stopped
        layout = material.taught.layout
        self._mean = torch.from_numpy(layout.mean.astype(np.float32))
        self._scale = torch.from_numpy(channel_scales(layout))
        shapes = layer_shapes(layout.channel_count, material.targets.shape[2])
        self._weights = _random_weights(shapes, np.random.default_rng(seed))

    def fit(self, shown: Array, steps: int) -> Weights:
        """Learn on, from the flagged samples, at a rate that rises briefly and then falls to nothing."""
        variations = Variations(self._material, shown, [*self._seed, self.steps_done])
        matrices = [matrix for name, (matrix, _) in self._weights.items() if name != "output"]
        others = [self._weights["output"][0], *(bias for _, bias in self._weights.values())]
        muon = Muon(matrices, WEIGHT_DECAY)
        adam = torch.optim.Adam(others, betas=(0.9, 0.98), fused=True)
        for step in range(steps):
            if self._stopped.is_set():
                break
            rate = LEARNING_RATE * min((step + 1) / WARM_UP_STEPS, 1 - step / steps)
            torch.autograd.backward(self._loss(variations.batch()))
            muon.step(rate)
            adam.param_groups[0]["lr"] = rate
            adam.step()
            adam.zero_grad()
            self.steps_done += 1
        return {
            name: tuple(each.detach().numpy().copy() for each in layer)
            for name, layer in self._weights.items()
        }

    def _loss(self, batch: Batch) -> Tensor:
        """Cross-entropy where the answer is known, and that of "anything else" where one was rejected."""
        standardized = (batch.values - self._mean) / self._scale
        log_probabilities: Tensor = logits(torch, self._weights, standardized).log_softmax(2)
        loss = -(batch.answers * log_probabilities).sum()
        if batch.ruled_out.any():
            loss = loss - (batch.ruled_out * torch.log1p(1e-4 - log_probabilities.exp())).sum()
        return loss / batch.answers[..., NONE].numel()


def _random_weights(
    shapes: dict[str, tuple[int, int]], random: np.random.Generator
) -> dict[str, tuple[Tensor, Tensor]]:
    """Small enough for the residual sums to stay in range, and at first answering "none of these"."""
    weights = {}
    for name, (inputs, outputs) in shapes.items():
        gain = 1.0 if name.startswith(("input", "down")) else 0.1 if name == "output" else 0.5
        matrix = random.normal(0, gain / np.sqrt(inputs), (inputs, outputs)).astype(np.float32)
        bias = np.zeros(outputs, np.float32)
        if name == "output":
            bias[NONE] = 3
        weights[name] = (torch.tensor(matrix, requires_grad=True), torch.tensor(bias, requires_grad=True))
    return weights
