"""The direct ways to a clip for a phone."""

from typing import Any

from PySide6.QtWidgets import QWidget

from mocapsum_app.commands.base import Commands
from mocapsum_app.commands.exchanging import Exchanging
from mocapsum_app.commands.summarizing import Summarizing
from mocapsum_app.session.session import Session
from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.limits import rows_of_selection
from mocapsum_core.project.model import Segment
from mocapsum_core.recording import Rows


class Filming(Commands):
    def __init__(
        self, session: Session, window: QWidget, summarizing: Summarizing, exchanging: Exchanging
    ) -> None:
        super().__init__(session, window)
        self._summarizing = summarizing
        self._exchanging = exchanging

    def make_clip(self) -> None:
        """Of the selected segments, or else the range, or else the whole take."""
        take = self.recording
        segments = [item for item in self.selection.items if isinstance(item, Segment)]
        self._ask({}, rows_of_selection(take, segments) if segments else self.playback.range)

    def make_summary_clip(self) -> None:
        self.session.project.refuse_if_blind()
        figures = self._summarizing.figures()
        if figures is None:
            raise MocapError(self.tr("There are no figures yet: press Analyse first."))
        # The dialog ticks the current lane, and the clip is to be of the Summary that is on show.
        self.selection.set_lane(figures)
        self._ask({"summary": True}, None)

    def _ask(self, options: dict[str, Any], rows: Rows | None) -> None:
        from mocapsum_app.dialogs.export import ExportPreset, ask_export

        if chosen := ask_export(self.window, self.session, ExportPreset("film", options, rows)):
            self._exchanging.write(chosen)
