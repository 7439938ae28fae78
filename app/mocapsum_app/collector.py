"""Collects garbage on the window's thread alone.

Left to itself, Python collects on whichever thread happens to allocate, and a Qt object that is freed
on a job's thread crashes the process.
"""

import gc
import threading

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication

INTERVAL_MS = 250
YOUNG_OBJECTS = 5000
ROUNDS_BETWEEN_FULL = 400


class Collector(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        gc.disable()
        self._rounds = 0
        timer = QTimer(self, interval=INTERVAL_MS)
        timer.timeout.connect(self._collect)
        timer.start()

    def _collect(self) -> None:
        self._rounds += 1
        # A full collection can take a tenth of a second, so it waits until no job or drag is under way.
        working = any(thread.name.startswith("job") for thread in threading.enumerate())
        dragging = QGuiApplication.mouseButtons() != Qt.MouseButton.NoButton
        if self._rounds >= ROUNDS_BETWEEN_FULL and not (working or dragging):
            self._rounds = 0
            gc.collect()
        elif gc.get_count()[0] > YOUNG_OBJECTS:
            gc.collect(0)
