"""Key poses to a distance, found again in the background as the slider moves."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Signal

from mocapsum_app.commands.analysing import Analysing, Analysis
from mocapsum_core.project.model import Lane
from mocapsum_core.util.progress import Progress


@dataclass(frozen=True)
class _Wish:
    analysis: Analysis
    gesture: object


class Reducing(QObject):
    changed = Signal()
    """A search has begun or ended."""

    def __init__(self, analysing: Analysing, parent: QObject) -> None:
        super().__init__(parent)
        self._analysing = analysing
        self._session = analysing.session
        self._running: _Wish | None = None
        self._latest: _Wish | None = None

    @property
    def lane(self) -> Lane | None:
        return self._analysing.adjustable("marks", by_distance=True)

    @property
    def settings(self) -> Mapping[str, Any]:
        """Those that were last asked for while a search runs, and otherwise the lane's."""
        if self._latest:
            return self._latest.analysis.settings
        lane = self.lane
        return lane.provenance.parameters if lane and lane.provenance else {}

    def ask(self, within: float, keep_marks: bool, gesture: object, patiently: bool = False) -> None:
        """Find the lane's keys anew, for its own dancer, body part and range.

        `patiently` lets a running search land first. Without that, a steady drag would never show a result.
        """
        settings = {name: self.settings.get(name) for name in ("dancer", "part", "start", "stop")}
        settings = {name: value for name, value in settings.items() if value is not None}
        settings |= {"within": within, "keep": self._analysing.own_marks() if keep_marks else []}
        self._latest = _Wish(Analysis("marks", "auto", settings), gesture)
        if not (patiently and self._running):
            self._start(self._latest)

    def hurry(self) -> None:
        """Give up a search for a distance that the handle has left."""
        if self._latest and self._latest is not self._running:
            self._start(self._latest)

    def _start(self, wish: _Wish) -> None:
        session, analysis = self._session, wish.analysis
        assert session.recording is not None
        compute = analysis.on(session.recording, session.project)

        def work(progress: Progress) -> tuple[Any, Lane]:
            result = compute(progress)
            return result, result.to_lane()

        def end() -> None:
            if self._running is wish:
                self._running = self._latest = None
                self.changed.emit()

        def done(outcome: tuple[Any, Lane]) -> None:
            following = self._latest
            end()
            session.project.refuse_if_blind()
            self._analysing.adjust(*outcome, self.lane, self.tr("Change the distance"), wish.gesture)
            if following is not wish:
                self._latest = following
                self.hurry()

        self._running = wish
        failed = self._analysing.report_failure(analysis.title, end)
        session.jobs.start(analysis.title, work, done, key=analysis.job_key, failed=failed, cancelled=end)
        self.changed.emit()
