"""Measures of generated motion whose values are known."""

import re
from dataclasses import replace

import numpy as np
import pytest

import mocapsum_core as ms
from mocapsum_core.body.joints import main_joints
from mocapsum_core.features.motion import describe_motion
from mocapsum_core.project.settings import Corrections, Swap
from support import stepping
from support.posing import RATE, STILL, TIMES, couple, curve, posed, take_of, wave

ARMS = ("Neck", "Shoulder", "Elbow", "Wrist")


@pytest.mark.parametrize(
    ("keyword", "name", "low", "high", "offset"),
    [
        ("left_knee", "left_knee_angle", 0, 130, 0),
        ("right_elbow", "right_elbow_angle", 0, 140, 0),
        ("left_hip", "left_hip_angle", 0, 110, 0),
        ("right_hip", "right_hip_flexion", -30, 110, 0),
        ("left_out", "left_hip_abduction", -10, 60, 0),
        ("right_out", "right_hip_abduction", -10, 60, 0),
        ("left_ankle", "left_ankle_angle", -10, 70, 90),
        ("right_shoulder", "right_shoulder_angle", 0, 180, 0),
        ("twist", "trunk_twist", -40, 25, 0),
    ],
)
def test_an_angle_is_the_one_posed_however_the_dancer_turns(keyword, name, low, high, offset):
    angle = wave(low, high, period=3)
    take = take_of(posed(turn=50 * TIMES, **{keyword: angle}))
    assert curve(take, name) == pytest.approx(angle + offset, abs=0.01)


def test_lean_is_from_the_vertical_whichever_axis_is_up():
    lean = np.radians(wave(0, 40))[:, None]
    points = posed()
    x, y, z = np.stack(list(points.values()), axis=1).transpose(2, 0, 1)
    x, z = x * np.cos(lean) + z * np.sin(lean), z * np.cos(lean) - x * np.sin(lean)
    take = ms.from_array(1000 * np.stack([y, z, x], axis=2), RATE, list(points), up="+Y", units="mm")
    assert curve(take, "trunk lean") == pytest.approx(wave(0, 40), abs=0.01)
    assert curve(take, "head tilt") == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize(("floor", "standing"), [(0, 1.65), (-1.2, 1.59)])
def test_height_is_above_the_file_s_zero_only_where_the_feet_stand_on_it(floor, standing):
    jumps = np.maximum(wave(-0.3, 0.3), 0)
    take = take_of(posed(rise=floor + jumps))
    assert curve(take, "head_height") == pytest.approx(standing + jumps, abs=0.001)


def test_the_floor_is_not_where_a_filled_gap_puts_a_foot():
    points = posed(rise=-1.2 + STILL)
    # The dancer sinks with both feet out of sight.
    sinking = np.c_[STILL, STILL, np.clip(TIMES - 8, 0, 1) * 0.3]
    points = {name: track - sinking for name, track in points.items()}
    for name in ("LeftAnkle", "LeftToe", "RightAnkle", "RightToe"):
        points[name][TIMES > 7.5] = np.nan
    take = take_of(points)
    (body,) = describe_motion(take).bodies.values()
    assert body.floor == pytest.approx(-1.14, abs=0.001)
    assert curve(take, "head_height")[0] == pytest.approx(1.59, abs=0.001)


def test_speed_and_turn():
    found = ms.measure(
        take_of(posed(travel=0.8 * TIMES, turn=-90 * TIMES)), None, ["pelvis speed", "turn", "turning speed"]
    ).curves
    assert found["pelvis_speed"][10:-10] == pytest.approx(0.8, abs=0.001)
    assert found["turn"] == pytest.approx(-90 * TIMES, abs=1.6)
    assert found["turning_speed"][10:-10] == pytest.approx(-90, abs=0.5)


def test_speed_goes_by_the_clock_where_frames_are_uneven():
    times = np.r_[0, np.cumsum(np.where(TIMES < 6, 0.5, 1.5) / RATE)]
    take = replace(take_of(posed(travel=0.8 * times[:-1])), frame_times=times)
    assert curve(take, "pelvis_speed")[10:-10] == pytest.approx(0.8, abs=0.001)


