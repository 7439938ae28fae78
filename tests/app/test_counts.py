"""Counts in the real window and on the command line."""

import csv
import io
from threading import Event

import numpy as np
import pytest

from mocapsum_app.cli.main import run
from mocapsum_app.dialogs.tempo import TempoDialog
from mocapsum_app.views.storyboard.cards import CAPTION_MARGIN
from mocapsum_app.views.timeline.ruler import ticks
from mocapsum_app.window import job_bar
from mocapsum_core.figures.sheet import Text
from mocapsum_core.figures.timeline import timeline_sheet
from mocapsum_core.project.beats import count_text
from mocapsum_core.project.edits import InsertLane, SetProject
from mocapsum_core.project.model import Lane, Mark
from mocapsum_core.project.settings import Beats, MediaLink
from mocapsum_core.recording import Clock
from mocapsum_core.rhythm.music import PREPARING
from mocapsum_core.takes import open_take
from support.driving import answering, wait_until
from support.music import make_music, share_matched, write_wave


@pytest.fixture
def seven_eight(tmp_path):
    sound, counts = make_music((3, 2, 2), 0.22, seconds=12)
    return write_wave(tmp_path / "kalamatianos.wav", sound), counts


def counts_of(desk):
    return desk.session.project.beats


def find(desk):
    desk.do("find_counts")
    desk.settle()
    return counts_of(desk)


def test_counts_are_found_corrected_by_one_key_each_saved_and_undone(desk, demo_path):
    found = find(desk)
    assert len(found.grouping) == 8
    assert np.diff(found.indices).mean() / 120 == pytest.approx(0.66, rel=0.15)
    tap = found.indices[3] + 9
    desk.playback.seek(tap)
    desk.press("Shift+T")
    assert counts_of(desk).indices == tuple(row + 9 for row in found.indices)
    assert desk.window.workspace.transport.position.text().endswith("bar 1, count 1")
    desk.press("]")
    assert len(counts_of(desk).indices) == 2 * len(found.indices) - 1
    desk.press("[")
    assert len(counts_of(desk).indices) == len(found.indices)
    with answering(TempoDialog, lambda dialog: dialog.bar.setText("6")):
        desk.do("set_tempo")
    assert count_text(counts_of(desk), counts_of(desk).indices[0]) == "4"
    desk.wait_saved()
    assert open_take(demo_path).project.beats == counts_of(desk)
    assert len(find(desk).grouping) == 6
    for _ in range(6):
        desk.do("undo")
    assert counts_of(desk) == Beats()


def test_attached_music_is_used_and_a_late_tap_leaves_its_counts_on_it(desk, seven_eight):
    path, counts = seven_eight
    desk.session.edit(SetProject({"media": (MediaLink(str(path)),)}), "Attach")
    found = find(desk)
    assert share_matched(np.array(found.indices) / 120, counts) >= 0.95
    assert found.grouping == (3, 2, 2)
    assert desk.session.project.media[0].carries_beats
    desk.playback.seek(found.indices[3] + 8)
    desk.press("Shift+T")
    assert counts_of(desk) == Beats(found.indices, (3, 2, 2), found.indices[3])


def test_a_quiet_search_leaves_counts_that_are_there_or_come_meanwhile(desk):
    calls = []
    counting = desk.window.groups.counting
    counting.land(lambda: calls.append(1), quiet=True)
    desk.session.edit(SetProject({"beats": Beats((5, 65))}), "Tap")
    desk.settle()
    counting.land(lambda: calls.append(2), quiet=True)
    assert (calls, counts_of(desk)) == ([1, 2], Beats((5, 65)))


def test_no_pulse_is_said_and_changes_nothing(empty_desk, tmp_path):
    np.savez(tmp_path / "still.npz", rate=30, features=np.ones((300, 2)))
    desk = empty_desk.open(tmp_path / "still.npz")
    assert find(desk) == Beats()
    assert "no clear pulse" in desk.messages


def test_blind_mode_refuses_to_find_counts(desk):
    desk.session.edit(SetProject({"blind_for": desk.session.author}), "Blind")
    assert find(desk) == Beats()


