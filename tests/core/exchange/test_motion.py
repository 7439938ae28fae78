"""Key poses, clips and events, each read back by something other than what wrote it."""

import csv
from dataclasses import replace

import c3d
import ezc3d
import numpy as np
import pytest

from mocapsum_core import load
from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.exporting import export
from mocapsum_core.exchange.importing import import_lanes
from mocapsum_core.project.model import Lane, Mark, Segment
from mocapsum_core.recording import Event, Recording
from support import capture_files
from support.annotated import couple, couple_without, detailed_lanes, marks_at, places

pytestmark = pytest.mark.filterwarnings(
    "ignore:No analog data", "ignore:reached end of file", "ignore:C3D gives its frames"
)

ROWS = [3, 200, 599]
HIERARCHY = """HIERARCHY
ROOT Hips
{ OFFSET 0 0 0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT Left Leg
  { OFFSET 10 -40 0
    CHANNELS 3 Xrotation Yrotation Zrotation
    End Site
    { OFFSET 0 -50 0
    }
  }
  JOINT Head
  { OFFSET 0 60 0
    CHANNELS 3 Zrotation Yrotation Xrotation
    End Site
    { OFFSET 0 20 0
    }
  }
}
MOTION
Frames: 20
Frame Time: 0.0333667
""".replace("{ ", "{\n")


@pytest.fixture
def take():
    positions = couple().positions.copy()
    positions[200, 4] = np.nan
    return couple(first_frame=725, positions=positions)


def read_c3d(path):
    """Frame numbers, metres and the reader itself."""
    with path.open("rb") as file:
        reader = c3d.Reader(file)
        numbers, points = zip(*((number, each) for number, each, _ in reader.read_frames()), strict=True)
    points = np.array(points)
    return list(numbers), np.where(points[..., 3:4] < 0, np.nan, points[..., :3] / 1000), reader


def test_key_poses_as_c3d(take, tmp_path):
    export(take, marks_at(*ROWS), tmp_path / "ΠΟΖΕΣ.C3D")
    _, metres, reader = read_c3d(tmp_path / "ΠΟΖΕΣ.C3D")
    np.testing.assert_allclose(metres, take.positions[ROWS], atol=1e-6)
    assert tuple(label.strip() for label in reader.point_labels) == take.point_names
    assert reader.get("TRIAL:ORIGINAL_FRAMES").float_array.tolist() == [728, 925, 1324]
    assert places(import_lanes(tmp_path / "ΠΟΖΕΣ.C3D", take).lanes) == places([marks_at(*ROWS)])


def test_key_poses_as_trc(take, tmp_path):
    export(take, marks_at(*ROWS), tmp_path / "a.trc")
    table = np.genfromtxt(tmp_path / "a.trc", delimiter="\t", skip_header=6)[:, :-1]
    assert table[:, 0].tolist() == [728, 925, 1324]
    np.testing.assert_allclose(table[:, 1], np.array(ROWS) / 120, atol=1e-6)
    np.testing.assert_allclose(table[:, 2:].reshape(3, -1, 3) / 1000, take.positions[ROWS], atol=1e-6)
    assert load(tmp_path / "a.trc").point_names == take.point_names


def test_a_trc_row_closes_with_a_tab_so_that_a_last_gap_has_its_three_cells(take, tmp_path):
    take.positions[200, -1] = np.nan
    export(take, marks_at(*ROWS), tmp_path / "a.trc")
    rows = (tmp_path / "a.trc").read_text().splitlines()[6:]
    assert [row.count("\t") for row in rows] == [2 + 3 * len(take.point_names)] * 3
    assert rows[1].endswith("\t" * 4)
    np.testing.assert_allclose(load(tmp_path / "a.trc").positions, take.positions[ROWS], atol=1e-6)


def test_key_poses_as_npz_are_as_captured_unless_cleaned(take, tmp_path):
    export(take, marks_at(*ROWS), tmp_path / "a.npz")
    with np.load(tmp_path / "a.npz") as arrays:
        np.testing.assert_array_equal(arrays["positions"], take.positions[ROWS])
        assert arrays["frames"].tolist() == [728, 925, 1324]
        assert arrays["labels"].tolist() == ["P3", "P200", "P599"]
    export(take, marks_at(*ROWS), tmp_path / "a.npz", cleaned=True)
    np.testing.assert_allclose(load(tmp_path / "a.npz").positions, couple().positions[ROWS], atol=0.01)