def test_distances_within_a_dancer_and_between_partners():
    take = couple(posed(), posed(rise=wave(0, 0.2)))
    names = ["left_wrist_to_right_wrist", "Ann:LeftWrist to Bo:right wrist", "partner distance"]
    found = ms.measure(take, None, names).curves
    assert found.pop("ann_leftwrist_to_bo_right_wrist") == pytest.approx(
        np.hypot(1.1, wave(0, 0.2)), abs=1e-4
    )
    assert {name: values.mean() for name, values in found.items()} == pytest.approx(
        {
            "ann_left_wrist_to_ann_right_wrist": 0.4,
            "bo_left_wrist_to_bo_right_wrist": 0.4,
            "ann_to_bo_distance": 1.5,
        }
    )


@pytest.mark.parametrize("belt", [0, 0.5])
def test_step_length_on_the_floor_and_on_a_treadmill(belt):
    points = stepping.stepping(stride=(0.5, 0))
    times = np.arange(len(points["Head"])) / stepping.RATE
    # The feet start side by side, so the left one leads by a whole stride and the right one closes.
    take = take_of({name: track - np.outer(belt * times, (1, 0, 0)) for name, track in points.items()}, 120)
    lengths = curve(take, "step_length")
    assert lengths[[390, 510]] == pytest.approx(np.hypot(0.5, 0.2), abs=0.02)
    assert lengths[[450, 570]] == pytest.approx(0.2, abs=0.02)
    assert np.isnan(lengths[:100]).all()


def test_steps_are_those_of_the_lane():
    lane = ms.Lane(name="Steps", marks=[ms.Mark(row, label="Left Foot Strike") for row in (60, 90, 150, 600)])
    found = ms.measure(take_of(posed(turn=40 * TIMES)), lane, ["step_turn"])
    assert found.curves["step_turn"][[60, 90, 150, 600]] == pytest.approx(
        [np.nan, 20, 40, np.nan], abs=0.1, nan_ok=True
    )


def test_a_step_stands_once_in_a_table_of_footfalls():
    labels = {60: "Left Foot Strike", 90: "Right Foot Strike", 100: "Left Foot Off", 110: "Accent"}
    marks = [ms.Mark(row, label=label, dancer="Ann") for row, label in labels.items()]
    marks += [ms.Mark(row, label="Left Foot Strike", dancer="Bo") for row in (50, 120)]
    take = couple(posed(turn=40 * TIMES), posed())
    table = ms.measure(take, ms.Lane(name="Steps", marks=marks), ["ann_step_turn"]).to_dataframe()
    turns = table.set_index("index")["ann_step_turn_deg"].dropna()
    assert turns.to_dict() == pytest.approx({90: 20, 110: 20}, abs=0.1)


def test_a_gap_has_no_value_and_a_repair_counts():
    points = posed(left_knee=wave(0, 90), right_knee=20)
    points["LeftKnee"][100:110] = np.nan
    take = take_of(points)
    assert np.flatnonzero(np.isnan(curve(take, "left_knee_angle"))).tolist() == list(range(100, 110))
    assert np.isnan(curve(take, "left_knee_speed")[98:112]).all()
    assert np.isfinite(curve(take, "right_knee_angle")).all()

    swap = Swap(first="LeftAnkle", second="RightAnkle", start=0, stop=len(take))
    points["LeftAnkle"], points["RightAnkle"] = points["RightAnkle"], points["LeftAnkle"]
    repairs = Corrections(swaps=(swap,), corrupted=((300, 305),), analysed=(0, 200))
    mended = curve(take_of(points), "right_knee_angle", corrections=repairs)
    assert np.isnan(mended[300:305]).all()
    assert np.delete(mended, range(300, 305)) == pytest.approx(20, abs=0.01)


def test_a_picture_has_pixels_and_no_depth():
    points = posed(left_knee=wave(0, 90))
    side_on = 300 * np.stack(list(points.values()), axis=1)[..., ::2] * (1, -1) + 600
    take = ms.from_array(side_on, RATE, list(points))
    units = {name: unit for name, unit, _ in ms.list_measures(take).rows}
    assert (units["head_height"], units["head_speed"]) == ("px", "px/s")
    assert not {"turn", "step_length", "trunk_twist", "left_hip_flexion"} & units.keys()
    assert curve(take, "left_knee_angle") == pytest.approx(wave(0, 90), abs=0.01)
    assert curve(take, "left_hip_to_left_knee") == pytest.approx(0.43 * 300, abs=0.01)


