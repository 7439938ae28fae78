"""Work that goes on while the user does something else."""

import threading
from functools import partial

import pytest
from PySide6.QtTest import QTest

from mocapsum_app.commands.analysing import KEY_FRAMES
from mocapsum_app.session import warm_up
from mocapsum_app.widgets import asking
from mocapsum_core.errors import Cancelled
from mocapsum_core.features import training
from mocapsum_core.util import cache
from support.driving import wait_until


@pytest.fixture
def release():
    """Set at the end in any case, so that no thread is left waiting."""
    event = threading.Event()
    yield event
    event.set()


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(warm_up, "PAUSE_MS", 30)


def test_libraries_load_only_while_nothing_else_goes_on(session, release):
    loaded = []
    session.jobs.start("Busy", lambda progress: release.wait(60), lambda _: None)
    warm_up.WarmUp(session, [partial(loaded.append, name) for name in ("first", "second")])
    QTest.qWait(150)
    assert loaded == []
    session.playback.set_looping(True)
    session.playback.play(0.1)
    release.set()
    wait_until(lambda: session.jobs.idle)
    QTest.qWait(150)
    assert loaded == []
    session.playback.pause()
    wait_until(lambda: loaded == ["first", "second"], 10)


def test_a_job_does_not_import_beside_the_warm_up(session, release):
    order = []

    def load():
        release.wait(60)
        order.append("library")

    warm_up.WarmUp(session, [load])
    wait_until(lambda: not session.jobs.idle, 10)
    session.jobs.start("Analysis", lambda progress: order.append("job"), lambda _: None)
    QTest.qWait(50)
    release.set()
    wait_until(lambda: session.jobs.idle, 10)
    assert order == ["library", "job"]


def test_the_other_lanes_are_there_to_work_on_while_the_encoder_trains(desk, release, monkeypatch):
    started = threading.Event()

    def train(*arguments, **keywords):
        started.set()
        release.wait(60)
        raise Cancelled

    cache.forget()
    monkeypatch.setattr(training, "train", train)
    desk.press("F5")
    wait_until(started.is_set, 60)
    assert desk.rows("Key frames") and desk.rows("Patterns")
    desk.playback.seek(123)
    desk.press("M")
    desk.wait_saved()
    assert desk.rows() == [123] and not desk.session.jobs.idle
    release.set()


def test_a_new_run_replaces_the_last_unless_that_was_renamed(desk, monkeypatch):
    def run():
        desk.window.groups.analysing.start([KEY_FRAMES])
        desk.settle()
        return [lane.name for lane in desk.session.project.lanes if lane.name.startswith("Key frames")]

    assert run() == run() == ["Key frames"]
    desk.session.selection.set_lane(desk.lane("Key frames"))
    desk.do("lock_lane")
    assert run() == run() == ["Key frames", "Key frames 2"]
    desk.session.selection.set_lane(desk.lane("Key frames 2"))
    monkeypatch.setattr(asking, "text", lambda *_: "Key frames 2024")
    desk.do("rename_lane")
    assert run() == ["Key frames", "Key frames 2024", "Key frames 2"]
