"""The pictures, tables and DataFrames that a notebook gets."""

import weakref
from dataclasses import replace

import msgspec
import numpy as np
import pytest

import mocapsum_core as ms
from mocapsum_core.figures.sheet import Drawing, Picture, Text
from mocapsum_core.notebook.pictures import sheets_of
from mocapsum_core.project.settings import Beats
from support.studies import RATE, dance, marks_lane, write_take
from support.videos import uneven_times, write_numbered

TAKE = dance().recording


def shapes_of(value, kind):
    return [shape for sheet in sheets_of(value) for shape in sheet.shapes if isinstance(shape, kind)]


def test_a_lane_alone_knows_rows_and_with_a_take_also_frames_and_seconds():
    lane = marks_lane((100, "=step"))
    alone = lane.to_dataframe()
    placed = lane.to_dataframe(replace(TAKE, first_frame=7))
    assert placed.loc[0, ["frame", "index", "time_s", "label"]].tolist() == [107, 100, 100 / RATE, "=step"]
    assert alone.equals(placed.drop(columns=["frame", "time_s"]))
    assert lane._repr_png_() and not shapes_of(lane, Drawing)
    with pytest.raises(ms.MocapError, match="must be a take"):
        lane.to_dataframe(3)


def test_a_lane_of_segments_need_not_say_so_and_bare_rows_are_refused():
    lane = ms.Lane(name="Parts", segments=[ms.Segment(10, 50)])
    assert lane.to_dataframe()["stop_index"].tolist() == [50]
    with pytest.raises(ms.MocapError, match=r"Mark\(10\)"):
        ms.Lane(name="Steps", marks=[10, 50])


def test_a_lane_that_knows_its_take_shows_poses_and_is_saved_as_any_other():
    lane = ms.summarize(TAKE, count=5).to_lane()
    assert len(shapes_of(lane, Drawing)) == 5
    assert msgspec.json.decode(msgspec.json.encode(lane), type=ms.Lane).marks == lane.marks


def test_lanes_and_projects_let_the_motion_go_and_still_know_frames_and_seconds(tmp_path):
    take = ms.open_take(write_take(tmp_path / "take.npz", first_frame=7))
    take.project.lanes.append(marks_lane(100))
    take.save()
    gathered = [take.project, take.project.lanes[0], ms.summarize(take, count=1, keep=[100]).to_lane()]
    motion = weakref.ref(take.recording.positions)
    del take
    assert motion() is None
    for each in gathered:
        assert each.to_dataframe().loc[0, ["frame", "time_s"]].tolist() == [107, 100 / RATE]
        assert each._repr_png_() and not shapes_of(each, Drawing)


def test_a_lane_has_the_counts_of_now_also_after_another_writer_has_saved(tmp_path):
    take = ms.open_take(write_take(tmp_path / "take.npz"))
    take.project.lanes.append(marks_lane(100, name="Mine"))
    take.save()
    keys = ms.summarize(take, count=1, keep=[100])
    other = ms.open_take(tmp_path / "take.npz")
    other.project.beats = Beats(tuple(range(40, 500, 30)))
    other.save()
    take.project.tags["dance"] = "Sirtos"
    take.save()
    for each in (keys, take.project.lane_named("Mine")):
        assert each.to_dataframe()["count"].tolist() == [3]


@pytest.mark.parametrize(
    ("values", "kind", "shape"),
    [
        (300 * TAKE.positions[..., ::2], "points", Drawing),
        (TAKE.positions[:, 0], "features", Drawing),
        (TAKE.positions[:, :8] > 0.5, "images", Picture),
        (TAKE.positions[:1], "points", Drawing),
    ],
    ids=["2D", "features", "images", "one frame"],
)
def test_every_kind_of_take_is_drawn(values, kind, shape):
    take = ms.from_array(values, RATE, kind=kind)
    assert take._repr_png_() and shapes_of(take, shape)
    assert len(take.to_dataframe()) == len(values)


def test_a_video_shows_its_stills_and_its_own_times(tmp_path):
    times = uneven_times(40)
    take = ms.load(write_numbered(tmp_path / "film.mp4", times))
    assert take._repr_png_() and shapes_of(take, Picture)
    assert take.to_dataframe()["time_s"].tolist() == pytest.approx(times, abs=1e-3)


def test_a_take_that_cannot_be_cleaned_is_drawn_as_captured():
    positions = TAKE.positions.copy()
    positions[:, list(TAKE.body.dancers[1].points)] = np.nan
    assert shapes_of(replace(TAKE, positions=positions), Drawing)


def test_a_long_take_is_not_cleaned_to_be_shown_and_its_picture_stays_small(tmp_path, monkeypatch):
    monkeypatch.delattr("mocapsum_core.notebook.pictures.clean")
    opened = ms.open_take(write_take(tmp_path / "take.npz"))
    opened.recording = replace(TAKE, positions=np.tile(TAKE.positions, (30, 1, 1)))
    opened.project.lanes += [marks_lane(*range(0, 15_000, 3), name=f"Lane {number}") for number in range(14)]
    assert len(opened._repr_png_()) < 200_000
    assert any("the first 12 of 14 lanes" in text.text for text in shapes_of(opened, Text))


def test_an_empty_result_shows_why():
    found = ms.footfalls(ms.from_array(TAKE.positions[:, 0], RATE, kind="features"))
    assert any("no footfalls" in text.text for text in shapes_of(found, Text))
    assert found.to_dataframe().empty and "time_s" in found.to_dataframe()


def test_a_table_is_cut_short_and_its_text_stays_text():
    page = ms.Table("<b>", ["<i>"], [["<script>"]] * 1000, "<u>")._repr_html_()
    assert page.count("&lt;script&gt;") == 30 and "1000 rows" in page
    assert not any(tag in page for tag in ("<script>", "<i>", "<u>"))


def test_what_cannot_be_drawn_falls_back_on_its_repr(caplog):
    broken = replace(TAKE, positions=TAKE.positions[:, :3])
    assert broken._repr_png_() is None
    assert "Recording cannot be shown" in caplog.text