def test_cleaning_invents_no_point_or_channel_that_was_never_seen(tmp_path):
    take = couple_without("Follower:WristLeft", slice(None))
    export(take, marks_at(*ROWS), tmp_path / "a.npz", cleaned=True)
    with np.load(tmp_path / "a.npz") as arrays:
        np.testing.assert_allclose(arrays["positions"], take.positions[ROWS], atol=1e-6)
    features = np.array([[1, np.nan], [np.nan, np.nan], [3, np.nan]])
    export(
        Recording(25, np.empty((3, 0, 3)), features=features), marks_at(1), tmp_path / "b.npz", cleaned=True
    )
    with np.load(tmp_path / "b.npz") as arrays:
        np.testing.assert_array_equal(arrays["features"], [[2, np.nan]])


def test_key_poses_of_a_couple_as_bvh(tmp_path):
    sources = [tmp_path / "a.bvh", tmp_path / "b.bvh"]
    for seed, source in enumerate(sources):
        motion = np.random.default_rng(seed).uniform(-20, 20, (20, 12)).round(3)
        np.savetxt(source, motion, header=HIERARCHY.strip(), comments="")
    written = export(load(*sources), marks_at(2, 17), tmp_path / "keys.bvh", packed=True)
    assert [path.name for path in written] == ["keys.bvh", "keys-2.bvh"]
    for source, path in zip(sources, written, strict=True):
        original, copy = load(source), load(path, units=load(source).units)
        np.testing.assert_allclose(copy.positions, original.positions[[2, 17]], atol=1e-5)
        assert (copy.point_names, copy.rate) == (original.point_names, pytest.approx(original.rate))


def test_key_poses_as_bvh_are_the_same_to_pybvh(tmp_path):
    pybvh = pytest.importorskip("pybvh")
    motion = np.random.default_rng(0).uniform(-60, 60, (20, 12)).round(3)
    header = HIERARCHY.strip().replace("Left Leg", "LeftLeg")
    np.savetxt(tmp_path / "a.bvh", motion, header=header, comments="")
    take = load(tmp_path / "a.bvh", units="cm")
    export(take, marks_at(2, 17), tmp_path / "keys.bvh")
    copy = pybvh.read_bvh_file(tmp_path / "keys.bvh")
    np.testing.assert_allclose(copy.node_positions()[[2, 17]], 100 * take.positions[[2, 17]], atol=1e-3)
    assert copy.frame_time == pytest.approx(1 / take.rate)


def test_an_acclaim_take_as_bvh_is_the_same_to_pybvh(tmp_path):
    pybvh = pytest.importorskip("pybvh")
    (tmp_path / "a.asf").write_text(capture_files.ASF)
    (tmp_path / "a.amc").write_text(capture_files.amc(np.random.default_rng(0).uniform(-60, 60, (20, 10))))
    take = load(tmp_path / "a.amc", units="m")
    export(take, marks_at(2, 17), tmp_path / "keys.bvh")
    joints = pybvh.read_bvh_file(tmp_path / "keys.bvh").node_positions()[[2, 17]]
    # Each bone ends at a joint or an end site; joints that share a start add places, not points.
    apart = np.linalg.norm(joints[:, :, None] - take.positions[[2, 17], None], axis=-1).max(0)
    assert max(apart.min(0).max(), apart.min(1).max()) < 1e-3


def test_a_format_that_cannot_hold_the_take_says_why(take, tmp_path):
    features = Recording(25, np.empty((9, 0, 3)), features=np.eye(9))
    with pytest.raises(MocapError, match="rotations"):
        export(take, marks_at(1), tmp_path / "a.bvh")
    with pytest.raises(MocapError, match="3D points"):
        export(features, marks_at(1), tmp_path / "a.c3d")
    export(features, marks_at(1), tmp_path / "a.npz")
    assert load(tmp_path / "a.npz").features.tolist() == np.eye(9)[1:2].tolist()


def test_marks_outside_the_take_have_no_pose(take, tmp_path):
    with pytest.warns(UserWarning, match="2 marks lie outside"):
        export(take, marks_at(-1, 5, 600), tmp_path / "a.npz")
    assert len(load(tmp_path / "a.npz")) == 1
    with pytest.raises(MocapError, match="no marks inside"):
        export(take, marks_at(600), tmp_path / "a.npz")


