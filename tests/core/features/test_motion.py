"""The shared description of a body in motion, and its sampling."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mocapsum_core import summarize
from mocapsum_core.features.motion import describe_motion
from mocapsum_core.project.settings import Corrections
from mocapsum_core.util.cache import forget
from support.dances import channels, demo, turned


@pytest.mark.parametrize("rate", [10, 25, 30, 50, 119.88, 1000])
def test_every_rate_gives_thirty_samples_a_second_at_the_right_times(rate):
    rows = np.arange(round(8 * rate))
    motion = describe_motion(channels(rows[:, None], rate))
    sampling = motion.sampling
    assert len(motion) == len(sampling) == 240
    # Each sample holds its own time in rows, except where the take's ends are held.
    inner = np.arange(3, 237)
    assert np.allclose(sampling.places_of(motion.channels[inner, 0]), inner, atol=1e-3)
    assert np.array_equal(sampling.rows_at(sampling.places_of(rows)), rows)


def test_what_was_not_captured_or_is_not_analysed_has_no_samples():
    values = np.arange(1200.0)[:, None]
    values[400:700] = np.nan
    sampling = describe_motion(channels(values, 60), Corrections(analysed=(100, 1000))).sampling
    assert sampling.sample_edges.tolist() == [0, 150, 300]
    assert sampling.samples_at(np.array([0, 100, 399, 700, 999, 1100])).tolist() == [0, 0, 149, 150, 299, 299]
    assert np.isin(sampling.rows_at(np.arange(-2, 302, 0.25)), sampling.rows).all()


def test_place_facing_and_size_leave_the_description_as_it_is():
    take = demo(10).recording
    moved = turned(replace(take, positions=0.7 * take.positions + np.float32([3, -2, 0.5])), 2.0)
    ours = describe_motion(take).bodies["Leader"]
    theirs = describe_motion(moved).bodies["Leader"]
    assert theirs.size == pytest.approx(0.7 * ours.size, rel=1e-3)
    for name in ("pose", "height", "velocity", "turning"):
        assert np.allclose(getattr(ours, name), getattr(theirs, name), atol=2e-3), name


def test_walking_round_a_circle_is_steady_travel_ahead_and_steady_turning():
    take = demo(10, 30).recording
    leader = describe_motion(take).bodies["Leader"]
    angles = 0.5 * np.arange(len(take)) / take.rate
    rotations = Rotation.from_euler("z", angles[:, None]).as_matrix()
    positions = take.positions.copy()
    # Facing +X from two metres down the Y axis is facing anticlockwise round the origin.
    positions[:, leader.points] = np.einsum(
        "fij,pj->fpi", rotations, leader.size * leader.pose[0] + [0, -2, 1]
    )
    body = describe_motion(replace(take, positions=positions)).bodies["Leader"]
    assert np.allclose(body.velocity[10:-10] * body.size, [1, 0, 0], atol=0.01)
    assert np.allclose(body.turning[10:-10], 0.5, atol=0.01)
    assert np.allclose(body.offsets() + body.centre[:, None], positions[:, leader.points], atol=1e-4)


def test_a_take_is_described_once_and_again_after_a_correction():
    take = demo(10).recording
    pose = describe_motion(take).bodies["Leader"].pose
    assert describe_motion(take).bodies["Leader"].pose is pose
    assert not pose.flags.writeable
    flagged = describe_motion(take, Corrections(corrupted=((100, 300),))).bodies["Leader"].pose
    assert not np.allclose(flagged[50], pose[50], atol=0.01)


def test_a_slow_take_of_many_hours_is_not_blown_up():
    take = channels(np.sin(np.arange(2000) / 20)[:, None], rate=0.01)
    assert len(describe_motion(take)) == 2000
    assert len(summarize(take, count=10).indices) == 10


def test_takes_with_equal_bytes_in_another_layout_are_not_confused():
    values = np.random.default_rng(0).random((60, 24), np.float32)
    features = channels(values)
    wide = replace(features, features=None, feature_names=(), images=features.features.reshape(60, 4, 6))
    tall = replace(wide, images=wide.images.reshape(60, 6, 4))
    integers = replace(features, features=features.features.view(np.int32))
    takes = [features, wide, tall, integers]
    assert len({take.content_hash for take in takes}) == 1
    together = [describe_motion(take).channels for take in takes]
    for take, described in zip(takes, together, strict=True):
        forget()
        assert np.array_equal(describe_motion(take).channels, described)
