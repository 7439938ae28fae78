"""Feet are drawn for a body that was captured without them."""

import numpy as np
import pytest

from mocapsum_core.figures.mannequin import Mannequins
from support.posing import STILL, posed, take_of


def added_feet(points):
    """(feet, 2, 3): the heel and toe of each."""
    take = take_of(points)
    mannequins = Mannequins(take.body, take.body.dancers, take.positions[::60])
    ends, _ = mannequins.posed(take.positions[0])
    return ends[[any(capsule.ahead) for capsule in mannequins.capsules]]


@pytest.mark.parametrize(("turn", "forwards"), [(0, (1, 0, 0)), (90, (0, 1, 0))])
def test_legs_that_end_at_the_ankle_get_feet_that_point_forwards(turn, forwards):
    points = {name: track for name, track in posed(turn=STILL + turn).items() if "Toe" not in name}
    feet = added_feet(points)
    np.testing.assert_allclose(feet[:, 1] - feet[:, 0], 0.15 * np.array([forwards] * 2), atol=0.02)
    np.testing.assert_allclose(feet[:, 0], [points["LeftAnkle"][0], points["RightAnkle"][0]], atol=0.03)


def test_a_depth_cameras_stumps_get_feet_too():
    points = posed()
    for side in ("Left", "Right"):
        points[f"{side}Toe"] = points[f"{side}Ankle"] + (0.03, 0, -0.07)
    assert len(added_feet(points)) == 2


@pytest.mark.parametrize("pointed", [0, 80])
def test_captured_feet_are_left_as_they_are(pointed):
    assert len(added_feet(posed(left_ankle=pointed, right_ankle=pointed))) == 0
