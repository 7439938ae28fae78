"""Every reading is checked against the body, and no point is renamed or left out in silence."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mocapsum_core as ms
from mocapsum_core.body.description import describe
from support import capture_files as files
from support.capture_files import JOINTS, NAMES, walker
from support.clusters import CLUSTERS, clusters


def load(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    return ms.load(tmp_path / name)


def bvh(scale=1.0, joints=JOINTS):
    scaled = {name: (parent, np.multiply(offset, scale)) for name, (parent, offset) in joints.items()}
    text = files.bvh(files.bvh_motion(8, joints=joints), joints=scaled)
    return text.replace("OFFSET 0 0 1\n", "OFFSET 0 0 0\n")


def thigh(take):
    hip, knee = (take.positions[0, take.point_names.index(name)] for name in ("LeftUpLeg", "LeftLeg"))
    return np.linalg.norm(hip - knee)


@pytest.mark.parametrize("meaning", ["places", "shifts"])
@pytest.mark.parametrize("noise", [0, 0.5])
def test_position_channels_are_read_so_that_bones_keep_their_length(tmp_path, meaning, noise):
    plain = load(tmp_path, "plain.bvh", bvh())
    rig = plain.rigs[0]
    offsets = rig.offsets[[bool(channels) for channels in rig.channels]][1:]
    places = noise + np.broadcast_to(offsets * (meaning == "places"), (8, *offsets.shape))
    joints = np.concatenate([places, rig.motion[:, 6:].reshape(8, -1, 3)], axis=2)
    text = files.bvh(np.hstack([rig.motion[:, :6], joints.reshape(8, -1)]))
    text = text.replace("CHANNELS 3", "CHANNELS 6 Xposition Yposition Zposition")
    take = load(tmp_path, "take.bvh", text.replace("OFFSET 0 0 1\n", "OFFSET 0 0 0\n"))
    np.testing.assert_allclose(take.positions, plain.positions, atol=1e-5 + 0.1 * noise)
    assert any("shifts" in warning for warning in take.warnings) == (meaning == "shifts")
    ms.export(take, ms.Lane(name="Mine", marks=[ms.Mark(2)]), tmp_path / "pose.bvh")
    np.testing.assert_allclose(ms.load(tmp_path / "pose.bvh").positions[0], take.positions[2], atol=1e-5)


@given(exponent=st.floats(-3, 3))
def test_a_skeleton_in_any_unit_is_a_person(tmp_path, exponent):
    take = load(tmp_path, "take.bvh", bvh(10**exponent))
    assert 0.25 < thigh(take) < 0.54


def test_a_free_unit_is_said_and_a_child_stays_a_child(tmp_path):
    free = load(tmp_path, "take.bvh", bvh(0.25))
    assert thigh(free) == pytest.approx(0.42, abs=0.03)
    assert "scaled to average height" in free.warnings[0]
    child = load(tmp_path, "take.bvh", bvh(0.7))
    assert (child.units, child.warnings) == ("cm", ())


def test_a_skeleton_that_ends_at_the_neck(tmp_path):
    joints = {name: joint for name, joint in JOINTS.items() if name != "Head"}
    assert load(tmp_path, "take.bvh", bvh(10, joints)).units == "mm"


def test_markers_of_no_persons_size():
    free = describe(walker() * 3, NAMES)
    assert float(free.units) == pytest.approx(1 / 3, rel=0.1)
    assert describe(walker() * 100, NAMES, stated_units="in").units == "cm"
    giant = describe(walker() * 2, NAMES, stated_units="m")
    assert giant.units == "m"
    assert "m tall" in giant.warnings[0]


@pytest.mark.parametrize("words", [{}, {"FT": "Foot", "SK": "Shank", "TH": "Thigh", "UA": "Hand"}])
def test_the_markers_of_clusters_keep_their_numbers(words):
    names = [name[0] + words.get(name[1:3], name[1:3]) + name[3] for name in CLUSTERS]
    found = describe(clusters(), names)
    assert (found.names, len(found.body.dancers), found.warnings) == (tuple(names), 1, [])


def test_what_is_renamed_or_left_out_is_named():
    extra = ["Anna:Head", "Anna:Lost", "*7", "Anna:CentreOfMass"]
    points = np.hstack([walker(), walker()[:, :4] + 0.02])
    names = [f"Anna:{name}" for name in NAMES] + extra
    found = describe(points, names, seen=np.array([name != "Anna:Lost" for name in names]))
    assert found.warnings == [
        "The prefix “Anna:” is left off the names of the dancer's points.",
        "Points are renamed: Anna:Head is now Head (2).",
        "Left out of the analysis as never seen: Anna:Lost.",
        "Left out of the analysis as unlabelled: *7.",
        "Left out of the analysis as computed by a model: Anna:CentreOfMass.",
    ]


def test_shares_of_a_picture_have_y_down_whatever_the_depth_says():
    names = [name.replace("UpLeg", "Hip") for name in NAMES]
    forward, across, height = (walker() - walker()[:, :1]).T
    points = np.stack([0.5 + across / 4, 0.5 - height / 4, forward / 4 - height], axis=2).transpose(1, 0, 2)
    points[..., 2] -= points[:, [names.index("LeftHip")], 2]
    assert describe(points, names).up_axis == "-Y"
    assert describe(points + np.array([0, 0, 3]), names).up_axis == "-Z"
    assert describe(points * [1, -4, 0.1] + [0, 3, 0], names).up_axis == "+Y"


@pytest.mark.parametrize("stated", ["cm", None])
def test_a_dancer_who_crouches_throughout_keeps_their_size(stated):
    names = [name.replace("LeftLeg", "LeftKnee").replace("RightLeg", "RightKnee") for name in NAMES]
    names = [name.replace("Foot", "Ankle") for name in names]
    folded = walker()[:1].repeat(8, axis=0)
    hips, knees = folded[:, :1, 2:].copy(), [names.index("LeftKnee"), names.index("RightKnee")]
    # Shins and thighs lie on the floor, there and back.
    folded[..., 2:] = np.maximum(folded[..., 2:] - hips, 0)
    folded[:, knees, 0] = folded[:, :1, 0] + 0.42
    found = describe(80 * folded, names, stated_units=stated)
    assert (found.units, found.warnings) == ("cm", [])


def test_hips_near_the_floor_under_two_roots_are_not_a_shift(tmp_path):
    motion = files.bvh_motion(8)
    motion[:, :3] = (0, 0, 15)
    lying = files.bvh(motion, joints=JOINTS | {"Hips": (None, (0, 0, 0.95))})
    roots = "".join(f"{name}\n{{\nOFFSET 0 0 0\nCHANNELS 0\n" for name in ("ROOT Rig", "JOINT Reference"))
    text = lying.replace("ROOT Hips", f"{roots}JOINT Hips").replace("MOTION", "}\n}\nMOTION")
    take = load(tmp_path, "take.bvh", text)
    assert take.positions[0, take.point_names.index("Hips"), 2] == pytest.approx(0.15)
