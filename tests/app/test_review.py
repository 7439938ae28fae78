"""The order of review, learned lanes beside propagated ones, and finding nothing."""

import pytest

import mocapsum_core as ms
from mocapsum_core.project.edits import InsertLane
from mocapsum_core.project.model import LEARNED, Lane, Mark, Provenance
from support.studies import dance, write_take

CONFIDENCES = {100: 0.9, 150: 0.6, 200: 0.2, 250: 0.99, 300: 0.7}


@pytest.fixture
def desk(empty_desk, tmp_path):
    return empty_desk.open(write_take(tmp_path / "dance.npz"))


def suggestions(confidences, method=LEARNED):
    marks = [Mark(row, label="1", confidence=sure, origin="computed") for row, sure in confidences.items()]
    return Lane(name="Trial", role="suggestions", provenance=Provenance(method), threshold=0.5, marks=marks)


def under_review(desk, *keys):
    desk.press(*keys)
    return desk.session.selection.items[0].index


def test_review_goes_from_the_least_sure_and_a_corrected_one_keeps_its_turn(desk):
    desk.session.edit(InsertLane(suggestions(CONFIDENCES)), "Add")
    assert under_review(desk, "R") == 100
    panel = desk.window.workspace.review.content
    panel.least_sure.click()
    desk.settle()
    assert under_review(desk) == 150
    assert "confidence 60%" in panel.current.text()
    assert under_review(desk, "X") == 300
    assert under_review(desk, "Ctrl+Right", "A") == 100
    assert [under_review(desk, key) for key in ("Shift+R", "Shift+R", "R", "R", "R")] == [
        301,
        150,
        100,
        250,
        100,
    ]


def test_neither_a_verdict_nor_finding_repetitions_changes_learned_suggestions(desk):
    desk.session.edit(InsertLane(suggestions(CONFIDENCES)), "Add")
    learned = list(desk.lane("Trial").marks)
    desk.playback.seek(dance().key_poses.marks[3].index)
    desk.press("1", "F")
    desk.settle()
    assert desk.lane("Trial").marks == learned
    assert desk.rows("Suggestions")
    desk.session.selection.set_lane(desk.lane("Trial"))
    desk.press("R", "A")
    desk.settle()
    assert desk.lane("Trial").marks[1:] == learned[1:]


def test_suggestions_are_not_taken_for_the_users_marks(desk):
    desk.session.edit(InsertLane(suggestions(CONFIDENCES)), "Add")
    desk.press("R", "F")
    assert "Mark a pose first" in desk.messages


@pytest.mark.parametrize("weak", [{}, {200: 0.2}])
def test_finding_nothing_is_said_plainly(desk, monkeypatch, weak):
    monkeypatch.setattr(ms, "propagate", lambda *_, **__: suggestions(weak, "propagate"))
    desk.press("1", "F")
    desk.settle()
    assert "Nothing was found" in desk.messages
    assert ("slider" in desk.messages) == bool(weak)
    assert len(desk.session.project.lanes) == 1 + len(weak)
    assert "0 suggestions" not in desk.window.workspace.transport.said.text()
    if weak:
        assert "nothing found" in desk.window.workspace.review.content.heading.text()
    monkeypatch.setattr(ms, "propagate", lambda *_, **__: suggestions(CONFIDENCES, "propagate"))
    desk.press("F")
    desk.settle()
    assert not desk.messages
