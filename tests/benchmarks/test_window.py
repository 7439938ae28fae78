"""The real window at 1440 x 900, beside a bare pyqtgraph window and beside itself on a short take."""

import os
import subprocess
import sys
import time
from itertools import count

import numpy as np
import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from mocapsum_app.application import create_application
from mocapsum_app.commands.analysing import Analysis
from mocapsum_app.session.warm_up import LOADERS
from mocapsum_core.project.edits import ChangeItems
from mocapsum_core.project.model import Mark
from support.driving import LEFT, Driver, longest_stall, pictures_a_second
from support.measuring import best_seconds, report

SIZE = (1440, 900)
SHORT, HOUR = 5000, 432_000
FIRST_WINDOW = """
import os
from PySide6.QtWidgets import QApplication
QApplication.exec = lambda self: os._exit(0)
from mocapsum_app.cli.main import main
main()
"""
BARE_WINDOW = """
import os, PySide6, pyqtgraph
application = pyqtgraph.mkQApp()
window = pyqtgraph.plot([1, 2])
application.processEvents()
os._exit(0)
"""


@pytest.fixture(scope="module")
def application():
    return QApplication.instance() or create_application()


def marked(path, marks):
    desk = Driver(SIZE).open(path)
    rows = np.linspace(0, len(desk.session.recording) - 1, marks).astype(int).tolist()
    added = [Mark(row, label=f"L{number % 6}") for number, row in enumerate(rows)]
    desk.session.edit(ChangeItems(desk.session.selection.lane.id, added=added), "")
    desk.wait_saved()
    return desk


