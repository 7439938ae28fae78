"""What pose trackers write: OpenPose's folders, HDF5 exports and arrays of joints."""

import json
import pickle
import tracemalloc

import h5py
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mocapsum_core as ms
from mocapsum_core.errors import MissingOption
from mocapsum_core.readers.loading import looks_like_take
from support import source_files as files
from support.capture_files import named_bones
from support.source_files import BODY_25, COCO, SMPL, joints, keypoints

PARTS = [word.replace("l.", "left_").replace("r.", "right_") for word in COCO.split()]


def pixels(take):
    assert take.is_flat
    return take.positions[..., :2] / float(take.units)


def couple(frames=40, order=BODY_25):
    """(frames, 2, joints, 3): two people who pass each other."""
    across = np.linspace(400, 800, frames)
    return np.stack([keypoints(order, frames, 0, across), keypoints(order, frames, 1, across[::-1])], axis=1)


def assert_couple(take, people):
    assert len(take.body.dancers) == 2
    np.testing.assert_allclose(pixels(take), people[..., :2].reshape(len(people), -1, 2), atol=0.01)


@pytest.fixture
def load_array(tmp_path):
    def save_and_load(values, **options):
        np.save(tmp_path / "take.npy", values)
        return ms.load(tmp_path / "take.npy", rate=30, **options)

    return save_and_load


def test_an_openpose_folder_keeps_its_frame_numbers_and_gaps(tmp_path):
    poses = keypoints(frames=12)
    poses[2, 4, 2] = 0.1
    poses[3, 7] = 0
    folder = files.openpose(
        tmp_path, [[] if row == 5 else [pose] for row, pose in enumerate(poses)], first=98
    )
    (folder / "clip_000000000106_keypoints.json").unlink()
    (folder / "clip_000000000109_keypoints.json").write_text('{"version": 1.3, "peo')
    assert looks_like_take(folder)
    with pytest.raises(MissingOption, match="--rate"):
        ms.load(folder)
    take = ms.load(folder, rate=25)
    poses[[5, 8, 11]] = poses[2, 4] = poses[3, 7] = np.nan
    np.testing.assert_allclose(pixels(take), poses[..., :2], atol=0.01)
    assert (take.first_frame, take.up_axis) == (98, "-Y")
    assert "confidence below" in " ".join(take.warnings)
    with pytest.raises(ms.MocapError, match="open the folder"):
        ms.load(next(folder.glob("*98_keypoints.json")))


@pytest.mark.parametrize("order", [BODY_25, files.BODY_25B, COCO, files.MPI], ids=len)
def test_each_model_of_openpose_is_told_by_the_body(tmp_path, order):
    take = ms.load(files.openpose(tmp_path, keypoints(order, 8)[:, None], key="pose_keypoints"), rate=30)
    assert take.point_names[order.split().index("r.knee")] == "RKnee"
    assert {frozenset(("RKnee", "RAnkle")), frozenset(("LElbow", "LWrist"))} <= named_bones(take)


def test_openpose_in_three_dimensions(tmp_path):
    metres = joints(BODY_25, 5)
    poses = np.concatenate([metres, np.ones((5, 25, 1))], axis=2)
    take = ms.load(files.openpose(tmp_path, poses[:, None], key="pose_keypoints_3d"), rate=30)
    np.testing.assert_allclose(take.positions, metres, atol=1e-3)


@settings(max_examples=8)
@given(st.integers(0, 2**32), st.integers(1, 30), st.integers(0, 8))
def test_people_are_followed_in_any_order_and_while_hidden(tmp_path_factory, seed, hidden_at, hidden_for):
    people = couple()
    people[hidden_at : hidden_at + hidden_for, 1] = np.nan
    frames = [[pose for pose in poses if np.isfinite(pose).all()] for poses in people]
    frames[20].append(keypoints(across=2000)[0])
    random = np.random.default_rng(seed)
    folder = files.openpose(tmp_path_factory.mktemp("pair"), map(random.permutation, frames))
    take = ms.load(folder, rate=30)
    assert_couple(take, people)
    assert "1 of 3 people are left out" in " ".join(take.warnings)


