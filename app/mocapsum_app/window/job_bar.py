"""Progress of the running job, with its cancel button."""

import time

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from mocapsum_app.session.jobs import Job, Jobs
from mocapsum_app.widgets.basic import configured, label, row, tool_button, tooltip

STANDSTILL_S = 1.5
"""A job whose progress stands still for this long says what it is doing, in place of its title."""
WIDEST_TITLE, WIDEST_STAGE = 220, 400


class JobBar(QWidget):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs = jobs
        self._state: tuple[Job, float, str] | None = None
        self._state_since = 0.0
        self.title = label(tone="muted", wrap=False)
        self.bar = configured(QProgressBar(), textVisible=False, accessibleName=self.tr("Progress"))
        self.bar.setFixedWidth(110)
        self.cancel = tool_button(self.tr("Cancel"), "✕")
        self.cancel.clicked.connect(self._cancel)
        self.setLayout(row(self.title, self.bar, self.cancel))
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._show)
        jobs.changed.connect(self._show)
        self.hide()

    def _shown_job(self) -> Job | None:
        return next((job for job in reversed(self._jobs.running) if not job.quiet), None)

    def _cancel(self) -> None:
        shown = self._shown_job()
        self._jobs.cancel_where(lambda job: job is shown)

    def _title_of(self, job: Job) -> str:
        state = job, job.share, job.stage
        if state != self._state:
            self._state = state
            self._state_since = time.monotonic()
        if job.stage and time.monotonic() - self._state_since >= STANDSTILL_S:
            return self.fontMetrics().elidedText(job.stage, Qt.TextElideMode.ElideRight, WIDEST_STAGE)
        return self.fontMetrics().elidedText(job.title, Qt.TextElideMode.ElideMiddle, WIDEST_TITLE)

    def _show(self) -> None:
        job = self._shown_job()
        self.setVisible(job is not None)
        if job is None:
            self._state = None
            self._timer.stop()
            return
        self.title.setText(f"{self._title_of(job)}  {job.share:.0%}")
        self.setToolTip(tooltip(job.stage))
        # A progress bar repaints the window on the spot, unless it is told to wait.
        self.bar.setUpdatesEnabled(False)
        self.bar.setValue(round(100 * job.share))
        self.bar.setUpdatesEnabled(True)
        self._timer.start()
