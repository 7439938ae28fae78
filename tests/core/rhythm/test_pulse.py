"""The beat from the motion."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

import mocapsum_core as ms
from mocapsum_core.body.heading import upright
from mocapsum_core.demo.dance import make_demo
from mocapsum_core.features.motion import describe_motion
from mocapsum_core.project.settings import Corrections
from mocapsum_core.rhythm.pulse import find_pulse
from support.music import drifting_pulses, share_matched

RATE = 30


@pytest.fixture(scope="module")
def demo():
    made = make_demo(40, 60, occlusion=False)
    return made.recording, np.array([mark.index for mark in made.key_poses.marks])


def features(values):
    names = tuple(map(str, range(values.shape[1])))
    nobody = np.zeros((len(values), 0, 3), np.float32)
    return ms.Recording(RATE, nobody, features=values.astype(np.float32), feature_names=names)


def posing(counts, seconds, poses=4, seed=0):
    """(frames, 12): channels that ease into the next of a few poses on each of the times `counts`."""
    random = np.random.default_rng(seed)
    shapes = random.normal(size=(poses, 12))
    number, share = np.divmod(np.interp(np.arange(seconds * RATE) / RATE, counts, np.arange(len(counts))), 1)
    eased = (1 - np.cos(np.pi * share[:, None])) / 2
    here, there = (shapes[(number.astype(int) + step) % poses] for step in (0, 1))
    return here + eased * (there - here) + random.normal(0, 0.005, (len(share), 12))


def stepping(take, landings, rise=0.0):
    """The first pose of `take`, three steps forward and three back, with a foot landing at each time.

    The trunk rises and falls by `rise` metres with each three steps.
    """
    times = np.arange(landings[0], landings[-1], 1 / RATE)
    steps = np.interp(times, landings, np.arange(len(landings)))
    number, share = np.divmod(steps, 1)
    eased = (1 - np.cos(np.pi * share)) / 2
    places = 0.3 * np.array([0, 1, 2, 3, 2, 1])
    before, standing, after = (places[(number.astype(int) + step) % 6] for step in (-1, 0, 1))
    standing_pose = upright(take.positions[:1], take.up_axis)
    positions = standing_pose.repeat(len(times), axis=0)
    is_leg = np.array(take.body.parts) == "legs"
    positions[:, ~is_leg, 0] += (standing + eased * (after - standing))[:, None]
    positions[:, ~is_leg, 2] -= rise / 2 * np.cos(2 * np.pi * steps / 3)[:, None]
    for turn, side in enumerate(["left", "right"]):
        leg = is_leg & (np.array(take.body.sides) == side)
        swings = number % 2 == turn
        positions[:, leg, 0] += np.where(swings, before + eased * (after - before), standing)[:, None]
        positions[:, leg, 2] += np.where(swings, 0.06 * np.sin(np.pi * share) ** 2, 0)[:, None]
    positions += np.random.default_rng(0).normal(0, 0.004, positions.shape)
    return replace(take, rate=RATE, positions=positions, up_axis="+Z")


def seconds_of(take, **options):
    return np.array(ms.beats(take, **options).indices) / take.rate


def test_the_demo_has_one_count_a_step_as_its_tempo_drifts(demo):
    take, steps = demo
    assert share_matched(find_pulse(describe_motion(take)), steps, 0.08 * take.rate) > 0.95


def test_standing_before_and_after_has_no_counts():
    channels = posing(drifting_pulses(30, 0.6, start=8), 40)
    found = seconds_of(features(channels))
    assert found[0] > 7.3 and found[-1] < 30
    assert len(found) > 30


def test_counting_goes_on_through_a_short_gap_in_the_capture(demo):
    take, steps = demo
    positions = take.positions.copy()
    positions[1200:1290] = np.nan
    found = ms.beats(replace(take, positions=positions)).indices
    assert share_matched(found, steps, 0.1 * take.rate) > 0.95


def test_only_the_analysed_range_is_counted(demo):
    take, steps = demo
    found = ms.beats(take, corrections=Corrections(analysed=(600, 1800))).indices
    assert share_matched(found, steps[(steps >= 600) & (steps < 1800)], 0.08 * take.rate) > 0.9


def test_two_dances_each_keep_their_own_tempo():
    slow = drifting_pulses(41, 0.75, 0.02)
    counts = np.r_[slow, drifting_pulses(80, 0.52, 0.02, start=slow[-1] + 0.52)]
    assert share_matched(seconds_of(features(posing(counts, 80))), counts, 0.1) > 0.9


def test_silhouettes_have_a_pulse():
    counts = drifting_pulses(25, 0.6, start=0)
    arms = 16 + 4 * posing(counts, 24)[:, :4].clip(-3, 3)
    images = np.arange(32) < arms.repeat(8, axis=1)[:, :, None]
    take = ms.Recording(RATE, np.zeros((len(images), 0, 3), np.float32), images=255 * images.astype(np.uint8))
    assert share_matched(seconds_of(take), counts, 0.1) > 0.9


@pytest.mark.parametrize(
    ("rise", "bar", "counts"),
    [(0, None, 4), (0, "8", 4), (0.14, None, 3), (0, "3", 3)],
    ids=["salsa", "salsa in a given bar", "waltz", "level waltz in a given bar"],
)
def test_three_even_steps_take_four_counts_unless_they_are_a_waltz(demo, rise, bar, counts):
    take = stepping(demo[0], 0.42 * np.arange(60), rise)
    assert np.diff(seconds_of(take, bar=bar)).mean() == pytest.approx(3 * 0.42 / counts, rel=0.03)


def test_a_quick_figure_of_six_with_leg_lifts_keeps_one_count_a_step(demo):
    take, steps = demo
    quick = replace(take, rate=85)
    assert share_matched(ms.beats(quick).indices, steps, 0.08 * quick.rate) > 0.95


def test_an_uneven_bar_is_found_in_the_motion_when_it_is_given():
    pulses = drifting_pulses(41, 0.24, 0.04, start=0)
    counts = pulses[np.isin(np.arange(len(pulses)) % 7, (0, 3, 5))]
    found = ms.beats(features(posing(counts, 40, poses=6)), bar="3+2+2")
    assert share_matched(np.array(found.indices) / RATE, counts, 0.1) > 0.9
    assert np.abs(counts[::3] - found.counts.count_one / RATE).min() < 0.1


@pytest.mark.parametrize("blur", [0.1, 3])
@pytest.mark.parametrize("channels", [1, 20])
def test_noise_has_no_pulse(channels, blur):
    noise = gaussian_filter1d(np.random.default_rng(0).normal(size=(900, channels)), blur, axis=0)
    found = ms.beats(features(noise))
    assert found.indices == ()
    assert "no clear pulse" in found.warnings[0]


@pytest.mark.parametrize("rate", [4, 25, 32])
def test_resampling_makes_no_pulse(demo, rate):
    take, _ = demo
    jitter = np.random.default_rng(0).normal(0, 0.02, take.positions[: 40 * rate].shape).astype(np.float32)
    assert ms.beats(replace(take, rate=rate, positions=take.positions[0] + jitter)).indices == ()


@pytest.mark.parametrize("jitter", [0, 0.003])
def test_standing_has_no_pulse(demo, jitter):
    take, _ = demo
    positions = take.positions[:1] + np.random.default_rng(0).normal(0, jitter, take.positions[:900].shape)
    assert ms.beats(replace(take, positions=positions.astype(np.float32))).indices == ()


@pytest.mark.parametrize("frames", [2, 100])
def test_a_very_short_take_has_no_pulse(demo, frames):
    take, _ = demo
    assert ms.beats(replace(take, positions=take.positions[:frames])).indices == ()


def test_the_search_can_be_cancelled():
    def cancel(done, stage):
        if done > 0.7:
            raise ms.Cancelled

    with pytest.raises(ms.Cancelled):
        ms.beats(features(posing(drifting_pulses(20, 0.5), 20, seed=5)), progress=cancel)


@pytest.mark.parametrize("couple", ["01", "05", "10"])
def test_real_salsa_is_counted_in_eights(shared_data, couple):
    take = ms.load(*(shared_data / "salsa" / f"salsa{couple}_{dancer}.bvh" for dancer in "ab"))
    assert 2.5 < 8 * np.diff(seconds_of(take)).mean() < 3.2


def test_real_salsa_with_evenly_spread_steps_has_four_counts_to_each_three(shared_data):
    found = ms.beats(ms.load(shared_data / "dance" / "salsa_steps.csv")).indices
    starts = np.loadtxt(shared_data / "dance" / "salsa_steps.marks.csv", delimiter=",", skiprows=1, usecols=0)
    assert np.diff(found).mean() == pytest.approx(np.diff(starts).mean() / 4, rel=0.03)


def test_a_real_charleston_is_counted_on_its_steps_and_not_its_kicks(shared_data):
    take = ms.load(shared_data / "dance" / "93_08.amc")
    strikes = np.array([mark.index for mark in ms.footfalls(take).marks if "Strike" in mark.label])
    distances = np.abs(strikes[:, None] / take.rate - seconds_of(take)).min(axis=1)
    assert np.median(distances) < 0.07


@pytest.mark.parametrize(
    "name", ["everyday/s01_e01.npz", "actions/13_29.amc", "angles/86_04.csv", "exercise/14_14.csv"]
)
def test_real_mixed_actions_have_no_pulse(shared_data, name):
    assert ms.beats(ms.load(shared_data / name)).indices == ()


@pytest.mark.parametrize("name", ["player00_0027_face-on_real", "player00_0028_face-on_slow"])
def test_one_swing_on_the_spot_has_no_clear_pulse(shared_data, name):
    assert len(find_pulse(describe_motion(ms.load(shared_data / "golf" / f"{name}.npz")))) == 0


@pytest.mark.parametrize("name", ["street/jb_d07_5", "street/po_d10_1", "routines/jb_d09_1"])
def test_a_faint_pulse_is_offered_with_a_warning_and_kept_from_patterns(shared_data, name):
    take = ms.load(shared_data / f"{name}.npz")
    found = ms.beats(take)
    assert found.is_faint and found.indices and "faint" in found.warnings[0]
    assert len(find_pulse(describe_motion(take))) == 0


def test_a_faint_dance_after_a_clear_one_is_counted_too(shared_data):
    clear, faint = (ms.load(shared_data / f"{name}.npz") for name in ("routines/ho_d21_0", "street/jb_d07_0"))
    unseen = np.full_like(clear.positions[: 6 * RATE], np.nan)
    take = replace(clear, positions=np.concatenate([clear.positions, unseen, faint.positions]))
    found = ms.beats(take)
    assert found.indices[-1] > len(take) - 2 * RATE
    assert "faint in places" in found.warnings[0]
    assert find_pulse(describe_motion(take))[-1] < len(clear)
