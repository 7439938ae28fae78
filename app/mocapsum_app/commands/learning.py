"""Learning a person's marking from the annotated takes of a folder, and leading on to its review."""

from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

import mocapsum_core as core
from mocapsum_app.commands.base import Commands
from mocapsum_app.commands.folder import FolderBrowsing
from mocapsum_app.commands.folder_tasks import TASK_JOB
from mocapsum_app.commands.reviewing import Reviewing
from mocapsum_app.dialogs.learning import Annotations, annotations_in, ask_what_to_learn
from mocapsum_app.dialogs.study import show_report
from mocapsum_app.session.session import Session
from mocapsum_app.widgets import asking
from mocapsum_core.errors import MocapError
from mocapsum_core.study.entry import annotators_in
from mocapsum_core.study.report import Report
from mocapsum_core.util.progress import Progress


class Learning(Commands):
    learned = Signal()
    """A new model has made its suggestions, so the last report is out of date."""

    def __init__(
        self, session: Session, window: QWidget, browsing: FolderBrowsing, reviewing: Reviewing
    ) -> None:
        super().__init__(session, window)
        self._browsing = browsing
        self._reviewing = reviewing
        self._answers: dict[str, Any] = {}
        """What was last chosen, to be offered first when the user learns again."""

    def learn_marking(self) -> None:
        self.session.project.refuse_if_blind()
        if self.session.jobs.is_running(TASK_JOB):
            raise MocapError(self.tr("Wait for the work on the folder to finish, or cancel it."))
        if self.session.folder.study is None:
            self._browsing.with_open_take(lambda entry: self._survey())
        else:
            self._survey()

    def start_learning(self) -> None:
        if path := asking.folder(self.window, self.tr("Choose the folder of takes, some of them marked")):
            self._browsing.enter(path, then=self._learn_if_marked)

    def _learn_if_marked(self) -> None:
        if annotators_in(self.study.entries):
            self.learn_marking()
        else:
            self.notices.warn(
                self.tr("Mark about three of these takes first. Then press Learn my marking for the rest.")
            )

    def review_most_doubtful(self) -> None:
        self._browsing.note_state()
        entry = self.session.folder.most_doubtful
        if entry is None:
            raise MocapError(self.tr("No learned suggestions are waiting. Choose Mark › Learn my marking."))
        if entry == self.session.folder.entry_of(self.session.take):
            self._review()
        else:
            self._browsing.request(entry, self._review)

    def _survey(self) -> None:
        """Find out who has marked what, which says whether there is anything to ask."""
        if self.session.folder.is_blind:
            raise MocapError(self.tr("This folder is being annotated blind, so nothing is learned from it."))
        self._reviewing.stop()
        self.session.autosave.flush()
        # This brings up the Folder panel, where the suggestions of each take will be counted.
        self._browsing.entered.emit()
        study = copy(self.study)
        takes = self.session.folder.scope

        def work(progress: Progress) -> Annotations:
            study.refresh(progress)
            return annotations_in(study.select(takes), progress)

        def done(found: Annotations) -> None:
            answers = ask_what_to_learn(self.window, found, self._answers)
            if answers is not None:
                self._answers = answers
                self._learn(study, takes, answers)

        self.session.jobs.start(self.tr("Learning my marking"), work, done, key=TASK_JOB, for_take=False)

    def _learn(self, study: "core.Study", takes: list[str], answers: dict[str, Any]) -> None:
        def work(progress: Progress) -> Report:
            return core.learn_marking(study, takes, progress=progress, **answers)

        def cancelled() -> None:
            self.notices.said.emit(self.tr("Learning was cancelled."))

        title = self.tr("Learning my marking")
        done = partial(self._show, study, takes)
        self.session.jobs.start(title, work, done, cancelled=cancelled, key=TASK_JOB, for_take=False)

    def _show(self, study: "core.Study", takes: list[str], report: Report) -> None:
        # The open take's lane was saved in its file, and is fetched from there.
        self.session.autosave.flush()
        if lane := self.session.learned_lane():
            self.selection.set_lane(lane)
        if takes:
            scope = self.tr("Only the {0} takes that are selected in the Folder panel were used.")
            report = replace(report, warnings=[scope.format(len(takes)), *report.warnings])
        onward = (self.tr("Review the suggestions"), self._go_on) if study.most_doubtful else None
        self.learned.emit()
        dialog = show_report(self.window, self.session.jobs, report, self.results_folder, onward)
        self.learned.connect(dialog.close)

    def _go_on(self) -> None:
        self.session.attempt(self._review if self.session.learned_lane() else self.review_most_doubtful)

    def _review(self) -> None:
        if lane := self.session.learned_lane():
            self.selection.select(lane)
            self._reviewing.review_next()
