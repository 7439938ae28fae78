"""glTF animations, played by a player that is not the product's."""

from dataclasses import replace

import numpy as np
import pytest

from mocapsum_core import load, summarize
from mocapsum_core.body.model import Subject
from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.exporting import export
from mocapsum_core.figures.colours import dancer_colour, side_colour
from mocapsum_core.project.model import Lane, Mark, Project, Segment
from mocapsum_core.project.vocabulary import Label
from mocapsum_core.recording import Recording
from support import capture_files
from support.annotated import AWKWARD_LABELS, awkward_lane, couple, couple_without, marks_at
from support.capture_files import NAMES
from support.gltf_player import Player, y_up
from support.playing import on_lines, played, strays, write_swaying

KEYS = [20, 70, 71, 130, 200]
TIMES = np.arange(240) / 30


@pytest.fixture
def swaying(tmp_path):
    motion = write_swaying(tmp_path / "a.bvh")
    return load(tmp_path / "a.bvh"), motion


@pytest.fixture
def exported(tmp_path):
    def write(take, lanes, **options):
        export(take, lanes, tmp_path / "a.glb", force=True, **options)
        return Player(tmp_path / "a.glb")

    return write


def test_keys_play_at_their_true_times_and_the_outer_ones_are_held(swaying, exported):
    take, motion = swaying
    player = exported(take, marks_at(*KEYS))
    assert strays(player.positions(NAMES, TIMES), y_up(played(motion, KEYS))).max() < 1e-4
    np.testing.assert_allclose(player.curves["Hips", "translation"][0], TIMES[[0, *KEYS, -1]], atol=1e-6)


def test_wide_turns_play_alike_where_quaternions_are_blended_number_by_number(swaying, exported):
    take, motion = swaying
    player = exported(take, marks_at(*KEYS))  # the root turns by up to 160° between them
    assert strays(player.positions(NAMES, TIMES, like_blender=True), y_up(played(motion, KEYS))).max() < 5e-4


def test_the_tolerance_holds_in_the_file_and_in_any_range_of_it(swaying, exported):
    take, _ = swaying
    lane = summarize(take, within=0.03).to_lane()
    truth = y_up(take.positions[:, [take.point_names.index(name) for name in NAMES]])
    whole = exported(take, lane).positions(NAMES, TIMES)
    assert 0.02 < strays(whole, truth).max() <= 0.0301
    start, stop = lane.marks[2].index + 1, lane.marks[-3].index - 1
    part = exported(take, lane, start=start, stop=stop).positions(NAMES, TIMES[: stop - start])
    assert strays(part, whole[start:stop]).max() < 1e-4


@pytest.mark.parametrize("how", ["no lanes", "segments", "option"])
def test_every_frame(swaying, exported, how):
    take, motion = swaying
    segments = Lane(name="Figures", kind="segments", segments=[Segment(5, 50, label="A")])
    lanes = {"no lanes": [], "segments": segments, "option": marks_at(*KEYS)}[how]
    player = exported(take, lanes, every_frame=how == "option")
    assert strays(player.positions(NAMES, TIMES), y_up(played(motion))).max() < 1e-4


def test_the_mannequin_follows_its_joints_with_a_colour_for_each_dancer_and_side(tmp_path, exported):
    for seed, name in enumerate("ab"):
        write_swaying(tmp_path / f"{name}.bvh", seed=seed)
    take = load(tmp_path / "a.bvh", tmp_path / "b.bvh")
    player = exported(take, [])
    for number, dancer in enumerate(take.body.dancers):
        for time in (0.0, 2.5, 6.0):
            surfaces = player.skinned(f"{dancer.name} mannequin", time)
            for joint, side, radius in [("LeftLeg", "left", 0.055), ("RightForeArm", "right", 0.039)]:
                place = player.positions([f"{dancer.name}:{joint}"], np.array([time]))[0]
                vertices = surfaces[side_colour(dancer_colour(number), side)]
                assert np.linalg.norm(vertices - place, axis=1).min() == pytest.approx(radius, rel=0.25)


