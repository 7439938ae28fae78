"""Where a camera should stand for a stretch of dance. It stays there, so what changes is the dancers' own."""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from mocapsum_core.body.heading import facing
from mocapsum_core.body.model import Body, Subject
from mocapsum_core.util.arrays import Array

USUAL_TURN = 20.0
"""Degrees that a camera stands to one side, so that a step forward shows too."""
BODY_WIDTH = 0.55
"""Metres. A partner who is less far to the side than this is partly hidden."""
FACES_WEIGHT, ORDER_WEIGHT = 0.15, 0.02
"""What seeing the faces, and the first dancer starting on the left, count for beside hiding nobody."""

_CANDIDATES = np.radians(np.arange(0, 360, 5))


def steady_heading(poses: Array, body: Body, dancers: Sequence[Subject]) -> float:
    """From the dancers to the camera, in radians about +Z, for upright (poses, points, 3) with NaN gaps."""
    facings = np.array([facing(poses, body, dancer) for dancer in dancers])
    if len(dancers) == 1:
        return _in_front(facings[0])
    cost = -FACES_WEIGHT * np.cos(facings[..., None] - _CANDIDATES).mean(axis=(0, 1))
    cameras = _CANDIDATES + math.radians(USUAL_TURN)
    rightwards = np.array([-np.sin(cameras), np.cos(cameras)])
    places = [_centres(poses[:, dancer.points, :2]) @ rightwards for dancer in dancers]
    for first, second in combinations(places, 2):
        apart = (second - first)[np.isfinite(first + second)[:, 0]]
        if len(apart):
            hidden = np.maximum(1 - np.abs(apart) / BODY_WIDTH, 0) ** 2
            cost += hidden.mean(axis=0) + ORDER_WEIGHT * (apart[0] < 0)
    return float(_CANDIDATES[cost.argmin()])


def _in_front(facings: Array) -> float:
    """The heading from which one dancer is least often seen edge-on."""
    # A half turn later, a pose is just as wide: doubling the angles makes the two alike.
    axis = float(np.angle(np.exp(2j * facings).sum())) / 2
    in_front = np.cos(facings - axis)
    # A solo is mostly seen from the front, and in a tie at first.
    return axis if in_front[0] + in_front.sum() >= 0 else axis + math.pi


def _centres(places: Array) -> Array:
    """(poses, 2): the mean of the points that are seen; NaN where none is."""
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nansum(places, axis=1) / np.isfinite(places).sum(axis=1))
