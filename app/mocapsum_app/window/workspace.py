"""Where everything sits in the window, and remembering that."""

from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QObject, Qt, QTimer
from PySide6.QtWidgets import QDockWidget, QStackedWidget, QTabWidget, QWidget

from mocapsum_app import preferences
from mocapsum_app.views.media.panel import MediaPanel
from mocapsum_app.views.panels.analyse import AnalysePanel
from mocapsum_app.views.panels.compare import ComparePanel
from mocapsum_app.views.panels.labels import LabelsPanel
from mocapsum_app.views.panels.marks_table import MarksPanel
from mocapsum_app.views.panels.review import ReviewPanel
from mocapsum_app.views.storyboard.page import StoryboardPage
from mocapsum_app.views.storyboard.strip import StoryboardStrip
from mocapsum_app.views.timeline.timeline import Timeline
from mocapsum_app.views.viewer.stage import Stage
from mocapsum_app.widgets.basic import boxed, column, configured, scrolling
from mocapsum_app.window.docks import Lazy, dock
from mocapsum_app.window.transport import Transport

if TYPE_CHECKING:
    from mocapsum_app.window.main_window import MainWindow

Area = Qt.DockWidgetArea
SIDE_WIDTH = 330
TIMELINE_SHARE = 0.42
"""New lanes make the timeline grow, up to this much of the window."""


