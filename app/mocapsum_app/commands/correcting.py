"""The user's word on faults in the capture."""

from typing import Any

import numpy as np
from msgspec import structs

from mocapsum_app.commands.base import Commands
from mocapsum_app.dialogs.markers import ask_markers
from mocapsum_app.session.cleaning import CLEAN_JOB
from mocapsum_app.session.describing import describe_faults
from mocapsum_core.errors import MocapError
from mocapsum_core.project.edits import SetProject
from mocapsum_core.project.settings import Corrections, Ignored, Swap


class Correcting(Commands):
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
            raise MocapError(self.tr("No gap, swap or corrupted frame was found."))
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
        self._correct(self.tr("Call the range corrupted"), trusted=trusted, corrupted=corrupted)

    def swap_markers(self) -> None:
        span = self.range
        title = self.tr("Swap two markers")
        if names := ask_markers(self.window, title, self.recording, span, 2):
            self._correct(title, swaps=(*self._corrections.swaps, Swap(names[0], names[1], *span)))

    def ignore_marker(self) -> None:
        span = self.playback.range or (0, len(self.recording))
        title = self.tr("Ignore a marker")
        if names := ask_markers(self.window, title, self.recording, span, 1):
            self._correct(title, ignored=(*self._corrections.ignored, Ignored(names[0], *span)))

    def clear_corrections(self) -> None:
        title = self.tr("Clear corrections")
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
