"""Half a second of movement as a vector, and how unlike two of them are on a scale that needs no units.

People differ far more in how they hold themselves than in how their limbs move, so velocities count most.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mocapsum_core.features.algebra import principal_axes, squared_distances
from mocapsum_core.features.sampling import RATE
from mocapsum_core.patterns.layout import ChannelLayout
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.smoothing import kernel, smooth

# Saved models were learned with these three, and do not store them.
LAGS = np.array([-8, -4, 0, 4, 8])  # samples about a moment, at which its velocity is read
VELOCITY_SIGMA = 2.0  # samples
POSE_SECONDS = 1.4  # a difference of pose counts as the speed that would cover it in this time

MIRROR_COST, REVERSAL_COST = 0.05, 0.1
"""A movement to the other side, or backwards, is the same one, unless the model knows it by another name."""
COMPONENTS = 32
WHITENING, FAINTEST = 0.6, 0.03
"""Partial, as in the descriptor. A component under this share of the first is raised no further."""
QUIET = 0.01  # of the mean squared speed
POSE_TOLERANCE = 0.5  # of the variance of the poses
NOISE_MARGIN = 2.0
MOST_FITTED = 2500
VELOCITY_TAPS = kernel(VELOCITY_SIGMA, order=1)


@dataclass(frozen=True, eq=False)
class MovementSpace:
    """A vector holds the velocity of C principal components at each of the `LAGS`, and then their pose."""

    axes: Array
    """(channels, C)"""
    stillness: float
    """A squared speed that is added to every movement's, so that still bodies are alike despite noise."""

    def sides(self, layout: ChannelLayout, values: Array, places: Array) -> Array:
        """(sides, places, lags + 1, C), from (samples, channels): as danced and, if possible, mirrored."""
        margin = LAGS[-1] + len(VELOCITY_TAPS)
        first = max(places[0] - margin, 0)
        near = values[first : places[-1] + margin]
        mirror = layout.mirror
        views = [near, mirror.of(near)] if mirror else [near]
        return np.stack([_vectors((view - layout.mean) @ self.axes, places - first) for view in views])

    def unlikeness(self, sides: Array, others: Array) -> Array:
        """(places, others): 0 for the same movement, about 1 for unrelated ones, and 2 for opposite ones.

        It is their squared difference over the sum of their squared speeds, to the nearer of the `sides`,
        forwards or backwards.
        """
        scale = squared_speeds(others) + squared_speeds(sides[0])[:, None] + 2 * np.float32(self.stillness)
        flat_others = others.reshape(len(others), -1)
        nearest = np.full(scale.shape, np.inf, np.float32)
        for side, side_cost in zip(sides, (0, MIRROR_COST), strict=False):
            for view, cost in ((side, side_cost), (_reversed(side), side_cost + REVERSAL_COST)):
                unlike = squared_distances(view.reshape(len(view), -1), flat_others)
                unlike /= scale
                unlike += cost
                np.minimum(nearest, unlike, out=nearest)
        return nearest


def _vectors(components: Array, places: Array) -> Array:
    velocity = smooth(components, VELOCITY_SIGMA, order=1)
    around = velocity.take(places[:, None] + LAGS, axis=0, mode="clip") / np.sqrt(len(LAGS))
    pose = components[places, None] / (POSE_SECONDS * RATE)
    return np.concatenate([around, pose], axis=1, dtype=np.float32)


def _reversed(vectors: Array) -> Array:
    velocities, pose = vectors[:, :-1], vectors[:, -1:]
    return np.concatenate([-velocities[:, ::-1], pose], axis=1)


def squared_speeds(vectors: Array) -> Array:
    return np.asarray((vectors[:, :-1] ** 2).sum((1, 2)))


def fit_movement_space(layout: ChannelLayout, stretches: Sequence[Array]) -> MovementSpace:
    """The principal components of the velocity in these (samples, channels), mirror images included."""
    weights = layout.weights.astype(np.float32)
    step = -(-sum(map(len, stretches)) // MOST_FITTED)
    velocity = np.concatenate([smooth(each, VELOCITY_SIGMA, order=1, step=step) for each in stretches])
    poses = np.concatenate([each[::step] for each in stretches])
    jolts = np.concatenate([_second_differences(each, step) for each in stretches])
    mirror = layout.mirror
    both_sides = np.concatenate([velocity, mirror.of(velocity)]) if mirror else velocity
    axes = weights[:, None] * principal_axes(both_sides * weights, COMPONENTS)
    speeds = np.sqrt(((both_sides @ axes) ** 2).mean(0))
    axes = axes / np.maximum(speeds / (speeds[0] or 1), FAINTEST) ** WHITENING

    # White noise has six times its variance in its second difference, which smooth movement hardly has.
    noise = np.median(((jolts @ axes) ** 2).sum(1)) / 6 * (VELOCITY_TAPS**2).sum()
    quiet = QUIET * ((velocity @ axes) ** 2).sum(1).mean()
    posture = POSE_TOLERANCE * (poses @ axes).var(0).sum() / (POSE_SECONDS * RATE) ** 2
    return MovementSpace(axes.astype(np.float32), float(NOISE_MARGIN * noise + quiet + posture + 1e-12))


def _second_differences(values: Array, step: int) -> Array:
    places = np.arange(0, len(values), step)
    before, after = (values.take(places + shift, axis=0, mode="clip") for shift in (-1, 1))
    return np.asarray(before - 2 * values[places] + after)
