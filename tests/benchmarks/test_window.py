"""The real window at 1440 x 900, beside a bare pyqtgraph window and beside itself on a short take."""

import gc
import os
import subprocess
import sys
import time
from functools import partial
from itertools import count

import numpy as np
import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QSlider

from mocapsum_app.application import create_application
from mocapsum_app.commands.analysing import Analysis
from mocapsum_app.dialogs.export import ExportDialog
from mocapsum_app.dialogs.tables import TablesDialog
from mocapsum_app.session.warm_up import LOADERS
from mocapsum_app.views.panels.distance_slider import KeyFrameSliders
from mocapsum_app.widgets import asking
from mocapsum_core.exchange.formats import FORMATS
from mocapsum_core.util.table import Table
from support.driving import LEFT, Driver, longest_stall, pictures_a_second
from support.long_takes import MARK_SPACING
from support.measuring import best_seconds, report

SIZE = (1440, 900)
SHORT, HOUR = 5000, 432_000
REST_S = 0.25
"""Longer than any panel waits before it starts a job."""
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
    desk.mark_evenly(marks)
    return desk


def gestures(desk):
    view, lane, length = desk.timeline, desk.session.selection.lane, len(desk.session.recording)
    viewport, rates = view.viewport(), {"scrub": desk.scrubbing_rate()}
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


def watch(desk, what, *steps):
    """Report the longest stall in any of the steps, and give the seconds until their jobs had ended."""
    jobs, began = desk.session.jobs, time.perf_counter()
    last_busy = began

    def has_come_to_rest():
        nonlocal last_busy
        if not jobs.idle:
            last_busy = time.perf_counter()
        return time.perf_counter() - last_busy > REST_S

    stalls = []
    for step in steps:
        last_busy = time.perf_counter()
        stalls.append(longest_stall(step, has_come_to_rest))
    by_the_clock, on_the_processor = np.max(stalls, axis=0)
    report(
        f"Longest stall: {what}, {len(desk.session.recording):,} frames",
        by_the_clock,
        "ms",
        baseline=on_the_processor,
        baseline_name="its thread's processor time",
        target="50 ms",
    )
    assert not desk.window.notices.error.isVisible(), desk.messages
    return last_busy - began


def watch_analyse(desk):
    arrivals, began = [], time.perf_counter()
    desk.session.project_changed.connect(lambda: arrivals.append(time.perf_counter() - began))
    seconds = watch(desk, "Analyse, with the arrival of each lane", lambda: desk.press("F5"))
    size = f"{len(desk.session.recording):,} frames"
    report(f"Window: Analyse, the first lane, {size}", arrivals[0], target="5 s")
    report(f"Window: Analyse, all its lanes, {size}", seconds, target="30 s")


def watch_measuring(desk):
    measures, dock = desk.window.groups.measuring.measures, desk.window.workspace.measures
    watch(
        desk,
        "Ctrl+M, curves and the panel's pages",
        lambda: desk.press("Ctrl+M"),
        lambda: measures.add(measures.catalog.chosen(["left_knee_angle", "step_length"])),
        lambda: dock.widget().content.setCurrentIndex(1),
        lambda: dock.widget().content.setCurrentIndex(2),
        dock.close,
    )


def watch_saving(desk):
    scores = Table("Scores", ["Take", "F1"], [[f"Take {number}", 0.5] for number in range(100)])
    dialog = TablesDialog(
        desk.window, desk.session.jobs, "Scores", [scores], inputs=desk.session.recording.sources
    )
    savers = (dialog.save_csv, dialog.save_workbook, dialog.save_page, dialog.save_latex)
    watch(desk, "saving tables", lambda: desk.do("save_measures"), *(each.click for each in savers))
    dialog.deleteLater()


def watch_previews(desk):
    def open_dialog():
        ExportDialog(desk.window, desk.session).open()

    def choose(name):
        desk.window.findChild(ExportDialog).formats.choose(name)

    watch(desk, "the preview of every export", open_dialog, *(partial(choose, name) for name in FORMATS))
    desk.window.findChild(ExportDialog).reject()


def watch_distance(desk):
    sliders = desk.window.findChild(KeyFrameSliders)

    def choose_and_loosen():
        sliders.by_distance.click()
        sliders.distance.slider.triggerAction(QSlider.SliderAction.SliderPageStepAdd)

    watch(desk, "the distance slider", choose_and_loosen)
    assert sliders.distance.outcome.text()


@pytest.mark.parametrize("frames", [SHORT, HOUR])
def test_stalls(application, two_takes, monkeypatch, frames):
    """Nothing is warmed up, so the first take also meets every late import."""
    ours = two_takes(frames)
    monkeypatch.setattr(asking, "file_to_save", lambda parent, title, suggestion, kinds: suggestion)
    desk = Driver(SIZE)
    desk.settle()
    seconds = watch(desk, "opening and cleaning", lambda: desk.window.receive([ours]))
    report(f"Window: open and clean, {frames:,} frames", seconds)
    watch_analyse(desk)
    desk.mark_evenly(frames // MARK_SPACING)
    watch_measuring(desk)
    watch_saving(desk)
    watch_previews(desk)
    watch_distance(desk)
    watch(desk, "aligning", lambda: desk.do("align_take"))
    watch(desk, "a full collection of garbage", gc.collect)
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
    desk = Driver(SIZE).open(long_take(frames))
    session, size = desk.session, f"{frames:,} frames"
    desk.playback.set_looping(True)
    desk.playback.play()
    began = time.monotonic()
    seconds = watch(desk, "Analyse during playback", lambda: desk.press("F5"))
    report(f"Window: Analyse during playback, {size}", seconds)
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
