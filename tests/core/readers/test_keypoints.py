"""2D keypoints open as flat takes, which every analysis and export accepts."""

import json

import numpy as np
import pytest

import mocapsum_core as ms
from mocapsum_core.body.heading import body_size, upright
from mocapsum_core.body.marker_sets import marker_sets
from mocapsum_core.cleaning.pipeline import clean
from mocapsum_core.features.motion import describe_motion
from mocapsum_core.figures.pose import PoseArtist, View
from mocapsum_core.readers.loading import read_take
from support.capture_files import BONES, NAMES, named_bones, walker

FACING_CAMERA = -np.pi / 2


def filmed(metres, pixel=0.004):
    """Upright points as a far camera sees them, looking along +Y."""
    return np.stack([600 + metres[..., 0] / pixel, 700 - metres[..., 2] / pixel], axis=-1)


def pixels_of(frames=60, heading=FACING_CAMERA, **camera):
    return filmed(walker(frames, heading=heading), **camera)


def in_pixels(take):
    return take.positions[..., :2] / float(take.units)


@pytest.fixture
def save(tmp_path):
    def write(pixels, name="video.npz", names=NAMES):
        np.savez(tmp_path / name, positions=pixels, rate=30, **({"names": names} if names else {}))
        return tmp_path / name

    return write


