"""The timeline with its scroll bar and overview."""

from collections.abc import Callable

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollBar, QWidget

from mocapsum_app.session.session import Session
from mocapsum_app.views.timeline.geometry import RULER_HEIGHT, lay_out
from mocapsum_app.views.timeline.interaction import InteractiveTimeline
from mocapsum_app.views.timeline.overview import Overview
from mocapsum_app.widgets.basic import column, configured, row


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
        session.project_changed.connect(self._fit_bar)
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

    def _reveal_lane(self) -> None:
        self._fit_bar()
        for band in lay_out(self._session, 0):
            if band.lane is not None and band.lane is self._session.selection.lane:
                lowest = band.bottom - self.view.height()
                highest = band.top - RULER_HEIGHT
                self._bar.setValue(min(max(self._bar.value(), lowest), highest))
