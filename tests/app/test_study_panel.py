"""The Folder panel inside the real window."""

from pathlib import Path

import pytest
import shiboken6
from msgspec import structs
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QComboBox,
    QDialogButtonBox,
    QLineEdit,
    QPushButton,
    QTabWidget,
    QWidget,
)

import mocapsum_core as ms
from mocapsum_app.dialogs.study import PathField
from mocapsum_app.dialogs.tables import TablesDialog
from mocapsum_app.session.jobs import Jobs
from mocapsum_app.views.study.take_table import STATE_ROLE
from mocapsum_app.widgets import asking
from mocapsum_app.widgets.method_chooser import MethodChooser
from mocapsum_app.widgets.table import TableView
from mocapsum_core.project.edits import SetProject
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.project.vocabulary import Label
from mocapsum_core.readers.loading import read_take
from mocapsum_core.util.table import Table
from support.driving import LEFT, Driver, wait_until
from support.studies import (
    add_lanes,
    annotate,
    dance,
    make_folder,
    marks_by,
    marks_lane,
    work_in_this_process,
    write_take,
)

A, B = "Annotator A", "Annotator B"


class Desk(Driver):
    @property
    def panel(self):
        return self.window.workspace.study.content

    @property
    def open_name(self):
        return self.session.recording.name

    def states(self):
        takes = self.panel.takes
        return [takes.item(row, 0).data(STATE_ROLE) for row in range(takes.rowCount())]

    def click_cell(self, row, column=0, keys=Qt.KeyboardModifier.NoModifier, twice=False):
        takes = self.panel.takes
        where = takes.visualItemRect(takes.item(row, column)).center()
        QTest.mouseClick(takes.viewport(), LEFT, keys, where)
        if twice:
            QTest.mouseDClick(takes.viewport(), LEFT, keys, where)

    def run(self, command, typed=None, fill_in=lambda dialog: None):
        """Choose a command, type into its dialog and press Enter. Returns what it shows at the end."""

        def answer():
            if dialog := QApplication.activeModalWidget():
                fields = {field.accessibleName(): field for field in dialog.findChildren(QLineEdit)}
                for name, text in (typed or {}).items():
                    fields[name].selectAll()
                    QTest.keyClicks(fields[name], text)
                fill_in(dialog)
                QTest.keyClick(dialog, Qt.Key.Key_Return)

        for shown in self.window.findChildren(TablesDialog):
            shown.close()
        QTimer.singleShot(0, answer)
        self.do(command)
        self.settle()
        self.settle()
        return next((each for each in self.window.findChildren(TablesDialog) if each.isVisible()), None)


@pytest.fixture
def desk(qapp, monkeypatch):
    # Starting a process for every take would be most of these tests' time.
    for module in ("commands.folder", "commands.opening"):
        monkeypatch.setattr(f"mocapsum_app.{module}.read_take_isolated", read_take)
    desk = Desk()
    yield desk
    desk.close()


@pytest.fixture
def folder(tmp_path):
    return make_folder(tmp_path / "study", ["a", "b", "c"])


def test_a_folder_is_stepped_through_marked_and_tagged(desk, folder):
    (folder / "c.marks.csv").write_text("index\n70\n")
    desk.open(folder).settle()
    assert (desk.open_name, desk.states()) == ("a.npz", ["new", "new", "Annotation file"])
    desk.session.edit(SetProject({"vocabulary": (Label("IP", key="1"),)}), "Labels")
    desk.press("Ctrl+PgDown")
    desk.settle()
    desk.press("1")
    wait_until(lambda: desk.states()[1] == desk.session.author)
    assert desk.open_name == "b.npz" and desk.session.selection.lane.marks[0].label == "IP"

    desk.click_cell(0)
    desk.click_cell(2, 1, Qt.KeyboardModifier.ControlModifier)
    QTest.keyClick(desk.window.windowHandle(), "s")
    QTest.keyClicks(QApplication.focusWidget(), "irtos 3")
    desk.press("Return")
    desk.settle()
    tags = [entry.tags.get("dance", "").lower() for entry in ms.Study(folder).entries]
    assert tags == ["sirtos 3", "", "sirtos 3"] and desk.open_name == "b.npz"

    desk.click_cell(2, twice=True)
    desk.settle()
    assert desk.open_name == "c.npz" and not (folder / "c.npz.mocapsum").exists()
    assert desk.rows("c.marks") == [70]
    desk.press("Ctrl+PgDown")
    assert "last take" in desk.messages
    assert desk.window.minimumSizeHint().width() <= 1366 and desk.window.minimumSizeHint().height() <= 768
    for widget in desk.panel.findChildren(QWidget):
        if isinstance(widget, QComboBox | QPushButton | QAbstractItemView) and widget.parent() in (
            desk.panel,
            desk.panel.disputes,
        ):
            assert widget.accessibleName() or widget.text()


