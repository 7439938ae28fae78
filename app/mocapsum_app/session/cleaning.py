"""The open take with its faults repaired, worked out in the background whenever the corrections change."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

import mocapsum_core as core
from mocapsum_app.session.jobs import Jobs
from mocapsum_app.session.notices import Notices
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress

if TYPE_CHECKING:
    from mocapsum_core.cleaning.pipeline import Cleaned

CLEAN_JOB = "clean"


class Cleaning(QObject):
    changed = Signal()

    def __init__(self, jobs: Jobs, notices: Notices, parent: QObject) -> None:
        super().__init__(parent)
        self.cleaned: Cleaned | None = None
        """None until the first run has finished."""
        self.motion: Array | None = None
        """(rows,): how much the dancers move."""
        self._corrections: Corrections | None = None
        self._jobs = jobs
        self._notices = notices

    def reset(self) -> None:
        self.cleaned = self.motion = self._corrections = None

    def update(self, recording: Recording, corrections: Corrections) -> None:
        if corrections == self._corrections:
            return
        self._corrections = corrections

        def work(progress: Progress) -> tuple["Cleaned", Array]:
            from mocapsum_core.features.kinematics import motion_curve

            cleaned = core.clean(recording, corrections, progress)
            return cleaned, motion_curve(recording, cleaned)

        def done(result: tuple["Cleaned", Array]) -> None:
            self.cleaned, self.motion = result
            self.changed.emit()

        self._jobs.start(
            self.tr("Checking the capture"),
            work,
            done,
            key=CLEAN_JOB,
            failed=lambda error: self._notices.said.emit(str(error)),
        )
