"""Marks stay on their poses when their take is cropped or resampled."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mocapsum_core as ms
from mocapsum_core.project.linking import link_to, match_rows
from mocapsum_core.project.model import Lane, Segment
from mocapsum_core.project.settings import Beats, LoadOptions, MediaLink
from mocapsum_core.recording import Recording
from support.projects import add_marks, rows_of, wandering

MOTION = wandering(2400)


def write(path, positions=MOTION, rate=120):
    """Numbered from 0 whatever was cut off, as in a BVH file."""
    np.savez(path, positions=positions, rate=rate, up_axis="+Z")
    return path


@pytest.fixture
def path(tmp_path):
    take = add_marks(ms.open_take(write(tmp_path / "take.npz")), 600)
    take.project.lanes.append(
        Lane(name="S", kind="segments", segments=[Segment(240, 241), Segment(241, 480)])
    )
    take.project.beats = Beats((120, 240))
    take.project.media = (MediaLink(str(tmp_path / "film.mp4"), offset_s=1.0),)
    take.save()
    return tmp_path / "take.npz"


def test_at_half_the_rate_everything_keeps_its_time(path):
    take = ms.open_take(write(path, MOTION[::2], 60))
    assert rows_of(take.project) == [300]
    assert [(each.start, each.stop) for each in take.project.lanes[1].segments] == [(120, 121), (121, 240)]
    assert (take.project.beats.indices, take.project.media[0].offset_s) == ((60, 120), 1.0)
    assert "60 Hz, not 120" in take.notices[0]
    take.save()
    assert rows_of(ms.open_take(write(path)).project) == [600]


def test_a_corrected_rate_leaves_marks_on_their_rows(path):
    assert rows_of(ms.open_take(path, options=LoadOptions(rate=60)).project) == [600]
    assert rows_of(ms.open_take(write(path, rate=60)).project) == [600]


def test_a_crop_without_frame_numbers_is_found_by_the_motion(path):
    take = ms.open_take(write(path, MOTION[150:2000]))
    assert rows_of(take.project) == [450]
    assert take.project.media[0].offset_s == pytest.approx(2.25)
    assert "starts 1.25 s later" in take.notices[0]
    take.save()
    assert rows_of(ms.open_take(write(path, MOTION[100:1950])).project) == [500]


def test_an_imported_project_is_placed_by_the_motion_too(path):
    cropped = ms.load(write(path.with_name("cropped.npz"), MOTION[150:]))
    assert ms.import_lanes(f"{path}.mocapsum", cropped).lanes[0].marks[0].index == 450


def test_a_window_that_still_has_the_old_export_saves_onto_the_right_poses(path):
    old = ms.open_take(path)
    ms.open_take(write(path, MOTION[150:])).save()
    add_marks(old, 700).save()
    assert rows_of(ms.open_take(path).project) == [450, 550]


@pytest.mark.parametrize("motion", [wandering(2000, seed=5), wandering(2400, seed=5)])
def test_other_motion_is_called_unknown(path, motion):
    take = ms.open_take(write(path, motion))
    assert rows_of(take.project) == [600]
    assert "cannot be known" in take.notices[0]


def test_a_crop_of_motion_that_repeats_exactly_is_called_unknown():
    loop = np.tile(MOTION[:200], (12, 1, 1))
    assert match_rows(link_to(recording(loop)), recording(loop[50:1800]))[1] == "none"


def recording(positions, rate=120):
    return Recording(rate, positions.astype(np.float32), tuple("abcd"))


@given(st.integers(0, 1500), st.integers(300, 900), st.sampled_from([1, 2, 4]), st.booleans())
def test_any_crop_is_found_at_any_rate_on_other_axes_and_with_gaps(start, length, step, damaged):
    export = MOTION[start : start + length : step][..., [1, 2, 0]] + 1.0
    if damaged:
        export = export.round(4)
        export[10:30, 0] = np.nan
    rows, evidence = match_rows(link_to(recording(MOTION)), recording(export, 120 / step))
    assert evidence == "motion"
    assert rows.row(start + 40 * step) == 40


def test_a_cropped_real_couple_keeps_its_marks_on_their_poses(shared_data, tmp_path):
    paths = []
    for source in sorted((shared_data / "salsa").glob("*.bvh"))[:2]:
        paths.append(tmp_path / source.name)
        paths[-1].write_text(source.read_text())
    before = add_marks(ms.open_take(*paths), 500)
    before.save()
    for path in paths:
        lines = path.read_text().splitlines()
        first = next(number for number, line in enumerate(lines) if line.startswith("Frame Time")) + 1
        lines[first - 2] = f"Frames: {len(lines) - first - 137}"
        path.write_text("\n".join(lines[:first] + lines[first + 137 :]))
    assert rows_of(ms.open_take(paths[1]).project) == [363]
