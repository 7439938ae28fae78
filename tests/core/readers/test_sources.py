"""OpenSim and Xsens files, formats that are not read, and damage to any of the newer formats."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mocapsum_core as ms
from mocapsum_core.readers.loading import looks_like_take
from support import source_files as files
from support.capture_files import BONES, NAMES, named_bones, walker

COORDINATES = ["pelvis_tilt", "pelvis_tx", "knee_angle_r"]
TIMES = 2 + np.arange(20) / 60
VALUES = np.column_stack([10 * TIMES, TIMES / 4, -20 * TIMES])
MOT = files.opensim(VALUES, COORDINATES, TIMES)
MVNX = files.mvnx(walker(6), first=40)


@pytest.fixture
def save(tmp_path):
    def write(text, name, encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding)
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "text",
    [
        MOT,
        MOT.replace("\t", " "),
        MOT.replace(".", ","),
        MOT.replace(".", ",").replace("\t", ";"),
        MOT.replace("\t", ","),
        MOT.replace("\n", "\t\t\n"),
        MOT.partition("endheader\n")[2],
    ],
    ids=["plain", "spaces", "decimal commas", "semicolons", "commas", "padded", "no header"],
)
def test_opensim_coordinates_are_features(save, text):
    path = save(text, "a.mot")
    take = ms.load(path)
    assert (take.rate, take.feature_names, take.warnings) == (60, tuple(COORDINATES), ())
    np.testing.assert_allclose(take.features, VALUES, rtol=1e-6)
    assert looks_like_take(path)


@pytest.mark.parametrize("form", ["{}", "/jointset/joint/{}/value"])
def test_radians_become_degrees_and_metres_stay(save, form):
    names = [*map(form.format, COORDINATES), "/forceset/soleus_r/fiber_length"]
    stored = np.column_stack([VALUES * (np.pi / 180, 1, np.pi / 180), TIMES])
    take = ms.load(save(files.opensim(stored, names, TIMES, "no"), "a.sto"))
    np.testing.assert_allclose(take.features, np.column_stack([VALUES, TIMES]), rtol=1e-5)
    assert "radians to degrees" in take.warnings[0]


def test_a_simulation_of_uneven_steps_keeps_its_times(save):
    times = np.concatenate([np.arange(20) / 100, 0.2 + np.arange(9) / 10])
    take = ms.load(save(files.opensim(times, ["knee_angle_r"], times), "a.sto"))
    assert take.rate == 100
    np.testing.assert_allclose(take.features[:, 0], np.arange(101) / 100, atol=1e-6)


@pytest.mark.parametrize(
    ("names", "degrees"),
    [
        (["ground_force_vx", "ground_force_px", "ground_torque_x"], "yes"),
        (["soleus_r", "flex_dig_r", "FX"], "no"),
    ],
)
def test_forces_and_muscles_open_as_they_are_but_are_not_takes(save, names, degrees):
    path = save(files.opensim(VALUES, names, TIMES, degrees), "a.sto")
    assert not looks_like_take(path)
    np.testing.assert_allclose(ms.load(path).features, VALUES, rtol=1e-6)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_xsens_without_its_calibration_poses(save, encoding):
    take = ms.load(save(MVNX, "a.mvnx", encoding))
    np.testing.assert_allclose(take.positions, walker(6), atol=1e-5)
    assert (take.rate, take.first_frame, take.point_names, take.warnings) == (60, 40, tuple(NAMES), ())
    assert named_bones(take) == BONES
    assert take.channels[0, take.channel_names.index("jNeck Y (deg)")] == 4


def test_a_cut_xsens_file_opens_as_far_as_it_goes(save):
    take = ms.load(save(MVNX[:-100], "a.mvnx"))
    assert len(take) == 5
    assert "cut or damaged" in take.warnings[0]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.mot", "Coordinates\nendheader\n", "no line of names"),
        ("a.mot", MOT.replace("nRows=20", "nRows=99000000"), "limit of 36,000,000"),
        ("a.mot", files.opensim(VALUES, COORDINATES, TIMES[::-1]), "run backwards"),
        ("a.sto", MOT.replace("version=1", "DataType=Quaternion"), "export the markers as .trc"),
        ("a.mvnx", re.sub("<position>.*</position>", "", MVNX), "Position ticked"),
        ("a.mvnx", MVNX.replace("<position>", "<position>x"), "Frame 40 .* has text"),
        ("a.mvnx", MVNX.replace("<segments>", "<segments>" + "<segment/>" * 1000), "limit of 1,000"),
        ("a.mvnx", MVNX.replace("<mvnx", '<!DOCTYPE mvnx [<!ENTITY a "b">]><mvnx'), "entities"),
        ("a.mvnx", "<html/>", "no recorded frames"),
        ("a.FBX", "?", "export BVH"),
        ("a.mvn", "?", "export MVNX"),
        ("a.slp", "?", "Export Analysis HDF5"),
        ("a.pkl", "?", r"\.npy array"),
        ("a.xlsx", "?", "as CSV"),
        ("a.json", "{}", "not OpenPose's"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals_name_the_cause_or_what_to_export(save, name, text, cause):
    with pytest.raises(ms.MocapError, match=cause):
        ms.load(save(text, name))


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    poses = files.keypoints(files.COCO, 4)
    (folder / "a.mot").write_text(MOT)
    (folder / "a.mvnx").write_text(MVNX, "utf-8")
    np.save(folder / "a.npy", np.stack([poses, poses + np.array([300, 0, 0])], axis=1))
    files.sleap(folder / "a.h5", poses[:, None], list("abcdefghijklmnopq"))
    scene = files.Scene()
    scene.animate(scene.skeleton()["Hips"], "rotation", [0, 0.1], [(0, 0, 0, 1), (0, 1, 0, 0)])
    scene.write(folder / "a.glb")
    scene.write(folder / "a.gltf")
    frames = files.openpose(folder / "openpose", [[pose, pose + np.array([300, 0, 0])] for pose in poses])
    return {path.suffix: (path, path.read_bytes()) for path in (*folder.glob("a.*"), min(frames.iterdir()))}


@pytest.mark.parametrize("suffix", [".mot", ".mvnx", ".npy", ".h5", ".glb", ".gltf", ".json"])
@settings(max_examples=25)
@given(
    place=st.floats(0, 1), junk=st.sampled_from([None, b"", b"0", b"9", b"-", b"9e99", b'"', b"\xff", b"\n"])
)
def test_damage_gives_a_take_or_one_sentence(samples, suffix, place, junk):
    path, content = samples[suffix]
    start = int(place * len(content))
    path.write_bytes(content[:start] + (b"" if junk is None else junk + content[start + max(len(junk), 1) :]))
    path = path.parent if suffix == ".json" else path
    looks_like_take(path)
    try:
        take = ms.load(path, rate=30)
    except ms.MocapError as error:
        assert "\n" not in str(error)
    else:
        assert len(take)
        assert not np.isinf(take.positions).any()


def test_an_xsens_prop_is_no_part_of_the_dancer(tmp_path):
    text = files.mvnx(walker()).replace("</segments>", '<segment label="Sword"/></segments>')
    (tmp_path / "take.mvnx").write_text(text.replace("</position>", " 1 1 1</position>"), encoding="utf-8")
    take = ms.load(tmp_path / "take.mvnx")
    np.testing.assert_allclose(take.positions, walker(), atol=1e-4)
    assert named_bones(take) == BONES
    assert "Sword" in take.warnings[0]
