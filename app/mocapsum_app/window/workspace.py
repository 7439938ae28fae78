"""Where everything sits in the window, and remembering that."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QDockWidget, QMainWindow, QStackedWidget, QTabWidget, QWidget

from mocapsum_app import preferences
from mocapsum_app.actions.registry import Actions
from mocapsum_app.commands.groups import CommandGroups
from mocapsum_app.session.session import Session
from mocapsum_app.views.media.panel import MediaPanel
from mocapsum_app.views.panels.analyse import AnalysePanel
from mocapsum_app.views.panels.compare import ComparePanel
from mocapsum_app.views.panels.labels import LabelsPanel
from mocapsum_app.views.panels.marks_table import MarksPanel
from mocapsum_app.views.panels.review import ReviewPanel
from mocapsum_app.views.panels.search import SearchPanel
from mocapsum_app.views.panels.side_by_side import SideBySidePanel
from mocapsum_app.views.storyboard.page import StoryboardPage
from mocapsum_app.views.storyboard.strip import StoryboardStrip
from mocapsum_app.views.summary.page import SummaryPage
from mocapsum_app.views.timeline.timeline import Timeline
from mocapsum_app.views.viewer.picking import BodyPicker
from mocapsum_app.views.viewer.stage import Stage
from mocapsum_app.widgets.basic import boxed, column, configured, scrolling
from mocapsum_app.widgets.docks import Lazy, dock
from mocapsum_app.window.transport import Transport

if TYPE_CHECKING:
    from mocapsum_app.views.study.panel import StudyPanel

Area = Qt.DockWidgetArea
ACROSS = Qt.Orientation.Horizontal
DOWN = Qt.Orientation.Vertical
SIDE_WIDTH = 330
MATCHES_WIDTH = 360
"""Room for three cards side by side."""
SOON_MS = 30
"""Long enough for the window to repaint and take input first."""
TIMELINE_SHARE = 0.42
"""New lanes make the timeline grow, up to this much of the window."""


# These panels import much of the core, so their modules load only when they are first shown.
def _study_panel(groups: CommandGroups, actions: Actions) -> "StudyPanel":
    from mocapsum_app.views.study.panel import StudyPanel

    return StudyPanel(groups.folder, actions)


def _measures_panel(groups: CommandGroups, actions: Actions) -> QWidget:
    from mocapsum_app.views.research.measures import MeasuresPanel

    return MeasuresPanel(groups.measuring, actions)


def _structure_panel(session: Session) -> QWidget:
    from mocapsum_app.views.research.structure import StructurePanel

    return StructurePanel(session)


def _reconstruction_panel(session: Session) -> QWidget:
    from mocapsum_app.views.research.reconstruction import ReconstructionPanel

    return ReconstructionPanel(session)


def _hierarchy_panel(session: Session) -> QWidget:
    from mocapsum_app.views.research.hierarchy import HierarchyPanel

    return HierarchyPanel(session)


def _correlation_panel(session: Session) -> QWidget:
    from mocapsum_app.views.research.correlation import CorrelationPanel

    return CorrelationPanel(session)


class Workspace(QObject):
    """Made with the window, so that opening a take does not stall it, and shown with the first take."""

    play_wanted = Signal(int, int)
    """The start and stop of a repetition in the Summary."""

    def __init__(
        self, session: Session, window: QMainWindow, actions: Actions, groups: CommandGroups
    ) -> None:
        super().__init__(window)
        self._session = session
        self._window = window
        self._had_media = False
        self._lanes_height = 0
        self._grown_to = 0
        """The height that the timeline was last given for its lanes."""

        self.stage = Stage(session)
        self.picker = BodyPicker(self.stage, groups.measuring)
        self.page = Lazy(lambda: StoryboardPage(session))
        self.summary = Lazy(partial(self._summary_page, groups, actions))
        self.views = QStackedWidget()
        for view in (self.stage, self.page, self.summary):
            self.views.addWidget(view)
        self.strip = StoryboardStrip(session)
        self.strip.setFixedHeight(104)
        self.centre = boxed(column(self.views, self.strip, spacing=0))

        self.transport = Transport(session, actions)
        self.timeline = Timeline(session, groups.marking.snap)
        self.timeline.view.action_wanted.connect(lambda name: actions[name].trigger())
        self.timeline.view.menu_wanted.connect(actions.pop_up)
        bottom = column(self.transport, self.timeline, spacing=0)
        bottom.setStretchFactor(self.timeline, 1)

        self.analyse = Lazy(lambda: AnalysePanel(groups.analysing, actions))
        self.labels = Lazy(lambda: LabelsPanel(groups.labelling, groups.marking, actions))
        self.review = Lazy(lambda: ReviewPanel(groups.suggesting, groups.reviewing, actions))
        self.marks = Lazy(lambda: MarksPanel(session))
        self.compare = Lazy(lambda: ComparePanel(groups.comparing, actions))
        self.beside = Lazy(lambda: SideBySidePanel(groups.aligning, groups.contrasting, actions))
        self._tab_pages: dict[QWidget, QWidget] = {}
        self.tabs = self._make_tabs()
        self._offer_alignment()
        self.media = MediaPanel(session, actions)
        self.study = Lazy(partial(_study_panel, groups, actions))
        self.search = Lazy(lambda: SearchPanel(groups.searching, actions))

        self.folder = dock("folder", self.tr("Folder"), self.study)
        self.matches = dock("search", self.tr("Search"), self.search)
        self.bottom = dock("timeline", self.tr("Timeline"), boxed(bottom), bare=True)
        self.side = dock("side", self.tr("Side panel"), self.tabs, bare=True)
        self.video = dock("video", self.tr("Video and music"), self.media)
        self.measures = dock("measures", self.tr("Measures"), Lazy(partial(_measures_panel, groups, actions)))
        self.research = [
            self.measures,
            self._research_dock("structure", self.tr("Structure"), _structure_panel),
            self._research_dock("reconstruction", self.tr("Auto-encoder"), _reconstruction_panel),
            self._research_dock("hierarchy", self.tr("H-SMRS hierarchy"), _hierarchy_panel),
            self._research_dock("correlation", self.tr("Correlation"), _correlation_panel),
        ]
        window.addDockWidget(Area.LeftDockWidgetArea, self.folder)
        self.folder.hide()
        for each in (self.side, self.bottom, self.video, self.matches, *self.research):
            # They must go with the window, even if no take ever opens and they are never placed.
            each.setParent(window)
            each.hide()
        for each in (self.folder, self.matches, self.side, self.video, *self.research):
            actions.menus["panels"].addAction(each.toggleViewAction())
        self.stage.figures.warm_up()
        self._connect(actions, groups)

    def _summary_page(self, groups: CommandGroups, actions: Actions) -> SummaryPage:
        page = SummaryPage(groups.summarizing, actions)
        page.canvas.play_wanted.connect(self.play_wanted)
        return page

    def show_view(self, view: QWidget) -> None:
        """The stage, or a page that takes its room and the storyboard's."""
        self.views.setCurrentWidget(view)
        self.strip.setVisible(view is self.stage)

    def _make_tabs(self) -> QTabWidget:
        tabs = configured(QTabWidget(), accessibleName=self.tr("Side panel"))
        tabs.tabBar().setAccessibleName(self.tr("Side panel"))
        tabs.tabBar().setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for title, panel in (
            (self.tr("Analyse"), self.analyse),
            (self.tr("Labels"), self.labels),
            (self.tr("Review"), self.review),
            (self.tr("Marks"), self.marks),
            (self.tr("Compare"), self.compare),
            (self.tr("Align"), self.beside),
        ):
            self._tab_pages[panel] = scrolling(panel)
            tabs.addTab(self._tab_pages[panel], title)
        return tabs

    def _offer_alignment(self) -> None:
        """Its tab is there only while two performances are."""
        tabs = self.tabs
        is_shown = self._session.side_by_side.shown is not None
        tabs.setTabVisible(tabs.indexOf(self._tab_pages[self.beside]), is_shown)
        tabs.setMinimumWidth(tabs.tabBar().sizeHint().width() + 6)

    def _research_dock(self, name: str, title: str, make: Callable[[Session], QWidget]) -> QDockWidget:
        made = dock(name, title, Lazy(partial(make, self._session)))
        made.toggleViewAction().triggered.connect(lambda shown: self._present(made) if shown else None)
        return made

    def _connect(self, actions: Actions, groups: CommandGroups) -> None:
        # These actions read what is chosen in a panel.
        actions.bind("run_key_frame_method", lambda: self.analyse.content.key_frame_form.start())
        actions.bind("run_pattern_method", lambda: self.analyse.content.pattern_form.start())
        actions.bind("keep_dispute", lambda: self.study.content.disputes.settle(keep=True))
        actions.bind("drop_dispute", lambda: self.study.content.disputes.settle(keep=False))
        groups.opening.prepare = self.stage.figures.prepare
        self.media.attached.connect(groups.opening.join_video)
        groups.opening.video_left_over.connect(self.media.attach)
        groups.counting.heard_path = self.media.heard_path
        groups.measuring.panel_wanted.connect(self.measures.show)
        groups.measuring.panel_wanted.connect(lambda: self._present(self.measures))
        groups.folder.entered.connect(self._show_folder)
        groups.searching.started.connect(self._show_matches)
        for signal in (groups.suggesting.found, groups.modelling.suggested, groups.reviewing.started):
            signal.connect(lambda: self.show_tab(self.review))
        groups.comparing.started.connect(lambda: self.show_tab(self.compare))
        groups.aligning.aligner.prepare = self.stage.figures.prepare_counterpart
        self._session.side_by_side.changed.connect(self._offer_alignment)
        self._session.side_by_side.arrived.connect(lambda: self.show_tab(self.beside))
        self._session.project_changed.connect(self._follow_project)
        self._session.overlays.waveform_changed.connect(self._follow_project)
        self._session.curves.changed.connect(self._follow_project)
        self._session.cleaning.changed.connect(lambda: QTimer.singleShot(SOON_MS, self, self._prepare_strip))

    def _prepare_strip(self) -> None:
        """Fit the storyboard's figures now. When the first lane lands, the next job competes for the time."""
        if self._session.cleaning.cleaned is not None:
            self.strip.thumbnails.artist()

    def _show_folder(self) -> None:
        self.study.content.show()
        self.folder.show()
        self.folder.raise_()

    def _show_matches(self) -> None:
        self.matches.show()
        self.matches.raise_()
        self._window.resizeDocks([self.matches], [max(self.matches.width(), MATCHES_WIDTH)], ACROSS)
        self.search.content.grid.setFocus()

    def _present(self, opened: QDockWidget) -> None:
        opened.raise_()
        width = max(opened.width(), self._window.width() * 2 // 5)
        self._window.resizeDocks([opened], [width], ACROSS)

    def show_tab(self, panel: QWidget) -> None:
        self.side.show()
        self.tabs.setCurrentWidget(self._tab_pages[panel])

    def arrange(self, remembered: bool) -> None:
        window = self._window
        window.addDockWidget(Area.BottomDockWidgetArea, self.bottom)
        window.addDockWidget(Area.RightDockWidgetArea, self.video)
        window.splitDockWidget(self.video, self.side, ACROSS)
        for each in (self.matches, *self.research):
            window.addDockWidget(Area.LeftDockWidgetArea, each)
            window.tabifyDockWidget(self.folder, each)
        for each in (self.side, self.bottom, self.video, self.matches, *self.research):
            each.setFloating(False)
            each.setVisible(each in (self.side, self.bottom))
        window.resizeDocks([self.side], [SIDE_WIDTH], ACROSS)
        window.resizeDocks([self.bottom], [self.bottom.minimumSizeHint().height() + 30], DOWN)
        if remembered:
            folder_shown = self.folder.isVisible()
            window.restoreState(preferences.recall("layout", QByteArray()))
            self.folder.setVisible(folder_shown)
            self.matches.hide()
            # The video comes with a take, and its room must not go to the side panel.
            self.video.hide()
            window.resizeDocks([self.side], [preferences.recall("side_width", SIDE_WIDTH)], ACROSS)
        self._had_media = False
        # The docks have their sizes only once the window has been laid out.
        QTimer.singleShot(0, self, self._fit_to_project)

    def _fit_to_project(self) -> None:
        self._lanes_height = 0
        self._follow_project()

    def fit_timeline_anew(self) -> None:
        """Give back the room that the last take's lanes took, unless the user has set the height since."""
        if self.bottom.height() == self._grown_to:
            self._window.resizeDocks([self.bottom], [self._height_for_lanes()], DOWN)
            self._grown_to = self._height_for_lanes()
        self._lanes_height = 0

    def _height_for_lanes(self) -> int:
        height = self.bottom.height() + self.timeline.wanted_height() - self.timeline.height()
        most = int(self._window.height() * TIMELINE_SHARE)
        return max(min(height, most), self.bottom.minimumSizeHint().height())

    def remember(self) -> None:
        preferences.remember("layout", self._window.saveState())
        preferences.remember("side_width", self.side.width())

    def _follow_project(self) -> None:
        take = self._session.recording
        # A take's own video is in the main view.
        has_media = len(self._session.project.media) > bool(take and take.video)
        if has_media != self._had_media:
            self._had_media = has_media
            side_width = self.side.width()
            self.video.setVisible(has_media)
            self._window.resizeDocks([self.video, self.side], [360, side_width], ACROSS)
        wanted = self.timeline.wanted_height()
        if wanted > self._lanes_height and self._height_for_lanes() > self.bottom.height():
            self._grown_to = self._height_for_lanes()
            self._window.resizeDocks([self.bottom], [self._grown_to], DOWN)
        self._lanes_height = wanted
