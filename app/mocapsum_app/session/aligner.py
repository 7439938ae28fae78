"""Keeps the alignment on show in step with the project: with its pins, marks, counts and corrections."""

from collections.abc import Callable
from dataclasses import dataclass, field

from PySide6.QtCore import QObject

import mocapsum_core as core
from mocapsum_app.session.session import Session
from mocapsum_app.session.side_by_side import Aligned, names_of
from mocapsum_core.errors import MocapError
from mocapsum_core.project.edits import SetProject
from mocapsum_core.project.model import Mark, Pairing
from mocapsum_core.project.pairings import with_latest
from mocapsum_core.project.settings import Beats, Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.takes import OpenTake
from mocapsum_core.util.names import name_key
from mocapsum_core.util.progress import Progress, portion

ALIGN_JOB = "align"


@dataclass(frozen=True)
class _Inputs:
    """All that an alignment takes from the open project."""

    pairing: Pairing
    corrections: Corrections
    beats: Beats
    marks: list[Mark]


@dataclass(eq=False)
class _Pursuit:
    """One choice of another performance. It is also the gesture of the edit that saved the choice."""

    pairing_id: str
    other: OpenTake | None
    their_marks: list[Mark] = field(default_factory=list)
    inputs: _Inputs | None = None
    """Of the latest job."""


class Aligner(QObject):
    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._pursuit: _Pursuit | None = None
        self.prepare: Callable[[Aligned], object] = lambda aligned: None
        """What the views can work out about an alignment on the job's thread."""
        for signal in (session.take_changed, session.closing):
            signal.connect(self.close)
        session.project_changed.connect(self._follow_project)

    @property
    def pairing(self) -> Pairing | None:
        """As the project has it now, which the alignment on show may not have caught up with."""
        wanted = self._pursuit and self._pursuit.pairing_id
        return next((each for each in self._session.project.pairings if each.id == wanted), None)

    def begin(self, pairing: Pairing, other: OpenTake | None) -> None:
        from mocapsum_core.matching.alignment.pins import pinning_marks

        self.close()
        pursuit = _Pursuit(pairing.id, other, pinning_marks(other.project) if other else [])
        self.save(pairing, self.tr("Choose what to align with"), pursuit)
        self._pursuit = pursuit
        self._follow_project()

    def save(self, pairing: Pairing, title: str, gesture: object = None) -> None:
        saved = self._session.project.pairings
        if (pairings := with_latest(saved, pairing)) != saved:
            self._session.edit(SetProject({"pairings": pairings}), title, gesture)

    def close(self) -> None:
        self._pursuit = None
        self._session.jobs.cancel(ALIGN_JOB)
        self._session.side_by_side.show(None)

    def _follow_project(self) -> None:
        pursuit, pairing, project = self._pursuit, self.pairing, self._session.project
        if pursuit is None:
            return
        # An undo may take back the choice, or bring back pins that were set on another export.
        if pairing is None or project.is_blind or not _is_of(pairing, pursuit.other):
            self.close()
            return
        inputs = _Inputs(pairing, project.corrections, project.beats, self._marks(pursuit))
        if inputs != pursuit.inputs:
            self._start(pursuit, inputs)

    def _marks(self, pursuit: _Pursuit) -> list[Mark]:
        """Only those that can pin, so that placing others starts no job."""
        from mocapsum_core.matching.alignment.pins import pinning_marks

        if pursuit.other and not pursuit.their_marks:
            return []
        labelled = [mark for mark in pinning_marks(self._session.project) if mark.label]
        if pursuit.other is None:
            return labelled
        theirs = set(map(name_key, {mark.label for mark in pursuit.their_marks}))
        shared = {label for label in {mark.label for mark in labelled} if name_key(label) in theirs}
        return [mark for mark in labelled if mark.label in shared]

    def _start(self, pursuit: _Pursuit, inputs: _Inputs) -> None:
        session = self._session
        take = session.recording
        assert take
        pursuit.inputs = inputs

        def work(progress: Progress) -> Aligned:
            aligned = self._align(take, pursuit, inputs, progress)
            self.prepare(aligned)
            return aligned

        def give_up() -> None:
            """Unless a later job has taken over: what is on show no longer agrees with the project."""
            if self._pursuit is not pursuit or pursuit.inputs is not inputs:
                return
            was_never_shown = session.side_by_side.shown is None
            self.close()
            if was_never_shown and session.history.continues(pursuit):
                session.retract(pursuit)

        def failed(error: MocapError) -> None:
            give_up()
            raise error

        session.jobs.start(
            self.tr("Aligning"),
            work,
            session.side_by_side.show,
            failed=failed,
            cancelled=give_up,
            key=ALIGN_JOB,
        )

    def _align(self, take: Recording, pursuit: _Pursuit, inputs: _Inputs, progress: Progress) -> Aligned:
        from mocapsum_core.matching.alignment.paired import MarkedTake, align_pairing

        pairing, other = inputs.pairing, pursuit.other
        ours = MarkedTake(take, inputs.corrections, inputs.marks)
        theirs = (
            MarkedTake(other.recording, other.project.corrections, pursuit.their_marks) if other else None
        )
        alignment, pins = align_pairing(pairing, ours, theirs, portion(progress, 0, 0.85))
        progress(0.85, self.tr("Finding the differences"))
        warnings = alignment.warnings
        if unused := len(pairing.pins) - len(pins):
            text = self.tr("Pins left out, as they contradict another or lie outside what is analysed: {0}.")
            warnings += (text.format(unused),)
        their_take, to_corrections, _ = theirs or ours
        cleaned = core.clean(their_take, to_corrections) if alignment.theirs.dancers else None
        differences = alignment.differences(inputs.beats)
        return Aligned(pairing, other, alignment, differences, cleaned, names_of(pairing, take), warnings)


def _is_of(pairing: Pairing, other: OpenTake | None) -> bool:
    return other is None or bool(
        pairing.other and pairing.other.content_hash == other.project.take.content_hash
    )