@pytest.mark.parametrize("folder_first", [False, True])
def test_a_take_gets_its_folders_labels_without_a_save_or_an_undo_step(desk, folder, folder_first):
    labels = (Label("IP", key="1"),)
    ms.Study(folder).set_vocabulary(labels)
    for path in (folder, folder / "b.npz") if folder_first else (folder / "b.npz", folder):
        desk.open(path).settle()
    desk.session.autosave.flush()
    assert desk.open_name == "b.npz" and desk.session.project.vocabulary == labels
    assert desk.session.history.undo_title is None
    assert not list(folder.glob("*.mocapsum"))


def test_a_folder_action_can_be_given_a_key(desk, folder, monkeypatch):
    assert not desk.window.commands["add_tag"].isEnabled()
    desk.open(folder).settle()
    desk.window.commands.remap("add_tag", [QKeySequence("Ctrl+T")])
    monkeypatch.setattr(asking, "text", lambda *_: "costume=heavy")
    desk.press("Ctrl+T")
    assert [entry.tags.get("costume") for entry in ms.Study(folder).entries] == ["heavy", None, None]


def test_couples_are_grouped_from_one_example(desk, tmp_path):
    half = len(dance().recording.point_names) // 2
    for name in ("x", "y"):
        write_take(tmp_path / f"{name}_a.npz", points=slice(half))
        write_take(tmp_path / f"{name}_b.npz", points=slice(half, None))
    desk.open(tmp_path).settle()
    desk.click_cell(0)
    desk.click_cell(1, keys=Qt.KeyboardModifier.ShiftModifier)
    desk.run("group")
    assert desk.panel.takes.rowCount() == 2 and desk.open_name == "x_a.npz + x_b.npz"
    assert [*desk.session.folder.study.entry_of(tmp_path / "y_b.npz").paths] == [
        tmp_path / "y_a.npz",
        tmp_path / "y_b.npz",
    ]


def test_packs_come_back_and_their_disputes_are_settled(desk, folder, monkeypatch):
    desk.open(folder).settle()
    for name, marks in ((A, [(100, "x"), (200, "x"), (300, "x")]), (B, [(101, "x"), (200, "y")])):
        desk.run("make_pack", {"Annotator": name})
        annotate(folder / f"packs/study - {name}/a.npz", name, add=marks, done=True)
    monkeypatch.setattr(asking, "folder", lambda *arguments: folder / "packs")
    desk.run("collect")
    wait_until(lambda: len(desk.session.project.lanes) > 1)
    assert desk.rows(A) == [100, 200, 300] and desk.states() == [f"{A} ✓, {B} ✓", "new", "new"]

    report = desk.run("agreement")
    monkeypatch.setattr(asking, "file_to_save", lambda parent, title, suggestion, filters: suggestion)
    QTest.mouseClick(report.save_csv, LEFT)
    desk.settle()
    assert ",1,5,4,0.8," in (folder / "study agreement.csv").read_text(encoding="utf-8")

    desk.run("consensus").close()
    disputes = desk.panel.disputes
    assert disputes.isVisible() and disputes.listed.count() == 2
    disputes.labels.setCurrentText("y")
    QTest.mouseClick(disputes.keep, LEFT)  # a pose that nobody has looked at is shown, not settled
    assert (desk.playback.index, disputes.listed.count(), disputes.labels.currentText()) == (200, 2, "y")
    desk.playback.seek(0)
    first = disputes.listed.visualItemRect(disputes.listed.item(0)).center()
    QTest.mouseClick(disputes.listed.viewport(), LEFT, pos=first)
    assert (desk.playback.index, disputes.votes.text()) == (200, f"{A}: x; {B}: y")
    desk.activate()
    disputes.labels.setFocus()
    QTest.keyClick(disputes.labels, Qt.Key.Key_Down)
    QTest.mouseClick(disputes.keep, LEFT)
    assert desk.playback.index == 300
    QTest.mouseClick(disputes.drop, LEFT)
    desk.session.autosave.flush()
    assert marks_by(folder / "a.npz", "Consensus") == [(100, "x"), (200, "y")]
    desk.press("Ctrl+Z")
    assert disputes.listed.count() == 1


