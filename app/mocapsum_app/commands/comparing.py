"""Keeping a comparison of two lanes up to date, and stepping through it."""

from bisect import bisect_left, bisect_right
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

import mocapsum_core as core
from mocapsum_app.commands.base import Commands
from mocapsum_app.dialogs.tables import TablesDialog
from mocapsum_app.session.naming import shown_name
from mocapsum_app.session.overlays import Compared
from mocapsum_app.session.session import Session
from mocapsum_app.widgets import asking
from mocapsum_core.errors import MocapError
from mocapsum_core.project.model import Lane, item_start
from mocapsum_core.rhythm.contacts import is_footfall_lane
from mocapsum_core.util.progress import Progress

if TYPE_CHECKING:
    from mocapsum_core.evaluation.comparison import Comparison
    from mocapsum_core.util.table import Table

SETTLE_MS = 250


def _starts_at(lane: Lane, index: int) -> bool:
    return any(item.start == index for item in lane.between(index, index + 1))


class Comparing(Commands):
    started = Signal()
    pair_shown = Signal(int, int)
    """The rows of the reference's and the candidate's poses."""

    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(session, window)
        self.reference_id = self.candidate_id = ""
        self.tolerance: float | None = None
        self.active = False
        self._showing_partner = False
        self._settle = QTimer(self, interval=SETTLE_MS, singleShot=True)
        self._settle.timeout.connect(self._run)
        session.project_changed.connect(self._project_changed)
        session.take_changed.connect(self.clear_comparison)
        session.playback.moved.connect(self._show_partner)

    def pair(self) -> tuple[Lane, Lane] | None:
        """The chosen lanes; until there are any, the first expert's lane against the first computed one.

        Footfalls come last, and are paired only with other footfalls unless the user chooses otherwise.
        """
        lanes = self.session.shown_lanes()
        by_id = {lane.id: lane for lane in lanes}
        likely = sorted(
            lanes, key=lambda lane: (not lane.items, is_footfall_lane(lane), lane.role != "expert")
        )
        reference = by_id.get(self.reference_id) or next(iter(likely), None)
        if reference is None:
            return None
        alike = [lane for lane in lanes if is_footfall_lane(lane) == is_footfall_lane(reference)]
        others = sorted(
            (lane for lane in alike if lane is not reference),
            key=lambda lane: (not lane.items, lane.kind != reference.kind, lane.role != "computed"),
        )
        candidate = by_id.get(self.candidate_id) or next(iter(others), None)
        return (reference, candidate) if candidate else None

    def compare(self) -> None:
        pair = self.pair()
        if pair is None:
            raise MocapError(self.tr("Comparing takes two lanes: press Analyse, or import another's marks."))
        self.reference_id, self.candidate_id = (lane.id for lane in pair)
        self.active = True
        self.started.emit()
        self._run()

    def clear_comparison(self) -> None:
        self.active = False
        self.session.jobs.cancel("compare")
        self.session.overlays.set_compared(None)
        self._show_partner()

    def next_disagreement(self) -> None:
        rows = self._disagreements()
        self._go_to(rows, bisect_right(rows, self.playback.index) % len(rows))

    def previous_disagreement(self) -> None:
        rows = self._disagreements()
        self._go_to(rows, (bisect_left(rows, self.playback.index) - 1) % len(rows))

    def comparison_tables(self) -> None:
        comparison = self._comparison()
        tables = [comparison.table()]
        if comparison.confusion is not None:
            tables.append(comparison.confusion)
        TablesDialog(
            self.window,
            self.session.jobs,
            self.tr("Comparison"),
            tables,
            notices=comparison.warnings,
            inputs=self.recording.sources,
        ).present()

    def compare_methods(self) -> None:
        from mocapsum_app.widgets.method_chooser import MethodChooser

        self.session.project.refuse_if_blind()
        take = self.recording
        title = self.tr("All methods at equal counts")
        chooser = MethodChooser()
        if not asking.Dialog(self.window, title, chooser, accept=self.tr("Compare")).ask():
            return
        project = self.session.project.snapshot()
        settings = chooser.settings()
        settings["tolerance"] = self.tolerance
        pair = self.pair()
        shown = pair[0] if pair else self.selection.lane
        reference = None
        if shown and shown.kind == "marks" and shown.standing() and not is_footfall_lane(shown):
            reference = project.lane_by_id(shown.id)

        def work(progress: Progress) -> list["Table"]:
            return core.compare_methods(
                take, reference, corrections=project.corrections, progress=progress, **settings
            )

        def done(tables: list["Table"]) -> None:
            TablesDialog(self.window, self.session.jobs, title, tables, inputs=take.sources).present()

        self.session.jobs.start(self.tr("Comparing all methods"), work, done, key="compare methods")

    def _project_changed(self) -> None:
        shown = {lane.id for lane in self.session.shown_lanes()}
        if self.active and not {self.reference_id, self.candidate_id} <= shown:
            self.clear_comparison()
        elif self.active:
            self._settle.start()

    def _run(self) -> None:
        project = self.session.project.snapshot()
        take = self.recording
        tolerance = self.tolerance
        reference = project.lane_by_id(self.reference_id)
        candidate = project.lane_by_id(self.candidate_id)
        if not (self.active and reference and candidate):
            return
        # These are copies. The comparison names them in its warnings and tables.
        reference.name, candidate.name = shown_name(reference), shown_name(candidate)

        def work(progress: Progress) -> "Comparison":
            return core.compare(
                take, reference, candidate, tolerance, corrections=project.corrections, progress=progress
            )

        def done(comparison: "Comparison") -> None:
            self.session.overlays.set_compared(Compared(reference.id, candidate.id, comparison))
            self._show_partner()

        self.session.jobs.start(self.tr("Comparing"), work, done, key="compare")

    def _comparison(self) -> "Comparison":
        compared = self.session.overlays.compared
        if compared is None:
            raise MocapError(self.tr("Compare two lanes first."))
        return compared.comparison

    def _disagreements(self) -> list[int]:
        if rows := self._comparison().disagreements():
            return rows
        raise MocapError(self.tr("The two lanes agree everywhere."))

    def _go_to(self, rows: list[int], place: int) -> None:
        self.playback.pause_at(rows[place])
        self._show_partner()
        self.notices.said.emit(self.tr("Disagreement {0} of {1}").format(place + 1, len(rows)))

    def _show_partner(self) -> None:
        """On a mark of either lane, overlay the other lane's nearest pose."""
        pair = self.pair() if self.session.overlays.compared and not self.playback.playing else None
        index = self.playback.index
        partner = None
        if pair:
            reference, candidate = pair
            if candidate.items and _starts_at(reference, index):
                partner = self._nearest_start(candidate, index)
                self.pair_shown.emit(index, partner)
            elif reference.items and _starts_at(candidate, index):
                partner = self._nearest_start(reference, index)
                self.pair_shown.emit(partner, index)
        if partner is not None or self._showing_partner:
            self._showing_partner = partner is not None
            self.session.overlays.set_compared_index(partner)

    def _nearest_start(self, lane: Lane, index: int) -> int:
        place = bisect_left(lane.items, index, key=item_start)
        either_side = [item.start for item in lane.items[max(place - 1, 0) : place + 1]]
        return self.playback.clock.clamp(min(either_side, key=lambda row: abs(row - index)))
