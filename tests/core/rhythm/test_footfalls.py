"""Footfalls of made-up dancers whose steps are known, and of real takes."""

import csv
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import mocapsum_core as ms
from mocapsum_core.demo.dance import make_demo
from mocapsum_core.project.settings import Corrections
from mocapsum_core.util.cache import forget
from support.stepping import RATE, STANDING, STRIKES, load_points, rows_labelled, stepping, turned_about


def assert_steps(take, within=0.07):
    found = ms.footfalls(take)
    for side, times in STRIKES.items():
        strikes = rows_labelled(found.marks, f"{side} Foot Strike") / take.rate
        offs = rows_labelled(found.marks, f"{side} Foot Off") / take.rate
        assert strikes == pytest.approx(times, abs=within)
        assert offs == pytest.approx(times - 0.4, abs=within + 0.02)


@pytest.mark.parametrize(
    "stride", [(0, 0), (0.6, 0), (-0.4, 0), (0, 0.3)], ids=["spot", "ahead", "back", "aside"]
)
def test_steps_in_any_direction(tmp_path, stride):
    assert_steps(load_points(tmp_path, stepping(stride)))


@pytest.mark.parametrize(("missing", "within"), [(("Heel",), 0.07), (("Heel", "Toe"), 0.09)])
def test_feet_with_fewer_points(tmp_path, missing, within):
    """A lone ankle is taken to lead the toes off the floor, but this dancer lifts the foot flat."""
    points = {name: track for name, track in stepping((0.6, 0)).items() if not name.endswith(missing)}
    assert_steps(load_points(tmp_path, points), within)


def test_on_the_toes(tmp_path):
    points = stepping((0.3, 0))
    for name, track in points.items():
        if not name.endswith("Toe"):
            track[:, 2] += 0.1
    assert_steps(load_points(tmp_path, points))


def test_on_a_treadmill(tmp_path):
    points = stepping((0.9, 0))
    belt = np.arange(len(points["Head"]))[:, None] / RATE * (0.9, 0, 0)
    assert_steps(load_points(tmp_path, {name: track - belt for name, track in points.items()}))


def test_up_a_slope(tmp_path):
    points = stepping((0.5, 0))
    for track in points.values():
        track[:, 2] += 0.12 * track[:, 0]
    assert_steps(load_points(tmp_path, points, up="+Z"))


def test_a_slow_noisy_tracker(tmp_path):
    random = np.random.default_rng(0)
    points = {name: track[::4] for name, track in stepping((0.5, 0)).items()}
    noisy = {name: track + random.normal(0, 0.008, track.shape) for name, track in points.items()}
    assert_steps(load_points(tmp_path, noisy, rate=RATE / 4), within=0.11)


def test_2d_keypoints(tmp_path):
    pixels = {name: track[:, [0, 2]] * (300, -300) + 700 for name, track in stepping((0.5, 0)).items()}
    take = load_points(tmp_path, pixels)
    assert take.is_flat
    assert_steps(take)


def test_a_pivot_is_no_step(tmp_path):
    """The dancer spins on the ball of the left foot, and the right goes round in the air."""
    share = np.clip(np.arange(3 * RATE) / RATE - 1, 0, 1)
    angles = np.pi * (1 - np.cos(np.pi * share))
    ball = 0.25 * np.array(STANDING["LeftHeel"]) + 0.75 * np.array(STANDING["LeftToe"])
    points = {name: turned_about(place, ball, angles) for name, place in STANDING.items()}
    for name in ("RightHeel", "RightAnkle", "RightToe"):
        points[name][:, 2] += 0.15 * np.sin(np.pi * share)
    marks = ms.footfalls(load_points(tmp_path, points)).marks
    assert [mark.label for mark in marks] == ["Right Foot Off", "Right Foot Strike"]


def test_a_jump_lifts_both_feet_and_a_held_leg_stays_lifted(tmp_path):
    times = np.arange(6 * RATE) / RATE
    flight = np.maximum(9.81 / 2 * (times - 1) * (1.5 - times), 0)
    points = {name: place + flight[:, None] * (0, 0, 1) for name, place in STANDING.items()}
    for name in ("LeftHeel", "LeftAnkle", "LeftToe"):
        points[name][:, 2] += np.interp(times, (2.5, 2.8, 5, 5.3), (0, 0.3, 0.3, 0))
    marks = ms.footfalls(load_points(tmp_path, points)).marks
    expected = {"Right Foot Off": [1], "Right Foot Strike": [1.5]}
    expected |= {"Left Foot Off": [1, 2.5], "Left Foot Strike": [1.5, 5.3]}
    for label, seconds in expected.items():
        assert rows_labelled(marks, label) / RATE == pytest.approx(seconds, abs=0.04)