def test_a_blind_annotator_sees_no_results(desk, folder, tmp_path):
    ms.make_pack(ms.Study(folder), A, tmp_path / "pack")
    add_lanes(tmp_path / "pack/a.npz", marks_lane(5, role="computed"), marks_lane(6, author=B))
    desk.open(tmp_path / "pack").settle()
    assert desk.states() == ["new"] * 3 and "blind" in desk.panel.heading.text()
    assert not any(
        desk.window.commands[name].isEnabled() for name in ("batch", "agreement", "table", "consensus")
    )


def test_work_on_all_takes_reaches_the_open_one(desk, folder, monkeypatch):
    work_in_this_process(monkeypatch)
    poses = structs.replace(dance().key_poses, locked=False)
    add_lanes(folder / "a.npz", poses)
    desk.open(folder).settle()
    desk.session.selection.set_lane(desk.lane(poses.name))
    desk.run("propose")
    assert all("to review" in state for state in desk.states()[1:])
    desk.run("fit")
    desk.run("batch")
    assert all(state.startswith("analysed") for state in desk.states())
    assert desk.rows("Key frames") and desk.rows("H-SMRS") and (folder / "results/index.html").exists()
    desk.run("export_all", {"Only this lane": "Key frames"})
    assert [path.name for path in sorted(Path(folder, "exports").glob("*.csv"))] == [
        f"{name}.npz.csv" for name in "abc"
    ]

    def tick_fewer(dialog):
        chooser, ok = (
            dialog.findChild(MethodChooser),
            dialog.buttons.button(QDialogButtonBox.StandardButton.Ok),
        )
        for box in chooser.features.boxes.values():
            box.setChecked(False)
        could_run.append(ok.isEnabled())
        chooser.features.boxes["raw"].setChecked(True)
        for name, box in chooser.methods.boxes.items():
            box.setChecked(name in ("auto", "smrs"))

    could_run = []
    table = desk.run("table", fill_in=tick_fewer).findChild(QTabWidget).widget(0).findChild(TableView)
    rows = [[table.item(row, column).text() for column in (1, 2)] for row in range(table.rowCount())]
    assert rows == [["Default (auto)", ""], ["SMRS", "raw"]] and could_run == [False]


def test_another_folder_opens_its_own_take_with_nothing_else_selected(desk, folder, tmp_path):
    other = make_folder(tmp_path / "other", ["a", "b", "c"])
    desk.open(folder).settle()
    for _ in range(2):
        desk.press("Ctrl+PgDown")
        desk.settle()
    assert desk.panel.takes.chosen() == ["c.npz"]
    desk.panel.takes.selectAll()
    desk.open(other).settle()
    assert desk.session.recording.sources == (other / "a.npz",) and desk.panel.takes.chosen() == ["a.npz"]
    desk.open(folder / "b.npz")
    desk.run("rescan")
    assert desk.session.recording.sources == (folder / "b.npz",)
    desk.open(folder).settle()
    assert desk.session.recording.sources == (folder / "b.npz",) and not desk.panel.takes.chosen()


def test_the_next_take_with_disputes_opens_on_the_first(desk, folder):
    for name, last in (("a", 200), ("c", 300)):
        add_lanes(
            folder / f"{name}.npz", marks_lane(100, 200, 400, author=A), marks_lane(100, last, 400, author=B)
        )
    desk.open(folder).settle()
    said = []
    desk.session.notices.said.connect(said.append)
    desk.run("consensus").close()
    assert desk.rows("Consensus") == [100, 200, 400] and "elsewhere" not in said[-1]
    QTest.mouseClick(desk.panel.disputes.onward, LEFT)
    desk.settle()
    assert (desk.open_name, desk.playback.index, desk.session.selection.lane.name) == (
        "c.npz",
        200,
        "Consensus",
    )


def save_by(button, jobs):
    button.click()
    assert not jobs.idle
    wait_until(lambda: jobs.idle)


