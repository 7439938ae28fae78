"""What dragging the mouse on the timeline does. An edit shows live and is one undo step."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

from PySide6.QtCore import QCoreApplication

from mocapsum_app.session.footwork import FootRow
from mocapsum_app.session.selection import is_drawn
from mocapsum_app.session.session import Session
from mocapsum_core.project import items
from mocapsum_core.project.items import Change
from mocapsum_core.project.model import Lane, Segment


def _with_ids(lane: Lane, ids: set[str]) -> list[Any]:
    """A key, a result or another writer may change the project in mid-drag, so a drag holds only ids."""
    return [item for item in lane.items if item.id in ids] if ids else []


class Drag:
    """Positions are in rows, with their fraction."""

    slack = 4
    """How many pixels the pointer must move before a press becomes this drag."""
    swept: tuple[float, float] | None = None
    """The stretch to shade while dragging."""

    def __init__(self, session: Session, position: float) -> None:
        self.session = session
        self.origin = position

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


class Scrub(Drag):
    slack = 0


class RangeDrag(Drag):
    def move(self, position: float) -> None:
        self.session.playback.set_range(self.span_to(position))
        super().move(position)


class RubberBand(Drag):
    def __init__(
        self, session: Session, position: float, lane: Lane, kept: Sequence[Any], foot: FootRow | None
    ) -> None:
        """In a lane of footfalls, it takes only the marks of the `foot` on which it began."""
        super().__init__(session, position)
        self._foot = foot
        self._lane_id = lane.id
        self._kept = {item.id for item in kept}

    def move(self, position: float) -> None:
        self.swept = (self.origin, position)
        if lane := self.session.project.lane_by_id(self._lane_id):
            inside = [item for item in lane.between(*self.span_to(position)) if is_drawn(lane, item)]
            if self._foot:
                own = {mark.id for mark in self._foot.lane.between(*self.span_to(position))}
                inside = [mark for mark in inside if mark.id in own]
            self.session.selection.select(lane, [*_with_ids(lane, self._kept), *inside])

    def finish(self) -> None:
        if selected := self.session.selection.items:
            self.session.playback.seek(selected[0].start)


class EditDrag(Drag):
    """Each move takes back the one before, so that whatever the pointer passed over comes back."""

    needs_items = True

    def __init__(self, session: Session, position: float, lane: Lane, title: str) -> None:
        super().__init__(session, position)
        self._lane_id = lane.id
        self._title = title
        self._held = {item.id for item in session.selection.items}

    def change_for(self, lane: Lane, held: list[Any], position: float) -> tuple[Change, int]:
        """The change, and the row to show."""
        raise NotImplementedError

    def move(self, position: float) -> None:
        session = self.session
        with session.replacing(self):
            lane = session.project.lane_by_id(self._lane_id)
            held = _with_ids(lane, self._held) if lane else []
            if lane is None or (self.needs_items and not held):
                return
            change, row = self.change_for(lane, held, position)
            session.change(change, self._title, gesture=self)
        self._held = {item.id for item in change.made}
        session.playback.seek(row)

    def abandon(self) -> None:
        self.session.retract(self)


class MoveDrag(EditDrag):
    def __init__(
        self, session: Session, position: float, lane: Lane, grabbed: Any, snap: Callable[[int], int] | None
    ):
        super().__init__(session, position, lane, QCoreApplication.translate("Timeline", "Move"))
        self._grabbed = grabbed
        self._snap = snap

    def change_for(self, lane: Lane, held: list[Any], position: float) -> tuple[Change, int]:
        wanted = self._grabbed.start + round(position - self.origin)
        if self._snap:
            wanted = self._snap(wanted)
        now = next((item.start for item in held if item.id == self._grabbed.id), wanted)
        return items.move(lane, held, wanted - now, self.session.playback.clock.length), wanted


class EdgeDrag(EditDrag):
    def __init__(self, session: Session, position: float, lane: Lane, edge: Literal["start", "stop"]) -> None:
        super().__init__(session, position, lane, QCoreApplication.translate("Timeline", "Move a boundary"))
        self._edge = edge

    def change_for(self, lane: Lane, held: list[Any], position: float) -> tuple[Change, int]:
        row = min(max(round(position), 0), self.session.playback.clock.length)
        inside = row - 1 if self._edge == "stop" else row
        return items.move_edge(lane, held[0], self._edge, row), inside


class DrawDrag(EditDrag):
    needs_items = False

    def __init__(self, session: Session, position: float, lane: Lane) -> None:
        super().__init__(session, position, lane, QCoreApplication.translate("Timeline", "Draw a segment"))

    def change_for(self, lane: Lane, held: list[Any], position: float) -> tuple[Change, int]:
        start, stop = self.span_to(position)
        segment = Segment(start, stop, author=self.session.author, dancer=self.session.selection.dancer)
        return items.replace_items(lane, held, [segment]), int(position)
