import numpy as np
import pytest

from mocapsum_core.body.description import describe
from mocapsum_core.body.heading import UP_AXES, body_size, facing, upright, upright_matrix
from support.capture_files import NAMES, walker

TURNING = np.linspace(0.5, 14, 200)


@pytest.mark.parametrize("axis", UP_AXES)
def test_upright_is_a_rotation_that_takes_the_axis_to_z(axis):
    up = np.eye(3)["XYZ".index(axis[1])] * int(f"{axis[0]}1")
    np.testing.assert_array_equal(upright(up, axis), [0, 0, 1])
    np.testing.assert_array_equal(upright(np.eye(3), axis).T, upright_matrix(axis))
    assert np.linalg.det(upright_matrix(axis)) == 1


def test_facing_follows_turns_across_gaps():
    points = walker(200, heading=TURNING)
    points[50:60] = np.nan
    body = describe(points, NAMES).body
    np.testing.assert_allclose(facing(points, body, body.dancers[0]), TURNING, atol=0.1)


def test_facing_without_names_turns_with_the_dancer():
    points = walker(200, heading=TURNING)
    body = describe(points, [f"M{number}" for number in range(len(NAMES))]).body
    assert np.ptp(facing(points, body, body.dancers[0]) - TURNING) < 0.2


def test_body_size_is_about_the_height():
    points = walker(200)
    points[:150] = np.nan
    dancer = describe(points, NAMES).body.dancers[0]
    assert body_size(points, dancer) == pytest.approx(1.6, abs=0.1)
    assert body_size(points / 2, dancer) == pytest.approx(0.8, abs=0.05)
