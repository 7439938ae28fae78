"""A couple's files are lined up by their frame numbers."""

import numpy as np
import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st

import mocapsum_core as ms
from mocapsum_core.errors import NotOneTake
from mocapsum_core.recording import Event
from support import capture_files as files
from support.capture_files import NAMES, walker, write_c3d

DANCERS = walker(40), walker(40, seed=1, place=(2, 0))
RANGES = st.builds(lambda start, count: range(start, start + count), st.integers(0, 19), st.integers(3, 20))


def trc(folder, dancer, frames):
    path = folder / f"{dancer}.trc"
    path.write_text(files.trc(DANCERS[dancer][frames], first=frames.start))
    return path


def test_files_of_one_length_without_a_frame_in_common_are_joined_row_by_row(tmp_path):
    take = ms.load(trc(tmp_path, 0, range(10)), trc(tmp_path, 1, range(20, 30)), up="+Z")
    assert (len(take), take.first_frame, np.isnan(take.positions).any()) == (10, 0, False)
    assert "row by row" in take.warnings[0]


@given(ranges=st.tuples(RANGES, RANGES))
@example(ranges=(range(1, 20), range(1, 10)))
def test_each_dancer_is_on_their_own_frames(tmp_path, ranges):
    paths = [trc(tmp_path, dancer, frames) for dancer, frames in enumerate(ranges)]
    if set(ranges[0]).isdisjoint(ranges[1]):
        assume(len(ranges[0]) != len(ranges[1]))
        with pytest.raises(NotOneTake, match="share no frames"):
            ms.load(*paths)
        return
    if max(own.start for own in ranges) <= 1 and len(ranges[0]) != len(ranges[1]):
        with pytest.raises(NotOneTake, match=r"have \d+ and \d+ frames"):
            ms.load(*paths)
        return
    take = ms.load(*paths, up="+Z")
    expected = np.full((40, 2, len(NAMES), 3), np.nan)
    for dancer, frames in enumerate(ranges):
        expected[frames, dancer] = DANCERS[dancer][frames]
    frames = sorted({*ranges[0], *ranges[1]})
    assert take.first_frame == frames[0]
    np.testing.assert_allclose(take.positions, expected[frames].reshape(len(frames), -1, 3), atol=1e-5)
    assert len(take.warnings) == sum(len(own) < len(frames) for own in ranges)


def test_a_file_without_numbers_must_be_as_long(tmp_path):
    (tmp_path / "b.bvh").write_text(files.bvh(files.bvh_motion(10)))
    assert ms.load(trc(tmp_path, 0, range(5, 15)), tmp_path / "b.bvh").first_frame == 5
    with pytest.raises(NotOneTake, match="12 and 10 frames"):
        ms.load(trc(tmp_path, 0, range(12)), tmp_path / "b.bvh")


def test_events_and_channels_move_with_their_file_and_back_into_its_copy(tmp_path):
    late = np.hstack([DANCERS[1][10:], np.full((30, 1, 3), 0.045)])
    paths = (
        write_c3d(
            tmp_path / "b.c3d", late, [*NAMES, "LKneeAngles"], first=11, events=[(0, 0.5, "", "Enters")]
        ),
        write_c3d(tmp_path / "a.c3d", DANCERS[0][:30]),
    )
    take = ms.load(*paths)
    assert (take.first_frame, len(take), take.events) == (1, 40, (Event(15, "Enters", "A"),))
    assert take.channel_names[0] == "A:LKneeAngles X"
    np.testing.assert_allclose(take.channels[:, 0], [np.nan] * 10 + [45] * 30)
    lane = ms.Lane(name="Mine", marks=[ms.Mark(20, label="Turn")])
    copies = ms.load(*ms.export(take, lane, tmp_path / "copy.c3d", format="events", cleaned=True))
    assert [(event.index, event.label) for event in copies.events] == [(15, "Enters"), (20, "Turn")]
    np.testing.assert_allclose(copies.positions[10:30], take.positions[10:30], atol=1e-5)


def test_rotations_and_features_keep_to_their_frames(tmp_path):
    (tmp_path / "07.asf").write_text(files.ASF)
    for first in (1, 4):
        (tmp_path / f"07_{first}.amc").write_text(files.amc(files.bvh_motion(6)[:, :10], first))
        np.savez(tmp_path / f"{first}.npz", rate=30, features=np.ones((6, 1)), frames=first + np.arange(6))
    early, late = ms.load(tmp_path / "07_1.amc", tmp_path / "07_4.amc").rigs
    np.testing.assert_array_equal(late.motion, early.motion[[0, 0, 0, 0, 1, 2, 3, 4, 5]])
    take = ms.load(tmp_path / "1.npz", tmp_path / "4.npz")
    assert (len(take), np.isnan(take.features).sum(axis=1).tolist()) == (9, [1, 1, 1, 0, 0, 0, 1, 1, 1])


@pytest.mark.parametrize("stop", [30, 35])
def test_a_dancer_may_leave_before_a_third_enters(tmp_path, stop):
    ranges = (range(20, stop), range(15), range(10, 25))
    paths = [tmp_path / f"{name}.trc" for name in "abc"]
    for path, frames in zip(paths, ranges, strict=True):
        path.write_text(files.trc(DANCERS[0][frames], first=frames.start))
    take = ms.load(*paths)
    seen = np.isfinite(take.positions[:, :: len(NAMES), 0])
    assert [np.flatnonzero(rows).tolist() for rows in seen.T] == [list(frames) for frames in ranges]