class Workspace(QObject):
    """Made with the window, so that opening a take does not stall it, and shown with the first take."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, session, actions = window, window.session, window.commands
        self.stage = Stage(session)
        self.page = Lazy(lambda: StoryboardPage(session))
        self.views = QStackedWidget()
        self.views.addWidget(self.stage)
        self.views.addWidget(self.page)
        self.strip, self.transport = StoryboardStrip(session), Transport(session, actions)
        self.strip.setFixedHeight(104)
        self.timeline = Timeline(session, window.marking.snap)
        self.timeline.view.action_wanted.connect(lambda name: actions[name].trigger())
        self.timeline.view.menu_wanted.connect(actions.pop_up)
        self.media = MediaPanel(session)
        self.analyse = Lazy(lambda: AnalysePanel(window.analysing, actions))
        self.labels = Lazy(lambda: LabelsPanel(window.marking))
        self.review = Lazy(lambda: ReviewPanel(window.suggesting, window.reviewing, actions))
        self.marks = Lazy(lambda: MarksPanel(session))
        self.compare = Lazy(lambda: ComparePanel(window.comparing, actions))
        self.tabs = configured(QTabWidget(), accessibleName=self.tr("Side panel"))
        self.tabs.tabBar().setAccessibleName(self.tr("Side panel"))
        self.tabs.tabBar().setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._pages: dict[QWidget, QWidget] = {}
        for title, panel in (
            (self.tr("Analyse"), self.analyse),
            (self.tr("Labels"), self.labels),
            (self.tr("Review"), self.review),
            (self.tr("Marks"), self.marks),
            (self.tr("Compare"), self.compare),
        ):
            self._pages[panel] = scrolling(panel)
            self.tabs.addTab(self._pages[panel], title)
        self.tabs.setMinimumWidth(self.tabs.tabBar().sizeHint().width() + 6)
        self.centre = boxed(column(self.views, self.strip, spacing=0))
        bottom = column(self.transport, self.timeline, spacing=0)
        bottom.setStretchFactor(self.timeline, 1)
        self.bottom = dock("timeline", self.tr("Timeline"), boxed(bottom), bare=True)
        self.side = dock("side", self.tr("Side panel"), self.tabs, bare=True)
        self.video = dock("video", self.tr("Video and music"), self.media)
        self.research = [
            self._research("structure", "StructurePanel", self.tr("Structure")),
            self._research("reconstruction", "ReconstructionPanel", self.tr("Auto-encoder")),
            self._research("hierarchy", "HierarchyPanel", self.tr("H-SMRS hierarchy")),
            self._research("correlation", "CorrelationPanel", self.tr("Correlation")),
        ]
        for each in (self.side, self.bottom, self.video, *self.research):
            # They must go with the window, even if no take ever opens and they are never placed.
            each.setParent(window)
            each.hide()
        for each in (self.side, self.video, *self.research):
            actions.menus["panels"].addAction(each.toggleViewAction())
        self.stage.figures.warm_up()
        self._had_media, self._lanes_height, self._grown_to = False, 0, 0
        session.project_changed.connect(self._follow_project)
        session.overlays.waveform_changed.connect(self._follow_project)
        window.suggesting.found.connect(lambda: self.show_tab(self.review))
        window.reviewing.changed.connect(
            lambda: self.show_tab(self.review) if window.reviewing.active else None
        )
        window.comparing.started.connect(lambda: self.show_tab(self.compare))

    def _research(self, name: str, panel: str, title: str) -> QDockWidget:
        def make() -> QWidget:
            made: QWidget = getattr(import_module(f"mocapsum_app.views.research.{name}"), panel)(
                self._window.session
            )
            return made

        made = dock(name, title, Lazy(make))
        made.toggleViewAction().triggered.connect(lambda shown: self._present(made) if shown else None)
        return made

    def _present(self, opened: QDockWidget) -> None:
        opened.raise_()
        self._window.resizeDocks(
            [opened], [max(opened.width(), self._window.width() * 2 // 5)], Qt.Orientation.Horizontal
        )

    def show_tab(self, panel: QWidget) -> None:
        self.side.show()
        self.tabs.setCurrentWidget(self._pages[panel])

    def arrange(self, remembered: bool) -> None:
        window, across = self._window, Qt.Orientation.Horizontal
        window.addDockWidget(Area.BottomDockWidgetArea, self.bottom)
        window.addDockWidget(Area.RightDockWidgetArea, self.video)
        window.splitDockWidget(self.video, self.side, across)
        for each in self.research:
            window.addDockWidget(Area.LeftDockWidgetArea, each)
            window.tabifyDockWidget(window.folder_dock, each)
        for each in (self.side, self.bottom, self.video, *self.research):
            each.setFloating(False)
            each.setVisible(each in (self.side, self.bottom))
        window.resizeDocks([self.side], [SIDE_WIDTH], across)
        window.resizeDocks(
            [self.bottom], [self.bottom.minimumSizeHint().height() + 30], Qt.Orientation.Vertical
        )
        if remembered:
            folder_shown = window.folder_dock.isVisible()
            window.restoreState(preferences.recall("layout", QByteArray()))
            window.folder_dock.setVisible(folder_shown)
            # The video comes with a take, and its room must not go to the side panel.
            self.video.hide()
            window.resizeDocks([self.side], [preferences.recall("side_width", SIDE_WIDTH)], across)
        self._had_media, self._lanes_height = False, 0
        QTimer.singleShot(0, self, self._follow_project)

    def fit_timeline_anew(self) -> None:
        """Give back the room that the last take's lanes took, unless the user has set the height since."""
        if self.bottom.height() == self._grown_to:
            self._window.resizeDocks([self.bottom], [self._height_for_lanes()], Qt.Orientation.Vertical)
            self._grown_to = self._height_for_lanes()
        self._lanes_height = 0

    def _height_for_lanes(self) -> int:
        height = self.bottom.height() + self.timeline.wanted_height() - self.timeline.height()
        return max(
            min(height, int(self._window.height() * TIMELINE_SHARE)), self.bottom.minimumSizeHint().height()
        )

    def remember(self) -> None:
        preferences.remember("layout", self._window.saveState())
        preferences.remember("side_width", self.side.width())

    def _follow_project(self) -> None:
        has_media = bool(self._window.session.project.media)
        if has_media != self._had_media:
            self._had_media, side_width = has_media, self.side.width()
            self.video.setVisible(has_media)
            self._window.resizeDocks([self.video, self.side], [360, side_width], Qt.Orientation.Horizontal)
        wanted = self.timeline.wanted_height()
        if wanted > self._lanes_height and self._height_for_lanes() > self.bottom.height():
            self._grown_to = self._height_for_lanes()
            self._window.resizeDocks([self.bottom], [self._grown_to], Qt.Orientation.Vertical)
        self._lanes_height = wanted