def test_jittering_feet_do_not_step(tmp_path):
    random = np.random.default_rng(1)
    points = {name: place + random.normal(0, 0.015, (600, 3)) for name, place in STANDING.items()}
    found = ms.footfalls(load_points(tmp_path, points, rate=30))
    assert not found.marks
    assert "lands or leaves" in found.warnings[0]


def bump(start, stop, seconds=4):
    """(frames, 1): from 0 at `start` up to 1, and back to 0 at `stop`."""
    shares = np.clip((np.arange(seconds * RATE) / RATE - start) / (stop - start), 0, 1)
    return np.sin(np.pi * shares)[:, None] ** 2


def standing_with(trunk):
    """The dancer with planted feet, and the rest moved by (frames, 3) `trunk`."""
    return {name: place + trunk * (place[2] > 0.4) for name, place in STANDING.items()}


def strikes(folder, points, **options):
    marks = ms.footfalls(load_points(folder, points, **options)).marks
    return [mark.label.split()[0] for mark in marks if "Strike" in mark.label]


@pytest.mark.parametrize(
    ("lean", "expected"), [(0.2, ["Left", "Right", "Left"]), (0, ["Left", "Left"])], ids=["rock", "tap"]
)
def test_the_planted_foot_steps_too_if_it_gives_up_the_weight(tmp_path, lean, expected):
    """The left foot goes ahead and comes back, and the trunk leans after it or stays over the right."""
    points = standing_with(bump(1, 2.3) * (lean, lean / 2, 0) - (0, 0.1, 0))
    ahead = np.interp(np.arange(4 * RATE) / RATE, (1, 1.4, 1.9, 2.3), (0, 0.4, 0.4, 0))[:, None]
    for name in ("LeftHeel", "LeftAnkle", "LeftToe"):
        points[name] += ahead * (1, 0, 0) + (bump(1, 1.4) + bump(1.9, 2.3)) * (0, 0, 0.05)
    assert strikes(tmp_path, points) == expected


@pytest.mark.parametrize(
    ("sway", "offset", "expected"),
    [(0.04, 0, ["Left", "Right", "Left"]), (0, 0, []), (0, 0.1, [])],
    ids=["weight passes", "weight shared", "weight stays on one foot"],
)
def test_a_lifted_heel_is_a_step_if_the_weight_leaves_it_and_comes_back(tmp_path, sway, offset, expected):
    times = np.arange(4 * RATE)[:, None] / RATE
    points = standing_with((offset - sway * np.sin(2 * np.pi * times)) * (0, 1, 0))
    for side, start in (("Left", 1), ("Right", 1.5), ("Left", 2)):
        for name in ("Heel", "Ankle"):
            points[side + name] += bump(start, start + 0.5) * (0, 0, 0.05)
    assert strikes(tmp_path, points) == expected


def test_a_foot_that_a_tracker_misplaces_for_a_moment_does_not_step(tmp_path):
    points = {name: np.tile(place, (120, 1)) for name, place in STANDING.items()}
    for name in ("LeftHeel", "LeftAnkle", "LeftToe"):
        points[name][50:] += (0.1, 0, 0)
    assert strikes(tmp_path, points, rate=30) == []


def test_only_the_analysed_range_has_footfalls(tmp_path):
    take = load_points(tmp_path, stepping((0.5, 0)))
    marks = ms.footfalls(take, corrections=Corrections(analysed=(186, 426))).marks
    assert [mark.index for mark in marks] == [
        mark.index for mark in ms.footfalls(take).marks if 186 <= mark.index < 426
    ]


def test_takes_without_feet_say_so(tmp_path, cli):
    upper_body = {name: track for name, track in stepping((0, 0)).items() if track[0, 2] > 0.4}
    load_points(tmp_path, upper_body)
    np.savez(tmp_path / "angles.npz", rate=30, features=np.random.default_rng(0).normal(size=(90, 4)))
    for name in ("take.npz", "angles.npz"):
        status, table, errors = cli("footfalls", str(tmp_path / name))
        assert (status, len(table.splitlines())) == (0, 1)
        assert "no points that are known to be feet" in errors


@cache
def demo():
    return make_demo(12)


