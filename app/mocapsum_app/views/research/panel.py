"""What the researchers' panels share: a caption over a drawing, or advice while there is nothing to draw."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QSize, Qt, SignalInstance
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QWidget

from mocapsum_app.commands.saving_figures import Draw, save_figure_as
from mocapsum_app.session.naming import shown_name
from mocapsum_app.session.session import Session
from mocapsum_app.views.panels.base import Panel
from mocapsum_app.widgets.basic import STRETCH, boxed, button, column, label, row, scrolling
from mocapsum_core.errors import MocapError
from mocapsum_core.project.model import Lane
from mocapsum_core.util.progress import Progress

Result = TypeVar("Result")
SETTLE_MS = 60
NARROWEST = 260


class ResearchPanel(Panel):
    def __init__(self, session: Session, content: QWidget, *causes: SignalInstance) -> None:
        super().__init__(session.project_changed, session.selection.lane_changed, *causes, delay_ms=SETTLE_MS)
        self.session = session
        self.content = content
        self.caption = label(tone="muted")
        self.advice = label(tone="muted")
        self.advice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._job = f"research {id(self)}"
        self._computed_from: tuple[object, ...] = ()
        self.save_button = button(self.tr("Save figure…"), self.save_figure)
        self.save_button.setToolTip(self.tr("Save what is shown as PDF, SVG or PNG, laid out for a paper"))
        layout = column(self.caption, content, self.advice, row(STRETCH, self.save_button), margin=8)
        layout.setStretch(1, 1)
        layout.setStretch(2, 1)
        area = scrolling(boxed(layout))
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.setLayout(column(area))
        self.setMinimumWidth(NARROWEST)
        self.advise("")
        session.take_changed.connect(self.forget)

    def sizeHint(self) -> QSize:
        return QSize(720, 420)

    def figure(self) -> tuple[str, Draw]:
        """A word for the file's name, and what draws the present view for a paper."""
        raise NotImplementedError

    def save_figure(self) -> None:
        save_figure_as(self, self.session, *self.figure())

    def forget(self) -> None:
        self.advise("")

    def advise(self, advice: str) -> None:
        """Show this in place of the drawing, and drop any work for it."""
        self._stop()
        self.advice.setText(advice)
        self._show_content(False)

    def present(self, caption: str) -> None:
        self.caption.setText(caption)
        self._show_content(True)

    def _show_content(self, shown: bool) -> None:
        self.advice.setVisible(not shown)
        self.caption.setVisible(shown)
        self.save_button.setVisible(shown)
        self.content.setVisible(shown)

    def computed_lane(self, suits: Callable[[Lane], bool]) -> Lane | None:
        """The current lane if it suits, or else the last one that does."""
        lanes = [
            lane for lane in self.session.project.open_lanes() if lane.role == "computed" and suits(lane)
        ]
        current = self.session.selection.lane
        return next((lane for lane in lanes if lane is current), lanes[-1] if lanes else None)

    def await_result(self, lane: Lane) -> None:
        text = self.tr(
            "The model behind “{0}” is not in memory. If it does not appear soon, run its analysis again."
        )
        self.advise(text.format(shown_name(lane)))

    def compute(
        self,
        inputs: tuple[object, ...],
        title: str,
        work: Callable[[Progress], Result],
        done: Callable[[Result], object],
    ) -> None:
        """Run `work` in the background, unless it already ran on equal `inputs`."""
        if inputs == self._computed_from:
            return
        self._computed_from = inputs
        self.advice.setText(f"{title}…")
        self.session.jobs.start(title, work, done, key=self._job, failed=self._failed, quiet=True)

    def _failed(self, error: MocapError) -> None:
        self.advice.setText(str(error))
        self._show_content(False)

    def _stop(self) -> None:
        self._computed_from = ()
        if self.session.jobs.is_running(self._job):
            self.session.jobs.cancel(self._job)

    def hideEvent(self, event: QHideEvent) -> None:
        if self.session.jobs.is_running(self._job):
            self._stop()
