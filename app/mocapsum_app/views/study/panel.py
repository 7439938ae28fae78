"""The Folder panel: the takes of a study, and everything that is done to all of them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy, QWidget

from mocapsum_app.session.session import Session
from mocapsum_app.views.study.disputes import Disputes
from mocapsum_app.views.study.take_table import TakeTable
from mocapsum_app.views.study.tasks import JOB, Tasks
from mocapsum_app.widgets import asking
from mocapsum_app.widgets.basic import column, label, row
from mocapsum_core.errors import MocapError
from mocapsum_core.project.vocabulary import Label
from mocapsum_core.readers.isolated import read_take_isolated
from mocapsum_core.study.entry import Entry
from mocapsum_core.study.folder import Study

SETTLE_MS = 400
SCAN = "study scan"
OPEN_WHEN_BLIND = ("export_all", "add_tag", "tag_from_names", "rescan")


def _forget_hover(opener: QPushButton) -> None:
    """A button is not told that the pointer left while its menu was open, and would stay lit."""
    opener.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False)
    opener.update()


class StudyPanel(QWidget):
    take_requested = Signal(list)

    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._session = session
        self.study: Study | None = None
        self.commands: dict[str, QAction] = {}
        self._requested = self._to_settle = ""
        self._labels: tuple[Label, ...] = ()
        self._working = self._entering = False
        self.setAccessibleName(self.tr("Folder"))
        self.heading = label(self.tr("Open a folder of takes from the File menu."), "heading", wrap=False)
        self.heading.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.takes, self.disputes = TakeTable(), Disputes(session)
        layout = column(self.heading, row(*self._menus()), self.takes, self.disputes, margin=6)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self._settle = QTimer(self, interval=SETTLE_MS, singleShot=True)
        self._settle.timeout.connect(self._note_state)
        self.takes.opened.connect(lambda name: self._request(self._folder.select([name])[0]))
        self.takes.tagged.connect(self._tag, Qt.ConnectionType.QueuedConnection)
        self.disputes.next_take_wanted.connect(self._next_with_disputes)
        session.take_changed.connect(self._take_changed)
        session.project_changed.connect(self._project_changed)
        session.jobs.changed.connect(self._jobs_changed)
        session.autosave.joined.connect(self._joined)
        self._show()

    def sizeHint(self) -> QSize:
        return QSize(340, 500)

    def open_folder(self, path: Path) -> None:
        """List the folder's takes, and open the first unless the open take is one of them."""
        # A take that is still loading was asked for before this folder was.
        self._session.jobs.cancel("open")
        self._read(path, enter=True)

    def _read(self, path: Path, enter: bool) -> None:
        self._entering = enter

        def done(study: Study) -> None:
            is_new = self.study is None or self.study.folder != study.folder
            self.study = study
            if is_new:
                self._requested = self._to_settle = ""
                self.takes.clearSelection()
                self._take_changed()
            self._show()
            if enter and study.entries and not (self._open_entry or self._session.jobs.is_running("open")):
                self._request(study.entries[0])

        self._session.jobs.start(
            self.tr("Reading the folder"),
            lambda progress: Study(path, progress=progress, reader=read_take_isolated),
            done,
            key=SCAN,
            for_take=False,
        )

    def next_take(self, step: int) -> None:
        """Steps from the take that was last asked for, so a held key or a bad file does not stick."""
        entries = self._folder.select()
        names = [entry.name for entry in entries]
        place = names.index(self._requested) + step if self._requested in names else 0
        if not 0 <= place < len(entries):
            raise MocapError(
                self.tr("That was the last take.") if step > 0 else self.tr("This is the first take.")
            )
        self._request(entries[place])

    def group(self) -> None:
        groups = self._folder.groups_like(self.takes.chosen() or self._no_choice())
        answer: int | None = 1
        if len(groups) > 1:
            question = self.tr("{0} more are named in the same way, such as {1}. Group those too?")
            question = question.format(len(groups) - 1, " + ".join(groups[1]))
            answer = asking.choose(
                self, self.tr("Group"), question, [self.tr("Group them all"), self.tr("Only these")]
            )
        if answer is not None:
            self._regroup(partial(self._folder.group, self.takes.chosen(), alike=answer == 0))

    def ungroup(self) -> None:
        self._regroup(partial(self._folder.ungroup, self.takes.chosen() or self._no_choice()))

    def add_tag(self) -> None:
        chosen = self.takes.chosen() or self._no_choice()
        question = self.tr("Tag the {0} selected takes, as in costume=heavy:").format(len(chosen))
        if text := asking.text(self, self.tr("Add a tag"), question):
            tag, _, value = text.partition("=")
            self._tag(chosen, tag, value if "=" in text else self.tr("yes"))

    def tag_from_names(self) -> None:
        question = self.tr("Say how names such as {0} are built; * stands for anything:")
        question = question.format(self._folder.select()[0].name)
        if template := asking.text(self, self.tr("Tags from file names"), question, "{dance}_{performer}_*"):
            count = self._folder.tag_from_names(template)
            self._session.notices.said.emit(self.tr("{0} takes were tagged.").format(count))
            self._show()

    def share_labels(self) -> None:
        self._labels = self._session.project.vocabulary
        self._folder.set_vocabulary(self._labels, update_projects=False)
        self._session.notices.said.emit(self.tr("These labels now serve the whole folder."))

    def rescan(self) -> None:
        if not self._session.jobs.is_running(SCAN) or not self._entering:
            self._read(self._folder.folder, enter=False)

    def _menus(self) -> list[QPushButton]:
        menus = {
            self.tr("Takes"): {
                "group": self.tr("Group the selected files as one take"),
                "ungroup": self.tr("Ungroup"),
                "add_tag": self.tr("Add a tag…"),
                "tag_from_names": self.tr("Tags from file names…"),
                "share_labels": self.tr("Use this take's labels for the whole folder"),
                "rescan": self.tr("Read the folder again"),
            },
            self.tr("All takes"): {
                "batch": self.tr("Analyse all…"),
                "fit": self.tr("Fit one model…"),
                "propose": self.tr("Propose this lane's marks in the others…"),
                "export_all": self.tr("Export all…"),
                "table": self.tr("The table for the paper…"),
            },
            self.tr("Annotators"): {
                "make_pack": self.tr("Make a pack…"),
                "collect": self.tr("Collect…"),
                "agreement": self.tr("Agreement…"),
                "consensus": self.tr("Consensus…"),
            },
        }
        buttons = []
        for title, entries in menus.items():
            opener = QPushButton(title, autoDefault=False)
            opener.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            opener.setMenu(menu := QMenu(title, opener))
            menu.aboutToHide.connect(partial(_forget_hover, opener))
            for name, text in entries.items():
                self.commands[name] = menu.addAction(text)
                self.commands[name].triggered.connect(
                    lambda _, name=name: self._session.attempt(self._command(name))
                )
            buttons.append(opener)
        return buttons

    def _command(self, name: str) -> Callable[[], object]:
        owner = (
            Tasks(self._session, self, self._folder, self.takes.chosen()) if hasattr(Tasks, name) else self
        )
        command: Callable[[], object] = getattr(owner, name)
        return command

    @property
    def _folder(self) -> Study:
        if self.study is None:
            raise MocapError(self.tr("Open a folder of takes first."))
        return self.study

    @property
    def _open_entry(self) -> Entry | None:
        take = self._session.take
        return self.study.entry_of(take.file.path) if self.study and take else None

    def _no_choice(self) -> list[str]:
        raise MocapError(self.tr("Select takes in the list first; Ctrl-click selects several."))

    def _request(self, entry: Entry) -> None:
        self._note_state()
        self._requested, self._to_settle = entry.name, ""
        self.takes.choose_only([each.name for each in self._folder.entries].index(entry.name))
        self.take_requested.emit([*entry.paths])

    def _next_with_disputes(self) -> None:
        self._note_state()
        if waiting := [entry for entry in self._folder.entries if entry.state.disputes]:
            self._request(waiting[0])
            self._to_settle = waiting[0].name
        else:
            self._session.notices.said.emit(self.tr("Every dispute in the folder is settled."))

    def _tag(self, names: list[str], tag: str, value: str) -> None:
        self._session.attempt(lambda: self._folder.tag(names, {tag: value}))
        self._show()

    def _regroup(self, change: Callable[[], object]) -> None:
        self._session.autosave.flush()
        before = self._open_entry
        change()
        self._show()
        after = before and self._folder.entry_of(before.files[0])
        if before and after and after.files != before.files:
            self._request(after)

    def _take_changed(self) -> None:
        project, entry = self._session.project, self._open_entry
        if entry:
            # Not an edit: this is saved with the first one, and opening a take writes nothing.
            project.vocabulary, self._requested = entry.labels_with(project.vocabulary), entry.name
            if entry.name == self._to_settle:
                # Later, since opening a take ends by putting the playhead where it last was.
                QTimer.singleShot(0, self, self.disputes.visit_first)
        else:
            self.takes.clearSelection()
        self._to_settle = ""
        self._labels = project.vocabulary
        self._session.project_changed.emit()
        self._show()

    def _project_changed(self) -> None:
        if self._session.project.vocabulary != self._labels and self._open_entry:
            self._session.attempt(self.share_labels)
        self._settle.start()

    def _note_state(self) -> None:
        if entry := self._open_entry:
            self._folder.note_project(entry, self._session.project)
            if self._open_entry != entry:
                self._show()

    def _joined(self) -> None:
        """Work on the folder reaches the open take through its file, but is no stranger's change."""
        if self._working:
            self._session.notices.said.emit(self.tr("The open take has its new lanes."))

    def _jobs_changed(self) -> None:
        was_working, self._working = self._working, self._session.jobs.is_running(JOB)
        if was_working != self._working:
            self._show()
        # A window that is closing cancels its jobs, and must not start another.
        if was_working and not self._working and self.window().isVisible():
            self.rescan()

    def _show(self) -> None:
        study, entry = self.study, self._open_entry
        blind = bool(study and any(each.state.blind for each in study.entries))
        for name, action in self.commands.items():
            action.setEnabled(bool(study) and not self._working and (not blind or name in OPEN_WHEN_BLIND))
        self.commands["share_labels"].setEnabled(self.commands["share_labels"].isEnabled() and bool(entry))
        if study:
            text = self.tr("{0}: {1} takes, blind") if blind else self.tr("{0}: {1} takes")
            self.heading.setText(text.format(study.folder.name, len(study.entries)))
            self.takes.show_entries(study.entries, study.tag_names, entry.name if entry else "")