@pytest.fixture
def load_table(tmp_path):
    def write_and_load(rows, **options):
        (tmp_path / "video.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
        return ms.load(tmp_path / "video.csv", **options)

    return write_and_load


@pytest.mark.parametrize("pixel", [0.001, 0.004, 0.02, 2.0])
def test_keypoints_are_an_upright_person_whatever_the_size_of_the_picture(save, pixel):
    pixels = pixels_of(pixel=pixel)
    take = ms.load(save(pixels))
    assert (take.is_flat, take.up_axis, take.kind) == (True, "-Y", "points")
    assert not take.positions[..., 2].any()
    np.testing.assert_allclose(in_pixels(take), pixels, atol=1e-3)
    assert body_size(take.positions, take.body.dancers[0]) == pytest.approx(1.65, abs=0.1)
    heights = upright(take.positions, take.up_axis)[..., 2]
    assert (heights.argmax(axis=1) == NAMES.index("Head")).all()
    assert named_bones(take) == BONES
    assert take.units_text.startswith("2D pixels of about")
    [warning] = take.warnings
    assert "no depth" in warning
    assert "estimates" in warning


def test_missing_keypoints_are_gaps(save):
    pixels = pixels_of()
    pixels[3, 5] = 0
    pixels[4, 6, 1] = np.nan
    gaps = np.isnan(ms.load(save(pixels)).positions)
    assert np.argwhere(gaps.any(axis=2)).tolist() == [[3, 5], [4, 6]]
    assert gaps.sum() == 6


def test_the_size_of_a_pixel_and_the_up_axis_can_be_given(save):
    path = save(pixels_of() * [1, -1])
    assert "head is below the feet" in ms.load(path).warnings[-1]
    take = ms.load(path, units="0.005", up="+Y")
    assert (take.units, take.up_axis) == ("0.005", "+Y")
    assert take.warnings == (
        "These are 2D keypoints, with no depth: lengths are only those across the picture.",
    )
    with pytest.raises(ms.MocapError, match="Z cannot be up"):
        ms.load(path, up="+Z")


def wide_table(pixels):
    yield ["frame", *(f"{name}_{column}" for name in NAMES for column in ("x", "y", "score"))]
    for frame, pose in enumerate(pixels):
        yield [frame, *(cell for x, y in pose for cell in (x, y, 0.9))]


def table_with_names_above(pixels):
    yield [cell for name in NAMES for cell in (name, "")]
    yield ["X", "Y"] * len(NAMES)
    yield from pixels.reshape(len(pixels), -1)


def long_table(pixels):
    yield ["frame", "keypoint", "x", "y", "confidence"]
    for frame, pose in enumerate(pixels):
        for name, (x, y) in zip(NAMES, pose, strict=True):
            yield [frame, name, x, y, 0.9]


@pytest.mark.parametrize("table", [wide_table, table_with_names_above, long_table])
def test_columns_without_z_are_keypoints(load_table, table):
    pixels = pixels_of(20)
    take = load_table(table(pixels), rate=30)
    assert (take.is_flat, take.point_names) == (True, tuple(NAMES))
    np.testing.assert_allclose(in_pixels(take), pixels, atol=1e-3)


def test_a_table_without_a_header_can_be_said_to_hold_keypoints(load_table):
    pixels = pixels_of(20)
    take = load_table(pixels.reshape(20, -1), rate=30, columns="xy")
    np.testing.assert_allclose(in_pixels(take), pixels, atol=1e-3)


def test_pairs_can_be_said_to_be_features(load_table):
    rows = [["time", "cop_x", "cop_y"], *([row / 50, row, -row] for row in range(20))]
    take = load_table(rows, columns="named-features")
    assert (take.feature_names, take.rate) == (("cop_x", "cop_y"), 50)


def test_one_pair_among_other_measurements_leaves_them_features(load_table):
    titles = ["cop_x", "cop_y", "hip", "knee", "ankle"]
    take = load_table([titles, *np.random.default_rng(0).random((20, 5))], rate=30)
    assert take.feature_names == tuple(titles)


@pytest.mark.parametrize(
    ("skeleton", "count", "left_knee", "left_ankle"),
    [("halpe", 17, 13, 15), ("halpe", 18, 12, 13), ("halpe", 25, 13, 14), ("mediapipe", 33, 25, 27)],
)
def test_known_sets_give_bones_sides_and_parts(save, skeleton, count, left_knee, left_ankle):
    pixels = np.random.default_rng(0).uniform(100, 400, (1, count, 2)).repeat(10, axis=0)
    unnamed = ms.load(save(pixels, names=None), skeleton=skeleton)
    named = ms.load(save(pixels, names=marker_sets()[skeleton].names_for(count)))
    for take in (unnamed, named):
        assert (left_knee, left_ankle) in take.body.bones
        assert (take.body.sides[left_knee], take.body.parts[left_knee]) == ("left", "legs")
        assert take.body.dancers[0].points == tuple(range(count))


def test_dancers_of_one_video_share_its_scale(save):
    near, far = pixels_of(), pixels_of(pixel=0.006)
    take = ms.load(save(near, "near.npz"), save(far, "far.npz"))
    assert take.is_flat
    np.testing.assert_allclose(in_pixels(take), np.concatenate([near, far], axis=1), atol=1e-3)
    with pytest.raises(ms.MocapError, match="mix 2D keypoints with 3D points"):
        ms.load(save(near), save(walker(), "markers.npz"))


def turning_once(frames=600):
    """Facing the camera, but for one full turn of a second."""
    return FACING_CAMERA + 2 * np.pi * np.clip((np.arange(frames) - 300) / 30, 0, 1)


def test_a_turn_does_not_flip_the_pose(save):
    [body] = describe_motion(ms.load(save(pixels_of(600, turning_once())))).bodies.values()
    assert not np.ptp(body.heading)
    assert np.abs(np.diff(body.pose, axis=0)).max() < 0.15
    # In the dancer's own frame Y points to the left.
    assert body.pose[0, NAMES.index("LeftHand"), 1] > 0.1


def test_a_limb_that_points_at_the_camera_is_no_fault(save):
    pixels = pixels_of(600)
    shoulder = pixels[:, [NAMES.index("LeftArm")]]
    arm = [NAMES.index("LeftForeArm"), NAMES.index("LeftHand")]
    reach = np.interp(np.arange(600), [290, 300, 310, 320], [1, 0.05, 0.05, 1])
    pixels[:, arm] = shoulder + reach[:, None, None] * [[70, 0], [140, 0]]
    pixels[[299, 311], arm[1]] = np.nan
    cleaned = clean(ms.load(save(pixels)))
    assert np.argwhere(cleaned.altered).tolist() == [[299, arm[1]], [311, arm[1]]]
    assert cleaned.usable.all()


def test_a_quick_look_behind_is_no_fault(save):
    there_and_back = np.interp(np.arange(600), [300, 312], [0, 2 * np.pi])
    heading = FACING_CAMERA + np.pi / 2 * (1 - np.cos(there_and_back))
    pixels = pixels_of(600, heading) + np.random.default_rng(0).normal(0, 2, (600, len(NAMES), 2))
    cleaned = clean(ms.load(save(pixels)))
    assert not cleaned.altered.any()
    assert cleaned.usable.all()


def test_shoulders_that_cross_in_real_swings_are_not_exchanged(shared_data):
    swings = sorted((shared_data / "golf").glob("*down-the-line*.npz"))
    assert swings
    assert not any(clean(read_take([swing])).swaps for swing in swings)


def test_a_keypoint_found_in_the_wrong_place_is_mended(save):
    pixels = pixels_of(300)
    hand = NAMES.index("LeftHand")
    wrong = pixels.copy()
    wrong[100:108, hand] += 200
    take = ms.load(save(wrong))
    mended = clean(take).positions[100:108, hand] / float(take.units)
    np.testing.assert_allclose(mended[:, :2], pixels[100:108, hand], atol=20)
    assert not mended[:, 2].any()


def test_pictures_show_what_the_camera_saw(save):
    take = ms.load(save(pixels_of()))
    assert PoseArtist(take).strokes(9) == PoseArtist(take, View(turn=0, follow=False)).strokes(9)


def test_every_command_takes_keypoints(cli, save, tmp_path):
    pixels = np.tile(pixels_of(60), (6, 1, 1))
    path, keys, model = save(pixels), tmp_path / "keys.csv", tmp_path / "model.npz"
    facts = json.loads(cli("info", path, "--json")[1])
    assert facts["is_flat"]
    assert "2D pixels of about 0.004" in cli("info", path)[1]
    assert cli("summarize", path, "--count", "5", "-o", keys)[0] == 0
    assert cli("discover", path, "--save-model", model)[0] == 0
    assert cli("classify", path, "--model", model)[1].count("\n") > 1
    (tmp_path / "mark.csv").write_text("index,label\n90,step\n")
    assert cli("propagate", path, "--marks", tmp_path / "mark.csv")[1].count("step") >= 4
    assert (
        "estimates and leave out depth" in cli("compare", path, "--reference", keys, "--candidate", keys)[2]
    )

    assert "estimated millimetres" in cli("export", path, "--marks", keys, "-o", tmp_path / "keys.trc")[2]
    assert cli("export", path, "--marks", keys, "-o", tmp_path / "keys.npz")[0] == 0
    with np.load(tmp_path / "keys.npz") as written:
        np.testing.assert_allclose(written["positions"], pixels[written["indices"]], atol=1e-3)
