"""The window's frame: opening files, panels, shortcuts and comfort."""

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QComboBox,
    QDockWidget,
    QHeaderView,
    QLabel,
    QLineEdit,
    QMenuBar,
    QScrollArea,
    QScrollBar,
    QTabBar,
    QWidget,
)

import mocapsum_core as ms
from mocapsum_app import theme
from mocapsum_app.dialogs.export import ExportDialog
from mocapsum_app.dialogs.load_options import LoadOptionsDialog
from mocapsum_app.dialogs.shortcuts import ShortcutsDialog
from mocapsum_app.widgets import asking
from mocapsum_core.exchange.formats import FORMATS
from support.driving import Driver, answering
from support.projects import write_take

CONTROLS = (QAbstractButton, QAbstractItemView, QAbstractSlider, QAbstractSpinBox, QComboBox, QLineEdit)


def drop(desk, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    keys, button = Qt.KeyboardModifier.NoModifier, Qt.MouseButton.LeftButton
    desk.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, button, keys))
    desk.settle()


def panel(desk, name):
    workspace = desk.window.workspace
    workspace.show_tab(getattr(workspace, name))
    desk.settle()
    return getattr(workspace, name).content


def test_every_action_is_served_and_no_key_is_used_twice(desk):
    commands = desk.window.commands
    keys = [key.toString() for name in commands.table for key in commands[name].shortcuts()]
    assert commands.handlers.keys() == commands.table.keys()
    assert len(keys) == len(set(keys))
    assert all(keys)


@pytest.mark.parametrize("light", [False, True])
def test_every_panel_fits_a_laptop_and_every_control_has_a_name_and_takes_the_focus(desk, light):
    desk.window.commands["light_theme"].setChecked(not light)
    desk.do("light_theme")
    for name in ("analyse", "labels", "review", "marks", "compare"):
        shown = panel(desk, name)
        area = next(area for area in desk.window.findChildren(QScrollArea) if area.isAncestorOf(shown))
        assert shown.width() <= area.viewport().width(), name
    assert (desk.window.width(), desk.window.height()) == (1366, 768)
    assert (desk.timeline.grab().toImage().pixelColor(600, 30).lightness() > 128) == light
    for widget in desk.window.findChildren(QWidget):
        parts_of = (*CONTROLS, QDockWidget, QTabBar, QMenuBar)
        qts_own = isinstance(widget, QScrollBar | QHeaderView) or isinstance(widget.parent(), parts_of)
        if isinstance(widget, CONTROLS) and not qts_own and not widget.inherits("QComboBoxListView"):
            assert widget.accessibleName() or (isinstance(widget, QAbstractButton) and widget.text()), widget
            assert widget.focusPolicy() & Qt.FocusPolicy.TabFocus, widget.accessibleName()
    theme.apply_theme(theme.DARK)


def test_an_error_stays_until_something_that_can_fail_is_tried_again(desk, monkeypatch):
    monkeypatch.setattr(asking, "text", lambda *_: None)
    monkeypatch.setattr(asking, "files_to_open", lambda *_: [])
    desk.session.notices.failed.emit("It broke.")
    desk.do("go_to")
    assert desk.messages == "It broke."
    desk.do("open")
    assert desk.messages == ""


def test_marks_belong_to_the_dancer_chosen_in_the_labels_panel(desk):
    dancers = panel(desk, "labels").dancer
    dancers.setFocus()
    desk.press("Down", "Return", "M")
    assert desk.lane("My marks").marks[0].dancer == desk.session.recording.body.dancers[0].name != ""


def test_typing_in_a_field_fires_no_shortcut(desk):
    desk.press("M", "Shift+Right", "2")
    marks = panel(desk, "marks")
    marks.search.setFocus()
    desk.press("Home", "C", "R", "O", "S", "S", "Space", "M", "Y", "Return")
    assert (desk.rows(), desk.playback.playing) == ([0, 120], False)
    assert [(lane.name, item.label) for lane, item in marks.model.rows] == [("My marks", "CL")]


