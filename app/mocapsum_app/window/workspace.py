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
from mocapsum_app.window.room import ACROSS, DOWN, SIDE_WIDTH, Room
from mocapsum_app.window.transport import Transport

if TYPE_CHECKING:
    from mocapsum_app.views.study.panel import StudyPanel

Area = Qt.DockWidgetArea
FOLDER_WIDTH = 380
MATCHES_WIDTH = 380
"""Room for three cards side by side."""
SOON_MS = 30
"""Long enough for the window to repaint and take input first."""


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

        self.stage = Stage(session)
        self.picker = BodyPicker(self.stage, groups.measuring, groups.correcting)
        self.page = Lazy(lambda: StoryboardPage(session))
        self.summary = Lazy(partial(self._summary_page, groups, actions))
        self.views = QStackedWidget()
        for view in (self.stage, self.page, self.summary):
            self.views.addWidget(view)
        # Otherwise the widest page, even while hidden, would push the window off a small screen.
        self.views.setMinimumSize(self.stage.minimumSize())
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
        self.labels = Lazy(lambda: LabelsPanel(groups.labelling, actions))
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
            self._research_dock("structure", self.tr("How patterns connect"), _structure_panel),
            self._research_dock("reconstruction", self.tr("Rebuilt pose"), _reconstruction_panel),
            self._research_dock("hierarchy", self.tr("Layers of typical poses"), _hierarchy_panel),
            self._research_dock("correlation", self.tr("Coverage of key frames"), _correlation_panel),
        ]
        window.addDockWidget(Area.LeftDockWidgetArea, self.folder)
        self.folder.hide()
        for each in (self.side, self.bottom, self.video, self.matches, self.measures, *self.research):
            # They must go with the window, even if no take ever opens and they are never placed.
            each.setParent(window)
            each.hide()
        for each in (self.folder, self.matches, self.side, self.video, self.measures, *self.research):
            actions.menus["panels"].addAction(each.toggleViewAction())
        self.room = Room(
            window, self.centre, self.timeline, self.bottom, (self.side, self.measures), self.video
        )
        self.stage.figures.warm_up()
        # Every take shows this panel, and opening one has enough else to do.
        QTimer.singleShot(SOON_MS, self, lambda: self.analyse.content)
        self._connect(actions, groups)

    def _summary_page(self, groups: CommandGroups, actions: Actions) -> SummaryPage:
        page = SummaryPage(groups.summarizing, actions)
        page.canvas.play_wanted.connect(self.play_wanted)
        return page

    def show_view(self, view: QWidget) -> None:
        """The stage, or a page that takes its room and the storyboard's."""
        self.views.setCurrentWidget(view)
        self._offer_strip()

    def _offer_strip(self) -> None:
        """Two performances need the room more than an empty storyboard does."""
        lane = self._session.selection.lane
        gives_way = self._session.side_by_side.shown is not None and not (lane and lane.items)
        self.strip.setVisible(self.views.currentWidget() is self.stage and not gives_way)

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
        if not is_shown and tabs.currentWidget() is self._tab_pages[self.beside]:
            tabs.setCurrentIndex(0)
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
        groups.measuring.panel_wanted.connect(self.measures.raise_)
        self.measures.toggleViewAction().triggered.connect(self.measures.raise_)
        groups.folder.entered.connect(self._show_folder)
        groups.searching.started.connect(self._show_matches)
        for signal in (groups.suggesting.found, groups.modelling.suggested, groups.reviewing.started):
            signal.connect(lambda: self.show_tab(self.review))
        groups.comparing.started.connect(lambda: self.show_tab(self.compare))
        groups.aligning.aligner.prepare = self.stage.figures.prepare_counterpart
        self._session.side_by_side.changed.connect(self._offer_alignment)
        self._session.side_by_side.arrived.connect(lambda: self.show_tab(self.beside))
        self._session.side_by_side.changed.connect(self._offer_strip)
        self._session.selection.lane_changed.connect(self._offer_strip)
        self._session.project_changed.connect(self._offer_strip)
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
        self._open(self.folder, FOLDER_WIDTH)

    def _show_matches(self) -> None:
        self._open(self.matches, MATCHES_WIDTH)
        self.search.content.grid.setFocus()

    def _open(self, panel: QDockWidget, width: int) -> None:
        """The panels at the left share a place, and one must not inherit another's width."""
        was_open = panel.isVisible()
        panel.show()
        panel.raise_()
        if not was_open:
            self.room.widen(panel, width)

    def _present(self, opened: QDockWidget) -> None:
        opened.raise_()
        self.room.widen(opened, self._window.width() * 2 // 5)

    def show_tab(self, panel: QWidget) -> None:
        self.side.show()
        self.side.raise_()
        self.tabs.setCurrentWidget(self._tab_pages[panel])

    def arrange(self, remembered: bool) -> None:
        window = self._window
        window.addDockWidget(Area.BottomDockWidgetArea, self.bottom)
        window.addDockWidget(Area.RightDockWidgetArea, self.video)
        window.splitDockWidget(self.video, self.side, ACROSS)
        # Measures are picked by clicking the dancers, so that panel takes none of their room.
        window.tabifyDockWidget(self.side, self.measures)
        for each in (self.matches, *self.research):
            window.addDockWidget(Area.LeftDockWidgetArea, each)
            window.tabifyDockWidget(self.folder, each)
        for each in (self.side, self.bottom, self.video, self.matches, self.measures, *self.research):
            each.setFloating(False)
            each.setVisible(each in (self.side, self.bottom))
        window.resizeDocks([self.bottom], [self.bottom.minimumSizeHint().height() + 30], DOWN)
        if remembered:
            folder_shown = self.folder.isVisible()
            window.restoreState(preferences.recall("layout", QByteArray()))
            self.folder.setVisible(folder_shown)
            self.matches.hide()
            # The video comes with a take.
            self.video.hide()
        self._had_media = False
        self.room.start(preferences.recall("side_width", SIDE_WIDTH) if remembered else SIDE_WIDTH)
        QTimer.singleShot(0, self, self._follow_project)

    def remember(self) -> None:
        preferences.remember("layout", self._window.saveState())
        preferences.remember("side_width", self.room.side_width)

    def _follow_project(self) -> None:
        take = self._session.recording
        # A take's own video is in the main view.
        has_media = len(self._session.project.media) > bool(take and take.video)
        if has_media != self._had_media:
            self._had_media = has_media
            self.video.setVisible(has_media)
        self.room.follow_lanes()