@pytest.mark.parametrize(
    ("rate", "first_frame"), [(120, 725), (29.97, 0), (29.97, 9000), (120, 65_300), (120, 70_000)]
)
def test_marks_as_events_come_back(take, tmp_path, rate, first_frame):
    take = replace(take, rate=rate, first_frame=first_frame)
    lane = Lane(name="Mine", marks=[*marks_at(-3, 0, 599, 700).marks, Mark(159, label="Σταυρωτό βήμα")])
    export(take, lane, tmp_path / "a.c3d", format="events")
    numbers, metres, _ = read_c3d(tmp_path / "a.c3d")
    # The c3d package joins the two words of a long first frame with 65535 for 65536.
    assert (numbers[0] + first_frame // 65_536, len(numbers)) == (max(first_frame, 1), 600)
    np.testing.assert_allclose(metres, take.positions, atol=1e-6)
    assert places(import_lanes(tmp_path / "a.c3d", take).lanes) == places([lane])
    copy = load(tmp_path / "a.c3d")
    assert (copy.first_frame, copy.rate) == (max(first_frame, 1), rate)
    assert places(import_lanes(tmp_path / "a.c3d", copy).lanes) == places([lane])


@pytest.mark.parametrize(("format", "frames"), [("key-poses", 300), ("events", 600)])
def test_over_255_events_go_on_in_further_files(take, tmp_path, format, frames):
    lane = Lane(name="Mine", marks=[Mark(index, label=f"{index:x>99}") for index in range(0, 600, 2)])
    with pytest.warns(UserWarning, match="first of 2 consecutive files"):
        written = export(take, lane, tmp_path / "a.c3d", format=format)
    parts = [ezc3d.c3d(str(path)) for path in written]
    assert [part["parameters"]["EVENT"]["USED"]["value"][0] for part in parts] == [255, 45]
    assert sum(part["data"]["points"].shape[2] for part in parts) == frames
    assert places(each for path in written for each in import_lanes(path, take).lanes) == places([lane])


def test_a_take_past_65535_frames_and_one_of_300_points(tmp_path):
    for shape in ((70_001, 2, 3), (4, 300, 3)):
        positions = np.random.default_rng(0).uniform(0.1, 2, shape).astype(np.float32)
        take = Recording(120, positions, tuple(f"M{number}" for number in range(shape[1])), first_frame=1)
        export(take, marks_at(len(take) - 1), tmp_path / "a.c3d", format="events")
        copy = load(tmp_path / "a.c3d", units="mm")
        np.testing.assert_allclose(copy.positions, positions, atol=1e-6)
        assert copy.point_names == take.point_names
        assert copy.events == (Event(len(take) - 1, f"P{len(take) - 1}", origin="placed"),)


@pytest.mark.parametrize(("length", "first_frame"), [(65_535, 1), (70_001, 1), (70_001, 500)])
def test_both_libraries_read_a_long_file_whole(tmp_path, length, first_frame):
    positions = np.random.default_rng(0).uniform(0.1, 2, (length, 1, 3)).astype(np.float32)
    take = Recording(120, positions, ("Head",), first_frame=first_frame)
    export(take, marks_at(5), tmp_path / "a.c3d", format="events")
    file = ezc3d.c3d(str(tmp_path / "a.c3d"))
    np.testing.assert_allclose(file["data"]["points"][:3].T / 1000, positions, atol=1e-6)
    assert file["header"]["points"]["first_frame"] == first_frame - 1
    with (tmp_path / "a.c3d").open("rb") as handle:
        reader = c3d.Reader(handle)
    assert (reader.first_frame, reader.frame_count) == (first_frame, length)


@pytest.mark.parametrize("suffix", [".c3d", ".trc", ".npz"])
def test_each_segment_is_a_clip_beside_the_given_name(take, tmp_path, suffix):
    segments = [Segment(10, 60, label="../../up: <a>"), Segment(500, 600, label="στροφή")]
    lane = Lane(name="S", kind="segments", segments=segments)
    written = export(take, lane, tmp_path / f"a{suffix}", format="clips")
    assert sorted(tmp_path.iterdir()) == written
    assert written[1].name == f"a_2_στροφή{suffix}"
    for path, segment in zip(written, segments, strict=True):
        clip = load(path)
        assert clip.first_frame == 725 + segment.start
        np.testing.assert_allclose(clip.positions, take.positions[segment.start : segment.stop], atol=1e-6)


@pytest.mark.parametrize(
    ("spread", "expected"),
    [("none", ",P1,,,,P5,"), ("until-next", ",P1,P1,P1,P1,P5,P5"), ("nearest", "P1,P1,P1,P1,P5,P5,P5")],
)
def test_a_label_for_every_frame(take, tmp_path, spread, expected):
    export(take, marks_at(1, 5), tmp_path / "a.csv", format="frames", spread=spread)
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text().splitlines()))
    assert ",".join(row["label"] for row in rows[:7]) == expected
    assert (len(rows), rows[-1]["frame"]) == (600, "1324")


