import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mocapsum_core import summarize
from mocapsum_core.cleaning.damage import damaged
from mocapsum_core.cleaning.pipeline import clean
from mocapsum_core.demo.install import install_demo
from mocapsum_core.features.kinematics import poses
from mocapsum_core.features.rebuild import rebuild_error
from mocapsum_core.keyframes.auto.visvalingam import Chords
from mocapsum_core.keyframes.snapping import hold_points
from mocapsum_core.project.settings import Corrections
from support.dances import SIX_STEPS, channels, demo, f1, labels_at, recall, rows_of, turned, with_rare_action


@pytest.mark.parametrize(("seed", "rate"), [(0, 120), (1, 120), (2, 100), (3, 30)])
def test_every_step_is_found_with_the_count_left_to_the_method(seed, rate):
    dance = demo(rate=rate, seed=seed)
    keys = summarize(dance.recording).indices
    for step in SIX_STEPS:
        assert recall(rows_of(dance.key_poses.marks, step), keys, round(0.1 * rate)) >= 0.9, step
    assert len(keys) <= 1.05 * len(dance.key_poses.marks)


def test_key_frames_survive_damage_and_rebuild_better_than_even_ones():
    take = demo(30, occlusion=False).recording
    keys, even = (summarize(take, method, count=45).indices for method in ("auto", "uniform"))
    assert f1(keys, summarize(damaged(take), count=45).indices, 12) >= 0.9
    centred = poses(take, clean(take))
    assert rebuild_error(centred, keys) < 0.85 * rebuild_error(centred, even)


def test_the_way_the_room_faces_and_its_size_do_not_matter():
    take = demo(20).recording
    other = turned(replace(take, positions=1.3 * take.positions), 2.0)
    assert f1(summarize(take).indices, summarize(other).indices, 4) > 0.95


def test_a_hold_gets_one_key_frame_soon_after_it_begins_and_the_rest_ranks_last():
    times = np.arange(30 * 30) / 30
    raised = np.interp(times % 6, [1.5, 2, 4, 4.5], [0, 1, 1, 0])
    keys = summarize(channels(np.stack([raised, 2 * raised], 1)))
    phases = times[keys.indices] % 6
    assert len(keys) == 10  # five holds and five returns
    assert np.all(np.abs(phases[::2] - 2.2) < 0.2)
    assert np.all(np.abs(phases[1::2] - 4.7) < 0.2)
    assert sorted(keys.ranks[::2]) == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("seconds", [0.3, 0.7, 1.4])
def test_a_hold_is_marked_where_the_movement_into_it_ends_whatever_its_tempo(seconds):
    times = np.arange(40 * 30) / 30
    raised = (1 - np.cos(np.pi * np.interp(times % 8, [3 - seconds, 3, 5, 5 + seconds], [0, 1, 1, 0]))) / 2
    keys = summarize(channels(np.stack([raised, 2 * raised], 1)), count=5)
    assert times[keys.indices] == pytest.approx(np.arange(3, 40, 8), abs=0.11)


def test_a_bend_passed_at_full_speed_adds_nothing_to_the_count():
    times = np.arange(30 * 30) / 30
    angle = np.pi * (1 - np.cos(np.pi * np.interp(times % 6, [1, 2, 4, 5], [0, 1, 1, 0]))) / 2
    keys = summarize(channels(np.stack([np.cos(angle), np.sin(angle)], 1)))
    assert times[keys.indices] == pytest.approx(np.arange(2, 30, 3), abs=0.15)


def test_a_live_count_gives_what_a_new_run_gives_and_frames_barely_move():
    take = demo(20).recording
    keys = summarize(take)
    for count in (1, 7, 20, 45):
        assert np.array_equal(keys.with_count(count).indices, summarize(take, count=count).indices)
        assert recall(keys.with_count(count).indices, keys.with_count(count + 1).indices, 16) == 1
    for count in range(1, keys.max_count + 1):
        assert len(np.unique(keys.with_count(count).indices)) == count


def test_kept_marks_stay_and_are_not_doubled():
    dance = demo(20)
    kept = rows_of(dance.key_poses.marks)[::3] + 5
    keys = summarize(dance.recording, keep=kept)
    assert set(kept) <= set(keys.indices)
    assert f1(rows_of(dance.key_poses.marks), keys.indices, 12) == 1
    assert set(kept) <= set(keys.with_count(keys.max_count).indices)


def test_a_range_and_corrupted_frames_are_respected():
    dance = demo(20)
    flagged = Corrections(corrupted=((900, 1100),))
    keys = summarize(dance.recording, start=601, stop=1800, corrections=flagged).indices
    assert keys.min() >= 601 and keys.max() < 1800
    assert not ((keys >= 900) & (keys < 1100)).any()
    truth = rows_of(dance.key_poses.marks)
    assert recall(truth[(truth > 1150) & (truth < 1750)], keys, 12) == 1


def test_a_dancer_or_a_body_part_is_followed_alone():
    take, peak = with_rare_action(12, at=6)
    still = take.positions.copy()
    moving = [take.point_names.index(f"Leader:{joint}Right") for joint in ("Elbow", "Wrist", "Hand")]
    assert abs(summarize(take, count=1, dancer="Leader", part="arms").indices[0] - peak) <= 6
    still[:, moving] = demo(12, 30).recording.positions[:, moving]
    unswung = replace(take, positions=still)
    assert np.array_equal(*(summarize(each, dancer="Follower").indices for each in (take, unswung)))
    legs = summarize(demo().recording, part="legs").indices
    assert recall(rows_of(demo().key_poses.marks), legs, 12) > 0.9