def test_one_person_stays_one_across_a_cut_in_the_film(tmp_path):
    poses = keypoints(across=np.repeat([300, 1500], 15))
    assert ms.load(files.openpose(tmp_path, poses[:, None]), rate=30).positions.shape == (30, 25, 3)


@pytest.mark.parametrize(
    ("frames", "cause"),
    [
        ([[], []], "found nobody"),
        ([[np.ones(75)], [np.ones(54)]], "other keypoints than the 25"),
        ([[np.ones(74)], []], "74 numbers"),
        ([[np.ones(3)] * 101, []], "limit of 100"),
        ([[np.ones(3003)], []], "limit of 1,000"),
    ],
)
def test_wrong_openpose_folders_are_refused(tmp_path, frames, cause):
    with pytest.raises(ms.MocapError, match=cause):
        ms.load(files.openpose(tmp_path, frames), rate=30)


def test_the_frames_of_two_videos_are_not_one_take(tmp_path):
    for video in ("left", "right"):
        files.openpose(tmp_path, keypoints(frames=2)[:, None], video=video)
    with pytest.raises(ms.MocapError, match="several videos"):
        ms.load(tmp_path, rate=30)


def test_openpose_frames_as_scripts_and_editors_save_them(tmp_path):
    poses = keypoints(frames=4)
    poses[1, 3] = np.nan
    for file in files.openpose(tmp_path, poses[:, None]).iterdir():
        file.write_text(json.dumps(json.loads(file.read_text()), indent=1), "utf-16", newline="\r\n")
    np.testing.assert_allclose(pixels(ms.load(tmp_path, rate=30)), poses[..., :2], atol=0.01)


@pytest.mark.parametrize("axes", [None, ["frame", "track", "node", "xy"]])
def test_a_sleap_analysis(tmp_path, axes):
    people = couple(order=COCO)
    people[4, 1, 9, 2] = 0.1
    stored = np.concatenate([people, people[:, :1] * np.nan], axis=1)
    take = ms.load(files.sleap(tmp_path / "a.h5", stored, PARTS, ["Anna", "Ben", "empty"], axes), rate=30)
    people[4, 1, 9] = np.nan
    assert_couple(take, people)
    assert take.point_names[17] == "Ben:nose"


@pytest.mark.parametrize("is_fixed", [False, True])
@pytest.mark.parametrize("individuals", [[()], [("Zoë",), ("Ben",)]])
def test_deeplabcut_tracks(tmp_path, is_fixed, individuals):
    people = couple(order=COCO)[:, : len(individuals)]
    people[4, 0, 9, 2] = 0.1
    columns = ("x", "y", "likelihood")
    titles = [("net", *who, part, column) for who in individuals for part in PARTS for column in columns]
    path = files.deeplabcut(tmp_path / "a.h5", people.reshape(40, -1), titles, is_fixed, first=7)
    assert looks_like_take(path)
    take = ms.load(path, rate=30)
    people[4, 0, 9] = np.nan
    np.testing.assert_allclose(pixels(take), people[..., :2].reshape(40, -1, 2), atol=0.01)
    assert (take.first_frame, take.point_names[0]) == (7, ":".join([*individuals[0], "nose"]))


def test_titles_that_are_not_plain_text_are_never_unpickled(tmp_path, monkeypatch):
    monkeypatch.setattr(pickle, "loads", pytest.fail)
    path = files.deeplabcut(tmp_path / "a.h5", np.ones((3, 1)), [("net", "nose", range(3))])
    with pytest.raises(ms.MocapError, match="cannot be read safely: export it as CSV"):
        ms.load(path, rate=30)


def test_hdf5_links_to_other_files_are_not_followed(tmp_path):
    other = files.sleap(tmp_path / "other.h5", couple(order=COCO), PARTS)
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["tracks"] = h5py.ExternalLink(other, "tracks")
        file["node_names"] = PARTS
    with pytest.raises(ms.MocapError, match="neither DeepLabCut"):
        ms.load(tmp_path / "a.h5", rate=30)


