"""The alignment that a project's pairing describes, for the window, the command line and clips alike."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from mocapsum_core.cleaning.pipeline import analysed_rows
from mocapsum_core.matching.alignment.aligning import align
from mocapsum_core.matching.alignment.pins import Pin
from mocapsum_core.matching.alignment.result import Alignment
from mocapsum_core.project.model import Mark, Pairing
from mocapsum_core.project.pairings import contradicted, usable_pins
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.util.progress import Progress


class MarkedTake(NamedTuple):
    take: Recording
    corrections: Corrections
    marks: Sequence[Mark]
    """Those that may pin."""


def align_pairing(
    pairing: Pairing,
    ours: MarkedTake,
    other: MarkedTake | None,
    progress: Progress,
    new_pins: Collection[Pin] = (),
) -> tuple[Alignment, list[Pin]]:
    """The alignment, and those of the pairing's pins that it keeps. `new_pins` overrule them.

    Without `other`, the pairing is of two dancers or two ranges of our take.
    """
    theirs = other or ours
    kept = usable_pins(
        [pin for pin in pairing.pins if not contradicted(new_pins, pin)],
        pairing.rows or analysed_rows(ours.take, ours.corrections),
        pairing.to_rows or analysed_rows(theirs.take, theirs.corrections),
    )
    alignment = align(
        ours.take,
        other.take if other else None,
        dancer=pairing.dancer,
        to_dancer=pairing.to_dancer,
        rows=pairing.rows,
        to_rows=pairing.to_rows,
        mirrored=pairing.mirrored,
        pins=[*new_pins, *kept],
        marks=ours.marks,
        to_marks=theirs.marks,
        corrections=ours.corrections,
        to_corrections=theirs.corrections,
        progress=progress,
    )
    return alignment, kept