def test_each_dancer_of_the_demo_lands_on_the_beats():
    found = ms.footfalls(demo().recording)
    beats = np.array([mark.index for mark in demo().key_poses.marks])
    for dancer in ("Leader", "Follower"):
        strikes = [mark.index for mark in found.marks if mark.dancer == dancer and "Strike" in mark.label]
        assert len(strikes) >= 12
        assert max(abs(beats - row).min() for row in strikes) < 0.15 * demo().recording.rate


def test_it_can_be_cancelled():
    def cancel(done, stage):
        if stage == "Following the feet":
            raise ms.Cancelled

    forget()
    with pytest.raises(ms.Cancelled):
        ms.footfalls(demo().recording, progress=cancel)


def test_the_feet_are_followed_once_and_each_lane_has_marks_of_its_own():
    take = demo().recording
    first = ms.footfalls(take).marks
    stages = []
    second = ms.footfalls(take, progress=lambda done, stage: stages.append(stage)).marks
    assert "Following the feet" not in stages
    assert [mark.index for mark in first] == [mark.index for mark in second]
    assert not {mark.id for mark in first} & {mark.id for mark in second}


def test_a_c3d_holds_them_with_gait_contexts(tmp_path):
    import ezc3d

    take = demo().recording
    found = ms.footfalls(take)
    (path,) = ms.export(take, found.to_lane(), tmp_path / "dance.c3d", format="events")
    events = ezc3d.c3d(str(path))["parameters"]["EVENT"]
    stored = zip(*(events[name]["value"] for name in ("CONTEXTS", "LABELS", "ICON_IDS")), strict=True)
    kinds = (("Foot Strike", 1), ("Foot Off", 2))
    assert set(stored) == {(side, *kind) for side in ("Left", "Right") for kind in kinds}
    assert set(events["SUBJECTS"]["value"]) == {"Leader", "Follower"}
    read_back = {(event.index, event.label, event.dancer) for event in ms.load(path).events}
    assert read_back == {(mark.index, mark.label, mark.dancer) for mark in found.marks}


def test_the_command_writes_the_whole_take_with_events(tmp_path, cli):
    take = load_points(tmp_path, stepping((0.5, 0)))
    old, new = tmp_path / "old.c3d", tmp_path / "new.c3d"
    ms.export(take, ms.Lane(name="Old", marks=[ms.Mark(3, label="Left Foot Off")]), old, format="events")
    assert cli("footfalls", str(old), "-o", str(new), "--replace-events")[0] == 0
    written = ms.load(new)
    assert len(written) == len(take)
    assert [event.label for event in written.events] == [mark.label for mark in ms.footfalls(take).marks]


def test_a_foot_that_is_long_unseen_makes_no_steps(tmp_path):
    points = stepping((0.5, 0))
    for name in ("LeftHeel", "LeftAnkle", "LeftToe"):
        points[name][252:612] = np.nan
    found = ms.footfalls(load_points(tmp_path, points))
    assert rows_labelled(found.marks, "Left Foot Strike") / RATE == pytest.approx([1, 2, 6], abs=0.07)
    assert "3.0 s in which a foot is unseen" in found.warnings[0]


def test_real_walks_agree_with_force_plates(shared_data):
    errors = []
    for path in sorted((shared_data / "gait").glob("*.npz"))[::4]:
        marks = ms.footfalls(ms.load(path)).marks
        for event in csv.DictReader(path.with_suffix(".marks.csv").read_text().splitlines()):
            errors.append(abs(rows_labelled(marks, event["label"]) - int(event["index"])).min())
    assert np.mean(np.array(errors) <= 2) >= 0.85


def test_a_real_treadmill_walk_agrees_with_its_own_events(shared_data):
    take = ms.load(shared_data / "markers" / "treadmill_events.c3d")
    marks = ms.footfalls(replace(take, events=())).marks
    errors = [abs(rows_labelled(marks, event.label) - event.index).min() for event in take.events]
    assert len(marks) <= len(take.events)
    assert np.mean(np.array(errors) <= 2) >= 0.9


def test_real_salsa_on_kinect_has_three_steps_in_each_basic(shared_data):
    marks = ms.footfalls(ms.load(shared_data / "dance" / "salsa_steps.csv")).marks
    landings = [mark for mark in marks if "Strike" in mark.label and 463 <= mark.index < 552]
    assert "".join(mark.label[0] for mark in landings) == "LRLRLRLRL"
