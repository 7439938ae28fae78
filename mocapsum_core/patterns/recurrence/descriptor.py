"""What the default method's sub-states emit: principal components of pose, velocity and nearby movement."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from mocapsum_core.features.algebra import principal_axes
from mocapsum_core.features.sampling import RATE
from mocapsum_core.patterns.layout import ChannelLayout
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks, in_turn, silent
from mocapsum_core.util.smoothing import smooth

# Saved models were learned with these three, and do not store them.
POSE_SIGMA = 0.05 * RATE
VELOCITY_SIGMA = 0.08 * RATE
CONTEXT_SIGMA = 0.53 * RATE
GAINS = {"actions": (1, 0.23 * RATE, 0.23 * RATE, 1), "steps": (1, 0.15 * RATE, 0, 0)}
"""Of pose, velocity, nearby speed and nearby spread. A speed counts as the way it covers in that time."""
DIMENSIONS = {"actions": 32, "steps": 16}
WHITENING = 0.6  # partial, so that a small limb counts beside a large one but noise does not
MOST_FITTED = 5000


@dataclass(frozen=True, eq=False)
class Descriptor:
    centre: Array
    """(channels,)"""
    weights: Array
    """(channels,)"""
    gains: Array
    """(4,)"""
    mean: Array
    """(4 × channels,)"""
    axes: Array
    """(4 × channels, D)"""

    def poses(self, values: Array) -> Array:
        """(samples, channels), with the channels in balance."""
        return np.asarray((values - self.centre) * self.weights, np.float32)

    def described(self, values: Array, progress: Progress, step: int = 1) -> Iterator[Array]:
        """Successive pieces of (samples, 4 × channels), for every `step`th sample."""
        margin = int(7 * CONTEXT_SIGMA)
        for rows in blocks(len(values), progress, "Describing the motion"):
            first = max(rows.start - margin, 0)
            poses = self.poses(values[first : rows.stop + margin])
            velocity = smooth(poses, VELOCITY_SIGMA, order=1)
            if self.gains[2:].any():
                speed = np.sqrt(smooth(velocity**2, CONTEXT_SIGMA))
                spread = np.sqrt(smooth((poses - smooth(poses, CONTEXT_SIGMA)) ** 2, CONTEXT_SIGMA))
            else:
                speed = spread = np.zeros_like(poses)
            kinds = smooth(poses, POSE_SIGMA), velocity, speed, spread
            start = step * ceil(rows.start / step)
            wanted = slice(start - first, rows.stop - first, step)
            yield np.hstack([gain * kind[wanted] for gain, kind in zip(self.gains, kinds, strict=True)])

    def encode(self, values: Array, progress: Progress = silent) -> Array:
        """(samples, D) from (samples, channels)."""
        pieces = [(piece - self.mean) @ self.axes for piece in self.described(values, progress)]
        return np.concatenate(pieces, dtype=float)

    def undirected(self, values: Array, step: int, progress: Progress = silent) -> Array:
        """Every `step`th sample encoded without its velocity, so that a movement and its reverse agree."""
        kept = np.repeat([True, False, True, True], len(self.centre))
        pieces = [(piece * kept - self.mean) @ self.axes for piece in self.described(values, progress, step)]
        return np.concatenate(pieces, dtype=np.float32)


def fit_descriptor(
    layout: ChannelLayout, values: Sequence[Array], level: str, progress: Progress = silent
) -> Descriptor:
    """The principal components of these takes' descriptions, mirror images included."""
    unfitted = layout.mean, layout.weights, GAINS[level], 0, 0
    descriptor = Descriptor(*(np.array(each, np.float32) for each in unfitted))
    views = [view for each in values for view in layout.both_sides(each)]
    step = ceil(sum(map(len, views)) / MOST_FITTED)
    pieces: list[Array] = []
    for view, stage in in_turn(views, progress):
        pieces += descriptor.described(view, stage, step)
    sample = np.concatenate(pieces)
    mean = sample.mean(0)
    sample -= mean
    # Steps give half of the description no gain, and the analysis is much quicker without it.
    used = np.repeat(descriptor.gains > 0, len(layout.mean))
    components = principal_axes(sample.compress(used, axis=1), DIMENSIONS[level])
    axes = np.zeros((len(used), components.shape[1]), components.dtype)
    axes[used] = components
    spreads = (sample @ axes).std(0)
    relative = np.maximum(spreads / (spreads[0] or 1), 0.01)
    return replace(descriptor, mean=mean, axes=(axes / relative**WHITENING).astype(np.float32))