def test_channels_keep_their_values_and_take_no_other_column_s_name():
    features = np.c_[TIMES, -TIMES, TIMES].astype(np.float32)
    features[5, 0] = np.inf
    names = ("Knee X (deg)", "label", "knee_x")
    take = ms.Recording(RATE, np.zeros((len(TIMES), 0, 3)), features=features, feature_names=names)
    table = ms.measure(take, ms.Lane(name="Marks", marks=[ms.Mark(5), ms.Mark(30)])).to_dataframe()
    assert list(table.columns[-3:]) == ["knee_x_deg", "channel_label", "channel_knee_x"]
    assert table["knee_x_deg"].tolist() == pytest.approx([np.nan, 0.5], nan_ok=True)


def test_an_unknown_name_is_refused_with_the_nearest():
    with pytest.raises(ms.MocapError, match="nearest names are left_knee_angle"):
        curve(take_of(posed()), "left_knee_angel")


def _markers(points):
    """A pelvis whose regression puts the hips where `posed` has them, and legs with markers on both sides."""
    width, depth = (0.1 - 0.0073) / 0.33, 0.18
    front = (points["LeftHip"] + points["RightHip"]) / 2 + (0.24 * depth + 0.0099, 0, 0.3 * width + 0.0109)
    markers = {"SACR": front - (depth, 0, 0)}
    for side, sign in (("Left", 1), ("Right", -1)):
        markers[f"{side[0]}ASI"] = front + np.array([0, sign * width / 2, 0])
        markers[f"{side[0]}Patella"] = points[f"{side}Knee"] + (0.06, 0, 0)
        for joint in ("Knee", "Ankle"):
            markers[f"{side[0]}{joint}Lateral"] = points[side + joint] + (0, sign * 0.04, 0)
            markers[f"{side[0]}{joint}Medial"] = points[side + joint] - (0, sign * 0.04, 0)
    return markers


def test_joints_lie_between_their_markers_and_hips_beneath_the_pelvis():
    take = take_of(_markers(posed(left_hip=wave(0, 90), left_knee=wave(0, 120))))
    assert curve(take, "left_knee_angle") == pytest.approx(wave(0, 120), abs=0.05)


def test_a_marker_of_the_static_trial_alone_is_no_part_of_its_joint():
    markers = _markers(posed())
    markers["LKneeMedial"][30:] = np.nan
    take = take_of(markers)
    joints = main_joints(take.body, take.body.dancers[0], take.point_names, take.positions)
    assert [take.point_names[point] for point in joints["left knee"]] == ["LKneeLateral"]


def test_points_with_only_a_number_do_not_hide_a_skeleton_s_joints():
    points = posed(left_knee=wave(0, 90))
    bones = {"Hip": "Thigh", "Knee": "Shin", "Ankle": "Foot"}
    rig = {re.sub("|".join(bones), lambda found: bones[found[0]], name): at for name, at in points.items()}
    rig["Extra1"] = (points["LeftElbow"] + points["LeftWrist"]) / 2
    assert curve(take_of(rig), "left_knee_angle") == pytest.approx(wave(0, 90), abs=0.01)


@pytest.mark.parametrize("upper", [(), ARMS, (*ARMS, "Head")])
def test_a_skeleton_has_its_knees_without_a_head_or_with_its_hands_on_its_thighs(upper):
    points = posed(left_knee=wave(0, 90))
    bones = {"Hip": "Thigh", "Knee": "Shin", "Ankle": "Foot", "Toe": "Foot_End"}
    rig = {
        re.sub("|".join(bones), lambda found: bones[found[0]], name): at
        for name, at in points.items()
        if name.endswith(("Pelvis", *bones, *upper))
    }
    assert curve(take_of(rig), "left_knee_angle") == pytest.approx(wave(0, 90), abs=0.01)


@pytest.mark.parametrize("side", ["left", "right"])
def test_knee_flexion_follows_a_clinical_model_s(shared_data, side):
    take = ms.load(shared_data / "markers" / "treadmill_events.c3d")
    error = curve(take, f"{side}_knee_angle") - curve(take, f"{side[0]}KneeAngles X")
    assert np.sqrt(np.mean(error**2)) < 4
    assert error.std() < 1.5
