"""The other performance that plays under the playhead, once it has been aligned."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, Signal

from mocapsum_app.session.curves import Curves, ShownCurve
from mocapsum_app.session.playback import Playback
from mocapsum_core.body.names import dancer_title
from mocapsum_core.project.model import Pairing
from mocapsum_core.recording import Clock, Recording, Rows, format_time
from mocapsum_core.takes import OpenTake
from mocapsum_core.util.arrays import Array

if TYPE_CHECKING:
    from mocapsum_core.cleaning.pipeline import Cleaned
    from mocapsum_core.matching.alignment.differences import Difference, Differences
    from mocapsum_core.matching.alignment.result import Alignment

CURVE = "difference"
# Grey, orange and blue stay apart in every kind of colour blindness.
ALIKE_COLOUR, APART_COLOUR, THEIR_COLOUR = "#8f959e", "#ff7a00", "#3fa0e6"


@dataclass(frozen=True, eq=False)
class Aligned:
    pairing: Pairing
    other: OpenTake | None
    """Only ever read. None for another dancer or repetition of the open take."""
    alignment: "Alignment"
    differences: "Differences"
    their_cleaned: "Cleaned | None"
    """Of a take of points."""
    names: tuple[str, str]
    """Ours and theirs."""
    warnings: tuple[str, ...]

    @cached_property
    def matched_rows(self) -> Array:
        """Ours that have a counterpart."""
        return np.flatnonzero(np.isfinite(self.alignment.to_positions))

    @property
    def is_mirrored(self) -> bool:
        """As the user said, or else as it was found."""
        return self.alignment.mirrored if self.pairing.mirrored is None else self.pairing.mirrored

    @property
    def has_figures(self) -> bool:
        """Whether the dancers are drawn as mannequins, and not as a video, pictures or curves."""
        ours = self.alignment.ours
        return bool(ours.dancers) and not ours.take.video


def span_text(clock: Clock, rows: Rows) -> str:
    return "–".join(format_time(clock.time_at(row), 1) for row in rows)


def names_of(pairing: Pairing, take: Recording) -> tuple[str, str]:
    """What to call our performance and theirs."""
    ours: list[str] = []
    theirs: list[str] = []
    if pairing.other:
        files = [Path(path) for path in pairing.other.paths]
        name = " + ".join(file.name for file in files)
        ours.append(take.name)
        theirs.append(f"{files[0].parent.name}/{name}" if name == take.name else name)
    for words, dancer, rows in (
        (ours, pairing.dancer, pairing.rows),
        (theirs, pairing.to_dancer, pairing.to_rows),
    ):
        if dancer:
            words.append(dancer_title(dancer))
        if rows:
            words.append(span_text(take.clock, rows))
    return ", ".join(ours), ", ".join(theirs)


class SideBySide(QObject):
    changed = Signal()
    """Another alignment is shown, or none."""
    arrived = Signal()
    """Sent after `changed`, for the first alignment with a newly chosen performance."""
    look_changed = Signal()
    """`overlaid`, `nudged` or `visited`."""

    def __init__(self, playback: Playback, curves: Curves, parent: QObject) -> None:
        super().__init__(parent)
        self.shown: Aligned | None = None
        self.overlaid = False
        self.nudged: int | None = None
        """The row of theirs that the user has put under the playhead, until that moves."""
        self.visited: int | None = None
        """The place among the largest differences of the one that was last stepped to."""
        self._playback = playback
        self._curves = curves
        playback.moved.connect(self._drop_nudge)

    @property
    def to_index(self) -> int | None:
        """Their row under the playhead, if it has a counterpart."""
        if self.shown is None or self.nudged is not None:
            return self.nudged
        return self.shown.alignment.to_index(self._playback.index)

    @property
    def difference(self) -> "Difference | None":
        """The one that was stepped to, while the playhead is on it."""
        if self.shown is None or self.visited is None or self.nudged is not None:
            return None
        visited = self.shown.differences.largest[self.visited]
        return visited if visited.index == self._playback.index else None

    def show(self, aligned: Aligned | None) -> None:
        is_first = self.shown is None
        self.reset()
        self.shown = aligned
        if aligned is None:
            self._curves.remove(CURVE)
        else:
            self._curves.show(self._curve(aligned))
        self.changed.emit()
        if aligned and is_first:
            self.arrived.emit()

    def reset(self) -> None:
        """Silently, for a new take of which the views do not know yet."""
        self.shown = self.nudged = self.visited = None

    def set_overlaid(self, overlaid: bool) -> None:
        self.overlaid = overlaid
        self.look_changed.emit()

    def nudge_to(self, to_index: int) -> None:
        assert self.shown
        theirs = self.shown.alignment.theirs
        self._playback.pause()
        to_index = min(max(to_index, theirs.start), theirs.stop - 1)
        self.nudged = None if to_index == self.shown.alignment.to_index(self._playback.index) else to_index
        self.look_changed.emit()

    def nearest_counterpart(self) -> int:
        """Their row under the playhead or, where there is none, that of our nearest row with one.

        Where nothing is matched, it is their row at the same time from the start.
        """
        assert self.shown
        if (to_index := self.to_index) is not None:
            return to_index
        positions = self.shown.alignment.to_positions
        matched = self.shown.matched_rows
        index = self._playback.index
        if len(matched):
            return round(float(positions[matched[np.abs(matched - index).argmin()]]))
        ours, theirs = self.shown.alignment.ours, self.shown.alignment.theirs
        return theirs.start + round((index - ours.start) * theirs.take.rate / ours.take.rate)

    def visit(self, place: int) -> None:
        assert self.shown
        self.visited, self.nudged = place, None
        self._playback.pause_at(self.shown.differences.largest[place].index)
        self.look_changed.emit()

    def _drop_nudge(self) -> None:
        self.nudged = None

    def _curve(self, aligned: Aligned) -> ShownCurve:
        differences = aligned.differences
        is_length = differences.unit == "m"
        about = self.tr(
            "How much {0} differs from {1}. It is blank where nothing corresponds. Tacks are pins."
        )
        return ShownCurve(
            CURVE,
            self.tr("Difference"),
            "cm" if is_length else differences.unit,
            (100 * differences.amount).round(1) if is_length else differences.amount.round(2),
            about.format(*aligned.names),
            pins=sorted(index for index, _ in aligned.alignment.pins),
        )
