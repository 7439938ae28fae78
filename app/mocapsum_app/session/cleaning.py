"""The open take with its faults repaired, worked out in the background whenever the corrections change."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

import mocapsum_core as core
from mocapsum_app.session.jobs import Jobs
from mocapsum_app.session.notices import Notices
from mocapsum_core.project.settings import Corrections
from mocapsum_core.readers.video_silhouettes import is_decoded
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress

if TYPE_CHECKING:
    from mocapsum_core.cleaning.pipeline import Cleaned

CLEAN_JOB = "clean"
UNASKED_PIXELS = 2_000_000_000
"""A video with more than this, half a minute of HD, is looked through only when an analysis needs it."""


def _is_too_long_to_decode(recording: Recording) -> bool:
    video = recording.video
    if video is None or not recording.is_video_alone:
        return False
    return len(video) * video.width * video.height > UNASKED_PIXELS and not is_decoded(video)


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
        self._put_off: Recording | None = None
        jobs.changed.connect(self._catch_up)

    def reset(self) -> None:
        self.cleaned = self.motion = self._corrections = self._put_off = None

    def update(self, recording: Recording, corrections: Corrections) -> None:
        if corrections == self._corrections:
            return
        self._corrections = corrections
        self._put_off = recording if _is_too_long_to_decode(recording) else None
        if self._put_off is None:
            self.start(recording, corrections)

    def _catch_up(self) -> None:
        if self._put_off and self._corrections is not None and not _is_too_long_to_decode(self._put_off):
            self.start(self._put_off, self._corrections)

    def start(self, recording: Recording, corrections: Corrections) -> None:
        self._put_off = None

        def work(progress: Progress) -> tuple["Cleaned", Array]:
            from mocapsum_core.features.kinematics import motion_curve

            cleaned = core.clean(recording, corrections, progress)
            return cleaned, motion_curve(recording, cleaned)

        def done(result: tuple["Cleaned", Array]) -> None:
            self.cleaned, self.motion = result
            self.changed.emit()

        self._jobs.start(
            self.tr("Looking through the video")
            if recording.is_video_alone
            else self.tr("Checking the capture"),
            work,
            done,
            key=CLEAN_JOB,
            failed=lambda error: self._notices.said.emit(str(error)),
        )
