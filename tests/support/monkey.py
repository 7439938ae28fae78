"""A user with no plan: random actions, keys and drags at the real window, and random answers."""

import random
from itertools import pairwise

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QSlider

from mocapsum_app.commands.analysing import Analysis
from mocapsum_app.widgets import asking
from mocapsum_core.project.model import item_order
from support.driving import LEFT, NO_KEYS

LEAVING = {"quit", "show_log", "open_demo"}
SLOW = {"analyse", "compare_methods", "learn_patterns", "save_model", "apply_elsewhere", "light_theme"}
COMMON = (
    "M", "1", "2", "Shift+Right", "Shift+Left", "Alt+Right", "Alt+Left", "Up", "Down", "Del", "Ctrl+Z",
    "Ctrl+Y", "Ctrl+Right", "I", "O", "Shift+M", "S", "G", "C", "R", "A", "X", "Ctrl+A", "Esc",
)  # fmt: skip
TEXTS = ("", "A", "IP", "My marks", "χορός <b>&", "12", "0:01.5", None)


class Monkey:
    def __init__(self, desk, seed, takes, monkeypatch, slow):
        self.desk, self.random, self.done = desk, random.Random(seed), []
        self._actions = sorted(desk.window.commands.table.keys() - LEAVING - (set() if slow else SLOW))
        self._held = False
        choice, folder = self.random.choice, takes[0].parent
        answers = {
            "text": lambda *_: choice(TEXTS),
            "pick": lambda *asked: choice([None, *range(len(asked[3]))]),
            "choose": lambda *asked: choice([None, *range(len(asked[3]))]),
            "files_to_open": lambda *_: choice([[], [choice(takes)], [choice(sorted(folder.iterdir()))]]),
            "file_to_open": lambda *_: choice([None, *sorted(folder.iterdir())]),
            "file_to_save": lambda *asked: choice([None, folder / f"saved {choice('ab')}{asked[2].suffix}"]),
            "folder": lambda *_: None,
            "colour": lambda *_: choice([None, "#336699"]),
        }
        for name, answer in answers.items():
            monkeypatch.setattr(asking, name, answer)
        monkeypatch.setattr(QDialog, "exec", self._answer)

    def step(self):
        moves = (self._act, self._press, self._mouse, self._run, self._slide)
        self.done.append(self.random.choices(moves, (30, 30, 35, 2, 3))[0]())
        QApplication.processEvents()

    def let_go(self):
        QTest.mouseRelease(self.desk.timeline.viewport(), LEFT, NO_KEYS, self._point())
        self._held = False

    def check(self):
        session = self.desk.session
        lanes = session.project.lanes
        assert len({lane.id for lane in lanes}) == len(lanes)
        for lane in lanes:
            assert lane.items == sorted(lane.items, key=item_order)
            assert len({item.id for item in lane.items}) == len(lane.items)
            assert all(segment.start < segment.stop for segment in lane.segments)
            assert all(left.stop <= right.start for left, right in pairwise(lane.segments))
        assert session.selection.lane in (session.shown_lanes() or [None])
        assert all(item in session.selection.lane.items for item in session.selection.items)

    def _answer(self, dialog=None):
        return self.random.randrange(2)

    def _act(self):
        self.desk.do(action := self.random.choice(self._actions))
        return action

    def _press(self):
        self.desk.press(key := self.random.choice(COMMON))
        return key

    def _point(self):
        timeline, pick = self.desk.timeline, self.random
        band = pick.choice(timeline.bands)
        x = pick.randrange(1, timeline.width())
        if band.lane and band.lane.items and pick.random() < 0.6:
            item = pick.choice(band.lane.items)
            x = timeline.axis.x_of(pick.choice([item.start, item.stop, (item.start + item.stop) / 2]))
        return QPoint(min(max(round(x), 1), timeline.width()), round(band.middle))

    def _mouse(self):
        """The button stays down between steps, so that keys and results arrive in mid-drag."""
        viewport, point, luck = self.desk.timeline.viewport(), self._point(), self.random.random()
        keys = Qt.KeyboardModifier.ShiftModifier if luck > 0.85 else NO_KEYS
        if self._held:
            QTest.mouseMove(viewport, point)
            if luck < 0.5:
                self.let_go()
        elif luck < 0.15:
            QTest.mouseDClick(viewport, LEFT, keys, point)
            self.let_go()
        else:
            QTest.mousePress(viewport, LEFT, keys, point)
            self._held = True
        return "mouse", point.toTuple(), self._held

    def _run(self):
        run = self.random.choice(
            [Analysis("marks", "uniform"), Analysis("marks", "auto"), Analysis("segments", "auto")]
        )
        self.desk.session.attempt(lambda: self.desk.window.groups.analysing.start([run]))
        return run

    def _slide(self):
        tabs = self.desk.window.workspace.tabs
        tabs.setCurrentIndex(self.random.randrange(tabs.count()))
        for slider in tabs.currentWidget().findChildren(QSlider):
            if slider.isEnabled():
                slider.setValue(self.random.randint(slider.minimum(), slider.maximum()))
        return "slide", tabs.currentIndex()
