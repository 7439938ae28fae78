import tempfile

import ezc3d
import numpy as np
import pytest

import mocapsum_core as ms
from mocapsum_core.readers import c3d
from mocapsum_core.readers.c3d_libraries import Decoded
from mocapsum_core.readers.child import ChildFailed
from mocapsum_core.recording import Event, Recording
from support.capture_files import NAMES, lengthen_c3d, walker, write_c3d


def fail(*arguments, **keywords):
    raise ChildFailed("it stopped unexpectedly")


@pytest.fixture(params=["ezc3d", "second reader"])
def either_reader(request, monkeypatch):
    """Each must do the whole job without the other."""
    if request.param == "ezc3d":
        monkeypatch.setattr(c3d, "decode_with_c3d", fail)
    else:
        monkeypatch.setattr(c3d, "run_in_child", fail)


def test_points_gaps_and_events_in_a_cropped_take(either_reader, tmp_path):
    metres = walker(300)
    metres[5:9, 2] = np.nan
    events = [(1, 2.0, "Left", "Foot Strike"), (0, 59.0, "General", "Στροφή")]
    take = ms.load(write_c3d(tmp_path / "χορός 1.C3D.c3d", metres, first=1741, events=events))
    np.testing.assert_allclose(take.positions, metres, atol=1e-6)
    assert (take.rate, take.first_frame, take.units, take.point_names) == (30, 1741, "mm", tuple(NAMES))
    assert take.events == (Event(30, "Στροφή"), Event(120, "Left Foot Strike"))


@pytest.mark.parametrize("name", ["take.c3d", "χορός.c3d"])
def test_paths_outside_ascii_which_ezc3d_cannot_open_on_windows(tmp_path, monkeypatch, name):
    def only_ascii(method):
        def call(self, path="", *arguments):
            if not path.isascii():
                raise OSError("Could not open the c3d file")
            return method(self, path, *arguments)

        return call

    home = tmp_path / "Ελένη"
    home.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(home))
    monkeypatch.setattr(ezc3d.c3d, "__init__", only_ascii(ezc3d.c3d.__init__))
    monkeypatch.setattr(ezc3d.c3d, "write", only_ascii(ezc3d.c3d.write))
    monkeypatch.setattr(
        c3d, "run_in_child", lambda call, *arguments, progress, **_: call(*arguments, progress)
    )
    monkeypatch.setattr(c3d, "decode_with_c3d", fail)
    lane = ms.Lane(name="Mine", marks=[ms.Mark(3, label="turn")])
    ms.export(Recording(30, walker(10), tuple(NAMES)), lane, home / name, format="events")
    np.testing.assert_allclose(ms.load(home / name).positions, walker(10), atol=1e-6)
    assert [path.name for path in home.iterdir()] == [name]


def test_many_labels_and_model_outputs(either_reader, tmp_path):
    names = [f"M{number}" for number in range(299)] + ["Flexion"]
    metres = np.random.default_rng(0).uniform(0.1, 2, (3, 300, 3))
    take = ms.load(write_c3d(tmp_path / "take.c3d", metres, names, parameters={"POINT:ANGLES": ["Flexion"]}))
    assert [name.rpartition(":")[2] for name in take.point_names] == names[:-1]


def test_an_answer_at_odds_with_the_header_is_not_used(tmp_path, monkeypatch):
    monkeypatch.setattr(c3d, "run_in_child", lambda *_, **__: Decoded(np.ones((10, 18, 3)), 7))
    np.testing.assert_allclose(
        ms.load(write_c3d(tmp_path / "take.c3d", walker(10))).positions, walker(10), atol=1e-6
    )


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
    with pytest.raises(ms.MocapError, match="only 2 angles"):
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
