"""What the default method's sub-states emit: principal components of pose, velocity and nearby movement."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import ceil

import numpy as np

from mocapsum_core.features.algebra import principal_axes
from mocapsum_core.features.mirror import Mirror, side_by_side
from mocapsum_core.features.sampling import RATE
from mocapsum_core.patterns.layout import ChannelLayout
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, in_turn, silent
from mocapsum_core.util.smoothing import smooth
from mocapsum_core.util.threads import map_blocks

# Saved models were learned with these three, and do not store them.
POSE_SIGMA = 0.05 * RATE
VELOCITY_SIGMA = 0.08 * RATE
CONTEXT_SIGMA = 0.53 * RATE
GAINS = {"actions": (1, 0.23 * RATE, 0.23 * RATE, 1), "steps": (1, 0.15 * RATE, 0, 0)}
"""Of pose, velocity, nearby speed and nearby spread. A speed counts as the way it covers in that time."""
DIMENSIONS = {"actions": 32, "steps": 16}
WHITENING = 0.6  # partial, so that a small limb counts beside a large one but noise does not
MOST_FITTED = 5000
STAGE = "Describing the motion"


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

    def described(self, values: Array, rows: slice, step: int = 1) -> Array:
        """(samples, 4 × channels) for those of the `rows` that are multiples of `step`."""
        margin = int(7 * CONTEXT_SIGMA)
        first = step * (max(rows.start - margin, 0) // step)
        poses = self.poses(values[first : rows.stop + margin])
        velocity = smooth(poses, VELOCITY_SIGMA, order=1)
        pose = smooth(poses, POSE_SIGMA, step=step)
        if self.gains[2:].any():
            speed = np.sqrt(smooth(velocity**2, CONTEXT_SIGMA, step=step))
            spread = np.sqrt(smooth((poses - smooth(poses, CONTEXT_SIGMA)) ** 2, CONTEXT_SIGMA, step=step))
        else:
            speed = spread = np.zeros_like(pose)
        kinds = pose, velocity[::step], speed, spread
        wanted = slice(ceil((rows.start - first) / step), ceil((rows.stop - first) / step))
        return np.hstack([gain * kind[wanted] for gain, kind in zip(self.gains, kinds, strict=True)])

    def encode(self, values: Array, progress: Progress = silent) -> Array:
        """(samples, D) from (samples, channels)."""

        def encoded(rows: slice) -> Array:
            return np.asarray((self.described(values, rows) - self.mean) @ self.axes)

        return np.concatenate(map_blocks(encoded, len(values), progress, STAGE), dtype=float)

    def encode_sides(self, values: Array, mirror: Mirror | None, progress: Progress = silent) -> Array:
        """(views, samples, D): as they were danced and, if there is a `mirror`, to the other side."""
        if mirror is None:
            return self.encode(values, progress)[None]
        # Mirroring the axes gives the same as mirroring the take, and saves describing it again.
        mirrored_axes = _of_descriptions(mirror).of(self.axes.T).T
        both = replace(self, axes=np.hstack([self.axes, mirrored_axes]))
        plain, mirrored = np.hsplit(both.encode(values, progress), 2)
        return np.stack([plain, mirrored + (self.mirrored(self.mean, mirror) - self.mean) @ self.axes])

    def mirrored(self, descriptions: Array, mirror: Mirror) -> Array:
        """The (..., 4 × channels) that would describe the mirror image of the same movement."""
        mirrored = _of_descriptions(mirror).of(descriptions)
        # Poses are measured from a centre that is not itself symmetric.
        mirrored[..., : len(self.centre)] += self.gains[0] * self.poses(mirror.of(self.centre))
        return mirrored

    def undirected(self, values: Array, step: int, progress: Progress = silent) -> Array:
        """Every `step`th sample encoded without its velocity, so that a movement and its reverse agree."""
        kept = np.repeat([True, False, True, True], len(self.centre))

        def encoded(rows: slice) -> Array:
            return np.asarray((self.described(values, rows, step) * kept - self.mean) @ self.axes)

        return np.concatenate(map_blocks(encoded, len(values), progress, STAGE), dtype=np.float32)


def _of_descriptions(mirror: Mirror) -> Mirror:
    """Pose and velocity change sign in the mirror, but speed and spread have none."""
    unsigned = mirror._replace(signs=np.abs(mirror.signs))
    return side_by_side([mirror, mirror, unsigned, unsigned])


def fit_descriptor(
    layout: ChannelLayout, values: Sequence[Array], level: str, progress: Progress = silent
) -> Descriptor:
    """The principal components of these takes' descriptions, mirror images included."""
    unfitted = layout.mean, layout.weights, GAINS[level], 0, 0
    descriptor = Descriptor(*(np.array(each, np.float32) for each in unfitted))
    mirror = layout.mirror
    step = ceil(sum(map(len, values)) * (2 if mirror else 1) / MOST_FITTED)
    pieces = []
    for own, stage in in_turn(values, progress):
        describe = partial(descriptor.described, own, step=step)
        pieces.append(np.concatenate(map_blocks(describe, len(own), stage, STAGE)))
        if mirror:
            pieces.append(descriptor.mirrored(pieces[-1], mirror))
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
