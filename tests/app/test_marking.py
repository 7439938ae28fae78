"""Marking and editing in the real window, by keys and the mouse."""

import csv

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QImage, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QSpinBox

from mocapsum_app.dialogs.export import ExportDialog
from mocapsum_app.dialogs.tempo import TempoDialog
from mocapsum_app.views.timeline.geometry import HEADER_WIDTH, Hit, Scale, hit_test, thinned
from mocapsum_app.views.timeline.ruler import LABEL_PIXELS, ticks
from mocapsum_app.widgets import asking
from mocapsum_core.project.model import Lane, Mark, Segment
from mocapsum_core.recording import Clock
from support.driving import Driver, answering

SHIFT = Qt.KeyboardModifier.ShiftModifier


def mark_at(desk, *rows, key="M"):
    for row in rows:
        desk.playback.seek(row)
        desk.press(key)


def spans(lane):
    return [(segment.start, segment.stop) for segment in lane.segments]


def test_keys_step_mark_label_nudge_delete_and_undo(desk):
    desk.press("Shift+Right", "Right", "M", "Shift+Right", "2", "Ctrl+Right", "Shift+Right", "Return")
    marks = desk.lane("My marks").marks
    assert [(mark.index, mark.label, mark.origin) for mark in marks] == [
        (121, "", "placed"),
        (242, "CL", "placed"),
        (362, "", "placed"),
    ]
    assert {mark.author for mark in marks} == {desk.session.author}
    desk.press("Alt+Left", "Del")
    assert desk.rows() == [121, 362]
    desk.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert desk.rows() == [121, 241]
    desk.press("Ctrl+Y", "Ctrl+Shift+Z")
    assert desk.rows() == [121, 242, 362]


def test_a_mark_goes_to_my_lane_whichever_lane_was_clicked(desk):
    desk.press("Down", "M")
    assert desk.rows() == [0]


def test_the_figure_on_the_screen_moves_with_the_playhead(desk):
    def pixels():
        image = desk.window.workspace.stage.picture().convertedTo(QImage.Format.Format_RGB32)
        return np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1, 4)[..., :3].astype(int)

    before = pixels()
    desk.click(None, 1500)
    after = pixels()
    assert (np.ptp(before, axis=2) > 60).sum() > 2000
    assert (np.abs(after - before).max(2) > 40).sum() > 1000


def test_dragging_a_mark_moves_the_dancers_live_and_is_one_undo_step(desk):
    mark_at(desk, 100)
    lane = desk.lane("My marks")
    desk.timeline.show_rows(0, 300)
    desk.drag(lane, 100.5, 130.5, 150.5, release=False)
    assert desk.playback.index == desk.rows()[0] == 150
    QTest.mouseRelease(desk.timeline.viewport(), Qt.MouseButton.LeftButton)
    desk.press("Ctrl+Z")
    assert desk.rows() == [100]


def test_escape_abandons_a_drag(desk):
    mark_at(desk, 100)
    desk.timeline.show_rows(0, 300)
    desk.drag(desk.lane("My marks"), 100.5, 200, release=False)
    desk.press("Esc")
    QTest.mouseRelease(desk.timeline.viewport(), Qt.MouseButton.LeftButton)
    assert (desk.rows(), desk.session.history.undo_title) == ([100], "Mark")


def test_a_rubber_band_selects_and_the_selection_copies_to_my_lane(desk):
    truth = desk.lane("Synthetic key poses")
    first, second, third = (mark.index for mark in truth.marks[:3])
    desk.timeline.show_rows(0, 2 * third)
    desk.drag(truth, (second + third) / 2, first - 8)
    desk.press("C")
    assert desk.rows() == [first, second]
    desk.press("Del")
    assert "locked" in desk.messages


def test_segments_are_drawn_resized_split_renamed_and_merged(desk, monkeypatch):
    monkeypatch.setattr(asking, "text", lambda *_: "Mine")
    desk.do("new_segments_lane")
    lane = desk.lane("Mine")
    desk.timeline.show_rows(0, 300)
    desk.drag(lane, 50.5, 99.5)
    desk.drag(lane, 99.8, 150, 200)
    desk.playback.seek(120)
    desk.press("S")
    assert spans(lane) == [(50, 120), (120, 200)]
    desk.drag(lane, 120.2, 140)
    desk.press("Shift+F2")
    assert [(segment.start, segment.label) for segment in lane.segments] == [(50, "Mine"), (140, "Mine")]
    desk.press("Ctrl+A", "G")
    assert spans(lane) == [(50, 200)]
    desk.press(*["Ctrl+Z"] * 6)
    assert spans(lane) == []


def test_dragging_a_segment_across_another_and_on_leaves_that_one_whole(desk):
    for span in ((20, 60), (100, 140)):
        desk.playback.set_range(span)
        desk.press("Shift+M")
    desk.timeline.show_rows(0, 300)
    desk.drag(desk.lane("My segments"), 40, 120, 220)
    assert spans(desk.lane("My segments")) == [(100, 140), (200, 240)]


def test_the_wheel_zooms_about_the_pointer_down_to_single_frames(desk):
    point = QPointF(desk.point(None, 2000))
    under = desk.timeline.axis.position_at(point.x())
    for _ in range(40):
        turn = QWheelEvent(
            point,
            point,
            QPoint(),
            QPoint(0, 120),
            Qt.MouseButton.NoButton,
            Qt.KeyboardModifier.NoModifier,
            Qt.ScrollPhase.NoScrollPhase,
            False,
        )
        QApplication.sendEvent(desk.timeline.viewport(), turn)
    assert desk.timeline.axis.position_at(point.x()) == pytest.approx(under)
    assert desk.timeline.axis.pixels_a_row > 50


