"""The open take's disputes, to step through and settle."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QListWidget, QWidget

from mocapsum_app.actions.registry import Actions
from mocapsum_app.session.session import Session
from mocapsum_app.widgets.basic import choice, column, configured, label, offer, row
from mocapsum_core.errors import MocapError
from mocapsum_core.project.model import Mark
from mocapsum_core.study.consensus import consensus_lane, settle
from mocapsum_core.study.entry import annotated_lanes, disputes

MOST_LISTED = 200


class Disputes(QWidget):
    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__()
        self._session = session
        self._marks: list[Mark] = []
        self._visited_id = ""
        self.heading = label(tone="heading")
        self.votes = label(tone="muted")
        self.listed = configured(QListWidget(), accessibleName=self.tr("Disputes"))
        self.listed.setFixedHeight(4 * self.fontMetrics().height() + 12)
        self.labels = choice(self.tr("Label to keep"))
        self.keep = actions.button("keep_dispute", self.tr("Keep"), primary=True)
        self.drop = actions.button("drop_dispute", self.tr("Drop"))
        self.onward = actions.button("next_disputed_take")
        self.setLayout(
            column(self.heading, self.listed, self.votes, row(self.labels, self.keep, self.drop), self.onward)
        )
        self.listed.currentRowChanged.connect(self._visit)
        self.listed.itemClicked.connect(self._visit)
        session.project_changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        lane = consensus_lane(self._session.project)
        marks = disputes(lane)
        self.setHidden(lane is None)
        self.heading.setText(
            self.tr("Disputes to settle: {0}").format(len(marks))
            if marks
            else self.tr("No disputes in this take")
        )
        for widget in (self.listed, self.votes, self.labels, self.keep, self.drop):
            widget.setHidden(not marks)
        self.onward.setHidden(bool(marks))
        if marks[:MOST_LISTED] == self._marks:
            return
        self._marks = marks[:MOST_LISTED]
        place = max(self.listed.currentRow(), 0)
        clock = self._session.playback.clock
        text = self.tr("frame {0}  {1}  ({2:.0%} of the votes)")
        with QSignalBlocker(self.listed):
            self.listed.clear()
            for mark in self._marks:
                self.listed.addItem(text.format(clock.frame_at(mark.index), mark.label, mark.confidence))
            self.listed.setCurrentRow(min(place, len(self._marks) - 1))
        if marks:
            self._describe(self._marks[self.listed.currentRow()])

    def _describe(self, mark: Mark) -> None:
        project = self._session.project
        reach = round(self._session.playback.clock.rate)
        near = (
            item
            for lane in annotated_lanes(project)
            for item in lane.between(mark.index - reach, mark.index + reach)
        )
        codes = dict.fromkeys(
            [mark.label, *(item.label for item in near), *(each.code for each in project.vocabulary)]
        )
        offer(self.labels, [(code or self.tr("no label"), code) for code in codes])
        self.labels.setCurrentIndex(0)
        self.votes.setText(mark.note)

    def visit_first(self) -> None:
        with QSignalBlocker(self.listed):
            self.listed.setCurrentRow(0)
        self._visit()

    def _visit(self) -> None:
        if self._marks:
            mark = self._marks[self.listed.currentRow()]
            self._visited_id = mark.id
            self._describe(mark)
            self._session.selection.select(consensus_lane(self._session.project), [mark])
            self._session.playback.pause_at(mark.index)

    def settle(self, keep: bool) -> None:
        """Keep or drop the chosen dispute, and go to the next."""
        lane = consensus_lane(self._session.project)
        if lane is None or not self._marks:
            raise MocapError(self.tr("No disputes in this take"))
        mark = self._marks[self.listed.currentRow()]
        if mark.id != self._visited_id and mark.index != self._session.playback.index:
            chosen_label = self.labels.currentIndex()
            self._visit()
            self.labels.setCurrentIndex(chosen_label)
            self._session.notices.said.emit(self.tr("This is the disputed pose. Now keep it or drop it."))
            return
        edit = settle(lane, mark, keep, self.labels.currentData())
        self._session.edit(edit, self.tr("Settle a dispute"))
        self._visit()
