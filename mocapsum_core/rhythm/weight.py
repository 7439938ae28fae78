"""Which of two planted feet the weight is on, judged from the trunk."""

from typing import TYPE_CHECKING

import numpy as np

from mocapsum_core.body.heading import upright
from mocapsum_core.rhythm.feet import FOOT_SIDES, feet_of, foot_positions
from mocapsum_core.util.arrays import Array

if TYPE_CHECKING:
    from mocapsum_core.features.motion import Motion

LEAST_SHARE = 1 / 3
"""A foot with less of the weight only touches the floor."""
FOOT_WIDTH = 0.1
"""Metres. Feet that are hardly further apart than this share the weight."""
SWAY_S = 0.2
"""The trunk's acceleration is taken over this long before and after."""
GRAVITY = 9.81


def is_weighted(motion: "Motion", dancer: str, rows: Array) -> Array:
    """(rows, 2): whether the left and the right foot carry weight, given that both are on the floor."""
    on_right = _share_on_right(motion, dancer, rows)
    return np.asarray(np.stack([1 - on_right, on_right], axis=1) > LEAST_SHARE)


def _share_on_right(motion: "Motion", dancer: str, rows: Array) -> Array:
    """By the lever rule: where the centre of pressure lies, from 0 at the left foot to 1 at the right."""
    take = motion.take
    feet = feet_of(take, dancer)
    if len(feet) < 2 or dancer not in motion.bodies:
        return np.full(len(rows), 0.5)
    rows = rows.clip(0, len(take) - 1)
    left, right = (
        foot_positions(take, motion.cleaned.positions, feet[side], rows).mean(axis=1) for side in FOOT_SIDES
    )
    between = (left + right) / 2
    from_middle = _centre_of_pressure(motion, dancer, rows, between[:, 2]) - between[:, :2]
    across = (right - left)[:, :2]
    return np.asarray(0.5 + (from_middle * across).sum(axis=1) / ((across**2).sum(axis=1) + FOOT_WIDTH**2))


def _centre_of_pressure(motion: "Motion", dancer: str, rows: Array, floor: Array) -> Array:
    """(rows, 2): under the trunk, and beyond it where the floor must brake it, as in a rock step.

    That is the zero-moment point of an inverted pendulum.
    """
    take = motion.take
    points = motion.bodies[dancer].points
    trunk = [point for point in points if take.body.parts[point] == "torso"] or points
    reach = max(take.clock.index_at_time(SWAY_S), 1)
    around = np.stack([rows - reach, rows, rows + reach]).clip(0, len(take) - 1)
    centres = motion.cleaned.positions[around[..., None], trunk].mean(axis=2)
    before, now, after = upright(centres, take.up_axis)
    acceleration = (before - 2 * now + after) / take.clock.time_at(reach) ** 2
    height = now[:, 2] - floor
    return np.asarray(now[:, :2] - acceleration[:, :2] * height[:, None] / GRAVITY)
