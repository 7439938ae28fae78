"""The open take's bodies in motion and the stretches without dancing, worked out after each cleaning."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from mocapsum_app.session.jobs import Jobs
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.util.progress import Progress

if TYPE_CHECKING:
    from mocapsum_core.features.motion import Motion

Waits = list[tuple[int, int]]


class Dancing(QObject):
    changed = Signal()

    def __init__(self, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self.motion: Motion | None = None
        """None until the first run has finished."""
        self.waits: Waits = []
        """The rows (stop excluded) of the standing about before and after the dance."""
        self._jobs = jobs

    def reset(self) -> None:
        self.motion = None
        self.waits = []

    def update(self, recording: Recording, corrections: Corrections) -> None:
        def work(progress: Progress) -> tuple["Motion", Waits]:
            from mocapsum_core.cleaning.pipeline import analysed_rows
            from mocapsum_core.features.activity import dancing_range
            from mocapsum_core.features.motion import describe_motion

            motion = describe_motion(recording, corrections, progress)
            first, last = analysed_rows(recording, corrections)
            begins, ends = dancing_range(motion)
            return motion, [(start, stop) for start, stop in ((first, begins), (ends, last)) if start < stop]

        self._jobs.start(
            self.tr("Finding where the dance begins"),
            work,
            self._show,
            key="dancing",
            # Nobody asked for this. An analysis of the same range will say what is wrong with it.
            failed=lambda error: self._show((None, [])),
            quiet=True,
        )

    def _show(self, found: tuple["Motion | None", Waits]) -> None:
        self.motion, self.waits = found
        self.changed.emit()
