"""The window: it makes the session, the commands and the views, and joins them up."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QSize
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QSizePolicy, QStackedWidget

from mocapsum_app import preferences
from mocapsum_app.actions.entries import Action
from mocapsum_app.actions.registry import Actions
from mocapsum_app.actions.table import MENU_BAR
from mocapsum_app.commands.groups import CommandGroups
from mocapsum_app.commands.opening import OPEN_JOB
from mocapsum_app.session.session import Session
from mocapsum_app.views.media.panel import SUFFIXES as MEDIA
from mocapsum_app.widgets import asking
from mocapsum_app.widgets.basic import boxed, column, configured, menu_text
from mocapsum_app.window.focus import FocusGuard
from mocapsum_app.window.notices import NoticeArea
from mocapsum_app.window.viewing import Viewing
from mocapsum_app.window.welcome import Welcome, take_title
from mocapsum_app.window.workspace import Workspace
from mocapsum_core.project.own_video import is_video
from mocapsum_core.project.places import is_project
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.readers.loading import looks_like_take, may_hold_keypoints


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        configured(self, acceptDrops=True, windowTitle="mocapsum", animated=False, dockNestingEnabled=True)
        self.session = Session(self)
        self.commands = Actions(self.session, self)
        self.groups = CommandGroups(self.session, self, self.commands)
        for menu in MENU_BAR:
            self.menuBar().addMenu(self.commands.menus[menu.id])
        self.notices = NoticeArea(self.session)
        self.pages = QStackedWidget()
        self.welcome = Welcome(self.session, self.commands, self.groups.opening.open_paths)
        self.pages.addWidget(self.welcome)
        centre = column(self.notices, self.pages, spacing=0)
        centre.setStretchFactor(self.pages, 1)
        self.setCentralWidget(boxed(centre))
        self.workspace = Workspace(self.session, self, self.commands, self.groups)
        self.pages.addWidget(self.workspace.centre)
        self.commands.serve(self)
        self.commands.serve(
            Viewing(self.session, self, self.commands, self.workspace, self.groups.summarizing)
        )
        self.commands.triggered.connect(self._clear_old_notices)
        self.commands.menus["recent"].aboutToShow.connect(self._list_recent)
        self.session.take_changed.connect(self._take_changed)
        self.session.autosave.state_changed.connect(self._show_saving)
        FocusGuard(self, self.workspace.timeline.view)
        if not self.restoreGeometry(preferences.recall("geometry", QByteArray())):
            self.resize(self.screen().availableSize().boundedTo(QSize(1440, 900)))

    def receive(self, paths: Sequence[Path], options: LoadOptions | None = None) -> None:
        """Do what suits files that were dropped or given: open, attach or import them."""
        takes = [path for path in paths if is_project(path) or looks_like_take(path)]
        others = [path for path in paths if path not in takes]
        media = [path for path in others if path.suffix.lower() in MEDIA]
        annotations = []
        if others and (takes or self.session.take):
            # This loads every format, which opening a take alone need not wait for.
            from mocapsum_core.exchange.importing import SUFFIXES as ANNOTATIONS

            annotations = [path for path in others if path.suffix.lower() in ANNOTATIONS]

        def add_the_rest() -> None:
            for path in media:
                self.workspace.media.attach(path)
            for path in annotations:
                self.groups.exchanging.import_file(path)

        videos = [path for path in media if is_video(path)]
        if takes:
            is_one_take = len(videos) == 1 and all(map(may_hold_keypoints, takes))
            self.groups.opening.open_paths([*takes, *videos] if is_one_take else takes, options, add_the_rest)
        elif videos and not self.session.take:
            self.groups.opening.open_paths(videos, options, partial(self._receive_all_but, paths, videos))
        elif paths[0].is_dir():
            self.groups.folder.enter(paths[0], options)
        elif media or annotations:
            add_the_rest()
        else:
            # The reader's own message says best why this is no take.
            self.groups.opening.open_paths(paths, options)

    def _receive_all_but(self, paths: Sequence[Path], opened: Sequence[Path]) -> None:
        if rest := [path for path in paths if path not in opened]:
            self.receive(rest)

    def deselect(self) -> None:
        self.notices.dismiss()
        self.groups.reviewing.stop()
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
        if not (self._may_stop_jobs() and self.groups.saving.may_leave()):
            event.ignore()
            return
        preferences.remember("geometry", self.saveGeometry())
        if self.session.take:
            self.workspace.remember()
            self.groups.opening.remember_playhead()
        preferences.flush()
        self.hide()
        # A floating panel is a window of its own, and must not outlive the session.
        for panel in self.findChildren(QDockWidget):
            if panel.isFloating():
                panel.hide()
        self.session.shut_down()

    def _may_stop_jobs(self) -> bool:
        """An export or a batch is worth a question; an analysis can just be run again."""
        titles = [
            job.title
            for job in self.session.jobs.running
            if not (job.for_take or job.quiet or job.key == OPEN_JOB)
        ]
        if not titles:
            return True
        question = self.tr("Not finished yet: {0}").format(", ".join(titles))
        return asking.confirm(self, self.tr("Quit"), question, self.tr("Stop and quit"))

    def _take_changed(self) -> None:
        take = self.session.recording
        workspace = self.workspace
        assert take
        rate = self.tr("{0:g} frames a second")
        if take.frame_times is not None:
            rate = self.tr("about {0:.3g} frames a second")
        title = f"{take.name} ({rate.format(take.rate)}) — mocapsum"
        # Qt takes a single [*] for the place of its "modified" sign.
        self.setWindowTitle(title.replace("[*]", "[*][*]"))
        workspace.room.fit_timeline_anew()
        if self.pages.currentWidget() is self.welcome:
            self.pages.setCurrentWidget(workspace.centre)
            # A stack is as large as its largest page, and this one does not come back.
            self.welcome.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            workspace.arrange(remembered=True)
        # Someone who goes through the matches of a search by keyboard stays with them.
        if not workspace.search.isAncestorOf(self.focusWidget() or self):
            workspace.timeline.view.setFocus()

    def _clear_old_notices(self, action: Action) -> None:
        if action.clears_error:
            self.notices.error.hide()
        if action.clears_warning:
            self.notices.warning.hide()

    def _show_saving(self) -> None:
        if self.session.autosave.state == "failed":
            offer = (self.tr("Save elsewhere…"), self.commands["save_elsewhere"].trigger)
            self.notices.saving.say(self.groups.saving.failure_text(), offer=offer)
        else:
            self.notices.saving.hide()

    def _list_recent(self) -> None:
        menu = self.commands.menus["recent"]
        menu.clear()
        for paths in preferences.recent_takes():
            menu.addAction(menu_text(take_title(paths)), partial(self.groups.opening.open_paths, paths))
