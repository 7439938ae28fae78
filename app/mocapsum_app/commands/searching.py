"""Searching the folder for a pose or a stretch, and going to what was found."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from typing import TYPE_CHECKING

from msgspec import structs
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

import mocapsum_core as core
from mocapsum_app.commands.base import Commands
from mocapsum_app.commands.folder import FolderBrowsing
from mocapsum_app.commands.opening import OPEN_JOB, Opening
from mocapsum_app.session.moments import Moment
from mocapsum_app.session.session import Session
from mocapsum_core.errors import MocapError
from mocapsum_core.util.progress import Progress

if TYPE_CHECKING:
    from mocapsum_core.study.search import Match

SEARCH_JOB = "search"


@dataclass(frozen=True)
class Found:
    example: Moment
    matches: list[Moment]
    """Best first, each with its similarity as its confidence."""
    problems: dict[str, str]
    """The takes that could not be searched, and why."""


class Searching(Commands):
    started = Signal()
    changed = Signal()
    """`found` is another."""

    def __init__(self, session: Session, window: QWidget, opening: Opening, browsing: FolderBrowsing) -> None:
        super().__init__(session, window)
        self._opening = opening
        self._browsing = browsing
        self.found: Found | None = None
        """It outlasts the open take, so that one match after another can be visited."""
        self.mirrored = False
        self._search_again: Callable[[], None] = lambda: None
        session.folder.moment_wanted.connect(self.visit)

    def search(self) -> None:
        self.session.project.refuse_if_blind()
        sought = self._sought()
        self._browsing.with_open_take(lambda source: self._start(copy(self.study), source.name, sought))

    def set_mirrored(self, mirrored: bool) -> None:
        self.mirrored = mirrored
        self._search_again()

    def visit(self, moment: Moment) -> None:
        """Open a moment's take, if need be, and go there. A stretch becomes the range."""

        def go_there() -> None:
            self.selection.select(self.selection.lane)
            if moment.stop - moment.start > 1 and self.playback.clock.holds(moment.stop - 1):
                self.playback.set_range((moment.start, moment.stop))
            self.playback.pause_at(moment.start)

        study = self.session.folder.study
        if moment.file is None or moment.file in self.recording.sources:
            # A take that an earlier click asked for may still be loading.
            self.session.jobs.cancel(OPEN_JOB)
            go_there()
        elif entry := study and study.entry_of(moment.file):
            self._browsing.request(entry, go_there)
        else:
            self._opening.open_paths([moment.file], then=go_there)

    def _sought(self) -> Moment:
        """The selected mark or segment, or else the range, or else the pose at the playhead."""
        selected = self.selection.items
        if len(selected) > 1:
            raise MocapError(self.tr("Select one mark or segment to search for, or none for the playhead."))
        if selected:
            item = selected[0]
            return Moment(item.start, item.stop, label=item.label, dancer=item.dancer)
        start, stop = self.playback.range or (self.playback.index, self.playback.index + 1)
        return Moment(start, stop, dancer=self.selection.dancer)

    def _start(self, study: "core.Study", source: str, sought: Moment) -> None:
        # The search reads each take's corrections from its saved project.
        self.session.autosave.flush()
        files = {entry.name: entry.files[0] for entry in study.entries}
        mirrored = self.mirrored

        def card(match: "Match") -> Moment:
            return Moment(
                match.start,
                match.stop,
                dancer=match.dancer,
                confidence=match.similarity,
                mirrored=match.mirrored,
                file=files[match.take],
            )

        def work(progress: Progress) -> Found:
            start, stop, dancer = sought.start, sought.stop, sought.dancer
            result = core.search_study(
                study, source, start, stop, mirrored=mirrored, dancer=dancer, progress=progress
            )
            example = structs.replace(sought, file=files[source], is_example=True)
            return Found(example, [card(match) for match in result.matches], result.problems)

        def done(found: Found) -> None:
            self.found = found
            self.changed.emit()

        self.session.jobs.start(self.tr("Searching the folder"), work, done, key=SEARCH_JOB, for_take=False)
        self._search_again = lambda: self._start(study, source, sought)
        self.found = None
        self.changed.emit()
        self.started.emit()