def test_enter_chooses_from_an_open_drop_down(desk):
    speed = desk.window.workspace.transport.speed
    speed.setFocus()
    speed.showPopup()
    QTest.qWait(50)
    desk.press("Down", "Return")
    assert (desk.playback.speed, speed.view().isVisible(), desk.rows()) == (2, False, [])


def test_a_take_opens_on_its_first_good_frame_and_later_where_it_was_left(empty_desk, demo_path, tmp_path):
    take = ms.load(demo_path)
    positions = take.positions.copy()
    positions[:30] = np.nan
    np.savez(path := tmp_path / "late.npz", positions=positions, rate=take.rate, names=take.point_names)
    assert empty_desk.open(path).playback.index == 30
    empty_desk.press("Shift+Right")
    assert empty_desk.open(demo_path).open(path).playback.index == 150


def test_a_remapped_key_works_and_is_remembered_with_the_layout(desk, demo_path):
    def remap(dialog):
        dialog.sheet.setCurrentItem(dialog.rows["mark"])
        dialog.key.setKeySequence(QKeySequence("K"))
        dialog.add.click()
        assert "Stop" in dialog.note.text()

    with answering(ShortcutsDialog, remap):
        desk.press("F1")
    desk.window.workspace.side.hide()
    desk.window.close()
    later = Driver().open(demo_path)
    later.press("K")
    assert (later.rows(), later.window.workspace.side.isVisible()) == ([0], False)
    assert later.window.welcome.recent.item(0).text().startswith("dance.npz")
    later.close()


def test_a_label_renamed_in_the_vocabulary_is_renamed_on_its_marks(desk, monkeypatch, tmp_path):
    desk.press("2")
    labels = panel(desk, "labels")
    labels.table.item(1, 1).setText("<b>Σταυρωτό")
    assert desk.lane("My marks").marks[0].label == "<b>Σταυρωτό"
    labels.table.item(0, 0).setText("2")
    assert "Two labels have the key" in desk.messages
    monkeypatch.setattr(asking, "file_to_save", lambda *_: tmp_path / "labels.json")
    monkeypatch.setattr(asking, "file_to_open", lambda *_: tmp_path / "labels.json")
    _, load, save, *_ = labels.sets.actions()
    save.trigger()
    desk.open(write_take(tmp_path / "next.npz"))
    load.trigger()
    desk.press("2")
    assert desk.lane("My marks").marks[0].label == "<b>Σταυρωτό"
    guessing = [
        label for label in desk.window.findChildren(QLabel) if label.textFormat() == Qt.TextFormat.AutoText
    ]
    assert not [label.text() for label in guessing if "<b>" in label.text()]


def test_dropped_annotations_are_imported_and_those_outside_reported(desk, tmp_path):
    (tmp_path / "theirs.csv").write_text("frame;label\n10;IP\n999999;CL\n")
    drop(desk, tmp_path / "theirs.csv")
    assert desk.rows("theirs") == [10, 999_999]
    assert "outside the take" in desk.messages
    desk.press("Ctrl+Z")
    assert "theirs" not in [lane.name for lane in desk.session.project.lanes]


def test_a_c3d_s_own_events_come_in_on_their_frames(desk, tmp_path, monkeypatch):
    ms.export(
        desk.session.recording,
        ms.Lane(name="Steps", marks=[ms.Mark(7), ms.Mark(7000)]),
        tmp_path / "a.c3d",
        format="events",
    )
    desk.open(tmp_path / "a.c3d").do("import_events")
    assert [mark.index for mark in desk.session.selection.lane.marks] == [7, 7000]
    for typed, row in (("0:01,5", 180), ("100", 100 - desk.session.recording.first_frame)):
        monkeypatch.setattr(asking, "text", lambda *_, typed=typed: typed)
        desk.press("Ctrl+G")
        assert desk.playback.index == row


