"""Keeping the Summary up with the project, and what can be done with it."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from mocapsum_app.commands.analysing import Analysing
from mocapsum_app.commands.base import Commands
from mocapsum_app.commands.exchanging import Exchanging
from mocapsum_app.session.session import Session
from mocapsum_app.widgets import asking
from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.summaries import SummarySource, is_figure_lane, patterns_lane
from mocapsum_core.project.model import Lane

if TYPE_CHECKING:
    from mocapsum_core.patterns.summary import Summary

SUMMARY_JOB = "summary"


class Summarizing(Commands):
    changed = Signal()

    def __init__(
        self, session: Session, window: QWidget, analysing: Analysing, exchanging: Exchanging
    ) -> None:
        super().__init__(session, window)
        self.summary: Summary | None = None
        """The latest, which stands until the next is ready."""
        self.problem = ""
        """Why there is none, if it cannot be made."""
        self._analysing = analysing
        self._exchanging = exchanging
        self._source: SummarySource | None = None
        self._chosen_id = ""
        self._waiting: Callable[[], None] | None = None
        session.take_changed.connect(self._forget)
        session.take_changed.connect(self._stop_waiting)
        session.jobs.changed.connect(self._go_on_if_ready, Qt.ConnectionType.QueuedConnection)
        session.selection.lane_changed.connect(self._note_lane)
        session.project_changed.connect(self._hide_if_blind)

    def figures(self) -> Lane | None:
        """The lane of figures that is current, or that last was; or else the patterns."""
        lanes = self.session.shown_lanes()
        chosen = [lane for lane in lanes if lane is self.selection.lane or lane.id == self._chosen_id]
        chosen.sort(key=lambda lane: lane is not self.selection.lane)
        return next(filter(is_figure_lane, chosen), None) or patterns_lane(lanes)

    def prepare(self) -> None:
        """Run Analyse, if there are no figures yet."""
        self.session.project.refuse_if_blind()
        if self.figures() is None and not self._analysing.figures_are_coming:
            self._analysing.analyse()

    def update(self) -> None:
        """Make the summary again, if anything that it comes from has changed."""
        figures = self.figures()
        try:
            self.session.project.refuse_if_blind()
            source = SummarySource.of(self.session.project, figures) if figures else None
        except MocapError as error:
            self._forget(str(error))
            return
        if source is None:
            self._forget()
        elif source != self._source:
            self._source = source
            self.session.jobs.start(
                self.tr("Summary"),
                partial(source.summarize, self.recording),
                self._show,
                key=SUMMARY_JOB,
                failed=lambda error: self._show(None, str(error)),
                cancelled=partial(self._note_cancelled, source),
            )

    def when_ready(self, then: Callable[[], None]) -> None:
        """Call `then` once the figures have been found and their Summary is made."""
        self._waiting = then
        self._go_on_if_ready()

    def _go_on_if_ready(self) -> None:
        then = self._waiting
        if then is None or self._analysing.figures_are_coming:
            return
        self.update()
        if not self.session.jobs.is_running(SUMMARY_JOB):
            self._stop_waiting()
            # Without a Summary, its page says why.
            if self.summary is not None:
                self.session.attempt(then)

    def _stop_waiting(self) -> None:
        self._waiting = None

    def save_summary(self) -> None:
        self._save("summary", self.tr("summary"), self.tr("Save the Summary"))

    def save_handout(self) -> None:
        self._save("handout", self.tr("handout"), self.tr("Save a handout"))

    def _save(self, format: str, name: str, title: str) -> None:
        from mocapsum_app.dialogs.export import ExportChoice

        self._ready()
        figures = self.figures()
        suggestion = asking.suggested_path(self.recording.sources[0], name, ".pdf")
        path = asking.file_to_save(self.window, title, suggestion, self.tr("Pictures (*.pdf *.png *.svg)"))
        if path and figures:
            self._exchanging.write(ExportChoice({figures.id}, format, {}, path))

    def summary_to_lane(self) -> None:
        made = self._ready().to_lane(self.tr("Summary"))
        lane = self.put_computed(made, self.tr("Put the Summary on the timeline"))
        self.notices.said.emit(self.tr("{0}: {1} poses.").format(lane.name, len(lane.marks)))

    def _ready(self) -> "Summary":
        self.update()
        if self.session.jobs.is_running(SUMMARY_JOB):
            raise MocapError(self.tr("The Summary is still being made."))
        if self.summary is None:
            raise MocapError(self.problem or self.tr("There are no figures yet: press Analyse first."))
        return self.summary

    def _show(self, summary: "Summary | None", problem: str = "") -> None:
        self.summary = summary
        self.problem = problem
        self.changed.emit()

    def _forget(self, problem: str = "") -> None:
        if self._source is not None:
            self._source = None
            self.session.jobs.cancel(SUMMARY_JOB)
        self._show(None, problem)

    def _note_cancelled(self, source: SummarySource) -> None:
        """By the user, if no later job has taken its place. The summary before it is then out of date."""
        if source is self._source:
            self._forget(self.tr("The Summary was cancelled."))

    def _note_lane(self) -> None:
        lane = self.selection.lane
        if lane is not None and is_figure_lane(lane):
            self._chosen_id = lane.id

    def _hide_if_blind(self) -> None:
        if self.summary is not None and self.session.project.is_blind:
            self.update()
