"""Footfalls in the real window: finding, correcting, snapping to and showing them."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF
from PySide6.QtTest import QTest

import mocapsum_core as ms
from mocapsum_app.cli.main import run
from mocapsum_app.dialogs.export import ExportDialog
from mocapsum_app.dialogs.repetitions import RepetitionsDialog
from mocapsum_app.session.describing import describe_item
from mocapsum_app.views.panels.marks_table import MarksModel
from mocapsum_app.views.storyboard import cards
from mocapsum_app.views.timeline import lanes
from mocapsum_app.views.timeline.geometry import FOOT_HEIGHT
from mocapsum_core import Lane, Segment
from mocapsum_core.demo.dance import make_demo
from mocapsum_core.project.edits import InsertLane, SetProject
from support.driving import LEFT, NO_KEYS, answering
from support.stepping import RATE, load_points, rows_labelled, stepping


@pytest.fixture
def walk(empty_desk, tmp_path):
    """The window on a walk whose footfalls have been found."""
    desk = empty_desk.open(*load_points(tmp_path, stepping((0.4, 0))).sources)
    desk.do("find_footfalls")
    desk.settle()
    return desk


def on_foot(desk, number, row):
    """A point in the row of a foot: 0 is the left and 1 the right."""
    band = next(band for band in desk.timeline.bands if band.feet)
    return QPoint(round(desk.timeline.axis.x_of(row + 0.5)), band.foot_top(number) + FOOT_HEIGHT // 2)


def drag(desk, start, end):
    viewport = desk.timeline.viewport()
    QTest.mousePress(viewport, LEFT, NO_KEYS, start)
    QTest.mouseMove(viewport, end)
    QTest.mouseRelease(viewport, LEFT, NO_KEYS, end)


def is_painted(desk, number, row):
    picture = desk.timeline.viewport().grab().toImage()
    return picture.pixelColor(on_foot(desk, number, row)).blue() > 150


def test_a_new_run_replaces_the_lane_and_leaves_the_current_one(walk):
    walk.do("find_footfalls")
    walk.settle()
    assert [lane.name for lane in walk.session.project.lanes] == ["My marks", "Footfalls"]
    assert walk.session.selection.lane.name == "My marks"


def test_bars_show_contacts_and_follow_a_dragged_end(walk):
    assert (is_painted(walk, 0, 100), is_painted(walk, 1, 100)) == (False, True)
    strike = rows_labelled(walk.lane("Footfalls").marks, "Left Foot Strike")[0]
    walk.window.groups.marking.set_snapping("footfalls")
    drag(walk, on_foot(walk, 0, strike), on_foot(walk, 0, 96))
    assert rows_labelled(walk.lane("Footfalls").marks, "Left Foot Strike")[0] == pytest.approx(96, abs=1)
    assert is_painted(walk, 0, 100)
    walk.do("undo")
    assert not is_painted(walk, 0, 100)


def test_a_step_is_deleted_and_added_on_one_foot_alone(walk):
    lane = walk.lane("Footfalls")
    before = [mark.label for mark in lane.marks]
    drag(walk, on_foot(walk, 0, 170), on_foot(walk, 0, 275))
    assert [mark.label for mark in walk.session.selection.items] == ["Left Foot Off", "Left Foot Strike"]
    walk.do("delete")
    assert is_painted(walk, 0, 216)
    for row in (196, 236):
        QTest.mouseDClick(walk.timeline.viewport(), LEFT, NO_KEYS, on_foot(walk, 0, row))
    assert [mark.label for mark in lane.marks] == before
    assert not is_painted(walk, 0, 216)


def test_marks_snap_to_strikes(walk):
    strike = rows_labelled(walk.lane("Footfalls").marks, "Right Foot Strike")[0]
    walk.window.groups.marking.set_snapping("footfalls")
    walk.playback.seek(int(strike) + 9)
    walk.press("M")
    assert walk.rows() == [strike]


def test_footprints_are_numbered_lie_under_the_feet_and_can_be_hidden(walk):
    view = walk.window.workspace.stage.figures
    walk.playback.seek(int(6.3 * RATE))
    with_prints = len(view.scene().faint)
    (trail,) = view.trails
    assert list(trail.numbers) == list(range(4, 12))
    assert trail.places[-1] == pytest.approx((6 * 0.4 + 0.05, 0.1, 0), abs=0.02)
    assert view.notes() == ["Dancer on the left foot"]
    walk.do("footprints")
    assert len(view.scene().faint) < with_prints - 8
    assert view.notes() == []


def test_a_c3ds_events_show_as_bars_for_each_dancer(empty_desk, tmp_path):
    take = make_demo(5).recording
    marks = [*ms.footfalls(take).marks, ms.Mark(7, label="Start")]
    (path,) = ms.export(take, Lane(name="All", marks=marks), tmp_path / "dance.c3d", format="events")
    empty_desk.open(path).do("import_events")
    (feet,) = [band.feet for band in empty_desk.timeline.bands if band.feet]
    sides = [(dancer, side) for dancer in ("Leader", "Follower") for side in ("left", "right")]
    assert [(row.dancer, row.side) for row in feet.rows] == [*sides, ("", None)]
    assert sum(len(row.lane.marks) for row in feet.rows) == len(marks)


def test_footfalls_are_not_compared_or_reviewed_as_key_frames(walk):
    walk.press("M")
    groups = walk.window.groups
    assert groups.comparing.pair() is None
    keys = ms.summarize(walk.session.recording, "uniform", count=5).to_lane()
    walk.session.edit(InsertLane(keys))
    assert [lane.name for lane in groups.comparing.pair()] == ["My marks", keys.name]
    assert groups.reviewing.reviewable().name == keys.name


def test_a_take_without_feet_says_so_unless_quiet(empty_desk, tmp_path):
    np.savez(tmp_path / "angles.npz", rate=30, features=np.random.default_rng(0).normal(size=(90, 4)))
    desk = empty_desk.open(tmp_path / "angles.npz")
    went_on = []
    desk.window.groups.footfalls.land(lambda: went_on.append(True), quiet=True)
    desk.settle()
    assert went_on and "feet" not in desk.messages
    desk.do("find_footfalls")
    desk.settle()
    assert "no points that are known to be feet" in desk.messages
    assert [lane.name for lane in desk.session.project.lanes] == ["My marks"]


def test_blind_mode_refuses(walk):
    walk.session.edit(SetProject({"blind_for": "Anna"}))
    with pytest.raises(ms.MocapError, match="blind"):
        walk.window.groups.footfalls.land()
    assert walk.session.footwork.shown() is None


def test_the_wait_before_the_dance_is_named(empty_desk, tmp_path):
    tracks = {name: np.pad(track, ((540, 0), (0, 0)), "edge") for name, track in stepping((0.6, 0)).items()}
    desk = empty_desk.open(*load_points(tmp_path, tracks).sources)
    assert desk.session.dancing.waits == [(0, pytest.approx(600, abs=90))]
    band = desk.timeline.bands[0]
    waiting, dancing = (QPointF(desk.timeline.axis.x_of(row), band.top + 2) for row in (100, 1000))
    assert desk.timeline.describe(waiting).startswith("Not dancing")
    assert "Not dancing" not in desk.timeline.describe(dancing)
    picture = desk.timeline.viewport().grab().toImage()
    assert picture.pixelColor(waiting.toPoint()) != picture.pixelColor(dancing.toPoint())


def test_corrected_footfalls_go_into_a_c3d_as_events_of_the_whole_take(walk, tmp_path):
    lane = walk.lane("Footfalls")
    strike = rows_labelled(lane.marks, "Left Foot Strike")[0]
    drag(walk, on_foot(walk, 0, strike), on_foot(walk, 0, 96))
    dialog = ExportDialog(walk.window, walk.session)
    assert dialog.chosen_format.name == "events"
    walk.wait_saved()
    take = walk.session.recording
    ms.export(take, lane, tmp_path / "python.c3d")
    assert run(["export", str(take.sources[0]), "--lane", "Footfalls", "-o", str(tmp_path / "cli.c3d")]) == 0
    for name in ("python.c3d", "cli.c3d"):
        written = ms.load(tmp_path / name)
        assert len(written) == len(take)
        assert [event.index for event in written.events] == [mark.index for mark in lane.marks]


def test_segments_show_their_captions(walk, monkeypatch):
    painted = []
    monkeypatch.setattr(lanes, "paint_text", lambda painter, area, text, *style: painted.append(text))
    segments = [Segment(0, 400, label="B", repeats=4), Segment(400, 800, label="B", mirrored=True)]
    walk.session.edit(InsertLane(Lane(name="Figures", kind="segments", segments=segments)))
    walk.timeline.viewport().grab()
    assert {"B ×4", "B mirrored"} <= set(painted)
    walk.session.selection.set_lane(walk.lane("Figures"))
    monkeypatch.setattr(cards, "paint_text", lambda painter, area, text, *style: painted.append(text))
    painted.clear()
    walk.window.workspace.strip.viewport().grab()
    assert {"B ×4", "B mirrored"} <= set(painted)
    assert describe_item(segments[0], walk.session).startswith("B ×4")
    table = MarksModel(walk.session)
    table.search("mirrored")
    assert table.data(table.index(0, 1)) == "B mirrored"


def test_repetitions_and_side_are_corrected_each_without_the_other(walk):
    segments = [Segment(0, 400, label="B", repeats=4), Segment(400, 800, label="B")]
    lane = Lane(name="Figures", kind="segments", segments=segments)
    walk.session.edit(InsertLane(lane))
    walk.session.selection.select(lane, lane.segments)
    with answering(RepetitionsDialog, lambda dialog: dialog.mirrored.setChecked(True)):
        walk.do("edit_repetitions")
    assert [segment.caption for segment in lane.segments] == ["B mirrored ×4", "B mirrored"]
    with answering(RepetitionsDialog, lambda dialog: dialog.times.setValue(1)):
        walk.do("edit_repetitions")
    assert [segment.repeats for segment in lane.segments] == [None, None]
