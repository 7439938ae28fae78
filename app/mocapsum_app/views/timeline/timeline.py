"""The timeline with its scroll bar and overview."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollBar, QWidget

from mocapsum_app.session.session import Session
from mocapsum_app.views.timeline.geometry import RULER_HEIGHT, lay_out
from mocapsum_app.views.timeline.interaction import InteractiveTimeline
from mocapsum_app.views.timeline.overview import Overview
from mocapsum_app.widgets.basic import column, configured, row
from mocapsum_core.project.model import Lane

GROWN_MS = 30


class Timeline(QWidget):
    def __init__(self, session: Session, snap: Callable[[int], int]) -> None:
        super().__init__()
        self._session = session
        self.view = InteractiveTimeline(session, snap)
        self.view.setMinimumHeight(90)
        self._bar = configured(QScrollBar(), accessibleName=self.tr("Scroll the lanes"), singleStep=30)
        self._bar.valueChanged.connect(self.view.scroll_to)
        self.view.scroll_wanted.connect(self._bar.setValue)
        self.setLayout(column(row(self.view, self._bar, spacing=0), Overview(self.view), spacing=2))
        self._known_lanes: set[str] = set()
        session.take_changed.connect(self._note_lanes)
        session.project_changed.connect(self._fit_bar)
        session.project_changed.connect(self._reveal_new_figures)
        session.curves.changed.connect(self._fit_bar)
        session.overlays.waveform_changed.connect(self._fit_bar)
        session.selection.lane_changed.connect(self._reveal_lane)

    def wanted_height(self) -> int:
        """What shows every lane without scrolling."""
        return lay_out(self._session, 0)[-1].bottom + self.height() - int(self.view.height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_bar()

    def _fit_bar(self) -> None:
        hidden = max(self.wanted_height() - self.height(), 0)
        self._bar.setRange(0, hidden)
        self._bar.setPageStep(self.view.height())
        self._bar.setVisible(hidden > 0)

    def _note_lanes(self) -> None:
        self._known_lanes = {lane.id for lane in self._session.project.lanes}

    def _reveal_new_figures(self) -> None:
        """Analyse's main result must not land out of sight. The current lane still comes first."""
        new = [lane for lane in self._session.shown_lanes() if lane.id not in self._known_lanes]
        self._note_lanes()
        figures = [lane for lane in new if lane.kind == "segments"]
        if figures and not self.view.holds_still:
            # By then the timeline has grown as far as it may.
            QTimer.singleShot(GROWN_MS, self, lambda: self._reveal(figures[0], self._session.selection.lane))

    def _reveal_lane(self) -> None:
        self._reveal(self._session.selection.lane)

    def _reveal(self, *lanes: Lane | None) -> None:
        """Scroll as little as brings each into sight, one after another."""
        self._fit_bar()
        bands = {band.lane.id: band for band in lay_out(self._session, 0) if band.lane}
        for lane in lanes:
            if lane and (band := bands.get(lane.id)):
                lowest = band.bottom - self.view.height()
                highest = band.top - RULER_HEIGHT
                self._bar.setValue(min(max(self._bar.value(), lowest), highest))
