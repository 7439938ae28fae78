"""Using the real window as a person does: with keys and the mouse."""

import time
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from mocapsum_app.dialogs.tables import TablesDialog
from mocapsum_app.window.main_window import MainWindow
from mocapsum_core.project.edits import ChangeItems
from mocapsum_core.project.model import Mark

LEFT = Qt.MouseButton.LeftButton
NO_KEYS = Qt.KeyboardModifier.NoModifier


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        QApplication.processEvents()
        time.sleep(0.005)


def pictures_a_second(step, pictures=150):
    times = []
    for number in range(pictures):
        start = time.perf_counter()
        step(number)
        QApplication.processEvents()
        times.append(time.perf_counter() - start)
    return 1 / np.mean(times[10:])


class Stall(NamedTuple):
    """In milliseconds. A busy machine adds to the time by the clock, but hardly to the processor's."""

    by_the_clock: float
    on_the_processor: float
    """Of the window's own thread."""


def longest_stall(start, finished):
    """The longest time for which the event loop stood still."""
    loop, timer, beats = QEventLoop(), QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer), []

    def beat():
        beats.append((time.perf_counter(), time.thread_time()))

    timer.timeout.connect(lambda: beat() or (finished() and loop.quit()))
    beat()
    start()
    timer.start()
    loop.exec()
    timer.stop()
    return Stall(*1000 * np.diff(beats, axis=0).max(axis=0))


class Driver:
    def __init__(self, size=(1366, 768)):
        self.window = MainWindow()
        self.session, self.playback = self.window.session, self.window.session.playback
        self.presses = 0
        self.window.resize(*size)
        self.window.show()
        self.activate()

    def activate(self):
        self.window.activateWindow()
        # `qWaitForWindowActive` takes a window and its dialogs for one.
        wait_until(lambda: QApplication.activeWindow() is self.window, 10)

    def report(self):
        """The dialog of tables that is open, once it has taken the keys; or None."""
        shown = [each for each in self.window.findChildren(TablesDialog) if each.isVisible()]
        if not shown:
            return None
        wait_until(lambda: QApplication.activeWindow() is shown[-1], 10)
        return shown[-1]

    def open(self, *paths):
        self.window.receive(paths)
        self.settle()
        return self

    def settle(self):
        QTest.qWait(40)
        wait_until(lambda: self.session.jobs.idle)
        QTest.qWait(40)

    def wait_saved(self):
        wait_until(lambda: self.session.autosave.state == "saved")

    def press(self, *keys):
        """In the main window, as after a click on it if a report has the keys."""
        active = QApplication.activeWindow()
        if active is None or isinstance(active, TablesDialog):
            self.activate()
        self.press_in(self.window, *keys)

    def press_in(self, window, *keys):
        for key in keys:
            combination = QKeySequence(key)[0]
            QTest.keyClick(window.windowHandle(), combination.key(), combination.keyboardModifiers())
            self.presses += 1

    def do(self, action_id):
        self.window.commands[action_id].trigger()

    def lane(self, name):
        return self.session.project.lane_named(name)

    def rows(self, name="My marks"):
        return [item.start for item in self.lane(name).standing()]

    @property
    def timeline(self):
        return self.window.workspace.timeline.view

    @property
    def messages(self):
        notices = self.window.notices
        shown = (notices.saving, notices.error, notices.warning)
        return " ".join(notice.text.text() for notice in shown if not notice.isHidden())

    def point(self, lane, position):
        """Where a position, in rows, lies in a lane; without a lane, on the ruler."""
        bands = [band for band in self.timeline.bands if lane and band.lane is lane]
        return QPoint(round(self.timeline.axis.x_of(position)), round(bands[0].top + 13) if lane else 10)

    def click(self, lane, position, keys=NO_KEYS):
        QTest.mouseClick(self.timeline.viewport(), LEFT, keys, self.point(lane, position))

    def drag(self, lane, *positions, keys=NO_KEYS, release=True):
        viewport, points = self.timeline.viewport(), [self.point(lane, position) for position in positions]
        QTest.mousePress(viewport, LEFT, keys, points[0])
        for point in points[1:]:
            QTest.mouseMove(viewport, point)
        if release:
            QTest.mouseRelease(viewport, LEFT, keys, points[-1])

    def mark_evenly(self, count):
        """Fill the user's own lane, and make it the current one."""
        lane = self.session.own_lane("marks")
        rows = np.linspace(0, len(self.session.recording) - 1, count).astype(int).tolist()
        added = [Mark(row, label=f"L{number % 6}") for number, row in enumerate(rows)]
        self.session.edit(ChangeItems(lane.id, added=added), "")
        self.session.selection.set_lane(lane)
        self.wait_saved()

    def scrubbing_rate(self):
        """Pictures a second while the playhead is dragged across the whole take."""
        viewport, length = self.timeline.viewport(), len(self.session.recording)
        QTest.mousePress(viewport, LEFT, pos=self.point(None, 0))
        rate = pictures_a_second(
            lambda n: QTest.mouseMove(viewport, self.point(None, (n + 1) * length / 160))
        )
        QTest.mouseRelease(viewport, LEFT)
        return rate

    def close(self):
        self.window.close()
        self.window.deleteLater()


@contextmanager
def answering(kind, fill_in=lambda dialog: None):
    """Within the block, the modal dialog of this class is filled in and accepted as it opens."""
    answered = []

    def answer():
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, kind) and dialog not in answered:
            answered.append(dialog)
            try:
                fill_in(dialog)
            finally:
                dialog.accept()

    timer = QTimer(interval=10)
    timer.timeout.connect(answer)
    timer.start()
    try:
        yield
    finally:
        timer.stop()
    assert answered, f"no {kind.__name__} was opened"
