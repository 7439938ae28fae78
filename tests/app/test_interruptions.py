"""Things that happen in the middle of other things: a drag, a dialog, a run."""

import threading

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

import mocapsum_core as ms
from mocapsum_app.widgets import asking
from mocapsum_core.project import items
from mocapsum_core.project.edits import InsertLane, SetProject
from mocapsum_core.project.model import Lane, Mark
from mocapsum_core.project.vocabulary import Label
from support.driving import LEFT, NO_KEYS, answering, wait_until
from support.projects import rows_of, write_take


@pytest.fixture
def path(tmp_path):
    return write_take(tmp_path / "walk.npz")


@pytest.fixture
def desk(empty_desk, path):
    return empty_desk.open(path)


def drag_on(desk, point):
    QTest.mouseMove(desk.timeline.viewport(), point)
    QTest.mouseRelease(desk.timeline.viewport(), LEFT, NO_KEYS, point)


def segments_lane(desk):
    desk.press("I", "Right", "O", "Shift+M", "Del")
    return desk.lane("My segments")


def test_a_question_about_one_take_is_never_answered_on_the_next(desk, path, tmp_path):
    other = write_take(tmp_path / "other.npz")
    desk.press("M")
    desk.open(other).press("Right", "M")
    desk.window.receive([path])

    def confirm_once_loaded(box):
        wait_until(lambda: not any(thread.name.startswith("job") for thread in threading.enumerate()))
        QTest.qWait(50)
        box.defaultButton().click()

    with answering(QMessageBox, confirm_once_loaded):
        desk.do("delete_lane")
    desk.settle()
    assert desk.session.recording.name == "walk.npz"
    assert (rows_of(desk.session.project), rows_of(ms.open_take(other).project)) == ([0], [])


def test_a_drag_does_not_carry_on_into_another_take(desk, path, tmp_path):
    segments_lane(desk)
    desk.open(write_take(tmp_path / "other.npz"))
    lane = segments_lane(desk)
    end = desk.point(lane, 90)
    desk.drag(lane, 20, 60, release=False)
    desk.open(path).press("Down")
    drag_on(desk, end)
    assert desk.rows("My segments") == []


def test_a_result_that_lands_in_mid_draw_leaves_one_segment(desk):
    lane = segments_lane(desk)
    desk.drag(lane, 20.5, 120.5, release=False)
    desk.session.edit(InsertLane(Lane(name="Patterns", role="computed")), "")
    drag_on(desk, desk.point(lane, 60.5))
    assert [(each.start, each.stop) for each in lane.segments] == [(20, 61)]


@pytest.mark.parametrize(("key", "rows"), [("Del", []), ("Ctrl+Z", [120]), ("1", [120])])
def test_a_key_in_mid_drag(desk, key, rows):
    desk.press("Shift+Right", "M")
    lane = desk.lane("My marks")
    desk.drag(lane, 50.5, 80.5, release=False)
    desk.press(key)
    drag_on(desk, desk.point(lane, 120.5))
    assert desk.rows() == rows


def test_marks_keep_their_frame_when_a_take_exported_meanwhile_is_read_again(desk, path):
    desk.press("Shift+Right", "M")
    write_take(path, start=15)
    desk.session.set_options(rate=100)
    desk.settle()
    assert [desk.playback.clock.frame_at(row) for row in desk.rows()] == [50]
    desk.wait_saved()
    assert rows_of(ms.open_take(path).project) == [35]


def test_undo_gets_past_options_that_could_not_be_read(desk):
    desk.press("M")
    desk.session.set_options(units="furlongs")
    for _ in range(2):
        desk.settle()
        desk.press("Ctrl+Z")
    assert desk.rows() == []


def test_an_import_in_blind_mode_does_not_become_the_current_lane(desk, tmp_path):
    desk.session.edit(SetProject({"blind_for": desk.session.author}), "")
    theirs = Lane(name="Theirs", author="B", marks=[Mark(5)])
    ms.export(desk.session.recording, [theirs], tmp_path / "theirs.json")
    desk.open(tmp_path / "theirs.json")
    assert desk.session.selection.lane.name == "My marks"
    assert "blind" in desk.messages.lower()


