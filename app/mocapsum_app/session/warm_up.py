"""Imports the heavy libraries while the user does nothing, so that the first analysis need not.

They load on a job's thread, but share the interpreter with the window, so each import waits for a pause.
"""

# ruff: noqa: F401 (the imports are the point)

from collections.abc import Callable, Iterable

from PySide6.QtCore import QObject, QPoint, Qt, QTimer
from PySide6.QtGui import QCursor, QGuiApplication

from mocapsum_app.session.session import Session
from mocapsum_core.util.torch_library import load_torch_library

PAUSE_MS = 700


def _load_statistics() -> None:
    import hmmlearn.base
    import scipy.signal
    import sklearn.cluster
    import sklearn.decomposition
    import sklearn.manifold
    import sklearn.mixture


def _load_pandas() -> None:
    import pandas


def _load_torch() -> None:
    load_torch_library()
    import torch


def _load_torch_optimizers() -> None:
    """Making the first optimizer imports as much again as torch itself."""
    import torch

    torch.optim.AdamW([torch.zeros(1, requires_grad=True)])


LOADERS = (_load_statistics, _load_pandas, _load_torch, _load_torch_optimizers)


class WarmUp(QObject):
    def __init__(self, session: Session, loaders: Iterable[Callable[[], object]] = LOADERS) -> None:
        super().__init__(session)
        self._session = session
        self._waiting = list(loaders)
        self._pointer = QPoint()
        self._pause = QTimer(self, interval=PAUSE_MS)
        self._pause.timeout.connect(self._load_next)
        for activity in (session.project_changed, session.playback.moved, session.selection.changed):
            activity.connect(self._postpone)
        session.closing.connect(self._pause.stop)
        self._pause.start()

    def _postpone(self) -> None:
        if self._pause.isActive():
            self._pause.start()

    def _is_idle(self) -> bool:
        pointer_moved = QCursor.pos() != self._pointer
        self._pointer = QCursor.pos()
        dragging = QGuiApplication.mouseButtons() != Qt.MouseButton.NoButton
        return self._session.jobs.idle and not (pointer_moved or dragging or self._session.playback.playing)

    def _load_next(self) -> None:
        if not self._is_idle():
            return
        load = self._waiting.pop(0)
        if not self._waiting:
            self._pause.stop()
        self._session.jobs.start(
            self.tr("Getting ready"),
            lambda progress: load(),
            lambda _: None,
            # The analysis that needs a broken library will say so.
            failed=lambda error: None,
            for_take=False,
            quiet=True,
            # Two threads that import one package at once can each find it half made.
            exclusive=True,
        )
