import json
import subprocess
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mocapsum_core as ms
from mocapsum_core.readers.c3d_structure import BLOCK_BYTES, FLOAT, INTEGER, Header, Parameters, Processor
from mocapsum_core.recording import Event, Recording
from support.capture_files import NAMES, lengthen_c3d, named_bones, walker, write_c3d

SEGMENTS = {"pelvis": "Hips", "torso": "Neck", "head": "Head"} | {
    f"{side[0].lower()}_{segment}": side + joint
    for side in ("Left", "Right")
    for segment, joint in zip(
        ("uarm", "larm", "hand", "thigh", "shank", "foot", "toes"),
        ("Arm", "ForeArm", "Hand", "UpLeg", "Leg", "Foot", "ToeBase"),
        strict=True,
    )
}


def origins(frames):
    return walker(frames)[:, [NAMES.index(joint) for joint in SEGMENTS.values()]]


def write_theia(path, metres, ratio=1, stated=None):
    """As Theia3D does: no points, and a matrix and a reliability for the room and each segment."""
    labels = [f"{name}_4X4".encode() for name in ("worldbody", *SEGMENTS)]
    processor = Processor.INTEL
    parameters = Parameters(processor)
    parameters.set_number("POINT:RATE", 30, FLOAT)
    parameters.set_number("POINT:FRAMES", len(metres), INTEGER)
    parameters.set_number("ROTATION:RATE", 30 * ratio, FLOAT)
    parameters.set_text("POINT:UNITS", b"mm")
    parameters.set_texts("ROTATION:LABELS", labels)
    for name, value in {"USED": len(labels), "RATIO": ratio, "DATA_START": 5}.items():
        parameters.set_number(f"ROTATION:{name}", value, INTEGER)
    if stated:
        parameters.set_number("POINT:LONG_FRAMES", stated, FLOAT)
    words = np.tile(np.append(np.eye(4), 0), (len(metres), len(labels), 1))
    words[:, 1:, 12:15] = 1000 * metres
    words[:, 1:, 16] = -1.0 * np.isnan(metres[..., 0])
    header = Header(
        point_count=0, first_frame=11, last_frame=10 + len(metres), scale=-1, data_block=4, rate=30
    )
    head = (header.encode(processor) + parameters.encode()).ljust(4 * BLOCK_BYTES, b"\0")
    path.write_bytes(head + processor.encode(words.repeat(ratio, axis=0), FLOAT))
    return path


def test_points_gaps_and_events_in_a_cropped_take(tmp_path):
    metres = walker(300)
    metres[5:9, 2] = np.nan
    events = [(1, 2.0, "Left", "Foot Strike"), (0, 59.0, "General", "Στροφή")]
    take = ms.load(write_c3d(tmp_path / "χορός 1.C3D.c3d", metres, first=1741, events=events))
    np.testing.assert_allclose(take.positions, metres, atol=1e-6)
    assert (take.rate, take.first_frame, take.units, take.point_names) == (30, 1741, "mm", tuple(NAMES))
    assert take.events == (Event(30, "Στροφή"), Event(120, "Left Foot Strike"))


def test_no_other_process_is_started_and_any_path_will_do(tmp_path, monkeypatch):
    monkeypatch.delattr(subprocess, "Popen")
    lane = ms.Lane(name="Mine", marks=[ms.Mark(3, label="turn")])
    ms.export(Recording(30, walker(10), tuple(NAMES)), lane, tmp_path / "χορός.c3d", format="events")
    np.testing.assert_allclose(ms.load(tmp_path / "χορός.c3d").positions, walker(10), atol=1e-6)


def test_many_labels_and_model_outputs_as_channels(tmp_path, cli):
    names = ["Flexion"] + [f"M{number}" for number in range(299)]
    metres = np.random.default_rng(0).uniform(0.1, 2, (3, 300, 3))
    parameters = {"POINT:ANGLES": ["Flexion"], "POINT:ANGLE_UNITS": ["deg"]}
    path = write_c3d(tmp_path / "take.c3d", metres, names, parameters=parameters)
    take = ms.load(path)
    assert [name.rpartition(":")[2] for name in take.point_names] == names[1:]
    assert take.channel_names == ("Flexion X (deg)", "Flexion Y (deg)", "Flexion Z (deg)")
    np.testing.assert_allclose(take.channels, 1000 * metres[:, 0], rtol=1e-6)
    assert "Channels    3: Flexion (deg)" in cli("info", path)[1]
    assert json.loads(cli("info", path, "--json")[1])["channel_names"] == list(take.channel_names)