def test_an_acclaim_take_has_a_joint_at_the_start_of_each_bone(tmp_path, exported):
    (tmp_path / "a.asf").write_text(capture_files.ASF)
    (tmp_path / "a.amc").write_text(capture_files.amc(np.random.default_rng(0).uniform(-60, 60, (20, 10))))
    take = load(tmp_path / "a.amc", up="y")
    knee = exported(take, []).positions(["ltibia"], np.arange(20) / take.rate)[:, 0]
    np.testing.assert_allclose(knee, take.positions[:, take.point_names.index("lfemur")], atol=1e-4)


def test_a_skeleton_is_hidden_where_its_dancer_is_absent(tmp_path, exported):
    write_swaying(tmp_path / "a.bvh")
    write_swaying(tmp_path / "b.bvh", seed=1)
    take = load(tmp_path / "a.bvh", tmp_path / "b.bvh")
    take.positions[237:, take.body.dancers[1].points] = np.nan
    heads = [f"{dancer.name}:Head" for dancer in take.body.dancers]
    hidden = np.isnan(exported(take, marks_at(*KEYS)).positions(heads, TIMES)[..., 0])
    assert np.argwhere(hidden).tolist() == [[237, 1], [238, 1], [239, 1]]


def test_points_go_straight_in_time_even_where_frames_are_uneven(exported):
    times = np.r_[0, np.cumsum(np.random.default_rng(0).uniform(0.004, 0.012, 600))]
    take = couple(frame_times=times)
    found = exported(take, marks_at(*KEYS)).positions(take.point_names, times[:-1])
    assert strays(found, y_up(on_lines(take.positions, KEYS, times[:-1]))).max() < 1e-4


def test_points_are_hidden_in_their_gaps_and_keep_the_tolerance_beside_them(exported):
    take = couple_without("Follower:WristLeft", slice(200, 230))
    times = np.arange(len(take)) / take.rate
    lane = summarize(take, within=0.02, keep=[Mark(210)]).to_lane()
    found = exported(take, lane).positions(take.point_names, times)
    np.testing.assert_array_equal(np.isnan(found), np.isnan(take.positions))
    assert strays(found, y_up(take.positions)).max() <= 0.0201
    assert not np.isnan(exported(take, lane, cleaned=True).positions(take.point_names, times)).any()


def test_cleaning_shows_no_dancer_who_is_absent_and_no_point_that_was_never_seen(exported):
    take = couple_without("Follower")
    take.positions[:, take.point_names.index("Leader:WristLeft")] = np.nan
    player = exported(take, marks_at(100, 300, 500), cleaned=True)
    assert "Leader:WristLeft" not in player.names
    wrist = player.positions(["Follower:WristLeft"], np.arange(len(take)) / take.rate)
    assert np.flatnonzero(np.isnan(wrist[:, 0, 0])).tolist() == list(range(200, 400))


def test_a_prop_keeps_all_of_its_motion(exported):
    take = couple_without("Follower:WristLeft")
    leader, follower = take.body.dancers
    take = replace(
        take, body=replace(take.body, dancers=(leader,), props=(Subject("Chair", follower.points),))
    )
    names = [take.point_names[point] for point in follower.points]
    found = exported(take, marks_at(100, 300)).positions(names, np.arange(len(take)) / take.rate)
    np.testing.assert_allclose(found, y_up(take.positions[:, follower.points]), atol=1e-4)


