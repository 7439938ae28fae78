"""Differences and delays that were planted in a synthetic solo."""

import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import mocapsum_core as ms
from mocapsum_core.body.heading import facing
from mocapsum_core.project.settings import Beats, Corrections
from mocapsum_core.util.smoothing import smooth
from support.dances import channels, demo, turned
from support.performances import RATE, as_markers, improvisation, mirrored, retimed


@pytest.fixture(scope="module")
def teacher():
    return improvisation()


def bump(take, row, width_s=0.3):
    return np.exp(-0.5 * ((np.arange(len(take)) - row) / (width_s * take.rate)) ** 2)


def columns(take, *names):
    return [take.point_names.index(name) for name in names]


def bent(take, joints, degrees):
    """The second of `joints` is bent further by (frames,) `degrees`, and the rest follow."""
    root, pivot, *beyond = columns(take, *joints)
    positions = take.positions.copy()
    limb = positions[:, beyond] - positions[:, [pivot]]
    axes = np.cross(positions[:, pivot] - positions[:, root], limb[:, 0])
    axes *= (degrees / np.linalg.norm(axes, axis=1))[:, None]
    rotations = Rotation.from_rotvec(axes, degrees=True).as_matrix()
    positions[:, beyond] = positions[:, [pivot]] + limb @ rotations.swapaxes(1, 2)
    return replace(take, positions=positions)


def with_left_knee_bent(take, degrees):
    return bent(take, ("HipLeft", "KneeLeft", "AnkleLeft", "FootLeft"), degrees)


def number_in(sentence, pattern):
    found = re.search(pattern, sentence)
    assert found, sentence
    return float(found[1])


def test_a_copy_has_no_differences(teacher):
    differences = ms.align(teacher, replace(teacher)).differences()
    assert differences.largest == []
    assert differences.amount.max() < 0.001
    assert np.abs(differences.lateness_s).max() < 0.01


def test_facing_size_side_rate_and_a_steady_tempo_are_no_difference(teacher):
    other = turned(mirrored(retimed(teacher, np.r_[np.zeros(100), np.arange(0, 719, 0.35)], 60)), 2.0)
    differences = ms.align(replace(other, positions=0.7 * other.positions + 3), teacher).differences()
    assert differences.largest == []
    assert np.nanmedian(differences.amount) < 0.01
    assert np.nanmax(np.abs(differences.lateness_s)) < 0.08


def test_longer_arms_are_no_difference(teacher):
    positions = teacher.positions.copy()
    for side in ("Left", "Right"):
        shoulder, *arm = columns(teacher, *(joint + side for joint in ("Shoulder", "Elbow", "Wrist", "Hand")))
        positions[:, arm] += 0.3 * (positions[:, arm] - positions[:, [shoulder]])
    assert ms.align(replace(teacher, positions=positions), teacher).differences().largest == []


def test_a_planted_angle_is_named_with_its_count(teacher):
    student = with_left_knee_bent(teacher, 25 * bump(teacher, 330))
    alignment = ms.align(student, teacher)
    differences = alignment.differences(Beats(tuple(range(0, 720, 15))))
    [found] = differences.largest
    assert abs(found.index - 330) <= 2
    assert (found.to_index, found.joint) == (found.index, "left knee")
    assert found.sentence == "bar 6, count 3: left knee 25° more bent than in the other take"
    [joints] = differences.by_joint.values()
    assert joints["left ankle"][330] > 0.15
    assert max(joints["left knee"][330], joints["right ankle"][330], joints["left ankle"][100]) < 0.02
    [seen_from_there] = alignment.reversed().differences().largest
    assert seen_from_there.sentence == "0:11.0: left knee 25° straighter than in the other take"


def test_in_a_mirror_image_the_side_is_ours(teacher):
    student = with_left_knee_bent(mirrored(teacher), 30 * bump(teacher, 330))
    alignment = ms.align(student, teacher)
    assert "left knee 30° more bent" in alignment.differences().largest[0].sentence
    assert "right knee 30° straighter" in alignment.reversed().differences().largest[0].sentence


