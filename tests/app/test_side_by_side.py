"""Two performances in the real window. The teacher is the synthetic dance's leader."""

import threading
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtTest import QTest
from scipy.ndimage import gaussian_filter1d

import mocapsum_core as ms
from mocapsum_app.dialogs.load_options import LoadOptionsDialog
from mocapsum_app.dialogs.other_repetition import OtherRepetitionDialog
from mocapsum_app.views.viewer import solids
from mocapsum_app.widgets import asking
from mocapsum_core.project.model import Lane, Mark
from support.dances import demo, turned, with_rare_action
from support.driving import LEFT, answering, wait_until
from support.media import number_shown
from support.pictures import hue_mask, pixels
from support.videos import write_numbered

RATE, SECONDS, LATE = 30, 10, 60
"""The student's take starts this many rows into the teacher's."""
ARM_DROPPED = 5 * RATE
BLUE, ORANGE = (2, 0), (0, 2)


def write(path, take, rows=slice(None), dancer="Leader", **details):
    columns = [place for place, name in enumerate(take.point_names) if name.startswith(dancer)]
    names = [take.point_names[place].removeprefix(f"{dancer}:") for place in columns]
    np.savez(
        path, positions=take.positions[rows, columns], names=names, up_axis="+Z", **details or {"rate": RATE}
    )
    return path


@pytest.fixture
def teacher(tmp_path):
    return write(tmp_path / "teacher.npz", with_rare_action(SECONDS, ARM_DROPPED / RATE)[0])


@pytest.fixture
def student(tmp_path):
    """Smaller, facing another way, and with the arm where it belongs."""
    take = turned(demo(SECONDS, RATE).recording, 2.0)
    return write(tmp_path / "student.npz", replace(take, positions=0.8 * take.positions), slice(LATE, None))


@pytest.fixture
def choose(empty_desk, monkeypatch):
    def choose(path, settle=True):
        monkeypatch.setattr(asking, "files_to_open", lambda *_: [path])
        empty_desk.do("align_take")
        if settle:
            empty_desk.settle()
        return empty_desk

    return choose


@pytest.fixture
def lesson(empty_desk, student, teacher, choose):
    empty_desk.open(student)
    return choose(teacher)


def counterpart(desk, row):
    desk.playback.seek(row)
    return desk.session.side_by_side.to_index


def caption(desk):
    return desk.window.workspace.stage.remark.text(desk.session.side_by_side.shown)


def click_first(listed):
    QTest.mouseClick(listed.viewport(), LEFT, pos=listed.visualItemRect(listed.item(0)).center())


def test_the_other_stands_on_ours_and_only_the_limb_that_differs_is_tinted(lesson):
    desk, view = lesson, lesson.window.workspace.stage.figures
    assert counterpart(desk, 200) == pytest.approx(200 + LATE, abs=1)
    ours, theirs = np.split(view.scene().solid, 2)
    assert np.linalg.norm((theirs - ours)[:, solids.START].mean(axis=0)) > 0.5
    assert not hue_mask(pixels(view), ORANGE).any()
    desk.press("V")
    scene = view.scene()
    shape = slice(0, solids.END_RADIUS)
    assert np.abs(scene.translucent[0] - scene.solid)[:, shape].max() < 0.05

    desk.press("W")
    assert desk.playback.index == pytest.approx(ARM_DROPPED - LATE, abs=4)
    assert "right" in caption(desk)
    assert "teacher.npz" in caption(desk)
    assert np.nanargmax(desk.session.curves.shown["difference"].values) == pytest.approx(
        desk.playback.index, abs=4
    )
    figure = view.scene().solid
    red, _, blue = figure[:, solids.COLOUR].T
    tinted = [view.model.mannequins.capsules[place] for place in np.flatnonzero(red > blue + 0.3)]
    assert {each.side for each in tinted} == {"right"}
    assert figure[red > blue + 0.3, 2].min() > 0.4
    assert hue_mask(pixels(view), ORANGE).any()

    largest = desk.playback.index
    desk.press("Home")
    click_first(desk.window.workspace.beside.content.differences)
    assert desk.playback.index == largest

    desk.do("close_alignment")
    assert not desk.session.curves.shown
    assert not view.scene().translucent
    assert not desk.window.workspace.stage.names.isVisible()


def test_nobody_is_drawn_where_there_is_no_counterpart(empty_desk, student, teacher, choose):
    desk, view = empty_desk.open(teacher), empty_desk.window.workspace.stage.figures
    choose(student)
    assert hue_mask(pixels(view), BLUE).sum() > 500
    assert counterpart(desk, 10) is None
    assert not hue_mask(pixels(view), BLUE).any()
    assert caption(desk) == "Nothing in student.npz corresponds to this moment."
    desk.press("P")
    assert "Move the other performance" in desk.messages


