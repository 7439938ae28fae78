import csv
import io
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from msgspec import structs
from scipy.spatial.transform import Rotation

from mocapsum_core import Mark, MocapError, Segment, Study, load, propagate, propose_marks
from mocapsum_core.demo.install import install_demo
from mocapsum_core.project.settings import Corrections
from mocapsum_core.util.smoothing import smooth
from support.dances import SIX_STEPS, channels, demo, f1, labels_at, recall, rows_of, turned

CYCLE = slice(6, 12)


def assert_steps_found(lane, truth, tolerance=12, least=0.9):
    for step in SIX_STEPS:
        assert f1(rows_of(truth, step), rows_of(lane.standing(), step), tolerance) >= least, step


def test_one_marked_cycle_gives_the_whole_dance_and_the_initial_postures_keep_their_labels():
    marks = demo().key_poses.marks
    lane = propagate(demo().recording, marks[CYCLE])
    assert_steps_found(lane, marks[:6] + marks[12:])
    assert lane.role == "suggestions"
    assert {(mark.origin, mark.source) for mark in lane.marks} == {("computed", "propagate")}
    assert all(0 < mark.confidence <= 1 for mark in lane.marks)
    assert np.abs(rows_of(lane.marks)[:, None] - rows_of(marks[CYCLE])).min() > 12


@pytest.mark.parametrize("number", [6, 8, 10])
def test_one_initial_posture_does_not_find_the_other_two(number):
    dance = demo()
    given = dance.key_poses.marks[number]
    found = rows_of(propagate(dance.recording, [given]).standing())
    assert set(labels_at(found, dance.key_poses)) == {given.label}
    assert len(found) >= 9


def test_unlabelled_marks_of_a_cycle_are_each_found():
    marks = demo().key_poses.marks
    found = propagate(demo().recording, [Mark(mark.index) for mark in marks[CYCLE]]).standing()
    assert (
        f1(rows_of(mark for mark in marks[:6] + marks[12:] if mark.label in SIX_STEPS), rows_of(found), 12)
        > 0.95
    )


@pytest.mark.parametrize("tempo", [0.7, 1.0, 1.4])
def test_another_take_at_another_rate_tempo_size_and_facing(tempo):
    other = demo(rate=50, seed=4)
    take = turned(replace(other.recording, rate=50 * tempo, positions=0.8 * other.recording.positions), 2.5)
    lane = propagate(demo().recording, demo().key_poses.marks[CYCLE], target=take)
    # Two of the twelve first Initial Postures are reached from another figure, and may be missed.
    assert_steps_found(lane, other.key_poses.marks, 5, least=0.85)
    assert lane.provenance.take_hash == take.content_hash


def test_another_dancer():
    marks = demo().key_poses.marks
    lane = propagate(demo().recording, marks[CYCLE], dancer="Leader", target_dancer="Follower")
    assert_steps_found(lane, marks)
    assert {mark.dancer for mark in lane.marks} == {"Follower"}


def test_a_mirror_image_is_found_only_when_asked_for():
    dance = demo(30)
    take = dance.recording
    swapped = [
        name.replace("Left", "*").replace("Right", "Left").replace("*", "Right") for name in take.point_names
    ]
    columns = [take.point_names.index(name) for name in swapped]
    image = replace(take, positions=take.positions[:, columns] * np.float32([-1, 1, 1]))
    given, truth = dance.key_poses.marks[9:10], rows_of(dance.key_poses.marks, "LLU")
    found = propagate(take, given, target=image, mirrored=True).standing()
    assert f1(truth, rows_of(mark for mark in found if mark.note == "mirrored"), 12) == 1
    assert recall(truth, rows_of(propagate(take, given, target=image).standing()), 12) == 0


@pytest.mark.parametrize("beats", [1, 6])
def test_a_segment_is_found_with_its_own_length_each_time(beats):
    steps = demo().steps.segments
    truth = [
        Segment(first.start, steps[number + beats - 1].stop, label="x")
        for number, first in enumerate(steps[:-beats])
        if first.label == "IP1"
    ]
    lane = propagate(demo().recording, [truth.pop(1)])
    assert lane.kind == "segments"
    for end in ("start", "stop"):
        expected, found = (
            np.array([getattr(each, end) for each in side]) for side in (truth, lane.standing())
        )
        assert f1(expected, found, 44) >= 0.9  # about half a beat
        assert np.median(np.abs(expected[:, None] - found).min(1)) <= 8
    assert all(first.stop <= second.start for first, second in pairwise(lane.segments))


