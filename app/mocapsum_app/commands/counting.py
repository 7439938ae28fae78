"""The counts: finding them in the background, tapping them in, and correcting them."""

from collections.abc import Callable
from math import inf

from msgspec import structs
from PySide6.QtWidgets import QWidget

import mocapsum_core as core
from mocapsum_app.commands.base import Commands
from mocapsum_app.dialogs.tempo import TempoDialog
from mocapsum_app.session.session import Session
from mocapsum_core.errors import MocapError
from mocapsum_core.project import beats as counting
from mocapsum_core.project.edits import SetProject
from mocapsum_core.project.settings import Beats
from mocapsum_core.util.progress import Progress

SAME_BEAT_SECONDS = 0.12
COUNTS_JOB = "counts"


class Counting(Commands):
    def __init__(self, session: Session, window: QWidget, meant_row: Callable[[], int]) -> None:
        """`meant_row` gives the row that a key press is meant for."""
        super().__init__(session, window)
        self._meant_row = meant_row
        self.heard_path: Callable[[], str | None] = lambda: None
        """Gives the media file that is heard, against which new beats are set."""

    @property
    def beats(self) -> Beats:
        return self.session.project.beats

    def find_counts(self) -> None:
        self.land()

    def land(self, then: Callable[[], None] = lambda: None, *, quiet: bool = False) -> None:
        """Find the counts in the attached music or else the motion, and call `then` unless the user cancels.

        `quiet` is for a step of Analyse: it leaves alone the counts that are there, says nothing where there
        is no pulse, and does not guess at a faint one.
        """
        project = self.session.project
        project.refuse_if_blind()
        take = self.recording
        before, corrections = project.beats, project.corrections
        if quiet and before.indices:
            then()
            return
        heard = self.heard_path()
        media = sorted(project.media, key=lambda link: link.path != heard)
        bar = counting.uneven_bar(before)
        title = self.tr("Counts")

        def work(progress: Progress) -> "core.FoundBeats":
            return core.beats(take, media=media, bar=bar, corrections=corrections, progress=progress)

        def done(found: "core.FoundBeats") -> None:
            is_outdated = self.beats != before or found.sound not in (None, *self.session.project.media)
            if is_outdated and not quiet:
                self.notices.warn(self.tr("The counts or the music were changed meanwhile: find them again."))
            elif not is_outdated:
                if found.indices and not (quiet and found.is_faint):
                    self._put(found)
                if not quiet:
                    self.notices.warn(*found.warnings)
            then()

        failed = self.report_failure(title, then)
        self.session.jobs.start(title, work, done, failed=failed, key=COUNTS_JOB)

    def tap_beat(self) -> None:
        row = self._meant_row()
        reach = self.playback.clock.index_at_time(SAME_BEAT_SECONDS)
        others = [index for index in self.beats.indices if abs(index - row) > reach]
        tapped = structs.replace(self.beats, indices=tuple(sorted([*others, row])))
        self._amend(tapped, self.tr("Tap a beat"), afresh=not others)

    def tap_count_one(self) -> None:
        row = self._meant_row()
        carrier = counting.beat_carrier(self.session.project.media)
        follows_music = carrier is not None and bool(carrier.carries_beats)
        # Counts that lie on the music are more exact than a tap, unless they are on its off-beats.
        is_on_a_count = not counting.count_text(self.beats, row).endswith("&")
        counted = counting.with_count_one(self.beats, row, shift=not (follows_music and is_on_a_count))
        self._amend(counted, self.tr("Set count 1"), afresh=not self.beats.indices)

    def halve_counts(self) -> None:
        self._amend(counting.halved(self._several_counts()), self.tr("Halve the counts"))
        self._say_tempo()

    def double_counts(self) -> None:
        self._amend(counting.doubled(self._several_counts()), self.tr("Double the counts"))
        self._say_tempo()

    def set_tempo(self) -> None:
        dialog = TempoDialog(self.window, self.session)
        if dialog.ask():
            self._amend(dialog.beats, self.tr("Set the beats"), afresh=not dialog.keep.isChecked())
            if counting.belies_its_bar(self.beats):
                text = self.tr("The counts are still even. Find the counts lays them out in bars of {0}.")
                self.notices.warn(text.format(counting.format_grouping(self.beats.grouping)))

    def clear_beats(self) -> None:
        start, stop = self.playback.range or (-inf, inf)
        kept = counting.only(self.beats, lambda row: not start <= row < stop)
        self._amend(kept, self.tr("Remove the beats"))

    def _several_counts(self) -> Beats:
        if len(self.beats.indices) < 2:
            raise MocapError(self.tr("Find the counts first, or tap some in."))
        return self.beats

    def _put(self, found: "core.FoundBeats") -> None:
        """A bar that the user chose stays, unless the music is heard to be uneven."""
        counts = found.counts
        if self.beats != Beats() and not counting.is_uneven(counts.grouping):
            counts = structs.replace(counts, grouping=self.beats.grouping)
        media = counting.carrying_beats(self.session.project.media, found.sound.path if found.sound else None)
        self.session.edit(SetProject({"beats": counts, "media": media}), self.tr("Find the counts"))
        source = self.tr("From the music") if found.sound else self.tr("From the motion")
        self.notices.said.emit(f"{source}: {self._tempo_text()}")

    def _amend(self, beats: Beats, title: str, afresh: bool = False) -> None:
        """Beats that are set `afresh` move with what is heard now; amended ones, with what they did."""
        media = self.session.project.media
        if afresh:
            media = counting.carrying_beats(media, self.heard_path())
        self.session.edit(SetProject({"beats": beats, "media": media}), title)

    def _say_tempo(self) -> None:
        self.notices.said.emit(self._tempo_text())

    def _tempo_text(self) -> str:
        tempo = counting.counts_a_minute(self.beats, self.playback.clock)
        bar = counting.format_grouping(self.beats.grouping)
        return self.tr("{0:.0f} counts a minute, in bars of {1}.").format(tempo, bar)
