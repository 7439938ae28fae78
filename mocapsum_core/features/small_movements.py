"""Telling small dancing from fidgeting: a danced movement is done again in the same way."""

from collections.abc import Iterable

import numpy as np

from mocapsum_core.features.motion import BodyMotion
from mocapsum_core.features.trajectory import norms
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.smoothing import smooth

SMOOTHING_S = 0.07
PHRASE_S = 1.0
"""Movements are compared over this time."""
ALIKE = 0.7
"""Twice the product of two movements' velocities over the sum of their squares, which is 1 for the same."""
SLOWEST = 0.025
"""Body sizes a second. Breathing and keeping one's balance are slower, however regular they are."""


def pose_velocities(bodies: Iterable[BodyMotion], samples: slice, rate: float) -> Array:
    """(instants, channels) at these samples. A row's length is the root mean square speed of the points."""
    velocities = []
    for body in bodies:
        poses = body.pose[samples.start : samples.stop]
        change = smooth(poses, SMOOTHING_S * rate, order=1, step=samples.step) * rate
        velocities.append(change.reshape(len(change), -1) / np.sqrt(len(body.points)))
    return np.hstack(velocities)


def first_repeated(velocities: Array, before: int, rate: float) -> int:
    """The first instant of a movement that is done again at another time, or `before` if none is earlier."""
    length = round(PHRASE_S * rate)
    phrases = len(velocities) - length + 1
    # A phrase that ran on past `before` would owe its likeness to the larger movement there.
    early = min(before - length + 1, phrases)
    if early <= 0:
        return before
    speeds = norms(velocities)
    squares = np.convolve(speeds**2, np.ones(length), "valid")
    of_instants = velocities[: early + length - 1] @ velocities.T
    products = np.zeros((early, phrases))
    for offset in range(length):
        products += of_instants[offset : offset + early, offset : offset + phrases]

    is_alike = 2 * products > ALIKE * (squares[:early, None] + squares)
    is_elsewhere = np.abs(np.arange(early)[:, None] - np.arange(phrases)) >= length
    usual_speeds = np.sqrt(squares[:early] / length)
    is_repeated = (is_alike & is_elsewhere).any(axis=1) & (usual_speeds > SLOWEST)
    if not is_repeated.any():
        return before
    # The phrase may open with the last of a wait.
    start = int(is_repeated.argmax())
    is_moving = speeds[start : start + length] > usual_speeds[start] / 2
    return start + int(is_moving.argmax())
