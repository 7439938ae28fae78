"""glTF animations, against values worked out by hand from the specification."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mocapsum_core as ms
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.readers import gltf
from mocapsum_core.readers.loading import looks_like_take
from mocapsum_core.util.progress import silent
from support.capture_files import BONES, named_bones
from support.source_files import Scene

SECOND = np.arange(31) / 30


def about_z(degrees):
    halves = np.radians(degrees) / 2
    return np.stack([0 * halves, 0 * halves, np.sin(halves), np.cos(halves)], axis=-1)


def on_circle(degrees):
    return np.stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees)), 0 * degrees], axis=-1)


def arm(**root):
    """Node 0, with node 1 at a length of 1 along its X."""
    scene = Scene()
    scene.node(scene.node(**root), translation=[1, 0, 0])
    return scene


def tip(scene, folder):
    return gltf.read(scene.write(folder / "arm.glb"), LoadOptions(), silent).positions[:, -1]


def walking(times=SECOND):
    scene = Scene()
    hips = scene.skeleton()["Hips"]
    scene.animate(hips, "translation", times, [(time, 0.95, 0) for time in times], name="walk")
    return scene


@pytest.mark.parametrize(("name", "uri"), [("a.glb", None), ("a.gltf", None), ("a.gltf", "my%20data.bin")])
def test_a_skin_is_a_dancer(tmp_path, name, uri):
    scene = walking()
    scene.node(name="Lamp")
    scene.parts["skins"][0]["joints"].append(scene.node(name="KneeTarget"))
    (tmp_path / "my data.bin").write_bytes(scene.content)
    path = scene.write(tmp_path / name, uri)
    take = ms.load(path)
    assert looks_like_take(path)
    assert (len(take), take.rate, take.units, take.up_axis) == (31, 30, "m", "+Y")
    assert named_bones(take) == BONES
    np.testing.assert_allclose(take.positions[15, take.point_names.index("Head")], (0.5, 1.65, 0), atol=1e-6)
    assert take.warnings == ("These nodes are joined to no skeleton, and are left out: KneeTarget.",)
    assert gltf.files_beside(path) == ([tmp_path / "my data.bin"] if uri else [])


@pytest.mark.parametrize("rate", [12, 24, 30000 / 1001, 120])
def test_the_rate_is_that_of_the_keys(tmp_path, rate):
    take = ms.load(walking((1 + np.arange(50)) / rate).write(tmp_path / "a.glb"))
    assert (len(take), take.rate) == (50, pytest.approx(rate))


@settings(max_examples=15)
@given(
    st.floats(-170, 170),
    st.sampled_from([1, -1]),
    st.sampled_from(["f4", "i2", "i1"]),
    st.sampled_from([0, 4]),
)
def test_rotations_take_the_short_arc_however_they_are_stored(
    tmp_path_factory, degrees, sign, dtype, padding
):
    scene = arm()
    keys = about_z(np.array([0, degrees])) * [[1], [sign]]
    scene.animate(0, "rotation", [0, 1], scene.accessor(keys, dtype, padding))
    found = tip(scene, tmp_path_factory.getbasetemp())
    np.testing.assert_allclose(found, on_circle(degrees * SECOND), atol=0.02 if dtype == "i1" else 1e-3)


def test_steps_hold_and_the_ends_of_a_short_curve_hold(tmp_path):
    scene = arm()
    scene.animate(0, "translation", [0, 0.1, 1], [(0, 0, 0), (0, 1, 0), (0, 2, 0)], "STEP")
    scene.animate(0, "scale", [0.2, 0.4], [(2, 1, 1), (4, 1, 1)])
    found = tip(scene, tmp_path)
    assert found[:, 1].tolist() == [0] * 3 + [1] * 27 + [2]
    np.testing.assert_allclose(found[[0, 6, 9, 12, 30], 0], [2, 2, 3, 4, 4], atol=1e-5)


def test_a_cubic_spline_through_a_cubic_is_that_cubic(tmp_path):
    scene = arm()
    keys = [(0, y, 0) for y in (99, 1, 3, 27, 27, 99)]  # t³ and its slope, at 1 and at 3
    scene.animate(0, "translation", [1, 3], keys, "CUBICSPLINE")
    np.testing.assert_allclose(tip(scene, tmp_path)[:, 1], np.linspace(1, 3, 61) ** 3, rtol=1e-5)


@pytest.mark.parametrize("base", [0, 5])
def test_sparse_values_replace_those_beneath(tmp_path, base):
    scene = arm()
    output = scene.accessor(np.full((31, 3), base))
    accessor = scene.parts["accessors"][output]
    if not base:
        del accessor["bufferView"]
    accessor["sparse"] = {
        "count": 2,
        "indices": {"bufferView": scene.view(np.array([3, 9], "u2")), "componentType": 5123},
        "values": {"bufferView": scene.view(np.array([(0, 7, 0), (0, 8, 0)], "f4"))},
    }
    scene.animate(0, "translation", SECOND, output)
    np.testing.assert_allclose(tip(scene, tmp_path)[[2, 3, 9], 1], [base, 7, 8], atol=1e-4)


def test_nodes_above_the_skeleton_scale_then_turn_then_move_it(tmp_path):
    by_parts = {"translation": [0, 0, 3], "rotation": about_z(90).tolist(), "scale": [2, 1, 1]}
    by_matrix = {"matrix": [0, 2, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 3, 1]}
    for root in (by_parts, by_matrix):
        scene = arm(**root)
        scene.animate(1, "translation", [0, 1], [(1, 0, 0), (1, 1, 0)])
        np.testing.assert_allclose(tip(scene, tmp_path)[[0, -1]], [(0, 2, 3), (-1, 2, 3)], atol=1e-6)


def test_a_couples_animations_play_together_and_of_rivals_the_longest(tmp_path):
    scene = Scene()
    anna, ben = (scene.skeleton(prefix=prefix)["Hips"] for prefix in ("Anna:", "Ben:"))
    scene.skeleton(prefix="Statue:")
    scene.animate(anna, "translation", [0, 0.5], [(0, 9, 0)] * 2, name="idle")
    scene.animate(anna, "translation", [0, 1], [(0, 1, 0), (1, 1, 0)], name="lead")
    scene.animate(ben, "translation", [0, 1], [(2, 1, 0), (3, 1, 0)], name="follow")
    take = ms.load(scene.write(tmp_path / "a.glb"))
    assert [dancer.name for dancer in take.body.dancers] == ["Anna", "Ben"]
    np.testing.assert_allclose(take.positions[-1, [0, 18]], [(1, 1, 0), (3, 1, 0)], atol=1e-6)
    assert "(lead, follow), and not idle" in take.warnings[0]


@pytest.mark.parametrize("uri", ["../a.bin", "%2E%2E/a.bin", "..\\a.bin", "{}/a.bin", "file://{}/a.bin"])
def test_buffers_outside_the_folder_are_not_read(tmp_path, uri):
    scene = walking()
    (tmp_path / "a.bin").write_bytes(scene.content)
    (tmp_path / "inner").mkdir()
    with pytest.raises(ms.MocapError, match="outside its own folder"):
        ms.load(scene.write(tmp_path / "inner" / "a.gltf", uri.format(tmp_path)))


@pytest.mark.parametrize(
    ("part", "change", "cause"),
    [
        ("nodes", {"children": [0]}, "not a tree"),
        ("nodes", {"children": [1, 99]}, "damaged"),
        ("accessors", {"count": 32}, "damaged"),
        ("accessors", {"count": 10**8, "bufferView": None}, "would fill"),
        ("bufferViews", {"extensions": {"EXT_meshopt_compression": {}}}, "without compression"),
        ("animations", {"channels": []}, "no animation"),
    ],
)
def test_wrong_files_are_refused(tmp_path, part, change, cause):
    scene = walking()
    scene.parts[part][0].update(change)
    with pytest.raises(ms.MocapError, match=cause):
        ms.load(scene.write(tmp_path / "a.glb"))


@pytest.mark.parametrize(("seconds", "cause"), [(40_000, "10 hours"), (30_000, "would fill")])
def test_two_keys_far_apart_are_refused(tmp_path, seconds, cause):
    with pytest.raises(ms.MocapError, match=cause):
        ms.load(walking([0, seconds]).write(tmp_path / "a.glb"))


def test_a_missing_buffer_is_named_and_a_still_model_is_no_take(tmp_path):
    scene = walking()
    with pytest.raises(ms.MocapError, match=r"needs the file a\.bin"):
        ms.load(scene.write(tmp_path / "a.gltf", "a.bin"))
    scene.parts["animations"].clear()
    assert not looks_like_take(scene.write(tmp_path / "a.glb"))
