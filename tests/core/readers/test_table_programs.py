"""The tables of programs that are known."""

import numpy as np
import pandas as pd
import pytest

from mocapsum_core.body.marker_sets import marker_sets
from mocapsum_core.errors import MissingOption
from mocapsum_core.readers.loading import looks_like_take
from support.capture_files import NAMES, walker
from support.layouts import COUPLE, ONE, OTHER, PEOPLE, in_turn, loader, long, said, same, wide


@pytest.fixture
def load(tmp_path):
    return loader(tmp_path)


def test_deeplabcut_and_sleap_with_two_people_and_a_doubtful_point(load):
    cells = np.concatenate([COUPLE[..., [0, 2]] * [300, -300] + 900, np.full((24, 36, 1), 0.9)], axis=2)
    cells[5, 20, 2] = 0.1
    levels = [["net"], ["a", "b"], NAMES, ["x", "y", "likelihood"]]
    header = pd.MultiIndex.from_product(levels, names=["scorer", "individuals", "bodyparts", "coords"])
    deeplabcut = pd.DataFrame(cells.reshape(24, -1), columns=header).to_csv()
    sleap = pd.DataFrame(
        cells.reshape(48, -1), columns=[f"{name}.{each}" for name in NAMES for each in ("x", "y", "score")]
    )
    sleap = sleap.sort_index(axis=1).assign(track=["a", "b"] * 24, frame_idx=np.repeat(range(24), 2))
    for take in (load(deeplabcut), load(sleap.assign(**{"instance.score": 0.8}))):
        assert [dancer.name for dancer in take.body.dancers] == ["a", "b"]
        assert [take.point_names[point] for point in np.argwhere(np.isnan(take.positions[..., 0]))[:, 1]] == [
            f"b:{NAMES[2]}"
        ]


def test_anipose_names_what_it_leaves(load):
    take = load(wide().assign(Hips_error=3.5, Hips_ncams=2, Hips_score=0.9, M_00=1, fnum=range(4, 28)))
    assert (take.first_frame, take.channel_names) == (4, ())
    assert "not read: Hips_error, Hips_ncams, M_00." in said(take)


@pytest.mark.parametrize("form", ["wide", "long", "version 2"])
def test_freemocap_that_starts_untracked(load, tmp_path, form):
    metres = walker(90)
    metres[:70] = np.nan
    stamps = {"timestamp": np.nan, "timestamp_by_camera": "{'0': 1.5, '1': 2.5}"}
    if form == "wide":
        table = wide(metres, **{heading: [cell] * 90 for heading, cell in stamps.items()})
    elif form == "long":
        table = long(metres, point="keypoint", **stamps, model="body")
    else:
        kinds = {"rigid_3d_xyz": metres + 1, "3d_xyz": metres}
        table = in_turn(
            *(long(own, point="keypoint", model="body", trajectory=k) for k, own in kinds.items())
        )
    take = load(table)
    same(take, metres)
    assert ("rigid_3d_xyz" if form == "version 2" else "timestamp_by_camera") in said(take)
    assert looks_like_take(tmp_path / "take.csv")


def test_captury_ends_before_its_cameras(load):
    names = "".join(f"{name}Positions;;;{name}Angles;;;" for name in NAMES)
    values = np.concatenate([ONE * 1000, np.ones_like(ONE)], axis=2).reshape(24, -1)
    rows = "".join(f"{frame};0;;{';'.join(map(str, row))};\n" for frame, row in enumerate(values))
    take = load(
        f"Frames;24\n;;;{names}\nFrame;Sub Frame;Annotations;{'X;Y;Z;' * 36}\n"
        f";;;{'mm;mm;mm;deg;deg;deg;' * 18}\n{rows}\nCamera Calibration;Origin;;;Forward\nCamera 1;1;2;3;4\n"
    )
    same(take, ONE)
    assert (take.point_names, take.channel_names[0]) == (tuple(NAMES), "HipsAngles_X (deg)")