@pytest.fixture
def suggestions(desk):
    marks = [Mark(0, label="A", confidence=0.9), Mark(50, label="A", confidence=0.1)]
    lane = Lane(name="Suggestions", role="suggestions", threshold=0.5, marks=marks)
    desk.session.edit(InsertLane(lane), "")
    desk.session.selection.set_lane(lane)
    return lane


def test_renaming_a_label_does_not_let_in_suggestions_that_were_held_back(desk, suggestions, monkeypatch):
    monkeypatch.setattr(asking, "text", lambda *_: "B")
    desk.do("rename_everywhere")
    assert desk.rows("Suggestions") == [0]
    desk.session.edit(SetProject({"vocabulary": (Label("B"),)}), "")
    panel = desk.window.workspace.labels.content
    panel.refresh()
    panel.table.item(0, 1).setText("C")
    assert desk.rows("Suggestions") == [0]
    assert [mark.label for mark in suggestions.marks] == ["C", "C"]


def test_a_suggestion_that_is_not_shown_is_not_accepted_from_under_the_playhead(desk, suggestions):
    desk.press("Shift+Right", "A")
    assert desk.rows() == []


@pytest.mark.parametrize(("keys", "mine"), [("A", [(1, "2")]), ("X", [])])
def test_putting_a_slip_right_leaves_no_second_mark(desk, suggestions, keys, mine):
    desk.press("R", "A", "Down")
    desk.session.selection.select(suggestions, suggestions.marks[:1])
    desk.press("Ctrl+Right", "2", keys)
    assert [(mark.index, mark.label) for mark in desk.lane("My marks").marks] == mine


def test_accepting_again_leaves_my_own_correction_alone(desk, suggestions):
    desk.press("R", "A", "Home", "Ctrl+Right")
    desk.session.selection.select(suggestions, suggestions.marks[:1])
    desk.press("A")
    assert desk.rows() == [1]


def test_a_segment_that_another_writer_split_behind_a_dialog_is_not_put_back(desk, path, monkeypatch):
    desk.press("I", "Shift+Right", "O", "Shift+M")

    def split_elsewhere(*_):
        desk.wait_saved()
        other = ms.open_take(path)
        items.split(other.project.lane_named("My segments"), 25).edit.apply(other.project)
        other.save()
        desk.session.autosave.flush()
        return "turn"

    monkeypatch.setattr(asking, "text", split_elsewhere)
    desk.press("F2")
    assert [(each.start, each.stop) for each in desk.lane("My segments").segments] == [(0, 25), (25, 51)]
    assert "changed in the meantime" in desk.messages


def test_a_label_half_typed_in_one_take_does_not_reach_the_next(desk, tmp_path):
    desk.session.edit(SetProject({"vocabulary": (Label("A"),)}), "")
    workspace = desk.window.workspace
    workspace.show_tab(workspace.labels)
    table = workspace.labels.content.table
    table.editItem(table.item(0, 1))
    desk.press("B")
    desk.open(write_take(tmp_path / "other.npz"))
    assert desk.session.project.vocabulary == ()


def test_media_dropped_before_any_take_gives_a_message(empty_desk, tmp_path):
    (tmp_path / "music.wav").touch()
    empty_desk.session.attempt(lambda: empty_desk.window.receive([tmp_path / "music.wav"]))
    assert "take" in empty_desk.messages


def test_cancelling_a_new_reading_takes_its_options_back(desk):
    rate = desk.session.recording.rate
    desk.session.set_options(rate=2 * rate)
    desk.do("cancel_jobs")
    desk.settle()
    assert desk.session.recording.rate == rate
    assert desk.session.project.options.rate is None


def test_asking_for_a_fault_starts_a_cancelled_check_of_the_capture_again(desk):
    desk.session.show_recording(desk.session.recording)
    desk.do("cancel_jobs")
    desk.settle()
    assert desk.session.cleaning.cleaned is None
    desk.do("next_fault")
    desk.settle()
    assert desk.session.cleaning.cleaned is not None