def test_separate_moments_come_largest_first_and_a_lasting_one_once(teacher):
    held = smooth((np.abs(np.arange(len(teacher)) - 550) < 90).astype(float), 5)
    student = with_left_knee_bent(teacher, 20 * bump(teacher, 100) + 45 * bump(teacher, 300) + 30 * held)
    largest = ms.align(student, teacher).differences().largest
    assert [number_in(each.sentence, r"(\d+)° more bent") for each in largest] == pytest.approx(
        [45, 30, 20], abs=2
    )


def test_markers_off_the_joints_are_no_difference_and_hide_none(teacher):
    markers = as_markers(with_left_knee_bent(teacher, 35 * bump(teacher, 330)))
    heading = facing(teacher.positions, teacher.body, teacher.body.dancers[0])[0]
    positions = markers.positions.copy()
    positions[:, columns(markers, "LASI", "RASI")] += [0.06 * np.cos(heading), 0.06 * np.sin(heading), 0.07]
    [found] = ms.align(replace(markers, positions=positions), teacher).differences().largest
    assert number_in(found.sentence, r"left knee (\d+)° more bent") == pytest.approx(35, abs=8)


def test_what_no_angle_explains_is_given_in_centimetres(teacher):
    positions = teacher.positions.copy()
    positions[:, :, 2] += 0.2 * bump(teacher, 330)[:, None]
    [found] = ms.align(replace(teacher, positions=positions), teacher).differences().largest
    assert found.sentence == "0:11.0: pelvis 20 cm higher than in the other take"


@pytest.mark.parametrize(("delay", "word"), [(0.3, "late"), (-0.3, "early")])
def test_a_passing_delay_shows_against_a_slower_tempo(teacher, delay, word):
    slow = retimed(teacher, np.arange(0, 719, 0.8))
    student = retimed(slow, np.arange(len(slow)) - delay * RATE * bump(slow, 450, 0.6))
    differences = ms.align(student, teacher).differences()
    [found] = differences.largest
    assert abs(found.index - 450) < 10
    assert re.fullmatch(rf"0:15\.\d: 0\.[23] s {word}", found.sentence)
    assert differences.lateness_s[450] == pytest.approx(delay, abs=0.08)
    assert np.abs(differences.lateness_s[np.r_[30:350, 550:850]]).max() < 0.05


def test_a_wait_and_a_change_of_tempo_are_no_lateness(teacher):
    rows = np.r_[np.arange(200), np.full(60, 200), np.arange(200, 450), np.arange(450, 719, 0.7)]
    differences = ms.align(retimed(teacher, rows), teacher).differences()
    assert differences.largest == []
    assert np.nanquantile(np.abs(differences.lateness_s), 0.95) < 0.03


def test_standing_otherwise_before_the_dance_shows_but_is_not_named(teacher):
    waiting = retimed(teacher, np.r_[np.zeros(150), np.arange(len(teacher))])
    student = with_left_knee_bent(waiting, np.interp(np.arange(len(waiting)), [0, 170], [14, 0]))
    differences = ms.align(student, waiting).differences()
    assert next(iter(differences.by_joint.values()))["left toe"][10] > 0.09
    assert differences.largest == []


def test_the_way_out_of_a_waiting_stance_is_not_named(teacher):
    waiting = retimed(teacher, np.r_[np.zeros(60), np.arange(200.0)])
    student = with_left_knee_bent(waiting, np.interp(np.arange(260), [0, 40, 90], [40, 40, 0]))
    assert ms.align(student, waiting).differences().largest == []


def test_nothing_is_named_once_the_other_has_finished(teacher):
    """The student bends a knee while the teacher already stands still."""
    finished = retimed(teacher, np.r_[np.arange(200.0), np.full(60, 200)])
    student = with_left_knee_bent(finished, np.interp(np.arange(260), [206, 214], [0, 60]))
    differences = ms.align(student, finished, pins=[(190, 190), (250, 250)]).differences()
    assert next(iter(differences.by_joint.values()))["left toe"][214] > 0.2
    assert differences.largest == []