def test_a_small_hdf5_file_that_claims_much_is_refused(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("tracks", (1, 2, 17, 10**7), "f8", chunks=True)
        file["node_names"] = PARTS
    with pytest.raises(ms.MocapError, match="would fill"):
        ms.load(tmp_path / "a.h5", rate=30)


BODY = SMPL.removesuffix(" l.hand r.hand")
FINGERS = " l.hand" * 15 + " r.hand" * 15
TIPS = " nose r.eye l.eye r.ear l.ear l.foot l.toe l.heel r.foot r.toe r.heel" + " l.hand" * 5 + " r.hand" * 5


@pytest.mark.parametrize(
    ("order", "last_bone"),
    [
        (BODY, ("right_elbow", "right_wrist")),
        (SMPL, ("right_wrist", "right_hand")),
        (SMPL + TIPS, ("right_hand", "right_pinky_tip")),
        (BODY + FINGERS, ("right_thumb2", "right_thumb3")),
        (BODY + " nose l.eye r.eye" + FINGERS, ("right_thumb2", "right_thumb3")),
        (files.HUMAN36M, ("RElbow", "RWrist")),
        (COCO, ("RKnee", "RAnkle")),
    ],
    ids=["22", "24", "45", "52", "55", "human36m", "coco"],
)
def test_unnamed_joints_get_the_skeleton_that_they_fit(load_array, order, last_bone):
    metres = joints(order)[..., [1, 2, 0]]
    take = load_array(metres)
    np.testing.assert_allclose(take.positions, metres, atol=1e-6)
    assert (take.up_axis, take.point_names[-1], len(take.body.dancers)) == ("+Y", last_bone[1], 1)
    assert frozenset(last_bone) in named_bones(take)


def test_joints_in_an_unknown_order_are_not_taken_for_smpl(load_array):
    metres = np.random.default_rng(0).permutation(joints(SMPL), axis=1)
    take = load_array(metres)
    assert take.point_names[0] == "Point1"
    assert "fit no known skeleton" in take.warnings[0]
    assert load_array(metres, skeleton="smpl").point_names[0] == "pelvis"


@pytest.mark.parametrize("scale", [1, 1 / 1000], ids=["pixels", "fractions"])
def test_a_confidence_is_not_a_depth(load_array, scale):
    poses = keypoints(COCO) * (scale, scale, 1)
    poses[..., 2] = np.random.default_rng(0).uniform(0.5, 1, poses.shape[:2])
    poses[3, 9, 2] = 0.05
    assert not load_array(poses, columns="xyz").is_flat
    found = pixels(load_array(poses))
    poses[3, 9] = np.nan
    np.testing.assert_allclose(found, poses[..., :2], rtol=1e-4)


def test_a_depth_between_0_and_1_is_not_a_confidence(load_array):
    assert not load_array(joints(SMPL)[..., [1, 2, 0]] / 2 + (0.5, 0, 0.5)).is_flat


def test_a_fourth_number_is_a_confidence_unless_all_four_are_a_rotation(load_array):
    values = np.concatenate([joints(SMPL), np.ones((30, 24, 1))], axis=2)
    values[3, 9, 3] = 0
    assert np.argwhere(np.isnan(load_array(values).positions[..., 0])).tolist() == [[3, 9]]
    with pytest.raises(ms.MocapError, match="not X, Y, Z and a confidence"):
        load_array(values / np.linalg.norm(values, axis=2, keepdims=True))


def test_people_on_either_axis_or_changing_places(load_array):
    people = couple(order=COCO)
    assert_couple(load_array(people), people)
    assert_couple(load_array(people.swapaxes(0, 1)), people)
    assert_couple(load_array(np.concatenate([people, 0 * people], axis=1)), people)
    assert_couple(load_array(np.concatenate([people[:5], people[5:, ::-1]])), people)


def test_rows_are_joints_only_if_they_make_a_body(load_array):
    assert load_array(joints(SMPL).reshape(30, 72)).positions.shape == (30, 24, 3)
    angles = np.random.default_rng(0).normal(size=72) + np.zeros((30, 1))
    with pytest.raises(ms.MocapError, match="--columns features"):
        load_array(angles)
    assert load_array(angles, columns="features").features.shape == (30, 72)


def test_an_archive_of_keypoints_and_scores(tmp_path):
    people = couple(order=COCO)
    people[4, 1, 9, 2] = 0.1
    np.savez(tmp_path / "a.npz", keypoints=people[..., :2], scores=people[..., 2], fps=25)
    take = ms.load(tmp_path / "a.npz")
    people[4, 1, 9] = np.nan
    assert_couple(take, people)
    assert take.rate == 25


def test_unnamed_positions_keep_the_names_that_projects_know(tmp_path):
    np.savez(tmp_path / "a.npz", positions=joints(SMPL), rate=30)
    assert ms.load(tmp_path / "a.npz").point_names[:2] == ("Point1", "Point2")


def test_arrays_that_are_not_joints_say_what_to_save(tmp_path, load_array):
    np.savez(tmp_path / "a.npz", poses=np.zeros((9, 156)), trans=np.zeros((9, 3)), betas=np.zeros(10))
    with pytest.raises(ms.MocapError, match="SMPL parameters but no joints"):
        ms.load(tmp_path / "a.npz")
    with pytest.raises(ms.MocapError, match="save the joints alone"):
        load_array({"motion": joints(SMPL)})
    with pytest.raises(ms.MocapError, match="limit of 1,000"):
        load_array(np.ones((2, 1001, 3)))


def test_other_files_of_these_kinds_are_not_takes(tmp_path):
    for number in (1, 2):
        (tmp_path / f"study{number}.json").write_text('{"takes": []}')
    np.save(tmp_path / "beats.npy", np.arange(9.0))
    np.save(tmp_path / "matrix.npy", np.eye(40))
    np.save(tmp_path / "picture.npy", np.ones((40, 60, 3), np.uint8))
    with h5py.File(tmp_path / "weights.h5", "w") as file:
        file["layer"] = np.eye(3)
    files.deeplabcut(tmp_path / "labelled.h5", np.ones((3, 2)), [("me", "nose", axis) for axis in "xy"])
    assert not any(map(looks_like_take, [tmp_path, *tmp_path.iterdir()]))
    np.save(tmp_path / "joints.npy", joints(SMPL))
    assert looks_like_take(tmp_path / "joints.npy")


def test_an_arm_listed_as_a_person_does_not_split_the_dancer(tmp_path):
    poses = keypoints(frames=200)
    poses[..., :2] += np.random.default_rng(0).normal(0, 2, (200, 25, 2))
    is_arm = np.isin(np.arange(25), (5, 6, 7))[:, None]
    frames = [[pose * ~is_arm, pose * is_arm] if row % 10 == 7 else [pose] for row, pose in enumerate(poses)]
    files.openpose(tmp_path / "clip", frames)
    take = ms.load(tmp_path / "clip", rate=30)
    np.testing.assert_allclose(pixels(take)[:, 0], poses[:, 0, :2], atol=0.01)
    assert len(take.body.dancers) == 1


def test_the_heights_of_a_group_in_a_hall_are_not_confidences(tmp_path):
    group = np.hstack([np.add(joints(COCO), (4 * dancer, 0, 0)) for dancer in range(4)])
    np.savez(tmp_path / "take.npz", rate=30, positions=group)
    np.testing.assert_allclose(ms.load(tmp_path / "take.npz", units="m").positions, group, atol=1e-5)


def test_scores_that_are_not_numbers_do_not_refuse_a_take(tmp_path):
    np.savez(tmp_path / "take.npz", rate=30, positions=joints(COCO), scores=["good"])
    assert "are not used" in ms.load(tmp_path / "take.npz").warnings[0]


def test_joints_before_frames(load_array):
    take = load_array(joints(SMPL, 60).swapaxes(0, 1))
    np.testing.assert_allclose(take.positions, joints(SMPL, 60), atol=1e-5)
    assert load_array(joints(SMPL, 17)).positions.shape == (17, 24, 3)


def test_many_points_are_not_all_compared_with_each_other(load_array):
    tracemalloc.start()
    try:
        load_array(np.random.default_rng(0).random((60, 400, 3)))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 300e6


def test_a_depth_on_both_sides_of_0_is_not_a_confidence(load_array):
    poses = keypoints(COCO)
    poses[..., 2] = np.linspace(-0.6, 0.5, 17)
    assert np.isfinite(load_array(poses).positions).all()