def test_the_differences_are_saved_as_a_figure(lesson, tmp_path, monkeypatch):
    monkeypatch.setattr(asking, "file_to_save", lambda *_: tmp_path / "differences.svg")
    lesson.do("plot_differences")
    lesson.settle()
    assert "Time in student.npz (s)" in (tmp_path / "differences.svg").read_text(encoding="utf-8")


def test_a_pin_is_obeyed_undone_saved_and_brought_back(lesson, student, teacher, monkeypatch):
    desk = lesson
    found = counterpart(desk, 150)
    desk.press(*["Alt+."] * 5, "P")
    desk.settle()
    assert counterpart(desk, 0) is not None
    assert counterpart(desk, 150) == found + 5
    assert desk.session.curves.shown["difference"].pins == [150]

    desk.playback.seek(151)
    desk.window.workspace.beside.content.slider.setValue(found)
    desk.press("P")
    assert "pin at frame 150" in desk.messages

    desk.press("Ctrl+Z")
    desk.settle()
    assert counterpart(desk, 150) == found
    desk.press("Ctrl+Y")
    desk.open(teacher)
    assert desk.session.side_by_side.shown is None

    # Meanwhile the teacher's take is cropped, and moved.
    moved = write(teacher.with_name("moved.npz"), ms.load(teacher), slice(20, None), dancer="")
    desk.open(student)
    teacher.unlink()
    monkeypatch.setattr(asking, "confirm", lambda *_: True)
    monkeypatch.setattr(asking, "files_to_open", lambda *_: [moved])
    desk.do("align_again")
    desk.settle()
    assert counterpart(desk, 150) == found + 5 - 20
    desk.press("Home")
    click_first(desk.window.workspace.beside.content.pins)
    desk.press("Shift+P")
    desk.settle()
    assert counterpart(desk, 150) == pytest.approx(found - 20, abs=1)
    assert [path.name for path in student.parent.glob("*.mocapsum")] == ["student.npz.mocapsum"]


def test_shared_marks_pin_and_marks_are_carried_both_ways(empty_desk, student, teacher, choose, monkeypatch):
    marked = ms.open_take(teacher)
    marked.project.lanes.append(Lane(name="Poses", marks=[Mark(10), Mark(100), Mark(246, label="dip")]))
    marked.save()
    saved = marked.file.path.read_bytes()
    desk = empty_desk.open(student)
    choose(teacher).do("carry_here")
    assert desk.rows("Poses, carried over") == pytest.approx([100 - LATE, 246 - LATE], abs=1)
    desk.press("Ctrl+Z")

    desk.session.selection.set_lane(desk.lane("My marks"))
    desk.playback.seek(180)
    monkeypatch.setattr(asking, "text", lambda *_, **__: "dip")
    desk.press("M", "F2")
    desk.settle()
    assert counterpart(desk, 180) == 246
    assert marked.file.path.read_bytes() == saved

    monkeypatch.setattr(asking, "confirm", lambda *_: True)
    desk.do("carry_there")
    desk.settle()
    assert desk.session.recording.name == "teacher.npz"
    assert desk.rows("My marks, carried over") == [246]


@pytest.mark.parametrize("interruption", ["cancel_jobs", "close_alignment", "undo", "open"])
def test_an_interrupted_alignment_shows_nothing(
    empty_desk, student, teacher, choose, monkeypatch, interruption
):
    started, go_on, align = threading.Event(), threading.Event(), ms.align

    def held(*arguments, **keywords):
        started.set()
        go_on.wait(60)
        return align(*arguments, **keywords)

    monkeypatch.setattr("mocapsum_core.matching.alignment.paired.align", held)
    desk = empty_desk.open(student)
    choose(teacher, settle=False)
    wait_until(started.is_set)
    desk.do(interruption)
    wait_until(lambda: not desk.session.jobs.running)
    go_on.set()
    desk.settle()
    assert desk.session.side_by_side.shown is None
    assert not desk.session.curves.shown
    assert not desk.messages
    assert bool(desk.session.project.pairings) == (interruption == "close_alignment")


def test_a_repair_aligns_again_and_undoing_the_choice_closes_it(lesson):
    desk = lesson
    desk.playback.set_range((100, 200))
    desk.do("analyse_range")
    desk.settle()
    assert counterpart(desk, 50) is None
    assert counterpart(desk, 150) == pytest.approx(150 + LATE, abs=1)
    desk.press("Ctrl+Z", "Ctrl+Z")
    desk.settle()
    assert desk.session.side_by_side.shown is None


