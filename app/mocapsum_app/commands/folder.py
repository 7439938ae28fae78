"""Going through a folder of takes: opening, grouping and tagging them, and sharing their labels."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

import mocapsum_core as core
from mocapsum_app.actions.registry import Actions
from mocapsum_app.actions.study import FOLDER_MENUS
from mocapsum_app.commands.base import Commands
from mocapsum_app.commands.folder_tasks import TASK_JOB
from mocapsum_app.commands.opening import OPEN_JOB, Afterwards, Opening
from mocapsum_app.session.session import Session
from mocapsum_app.widgets import asking
from mocapsum_core.errors import MocapError
from mocapsum_core.project.edits import SetProject
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.project.vocabulary import Label
from mocapsum_core.readers.isolated import read_take_isolated
from mocapsum_core.util.progress import Progress

if TYPE_CHECKING:
    from mocapsum_core.study.entry import Entry

SETTLE_MS = 400
SCAN_JOB = "scan folder"
ALLOWED_WHEN_BLIND = ("export_all", "add_tag", "tag_from_names", "rescan")


class FolderBrowsing(Commands):
    entered = Signal()
    """The user has asked for a folder."""
    take_chosen = Signal(object)
    """The name of the one take to select in the list, or None."""
    disputes_reached = Signal()
    """A take that was opened for its disputes has arrived."""

    def __init__(self, session: Session, window: QWidget, actions: Actions, opening: Opening) -> None:
        super().__init__(session, window)
        self._folder = session.folder
        self._actions = actions
        self._opening = opening
        self._requested: str | None = None
        """The take that was last asked for, which may not have arrived."""
        self._labels: tuple[Label, ...] = ()
        """The open take's, as the folder last saw them."""
        self._options: LoadOptions | None = None
        """How the folder's takes are read, if the command line said."""
        self._task_running = False
        self._entering = False
        self._settle = QTimer(self, interval=SETTLE_MS, singleShot=True)
        self._settle.timeout.connect(self.note_state)
        opening.folder_wanted.connect(self.enter)
        session.take_changed.connect(self._take_changed)
        session.project_changed.connect(self._project_changed)
        session.jobs.changed.connect(self._jobs_changed)
        session.autosave.joined.connect(self._joined)
        self._folder.changed.connect(self._enable_actions)
        self._enable_actions()

    def open_folder(self) -> None:
        if path := asking.folder(self.window, self.tr("Open a folder of takes")):
            self.enter(path)

    def start_study(self) -> None:
        if path := asking.folder(self.window, self.tr("Choose the folder that holds the study's takes")):
            self.enter(path)

    def enter(self, path: Path, options: LoadOptions | None = None, then: Afterwards = lambda: None) -> None:
        """List the folder's takes, and open the first unless the open take is one of them."""
        # A take that is still loading was asked for before this folder was.
        self.session.jobs.cancel(OPEN_JOB)
        self._scan(path, options, entering=True, then=then)
        self.entered.emit()

    def rescan(self) -> None:
        if not (self._entering and self.session.jobs.is_running(SCAN_JOB)):
            self._scan(self.study.folder, self._options, entering=False)

    def open_named(self, name: str) -> None:
        self.request(self.study.select([name])[0])

    def next_take(self) -> None:
        self._step(1, self.tr("That was the last take."))

    def previous_take(self) -> None:
        self._step(-1, self.tr("This is the first take."))

    def next_disputed_take(self) -> None:
        self.note_state()
        disputed = [entry for entry in self.study.entries if entry.state.disputes]
        if disputed:
            self.request(disputed[0], then=self.disputes_reached.emit)
        else:
            self.notices.said.emit(self.tr("Every dispute in the folder is settled."))

    def group(self) -> None:
        chosen = self._chosen()
        alike = self.study.groups_like(chosen)[1:]
        all_alike = False
        if alike:
            question = self.tr("{0} more are named in the same way, such as {1}. Group those too?")
            question = question.format(len(alike), " + ".join(alike[0]))
            answers = [self.tr("Group them all"), self.tr("Only these")]
            answer = asking.choose(self.window, self.tr("Group"), question, answers)
            if answer is None:
                return
            all_alike = answer == 0
        self._regroup(partial(self.study.group, chosen, alike=all_alike))

    def ungroup(self) -> None:
        self._regroup(partial(self.study.ungroup, self._chosen()))

    def add_tag(self) -> None:
        chosen = self._chosen()
        question = self.tr("Tag the {0} selected takes, as in costume=heavy:").format(len(chosen))
        if text := asking.text(self.window, self.tr("Add a tag"), question):
            tag, equals, value = text.partition("=")
            self.set_tag(chosen, tag, value if equals else self.tr("yes"))

    def set_tag(self, names: list[str], tag: str, value: str) -> None:
        self.session.attempt(lambda: self.study.tag(names, {tag: value}))
        # Also after a refusal, so that what was typed in the list is put back.
        self._folder.changed.emit()

    def tag_from_names(self) -> None:
        title = self.tr("Tags from file names")
        question = self.tr("Say how names such as {0} are built; * stands for anything:")
        question = question.format(self.study.select()[0].name)
        if template := asking.text(self.window, title, question, "{dance}_{performer}_*"):
            count = self.study.tag_from_names(template)
            self.notices.said.emit(self.tr("{0} takes were tagged.").format(count))
            self._folder.changed.emit()

    def share_labels(self) -> None:
        self._labels = self.session.project.vocabulary
        self.study.set_vocabulary(self._labels, update_projects=False)
        self.notices.said.emit(self.tr("These labels now serve the whole folder."))

    def with_open_take(self, then: Callable[["Entry"], object]) -> None:
        """Call `then` with the open take's entry, after opening the folder that it lies in if need be."""
        source = self.recording.sources[0]

        def go_on() -> None:
            entry = self._open_entry
            if entry is None:
                raise MocapError(
                    self.tr("The open take is not among the takes of {0}.").format(source.parent)
                )
            then(entry)

        if self._open_entry:
            go_on()
        else:
            self.session.autosave.flush()
            self._scan(source.parent, None, entering=False, then=go_on)

    def request(self, entry: "Entry", then: Afterwards = lambda: None) -> None:
        """Open a take of the folder."""
        self.note_state()
        self._requested = entry.name
        self.take_chosen.emit(entry.name)
        self._opening.open_paths(entry.paths, entry.options, then)

    def note_state(self) -> None:
        """Bring the open take's state in the list up to date."""
        if entry := self._open_entry:
            self.study.note_project(entry, self.session.project)
            if self._open_entry != entry:
                self._folder.changed.emit()

    @property
    def _open_entry(self) -> "Entry | None":
        return self._folder.entry_of(self.session.take)

    def _chosen(self) -> list[str]:
        if not self._folder.chosen:
            raise MocapError(self.tr("Select takes in the list first; Ctrl-click selects several."))
        return self._folder.chosen

    def _scan(
        self, path: Path, options: LoadOptions | None, entering: bool, then: Afterwards = lambda: None
    ) -> None:
        self._entering = entering

        def work(progress: Progress) -> "core.Study":
            return core.Study(path, options, progress=progress, reader=read_take_isolated)

        def done(study: "core.Study") -> None:
            before = self._folder.study
            self._folder.study = study
            self._options = options
            if before is None or before.folder != study.folder:
                self._join_open_take()
            self._folder.changed.emit()
            has_take = self._open_entry or self.session.jobs.is_running(OPEN_JOB)
            if entering and study.entries and not has_take:
                self.request(study.entries[0], then)
            else:
                then()

        self.session.jobs.start(self.tr("Reading the folder"), work, done, key=SCAN_JOB, for_take=False)

    def _join_open_take(self) -> None:
        """A take that was open before its folder gets the labels that it would have brought along."""
        self.take_chosen.emit(None)
        entry = self._open_entry
        self._requested = entry.name if entry else None
        if entry:
            self._labels = entry.labels_with(self.session.project.vocabulary)
            self.session.edit(SetProject({"vocabulary": self._labels}), by_user=False)

    def _step(self, step: int, at_the_end: str) -> None:
        """Steps from the take that was last asked for, so a held key or a bad file does not stick."""
        entries = self.study.select()
        names = [entry.name for entry in entries]
        place = names.index(self._requested) + step if self._requested in names else 0
        if not 0 <= place < len(entries):
            raise MocapError(at_the_end)
        self.request(entries[place])

    def _regroup(self, change: Callable[[], object]) -> None:
        self.session.autosave.flush()
        before = self._open_entry
        change()
        self._folder.changed.emit()
        after = self.study.entry_of(before.files[0]) if before else None
        if before and after and after.files != before.files:
            self.request(after)

    def _take_changed(self) -> None:
        self._labels = self.session.project.vocabulary
        if entry := self._open_entry:
            self._requested = entry.name
        else:
            self.take_chosen.emit(None)
        self._folder.changed.emit()

    def _project_changed(self) -> None:
        if self.session.project.vocabulary != self._labels and self._open_entry:
            self.session.attempt(self.share_labels)
        self._settle.start()

    def _joined(self) -> None:
        """Work on the folder reaches the open take through its file, but is no stranger's change."""
        if self._task_running:
            self.notices.said.emit(self.tr("The open take has its new lanes."))

    def _jobs_changed(self) -> None:
        running = self.session.jobs.is_running(TASK_JOB)
        if running == self._task_running:
            return
        self._task_running = running
        self._enable_actions()
        # A window that is closing cancels its jobs, and must not start another.
        if not running and self.window.isVisible():
            self.rescan()

    def _enable_actions(self) -> None:
        ready = self._folder.study is not None and not self._task_running
        allowed = ready and not self._folder.is_blind
        for menu in FOLDER_MENUS:
            for action in self._actions.menus[menu].actions():
                action.setEnabled(allowed)
        for action_id in ALLOWED_WHEN_BLIND:
            self._actions[action_id].setEnabled(ready)
        self._actions["share_labels"].setEnabled(allowed and self._open_entry is not None)