def test_a_missing_rate_is_asked_for_once(empty_desk, tmp_path):
    path = tmp_path / "angles.csv"
    np.savetxt(
        path,
        np.random.default_rng(0).normal(size=(80, 3)),
        delimiter=",",
        header="knee,hip,ankle",
        comments="",
    )
    with answering(LoadOptionsDialog, lambda dialog: dialog.rate.setValue(25)):
        drop(empty_desk, path)
    empty_desk.wait_saved()
    assert empty_desk.open(path).session.recording.rate == 25


def test_the_up_axis_is_shown_overruled_and_restored_by_undo(desk):
    desk.press("M")
    with answering(LoadOptionsDialog, lambda dialog: dialog.up.setCurrentIndex(dialog.up.findData("+Y"))):
        desk.do("take_options")
    desk.settle()
    assert desk.session.recording.up_axis == "+Y"
    desk.press("Ctrl+Z")
    desk.settle()
    assert (desk.session.recording.up_axis, desk.rows()) == ("+Z", [0])


def test_files_of_different_length_raise_the_question_of_several_takes(empty_desk, tmp_path, monkeypatch):
    monkeypatch.setattr(asking, "choose", lambda *arguments: arguments[3].index("Several takes"))
    drop(empty_desk, write_take(tmp_path / "a.npz"), write_take(tmp_path / "b.npz", stop=90))
    assert empty_desk.session.recording.name == "a.npz"
    empty_desk.press("Ctrl+PgDown")
    empty_desk.settle()
    assert empty_desk.session.recording.name == "b.npz"


def test_a_couple_is_remembered_from_its_first_file(empty_desk, tmp_path):
    couple = write_take(tmp_path / "a.npz"), write_take(tmp_path / "b.npz", seed=1)
    empty_desk.open(*couple).press("M")
    assert empty_desk.open(couple[0]).session.recording.name == "a.npz + b.npz"


def test_the_demo_opens_from_the_first_page(empty_desk):
    (demo,) = (
        each for each in empty_desk.window.welcome.findChildren(QAbstractButton) if "demo" in each.text()
    )
    QTest.mouseClick(demo, Qt.MouseButton.LeftButton)
    empty_desk.settle()
    assert len(empty_desk.session.recording.body.dancers) == 2


def test_every_format_can_be_exported_from_the_dialog(desk, tmp_path, monkeypatch):
    desk.press("M", "Shift+Right", "O", "M", "Shift+M")
    for name in FORMATS:
        (folder := tmp_path / name).mkdir()
        monkeypatch.setattr(
            asking, "file_to_save", lambda *arguments, folder=folder: folder / arguments[2].name
        )

        def choose(dialog, name=name):
            dialog.formats.choose(name)
            if name == "film":  # all of the take would be slow
                dialog.scope.range.click()

        desk.session.selection.set_lane(desk.lane("My segments" if name == "clips" else "My marks"))
        with answering(ExportDialog, choose):
            desk.do("export")
        desk.settle()
        assert desk.window.notices.error.isHidden(), desk.messages
        assert any(folder.iterdir()), name


def test_a_table_of_pairs_can_be_read_as_plain_measurements(empty_desk, tmp_path):
    path = tmp_path / "pairs.csv"
    rows = [f"{row / 30},{row + 1},{row % 7 + 1},{row % 5 + 1},{row % 3 + 9}" for row in range(60)]
    path.write_text("\n".join(["time,left_x,left_y,right_x,right_y", *rows]), encoding="utf-8")
    desk = empty_desk.open(path)
    assert desk.session.recording.is_flat

    def choose(dialog):
        assert dialog.columns.isVisible()
        dialog.columns.setCurrentIndex(dialog.columns.findData("named-features"))

    with answering(LoadOptionsDialog, choose):
        desk.do("take_options")
    desk.settle()
    assert desk.session.recording.kind == "features"