def test_numbered_landmarks_in_a_picture_are_mediapipes(load):
    across = [0, *[0.02, 0.03, 0.04], *[-0.02, -0.03, -0.04], 0.07, -0.07, 0.02, -0.02]
    limbs = [(0.2, 1.45), (0.3, 1.2), (0.35, 0.95), (0.37, 0.87), (0.35, 0.85), (0.32, 0.9), (0.1, 0.95)]
    limbs += [(0.1, 0.5), (0.1, 0.1), (0.1, 0.03), (0.15, 0)]
    flat = [(x, 1.62) for x in across] + [(side * x, y) for x, y in limbs for side in (1, -1)]
    pose = np.array([(0.5 + x / 2, 0.95 - y / 2, 1.5 * (0.95 - y)) for x, y in flat])
    poses = pose + np.linspace([0, 0, 0], [0.02, 0, 0], 20)[:, None]
    take = load(wide(poses, "L{}_{}", range(33)))
    assert (take.point_names, take.up_axis) == (marker_sets()["mediapipe"].order, "-Y")
    assert "L0 is now nose" in said(take)
    shuffled = poses[:, np.random.default_rng(0).permutation(33)]
    assert load(wide(shuffled, "M{}_{}", range(33))).point_names[0] == "M0"


@pytest.mark.parametrize(("dancer", "prop"), [("Ann:", "Ball:"), ("Take_1:", "Take_2:"), ("Ann:", "Ann:")])
def test_motive_keeps_a_skeletons_bones_beside_a_props_markers(load, dancer, prop):
    names = [dancer + name for name in NAMES] + [f"{prop}Marker{number}" for number in range(3)]
    metres = np.concatenate([ONE, OTHER[:, :1] + 0.1 * np.eye(3)], axis=1)
    header = [["Bone"] * 18 + ["Marker"] * 3, names, ["Position"] * 21]
    text = "Format Version,1.23,Length Units,Meters\n"
    text += "".join(f",,{','.join(np.repeat(cells, 3))}\n" for cells in header) + "Frame,Time" + ",X,Y,Z" * 21
    take = load(
        text + "\n" + wide(metres, names=names, frame=range(24), time=0).to_csv(index=False, header=False)
    )
    assert [len(each.points) for each in (*take.body.dancers, *take.body.props)] == [18, 3]


def test_qualisys_accelerations_are_features(load):
    take = load("NO_OF_FRAMES\t2\nDATA_INCLUDED\t3D_ACCELERATION\nMARKER_NAMES\tToe\n1\t2\t3\n4\t5\t6\n")
    assert take.feature_names == tuple(f"Toe acceleration {axis}" for axis in "XYZ")


@pytest.mark.parametrize("axes", ["xyz", "yx"])
def test_movement_with_a_row_for_each_axis(load, axes):
    table = pd.concat([long(each, "time", "keypoints", individuals=who) for who, each in PEOPLE.items()])
    table = table.melt(["time", "keypoints", "individuals"], list(axes), "space", "position")
    take = load(table.sort_values("time", kind="stable"))
    flat = pd.concat([long(each, person=who) for who, each in PEOPLE.items()])
    expected = load(flat if "z" in axes else flat.drop(columns="z"))
    assert take.point_names == expected.point_names
    np.testing.assert_array_equal(take.positions, expected.positions)
    with pytest.raises(MissingOption, match="axes of each point"):
        load(table.replace({"space": {"y": "w"}}))


@pytest.mark.parametrize("unheaded", [0, 3])
def test_captury_leaves_the_angles_of_a_hands_end_out_of_its_header(load, unheaded):
    names = ["LHandEnd", *NAMES[1:]]
    text = ",,," + "".join(f"{name}Positions,,," for name in names)
    text += "\nFrame,Sub Frame,Annotations" + ",X,Y,Z" * len(names) + "\n"
    values = np.insert(ONE.reshape(24, -1), [3] * unheaded, 7, axis=1)
    take = load(text + "".join(f"{at},0,,{','.join(map(str, row))}\n" for at, row in enumerate(values)))
    assert take.point_names == tuple(names)
    np.testing.assert_allclose(take.positions, ONE, atol=1e-5)