@pytest.mark.parametrize("place", [(0, 0), (3, 2)])
def test_a_name_that_ends_in_angle_is_a_point_if_it_moves_with_the_body(tmp_path, place):
    metres = walker(40, place=place)
    scapula = metres[:, [NAMES.index("RightArm")]] - 0.06
    degrees = np.random.default_rng(0).uniform(5, 60, (40, 2, 3)) / 1000
    names = [*NAMES, "RAcromialAngle", "RKneeAngle", "RHipAngles"]
    take = ms.load(write_c3d(tmp_path / "take.c3d", np.hstack([metres, scapula, degrees]), names))
    assert take.point_names == tuple(names[:-2])
    assert take.channels.shape == (40, 6)
    assert take.warnings == ("Taken for a model's outputs, and kept as channels: RKneeAngle, RHipAngles.",)


@settings(max_examples=4)
@given(name=st.sampled_from(["take", "χορός"]), ratio=st.integers(1, 3), frames=st.integers(3, 20))
def test_theia_segments_are_points(tmp_path, name, ratio, frames):
    metres = origins(frames)
    metres[1, 4] = np.nan
    take = ms.load(write_theia(tmp_path / f"{name}.c3d", metres, ratio))
    np.testing.assert_allclose(take.positions, metres, atol=1e-6)
    assert (take.point_names, take.rate, take.first_frame, take.up_axis) == (tuple(SEGMENTS), 30, 11, "+Z")
    assert {frozenset(("l_thigh", "l_shank")), frozenset(("torso", "r_uarm"))} <= named_bones(take)
    assert "worldbody_4X4" in take.warnings[0]


@settings(max_examples=12)
@given(
    changes=st.lists(st.tuples(st.integers(0, 1100), st.integers(0, 255)), max_size=6),
    kept=st.integers(0, 9000),
)
def test_a_damaged_theia_file_opens_or_is_refused(tmp_path, changes, kept):
    path = write_theia(tmp_path / "take.c3d", origins(4))
    content = bytearray(path.read_bytes())
    for place, byte in changes:
        content[place] = byte
    path.write_bytes(content[:kept])
    with suppress(ms.MocapError):
        assert len(ms.load(path))


def test_a_cut_theia_file_is_refused(tmp_path):
    path = write_theia(tmp_path / "take.c3d", origins(20))
    frame_bytes = (1 + len(SEGMENTS)) * 17 * FLOAT
    path.write_bytes(path.read_bytes()[: -5 * frame_bytes - 10])
    with pytest.raises(ms.MocapError, match="holds 14 of its 20 frames"):
        ms.load(path)


def test_a_theia_file_past_the_limit_is_refused(tmp_path):
    with pytest.raises(ms.MocapError, match="limit"):
        ms.load(write_theia(tmp_path / "take.c3d", origins(4), stated=4e9))


@pytest.mark.parametrize("frames", [65_535, 70_001])
def test_more_frames_than_the_header_can_count(tmp_path, frames):
    take = ms.load(lengthen_c3d(write_c3d(tmp_path / "take.c3d", walker(10)[:, :3], NAMES[:3]), frames))
    assert (len(take), take.warnings) == (frames, ())
    np.testing.assert_allclose(take.positions[-1], walker(10)[(frames - 1) % 10, :3], atol=1e-6)


def test_a_cut_file_opens_as_far_as_it_goes(tmp_path):
    path = write_c3d(tmp_path / "take.c3d", walker(100))
    path.write_bytes(path.read_bytes()[:-10_000])
    take = ms.load(path)
    assert 60 < len(take) < 70
    np.testing.assert_allclose(take.positions, walker(len(take)), atol=1e-6)
    assert take.warnings == (f"take.c3d holds {len(take)} frames, though its header says 100.",)


def test_a_file_without_positions_says_what_it_holds(tmp_path):
    path = write_c3d(tmp_path / "take.c3d", walker(3)[:, :2], ["LKneeAngles", "RKneeAngles"])
    with pytest.raises(ms.MocapError, match=r"only 2 angles.*\(LKneeAngles, RKneeAngles\)"):
        ms.load(path)
    path.write_text("not a C3D file")
    with pytest.raises(ms.MocapError, match="not a C3D file"):
        ms.load(path)


def test_six_encodings_of_one_real_trial_agree(shared_data):
    first, *others = (ms.load(path) for path in sorted(shared_data.glob("formats/c3d/*sample01*")))
    assert len(others) == 5
    for other in others:
        np.testing.assert_allclose(other.positions, first.positions, atol=3e-4)
        assert other.events == first.events
