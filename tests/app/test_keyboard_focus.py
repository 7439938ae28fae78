"""Every field gives the keyboard back. Keys and clicks enter at the window, as the system's do."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QComboBox, QLineEdit, QToolButton

from mocapsum_core.project.edits import InsertLane
from mocapsum_core.project.model import Lane, Mark
from support.driving import LEFT, wait_until
from support.media import write_sound

FIELDS = (QAbstractSpinBox, QComboBox, QLineEdit)


def click(widget, point=None):
    top = widget.window()
    where = widget.mapTo(top, point or widget.rect().center())
    QTest.mouseClick(top.windowHandle(), LEFT, pos=where)


def leave(desk, way):
    if way == "click":
        # A label takes no focus of its own.
        click(desk.window.workspace.transport.position)
    else:
        desk.press(way)


def show(desk, name):
    panel = getattr(desk.window.workspace, name)
    desk.window.workspace.show_tab(panel)
    desk.settle()
    return panel.content


@pytest.fixture
def line_up(desk, tmp_path):
    media = desk.window.workspace.media
    media.attach(write_sound(tmp_path / "music.wav", 5, [1.0]))
    wait_until(media.line_up.isVisible)
    media.line_up.click()
    desk.settle()
    return media.lining_up


@pytest.mark.parametrize(("way", "offset"), [("Return", 2), ("Enter", 2), ("click", 2), ("Esc", 0)])
def test_a_label_key_marks_after_the_line_up_box_is_left(desk, line_up, way, offset):
    click(line_up.time, QPoint(12, 10))
    desk.press("Ctrl+A", "2")
    leave(desk, way)
    desk.press("3")
    assert desk.session.project.media[0].offset_s == offset
    assert line_up.time.value() == offset
    assert [mark.label for mark in desk.lane("My marks").marks] == [desk.session.project.vocabulary[2].code]


def test_a_click_inside_a_field_leaves_it_the_keyboard(desk, line_up):
    click(line_up.time, QPoint(12, 10))
    click(line_up.time, QPoint(30, 10))
    assert line_up.time.hasFocus()


def test_a_field_in_a_floating_panel_gives_the_keyboard_back(desk, line_up):
    dock = desk.window.workspace.video
    dock.setFloating(True)
    dock.activateWindow()
    assert QTest.qWaitForWindowActive(dock)
    line_up.time.setFocus()
    for key in (Qt.Key.Key_Return, Qt.Key.Key_3):
        QTest.keyClick(dock.windowHandle(), key)
    assert desk.rows() == [0]


def test_every_field_of_every_panel_gives_the_keyboard_back(desk, line_up):
    tried = set()
    for name in ("analyse", "labels", "review", "marks", "compare"):
        for opener in show(desk, name).findChildren(QToolButton):
            if opener.property("fold"):
                opener.setChecked(True)
        fields = [field for kind in FIELDS for field in desk.window.findChildren(kind)]
        for field in fields:
            if field in tried or not (field.isVisible() and field.isEnabled()):
                continue
            tried.add(field)
            for way in ("Return", "Esc", "click"):
                field.setFocus()
                assert field.hasFocus()
                leave(desk, way)
                assert QApplication.focusWidget() is desk.timeline, (field.accessibleName(), way)
    assert all(any(isinstance(field, kind) for field in tried) for kind in FIELDS)
    assert not desk.session.project.lane_named("My marks").marks


@pytest.mark.parametrize(("way", "kept"), [("Return", True), ("click", True), ("Esc", False)])
def test_a_cell_editor_gives_the_keyboard_back(desk, way, kept):
    table, before = show(desk, "labels").table, desk.session.project.vocabulary[0].name
    table.setFocus()
    table.setCurrentCell(0, 2)
    desk.press("F2", "Ctrl+A", "7")
    leave(desk, way)
    desk.press("Right")
    desk.settle()
    assert desk.session.project.vocabulary[0].name == ("7" if kept else before)
    assert (desk.playback.index, desk.rows()) == (1, [])


def test_a_choice_from_a_drop_down_gives_the_keyboard_back(desk):
    speed = desk.window.workspace.transport.speed
    speed.setFocus()
    desk.press("Space")
    wait_until(speed.view().isVisible)
    desk.press("Down", "Return")
    desk.settle()
    desk.press("Right")
    assert (desk.playback.speed, desk.playback.index) == (2, 1)


def test_the_page_keys_zoom_a_focused_plot_and_judge_nothing(desk):
    lane = Lane(name="Computed", role="computed", marks=[Mark(100), Mark(300)])
    desk.session.edit(InsertLane(lane), "Add")
    desk.session.selection.select(lane, lane.marks[:1])
    dock = next(each for each in desk.window.workspace.research if each.objectName() == "correlation")
    dock.show()
    plot = dock.widget().content.plot
    wait_until(plot.isVisible)
    plot.setFocus()
    whole = plot.box.viewRect().width()
    desk.press("PgUp")
    assert plot.box.viewRect().width() == pytest.approx(whole / 2)
    desk.press("PgDown")
    assert plot.box.viewRect().width() == pytest.approx(whole)
    assert desk.session.history.undo_title == "Add"