def test_distinct_poses_show_each_pose_once_whichever_way_it_faces():
    dance = demo()
    shown = labels_at(summarize(dance.recording, distinct=True).indices, dance.key_poses)
    assert sorted(label.rstrip("123") for label in shown) == [
        "AH",
        "BK",
        "CL",
        "DIP",
        "FW",
        "IP",
        "LLU",
        "RLU",
    ]
    kept = rows_of(dance.key_poses.marks, "CL")[:1]
    assert len(summarize(dance.recording, distinct=True, keep=kept)) == len(shown)
    assert len(summarize(dance.recording, distinct=True, count=120)) == 120


def test_each_pattern_gets_its_own_key_poses():
    dance = demo()
    marks = summarize(dance.recording, per_pattern=True).to_lane().marks
    shown = labels_at(rows_of(marks), dance.key_poses)
    patterns = {step: mark.label for step, mark in zip(shown, marks, strict=True)}
    assert "" != patterns["LLU"] != patterns["AH"] != ""
    assert {label.rstrip("123") for label in shown} == {"AH", "BK", "CL", "DIP", "FW", "IP", "LLU", "RLU"}
    assert len(shown) <= 16


def test_a_short_rare_action_gets_a_key_frame_in_a_long_take():
    take, peak = with_rare_action(600, at=371)
    assert np.abs(summarize(take, count=30).indices - peak).min() <= 15


def test_noise_on_a_still_body_is_not_a_dance():
    take = demo(20, occlusion=False).recording
    noise = np.random.default_rng(0).normal(0, 0.001, take.positions.shape).astype(np.float32)
    assert len(summarize(replace(take, positions=take.positions[:1] + noise))) == 1


@given(st.integers(1, 90), st.sampled_from([1.0, 10.0, 30.0, 120.0, 1000.0]), st.booleans(), st.data())
def test_any_take_gives_exactly_the_count(frames, rate, constant, data):
    values = np.random.default_rng(frames).normal(size=(frames, 3)).cumsum(0) * (not constant)
    count = data.draw(st.integers(1, frames))
    keep = data.draw(st.sets(st.integers(0, frames - 1), max_size=count))
    distinct = data.draw(st.booleans())
    keys = summarize(channels(values, rate), count=count, keep=keep, distinct=distinct).indices
    assert len(set(keys)) == count
    assert keep <= set(keys) <= set(range(frames))


def test_a_chords_error_is_that_of_the_straight_line_even_far_into_a_take():
    points = np.sin(np.arange(110_000)[:, None] * [0.1, 0.23]) + 1
    starts, ends = np.array([0, 5, 109_980]), np.array([1, 70, 109_990])
    direct = [
        ((np.linspace(points[start], points[end], end - start + 1) - points[start : end + 1]) ** 2).sum()
        for start, end in zip(starts, ends, strict=True)
    ]
    assert Chords(points).error(starts, ends) == pytest.approx(direct, abs=1e-5)


def test_marks_snap_to_the_beats_outside_the_analysed_range_too():
    dance = demo(20)
    points = hold_points(dance.recording, Corrections(analysed=(0, 300)))
    assert f1(rows_of(dance.key_poses.marks), points, 12) > 0.95
    assert np.all(np.diff(points) > 0)


def test_the_default_needs_no_heavy_library(tmp_path):
    script = (
        "import sys, mocapsum_core as ms; take = ms.load(sys.argv[1]); ms.summarize(take); "
        "ms.propagate(take, [ms.Mark(500)]); print(*{'torch', 'hmmlearn'} & set(sys.modules))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, install_demo(tmp_path)], capture_output=True, check=True
    )
    assert not done.stdout.strip()


def test_a_long_take_is_summarized_as_well_as_a_short_one():
    dance = demo(900, 30)
    assert f1(rows_of(dance.key_poses.marks), summarize(dance.recording).indices, 3) > 0.98


def test_the_top_of_a_jump_is_a_key_frame_though_the_pose_never_changes():
    take = demo(12, 30, occlusion=False).recording
    times = np.arange(len(take)) / take.rate
    positions = np.repeat(take.positions[:1], len(take), axis=0)
    positions[:, :, 2] += np.maximum(0.4 - 4.9 * (times % 4 - 2) ** 2, 0)[:, None]
    keys = summarize(replace(take, positions=positions)).indices
    assert recall(np.array([60, 180, 300]), keys, 2) == 1


def test_a_steady_turn_on_the_spot_gets_key_frames_all_the_way_round():
    take = demo(12, 30, occlusion=False).recording
    first = replace(take, positions=take.positions[:1])
    angles = 2 * np.pi * np.arange(len(take)) / 90
    positions = np.concatenate([turned(first, angle).positions for angle in angles])
    keys = summarize(replace(take, positions=positions)).indices
    assert len(keys) >= 8
    assert np.diff(keys).max() <= 60


def test_a_quiet_passage_of_a_vigorous_take_keeps_its_key_frames():
    times = np.arange(80 * 30) / 30
    swing = np.sin(np.pi * times) * np.where(times < 40, 1, 0.2)
    keys = summarize(channels(np.stack([swing, 2 * swing], 1))).indices
    assert recall(np.arange(15, len(times), 30), keys, 3) >= 0.9


def test_a_hold_that_drifts_is_marked_at_its_start():
    times = np.arange(40 * 30) / 30
    raised = np.interp(times % 8, [2.5, 3, 5, 6, 6.5], [0, 0.85, 1, 1, 0])
    keys = summarize(channels(np.stack([raised, 2 * raised], 1))).indices
    assert recall(30 * np.arange(3, 40, 8), keys, 10) == 1
