"""Computed lanes in the real window: counts, corrections, review and comparison."""

import numpy as np
import pytest

import mocapsum_core as ms
from mocapsum_app.commands.analysing import Analysis
from mocapsum_app.dialogs.export import ExportDialog
from mocapsum_app.dialogs.tables import TablesDialog
from mocapsum_app.views.panels import count_slider
from mocapsum_app.widgets import asking
from mocapsum_core.demo.dance import VOCABULARY, make_demo
from mocapsum_core.evaluation.comparison import compare
from mocapsum_core.exchange.importing import import_lanes
from mocapsum_core.project.beats import count_text
from mocapsum_core.project.edits import SetProject
from mocapsum_core.project.settings import Beats
from mocapsum_core.project.vocabulary import Label
from mocapsum_core.takes import open_take
from support.driving import Driver, answering, wait_until

TRUTH = "Synthetic key poses"


def run(desk, kind="marks", method="auto", **settings):
    desk.window.groups.analysing.start([Analysis(kind, method, settings)])
    desk.settle()


def slider(desk, name):
    control = getattr(desk.window.workspace.analyse.content, name).slider
    wait_until(control.isEnabled)
    return control


def write_demo(path, demo):
    take = demo.recording
    np.savez(path, positions=take.positions, rate=take.rate, names=take.point_names)
    return path


def mark_first_cycle(desk, truth=None):
    for key, mark in zip("123456", (truth or desk.lane(TRUTH)).marks, strict=False):
        desk.playback.seek(mark.index)
        desk.press(key)


def test_one_cycle_becomes_the_whole_dance_for_a_tenth_of_the_key_presses(empty_desk, monkeypatch, tmp_path):
    demo = make_demo(seconds=150)
    desk = empty_desk.open(write_demo(tmp_path / "dance.npz", demo))
    desk.session.edit(SetProject({"vocabulary": VOCABULARY}), "")
    cycle = {mark.label for mark in demo.key_poses.marks[:6]}
    truth = ms.Lane(name="truth", marks=[mark for mark in demo.key_poses.marks if mark.label in cycle])
    mark_first_cycle(desk, truth)
    desk.press("F")
    desk.settle()
    desk.press("R", "A", "Shift+A")
    monkeypatch.setattr(asking, "file_to_save", lambda *_: tmp_path / "dance.csv")
    with answering(ExportDialog):
        desk.press("Ctrl+E")
    desk.settle()
    (exported,) = import_lanes(tmp_path / "dance.csv", desk.session.recording).lanes
    result = compare(desk.session.recording, truth, exported, tolerance=0.1)
    assert result["f1"].value >= 0.95
    assert all(mark.label == found.label for mark, found in result.pairs)
    # By hand, each pose takes at the very least its label's key.
    assert len(truth.marks) >= 10 * desk.presses


def test_review_takes_single_keys_and_its_progress_survives_a_restart(desk, demo_path):
    mark_first_cycle(desk)
    desk.press("F")
    desk.settle()
    first, second, third = desk.lane("Suggestions").standing()[:3]
    desk.press("R")
    assert desk.playback.playing
    assert desk.session.overlays.compared_index == first.index
    desk.press("X", "Ctrl+Right", "6", "A")
    accepted = desk.lane("My marks").marks[-1]
    assert (accepted.index, accepted.label, accepted.origin) == (second.index + 1, "RLU", "accepted")
    desk.settle()
    desk.press("Ctrl+Q")
    later = Driver().open(demo_path)
    later.press("R")
    later.settle()
    assert later.session.selection.items[0].index == third.index
    assert ": 2 of " in later.window.workspace.review.content.heading.text()
    later.close()


def test_accepting_sharpens_the_rest_in_the_same_undo_step(desk):
    desk.playback.seek(desk.lane(TRUTH).marks[3].index)
    desk.press("4", "F")
    desk.settle()
    before = list(desk.lane("Suggestions").marks)
    desk.press("R", "A")
    desk.settle()
    assert {mark.id for mark in desk.lane("Suggestions").marks} != {mark.id for mark in before}
    desk.press("Ctrl+Z")
    assert (desk.lane("Suggestions").marks, len(desk.rows())) == (before, 1)


def test_the_slider_tightens_the_suggestions(desk):
    mark_first_cycle(desk)
    desk.press("F")
    desk.settle()
    count = len(desk.rows("Suggestions"))
    desk.window.workspace.review.content.threshold.setFocus()
    desk.press("End")
    assert len(desk.rows("Suggestions")) < count


