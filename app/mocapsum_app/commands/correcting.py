"""The user's word on faults in the capture."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from msgspec import structs
from PySide6.QtCore import Signal

from mocapsum_app.commands.base import Commands
from mocapsum_app.dialogs.markers import MarkersDialog
from mocapsum_app.session.cleaning import CLEAN_JOB
from mocapsum_app.session.describing import describe_faults
from mocapsum_core.errors import MocapError
from mocapsum_core.project.edits import SetProject
from mocapsum_core.project.settings import Corrections, Ignored, Swap


class Correcting(Commands):
    markers_wanted = Signal(MarkersDialog)
    """Clicks on the dancers are for this dialog, until it closes."""

    @property
    def _corrections(self) -> Corrections:
        return self.session.project.corrections

    def next_fault(self) -> None:
        cleaning = self.session.cleaning
        cleaned = cleaning.cleaned
        if cleaned is None:
            if not self.session.jobs.is_running(CLEAN_JOB):
                # The check was cancelled or put off, and would never end.
                cleaning.start(self.recording, self._corrections)
            raise MocapError(self.tr("The capture is still being checked."))
        starts = [span.start for span in (*cleaned.gaps, *cleaned.swaps, *cleaned.ghosts)]
        starts += np.flatnonzero(np.diff(cleaned.corrupted.astype(np.int8), prepend=0) > 0).tolist()
        if not starts:
            raise MocapError(self.tr("No gap, swapped marker or faulty frame was found."))
        row = min((start for start in starts if start > self.playback.index), default=min(starts))
        self.playback.pause_at(row)
        self.notices.said.emit(describe_faults(row, self.session).replace("\n", "; "))

    def analyse_range(self) -> None:
        self._correct(self.tr("Set the range to analyse"), analysed=self.range)

    def trust_range(self) -> None:
        trusted = (*self._corrections.trusted, self.range)
        corrupted = self._outside(self._corrections.corrupted)
        self._correct(self.tr("Trust the range"), trusted=trusted, corrupted=corrupted)

    def distrust_range(self) -> None:
        trusted = self._outside(self._corrections.trusted)
        corrupted = (*self._corrections.corrupted, self.range)
        self._correct(self.tr("Leave the range out"), trusted=trusted, corrupted=corrupted)

    def swap_markers(self, *clicked: int) -> None:
        title = self.tr("Swap two markers")

        def swap(names: list[str], span: tuple[int, int]) -> None:
            self._correct(title, swaps=(*self._corrections.swaps, Swap(names[0], names[1], *span)))

        self._ask_markers(title, 2, clicked, swap)

    def ignore_marker(self, *clicked: int) -> None:
        title = self.tr("Ignore a marker")

        def ignore(names: list[str], span: tuple[int, int]) -> None:
            self._correct(title, ignored=(*self._corrections.ignored, Ignored(names[0], *span)))

        self._ask_markers(title, 1, clicked, ignore)

    def _ask_markers(
        self,
        title: str,
        count: int,
        clicked: Sequence[int],
        repair: Callable[[list[str], tuple[int, int]], None],
    ) -> None:
        take = self.recording
        if len(take.point_names) < count:
            raise MocapError(self.tr("This take has no markers."))
        for earlier in self.window.findChildren(MarkersDialog):
            earlier.close()
        dialog = MarkersDialog(self.window, self.session, take, title, count)
        for point in clicked:
            dialog.choose(point)

        def accepted() -> None:
            repair([take.point_names[point] for point in dialog.points], dialog.span)

        dialog.accepted.connect(lambda: self.session.attempt(accepted))
        self.markers_wanted.emit(dialog)
        dialog.present()

    def clear_corrections(self) -> None:
        title = self.tr("Remove repairs")
        old = self._corrections
        if self.playback.range is None:
            self._correct(title, **structs.asdict(Corrections()))
            return

        def trimmed(entries: tuple[Any, ...]) -> tuple[Any, ...]:
            return tuple(
                structs.replace(entry, start=start, stop=stop)
                for entry in entries
                for start, stop in self._outside(((entry.start, entry.stop),))
            )

        self._correct(
            title,
            analysed=None if old.analysed == self.range else old.analysed,
            swaps=trimmed(old.swaps),
            ignored=trimmed(old.ignored),
            trusted=self._outside(old.trusted),
            corrupted=self._outside(old.corrupted),
        )

    def _outside(self, spans: tuple[tuple[int, int], ...]) -> tuple[tuple[int, int], ...]:
        """What is left of `spans` once the range is cut out."""
        low, high = self.range
        pieces = []
        for start, stop in spans:
            pieces += [(start, min(stop, low)), (max(start, high), stop)]
        return tuple((start, stop) for start, stop in pieces if start < stop)

    def _correct(self, title: str, **changes: Any) -> None:
        self.session.edit(SetProject({"corrections": structs.replace(self._corrections, **changes)}), title)
