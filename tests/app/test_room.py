"""The dancers keep their room, whatever opens and closes around them."""

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from mocapsum_app.window.room import DANCERS_WIDTH, SIDE_WIDTH, VIDEO_WIDTH
from mocapsum_app.window.workspace import FOLDER_WIDTH
from mocapsum_core.project.edits import InsertLane
from mocapsum_core.project.model import Lane
from support.driving import LEFT, NO_KEYS


def add_lanes(desk):
    for number in range(10):
        desk.session.edit(InsertLane(Lane(name=f"Lane {number}")))
    desk.settle()


def drag_line(desk, start, shift):
    """The line between two docks."""
    QTest.mousePress(desk.window, LEFT, NO_KEYS, start)
    QTest.mouseMove(desk.window, start + shift)
    desk.settle()
    QTest.mouseRelease(desk.window, LEFT, NO_KEYS, start + shift)
    desk.settle()


@pytest.mark.parametrize("shrinks_first", [True, False])
def test_lanes_leave_the_dancers_their_height_on_a_small_laptop(desk, shrinks_first):
    steps = [lambda: desk.window.resize(1280, 600), lambda: add_lanes(desk)]
    for step in steps if shrinks_first else steps[::-1]:
        step()
        desk.settle()
    assert desk.window.workspace.stage.height() >= 240
    desk.window.notices.warning.say("Something to know.")
    desk.settle()
    assert desk.window.workspace.stage.height() >= 240


def test_a_timeline_that_the_user_made_tall_stays_tall(desk):
    bottom = desk.window.workspace.bottom
    drag_line(desk, bottom.pos() + QPoint(300, -2), QPoint(0, bottom.height() - 420))
    desk.window.notices.warning.say("Something to know.")
    desk.settle()
    assert bottom.height() == 420


@pytest.mark.parametrize("dragged", [0, 50])
def test_the_video_takes_its_room_from_the_dancers_and_gives_it_back(desk, dragged):
    workspace = desk.window.workspace
    drag_line(desk, workspace.side.pos() + QPoint(-2, 100), QPoint(-dragged, 0))
    before = workspace.stage.width()
    for step in (workspace.video.show, workspace.video.close):
        step()
        desk.settle()
        assert workspace.side.width() == SIDE_WIDTH + dragged
    assert workspace.stage.width() == before


def test_measures_take_turns_with_the_side_panel(desk):
    workspace = desk.window.workspace
    before = workspace.stage.width()
    workspace.measures.toggleViewAction().trigger()
    desk.settle()
    assert workspace.side.visibleRegion().isEmpty()
    assert workspace.stage.width() >= before - 60
    workspace.show_tab(workspace.labels)
    desk.settle()
    assert workspace.measures.visibleRegion().isEmpty()
    workspace.measures.close()
    desk.settle()
    assert workspace.stage.width() == before


def test_a_wide_panel_beside_the_video_leaves_the_dancers_their_width(desk):
    workspace = desk.window.workspace
    desk.do("storyboard_page")
    desk.do("storyboard_page")
    workspace.video.show()
    desk.settle()
    workspace.research[-1].toggleViewAction().trigger()
    desk.settle()
    assert desk.window.width() == 1366
    assert workspace.stage.width() >= DANCERS_WIDTH


def test_the_folder_does_not_inherit_a_wide_panels_width(desk, demo_path):
    workspace = desk.window.workspace
    for _ in ("open", "close"):
        workspace.research[-1].toggleViewAction().trigger()
        desk.settle()
    desk.open(demo_path.parent)
    assert workspace.folder.width() == FOLDER_WIDTH


def test_an_empty_storyboard_gives_way_to_two_performances(desk):
    desk.do("align_dancer")
    desk.settle()
    assert desk.window.workspace.strip.isHidden()
    desk.do("mark")
    assert desk.window.workspace.strip.isVisible()


def test_the_video_makes_do_with_less_beside_the_folder(desk, demo_path):
    workspace = desk.open(demo_path.parent).window.workspace
    workspace.video.show()
    desk.settle()
    assert workspace.video.width() < VIDEO_WIDTH
    assert workspace.stage.width() > workspace.video.width()


def test_the_video_keeps_the_width_that_it_was_dragged_to(desk):
    workspace = desk.window.workspace
    workspace.video.show()
    desk.settle()
    drag_line(desk, workspace.video.pos() + QPoint(-2, 100), QPoint(-80, 0))
    dragged = workspace.video.width()
    assert dragged > VIDEO_WIDTH
    for step in (workspace.measures.toggleViewAction().trigger, workspace.measures.close):
        step()
        desk.settle()
    assert workspace.video.width() == dragged
