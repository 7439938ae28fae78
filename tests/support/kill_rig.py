"""Kills an editing, saving session again and again; prints how many kills lost nothing.

A program of its own, since it forks: Qt is imported once here, and started only in each victim.
"""

import os
import random
import signal
import sys
import time
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QTimer

from mocapsum_app.session import autosave
from mocapsum_core.project.places import project_path
from mocapsum_core.project.store import ProjectFile
from mocapsum_core.takes import open_take
from support.projects import add_marks, rows_of


def edit_forever(path, reports):
    application, take = QCoreApplication([]), open_take(path)
    autosave.SAVE_DELAY_MS = 0
    saver, rows = autosave.Autosave(), [len(rows_of(take.project))]
    saver.watch(take)

    def edit():
        add_marks(take, rows[0])
        rows[0] += 1
        saver.touch()

    saver.state_changed.connect(lambda: saver.state == "saved" and os.write(reports, b"%d\n" % rows[0]))
    timer = QTimer(interval=4)
    timer.timeout.connect(edit)
    # Edits pause now and then, as a person's do, so that "saved" is shown even on a slow disk.
    timer.timeout.connect(lambda: rows[0] % 3 or timer.stop())
    saver.state_changed.connect(lambda: saver.state == "saved" and not timer.isActive() and timer.start(0))
    timer.start()
    application.exec()


def survives_a_kill(path, delay):
    reading, writing = os.pipe()
    if (victim := os.fork()) == 0:
        try:
            edit_forever(path, writing)
        finally:
            os._exit(1)
    os.close(writing)
    with os.fdopen(reading) as reports:
        first = reports.readline()
        time.sleep(delay)
        os.kill(victim, signal.SIGKILL)
        _, status = os.waitpid(victim, 0)
        shown_as_saved = int([first, *reports][-1])
    rows = rows_of(ProjectFile(project_path(path)).read())
    return os.WIFSIGNALED(status) and rows == list(range(len(rows))) and len(rows) >= shown_as_saved


if __name__ == "__main__":
    take, kills, chance = Path(sys.argv[1]), int(sys.argv[2]), random.Random(0)
    open_take(take)
    print(sum(survives_a_kill(take, chance.uniform(0, 0.04)) for _ in range(kills)))
