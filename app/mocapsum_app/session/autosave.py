"""Saves every edit on a background thread, and notices what other writers save."""

import logging
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Literal

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from mocapsum_core.errors import MocapError
from mocapsum_core.project.merge import merge_edits
from mocapsum_core.project.model import Project
from mocapsum_core.project.store import SaveFailed
from mocapsum_core.takes import OpenTake

SAVE_DELAY_MS = 400
WATCH_MS = 2000
State = Literal["untouched", "saving", "saved", "failed"]
log = logging.getLogger(__name__)


class Autosave(QObject):
    state_changed = Signal()
    joined = Signal()
    """`take.project` was replaced by one that holds another writer's changes too."""
    _written = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.state: State = "untouched"
        """`saved` only while every edit so far is on disk."""
        self.failure: MocapError | None = None
        self._take: OpenTake | None = None
        self._dirty = False
        self._writing: tuple[Future[Project | None], Project] | None = None
        self._writer = ThreadPoolExecutor(1, "autosave")
        self._soon = QTimer(self, interval=SAVE_DELAY_MS, singleShot=True)
        self._watch = QTimer(self, interval=WATCH_MS)
        self._soon.timeout.connect(self._begin)
        self._watch.timeout.connect(self._begin)
        self._written.connect(self._collect_if_ready, Qt.ConnectionType.QueuedConnection)

    @property
    def at_risk(self) -> bool:
        """Whether closing now would lose work."""
        return self._dirty and not (isinstance(self.failure, SaveFailed) and self.failure.held)

    def watch(self, take: OpenTake) -> None:
        self._collect()
        self._take = take
        self._dirty = False
        self.failure = None
        self._set_state("saved" if take.file.path.exists() else "untouched")
        self._watch.start()
        if take.file.has_recovered_work:
            self.touch()

    def touch(self) -> None:
        self._dirty = True
        if self.state != "failed":
            self._set_state("saving")
        # Not restarted, so that a long drag cannot put the save off.
        if not self._soon.isActive():
            self._soon.start()

    def flush(self) -> None:
        """Save now, and wait for it."""
        self._collect()
        if self._take:
            self._begin()
            self._collect()

    def move_to(self, path: Path) -> None:
        """Keep the project in another place from now on."""
        self._collect()
        if self._take:
            self._take.file = self._take.file.move_to(path, self._take.project)
            self._dirty = False
            self.failure = None
            self._set_state("saved")

    def shut_down(self) -> None:
        self._soon.stop()
        self._watch.stop()
        self._collect()
        self._take = None
        self._writer.shutdown()

    def _begin(self) -> None:
        if self._take is None or self._writing:
            return
        snapshot = self._take.project.snapshot()
        file = self._take.file
        future = self._writer.submit(file.save if self._dirty else file.refresh, snapshot)
        self._writing = (future, snapshot)
        self._dirty = False
        future.add_done_callback(lambda _: self._written.emit())

    def _collect_if_ready(self) -> None:
        if self._writing and self._writing[0].done():
            self._collect()

    def _collect(self) -> None:
        if self._writing is None or self._take is None:
            return
        future, snapshot = self._writing
        self._writing = None
        try:
            joined = future.result()
        except Exception as error:
            if isinstance(error, MocapError):
                self.failure = error
            else:
                log.exception("Saving failed")
                self.failure = MocapError(repr(error))
            self._dirty = True
            self._set_state("failed")
            return
        self.failure = None
        if joined is not None:
            if self._dirty:
                joined = merge_edits(snapshot, self._take.project, joined)
            self._take.project = joined
            self.joined.emit()
        if self._dirty:
            self._soon.start()
            self._set_state("saving")
        elif self.state != "untouched" or joined is not None:
            self._set_state("saved")

    def _set_state(self, state: State) -> None:
        if state != self.state:
            self.state = state
            self.state_changed.emit()
