"""The window: it makes the session, the commands and the views, and joins them up."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QStackedWidget

from mocapsum_app import preferences
from mocapsum_app.commands.analysing import Analysing
from mocapsum_app.commands.capture import Capture
from mocapsum_app.commands.comparing import Comparing
from mocapsum_app.commands.editing import Editing
from mocapsum_app.commands.exchanging import Exchanging
from mocapsum_app.commands.helping import Helping
from mocapsum_app.commands.lanes import Lanes
from mocapsum_app.commands.marking import Marking
from mocapsum_app.commands.modelling import Modelling
from mocapsum_app.commands.opening import Opening
from mocapsum_app.commands.playing import Playing
from mocapsum_app.commands.recent import recent_takes, take_title
from mocapsum_app.commands.reviewing import Reviewing
from mocapsum_app.commands.saving import Saving
from mocapsum_app.commands.suggesting import Suggesting
from mocapsum_app.commands.viewing import Viewing
from mocapsum_app.session.session import Session
from mocapsum_app.views.media.panel import SUFFIXES as MEDIA
from mocapsum_app.widgets import asking
from mocapsum_app.widgets.basic import boxed, column, configured, menu_text
from mocapsum_app.window.action_table import LABEL_KEYS
from mocapsum_app.window.actions import Actions
from mocapsum_app.window.docks import Lazy, dock
from mocapsum_app.window.focus import FocusGuard
from mocapsum_app.window.notices import Notices
from mocapsum_app.window.welcome import Welcome
from mocapsum_app.window.workspace import Workspace
from mocapsum_core.body.units import spelled
from mocapsum_core.errors import MocapError
from mocapsum_core.project.places import is_project
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.readers.loading import looks_like_take

if TYPE_CHECKING:
    from mocapsum_app.views.study.panel import StudyPanel


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        configured(self, acceptDrops=True, windowTitle="mocapsum", animated=False, dockNestingEnabled=True)
        session = self.session = Session(self)
        self.commands = Actions(self, session)
        self.saving = Saving(session, self)
        self.opening = Opening(session, self, self.saving)
        self.marking, self.exchanging = Marking(session, self), Exchanging(session, self)
        self.analysing, self.comparing = Analysing(session, self), Comparing(session, self)
        self.suggesting = Suggesting(session, self, self.opening)
        self.reviewing = Reviewing(session, self, self.suggesting)
        for group in (
            self,
            self.saving,
            self.opening,
            self.marking,
            self.exchanging,
            self.analysing,
            self.comparing,
            self.suggesting,
            self.reviewing,
            Playing(session, self),
            Editing(session, self),
            Lanes(session, self),
            Capture(session, self),
            Modelling(session, self, self.analysing, self.opening),
            Helping(session, self, self.commands),
        ):
            self.commands.serve(group)
        for key in LABEL_KEYS:
            self.commands.bind(f"label_{key}", partial(self._press_label_key, key))
        self.notices, self.pages = Notices(), QStackedWidget()
        self.welcome = Welcome(session, self.commands, self.opening.open_paths)
        self.pages.addWidget(self.welcome)
        centre = column(self.notices, self.pages, spacing=0)
        centre.setStretch(1, 1)
        self.setCentralWidget(boxed(centre))
        self.study = Lazy(self._make_study_panel)
        self.folder_dock = dock("folder", self.tr("Folder"), self.study)
        self.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, self.folder_dock)
        self.folder_dock.hide()
        self.commands.menus["panels"].addAction(self.folder_dock.toggleViewAction())
        self.workspace = Workspace(self)
        self.commands.serve(Viewing(self, self.workspace))
        self.pages.addWidget(self.workspace.centre)
        self.opening.prepare = self.workspace.stage.figures.prepare
        self.marking.heard_path = self.workspace.media.heard_path
        self._listen()
        FocusGuard(self, self.workspace.timeline.view)
        if not self.restoreGeometry(preferences.recall("geometry", QByteArray())):
            self.resize(self.screen().availableSize().boundedTo(QSize(1440, 900)))

    def _listen(self) -> None:
        session, notices = self.session, self.notices
        session.notices.failed.connect(notices.error.say)
        session.notices.warned.connect(notices.warning.say)
        session.notices.declined.connect(lambda text: notices.warning.say(text, passing=True))
        session.notices.exported.connect(notices.offer_to_open)
        self.commands.triggered.connect(self._forget_old_error)
        session.take_changed.connect(self._take_changed)
        session.autosave.state_changed.connect(self._show_saving)
        for signal in (session.project_changed, session.selection.lane_changed):
            signal.connect(self._show_state)
        self.opening.folder_wanted.connect(self.show_folder)
        self.commands.menus["recent"].aboutToShow.connect(self._list_recent)

    def receive(self, paths: Sequence[Path], options: LoadOptions | None = None) -> None:
        """Do what suits files that were dropped or given: open, attach or import them."""
        from mocapsum_core.exchange.importing import SUFFIXES as ANNOTATIONS

        takes = [path for path in paths if is_project(path) or looks_like_take(path)]
        others = [path for path in paths if path not in takes]
        media = [path for path in others if path.suffix.lower() in MEDIA]
        notes = [
            path for path in others if path.suffix.lower() in ANNOTATIONS and (takes or self.session.take)
        ]

        def add_the_rest() -> None:
            for path in media:
                self.workspace.media.attach(path)
            for path in notes:
                self.exchanging.import_file(path)

        if takes:
            self.opening.open_paths(takes, options, add_the_rest)
        elif paths[0].is_dir():
            self.show_folder(paths[0])
        elif media or notes:
            add_the_rest()
        else:
            # The reader's own message says best why this is no take.
            self.opening.open_paths(paths, options)

    def open_folder(self) -> None:
        if folder := asking.folder(self, self.tr("Open a folder of takes")):
            self.receive([folder])

    def show_folder(self, folder: Path) -> None:
        self.study.content.open_folder(folder)
        self.folder_dock.show()
        self.folder_dock.raise_()

    def next_take(self) -> None:
        self._step_take(1)

    def previous_take(self) -> None:
        self._step_take(-1)

    def deselect(self) -> None:
        self.notices.dismiss()
        self.reviewing.stop()
        self.session.selection.select(self.session.selection.lane)
        if self.session.take:
            self.workspace.timeline.view.setFocus()

    def quit(self) -> None:
        self.close()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        self.session.attempt(partial(self.receive, sorted(paths)))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not (self._may_stop_jobs() and self.saving.may_leave()):
            event.ignore()
            return
        preferences.remember("geometry", self.saveGeometry())
        if self.session.take:
            self.workspace.remember()
            self.opening.remember_playhead()
        preferences.flush()
        self.hide()
        # A floating panel is a window of its own, and must not outlive the session.
        for panel in self.findChildren(QDockWidget):
            if panel.isFloating():
                panel.hide()
        self.session.shut_down()

    def _may_stop_jobs(self) -> bool:
        """An export or a batch is worth a question; an analysis can just be run again."""
        running = self.session.jobs.running
        titles = ", ".join(
            job.title for job in running if not (job.for_take or job.quiet or job.key == "open")
        )
        question = self.tr("Not finished yet: {0}").format(titles)
        return not titles or asking.choose(self, self.tr("Quit"), question, [self.tr("Stop and quit")]) == 0

    def _make_study_panel(self) -> "StudyPanel":
        from mocapsum_app.views.study.panel import StudyPanel

        panel = StudyPanel(self.session)
        panel.take_requested.connect(self.opening.open_paths)
        return panel

    def _step_take(self, step: int) -> None:
        if self.study.made is None:
            raise MocapError(self.tr("Open a folder of takes first."))
        self.study.made.next_take(step)

    def _press_label_key(self, key: str) -> None:
        self.marking.press_label_key(key, self.reviewing.active)

    def _take_changed(self) -> None:
        take, workspace = self.session.recording, self.workspace
        assert take
        facts = [
            f"{take.rate:g} Hz",
            *([spelled(take.units), self.tr("{0} up").format(take.up_axis)] * (take.kind == "points")),
        ]
        self.setWindowTitle(f"{take.name} ({', '.join(facts)}) — mocapsum".replace("[*]", "[*][*]"))
        self.notices.dismiss()
        workspace.fit_timeline_anew()
        if self.pages.currentWidget() is self.welcome:
            self.pages.setCurrentWidget(workspace.centre)
            workspace.arrange(remembered=True)
        workspace.timeline.view.setFocus()

    def _show_state(self) -> None:
        lane, commands = self.session.selection.lane, self.commands
        commands["lock_lane"].setChecked(bool(lane and lane.locked))
        commands["lane_done"].setChecked(bool(lane and lane.done))
        commands["undo"].setEnabled(self.session.history.undo_title is not None)
        commands["redo"].setEnabled(self.session.history.redo_title is not None)
        self.notices.show_blind(self.session.project.blind_for * self.session.project.is_blind)

    def _forget_old_error(self, action_id: str) -> None:
        """Another try at opening, exporting or analysing makes the last one's error stale."""
        if action_id == "analyse" or self.commands.title(action_id).endswith("…"):
            self.notices.error.hide()

    def _show_saving(self) -> None:
        if self.session.autosave.state == "failed":
            offer = (self.tr("Save elsewhere…"), self.commands["save_elsewhere"].trigger)
            self.notices.saving.say(self.saving.failure_text(), offer=offer)
        else:
            self.notices.saving.hide()

    def _list_recent(self) -> None:
        menu = self.commands.menus["recent"]
        menu.clear()
        for paths in recent_takes():
            menu.addAction(menu_text(take_title(paths)), partial(self.opening.open_paths, paths))
