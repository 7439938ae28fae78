"""The curves that the timeline shows beside Motion. They are not part of the project."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

from mocapsum_core.util.arrays import Array


@dataclass(frozen=True, eq=False)
class ShownCurve:
    key: str
    title: str
    unit: str
    values: Array
    """One for each row of the take, NaN where there is none."""
    about: str = ""
    """What it means, for a tooltip."""
    pins: Sequence[int] = ()
    """Rising rows, which are marked along its top."""


class Curves(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.shown: dict[str, ShownCurve] = {}

    def show(self, curve: ShownCurve) -> None:
        """It takes the place of any curve with its key."""
        self.shown[curve.key] = curve
        self.changed.emit()

    def remove(self, key: str) -> None:
        if self.shown.pop(key, None):
            self.changed.emit()

    def reset(self) -> None:
        self.shown = {}
        self.changed.emit()
