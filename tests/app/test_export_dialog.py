"""The export dialog: its preview, its limits, and what it asks for."""

import csv
import threading

import pytest
from PySide6.QtWidgets import QDialogButtonBox, QLabel

import mocapsum_core as ms
from mocapsum_app.dialogs import export
from mocapsum_app.dialogs.export import ExportDialog
from mocapsum_app.widgets import asking
from mocapsum_app.widgets.table import TableView
from mocapsum_core.project.model import Lane, Mark, Project
from mocapsum_core.project.vocabulary import Label
from support.driving import answering, wait_until
from support.projects import write_take

POSES = "Synthetic key poses"


def opened(desk):
    dialog = ExportDialog(desk.window, desk.session)
    dialog.setModal(True)
    dialog.show()
    return dialog


def shown_rows(dialog):
    wait_until(lambda: isinstance(dialog.preview.content, TableView), 20)
    view = dialog.preview.content
    return [int(view.item(row, 1).text()) for row in range(view.rowCount())]


def can_export(dialog):
    return dialog.buttons.button(QDialogButtonBox.StandardButton.Ok).isEnabled()


@pytest.mark.parametrize("scope", ["range", "selection"])
def test_the_file_holds_what_the_preview_showed(desk, tmp_path, monkeypatch, scope):
    lane = desk.lane(POSES)
    rows = desk.rows(POSES)
    desk.session.selection.select(lane, [lane.marks[1], lane.marks[4]])
    desk.playback.set_range((rows[2], rows[5]))
    wanted = rows[2:5] if scope == "range" else [rows[1], rows[4]]
    monkeypatch.setattr(asking, "file_to_save", lambda *_: tmp_path / "part.csv")

    def choose(dialog):
        getattr(dialog.scope, scope).click()
        assert shown_rows(dialog) == wanted

    with answering(ExportDialog, choose):
        desk.do("export")
    desk.settle()
    with (tmp_path / "part.csv").open(encoding="utf-8") as file:
        assert [int(row["index"]) for row in csv.DictReader(file)] == wanted


def test_the_preview_is_made_on_another_thread_and_follows_the_options(desk, monkeypatch):
    threads = []
    real = export.preview
    monkeypatch.setattr(
        export,
        "preview",
        lambda *given, **more: threads.append(threading.get_ident()) or real(*given, **more),
    )
    desk.session.selection.set_lane(desk.lane(POSES))
    dialog = opened(desk)
    dialog.formats.choose("xlsx")
    shown_rows(dialog)
    assert not dialog.preview.content.findChildren(QLabel)
    dialog.form.fields["pictures"].setChecked(True)
    assert len(shown_rows(dialog)) == len(dialog.preview.content.findChildren(QLabel))
    assert dialog.preview.files.text().endswith(f"{POSES}.xlsx")
    assert threads
    assert threading.get_ident() not in threads
    dialog.reject()


def test_it_says_why_a_format_will_not_do_and_asks_for_no_needless_lane(empty_desk, tmp_path):
    desk = empty_desk.open(write_take(tmp_path / "take.npz"))
    dialog = opened(desk)
    assert not can_export(dialog)
    assert "none yet" in dialog.preview.content.text()
    dialog.formats.choose("key-poses")
    dialog.suffix.setCurrentText(".bvh")
    assert "joint rotations" in dialog.preview.content.text()
    dialog.formats.choose("film")
    assert can_export(dialog)
    assert dialog.choice().path == tmp_path / "take clip.mp4"
    assert (dialog.form.fields["segment"].text(), dialog.form.values()["segment"]) == ("no", None)
    dialog.reject()


def test_a_file_beside_the_take_brings_its_names(empty_desk, tmp_path):
    (tmp_path / "take.marks.csv").write_text("index,label,label_name\n5,ZZ,Zigzag\n")
    desk = empty_desk.open(write_take(tmp_path / "take.npz"))
    assert desk.session.project.vocabulary[-1] == Label("ZZ", "Zigzag")


def test_importing_brings_the_names_in_the_same_step(desk, tmp_path):
    theirs = Project(vocabulary=(Label("ZZ", "Zigzag"),))
    lane = Lane(name="Theirs", marks=[Mark(5, label="ZZ")])
    (path,) = ms.export(desk.session.recording, lane, tmp_path / "theirs.eaf", project=theirs)
    before = desk.session.project.vocabulary
    desk.window.groups.exchanging.import_file(path)
    desk.settle()
    assert desk.session.project.vocabulary == (*before, *theirs.vocabulary)
    desk.press("Ctrl+Z")
    assert desk.session.project.vocabulary == before
    assert "Theirs" not in [each.name for each in desk.session.project.lanes]