def test_frame_labels_of_segments_come_back_and_are_also_arrays(take, tmp_path):
    lane = detailed_lanes()[2]
    export(take, lane, tmp_path / "a.csv", format="frames")
    assert places(import_lanes(tmp_path / "a.csv", take).lanes) == places([lane])
    export(take, lane, tmp_path / "a.npz", format="frames")
    with np.load(tmp_path / "a.npz") as arrays:
        assert arrays["classes"].tolist() == ["A", "turn"]
        assert arrays["codes"][[0, 1, 249, 250, 300], 0].tolist() == [0, 1, 1, -1, 0]


def test_frame_labels_of_several_lanes_come_back_on_a_cropped_take(take, tmp_path):
    turn = Lane(name="Figures", kind="segments", segments=[Segment(100, 200, label="turn")])
    export(take, [marks_at(50, 90), turn], tmp_path / "a.csv", format="frames")
    cropped = replace(take, positions=take.positions[20:], first_frame=745)
    lanes = import_lanes(tmp_path / "a.csv", cropped).lanes
    assert [lane.name for lane in lanes] == ["Mine", "Figures"]
    assert places(lanes) == [(30, None, "P50"), (70, None, "P90"), (80, 180, "turn")]


@pytest.mark.parametrize("format", ["csv", "xlsx", "frames"])
@pytest.mark.parametrize("rows", [(360,), (100, 360)])
def test_a_table_follows_time_onto_a_take_at_another_rate(take, tmp_path, format, rows):
    path = tmp_path / ("a.xlsx" if format == "xlsx" else "a.csv")
    export(take, marks_at(*rows), path, format=format)
    imported = import_lanes(path, replace(take, positions=take.positions[::2], rate=60))
    assert places(imported.lanes) == [(row // 2, None, f"P{row}") for row in rows]
    assert "placed by time" in imported.warnings[0]


@pytest.mark.parametrize("format", ["key-poses", "events"])
@pytest.mark.parametrize("first_frame", [0, 725])
@pytest.mark.parametrize("rows", [(360,), (100, 360)])
def test_c3d_events_follow_time_onto_a_take_at_another_rate(take, tmp_path, format, first_frame, rows):
    export(replace(take, first_frame=first_frame), marks_at(*rows), tmp_path / "a.c3d", format=format)
    halved = replace(take, positions=take.positions[::2], rate=60, first_frame=first_frame // 2)
    imported = import_lanes(tmp_path / "a.c3d", halved)
    assert places(imported.lanes) == [(row // 2, None, f"P{row}") for row in rows]
    assert "placed by time" in imported.warnings[0]


def test_key_poses_keep_their_frame_numbers_on_a_cropped_take(take, tmp_path):
    export(take, marks_at(100, 360), tmp_path / "a.c3d")
    cropped = replace(take, positions=take.positions[20:], first_frame=745)
    assert places(import_lanes(tmp_path / "a.c3d", cropped).lanes) == [
        (80, None, "P100"),
        (340, None, "P360"),
    ]


def test_a_real_walks_events_and_a_real_skeleton(shared_data, tmp_path):
    path = shared_data / "markers" / "treadmill_events.c3d"
    walk = load(path)
    assert places(import_lanes(path, walk).lanes) == places(
        import_lanes(path.with_suffix(".marks.csv"), walk).lanes
    )
    dance = load(shared_data / "dance" / "93_08.amc")
    export(dance, marks_at(100, 400), tmp_path / "a.bvh", packed=True)
    copy = load(tmp_path / "a.bvh", units=dance.units)
    apart = np.linalg.norm(dance.positions[[100, 400], :, None] - copy.positions[:, None], axis=-1)
    assert apart.min(axis=2).max() < 1e-4
