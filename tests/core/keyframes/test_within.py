"""The fewest key poses that keep every joint within a distance."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mocapsum_core as ms
from mocapsum_core.features.animation import LocalPoses, played_positions
from mocapsum_core.keyframes.within import selection
from mocapsum_core.keyframes.within.spans import fewest_keys
from mocapsum_core.project.lanes import earlier_run
from mocapsum_core.project.model import Project, TakeLink
from mocapsum_core.project.settings import BodyLayout, Corrections, Swap
from support.capture_files import ASF, JOINTS, NAMES, amc, bvh, walker
from support.marker_takes import couple, edited, feature_take
from support.playing import greedy_keys, on_lines, played, strays, swaying, write_swaying

ROUNDING = 1e-5


@pytest.fixture
def dance(tmp_path):
    motion = write_swaying(tmp_path / "dance.bvh")
    return ms.load(tmp_path / "dance.bvh"), motion


def points(positions):
    return ms.from_array(positions, 30, NAMES, units="m", up="+Z")


@pytest.mark.parametrize("within", [0.01, 0.03, 0.2])
def test_a_skeleton_plays_back_within_the_distance_from_fewer_keys_than_greedy_needs(dance, within):
    take, motion = dance
    keys = ms.summarize(take, within=within)
    errors = np.linalg.norm(played(motion, keys.indices) - played(motion), axis=2)
    assert keys.indices[[0, -1]].tolist() == [0, len(take) - 1]
    assert errors.max() <= within + ROUNDING
    assert keys.error == pytest.approx((errors.mean(), errors.max()), rel=0.01)
    assert len(keys) < 0.9 * len(greedy_keys(partial(played, motion), played(motion), within))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.integers(2, 33), st.floats(0.2, 3))
def test_no_fewer_keys_would_do(seed, length, tolerance):
    curve = np.random.default_rng(seed).normal(size=length).cumsum()

    def errors(before, after, rows):
        share = (rows - before) / (after - before)
        return np.abs(curve[before] + share * (curve[after] - curve[before]) - curve[rows])

    def holds(start, end):
        return errors(start, end, np.arange(start, end)).max() <= tolerance

    least = [1]
    for end in range(1, length):
        least.append(1 + min(least[start] for start in range(end) if holds(start, end)))
    keys = fewest_keys(np.array([0, length - 1]), errors, tolerance, lambda: None)
    assert all(map(holds, keys[:-1], keys[1:]))
    assert len(keys) == least[-1]


def test_the_users_marks_stay_and_the_rest_is_fitted_around_them(dance):
    take, motion = dance
    free = ms.summarize(take, within=0.03).indices
    marks = [7, 8, *free[[8, 14, 20]] - 1]
    keys = ms.summarize(take, within=0.03, keep=marks).indices
    assert set(marks) <= set(keys)
    assert strays(played(motion, keys), played(motion)).max() <= 0.03 + ROUNDING
    assert len(keys) < len(np.union1d(free, marks))


def test_the_distance_holds_on_the_way_to_a_mark_outside_the_range(dance):
    take, motion = dance
    keys = ms.summarize(take, within=0.03, start=100, stop=150, keep=[20, 200]).indices
    assert (keys[0], keys[-1]) == (20, 200)
    assert {100, 149} <= set(keys)
    assert strays(played(motion, keys), played(motion))[20:201].max() <= 0.03 + ROUNDING


def test_a_skeleton_is_played_whole_and_as_captured_whatever_its_layout_and_repairs(tmp_path):
    motion = swaying()
    motion[0, 3:] = 0  # a rest pose, which cleaning replaces
    (tmp_path / "dance.bvh").write_text(bvh(motion))
    trunk = BodyLayout({"A": ("Hips", "LeftUpLeg", "RightUpLeg")})
    take = ms.load(tmp_path / "dance.bvh", layout=trunk)
    repairs = Corrections(swaps=(Swap("LeftHand", "RightHand", 50, 90),), corrupted=((100, 140),))
    keys = ms.summarize(take, within=0.03, corrections=repairs).indices
    assert keys[:2].tolist() == [0, 1]
    assert strays(played(motion, keys), played(motion)).max() <= 0.03 + ROUNDING


def test_a_bone_that_stretches_gets_its_keys(tmp_path):
    reaches = np.interp(np.arange(60), [10, 25, 40], [50, 90, 50])
    (tmp_path / "arm.bvh").write_text(
        "HIERARCHY\nROOT Base\n{\nOFFSET 0 0 0\nCHANNELS 1 Zrotation\n"
        "JOINT Tip\n{\nOFFSET 50 0 0\nCHANNELS 1 Xposition\n}\n}\n"
        "MOTION\nFrames: 60\nFrame Time: 0.02\n" + "".join(f"30 {reach}\n" for reach in reaches)
    )
    keys = ms.summarize(ms.load(tmp_path / "arm.bvh", units="cm"), within=0.002)
    assert keys.indices.tolist() == [0, 10, 25, 40, 59]


def test_the_mean_is_of_what_was_captured_when_a_dancer_enters_late():
    def enter_late(positions):
        positions[:400, list(whole.body.dancers[1].points)] = np.nan

    whole = couple(6)
    take = edited(whole, enter_late)
    keys = ms.summarize(take, within=0.03)
    errors = np.linalg.norm(on_lines(ms.clean(take).positions, keys.indices) - take.positions, axis=2)
    assert np.nanmax(errors) <= 0.03 + ROUNDING
    assert keys.error.mean == pytest.approx(np.nanmean(errors), rel=0.01)


def test_the_lane_has_no_ranks_and_replaces_only_its_own_kind(dance):
    counted, close, loose = (
        ms.summarize(dance[0], **settings).to_lane()
        for settings in ({"count": 9}, {"within": 0.03}, {"within": 0.1})
    )
    assert (close.name, {mark.rank for mark in close.marks}) == ("Animation keys", {None})
    project = Project(take=TakeLink(), lanes=[close, counted])
    assert earlier_run(project, loose) is close
    assert earlier_run(project, counted) is counted


def test_any_rows_are_played_as_the_independent_player_does(dance):
    take, motion = dance
    keys, rows = np.array([10, 30, 31, 90]), np.arange(120)
    joints = [take.point_names.index(name) for name in JOINTS]
    positions = played_positions(take, take.positions, keys, rows)[:, joints]
    assert positions == pytest.approx(played(motion, keys)[rows], abs=1e-4)


def test_windows_cost_hardly_a_key(dance, monkeypatch):
    take, motion = dance
    at_once = ms.summarize(take, within=0.005)
    monkeypatch.setattr(selection, "WINDOW", 70)
    keys = ms.summarize(take, within=0.005).indices
    assert strays(played(motion, keys), played(motion)).max() <= 0.005 + ROUNDING
    assert len(keys) <= len(at_once) + 1


def test_travel_counts_and_a_long_stillness_needs_no_key():
    positions = np.repeat(walker(1), 1500, axis=0)
    positions[..., 0] += np.interp(np.arange(1500), [701, 731], [0, 1])[:, None]
    keys = ms.summarize(points(positions), within=0.01).indices
    assert keys.tolist() == [0, 701, 731, 1499]


def test_the_distance_holds_for_the_capture_and_for_its_repair():
    def damage(positions):
        positions[100:120, 3] = np.nan
        positions[200, 7] += 0.6

    take = edited(couple(6), damage)
    keys = ms.summarize(take, within=0.03).indices
    repaired = ms.clean(take).positions
    captured = np.where(np.isnan(take.positions), repaired, take.positions)
    assert strays(captured, repaired).max() > 0.5
    for positions in (captured, repaired):
        assert strays(on_lines(positions, keys), positions).max() <= 0.03 + ROUNDING


def test_uneven_frames_are_played_by_their_times():
    times = np.r_[0, np.random.default_rng(0).uniform(0.01, 0.06, 90).cumsum()]
    positions = walker(1) + times[:-1, None, None] * [1, 0, 0]
    take = replace(points(positions), frame_times=times)
    assert ms.summarize(take, within=0.002).indices.tolist() == [0, 89]


def test_one_dancer_and_a_range(tmp_path):
    motions = [write_swaying(tmp_path / f"{name}.bvh", seed=seed) for seed, name in enumerate("ab")]
    take = ms.load(tmp_path / "a.bvh", tmp_path / "b.bvh")
    both = ms.summarize(take, within=0.03).indices
    for motion in motions:
        assert strays(played(motion, both), played(motion)).max() <= 0.03 + ROUNDING
    alone = ms.summarize(take, within=0.03, dancer="B").indices
    assert alone.tolist() == ms.summarize(ms.load(tmp_path / "b.bvh"), within=0.03).indices.tolist()
    part = ms.summarize(take, within=0.03, stop=150, corrections=Corrections(analysed=(40, 200))).indices
    assert part[[0, -1]].tolist() == [40, 149]


def test_rigs_know_where_their_points_are_on_the_takes_axes(tmp_path):
    write_swaying(tmp_path / "a.bvh", frames=20)
    (tmp_path / "b.asf").write_text(ASF)
    (tmp_path / "b.amc").write_text(amc(np.random.default_rng(0).uniform(-20, 20, (20, 10))))
    take = ms.load(tmp_path / "a.bvh", tmp_path / "b.amc", rate=30)
    assert not np.allclose(take.rigs[1].to_take, np.diag(take.rigs[1].to_take.diagonal()))
    assert sorted(point for rig in take.rigs for point in rig.joints) == list(range(len(take.point_names)))
    for rig in take.rigs:
        posed = LocalPoses.of(rig, slice(None)).positions().T[:, list(rig.joints.values())]
        assert posed == pytest.approx(take.positions[:, list(rig.joints)], abs=ROUNDING)


def test_a_single_frame_is_its_own_key(dance):
    assert ms.summarize(dance[0], within=0.03, start=5, stop=6).indices.tolist() == [5]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"within": 0}, "at least 0.001"),
        ({"within": 3}, "for 3 cm, give 0.03"),
        ({"within": 1}, "for 1 cm, give 0.01"),
        ({"within": 80}, "at most 0.5"),
        ({"within": float("nan")}, "at least"),
        ({"within": 0.03, "count": 9}, "leave out count"),
        ({"within": 0.03, "method": "hsmrs"}, "no setting within"),
    ],
)
def test_settings_that_make_no_sense_are_refused(dance, options, words):
    with pytest.raises(ms.MocapError, match=words):
        ms.summarize(dance[0], **options)


def test_features_have_no_metres():
    with pytest.raises(ms.MocapError, match="needs joints or markers"):
        ms.summarize(feature_take(np.random.default_rng(0).normal(size=(60, 3))), within=0.03)
