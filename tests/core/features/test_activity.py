from dataclasses import replace

import numpy as np
import pytest

import mocapsum_core as ms
from mocapsum_core.features.activity import dancing_range
from mocapsum_core.features.motion import describe_motion
from mocapsum_core.project.settings import Corrections
from support.dances import channels, demo
from support.waiting import DANCE_START, DANCE_STOP, between_waits, standing


def range_of(take, **corrections):
    return dancing_range(describe_motion(take, Corrections(**corrections)))


def test_swaying_before_and_after_the_dance_is_taken_off():
    start, stop = range_of(between_waits())
    assert DANCE_START - 45 <= start <= DANCE_START
    assert DANCE_STOP <= stop <= DANCE_STOP + 45


def test_a_held_stance_is_dancing():
    take = between_waits(arms_out=True)
    assert range_of(take) == (0, len(take))


@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.parametrize("times", [1, 3])
def test_a_small_movement_is_dancing_if_it_is_repeated(times, backwards):
    # After a second of standing, the shoulders roll.
    take = between_waits()
    shoulders = [point for point, name in enumerate(take.point_names) if "Shoulder" in name]
    angles = 2 * np.pi * np.arange(48 * times) / 48
    roll = 0.05 * np.c_[np.sin(angles), np.zeros(len(angles)), 1 - np.cos(angles)]
    positions = take.positions.copy()
    positions[30 : 30 + len(roll), shoulders] += roll[:, None]
    start, stop = range_of(replace(take, positions=positions[::-1] if backwards else positions))
    wait = len(take) - stop if backwards else start
    assert wait == pytest.approx(30 if times > 1 else DANCE_START - 25, abs=20)


def test_an_analysed_range_is_left_whole():
    assert range_of(between_waits(), analysed=(10, 700)) == (10, 700)


@pytest.mark.parametrize("rows", [slice(None), slice(47, 311), slice(5, 6)])
@pytest.mark.parametrize("tempo", [1, 0.2])
def test_a_dance_loses_nothing_however_slow_and_wherever_it_is_cut(rows, tempo):
    dance = demo(12, 30, occlusion=False).recording
    take = replace(dance, positions=dance.positions[rows], rate=30 * tempo)
    assert range_of(take) == (0, len(take))


def test_a_take_in_which_nobody_dances_loses_nothing():
    take = replace(between_waits(), positions=standing(300))
    assert range_of(take) == (0, 300)
    assert range_of(channels(np.ones((90, 2)))) == (0, 90)


def test_features_lose_their_stillness_but_not_a_quiet_passage():
    times = np.arange(900) / 30
    size = np.select([times < 5, times < 15, times < 25], [0, 0.25, 1], 0)
    noise = np.random.default_rng(0).normal(0, 0.005, (900, 2))
    start, stop = range_of(channels((size * np.sin(np.pi * times))[:, None] + noise))
    assert 120 <= start <= 150
    assert 750 <= stop <= 780


def test_real_waits_and_stances(shared_data):
    start, stop = range_of(ms.load(shared_data / "dance" / "salsa_steps.csv"))
    assert 440 <= start <= 463
    assert stop >= 845
    assert range_of(ms.load(shared_data / "dance" / "indian13.bvh"))[0] == 0


def test_real_dances_that_open_with_small_movements_lose_nothing(shared_data):
    for name in ("routines/po_d10_0.npz", "routines/po_d10_2.npz", "dance/salsa_video.npz"):
        assert range_of(ms.load(shared_data / name))[0] == 0