def gestures(desk):
    view, lane, length = desk.timeline, desk.session.selection.lane, len(desk.session.recording)
    viewport, rates = view.viewport(), {}
    QTest.mousePress(viewport, LEFT, pos=desk.point(None, 0))
    rates["scrub"] = pictures_a_second(
        lambda n: QTest.mouseMove(viewport, desk.point(None, (n + 1) * length / 160))
    )
    QTest.mouseRelease(viewport, LEFT)
    rates["zoom"] = pictures_a_second(lambda n: view.zoom(1.05 if n < 75 else 1 / 1.05, length / 2))
    view.show_all()
    grabbed = lane.marks[len(lane.marks) // 2].index
    QTest.mousePress(viewport, LEFT, pos=desk.point(lane, grabbed))
    rates["drag"] = pictures_a_second(
        lambda n: QTest.mouseMove(viewport, desk.point(lane, grabbed + (n + 5) * length / 600))
    )
    QTest.mouseRelease(viewport, LEFT)
    rates["undo"] = pictures_a_second(lambda n: desk.press("Ctrl+Y" if n % 2 else "Ctrl+Z"))
    return rates


def bare_rate():
    import pyqtgraph.opengl as gl

    view, points = gl.GLViewWidget(), np.random.default_rng(0).normal(size=(200, 80, 3))
    view.addItem(line := gl.GLLinePlotItem(pos=points[0], mode="lines"))
    view.resize(*SIZE)
    view.show()
    QTest.qWaitForWindowExposed(view)
    rate = pictures_a_second(lambda n: line.setData(pos=points[n]) or view.repaint())
    view.close()
    return rate


def test_first_window():
    def seconds(code):
        return best_seconds(lambda: subprocess.run([sys.executable, "-c", code], check=True, env=os.environ))[
            0
        ]

    report(
        "First window",
        seconds(FIRST_WINDOW),
        baseline=seconds(BARE_WINDOW),
        baseline_name="bare pyqtgraph",
        target="1.5 s",
    )


def test_gestures(application, long_take):
    rates = {}
    for frames, marks in ((SHORT, 230), (HOUR, 20_000)):
        desk = marked(long_take(frames), marks)
        rates[frames] = gestures(desk)
        desk.close()
        desk.session.take.file.path.unlink()
    report(
        "Scrub two dancers",
        rates[SHORT]["scrub"],
        "pictures/s",
        baseline=bare_rate(),
        baseline_name="bare pyqtgraph",
        target="50",
    )
    for name, rate in rates[HOUR].items():
        what = f"{name.capitalize()}, an hour with 20,000 marks"
        report(
            what,
            rate,
            "pictures/s",
            baseline=rates[SHORT][name],
            baseline_name="short take",
            target="50; within 20%",
        )


def test_curves(application, long_take):
    desk = Driver(SIZE).open(long_take(HOUR))
    measures = desk.window.groups.measuring.measures
    view, length = desk.timeline, len(desk.session.recording)

    def scrub():
        QTest.mousePress(view.viewport(), LEFT, pos=desk.point(None, 0))
        rate = pictures_a_second(
            lambda n: QTest.mouseMove(view.viewport(), desk.point(None, (n + 1) * length / 160))
        )
        QTest.mouseRelease(view.viewport(), LEFT)
        return rate

    plain = scrub()
    stall = longest_stall(
        lambda: measures.add(measures.catalog.chosen(["left_knee_angle", "step_length"])),
        lambda: desk.session.jobs.idle,
    )
    desk.settle()
    what = "an hour with four curves"
    report(f"Scrub {what}", scrub(), "pictures/s", baseline=plain, baseline_name="no curves", target="100")
    zoom = pictures_a_second(lambda n: view.zoom(1.05 if n < 75 else 1 / 1.05, length / 2))
    report(f"Zoom {what}", zoom, "pictures/s", target="50")
    report(f"Longest stall while measuring {what}", stall, "ms")
    desk.close()


def test_analyse_three_minutes(application, long_take):
    """Up to the patterns, which come last but for the auto-encoder, with the libraries warmed up."""
    for load in LOADERS:
        load()
    desk = Driver(SIZE).open(long_take(3 * 60 * 120))
    session = desk.session
    began = time.perf_counter()
    longest_stall(lambda: desk.press("F5"), lambda: any(lane.substates for lane in session.project.lanes))
    seconds = time.perf_counter() - began
    desk.do("cancel_jobs")
    desk.settle()
    report("Window: Analyse three minutes of a couple, the auto-encoder aside", seconds, target="5 s")
    desk.close()
    session.take.file.path.unlink()


@pytest.mark.parametrize("frames", [SHORT, 50_000, HOUR])
def test_jobs(application, long_take, frames):
    import torch  # noqa: F401 (its one import is the stated exception)

    desk = Driver(SIZE)
    session, size = desk.session, f"{frames:,} frames"

    def watch(what, start):
        began = time.perf_counter()
        stall = longest_stall(start, lambda: session.jobs.idle)
        report(f"Window: {what}, {size}", time.perf_counter() - began)
        report("Window: longest stall in that", stall, "ms", target="100 ms")

    path = long_take(frames)
    watch("open and clean", lambda: desk.window.receive([path]))
    desk.playback.set_looping(True)
    desk.playback.play()
    began = time.monotonic()
    watch("Analyse during playback", lambda: desk.press("F5"))
    desk.playback.tick()
    elapsed = time.monotonic() - began
    drift = abs(desk.playback.clock.time_at(desk.playback.index) - elapsed % desk.playback.clock.duration)
    report("Window: playback against the wall clock in that", 100 * drift / elapsed, "%", target="1%")
    desk.playback.pause()
    session.selection.set_lane(desk.lane("Key frames"))
    desk.settle()
    slider, steps = desk.window.workspace.analyse.content.key_frames.slider, count(1)
    middle = slider.value()
    rate = pictures_a_second(lambda n: slider.setValue(middle + next(steps)), 30)
    report(f"Window: live count, {size}", 1000 / rate, "ms", target="50 ms")
    for run in (
        Analysis("marks", "auto", {"seed": 1, "part": "legs"}),
        Analysis("marks", "hsmrs", {"seed": 1}),
        Analysis("segments", "auto"),
    ):
        waits = []
        for share in (0.3, 0.5, 0.8):
            desk.window.groups.analysing.start([run])
            longest_stall(
                lambda: None, lambda share=share: all(job.share >= share for job in session.jobs.running)
            )
            desk.do("cancel_jobs")
            waits.append(best_seconds(lambda: longest_stall(lambda: None, lambda: session.jobs.idle), 1)[0])
        report(f"Window: cancel {run.title}, {size}", max(waits), target="0.5 s")
    desk.close()
    session.take.file.path.unlink()
