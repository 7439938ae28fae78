"""The `KeyFrames` and `Patterns` behind computed lanes. They live in memory only."""

from typing import Any

from PySide6.QtCore import QObject, Signal

from mocapsum_core.project.lanes import run_key
from mocapsum_core.project.model import Lane


class Results(QObject):
    changed = Signal()
    wanted = Signal(str)
    """The id of a computed lane whose method must be run again."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._by_lane: dict[str, tuple[bytes, object]] = {}

    def get(self, lane: Lane, fetch: bool = True) -> Any:
        """None if the result is not in memory; `fetch` then has it computed again, and `changed` follows."""
        key, result = self._by_lane.get(lane.id, (None, None))
        if key == run_key(lane):
            return result
        if fetch and lane.role == "computed":
            self.wanted.emit(lane.id)
        return None

    def put(self, lane: Lane, result: object) -> None:
        """Keep `result` for as long as the lane holds the run that it holds now."""
        self._by_lane[lane.id] = (run_key(lane), result)
        self.changed.emit()

    def reset(self) -> None:
        self._by_lane = {}
