"""The window asks before an output replaces a file that no save dialog has asked about."""

import pytest

from mocapsum_app.dialogs import export
from mocapsum_app.widgets import asking
from support.studies import add_lanes, make_folder, marks_lane, work_in_this_process

PRECIOUS = b"Someone's work"


def answer(monkeypatch, chosen):
    """Give this answer to every question. Returns the list of the questions."""
    questions = []

    def choose(parent, title, question, answers):
        questions.append(question)
        return answers.index(chosen)

    monkeypatch.setattr(asking, "choose", choose)
    return questions


def settle(desk):
    """An answer may start the job again."""
    desk.settle()
    desk.settle()


@pytest.mark.parametrize("chosen", ["Keep them", "Replace them"])
def test_an_export_asks_about_the_files_beside_the_named_one(desk, tmp_path, monkeypatch, chosen):
    lane = desk.lane("Synthetic figures")
    wish = export.ExportChoice({lane.id}, "clips", {}, tmp_path / "clip.trc")
    monkeypatch.setattr(export, "ask_export", lambda *_: wish)
    questions = answer(monkeypatch, chosen)
    for _ in range(2):
        desk.press("Ctrl+E")
        settle(desk)
    assert not questions
    clip = max(tmp_path.glob("clip_*"))
    clip.write_bytes(PRECIOUS)
    desk.press("Ctrl+E")
    settle(desk)
    assert [clip.name in question for question in questions] == [True]
    assert (clip.read_bytes() == PRECIOUS) == (chosen == "Keep them")


def test_an_export_replaces_what_the_save_dialog_asked_about(desk, tmp_path, monkeypatch):
    wish = export.ExportChoice({desk.lane("Synthetic figures").id}, "csv", {}, tmp_path / "figures.csv")
    wish.path.write_bytes(PRECIOUS)
    monkeypatch.setattr(export, "ask_export", lambda *_: wish)
    questions = answer(monkeypatch, "Keep them")
    desk.press("Ctrl+E")
    settle(desk)
    assert not questions
    assert wish.path.read_text().startswith("start_frame")


@pytest.mark.parametrize("chosen", ["Keep them", "Replace them"])
@pytest.mark.parametrize(
    ("task", "name"), [("export_all", "exports/one.npz.csv"), ("batch", "results/index.html")]
)
def test_work_on_a_folder_asks(empty_desk, tmp_path, monkeypatch, task, name, chosen):
    work_in_this_process(monkeypatch)
    folder = make_folder(tmp_path / "study", ["one"])
    add_lanes(folder / "one.npz", marks_lane(5))
    target = folder / name
    target.parent.mkdir()
    target.write_bytes(PRECIOUS)
    monkeypatch.setattr(asking.Dialog, "ask", lambda dialog: True)
    questions = answer(monkeypatch, chosen)
    empty_desk.open(folder).settle()
    empty_desk.do(task)
    settle(empty_desk)
    assert [target.name in question for question in questions] == [True]
    assert (target.read_bytes() == PRECIOUS) == (chosen == "Keep them")