def test_a_whole_figure_is_found_again():
    figures = demo().figures.segments
    (found,) = propagate(demo().recording, [figures[1]]).standing()
    assert abs(found.start - figures[3].start) < 24 and abs(found.stop - figures[3].stop) < 24


def two_styles():
    """Twelve gestures, every third one in a slightly different style, and the rows of their peaks."""
    rows = np.arange(12 * 90)
    bump = np.exp(-0.5 * ((rows % 90 - 45) / 8) ** 2)
    values = np.stack([bump] * 24 + [bump * (rows // 90 % 3 == 2)], 1)
    return channels(values + np.random.default_rng(0).normal(0, 0.05, values.shape)), rows[45::90]


def test_a_rejection_takes_its_likes_with_it_and_leaves_the_rest():
    take, peaks = two_styles()
    given, odd = [Mark(int(peaks[0]))], peaks[2::3]
    assert recall(odd, rows_of(propagate(take, given).standing()), 2) == 1
    sharpened = propagate(take, given, rejected=[Mark(int(odd[0]))])
    assert f1(np.setdiff1d(peaks[1:], odd), rows_of(sharpened.standing()), 2) == 1
    assert recall(odd[:1], rows_of(sharpened.marks), 2) == 0


def test_an_accepted_variant_brings_its_likes():
    rows = np.arange(12 * 90)
    bump, style = np.exp(-0.5 * ((rows % 90 - 45) / 8) ** 2), rows // 90 % 2
    take = channels(np.stack([bump * (style == 0), bump * (style == 1)], 1))
    assert f1(rows[225::180], rows_of(propagate(take, [Mark(45)]).standing()), 2) == 1
    assert f1(rows[225::90], rows_of(propagate(take, [Mark(45), Mark(135)]).standing()), 2) == 1


def wandering(rng, *shape):
    """Smooth noise along the first axis, with a deviation of 1."""
    noise = smooth(rng.normal(size=shape), 6)
    return noise / noise.std()


def test_a_step_that_is_reached_differently_each_time_is_found_by_its_way_out():
    rng = np.random.default_rng(0)
    values, step = wandering(rng, 1200, 24), wandering(rng, 36, 24)
    starts = np.arange(100, 1200, 200)
    for start in starts:
        values[start : start + 36] = step + 0.55 * wandering(rng, 36, 24)
    assert f1(starts[1:], rows_of(propagate(channels(values), [Mark(100)]).standing()), 3) == 1


def test_a_step_is_found_although_the_idle_limbs_differ():
    rows = np.arange(10 * 90)
    bump = np.exp(-0.5 * ((rows % 90 - 45) / 8) ** 2)
    idle = wandering(np.random.default_rng(0), len(rows), 12)
    idle[rows // 90 >= 7] *= 2
    found = propagate(channels(np.column_stack([*[bump] * 24, idle])), [Mark(45)]).standing()
    assert f1(rows[135::90], rows_of(found), 3) == 1


def test_a_lone_movement_is_not_taken_for_a_similar_one_that_repeats():
    rows = np.arange(10 * 90)
    bump, lone = np.exp(-0.5 * ((rows % 90 - 45) / 8) ** 2), rows // 90 == 4
    lane = propagate(channels(np.column_stack([bump] * 24 + [bump * lone] * 3)), [Mark(405)])
    assert not lane.standing()
    assert recall(np.delete(rows[45::90], 4), rows_of(lane.marks), 3) == 1


def test_a_turn_in_a_held_pose_is_told_from_standing_in_it():
    take = demo(5, 30).recording
    rows = np.arange(6 * 150)
    angles = np.cumsum(0.2 * np.exp(-0.5 * ((rows % 150 - 75) / 10) ** 2))
    pose = take.positions[0] - take.positions[0].mean(0)
    positions = np.einsum("fij,pj->fpi", Rotation.from_euler("z", angles[:, None]).as_matrix(), pose)
    turning = replace(take, positions=positions.astype(np.float32))
    found = propagate(turning, [Mark(225)], dancer="Leader").standing()
    assert f1(np.delete(rows[75::150], 1), rows_of(found), 2) == 1


def test_a_smaller_dancer_with_fewer_points_is_compared_by_the_points_that_both_have():
    dance = demo(30)
    take = dance.recording
    positions = 0.7 * take.positions
    positions[:, ["Head" in name or "Neck" in name for name in take.point_names]] = np.nan
    found = propagate(take, dance.key_poses.marks[9:10], target=replace(take, positions=positions))
    assert f1(rows_of(dance.key_poses.marks, "LLU"), rows_of(found.standing()), 6) == 1
    assert max(mark.confidence for mark in found.marks) > 0.97


def test_the_ends_of_a_take_do_not_match_a_movement_that_never_returns():
    rows = np.arange(10 * 90)
    bump, lone = np.exp(-0.5 * ((rows % 90 - 45) / 8) ** 2), rows // 90 == 4
    assert not propagate(channels(np.c_[bump, bump * lone]), [Mark(405)]).standing()


def test_hundreds_of_examples_leave_only_what_is_unmarked():
    dance = demo(300, 30)
    marks = dance.key_poses.marks
    found = propagate(dance.recording, marks[:400]).standing()
    assert f1(rows_of(marks[400:]), rows_of(found), 3) > 0.97
    assert [mark.label for mark in found] == labels_at(rows_of(found), dance.key_poses)


def test_a_movement_that_never_returns_gives_nothing():
    take = demo(20).recording
    assert not propagate(take, demo(20).key_poses.marks[3:4], target=_only(take, 1800, 2400)).standing()


def _only(take, start, stop):
    return replace(take, positions=take.positions[start:stop])


def test_only_usable_frames_are_suggested():
    limits = Corrections(analysed=(0, 4000), corrupted=((1000, 2000),))
    rows = rows_of(propagate(demo().recording, demo().key_poses.marks[CYCLE], corrections=limits).marks)
    assert len(rows) > 15 and rows.max() < 4000
    assert not ((rows >= 1000) & (rows < 2000)).any()


@pytest.mark.parametrize("frames", [1, 2, 5, 40])
@pytest.mark.parametrize("example", [Mark(0), Segment(0, 30)])
def test_a_tiny_or_still_take_gives_nothing(frames, example):
    assert not propagate(channels(np.ones((frames, 2))), [example]).standing()


def test_mistakes_are_named():
    take, plain = demo(5).recording, channels(np.eye(40))
    renamed = replace(take, point_names=tuple(f"{name}x" for name in take.point_names))
    for message, source, examples, options in (
        ("nothing to look for", take, [], {}),
        ("outside the take", take, [Mark(9000)], {}),
        ("must be marks or segments", take, [Mark(1), Segment(2, 9)], {}),
        ("no dancer 'Ann'", take, [Mark(1)], {"dancer": "Ann"}),
        ("same skeleton", take, [Mark(1)], {"target": renamed}),
        ("one of features", take, [Mark(1)], {"target": plain}),
        ("same channels", plain, [Mark(1)], {"target": channels(np.eye(30))}),
        ("left from right", plain, [Mark(1)], {"mirrored": True}),
    ):
        with pytest.raises(MocapError, match=message):
            propagate(source, examples, **options)


def test_one_stride_of_the_treadmill_gives_its_foot_events(shared_data):
    take = load(shared_data / "markers" / "treadmill_events.c3d")
    events = [Mark(event.index, label=event.label) for event in take.events if take.clock.holds(event.index)]
    found = propagate(take, events[4:8]).standing()
    for label in {event.label for event in events}:
        assert f1(rows_of(events[:4] + events[8:], label), rows_of(found, label), 4) > 0.85


def table(text):
    return [Mark(int(row["index"]), label=row["label"]) for row in csv.DictReader(io.StringIO(text))]


def test_the_command_writes_the_given_marks_and_the_found_ones(cli, tmp_path):
    path, marks = install_demo(tmp_path), demo().key_poses.marks
    given = tmp_path / "given.csv"
    given.write_text("index,label\n" + "".join(f"{mark.index},{mark.label}\n" for mark in marks[CYCLE]))
    status, output, _ = cli("propagate", path, "--marks", given)
    assert status == 0
    assert set(rows_of(marks[CYCLE])) <= set(rows_of(table(output)))
    assert_steps_found(structs.replace(demo().key_poses, marks=table(output)), marks)
    assert len(table(cli("propagate", path, "--marks", given, "--threshold", 1)[1])) < 20
    status, _, errors = cli("propagate", path, "--marks", given, "-o", given)
    assert status == 2 and "never overwritten" in errors


def test_the_command_carries_a_lane_to_another_take(cli, tmp_path):
    path, other = install_demo(tmp_path), demo(20, 60, 5)
    take = other.recording
    np.savez(tmp_path / "other.npz", positions=take.positions, rate=take.rate, names=take.point_names)
    status, output, _ = cli(
        "propagate", path, "--lane", "Synthetic key poses", "--to", tmp_path / "other.npz"
    )
    assert status == 0
    assert f1(rows_of(other.key_poses.marks), rows_of(table(output)), 6) > 0.95
    assert "--marks FILE or --lane NAME" in cli("propagate", path)[2]


def arm_raises(towards, seed, size=1.0):
    """A dancer who raises both arms eight times, `towards` the side (0) or the front (1); and the peaks."""
    rng = np.random.default_rng(seed)
    take = demo(5, 30).recording
    points = list(take.body.dancers[0].points)
    names = [take.point_names[point].split(":")[1] for point in points]
    pose = take.positions[0, points]
    across = pose[names.index("ShoulderLeft")] - pose[names.index("ShoulderRight")]
    across = across * [1, 1, 0] / np.linalg.norm(across[:2])
    ahead = np.cross(across, [0, 0, 1])
    peaks = np.cumsum(rng.integers(80, 100, 8))
    lift = np.exp(-0.5 * ((np.arange(peaks[-1] + 60)[:, None] - peaks) / 12) ** 2).sum(1)
    positions = np.tile(pose, (len(lift), 1, 1))
    for side, outwards in (("Left", across), ("Right", -across)):
        way = np.cos(towards * np.pi / 2) * outwards + np.sin(towards * np.pi / 2) * ahead
        arm = np.outer(np.sin(2.2 * lift), way) - np.outer(np.cos(2.2 * lift), [0, 0, 1])
        for joint, length in (("Elbow", 0.28), ("Wrist", 0.52), ("Hand", 0.6)):
            positions[:, names.index(joint + side)] = pose[names.index(f"Shoulder{side}")] + length * arm
    positions = size * positions + 0.005 * wandering(rng, *positions.shape)
    return {"positions": positions, "names": names, "rate": 30, "up_axis": "+Z"}, peaks


@pytest.fixture
def raises(tmp_path):
    """A folder with a marked take, a smaller dancer's take of that movement, and a take of a similar one."""
    arrays, peaks = arm_raises(0, seed=0)
    np.savez(tmp_path / "marked.npz", **arrays)
    (tmp_path / "marked.marks.csv").write_text(f"index,label\n{peaks[1]},up\n")
    np.savez(tmp_path / "same.npz", **arm_raises(0.1, seed=1, size=0.85)[0])
    np.savez(tmp_path / "similar.npz", **arm_raises(1, seed=2)[0])
    return tmp_path


def test_a_movement_that_is_absent_gives_an_empty_table_and_a_warning(cli, raises):
    given = "propagate", raises / "marked.npz", "--marks", raises / "marked.marks.csv", "--to"
    status, output, errors = cli(*given, raises / "same.npz")
    assert (status, errors) == (0, "")
    assert f1(arm_raises(0, seed=1)[1], rows_of(table(output)), 2) == 1
    status, output, errors = cli(*given, raises / "similar.npz")
    assert status == 0 and output.startswith("frame,index") and not table(output)
    assert "warning: Nothing was found" in errors


def test_a_take_without_the_movement_gets_no_proposals(raises):
    outcome = propose_marks(Study(raises), "marked.npz")
    assert outcome.results["same.npz"] == "8 suggestions."
    assert outcome.results["similar.npz"].startswith("Nothing was found")
    assert not outcome.problems and not (raises / "similar.npz.mocapsum").exists()