@pytest.mark.parametrize("rows", [8, 100, 5000, 4_320_000])
@pytest.mark.parametrize("rate", [10, 29.97, 1000])
def test_the_ruler_is_readable_at_every_zoom(rows, rate):
    positions, texts = zip(*ticks(Clock(rate, 725, 10**7), 1000, 1000 + rows, 1200), strict=True)
    assert len(set(texts)) == len(texts) >= 3
    assert np.diff(positions).min() * 1200 / rows >= LABEL_PIXELS


def test_drawing_visits_no_more_than_fits_and_skips_no_long_segment():
    scale = Scale(0, 432_000, 1200)
    assert len(list(thinned([Mark(row) for row in range(0, 432_000, 20)], scale, 9))) <= 1200 / 9 + 1
    long = Segment(1, 400_000)
    assert long in thinned([Segment(0, 1), long, Segment(400_000, 400_001)], scale, 4)


def test_lanes_are_reordered_hidden_and_brought_back(desk):
    def names():
        return [lane.name for lane in desk.session.shown_lanes()]

    before = names()
    viewport, (first, second) = desk.timeline.viewport(), desk.timeline.bands[1:3]
    QTest.mousePress(viewport, Qt.MouseButton.LeftButton, pos=QPoint(HEADER_WIDTH // 2, int(first.middle)))
    QTest.mouseRelease(viewport, Qt.MouseButton.LeftButton, pos=QPoint(HEADER_WIDTH // 2, int(second.middle)))
    assert names()[:2] == before[1::-1]
    desk.do("hide_lane")
    assert names() == before[1:]
    desk.press("Ctrl+Z", "Ctrl+Z")
    assert names() == before


def test_marks_snap_to_uneven_beats_and_the_position_gives_bar_and_count(desk):
    def fill_in(dialog):
        dialog.bar.setText("3+2+2")
        dialog.tempo.setValue(240)

    with answering(TempoDialog, fill_in):
        desk.do("set_tempo")
    desk.window.groups.marking.set_snapping("beats")
    mark_at(desk, 290)
    assert desk.session.project.beats.indices[:5] == (0, 90, 150, 210, 300)
    assert desk.rows() == [300]
    assert desk.window.workspace.transport.position.text().endswith("bar 2, count 2")


def test_marks_snap_to_a_hold(desk):
    held = desk.lane("Synthetic key poses").marks[3].index
    desk.window.groups.marking.set_snapping("holds")
    desk.settle()
    mark_at(desk, held + 16)
    assert abs(desk.rows()[0] - held) < 10


def test_reaction_time_counts_only_during_playback(desk):
    with answering(asking.Dialog, lambda dialog: dialog.findChild(QSpinBox).setValue(250)):
        desk.do("set_reaction")
    mark_at(desk, 100)
    desk.playback.seek(1000)
    desk.playback.play(2.0)
    shown = desk.playback.index
    desk.window.groups.marking.mark()
    assert desk.rows() == [100, shown - 60]


def test_corrections_to_the_capture_are_used_saved_and_undone(desk):
    desk.drag(None, 1000, 1200, keys=SHIFT)
    desk.do("distrust_range")
    desk.settle()
    assert desk.session.cleaning.cleaned.corrupted[1100]
    assert "Faulty" in desk.timeline.describe(
        QPointF(desk.point(None, 1100).x(), desk.timeline.bands[0].middle)
    )
    desk.wait_saved()
    saved = desk.session.take.file.last_generation().version.project
    assert saved.corrections.corrupted == (desk.playback.range,)
    desk.press("Ctrl+Z")
    desk.settle()
    assert not desk.session.cleaning.cleaned.corrupted[1100]


def test_the_main_job_from_analyse_to_export_and_back_next_time(desk, demo_path, monkeypatch, tmp_path):
    desk.press("F5", "Shift+Right", "M", "Shift+Right", "M")
    assert not desk.session.jobs.idle
    desk.settle()
    assert desk.rows() == [120, 240]
    assert all(desk.rows(name) for name in ("Key frames", "Patterns", "H-SMRS"))
    lane = desk.lane("H-SMRS")
    wrong, *rest = desk.rows("H-SMRS")
    desk.timeline.show_rows(wrong - 50, wrong + 50)
    desk.click(lane, wrong + 0.5)
    desk.press("Del")
    monkeypatch.setattr(asking, "file_to_save", lambda *_: tmp_path / "keys.csv")
    with answering(ExportDialog):
        desk.press("Ctrl+E")
    desk.settle()
    with (tmp_path / "keys.csv").open(encoding="utf-8-sig") as file:
        assert [int(row["index"]) for row in csv.DictReader(file)] == rest
    desk.press("Ctrl+Q")
    later = Driver().open(demo_path)
    assert (later.rows(), later.rows("H-SMRS"), later.lane("H-SMRS").edited) == ([120, 240], rest, True)
    later.close()


def test_in_a_narrow_gap_the_nearer_segments_edge_is_grabbed():
    before, after = Segment(0, 50), Segment(56, 90)
    lane = Lane(name="Figures", kind="segments", segments=[before, after])
    scale = Scale(0, 100, 100)
    assert hit_test(lane, scale, scale.x_of(51)) == Hit(before, "stop")
    assert hit_test(lane, scale, scale.x_of(55)) == Hit(after, "start")