def test_the_user_s_word_on_mirroring_stands(lesson):
    assert not lesson.session.side_by_side.shown.is_mirrored
    lesson.playback.seek(100)
    lesson.press("P")
    lesson.do("mirror_other")
    lesson.settle()
    shown = lesson.session.side_by_side.shown
    assert "mirrored" in lesson.window.workspace.stage.names.their_text(shown)


def test_what_cannot_be_aligned_is_said_and_not_remembered(empty_desk, student, choose, tmp_path):
    desk = empty_desk.open(student)
    for action, sentence in (
        ("next_difference", "Choose another performance first"),
        ("align_dancer", "no second dancer"),
        ("align_repetition", "Say which repetition"),
        ("align_again", "not been side by side"),
    ):
        desk.do(action)
        assert sentence in desk.messages
    assert "That is the open take" in choose(student).messages
    np.savez(tmp_path / "features.npz", features=np.random.default_rng(0).normal(size=(90, 4)), rate=RATE)
    assert "cannot be compared" in choose(tmp_path / "features.npz").messages
    assert not desk.session.project.pairings


def test_a_take_that_lacks_its_rate_is_asked_about_once(empty_desk, student, choose, tmp_path):
    bare = write(tmp_path / "bare.npz", demo(SECONDS, RATE).recording, units="m")
    desk = empty_desk.open(student)
    with answering(LoadOptionsDialog, lambda dialog: dialog.rate.setValue(RATE)):
        choose(bare)
    desk.do("close_alignment")
    desk.do("align_again")
    desk.settle()
    assert counterpart(desk, 100) == pytest.approx(100 + LATE, abs=1)


def test_dancers_repetitions_and_the_folder_s_takes(empty_desk, student, tmp_path, monkeypatch):
    dance = demo(SECONDS, RATE)
    take = dance.recording
    np.savez(
        tmp_path / "couple.npz", positions=take.positions, names=take.point_names, rate=RATE, up_axis="+Z"
    )
    desk = empty_desk.open(tmp_path).open(tmp_path / "couple.npz")
    beside, panel = desk.session.side_by_side, desk.window.workspace.beside
    leader, follower = (dancer.name for dancer in desk.session.recording.body.dancers)
    desk.do("align_dancer")
    desk.settle()
    assert beside.shown.names == (leader, follower)
    assert np.isnan(desk.window.workspace.stage.figures.named_points()[take.body.dancers[1].points, :]).all()
    panel.content.dancer.setFocus()
    desk.press("Down")
    desk.settle()
    assert beside.shown.names == (follower, leader)

    rows = [mark.index for mark in dance.key_poses.marks]
    desk.playback.set_range((rows[1], rows[7]))
    with answering(OtherRepetitionDialog):
        desk.do("align_repetition")
    desk.settle()
    assert counterpart(desk, rows[4]) == pytest.approx(rows[10], abs=3)

    # The folder's only other take, and then the first of our dancers.
    monkeypatch.setattr(asking, "pick", lambda *_: 0)
    desk.do("align_folder_take")
    desk.settle()
    assert beside.shown.names == (f"couple.npz, {leader}", "student.npz")
    assert counterpart(desk, 200) == pytest.approx(200 - LATE, abs=1)


def test_features_that_are_another_dance_are_called_so_and_can_be_pinned(empty_desk, choose, tmp_path):
    for seed in (0, 1):
        values = gaussian_filter1d(np.random.default_rng(seed).normal(size=(400, 20)), 3, axis=0)
        np.savez(tmp_path / f"{seed}.npz", features=values, rate=RATE)
    desk = empty_desk.open(tmp_path / "0.npz")
    choose(tmp_path / "1.npz")
    assert caption(desk) == "These do not look like the same dance."
    desk.playback.seek(100)
    alone = pixels(desk.window.workspace.stage.channels)
    desk.press("Alt+.", "P")
    desk.settle()
    assert counterpart(desk, 100) == 101
    assert (pixels(desk.window.workspace.stage.channels) != alone).any()


def test_two_videos_play_beside_each_other(empty_desk, choose, tmp_path):
    ours, theirs = (write_numbered(tmp_path / name, np.arange(45) / RATE) for name in ("a.mp4", "b.mp4"))
    desk, screen = empty_desk.open(ours), empty_desk.window.workspace.stage.other_video
    choose(theirs)
    desk.window.workspace.beside.content.slider.setValue(30)
    wait_until(lambda: screen.row_shown == 30, 10)
    assert number_shown(screen) == 30
    desk.do("close_alignment")
    assert not screen.isVisible()
