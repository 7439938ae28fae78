"""Collects garbage on the window's thread alone.

Left to itself, Python collects on whichever thread happens to allocate, and a Qt object that is freed
on a job's thread crashes the process.
"""

import gc
import sys
import threading

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication

INTERVAL_MS = 100
YOUNG_OBJECTS = 5000
ROUNDS_BETWEEN_FULL = 1000
LIBRARY_MODULES = 50
"""This many new modules mean that a large library has been imported."""


class Collector(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        gc.disable()
        self._rounds = 0
        self._frozen_modules = 0
        timer = QTimer(self, interval=INTERVAL_MS)
        timer.timeout.connect(self._collect)
        timer.start()

    def _collect(self) -> None:
        self._rounds += 1
        working = any(thread.name.startswith("job") for thread in threading.enumerate())
        dragging = QGuiApplication.mouseButtons() != Qt.MouseButton.NoButton
        if not working and len(sys.modules) >= self._frozen_modules + LIBRARY_MODULES:
            # Modules live to the end, and scanning them in every full collection would stall the window.
            self._frozen_modules = len(sys.modules)
            gc.freeze()
        elif self._rounds >= ROUNDS_BETWEEN_FULL and not (working or dragging):
            # A full collection takes the longest, so it waits until no job or drag is under way.
            self._rounds = 0
            gc.collect()
        elif gc.get_count()[0] > YOUNG_OBJECTS:
            gc.collect(0)
