"""The commands of measuring the body."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from mocapsum_app.commands.base import Commands
from mocapsum_app.commands.tables import save_table
from mocapsum_app.session.measures import ChosenMeasures
from mocapsum_app.session.naming import shown_name
from mocapsum_app.session.session import Session
from mocapsum_core.errors import MocapError

if TYPE_CHECKING:
    from mocapsum_core.measures.measure import Measure


class Measuring(Commands):
    panel_wanted = Signal()

    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(session, window)
        self.measures = ChosenMeasures(session, self)

    def set_shown(self, measure: "Measure", shown: bool) -> None:
        if shown:
            self.session.attempt(lambda: self.measures.add([measure]))
        else:
            self.measures.remove([measure.name])

    def show_measures(self) -> None:
        self.measures.with_catalog(lambda catalog: self.panel_wanted.emit())

    def save_measures(self) -> None:
        lane = self.lane
        if not lane.standing():
            raise MocapError(
                self.tr("“{0}” is empty, so there is nothing to measure.").format(shown_name(lane))
            )
        _, work = self.measures.request(lane)
        self.session.jobs.start(
            self.tr("Measuring"),
            lambda progress: work(progress).table(),
            lambda table: save_table(self, table),
        )

    def clear_measures(self) -> None:
        self.measures.remove(list(self.measures.chosen))
