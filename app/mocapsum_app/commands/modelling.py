"""Pattern models: learning one from a corrected lane and saving it; and applying any model to a take."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

import mocapsum_core as core
from mocapsum_app.commands.analysing import Analysing, Analysis
from mocapsum_app.commands.base import Commands
from mocapsum_app.commands.opening import Opening
from mocapsum_app.session.session import Session
from mocapsum_app.widgets import asking
from mocapsum_core.errors import MocapError
from mocapsum_core.project.lanes import earlier_run, land_result
from mocapsum_core.project.model import LEARNED, Lane
from mocapsum_core.util.progress import Progress, portion

if TYPE_CHECKING:
    from mocapsum_core.patterns.model import PatternModel


class Modelling(Commands):
    suggested = Signal()
    """A model has left suggestions to review."""

    def __init__(self, session: Session, window: QWidget, analysing: Analysing, opening: Opening) -> None:
        super().__init__(session, window)
        self._analysing = analysing
        self._opening = opening

    def learn_patterns(self) -> None:
        self._analysing.land(
            self.tr("Learning"),
            self._learning(self._source_lane()),
            key="learn",
            name=self.tr("Learned patterns"),
        )

    def apply_elsewhere(self) -> None:
        model = self._model()
        labels = self.session.project.vocabulary

        def classify_there() -> None:
            self.bring_labels(labels)
            self._classify(model)

        if paths := self._opening.ask_for_take(self.tr("Apply these patterns to another take")):
            self._opening.open_paths(paths, then=classify_there)

    def save_model(self) -> None:
        self.session.project.refuse_if_blind()
        model = self._model()
        take = self.recording
        suggestion = asking.suggested_path(take.sources[0], "model", ".npz")
        if path := asking.file_to_save(self.window, self.tr("Save these patterns"), suggestion, "*.npz"):
            self.session.jobs.start(
                self.tr("Saving the patterns"),
                # The save dialog has asked about replacing.
                lambda progress: model(progress).save(path, take.sources, force=True),
                lambda _: self.notices.said.emit(self.tr("Saved {0}").format(path)),
                for_take=False,
            )

    def apply_model(self) -> None:
        title = self.tr("Apply saved patterns, or someone's learned marking")
        if path := asking.file_to_open(self.window, title, "*.npz"):
            self._classify(lambda progress: path)

    def _classify(self, model: Callable[[Progress], "PatternModel | Path"]) -> None:
        self.session.project.refuse_if_blind()
        take = self.recording
        corrections = self.session.project.corrections
        title = self.tr("Applying what was saved")

        def work(progress: Progress) -> tuple[Any, Lane]:
            known = model(portion(progress, 0, 0.5))
            result = core.classify(take, known, corrections=corrections, progress=portion(progress, 0.5, 1))
            return result, result.to_lane()

        def done(outcome: tuple[Any, Lane]) -> None:
            result, lane = outcome
            if not lane.items:
                # They say that nothing was recognised.
                self.notices.warn(*result.warnings)
            elif lane.method == LEARNED:
                self._put_suggestions(lane, title)
                self.announce_suggestions(lane, result.warnings)
            else:
                lane.name = self.tr("Applied patterns")
                self._analysing.show_result(result, lane, title)

        failed = self.report_failure(title, lambda: None)
        self.session.jobs.start(title, work, done, failed=failed, key="classify")

    def _put_suggestions(self, made: Lane, title: str) -> None:
        """In place of earlier learned ones, unless their review has begun."""
        project = self.session.project
        edit, lane = land_result(project, made, earlier_run(project, made))
        self.session.edit(edit, title)
        self.selection.set_lane(lane)
        self.suggested.emit()

    def _source_lane(self) -> Lane:
        """The current lane of segments, or else the last one that a person has worked on."""
        lanes = [lane for lane in self.session.shown_lanes() if lane.kind == "segments" and lane.standing()]
        if not lanes:
            raise MocapError(self.tr("There are no segments yet: press Analyse, or draw and name some."))
        worked_on = [lane for lane in lanes if lane.edited or lane.role == "expert"]
        return self.lane if self.selection.lane in lanes else (worked_on or lanes)[-1]

    def _learning(self, lane: Lane) -> Callable[[Progress], Any]:
        labels = [segment for segment in lane.standing() if segment.label]
        if not labels:
            raise MocapError(self.tr("Name the segments of “{0}” first (F2).").format(lane.name))
        level = lane.provenance.parameters.get("level") if lane.provenance else None
        analysis = Analysis("segments", "auto", {"labels": labels, "level": level})
        return analysis.on(self.recording, self.session.project)

    def _model(self) -> Callable[[Progress], "PatternModel"]:
        """The model that answers as the lane reads now: its own while unedited, else one learned from it."""
        lane = self._source_lane()
        found = self.session.results.get(lane, fetch=False)
        if found is not None and not lane.edited and found.segments == lane.segments:
            return lambda progress: found.model
        learn = self._learning(lane)
        return lambda progress: learn(progress).model
