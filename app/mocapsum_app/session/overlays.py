"""What the views draw over the take without its being part of the project."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from mocapsum_core.util.arrays import Array

if TYPE_CHECKING:
    from mocapsum_core.evaluation.comparison import Comparison


@dataclass(frozen=True)
class Waveform:
    """The loudness of one of the project's media files, in that file's own time."""

    path: str
    rate: float
    peaks: Array
    """(samples,) from 0 to 1"""


@dataclass(frozen=True)
class Compared:
    """Two lanes, and how their items match."""

    reference_id: str
    candidate_id: str
    comparison: "Comparison"


class Overlays(QObject):
    poses_changed = Signal()
    """`compared_index` or `summary_keys`."""
    compared_changed = Signal()
    waveform_changed = Signal()
    view_changed = Signal()
    """`view` or `hidden_dancers`."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.compared_index: int | None = None
        """The row whose pose stands still beside the playhead's."""
        self.summary_keys: Sequence[int] | None = None
        """The rows from which the motion is rebuilt, to be played beside the original."""
        self.compared: Compared | None = None
        self.waveform: Waveform | None = None
        self.view = "reset"
        """The side from which the dancers are seen: `front`, `side`, `top` or `reset`."""
        self.hidden_dancers: frozenset[str] = frozenset()

    def set_view(self, view: str, hidden_dancers: Iterable[str]) -> None:
        self.view, self.hidden_dancers = view, frozenset(hidden_dancers)
        self.view_changed.emit()

    def set_compared_index(self, index: int | None) -> None:
        if index != self.compared_index:
            self.compared_index = index
            self.poses_changed.emit()

    def set_summary_keys(self, indices: Sequence[int] | None) -> None:
        self.summary_keys = indices
        self.poses_changed.emit()

    def set_compared(self, compared: Compared | None) -> None:
        self.compared = compared
        self.compared_changed.emit()

    def set_waveform(self, waveform: Waveform | None) -> None:
        self.waveform = waveform
        self.waveform_changed.emit()

    def forget_rows(self) -> None:
        """Drop whatever refers to rows of the recording. The views are told by `announce`."""
        self.compared_index = self.summary_keys = self.compared = None

    def announce(self) -> None:
        self.compared_changed.emit()
        self.poses_changed.emit()
        self.waveform_changed.emit()