def test_a_table_is_still_saved_or_refused_after_its_dialog_has_closed(qtbot, tmp_path, monkeypatch):
    take = tmp_path / "take.csv"
    take.write_text("motion")
    jobs, failures = Jobs(), []
    jobs.failed.connect(failures.append)
    for path in (tmp_path / "scores.csv", take):
        monkeypatch.setattr(asking, "file_to_save", lambda *arguments, path=path: path)
        dialog = TablesDialog(None, jobs, "Scores", [Table("F1", ["F1"], [[0.5]])], inputs=[take])
        dialog.save_csv.click()
        shiboken6.delete(dialog)
        wait_until(lambda: jobs.idle)
    assert (tmp_path / "scores.csv").read_text() == "f1\n0.5\n"
    assert len(failures) == 1 and take.read_text() == "motion"


def test_tables_are_saved_but_never_over_a_take(qtbot, tmp_path, monkeypatch):
    take = tmp_path / "take.csv"
    take.write_text("motion")
    jobs = Jobs()
    dialog = TablesDialog(
        None, jobs, "Scores", [Table("F1", ["Method", "F1"], [["auto", 0.5]])], inputs=[take]
    )
    qtbot.addWidget(dialog)
    dialog.show()
    monkeypatch.setattr(asking, "file_to_save", lambda *arguments: take)
    save_by(dialog.save_csv, jobs)
    assert (
        dialog.saved.isVisible() and dialog.saved.property("tone") == "bad" and take.read_text() == "motion"
    )
    monkeypatch.setattr(asking, "file_to_save", lambda parent, title, suggestion, filters: suggestion)
    save_by(dialog.save_page, jobs)
    assert (
        "0.500" in (tmp_path / "Scores.html").read_text(encoding="utf-8") and "Saved" in dialog.saved.text()
    )


def test_files_beside_the_chosen_one_are_replaced_only_if_the_user_agrees(qtbot, tmp_path, monkeypatch):
    tables = [Table("F1", ["F1"], [[0.5]]), Table("More", ["Recall"], [[0.25]])]
    jobs = Jobs()
    dialog = TablesDialog(None, jobs, "Scores", tables, folder=tmp_path)
    qtbot.addWidget(dialog)
    beside = tmp_path / "Scores-more.csv"
    beside.write_text("mine")
    monkeypatch.setattr(asking, "file_to_save", lambda parent, title, suggestion, filters: suggestion)
    for answer, content in ((0, "mine"), (1, "recall\n0.25\n")):
        monkeypatch.setattr(asking, "choose", lambda *arguments, answer=answer: answer)
        save_by(dialog.save_csv, jobs)
        assert beside.read_text() == content
    save_by(dialog.save_workbook, jobs)
    save_by(dialog.save_latex, jobs)
    assert (tmp_path / "Scores.xlsx").exists() and (tmp_path / "Scores.tex").exists()


def test_an_unedited_take_keeps_what_it_brought_along_when_another_writer_saves(desk, folder):
    labels = (Label("IP", key="1"),)
    ms.Study(folder).set_vocabulary(labels, update_projects=False)
    (folder / "a.marks.csv").write_text("index\n70\n")
    desk.open(folder).settle()
    add_lanes(folder / "a.npz", marks_lane(100, author=A))
    desk.session.autosave.flush()
    assert ms.Study(folder).entries[1].labels_with(()) == labels
    assert desk.session.project.vocabulary == labels
    assert {lane.name for lane in desk.session.project.lanes} == {"My marks", "Marks", "a.marks"}
    desk.settle()


def test_the_first_take_opens_with_all_its_lanes_in_sight(desk, folder):
    add_lanes(folder / "a.npz", *(marks_lane(100, author=name) for name in (A, B, "Annotator C")))
    desk.open(folder / "a.npz")
    timeline = desk.window.workspace.timeline
    assert timeline.height() >= timeline.wanted_height()


def test_load_options_given_with_a_folder_hold_for_its_takes(desk, folder):
    desk.window.receive([folder], LoadOptions(rate=77))
    desk.settle()
    assert (desk.open_name, desk.session.recording.rate) == ("a.npz", 77)
    for command in ("rescan", "next_take"):
        desk.do(command)
        desk.settle()
    assert (desk.open_name, desk.session.recording.rate) == ("b.npz", 77)


def test_a_typed_path_may_start_with_a_tilde(qapp, tmp_path):
    field = PathField("Results", Path("~/results"), "folder")
    assert field.path(tmp_path) == Path.home() / "results"
