"""Long work on background threads, with its result handed back on the window's thread."""

import logging
import threading
import traceback
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication

from mocapsum_core.errors import Cancelled, MocapError
from mocapsum_core.util.progress import Progress

Result = TypeVar("Result")
RETRY_MS = 50
REPAINT_MS = 5
LONGEST_HEAD_START_S = 0.1
log = logging.getLogger(__name__)


@dataclass(eq=False)
class Job:
    title: str
    key: Hashable
    for_take: bool
    quiet: bool
    exclusive: bool
    for_dialog: bool
    on_done: Callable[[Any], object]
    on_error: Callable[[MocapError], object]
    on_cancel: Callable[[], object]
    share: float = 0.0
    stage: str = ""
    cancelled: bool = False
    thread: threading.Thread = field(init=False)

    def report(self, share: float, stage: str) -> None:
        if self.cancelled:
            raise Cancelled
        self.share = share
        self.stage = stage


def _raise(error: MocapError) -> None:
    raise error


class Jobs(QObject):
    changed = Signal()
    failed = Signal(str)
    _ended = Signal(object, object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._jobs: list[Job] = []
        self._result_is_shown = threading.Event()
        self._result_is_shown.set()
        self._ended.connect(self._finish, Qt.ConnectionType.QueuedConnection)

    def start(
        self,
        title: str,
        work: Callable[[Progress], Result],
        done: Callable[[Result], object],
        *,
        key: Hashable = None,
        failed: Callable[[MocapError], object] = _raise,
        cancelled: Callable[[], object] = lambda: None,
        for_take: bool = True,
        quiet: bool = False,
        exclusive: bool = False,
        for_dialog: bool = False,
    ) -> Job:
        """Run `work` on a thread, then `done` with its result here, or else `failed` or `cancelled`.

        A `MocapError` that any of the three raises is shown. A result waits while a modal dialog is open,
        unless it is `for_dialog`. A job cancels an earlier one with the same `key`. One that is `for_take` is
        cancelled when another take opens. A `quiet` one shows no progress bar. Later jobs wait for an
        `exclusive` one.

        `work` must not touch widgets or the live project: give it `project.snapshot()`.
        """
        if key is not None:
            self.cancel(key)
        ahead = [each for each in self._jobs if each.exclusive]
        job = Job(title, key, for_take, quiet, exclusive, for_dialog, done, failed, cancelled)
        job.thread = threading.Thread(target=self._run, args=(job, work, ahead), name=f"job: {title}")
        self._jobs.append(job)
        job.thread.start()
        self.changed.emit()
        return job

    @property
    def running(self) -> list[Job]:
        return [job for job in self._jobs if not job.cancelled]

    @property
    def idle(self) -> bool:
        return not self._jobs

    def is_running(self, key: Hashable) -> bool:
        return any(job.key == key for job in self.running)

    def cancel(self, key: Hashable) -> None:
        self.cancel_where(lambda job: job.key == key)

    def cancel_where(self, chosen: Callable[[Job], bool]) -> None:
        for job in filter(chosen, self._jobs):
            job.cancelled = True
        self.changed.emit()

    def shut_down(self) -> None:
        self.cancel_where(lambda job: True)
        for job in self._jobs:
            job.thread.join()

    def _run(self, job: Job, work: Callable[[Progress], object], ahead: list[Job]) -> None:
        for earlier in ahead:
            earlier.thread.join()
        # A result often starts the next job, which would take the interpreter from the window that shows it.
        self._result_is_shown.wait(LONGEST_HEAD_START_S)
        result = failure = None
        try:
            result = work(job.report)
        except Cancelled:
            job.cancelled = True
        except MocapError as error:
            failure = error
        except MemoryError:
            failure = MocapError(self.tr("There is not enough memory for “{0}”.").format(job.title))
        except Exception as error:
            log.exception("%s failed", job.title)
            text = self.tr("“{0}” failed unexpectedly ({1}). Your marks are safe; the log has the details.")
            failure = MocapError(text.format(job.title, repr(error)))
        self._ended.emit(job, result, failure)

    def _finish(self, job: Job, result: object, failure: MocapError | None) -> None:
        if QGuiApplication.modalWindow() is not None and not (job.cancelled or job.for_dialog):
            # The answer to a question must meet the take and the lanes that it was asked about.
            QTimer.singleShot(RETRY_MS, self, lambda: self._finish(job, result, failure))
            return
        job.thread.join()
        self._jobs.remove(job)
        self._result_is_shown.clear()
        try:
            if job.cancelled:
                job.on_cancel()
            elif failure is None:
                job.on_done(result)
            else:
                job.on_error(failure)
        except MocapError as error:
            self.failed.emit(str(error))
        finally:
            if failure is not None:
                # Its frames hold the job's arrays in a cycle, which the collector may freeze for good.
                traceback.clear_frames(failure.__traceback__)
                failure.__traceback__ = None
            self.changed.emit()
            QTimer.singleShot(REPAINT_MS, self, self._result_is_shown.set)
