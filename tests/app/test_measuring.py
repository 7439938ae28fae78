"""Measuring in the real window."""

import numpy as np
import pandas as pd
import pytest
from msgspec import structs
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from mocapsum_app.views.timeline.curve_rows import cross_of
from mocapsum_app.views.timeline.curves import Line
from mocapsum_app.widgets import asking
from mocapsum_core.project.edits import SetProject
from support.driving import LEFT, wait_until


def on_body(desk, name):
    view = desk.window.workspace.stage.figures
    x, y = view.on_screen(view.named_points())[desk.session.recording.point_names.index(name)]
    return view, QPoint(round(x), round(y))


def click_body(desk, name, entry=None):
    view, point = on_body(desk, name)
    QTest.mouseClick(view, LEFT, pos=point)
    desk.settle()
    if entry:
        menu = desk.window.workspace.picker.menu
        next(action for action in menu.actions() if entry in action.text()).trigger()
        menu.close()
    desk.settle()


def titles(desk):
    return [band.curve.title for band in desk.timeline.bands if band.curve]


def test_a_click_chooses_curves_and_a_drag_only_orbits(desk):
    view, knee = on_body(desk, "Leader:KneeLeft")
    azimuth = view.camera.azimuth
    QTest.mousePress(view, LEFT, pos=knee)
    QTest.mouseMove(view, knee + QPoint(30, 0))
    assert view.camera.azimuth != azimuth
    QTest.mouseMove(view, knee)
    QTest.mouseRelease(view, LEFT, pos=knee)
    assert not desk.window.workspace.picker.menu.isVisible()

    click_body(desk, "Leader:KneeLeft", "angle")
    click_body(desk, "Leader:Head", "Distance")
    click_body(desk, "Follower:Head")
    assert titles(desk) == ["Leader: left knee angle", "Leader: head to Follower: head"]

    cross = cross_of(desk.timeline.bands[1]).center().toPoint()
    QTest.mouseClick(desk.timeline.viewport(), LEFT, pos=cross)
    project = desk.session.project
    corrections = structs.replace(project.corrections, corrupted=((10, 20),))
    desk.session.edit(SetProject({"corrections": corrections}))
    desk.settle()
    (shown,) = desk.session.curves.shown.values()
    assert shown.unit == "m"
    assert np.isnan(shown.values[10:20]).all()
    desk.do("clear_measures")
    assert titles(desk) == []


def test_the_panel_tabulates_the_lane_and_averages_its_figures(desk, tmp_path, monkeypatch):
    lane = desk.lane("Synthetic figures")
    desk.session.selection.set_lane(lane)
    desk.press("Ctrl+M")
    desk.settle()
    panel = desk.window.workspace.measures.widget().content
    panel.choice.search.setText("leader left knee angle")
    lines = range(panel.choice.list.count())
    (line,) = (line for line in lines if not panel.choice.list.isRowHidden(line))
    panel.choice.list.itemActivated.emit(panel.choice.list.item(line))

    panel.setCurrentWidget(panel.table)
    view = panel.table.view
    wait_until(lambda: view.isVisible() and view.cells.rowCount() == len(lane.segments))
    QTest.mouseClick(view.viewport(), LEFT, pos=view.visualRect(view.cells.index(2, 0)).center())
    assert desk.playback.index == lane.segments[2].start

    panel.setCurrentWidget(panel.figure)
    figure = panel.figure.content
    wait_until(lambda: figure.plot.isVisible())
    assert figure.plot.profile.measure.name == "leader_left_knee_angle"
    ((measure, *_),) = figure.lags.cells.table.rows
    assert (measure, figure.lags.cells.table.columns[1]) == ("left knee angle", "Lag (s)")

    names = iter(["table.csv", "spread.csv", "spread.svg", "curves.svg"])
    monkeypatch.setattr(asking, "file_to_save", lambda *_: tmp_path / next(names))
    saves = (figure.save_profiles.click, figure.save_figure, panel.table.save_figure)
    for save in (lambda: desk.do("save_measures"), *saves):
        save()
        desk.settle()
    assert pd.read_csv(tmp_path / "table.csv")["leader_left_knee_angle_max_deg"].notna().sum() == len(
        lane.segments
    )
    assert len(pd.read_csv(tmp_path / "spread.csv")) == 101
    assert all(
        "knee" in (tmp_path / name).read_text(encoding="utf-8") for name in ("spread.svg", "curves.svg")
    )


@pytest.mark.parametrize("width", [10, 500, 40_000])
def test_a_line_keeps_its_peaks_and_gaps_at_any_zoom(width):
    values = np.zeros(10_000)
    values[[1000, 2000]] = 5, -3
    values[5000:8000] = np.nan
    lows, highs = Line(values).columns(0, len(values), width)
    assert (np.nanmin(lows), np.nanmax(highs)) == pytest.approx((-3, 5))
    assert np.isnan(lows[int(0.65 * width)])
    assert np.isnan(lows).mean() == pytest.approx(0.3, abs=0.1)
