"""Choosing the performance to play beside this one: another take, dancer or repetition."""

from collections.abc import Sequence
from itertools import permutations
from pathlib import Path

from msgspec import structs
from PySide6.QtWidgets import QWidget

from mocapsum_app.commands.base import Commands
from mocapsum_app.commands.opening import Opening, read_with_annotations
from mocapsum_app.session.aligner import Aligner
from mocapsum_app.session.session import Session
from mocapsum_app.session.side_by_side import names_of
from mocapsum_app.widgets import asking
from mocapsum_core.body.names import dancer_title
from mocapsum_core.errors import MissingOption, MocapError
from mocapsum_core.project.model import Pairing, Segment
from mocapsum_core.project.pairings import on_export, remembered, warnings_beside
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.recording import Rows
from mocapsum_core.takes import OpenTake

LOAD_JOB = "open the other take"


class Aligning(Commands):
    def __init__(self, session: Session, window: QWidget, opening: Opening) -> None:
        super().__init__(session, window)
        self._opening = opening
        self.aligner = Aligner(session, self)
        session.side_by_side.arrived.connect(self._arrive)

    def compare_with_teacher(self) -> None:
        self._ask_for_other(self.tr("Choose the teacher's take"))

    def align_take(self) -> None:
        self._ask_for_other(self.tr("The other take: one file, or one for each dancer"))

    def _ask_for_other(self, title: str) -> None:
        self.session.project.refuse_if_blind()
        if paths := self._opening.ask_for_take(title):
            self._load(paths, LoadOptions())

    def align_folder_take(self) -> None:
        self.session.project.refuse_if_blind()
        own = self.session.folder.entry_of(self.session.take)
        entries = [entry for entry in self.study.entries if own is None or entry.name != own.name]
        if not entries:
            raise MocapError(self.tr("The folder has no other take."))
        place = self._pick(self.tr("The take to play beside this one"), [entry.title for entry in entries])
        if place is not None:
            self._load(entries[place].paths, entries[place].options)

    def align_dancer(self) -> None:
        self.session.project.refuse_if_blind()
        dancers = [dancer.name for dancer in self.recording.body.dancers]
        if len(dancers) < 2:
            raise MocapError(self.tr("This take has no second dancer."))
        pairs = [pair for pair in permutations(dancers, 2) if self.selection.dancer in ("", pair[0])]
        place: int | None = 0
        if len(dancers) > 2:
            place = self._pick(
                self.tr("The two dancers"),
                [self.tr("{0} and {1}").format(*map(dancer_title, each)) for each in pairs],
            )
        if place is not None:
            self._begin(Pairing(dancer=pairs[place][0], to_dancer=pairs[place][1]))

    def align_repetition(self) -> None:
        from mocapsum_app.dialogs.other_repetition import OtherRepetitionDialog

        self.session.project.refuse_if_blind()
        rows, label = self._own_repetition()
        segments = [
            each for lane in self.session.shown_lanes() if lane.kind == "segments" for each in lane.standing()
        ]
        dialog = OtherRepetitionDialog(self.window, self.recording.clock, rows, label, segments)
        if dialog.ask():
            dancer = self.selection.dancer
            self._begin(Pairing(dancer=dancer, to_dancer=dancer, rows=rows, to_rows=dialog.rows))

    def align_again(self) -> None:
        self.session.project.refuse_if_blind()
        pairings = self.session.project.pairings[::-1]
        if not pairings:
            raise MocapError(self.tr("This take has not been side by side with anything yet."))
        place: int | None = 0
        if len(pairings) > 1:
            titles = [self.tr("{0} beside {1}").format(*names_of(each, self.recording)) for each in pairings]
            place = self._pick(self.tr("What to show again"), titles)
        if place is not None:
            self._bring_back(pairings[place])

    def choose_dancers(self, dancer: str, to_dancer: str) -> None:
        """Of the same takes or ranges as now."""
        if shown := self.session.side_by_side.shown:
            wanted = structs.replace(
                shown.pairing, dancer=dancer, to_dancer=to_dancer, mirrored=None, pins=()
            )
            self._begin(wanted, shown.other)

    def close_alignment(self) -> None:
        self.session.jobs.cancel(LOAD_JOB)
        self.aligner.close()

    def _pick(self, question: str, entries: Sequence[str]) -> int | None:
        return asking.pick(self.window, self.tr("Side by side"), question, entries)

    def _own_repetition(self) -> tuple[Rows, str]:
        """The range, or else the segment that is selected or under the playhead; and its label."""
        if self.playback.range:
            return self.playback.range, ""
        index = self.playback.index
        items = self.selection.items or (self.at_playhead() if self.selection.lane else [])
        items += [each for lane in self.session.shown_lanes() for each in lane.between(index, index + 1)]
        if segment := next((each for each in items if isinstance(each, Segment)), None):
            return (max(segment.start, 0), min(segment.stop, len(self.recording))), segment.label
        raise MocapError(
            self.tr("Say which repetition first: select its segment, or set a range with I and O.")
        )

    def _bring_back(self, pairing: Pairing) -> None:
        if pairing.other is None:
            self._begin(pairing)
            return
        paths = [Path(path) for path in pairing.other.paths]
        if missing := next((path for path in paths if not path.exists()), None):
            question = self.tr("The other take is no longer at {0}. Has it moved?").format(missing)
            if not asking.confirm(self.window, self.tr("Take not found"), question, self.tr("Find it…")):
                return
            paths = self._opening.ask_for_take(self.tr("Find the other take: one file for each dancer"))
        if paths:
            self._load(paths, pairing.options, pairing)

    def _load(self, paths: Sequence[Path], options: LoadOptions, earlier: Pairing | None = None) -> None:
        def failed(error: MocapError) -> None:
            from mocapsum_app.dialogs.load_options import LoadOptionsDialog

            if not isinstance(error, MissingOption):
                raise error
            dialog = LoadOptionsDialog(self.window, paths[0], options, missing=error)
            if dialog.ask():
                self._load(paths, dialog.options, earlier)

        self.session.jobs.start(
            self.tr("Opening {0}").format(paths[0].name),
            lambda progress: read_with_annotations(paths, options, progress),
            lambda other: self._meet(other, options, earlier),
            failed=failed,
            key=LOAD_JOB,
        )

    def _meet(self, other: OpenTake, options: LoadOptions, earlier: Pairing | None) -> None:
        if other.recording.sources == self.recording.sources:
            raise MocapError(
                self.tr("That is the open take. Choose another, or its other dancer or repetition.")
            )
        dancers = (earlier.dancer, earlier.to_dancer) if earlier else self._matching_dancers(other)
        if dancers is None:
            return
        self.notices.warn(*warnings_beside(self.recording, other.recording, other.notices))
        wanted = earlier or Pairing(other=other.project.take, dancer=dancers[0], to_dancer=dancers[1])
        pairing = remembered(self.session.project.pairings, wanted)
        self._follow_export(structs.replace(pairing, options=options), other)

    def _follow_export(self, pairing: Pairing, other: OpenTake) -> None:
        """The other take may have been exported again since it was pinned."""

        def done(moved: Pairing) -> None:
            if pairing.pins and not moved.pins:
                text = self.tr("{0} no longer holds the motion that was pinned, so the pins are removed.")
                self.notices.warn(text.format(other.recording.name))
            self.aligner.begin(moved, other)

        self.session.jobs.start(
            self.tr("Aligning"),
            lambda progress: on_export(pairing, other.recording, other.project.take),
            done,
            key=LOAD_JOB,
        )

    def _matching_dancers(self, other: OpenTake) -> tuple[str, str] | None:
        """Everyone, if both takes have as many dancers; else the user's choice of one from each."""
        ours, theirs = (
            [each.name for each in take.body.dancers] for take in (self.recording, other.recording)
        )
        if len(ours) == len(theirs) or not (ours and theirs):
            return "", ""
        # A take's only dancer needs no name.
        choices = [names if len(names) > 1 else [""] for names in (ours, theirs)]
        pairs = [(dancer, to_dancer) for dancer in choices[0] for to_dancer in choices[1]]
        pairings = [Pairing(other=other.project.take, dancer=one, to_dancer=two) for one, two in pairs]
        titles = [self.tr("{0} beside {1}").format(*names_of(each, self.recording)) for each in pairings]
        place = self._pick(self.tr("One take has more dancers than the other. Whom to compare?"), titles)
        return None if place is None else pairs[place]

    def _begin(self, wanted: Pairing, other: OpenTake | None = None) -> None:
        self.session.jobs.cancel(LOAD_JOB)
        pairing = remembered(self.session.project.pairings, wanted)
        if other:
            self._follow_export(pairing, other)
        else:
            self.aligner.begin(pairing, None)

    def _arrive(self) -> None:
        """Start where there is something to see."""
        beside = self.session.side_by_side
        assert beside.shown
        self.session.overlays.set_summary_keys(None)
        if beside.to_index is None and not self.playback.playing:
            alignment = beside.shown.alignment
            matched = beside.shown.matched_rows
            if len(matched) or not alignment.ours.holds(self.playback.index):
                self.playback.seek(matched[0] if len(matched) else alignment.ours.start)