def test_the_count_is_live_one_undo_step_and_never_overwrites_edits(desk):
    run(desk)
    count, control = len(desk.rows("Key frames")), slider(desk, "key_frames")
    control.setSliderDown(True)
    for value in (40, 30, 20):
        control.setValue(value)
        assert len(desk.rows("Key frames")) == len(desk.window.workspace.strip.items) == value
    control.setSliderDown(False)
    desk.press("Ctrl+Z")
    assert len(desk.rows("Key frames")) == count
    desk.press("Alt+Right", "Del")
    control.setValue(10)
    control.setValue(12)
    assert (len(desk.rows("Key frames")), len(desk.rows("Key frames 2"))) == (count - 1, 12)


def test_the_count_is_live_again_after_a_restart(desk, demo_path):
    run(desk, part="legs")
    wanted = desk.session.results.get(desk.lane("Key frames")).with_count(15).indices.tolist()
    desk.press("Ctrl+Q")
    later = Driver().open(demo_path)
    slider(later, "key_frames").setValue(15)
    assert later.rows("Key frames") == wanted
    later.close()


def test_undoing_a_new_run_gives_the_slider_the_old_run_back(desk):
    run(desk)
    wanted = desk.session.results.get(desk.lane("Key frames")).with_count(15).indices.tolist()
    run(desk, part="arms")
    desk.press("Ctrl+Z")
    desk.settle()
    slider(desk, "key_frames").setValue(15)
    assert desk.rows("Key frames") == wanted


def test_the_form_runs_a_method_in_a_range_around_my_marks(desk):
    form = desk.window.workspace.analyse.content.key_frame_form
    desk.playback.seek(1234)
    desk.press("M")
    desk.playback.set_range((1000, 2000))
    form.method.setCurrentIndex(form.method.findData("kennard-stone"))
    form.form.fields["features"].setCurrentText("principal components")
    form.form.fields["count"].setValue(9)
    form.in_range.setChecked(True)
    form.keep.setChecked(True)
    form.run.click()
    desk.settle()
    lane = desk.session.project.lanes[-1]
    rows = [mark.index for mark in lane.marks]
    assert (len(rows), lane.provenance.parameters["features"]) == (9, "pca")
    assert 1234 in rows
    assert rows[0] >= 1000
    assert rows[-1] < 2000


def test_cancelling_leaves_no_lane(desk):
    lanes = len(desk.session.project.lanes)
    desk.press("F5")
    desk.window.workspace.transport.jobs.cancel.click()
    desk.settle()
    assert len(desk.session.project.lanes) == lanes


def test_patterns_are_regrouped_renamed_learned_and_applied_to_another_take(desk, monkeypatch, tmp_path):
    other = make_demo(seconds=40, seed=5)
    write_demo(tmp_path / "other.npz", other)
    run(desk, "segments")
    lane = desk.lane("Patterns")
    slider(desk, "patterns").setValue(1)
    assert len(lane.segments) == 1
    desk.press("Ctrl+Z")
    desk.click(lane, desk.lane("Synthetic figures").segments[0].stop / 2)
    monkeypatch.setattr(asking, "text", lambda *_: "Basic <step>")
    desk.press("Shift+F2")
    desk.do("learn_patterns")
    desk.settle()
    assert "Basic <step>" in {segment.label for segment in desk.lane("Learned patterns").segments}
    monkeypatch.setattr(asking, "files_to_open", lambda *_: [tmp_path / "other.npz"])
    desk.do("apply_elsewhere")
    desk.settle()
    row = other.figures.segments[0].stop // 2
    assert desk.session.recording.name == "other.npz"
    assert desk.lane("Applied patterns").between(row, row + 1)[0].label == "Basic <step>"


def test_compare_follows_edits_and_steps_through_the_disagreements(desk):
    truth = desk.lane(TRUTH)
    desk.session.selection.select(truth, truth.marks)
    desk.press("C", "Up")
    desk.press("Ctrl+D")
    desk.settle()
    assert desk.session.overlays.compared.comparison["f1"].value == 1
    desk.playback.seek(truth.marks[10].index)
    desk.press("Del", "Home")
    wait_until(lambda: desk.session.overlays.compared.comparison["f1"].value < 1)
    desk.press("D")
    assert desk.playback.index == truth.marks[10].index
    assert desk.session.overlays.compared_index in (truth.marks[9].index, truth.marks[11].index)
    desk.settle()
    assert "chance" in desk.window.workspace.compare.content.figures.text()


def test_compare_says_when_a_method_meets_its_own_output(desk):
    run(desk)
    desk.press("Shift+A", "Ctrl+D")
    desk.settle()
    wait_until(lambda: "own output" in desk.window.workspace.compare.content.warnings.text(), 10)


def test_one_action_compares_all_methods(desk):
    desk.playback.set_range((0, 900))
    desk.do("analyse_range")
    mark_first_cycle(desk)
    with answering(asking.Dialog):
        desk.do("compare_methods")
    desk.settle()
    assert desk.window.findChild(TablesDialog).isVisible()


