import pytest

from mocapsum_core.errors import MocapError
from mocapsum_core.project import items
from mocapsum_core.project.edits import ChangeItems, Together
from mocapsum_core.project.history import History
from mocapsum_core.project.lanes import land_result
from mocapsum_core.project.model import Lane, Mark, Project, Segment


def history_of(*lanes):
    return History(Project(lanes=list(lanes)))


def segments(*spans):
    return Lane(name="s", kind="segments", segments=[Segment(a, b, label=label) for a, b, label in spans])


def spans(lane):
    return [(segment.start, segment.stop, segment.label) for segment in lane.segments]


def test_a_segment_drawn_inside_another_splits_it_and_undo_mends_it():
    lane = segments((0, 100, "A"))
    history = history_of(lane)
    history.do(items.replace_items(lane, [], [Segment(40, 60, label="B")]).edit, "draw")
    assert spans(lane) == [(0, 40, "A"), (40, 60, "B"), (60, 100, "A")]
    assert len({segment.id for segment in lane.segments}) == 3
    history.undo()
    assert spans(lane) == [(0, 100, "A")]


def test_a_shared_edge_moves_both_segments_and_neither_vanishes():
    lane = segments((0, 10, "A"), (10, 20, "B"))
    history = history_of(lane)
    history.do(items.move_edge(lane, lane.segments[0], "stop", 500).edit, "edge")
    assert spans(lane) == [(0, 19, "A"), (19, 20, "B")]


def test_merging_keeps_the_longest_label_and_every_note():
    lane = Lane(
        name="s",
        kind="segments",
        segments=[Segment(0, 5, label="A", note="x"), Segment(8, 30, label="B", note="y")],
    )
    history_of(lane).do(items.merge(lane, lane.segments[:1]).edit, "merge")
    assert spans(lane) == [(0, 30, "B")]
    assert lane.segments[0].note == "x; y"


def test_marks_move_together_and_stop_at_the_end_of_the_take():
    lane = Lane(name="m", marks=[Mark(5), Mark(90)])
    history_of(lane).do(items.move(lane, list(lane.marks), 50, length=100).edit, "move")
    assert [mark.index for mark in lane.marks] == [14, 99]


def test_a_locked_lane_refuses_edits():
    with pytest.raises(MocapError, match="locked"):
        items.place_mark(Lane(name="m", locked=True), Mark(1))


def test_accepting_records_the_method_and_rejecting_takes_the_copy_back():
    found = Lane(
        name="f", role="suggestions", marks=[Mark(7, origin="computed", source="propagate", confidence=0.8)]
    )
    mine = Lane(name="m", author="A")
    history = history_of(found, mine)
    history.do(items.judge(found, list(found.marks), "accepted", mine, "A").edit, "accept")
    assert [(mark.index, mark.origin, mark.source, mark.author) for mark in mine.marks] == [
        (7, "accepted", "propagate", "A")
    ]
    history.do(items.judge(found, list(found.marks), "rejected", mine, "A").edit, "reject")
    assert (mine.marks, found.standing()) == ([], [])


def test_a_new_run_replaces_an_untouched_lane_but_never_an_edited_one():
    old = Lane(name="Key frames", role="computed", marks=[Mark(1), Mark(2)])
    history = history_of(old)

    def run(row):
        result = Lane(name="Key frames", role="computed", marks=[Mark(row)])
        history.do(land_result(history.project, result, old)[0], "run")
        return {lane.name: [mark.index for mark in lane.marks] for lane in history.project.lanes}

    assert run(5) == {"Key frames": [5]}
    history.do(items.move(old, list(old.marks), 1, 100).edit, "nudge")
    assert run(9) == {"Key frames": [6], "Key frames 2": [9]}


def test_edits_together_are_all_or_nothing():
    lane = Lane(name="m")
    history = history_of(lane)
    with pytest.raises(MocapError):
        history.do(
            Together([ChangeItems(lane.id, added=[Mark(1)]), ChangeItems(lane.id, removed=[Mark(2)])]), "both"
        )
    assert (lane.marks, history.undo_title) == ([], None)


def test_a_repeated_figure_counts_its_repetitions_again_when_it_is_cut_or_joined():
    figures = [Segment(0, 400, label="A", repeats=4, mirrored=True), Segment(400, 500, label="B")]
    lane = Lane(name="Patterns", kind="segments", segments=figures)
    project = Project(lanes=[lane])

    def captions(change):
        change.edit.apply(project)
        return [segment.caption for segment in lane.segments]

    assert captions(items.split(lane, 300)) == ["A mirrored ×3", "A mirrored", "B"]
    assert captions(items.merge(lane, lane.segments[:2])) == ["A mirrored ×4", "B"]
    assert captions(items.move_edge(lane, lane.segments[0], "stop", 190)) == ["A mirrored ×2", "B"]
    assert captions(items.merge(lane, lane.segments)) == ["B"]
