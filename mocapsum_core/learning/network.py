"""A U-Net along time (Ronneberger, Fischer and Brox), which scores every label at every sample.

It is written once for two array libraries: torch trains it, and NumPy applies it.
"""

from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import Any

import numpy as np

from mocapsum_core.patterns.layout import ChannelLayout
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks, silent

WIDTHS = (48, 48, 64, 64, 80)
"""Channels at each level. Each has half the samples of the one before."""
LEVELS = len(WIDTHS) - 1
STRIDE = 2**LEVELS
"""The length of the input is a multiple of this."""
CONTEXT = 6 * STRIDE
"""No output depends on input that is more samples away."""
VELOCITY_GAIN, SLOW = 2.0, 0.3
NONE = 0
"""The output for "none of these"."""

Weights = Mapping[str, Sequence[Any]]
"""By layer, an (inputs, outputs) matrix and an (outputs,) bias."""


def channel_scales(layout: ChannelLayout) -> Array:
    """(channels,) divisors of the input: halfway between each channel's own spread and that of all."""
    weights = layout.weights
    variances = (weights * layout.spreads) ** 2
    return np.asarray(np.sqrt((variances + variances.mean()) / 2 + 1e-12) / weights, np.float32)


def output_count(categories: int, are_marks: bool) -> int:
    """None of the labels, then each category, and for segments then each category's onset."""
    return 1 + categories * (1 if are_marks else 2)


def layer_shapes(channels: int, outputs: int) -> dict[str, tuple[int, int]]:
    """Each layer's inputs and outputs."""
    shapes = {"input": (2 * channels, WIDTHS[0])}
    for level in range(LEVELS):
        width, coarser = WIDTHS[level : level + 2]
        shapes[f"encode{level}"] = shapes[f"decode{level}"] = (3 * width, width)
        shapes[f"down{level}"] = (2 * width, coarser)
        shapes[f"up{level}"] = (coarser, 2 * width)
    shapes["bottom0"] = shapes["bottom1"] = (3 * WIDTHS[-1], WIDTHS[-1])
    return shapes | {"output": (WIDTHS[0], outputs)}


def logits(xp: ModuleType, weights: Weights, standardized: Any) -> Any:
    """(batch, samples, outputs) from (batch, samples, channels). `xp` is `numpy` or `torch`."""
    relu = getattr(xp, "relu", lambda values: xp.maximum(values, 0))

    def linear(name: str, values: Any) -> Any:
        matrix, bias = weights[name]
        return values @ matrix + bias

    def residual_convolution(name: str, values: Any) -> Any:
        before, after = _neighbours(xp, values)
        return values + relu(linear(name, xp.concatenate([before, values, after], axis=2)))

    hidden = relu(linear("input", _with_velocity(xp, standardized)))
    skips = []
    for level in range(LEVELS):
        hidden = residual_convolution(f"encode{level}", hidden)
        skips.append(hidden)
        pairs = hidden.reshape(len(hidden), -1, 2 * WIDTHS[level])
        hidden = relu(linear(f"down{level}", pairs))
    hidden = residual_convolution("bottom0", hidden)
    hidden = residual_convolution("bottom1", hidden)
    for level in reversed(range(LEVELS)):
        hidden = skips[level] + linear(f"up{level}", hidden).reshape(skips[level].shape)
        hidden = residual_convolution(f"decode{level}", hidden)
    return linear("output", hidden)


def _neighbours(xp: ModuleType, values: Any) -> tuple[Any, Any]:
    """The samples before and after each. The first and last are held beyond the ends."""
    padded = xp.concatenate([values[:, :1], values, values[:, -1:]], axis=1)
    return padded[:, :-2], padded[:, 2:]


def _with_velocity(xp: ModuleType, values: Any) -> Any:
    """Velocity is compressed by a square root, so that one network reads both slow and fast movement."""
    before, after = _neighbours(xp, values)
    velocity = VELOCITY_GAIN * (after - before)
    return xp.concatenate([values, velocity / xp.sqrt(abs(velocity) + SLOW)], axis=2)


def probabilities(weights: Weights, standardized: Array, progress: Progress = silent) -> Array:
    """(samples, outputs), each row summing to 1, from (samples, channels) of any length."""
    pieces = []
    for block in blocks(len(standardized), progress, "Applying the model"):
        length = block.stop - block.start
        padded_length = -(-length // STRIDE) * STRIDE + 2 * CONTEXT
        rows = block.start - CONTEXT + np.arange(padded_length)
        scores = logits(np, weights, standardized.take(rows, axis=0, mode="clip")[None])[0]
        scores = scores[CONTEXT : CONTEXT + length]
        odds = np.exp(scores - scores.max(1, keepdims=True))
        pieces.append(odds / odds.sum(1, keepdims=True))
    return np.concatenate(pieces)
