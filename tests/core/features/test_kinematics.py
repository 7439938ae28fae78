from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from mocapsum_core.cleaning.pipeline import clean
from mocapsum_core.errors import MocapError
from mocapsum_core.features.kinematics import motion_curve, poses
from mocapsum_core.features.rebuild import between_keys, rebuild_error
from mocapsum_core.features.vectors import Recipe, kinematics, scaling
from mocapsum_core.recording import Recording
from mocapsum_core.util.smoothing import smooth
from support.marker_takes import couple, eighty_markers


def poses_of(take, **options):
    return poses(take, clean(take), **options)


def orbit(radius=0.5, turns_per_s=0.5, rate=120):
    """Two points circling their centre, which drifts."""
    time = np.arange(600) / rate
    spoke = radius * np.stack(
        [np.cos(2 * np.pi * turns_per_s * time), np.sin(2 * np.pi * turns_per_s * time), 0 * time], 1
    )
    return Recording(rate, (np.stack([spoke, -spoke], 1) + time[:, None, None]).astype(np.float32))


def test_poses_are_centred_on_each_dancer_whatever_axis_is_up():
    take = couple()
    centred = poses_of(take)
    assert np.abs(centred.reshape(len(take), 2, -1, 3).mean(2)).max() < 1e-5
    y_up = replace(take, positions=take.positions[..., [0, 2, 1]] * np.float32([1, 1, -1]) + 3, up_axis="+Y")
    assert np.allclose(poses_of(y_up), centred, atol=1e-5)


def test_heading_can_be_removed():
    take = couple()
    turned = replace(
        take, positions=(take.positions @ Rotation.from_euler("z", 2).as_matrix()).astype(np.float32)
    )
    assert np.allclose(poses_of(turned, heading_free=True), poses_of(take, heading_free=True), atol=1e-4)
    assert not np.allclose(poses_of(turned), poses_of(take), atol=0.1)


def test_a_dancer_or_a_part_is_a_slice_of_the_whole_pose():
    take = couple()
    legs = [point for point in take.body.dancers[0].points if take.body.parts[point] == "legs"]
    whole = poses_of(take).reshape(len(take), -1, 3)
    assert np.allclose(
        poses_of(take, dancer="Leader", part="legs"), whole[:, legs].reshape(len(take), -1), atol=1e-6
    )
    with pytest.raises(MocapError, match="no dancer 'Nobody'"):
        poses_of(take, dancer="Nobody")
    with pytest.raises(MocapError, match="body part"):
        poses_of(orbit(), part="legs")


@pytest.mark.parametrize(("length", "step"), [(1, 1), (30, 1), (1000, 1), (1000, 7)])
def test_smoothing_agrees_with_scipy(length, step):
    values = np.random.default_rng(0).normal(size=(length, 4)).astype(np.float32)
    expected = gaussian_filter1d(values, 4, axis=0, mode="nearest", truncate=3)[::step]
    assert np.allclose(smooth(values, 4, step=step), expected, atol=1e-5)


@pytest.mark.parametrize("smoothed", [True, False])
def test_speed_and_acceleration_of_circular_motion(smoothed):
    take = orbit()
    measured = kinematics(take, clean(take), Recipe(smooth=smoothed), range(50, 550, 3))
    assert np.allclose(measured[..., 3], 0.5 * np.pi, rtol=0.02)
    assert np.allclose(measured[..., 4], 0.5 * np.pi**2, rtol=0.02)
    assert np.allclose(motion_curve(take, clean(take))[50:550], 0.5 * np.pi, rtol=0.02)


def test_forty_joints_of_two_dancers_give_400_balanced_numbers():
    take = eighty_markers(2500)
    measured = kinematics(take, clean(take), Recipe(), range(len(take)))
    assert measured.shape == (2500, 80, 5)
    assert np.allclose(
        measured[2040:2060], kinematics(take, clean(take), Recipe(), range(2040, 2060)), atol=1e-3
    )
    variance = (measured / scaling(measured, balance=True)[1]).var(0).sum(0)
    assert np.allclose([variance[:3].sum(), *variance[3:]], 400 / 3, rtol=1e-3)


def test_rebuild_error_by_hand():
    tent = np.array([[0.0], [1], [2], [1], [0]])
    assert rebuild_error(tent, np.array([2])) == 0
    assert rebuild_error(tent, np.array([], int)) == pytest.approx(np.sqrt(6 / 5))
    assert rebuild_error(tent, np.array([1]), rows=np.array([2])) == pytest.approx(4 / 3)
    assert rebuild_error(np.array([[0.0], [1], [4]]), np.array([0]), times=np.array([0, 1, 4])) == 0


def test_a_key_after_a_gap_is_rebuilt_as_it_is():
    values = np.array([[np.nan], [1], [2], [3]])
    assert between_keys(values, [2], np.array([2, 3])).tolist() == [[2], [3]]
