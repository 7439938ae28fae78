"""BVH and ASF/AMC, against forward kinematics done by SciPy."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import mocapsum_core as ms
from mocapsum_core.errors import MissingOption
from support import capture_files as files
from support.capture_files import JOINTS, NAMES

ORDERS = st.lists(st.permutations("XYZ").map("".join), min_size=len(NAMES), max_size=len(NAMES))


def load_bvh(tmp_path, text, **options):
    (tmp_path / "take.bvh").write_text(text)
    return ms.load(tmp_path / "take.bvh", **options)


def load_amc(tmp_path, text, skeleton=files.ASF, **options):
    (tmp_path / "07.asf").write_text(skeleton)
    (tmp_path / "07_01.amc").write_text(text)
    return ms.load(tmp_path / "07_01.amc", **options)


@given(orders=ORDERS, seed=st.integers(0, 999))
def test_bvh_in_any_rotation_orders(tmp_path, orders, seed):
    motion = files.bvh_motion(4, seed, degrees=180)
    take = load_bvh(tmp_path, files.bvh(motion, orders))
    places, turns = {}, {None: Rotation.identity()}
    for joint, name in enumerate(name for name in take.point_names if name in JOINTS):
        (parent, offset), order = JOINTS[name], orders[NAMES.index(name)]
        places[name] = places[parent] + turns[parent].apply(offset) if parent else motion[:, :3] / 100
        own = Rotation.from_euler(order, motion[:, 3 + 3 * joint : 6 + 3 * joint], degrees=True)
        turns[name] = turns[parent] * own
        np.testing.assert_allclose(take.positions[:, take.point_names.index(name)], places[name], atol=1e-5)
    assert (take.units, take.rate, take.first_frame) == ("cm", 30, 0)
    np.testing.assert_allclose(take.rigs[0].motion, motion, atol=1e-4)


def test_bvh_position_channels_replace_the_offset(tmp_path):
    text = """HIERARCHY
    ROOT Bip01 Pelvis {
      OFFSET 9 9 9
      CHANNELS 4 Zrotation Xposition Yposition Zposition
      JOINT Bip01 Tail
      {
        OFFSET 5 5 7
        CHANNELS 2 Xposition Yposition
      }
    }
    MOTION
    Frames: 1
    Frame Time: .0083333
    90  1 2 3\t4 0 """
    take = load_bvh(tmp_path, text, units="m")
    assert (take.point_names, take.rate) == (("Bip01 Pelvis", "Bip01 Tail"), 120)
    np.testing.assert_allclose(take.positions[0], [[1, 2, 3], [1, 6, 10]], atol=1e-5)


@pytest.mark.parametrize(("frame_time", "rate"), [("0.008333", 120), ("0.0333667", 29.97), ("0.04", 25)])
def test_bvh_rates_lose_their_rounding(tmp_path, frame_time, rate):
    take = load_bvh(tmp_path, files.bvh(files.bvh_motion(), frame_time=frame_time))
    assert take.rate == pytest.approx(rate, abs=1e-4)


@pytest.mark.parametrize(
    ("scale", "units"), [(1, "cm"), (10, "mm"), (0.01, "m"), (1 / 2.54, "in"), (1 / 5.64, "cmu")]
)
def test_bvh_units_come_from_the_skeleton(tmp_path, scale, units):
    joints = {name: (parent, np.multiply(offset, scale)) for name, (parent, offset) in JOINTS.items()}
    take = load_bvh(
        tmp_path, files.bvh(files.bvh_motion(), joints=joints).replace("OFFSET 0 0 1\n", "OFFSET 0 0 0\n")
    )
    assert (take.units, take.up_axis) == (units, "+Z")


def test_bvh_count_and_cut_are_reported(tmp_path):
    text = files.bvh(files.bvh_motion(10))
    take = load_bvh(tmp_path, text.replace("Frames: 10", "Frames: 4"))
    assert (len(take), take.warnings) == (10, ("take.bvh holds 10 frames, though its header says 4.",))
    cut = load_bvh(tmp_path, text[:-50])
    np.testing.assert_array_equal(cut.positions, take.positions[:9])
    assert "ends inside a frame" in cut.warnings[0]


def test_a_bvh_row_of_the_wrong_length_is_refused(tmp_path):
    lines = files.bvh(files.bvh_motion(10)).splitlines()
    lines[-4] = lines[-4].rpartition(" ")[0]
    with pytest.raises(ms.MocapError, match=f"Line {len(lines) - 3} .* 56 values where 57"):
        load_bvh(tmp_path, "\n".join(lines))


@given(seed=st.integers(0, 999), upright=st.booleans())
def test_amc(tmp_path, seed, upright):
    values = files.bvh_motion(5, seed, degrees=180)[:, :10]
    if upright:
        values[:, 4] = 90  # where Euler angles lock
    take = load_amc(tmp_path, files.amc(values, first=7), units="cmu")

    def turn(angles):
        return Rotation.from_euler("xyz", angles, degrees=True)

    root = turn(values[:, 3:6])
    femur = root * turn([10, -30, 20]) * turn(values[:, 6:9]) * turn([10, -30, 20]).inv()
    tibia = femur * turn([0, 0, 20]) * turn(values[:, 9:] * [1, 0, 0]) * turn([0, 0, 20]).inv()
    knee = values[:, :3] + femur.apply([4.2, -5.6, 0])
    expected = [values[:, :3], knee, knee + tibia.apply([0, -8, 0]), values[:, :3] + root.apply([0, 9, 0])]
    np.testing.assert_allclose(take.positions, np.stack(expected, 1) * 0.0254 / 0.45, atol=1e-5)
    assert (take.point_names, take.first_frame) == (("root", "lfemur", "ltibia", "lowerback"), 7)
    ankle = take.rigs[0].names.index("ltibia_End")
    assert take.rigs[0].joints[take.point_names.index("ltibia")] == ankle


def test_amc_says_that_it_assumes_its_rate(tmp_path):
    text = files.amc(files.bvh_motion(3)[:, :10])
    assert "120 Hz" in load_amc(tmp_path, text).warnings[0]
    for take in (load_amc(tmp_path, text, rate=60), load_amc(tmp_path, ":SAMPLES-PER-SECOND 60\n" + text)):
        assert (take.rate, take.warnings) == (60, ())


def test_amc_as_typed_and_as_cut(tmp_path):
    text = files.amc(files.bvh_motion(6)[:, :10])
    clean = load_amc(tmp_path, text).positions
    typed = re.sub(r"\n4\n", "\n# a comment\n\n4\n", text).replace(" ", "\t ").upper()
    np.testing.assert_array_equal(load_amc(tmp_path, typed, files.ASF.upper()).positions, clean)
    for cut in (12, 40):
        take = load_amc(tmp_path, text[:-cut], rate=120)
        np.testing.assert_array_equal(take.positions, clean[:5])
        assert "ends inside a frame" in take.warnings[0]


def test_a_long_amc_is_the_same_across_blocks(tmp_path):
    values = np.tile(files.bvh_motion(7)[:, :10], (3000, 1))
    positions = load_amc(tmp_path, files.amc(values)).positions
    np.testing.assert_allclose(positions, np.tile(positions[:7], (3000, 1, 1)), atol=1e-5)


def load_pair(folder, motion, skeleton, **options):
    (folder / f"{skeleton}.asf").write_text(files.ASF)
    (folder / f"{motion}.amc").write_text(files.amc(files.bvh_motion(3)[:, :10]))
    return ms.load(folder / f"{motion}.amc", rate=120, units="cm", **options)


@pytest.mark.parametrize(
    ("motion", "skeleton"),
    [
        ("86_01", "13"),
        ("135_02", "13"),
        ("S2_walk", "S1"),
        ("HDM_bd_01-02", "HDM_mm"),
        ("07_01", "13_skeleton"),
    ],
)
def test_another_subjects_skeleton_is_asked_about(tmp_path, motion, skeleton):
    with pytest.raises(MissingOption, match="another subject's") as asked:
        load_pair(tmp_path, motion, skeleton)
    assert asked.value.option == "skeleton"
    assert ms.load(tmp_path / f"{motion}.amc", rate=120, skeleton=f"{skeleton}.asf").warnings == ()


@pytest.mark.parametrize(
    ("motion", "skeleton"),
    [("walk", "subject"), ("walk_02", "13"), ("anna_walk", "anna_body"), ("7_01", "07")],
)
def test_the_only_skeleton_is_used_and_named(tmp_path, motion, skeleton):
    (warning,) = load_pair(tmp_path, motion, skeleton).warnings
    assert f"{skeleton}.asf, the only skeleton" in warning


def test_finding_the_skeleton(tmp_path):
    motion = tmp_path / "135_02.amc"
    motion.write_text(files.amc(files.bvh_motion(3)[:, :10]))
    with pytest.raises(MissingOption, match="none lies beside") as asked:
        ms.load(motion)
    assert asked.value.option == "skeleton"
    (tmp_path / "subject.asf").write_text(files.ASF.replace("ltibia", "shin"))
    with pytest.raises(ms.MocapError, match="“ltibia”, which is not a bone"):
        ms.load(motion)
    (tmp_path / "other.asf").write_text(files.ASF)
    with pytest.raises(MissingOption, match="several"):
        ms.load(motion)
    assert len(ms.load(motion, skeleton=tmp_path / "other.asf")) == 3
    (tmp_path / "135.ASF").write_text(files.ASF)
    assert len(ms.load(motion)) == 3


@pytest.mark.parametrize("line", [-1, -2, -3, -5])
@pytest.mark.parametrize("change", [lambda words: words[:-1], lambda words: [*words, "1.5"]])
def test_an_amc_line_with_a_number_too_few_or_too_many_is_refused(tmp_path, line, change):
    frames = files.amc(files.bvh_motion(4)[:, :10]).splitlines()
    frames[line - 4] = " ".join(change(frames[line - 4].split()))
    with pytest.raises(ms.MocapError, match="where its skeleton expects"):
        load_amc(tmp_path, "\n".join(frames) + "\n")


def test_amc_commas_may_separate_numbers_or_be_decimal_marks(tmp_path):
    text = files.amc(files.bvh_motion(4)[:, :10])
    expected = load_amc(tmp_path, text).content_hash
    assert load_amc(tmp_path, re.sub(r"(?<=\d) ", ",", text)).content_hash == expected
    assert load_amc(tmp_path, text.replace(".", ",")).content_hash == expected


@pytest.mark.parametrize("word", ["inf", "-Infinity", "-nan", "+nan", "1e999"])
def test_a_frames_last_number_may_be_a_gap_in_any_spelling(tmp_path, word):
    motion = files.bvh_motion(4)
    for load, text in ((load_amc, files.amc(motion[:, :10])), (load_bvh, files.bvh(motion))):
        start, _ = text.rsplit(maxsplit=1)
        take = load(tmp_path, f"{start} {word}\n")
        np.testing.assert_array_equal(take.rigs[0].motion, load(tmp_path, f"{start} nan\n").rigs[0].motion)
        assert len(take) == 4