def test_nothing_is_said_of_what_is_unmatched_unseen_or_corrupted(teacher):
    student = with_left_knee_bent(teacher, 40 * bump(teacher, 100, 0.1))
    student.positions[200:260, columns(student, "WristRight")] = np.nan
    flagged = Corrections(corrupted=((85, 115),))
    differences = ms.align(student, retimed(teacher, np.arange(500.0)), corrections=flagged).differences()
    assert differences.largest == []
    assert np.isnan(differences.amount[520:]).all()
    assert np.isnan(next(iter(differences.by_joint.values()))["right wrist"][205:255]).all()
    unrelated = ms.align(teacher, improvisation(seed=1)).differences()
    assert unrelated.largest == []
    assert np.isnan(unrelated.amount).all()


def test_a_couple_says_whose_joint_it_is():
    couple = demo(20, RATE, occlusion=False).recording
    name = couple.body.dancers[1].name
    arm = [f"{name}:{joint}Right" for joint in ("Shoulder", "Elbow", "Wrist", "Hand")]
    differences = ms.align(bent(couple, arm, 40 * bump(couple, 300)), couple).differences()
    [found] = differences.largest
    assert (found.dancer, found.joint) == (name, "right elbow")
    assert f"{name}'s right elbow 40° more bent" in found.sentence
    assert differences.table().tidy().records()[0]["dancer"] == name


def test_keypoints_are_compared_as_the_picture_shows_them(teacher):
    def filmed(take):
        pixels = 300 * take.positions[..., [0, 2]] * [1, -1] + [500, 700]
        return ms.from_array(pixels, RATE, take.point_names)

    positions = teacher.positions.copy()
    positions[:, columns(teacher, "WristRight", "HandRight"), 2] += 0.25 * bump(teacher, 330)[:, None]
    [found] = ms.align(filmed(replace(teacher, positions=positions)), filmed(teacher)).differences().largest
    assert number_in(found.sentence, r"right hand about (\d+) cm higher") == pytest.approx(25, abs=6)


def test_points_without_main_joints_go_by_their_own_names(teacher):
    def numbered(positions):
        return ms.from_array(
            positions, RATE, [f"P{n}" for n in range(positions.shape[1])], up="+Z", units="m"
        )

    [hand] = columns(teacher, "HandRight")
    positions = teacher.positions.copy()
    positions[:, hand, 2] += 0.25 * bump(teacher, 330)
    [found] = ms.align(numbered(positions), numbered(teacher.positions)).differences().largest
    assert number_in(found.sentence, rf"P{hand} (\d+) cm higher") == pytest.approx(25, abs=2)


def test_features_differ_in_standard_deviations():
    values = smooth(np.random.default_rng(0).standard_normal((900, 10)), 5)
    take = channels(values)
    changed = values.copy()
    changed[:, 4] -= 2 * values[:, 4].std() * bump(take, 330)
    differences = ms.align(channels(changed), take).differences()
    [found] = differences.largest
    assert (differences.unit, found.joint) == ("SD", take.feature_names[4])
    assert number_in(found.sentence, r"([\d.]+) standard deviations lower") == pytest.approx(2, abs=0.4)


def test_their_body_is_placed_on_ours(teacher):
    other = turned(mirrored(teacher), 2.0)
    lying = 0.7 * other.positions[..., [0, 2, 1]] * np.float32([1, 1, -1]) + 3
    ours, theirs = teacher, replace(other, positions=lying, up_axis="+Y")
    for alignment in (ms.align(ours, theirs), ms.align(theirs, ours)):
        take = alignment.ours.take
        placed = alignment.placed(200, 200)[columns(take, "WristLeft", "KneeRight")]
        assert placed == pytest.approx(take.positions[200, columns(take, "WristRight", "KneeLeft")], abs=0.01)
