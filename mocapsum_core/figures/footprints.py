"""Where footprints lie and what they look like, for the viewer, the floor plan and the clips.

Places are in metres on the floor of the upright take, whose +Z is up.
"""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mocapsum_core.rhythm.contacts import Contact
from mocapsum_core.rhythm.feet import FootSide, feet_of, foot_positions
from mocapsum_core.util.arrays import Array

if TYPE_CHECKING:
    from mocapsum_core.features.motion import Motion

SETTLE_S = 0.15
"""A print is where the foot is this long after it lands."""
LEAST_POINTING = 0.04
"""Metres. A foot that is shorter as seen from above does not show where it points."""
HEEL_TO_BALL = 0.15
HEEL_RADIUS, BALL_RADIUS = 0.032, 0.048


def _left_shoe() -> Array:
    """(corners, 2): ahead and to the left. It is a round heel and a round ball, with an arch inside."""
    half_circle = np.linspace(-np.pi / 2, np.pi / 2, 9)
    arc = np.column_stack([np.cos(half_circle), np.sin(half_circle)])
    toes = (HEEL_TO_BALL / 2 - 0.015, 0) + arc * (BALL_RADIUS + 0.025, BALL_RADIUS)
    heel = (-HEEL_TO_BALL / 2, 0) - arc * HEEL_RADIUS
    outer_edge = [(0.03, 0.046), (-0.02, 0.036)]
    arch = [(-0.045, -0.028), (-0.02, -0.024), (0.005, -0.029), (0.035, -0.044)]
    return np.concatenate([toes, outer_edge, heel, arch])


_SHOES: dict[FootSide, Array] = {"left": _left_shoe(), "right": _left_shoe() * (1, -1)}


class Footprint(NamedTuple):
    side: FootSide
    middle: Array
    """(2,)"""
    pointing: Array
    """(2,): the unit direction from the heel to the toes."""

    @property
    def sole(self) -> Array:
        """(2, 2): the centres of the heel and of the ball."""
        half = self.pointing * HEEL_TO_BALL / 2
        return np.array([self.middle - half, self.middle + half])

    @property
    def outline(self) -> Array:
        """(corners, 2)"""
        x, y = self.pointing
        return np.asarray(self.middle + _SHOES[self.side] @ np.array([[x, y], [-y, x]]))


def footprint_of(motion: "Motion", contact: Contact, dancer: str = "") -> Footprint | None:
    """Where a foot has settled after landing. `dancer` is needed for a contact that names nobody."""
    clock = motion.take.clock
    if not clock.holds(contact.start):
        return None
    row = min(contact.start + clock.index_at_time(SETTLE_S), (contact.start + contact.stop) // 2)
    return footprint_at(motion, contact.dancer or dancer, contact.side, clock.clamp(row))


def footprint_at(motion: "Motion", dancer: str, side: FootSide, row: int) -> Footprint | None:
    """The floor under a foot at a row; None where the take has no such foot."""
    foot = feet_of(motion.take, dancer).get(side)
    if foot is None:
        return None
    rows = np.array([row])
    back, front = foot_positions(motion.take, motion.cleaned.positions, foot, rows)[0, [0, -1], :2]
    length = math.dist(back, front)
    if not math.isfinite(length):
        return None
    if length < LEAST_POINTING:
        heading = motion.bodies[dancer].heading[motion.sampling.samples_at(rows)[0]]
        pointing = np.array([np.cos(heading), np.sin(heading)])
    else:
        pointing = (front - back) / length
    return Footprint(side, (back + front) / 2, pointing)
