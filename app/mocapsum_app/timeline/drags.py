"""What dragging the mouse on the timeline does. An edit shows live and is one undo step."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

from PySide6.QtCore import QCoreApplication

from mocapsum_app.session.session import Session
from mocapsum_app.timeline.geometry import is_drawn
from mocapsum_core.project import items
from mocapsum_core.project.items import Change
from mocapsum_core.project.model import Lane, Segment


class Drag:
    """By itself, a drag scrubs. Positions are in rows, with their fraction."""

    swept: tuple[float, float] | None = None
    """The stretch to shade while dragging."""

    def __init__(self, session: Session, position: float) -> None:
        self.session, self.origin = session, position

    def move(self, position: float) -> None:
        self.session.playback.seek(int(position))

    def finish(self) -> None:
        """The button was released after moving."""

    def abandon(self) -> None:
        """Escape was pressed."""

    def span_to(self, position: float) -> tuple[int, int]:
        clock = self.session.playback.clock
        low, high = sorted((self.origin, position))
        return clock.clamp(int(low)), clock.clamp(int(high)) + 1


class RangeDrag(Drag):
    def move(self, position: float) -> None:
        self.session.playback.set_range(self.span_to(position))
        super().move(position)


class RubberBand(Drag):
    def __init__(self, session: Session, position: float, lane: Lane, kept: Sequence[Any]) -> None:
        super().__init__(session, position)
        self._lane, self._kept = lane, kept

    def move(self, position: float) -> None:
        self.swept = (self.origin, position)
        inside = [item for item in self._lane.between(*self.span_to(position)) if is_drawn(self._lane, item)]
        self.session.select(self._lane, [*self._kept, *inside])

    def finish(self) -> None:
        for first in self.session.selection[:1]:
            self.session.playback.seek(first.start)


class EditDrag(Drag):
    """Each move takes back the one before, so that whatever the pointer passed over comes back."""

    def __init__(self, session: Session, position: float, lane: Lane, title: str) -> None:
        super().__init__(session, position)
        self._lane_id, self._title = lane.id, title
        self._held = session.selection
        self._changed = False

    def change_for(self, lane: Lane, held: list[Any], position: float) -> tuple[Change, int]:
        """The change, and the row to show."""
        raise NotImplementedError

    def move(self, position: float) -> None:
        session = self.session
        if self._changed and not session.history.continues(self):
            # A job landed its result in mid-drag: carry on from where things are now.
            self._held = session.selection
        session.history.retract(self)
        lane = session.project.lane_by_id(self._lane_id)
        if lane is not None:
            change, row = self.change_for(lane, self._held, position)
            session.change(change, self._title, gesture=self)
            self._changed = True
            session.playback.seek(row)

    def abandon(self) -> None:
        self.session.retract(self)


class MoveDrag(EditDrag):
    def __init__(
        self, session: Session, position: float, lane: Lane, grabbed: Any, snap: Callable[[int], int]
    ):
        super().__init__(session, position, lane, QCoreApplication.translate("Timeline", "Move"))
        self._grabbed, self._snap = grabbed, snap

    def change_for(self, lane: Lane, held: list[Any], position: float) -> tuple[Change, int]:
        wanted = self._snap(self._grabbed.start + round(position - self.origin))
        now = next((item.start for item in held if item.id == self._grabbed.id), wanted)
        return items.move(lane, held, wanted - now, self.session.playback.clock.length), wanted


class EdgeDrag(EditDrag):
    def __init__(self, session: Session, position: float, lane: Lane, edge: Literal["start", "stop"]) -> None:
        super().__init__(session, position, lane, QCoreApplication.translate("Timeline", "Move a boundary"))
        self._edge = edge

    def change_for(self, lane: Lane, held: list[Any], position: float) -> tuple[Change, int]:
        row = min(max(round(position), 0), self.session.playback.clock.length)
        return items.move_edge(lane, held[0], self._edge, row), row - (self._edge == "stop")


class DrawDrag(EditDrag):
    def __init__(self, session: Session, position: float, lane: Lane) -> None:
        super().__init__(session, position, lane, QCoreApplication.translate("Timeline", "Draw a segment"))

    def change_for(self, lane: Lane, held: list[Any], position: float) -> tuple[Change, int]:
        segment = Segment(*self.span_to(position), author=self.session.author, dancer=self.session.dancer)
        return items.replace_items(lane, [], [segment]), int(position)
