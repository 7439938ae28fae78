"""Placing marks: in which lane, and on which frame."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu, QSpinBox, QWidget

from mocapsum_app import preferences
from mocapsum_app.actions.registry import Actions
from mocapsum_app.commands.base import Commands
from mocapsum_app.session.session import Kind, Session
from mocapsum_app.widgets import basic
from mocapsum_app.widgets.asking import Dialog
from mocapsum_core.project import items
from mocapsum_core.project.lanes import is_own
from mocapsum_core.project.model import Lane, Mark, Segment
from mocapsum_core.util.progress import Progress

SNAP_SECONDS = 0.2


class Marking(Commands):
    def __init__(self, session: Session, window: QWidget, actions: Actions) -> None:
        super().__init__(session, window)
        self.snapping = preferences.recall("snapping", "")
        """`holds`, `beats`, `footfalls`, or empty."""
        self.reaction_ms = preferences.recall("reaction_ms", 0)
        self._holds: list[int] = []
        session.cleaning.changed.connect(self._find_holds)
        self._offer_snapping(actions.menus["snapping"])

    def _offer_snapping(self, menu: QMenu) -> None:
        targets = {
            "": self.tr("Nothing"),
            "holds": self.tr("Holds and turns"),
            "beats": self.tr("Beats"),
            "footfalls": self.tr("Footfalls"),
        }
        group = QActionGroup(menu)
        for snapping, title in targets.items():
            entry = group.addAction(menu.addAction(title, partial(self.set_snapping, snapping)))
            entry.setCheckable(True)
            entry.setChecked(snapping == self.snapping)

    def set_snapping(self, snapping: str) -> None:
        self.snapping = snapping
        preferences.remember("snapping", snapping)
        self._find_holds()

    def set_reaction(self) -> None:
        title = self.tr("My reaction time")
        about = self.tr("A mark that you make while the take plays is put this much earlier.")
        time = basic.configured(QSpinBox(), maximum=1000, singleStep=25, suffix=" ms", accessibleName=title)
        time.setValue(self.reaction_ms)
        if Dialog(self.window, title, basic.label(about), time).ask():
            self.reaction_ms = time.value()
            preferences.remember("reaction_ms", self.reaction_ms)

    def snap(self, index: int) -> int:
        """The nearest hold, beat or foot strike, if snapping is on and one is near; otherwise `index`."""
        clock = self.playback.clock
        targets: Sequence[int] = ()
        if self.snapping == "holds":
            targets = self._holds
        elif self.snapping == "beats":
            targets = self.session.project.beats.indices
        elif self.snapping == "footfalls":
            targets = self.session.footwork.strikes(self.selection.dancer)
        place = bisect_left(targets, index)
        either_side = targets[max(place - 1, 0) : place + 1]
        nearest = min(either_side, key=lambda row: abs(row - index), default=index)
        is_near = abs(clock.time_at(nearest - index)) <= SNAP_SECONDS
        return nearest if is_near and clock.holds(nearest) else index

    def mark(self, label: str = "") -> None:
        step = object()
        lane = self._lane_for("marks", step)
        row = self.snap(self.meant_row())
        mark = Mark(row, label=label, author=self.session.author, dancer=self.selection.dancer)
        change = items.place_mark(lane, mark)
        # Left unselected, so that "find in every repetition" then means all the marks so far.
        self.session.change(replace(change, made=[]), self.tr("Mark"), step)
        if not self.playback.playing:
            self.playback.seek(mark.index)

    def press_label_key(self, key: str, reviewing: bool) -> None:
        """Label what is selected under the playhead or under review; otherwise place a labelled mark."""
        label = next((entry.code for entry in self.session.project.vocabulary if entry.key == key), key)
        lane = self.selection.lane
        selection = self.selection.items
        under_playhead = any(item.start <= self.playback.index < item.stop for item in selection)
        here = under_playhead and not self.playback.playing
        # A click in a pattern or on a colleague's mark is a way of getting there, not of choosing it.
        meant = lane and (
            is_own(lane, self.session.author) or (lane.role != "expert" and lane.kind == "marks")
        )
        if lane and selection and (reviewing or (here and meant and not lane.locked)):
            self.session.change(items.amend(lane, selection, label=label), self.tr("Label"))
        else:
            self.mark(label)

    def segment_from_range(self) -> None:
        segment = Segment(*self.range, author=self.session.author, dancer=self.selection.dancer)
        step = object()
        change = items.replace_items(self._lane_for("segments", step), [], [segment])
        self.session.change(change, self.tr("Draw a segment"), step)
        self.playback.seek(segment.start)

    def meant_row(self) -> int:
        """The row that was on the screen when the user decided to press."""
        playback = self.playback
        late = self.reaction_ms / 1000 * playback.speed if playback.playing else 0
        return playback.clock.clamp(playback.index - playback.clock.index_at_time(late))

    def _lane_for(self, kind: Kind, step: object) -> Lane:
        """Marks never go into a method's lane or a colleague's just because it was the last one clicked."""
        lane = self.selection.lane
        if lane and lane.kind == kind and is_own(lane, self.session.author):
            return lane
        return self.my_lane(kind, step)

    def _find_holds(self) -> None:
        self._holds = []
        if self.snapping != "holds" or self.session.cleaning.cleaned is None:
            return
        take = self.recording
        corrections = self.session.project.corrections

        def work(progress: Progress) -> list[int]:
            from mocapsum_core.keyframes.snapping import hold_points

            return [int(row) for row in hold_points(take, corrections)]

        def done(rows: list[int]) -> None:
            self._holds = rows

        self.session.jobs.start(self.tr("Finding holds"), work, done, key="holds", quiet=True)
