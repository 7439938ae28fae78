"""Stepping through a computed lane or the suggestions, one short loop each."""

from math import inf
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from mocapsum_app import preferences
from mocapsum_app.actions.registry import Actions
from mocapsum_app.commands.base import Commands
from mocapsum_app.commands.suggesting import Suggesting
from mocapsum_app.session.naming import shown_name
from mocapsum_app.session.selection import is_drawn, waiting
from mocapsum_app.session.session import Session
from mocapsum_core.errors import MocapError
from mocapsum_core.project import items
from mocapsum_core.project.model import LEARNED, Item, Lane, Verdict, item_order
from mocapsum_core.rhythm.contacts import key_lanes

LOOP_SECONDS = 0.5
"""How much is played on either side of a mark."""
Turn = tuple[float, int, str]
"""An item's place in the order of review."""
BEFORE_ALL: Turn = (-inf, 0, "")


class Reviewing(Commands):
    started = Signal()
    """The review of an item has begun."""
    stopped = Signal()

    def __init__(self, session: Session, window: QWidget, actions: Actions, suggesting: Suggesting) -> None:
        super().__init__(session, window)
        self._suggesting = suggesting
        self._actions = actions
        self.active = False
        self._confidences: dict[str, float] = {}
        """By id, of the items that were shown. Correcting one drops its confidence, but not its turn."""
        actions["least_sure_first"].setChecked(preferences.recall("least_sure_first", False))
        session.take_changed.connect(self._confidences.clear)
        session.selection.lane_changed.connect(self.stop)
        session.selection.changed.connect(self._follow_selection)

    def reviewable(self) -> Lane | None:
        """The current lane if a method made it; else the last suggestions, or the first computed lane."""
        lanes = [lane for lane in self.session.shown_lanes() if lane.role != "expert"]
        if self.selection.lane in lanes:
            return self.selection.lane
        suggestions = [lane for lane in lanes if lane.role == "suggestions"]
        if suggestions:
            return suggestions[-1]
        return next(iter(key_lanes(lanes)), None)

    def review_next(self) -> None:
        lane = self._lane()
        self._show_after(lane, waiting(lane))

    def review_previous(self) -> None:
        """Judged items are visited too, so that a slip can be put right."""
        lane = self._lane()
        here = self._here()
        earlier = [item for item in lane.items if self._turn(item) < here and is_drawn(lane, item)]
        if earlier:
            self._show(lane, max(earlier, key=self._turn))

    def least_sure_first(self, chosen: bool) -> None:
        """A review that is under way begins again in the new order."""
        preferences.remember("least_sure_first", chosen)
        if self.active:
            self.selection.select(self.lane)
            self.review_next()

    def accept(self) -> None:
        self._judge(self._chosen(), "accepted", self.tr("Accept"))

    def reject(self) -> None:
        self._judge(self._chosen(), "rejected", self.tr("Reject"))

    def accept_rest(self) -> None:
        self._judge(waiting(self._lane()), "accepted", self.tr("Accept all"))

    def stop(self) -> None:
        if self.active:
            self.active = False
            self.playback.pause()
            self.session.overlays.set_compared_index(None)
            self.stopped.emit()

    def _lane(self) -> Lane:
        if lane := self.reviewable():
            return lane
        raise MocapError(
            self.tr("There is nothing to review yet: press Analyse, or find a mark's repetitions.")
        )

    def _chosen(self) -> list[Any]:
        if self.lane.role == "expert":
            raise MocapError(self.tr("Select a suggestion or a computed key frame first."))
        return self.targets()

    def _turn(self, item: Item) -> Turn:
        start, item_id = item_order(item)
        if not self._actions["least_sure_first"].isChecked():
            return 0.0, start, item_id
        confidence = self._confidences.get(item_id, 1.0) if item.confidence is None else item.confidence
        return confidence, start, item_id

    def _here(self) -> Turn:
        """The turn of the item under review."""
        selection = self.selection.items
        return max(map(self._turn, selection)) if selection and self.lane.role != "expert" else BEFORE_ALL

    def _nothing_left(self, lane: Lane) -> str:
        if not any(item.verdict for item in lane.items):
            return self.tr("“{0}” has nothing to review: nothing was found.").format(shown_name(lane))
        if lane.method == LEARNED:
            how = self._actions.key_text("learn_marking") or self._actions.title("learn_marking")
            return self.tr("All reviewed. Learn again ({0}) to improve the other takes.").format(how)
        return self.tr("Everything in “{0}” has been reviewed.").format(shown_name(lane))

    def _judge(self, chosen: list[Any], verdict: Verdict, title: str) -> None:
        lane = self._lane()
        session = self.session
        step = object()
        active = self.active
        if not chosen:
            raise MocapError(self._nothing_left(lane))
        change = items.judge(lane, chosen, verdict, self.my_lane(lane.kind, step), session.author)
        session.change(change, title, step)
        left = waiting(lane)
        if active or not left:
            self._show_after(lane, left)
        if left:
            self._suggesting.refine(lane, step)

    def _show_after(self, lane: Lane, left: list[Any]) -> None:
        if left:
            here = self._here()
            later = [item for item in left if self._turn(item) > here]
            self._show(lane, min(later or left, key=self._turn))
            return
        self.stop()
        self.selection.select(lane)
        mine = self.session.own_lane(lane.kind)
        if mine.items:
            self.selection.set_lane(mine)
        self.notices.said.emit(self._nothing_left(lane))

    def _show(self, lane: Lane, item: Any) -> None:
        if item.confidence is not None:
            self._confidences[item.id] = item.confidence
        self.selection.select(lane, [item])
        self.active = True
        margin = self.playback.clock.index_at_time(LOOP_SECONDS) if lane.kind == "marks" else 0
        self.playback.play_span((item.start - margin, item.stop + margin), loop=True)
        self._follow_selection()
        self.started.emit()

    def _follow_selection(self) -> None:
        """The pose under review stands still while its loop plays through it."""
        if not self.active:
            return
        marks = self.selection.items if self.lane.kind == "marks" else []
        row = self.playback.clock.clamp(marks[0].index) if marks else None
        self.session.overlays.set_compared_index(row)