def test_labels_are_listed_with_their_times_and_each_has_a_node(exported):
    steps = Lane(
        name="Steps", marks=[Mark(60, label="CL"), Mark(120), Mark(180, label="CL", dancer="Leader")]
    )
    figures = Lane(name="Figures", kind="segments", segments=[Segment(0, 90, label="A")])
    project = Project(vocabulary=(Label("CL", "Cross left"),))
    player = exported(couple(), [steps, figures], project=project, start=30, stop=300)
    assert [tuple(each.values()) for each in player.json["scenes"][0]["extras"]["labels"]] == [
        ("A", "", "Figures", "", 0, 0.5),
        ("CL", "Cross left", "Steps", "", 0.25),
        ("", "", "Steps", "", 0.75),
        ("CL", "Cross left", "Steps", "Leader", 1.25),
    ]
    times, scales = player.curves["Label CL", "scale"]
    assert (times.tolist(), scales[:, 0].tolist()) == ([0, 0.25, 0.75, 1.25], [0, 1, 0, 1])


def test_it_opens_again_with_its_length_rate_gaps_and_marks(tmp_path):
    take = replace(couple_without("Follower:WristLeft"), rate=59.94, first_frame=725)
    export(take, awkward_lane(), tmp_path / "a.glb", every_frame=True)
    copy = load(tmp_path / "a.glb")
    assert (copy.rate, copy.first_frame, copy.up_axis) == (59.94, 725, "+Y")
    assert (copy.point_names, copy.body.dancers) == (take.point_names, take.body.dancers)
    np.testing.assert_allclose(copy.positions, y_up(take.positions), atol=1e-4)
    assert [(event.index, event.label) for event in copy.events] == [
        (10 * number, label) for number, label in enumerate(AWKWARD_LABELS)
    ]


def test_a_skeleton_of_few_keys_opens_again_at_its_own_length(swaying, tmp_path):
    take, motion = swaying
    export(replace(take, rate=120), marks_at(40, 200), tmp_path / "a.glb")
    copy = load(tmp_path / "a.glb")
    assert (len(copy), copy.rate, copy.point_names) == (240, 120, take.point_names)
    joints = [copy.point_names.index(name) for name in NAMES]
    assert strays(copy.positions[:, joints], y_up(played(motion, [40, 200]))).max() < 1e-4


def test_a_skeleton_and_markers_open_again_together(swaying, tmp_path):
    markers = Recording(30, capture_files.walker(240) + np.array([2, 0, 0]), tuple(NAMES))
    export(markers, [], tmp_path / "b.glb")
    take = load(tmp_path / "b.glb", tmp_path / "a.bvh")
    lane = Lane(name="Steps", marks=[Mark(9, label="Turn", dancer="B")])
    export(take, lane, tmp_path / "both.glb", every_frame=True)
    copy = load(tmp_path / "both.glb")
    assert [dancer.name for dancer in copy.body.dancers] == ["B", "A"]
    assert (copy.sources, copy.warnings) == ((tmp_path / "both.glb",), ())
    assert [(event.index, event.label, event.dancer) for event in copy.events] == [(9, "Turn", "B")]
    order = [copy.point_names.index(name) for name in take.point_names]
    np.testing.assert_allclose(copy.positions[:, order], take.positions, atol=1e-4)


def test_points_open_again_though_their_limbs_shrink_between_the_keys(tmp_path):
    turning = capture_files.walker(heading=np.linspace(0, 3 * np.pi, 60))
    export(Recording(30, turning, tuple(NAMES)), marks_at(0, 20, 40, 59), tmp_path / "a.glb")
    assert strays(load(tmp_path / "a.glb").positions, y_up(on_lines(turning, [0, 20, 40, 59]))).max() < 1e-4


def test_what_cannot_be_animated_is_declined(tmp_path):
    features = Recording(25, np.empty((3, 0, 3)), features=np.ones((3, 2)))
    with pytest.raises(MocapError, match="needs joints or markers"):
        export(features, [], tmp_path / "a.glb")
    with pytest.raises(MocapError, match="Nothing was captured"):
        export(couple_without(""), [], tmp_path / "a.glb", start=250, stop=300)
    with pytest.raises(MocapError, match="no marks inside the take"):
        export(couple(), marks_at(9000), tmp_path / "a.glb")
    assert not list(tmp_path.iterdir())
