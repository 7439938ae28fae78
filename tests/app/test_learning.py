"""Learn my marking, in the real window."""

import time

import pytest
from PySide6.QtWidgets import QCheckBox, QComboBox, QLabel

import mocapsum_core as ms
from mocapsum_app.dialogs.tables import TablesDialog
from mocapsum_app.views.study.take_table import STATE_ROLE
from mocapsum_app.widgets import asking
from mocapsum_core.project.model import LEARNED, Lane, Mark, Provenance
from mocapsum_core.study.outcome import Outcome
from mocapsum_core.study.report import Report
from mocapsum_core.util.table import Table
from support.driving import answering, wait_until
from support.studies import add_lanes, make_folder, marks_lane, segments_lane

LEARN = "Ctrl+Shift+L"


@pytest.fixture
def folder(tmp_path):
    return make_folder(tmp_path / "study", ["a", "b", "c"])


@pytest.fixture
def asked(monkeypatch):
    """The keywords of each call of a stand-in for learning, which takes no time and suggests nothing."""
    calls = []

    def learn(study, takes, progress, **keywords):
        calls.append(keywords)
        return Report("Learned", [Table("Labels", ["Label"], [])], "", [], {}, ())

    monkeypatch.setattr(ms, "learn_marking", learn)
    return calls


def learn(desk):
    """Returns the report, if one is shown."""
    desk.press(LEARN)
    desk.settle()
    return desk.report()


def learned_lane(*confidences):
    marks = [Mark(100 + 50 * place, label="1", confidence=sure) for place, sure in enumerate(confidences)]
    return Lane(
        name="Learned", role="suggestions", provenance=Provenance(LEARNED), threshold=0.5, marks=marks
    )


def test_one_persons_marks_and_annotation_files_raise_no_question(empty_desk, folder, asked):
    add_lanes(folder / "a.npz", marks_lane(100, author="A"))
    (folder / "b.marks.csv").write_text("index\n70\n")
    desk = empty_desk.open(folder / "c.npz")
    assert learn(desk)
    assert asked == [{}]
    assert desk.session.folder.study.folder == folder
    assert desk.session.recording.name == "c.npz"


def test_several_annotators_and_kinds_are_a_choice_that_is_remembered(empty_desk, folder, asked):
    add_lanes(folder / "a.npz", marks_lane(100, author="A"))
    add_lanes(folder / "b.npz", segments_lane((100, 200, "turn"), author="<b>B"))
    desk = empty_desk.open(folder)

    def choose_the_last(dialog):
        for box in dialog.findChildren(QComboBox):
            box.setCurrentIndex(box.count() - 1)

    for fill_in in (choose_the_last, lambda dialog: None):
        with answering(asking.Dialog, fill_in):
            report = learn(desk)
        report.close()
        desk.activate()
    assert asked == 2 * [{"annotator": "A", "kind": "segments"}]


def test_learning_can_be_cancelled_and_does_not_start_twice(empty_desk, folder, monkeypatch):
    calls = []

    def learn_for_ever(study, takes, progress):
        calls.append(takes)
        while True:
            progress(0.5, "Learning")
            time.sleep(0.005)

    monkeypatch.setattr(ms, "learn_marking", learn_for_ever)
    desk = empty_desk.open(folder)
    desk.press(LEARN)
    wait_until(lambda: calls)
    desk.press(LEARN)
    assert "Wait" in desk.messages
    desk.press("Shift+Esc")
    desk.settle()
    assert len(calls) == 1
    assert not desk.window.findChildren(TablesDialog)
    assert desk.window.commands["batch"].isEnabled()


@pytest.mark.parametrize("opened", ["a.npz", "b.npz"])
def test_nothing_is_learned_in_a_blind_folder(empty_desk, folder, asked, opened):
    take = ms.open_take(folder / "a.npz")
    take.project.blind_for = "A"
    take.save()
    desk = empty_desk.open(folder / opened)
    assert learn(desk) is None
    assert "blind" in desk.messages
    assert asked == []


def test_one_key_reviews_the_take_that_would_teach_most(empty_desk, folder):
    add_lanes(folder / "b.npz", learned_lane(0.99, 0.98, 0.99))
    add_lanes(folder / "c.npz", learned_lane(0.6, 0.7))
    desk = empty_desk.open(folder)
    takes = desk.window.workspace.study.content.takes
    assert ["teach" in takes.item(row, 0).data(STATE_ROLE) for row in range(3)] == [False, False, True]
    for name in ("c.npz", "b.npz"):
        desk.press("Ctrl+R")
        desk.settle()
        assert desk.session.recording.name == name
        assert desk.session.selection.items == desk.lane("Learned").marks[:1]
        desk.press("Shift+A")
    desk.press("Ctrl+R")
    assert "No learned suggestions" in desk.messages


def test_a_report_takes_the_keys_and_gives_way_to_the_next(empty_desk, folder, asked):
    desk = empty_desk.open(folder)
    learn(desk)
    desk.press_in(learn(desk), "1", "Esc")
    assert len(asked) == 2
    assert desk.report() is None
    assert desk.rows() == []


def test_the_report_says_that_only_the_selected_takes_were_used(empty_desk, folder, asked):
    desk = empty_desk.open(folder)
    desk.session.folder.chosen = ["a.npz", "b.npz"]
    assert any("Only the 2 takes" in each.text() for each in learn(desk).findChildren(QLabel))


def test_a_labelled_fit_is_given_no_settings_of_patterns(empty_desk, folder, monkeypatch):
    calls = []

    def fit(study, path, takes, progress, **keywords):
        calls.append(keywords)
        return Outcome("Fitted")

    monkeypatch.setattr(ms, "fit_model", fit)
    desk = empty_desk.open(folder)
    with answering(asking.Dialog, lambda dialog: dialog.findChild(QCheckBox).click()):
        desk.do("fit")
    desk.settle()
    assert calls == [{"labelled": True, "annotator": None, "kind": None}]