def test_blind_mode_shows_only_my_lane_until_it_is_done(desk):
    desk.session.edit(SetProject({"blind_for": desk.session.author}), "")
    desk.press("M", "F5")
    assert "annotating this take blind" in desk.messages
    assert [band.lane.name for band in desk.timeline.bands if band.lane] == ["My marks"]
    desk.do("lane_done")
    assert TRUTH in [band.lane.name for band in desk.timeline.bands if band.lane]


def test_a_take_that_is_one_figure_shows_its_repetitions_and_steps(empty_desk, tmp_path):
    demo = make_demo(seconds=30, rate=30)
    desk = empty_desk.open(write_demo(tmp_path / "dance.npz", demo))
    desk.playback.set_range((0, demo.figures.segments[0].stop))
    desk.do("analyse_range")
    run(desk, "segments")
    assert [segment.caption for segment in desk.lane("Patterns").segments] == ["A ×4"]
    assert len({step.label for step in desk.lane("Patterns").substates}) == 6


def test_analyse_builds_footfalls_counts_and_figures_one_on_another(empty_desk, tmp_path):
    desk = empty_desk.open(write_demo(tmp_path / "dance.npz", make_demo(seconds=45, rate=60)))
    desk.press("F5")
    desk.settle()
    beats = desk.session.project.beats
    assert [lane.name for lane in desk.session.project.lanes[1:]] == [
        "Key frames",
        "Footfalls",
        "Patterns",
        "H-SMRS",
    ]
    later = desk.lane("Patterns").segments[1:]
    assert {figure.start for figure in later} <= set(beats.indices)
    assert [count_text(beats, figure.start) for figure in later] == ["1"] * 3
    assert beats.grouping == (1,) * 6  # the Sirtos
    desk.session.selection.set_lane(desk.lane("Footfalls"))
    assert desk.window.groups.analysing.adjustable("marks") is desk.lane("Key frames")


def test_analyse_leaves_the_users_counts_as_they_are(empty_desk, tmp_path):
    demo = make_demo(seconds=30, rate=30)
    desk = empty_desk.open(write_demo(tmp_path / "dance.npz", demo))
    own = Beats(tuple(mark.index for mark in demo.key_poses.marks[1:]), (1, 1, 1))
    desk.session.edit(SetProject({"beats": own}), "")
    desk.press("F5")
    desk.settle()
    assert desk.session.project.beats == own


@pytest.mark.parametrize("action", ["propagate_elsewhere", "apply_elsewhere"])
def test_the_vocabulary_follows_into_another_take(desk, monkeypatch, tmp_path, action):
    write_demo(other := tmp_path / "other.npz", make_demo(seconds=10, seed=5))
    take = open_take(other)
    take.project.vocabulary = (Label("own", key="1"),)
    take.save()
    if action == "apply_elsewhere":
        run(desk, "segments")
    else:
        desk.playback.seek(400)
        desk.press("2")
    first, *others = desk.session.project.vocabulary
    monkeypatch.setattr(asking, "files_to_open", lambda *_: [other])
    desk.do(action)
    desk.settle()
    assert desk.session.recording.name == "other.npz"
    without_key = Label(first.code, first.name, first.colour)
    assert desk.session.project.vocabulary == (Label("own", key="1"), without_key, *others)


def test_the_slider_gives_the_average_and_the_worst_joint_at_its_own_count(desk):
    run(desk, "marks")
    slider(desk, "key_frames").setValue(37)
    desk.settle()
    mean, worst = ms.summarize(desk.session.recording).with_count(37).error
    caption = desk.window.workspace.analyse.content.key_frames.curve.caption()
    assert caption == f"average joint {100 * mean:.1f} cm off\nworst joint {100 * worst:.0f} cm off"


@pytest.mark.parametrize("in_a_range", [False, True])
def test_a_rejected_key_frame_is_not_looked_for_in_every_repetition(desk, in_a_range):
    run(desk, "marks")
    lane = desk.lane("Key frames")
    wrong, *right = lane.marks
    desk.session.selection.select(lane, [wrong])
    desk.do("reject")
    desk.do("deselect")
    if in_a_range:
        desk.playback.set_range((0, len(desk.session.recording)))
    assert desk.window.groups.suggesting.examples() == right


def test_with_many_key_frames_the_error_is_measured_once_the_slider_rests(desk, monkeypatch):
    run(desk, "marks")
    desk.settle()
    monkeypatch.setattr(count_slider, "MANY_KEYS", 10)
    curve = desk.window.workspace.analyse.content.key_frames.curve
    for count in (35, 36, 37):
        slider(desk, "key_frames").setValue(count)
        assert not desk.session.jobs.is_running("error")
    wait_until(lambda: curve.error is not None)
    assert curve.error == ms.summarize(desk.session.recording).with_count(37).error