def test_the_timelines_ruler_follows_the_counts(desk):
    desk.session.edit(SetProject({"beats": Beats(tuple(range(0, 960, 60)))}), "Tap")
    assert "bar 1 · 0:00" in [text for _, text in desk.timeline._ticks]


def test_cards_give_the_count(desk):
    desk.session.edit(SetProject({"beats": Beats((0, 60, 120, 180))}), "Tap")
    strip = desk.window.workspace.strip
    assert strip.moments(Mark(90)) == ["count 2 & · 0:00.8", "on 2 & · 0:00.8", "count 2 &", "on 2 &"]
    assert strip.moments(Mark(600)) == ["0:05.0"]


def test_the_strip_has_room_for_the_word_count_beside_a_numbered_label(desk):
    desk.session.edit(SetProject({"beats": Beats((0, 60, 120, 180))}), "Tap")
    lane = Lane(name="Poses", marks=[Mark(90, label="pose 14")])
    desk.session.edit(InsertLane(lane))
    desk.session.selection.set_lane(lane)
    strip = desk.window.workspace.strip
    room = strip.card_rect(0).width() - 2 * CAPTION_MARGIN
    assert strip.moment_shown(lane.marks[0], room) == "count 2 &"


def test_an_uneven_bar_on_even_counts_says_what_to_do_next(desk):
    desk.session.edit(SetProject({"beats": Beats(tuple(range(0, 960, 60)))}), "Tap")
    with answering(TempoDialog, lambda dialog: dialog.bar.setText("3+2+2")):
        desk.do("set_tempo")
    assert "still even" in desk.messages


def test_a_job_that_stands_still_says_what_it_is_doing(desk, monkeypatch):
    monkeypatch.setattr(job_bar, "STANDSTILL_S", 0.05)
    compiled = Event()

    def work(progress):
        progress(0.0, PREPARING)
        compiled.wait()

    desk.session.jobs.start("Counts", work, lambda _: None)
    try:
        wait_until(lambda: "the first time" in desk.window.workspace.transport.jobs.title.text(), 10)
    finally:
        compiled.set()


def test_rulers_give_bars_and_counts_where_there_are_some_and_times_elsewhere():
    clock = Clock(100, 0, 3000)
    beats = Beats(tuple(range(1000, 3000, 50)), (1,) * 8, 1100)
    whole = [text for _, text in ticks(clock, 0, 2990, 1000, beats)]
    assert whole == ["0:00", "0:05", *(f"bar {bar} · 0:{7 + 4 * bar}" for bar in range(1, 6))]
    close = [text for _, text in ticks(clock, 1040, 1210, 500, beats)]
    assert close == ["count 8", "bar 1 · 0:11", "count 2", "count 3"]
    assert "bar 5" in [
        shape.text for shape in timeline_sheet(clock, [], beats=beats).shapes if isinstance(shape, Text)
    ]


def table(capsys, *arguments):
    assert run(["beats", *map(str, arguments)]) == 0
    output = capsys.readouterr()
    return list(csv.DictReader(io.StringIO(output.out))), output.err


def test_the_command_uses_a_sound_or_the_projects_music_or_the_motion(demo_path, seven_eight, capsys):
    path, _ = seven_eight
    danced, _ = table(capsys, demo_path, "--bar", "6")
    assert [row["label"] for row in danced[:7]] == list("1234561")
    heard, _ = table(capsys, demo_path, "--sound", path)
    assert [row["count"] for row in heard[:4]] == list("1231")
    take = open_take(demo_path)
    take.project.media = (MediaLink(str(path), -1.0),)
    take.save()
    attached, _ = table(capsys, demo_path)
    assert int(attached[0]["index"]) == pytest.approx(int(heard[0]["index"]) + 120, abs=1)


def test_the_command_writes_an_empty_table_and_a_warning_without_a_pulse(tmp_path, capsys):
    np.savez(tmp_path / "still.npz", rate=30, features=np.ones((300, 2)))
    rows, errors = table(capsys, tmp_path / "still.npz")
    assert rows == []
    assert "no clear pulse" in errors
