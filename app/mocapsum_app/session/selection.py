"""The current lane, the marks or segments selected in it, and the current dancer."""

from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import QObject, Signal

from mocapsum_core.project.model import Item, Lane, item_order


def is_drawn(lane: Lane, item: Item) -> bool:
    """Rejected items and a consensus's disputes stay in sight; suggestions under the threshold do not."""
    return bool(item.verdict) or lane.role == "expert" or lane.counts(item)


def waiting(lane: Lane) -> list[Any]:
    """The items that stand and have not been judged."""
    return [item for item in lane.items if not item.verdict and lane.counts(item)]


class SelectionModel(QObject):
    lane_changed = Signal()
    changed = Signal()
    """Other items are selected, or the selected ones were edited."""

    def __init__(self, shown_lanes: Callable[[], list[Lane]], parent: QObject) -> None:
        """Only one of `shown_lanes` can be current: never a hidden lane, or one that blind mode withholds."""
        super().__init__(parent)
        self.dancer = ""
        """Whom new marks belong to; empty for all."""
        self._shown_lanes = shown_lanes
        self._lane_id = ""
        self._items: dict[str, Item] = {}

    @property
    def lane(self) -> Lane | None:
        return self._shown(self._lane_id)

    @property
    def items(self) -> list[Any]:
        """The selected marks or segments, all of the current lane, in order."""
        return list(self._items.values())

    def holds(self, item: Item) -> bool:
        return item.id in self._items

    def set_lane(self, lane: Lane | None) -> None:
        if lane is not None and self._shown(lane.id) is None:
            return
        lane_id = lane.id if lane else ""
        if lane_id != self._lane_id:
            self._lane_id = lane_id
            self._items = {}
            self.announce()

    def select(self, lane: Lane | None, items: Iterable[Item] = ()) -> None:
        self.set_lane(lane)
        if lane is None or lane.id == self._lane_id:
            self._items = {item.id: item for item in sorted(items, key=item_order)}
            self.changed.emit()

    def reset(self, lane: Lane) -> None:
        """Start on a new project, silently: the views do not know of it yet."""
        self._lane_id = lane.id
        self._items = {}

    def announce(self) -> None:
        self.lane_changed.emit()
        self.changed.emit()

    def follow_items(self, edited: Iterable[Item]) -> None:
        """Take the new versions of selected items from an edit, which spares a search of the whole lane."""
        moved = {item.id: item for item in edited if self.holds(item)}
        if moved:
            self.select(self.lane, (self._items | moved).values())

    def follow_project(self) -> None:
        """The current lane may have gone, and selected items may have been changed or removed."""
        lane = self.lane
        if lane is None:
            self.set_lane(next(iter(self._shown_lanes()), None))
        elif not all(item in lane.between(item.start, item.stop) for item in self.items):
            self._items = {item.id: item for item in lane.items if self.holds(item)}
            self.changed.emit()

    def _shown(self, lane_id: str) -> Lane | None:
        return next((lane for lane in self._shown_lanes() if lane.id == lane_id), None)
