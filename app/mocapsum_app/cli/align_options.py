"""The options that say what to align and how, for `align` and `plot alignment`."""

from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from msgspec import structs

from mocapsum_app.cli.other_take import open_other_take, to_option
from mocapsum_app.cli.shared import Frames, Handler, progress_bar, rows_of_frames, warn
from mocapsum_core.matching.alignment.pins import pinning_marks
from mocapsum_core.project.model import Pairing
from mocapsum_core.project.pairings import on_export, remembered, turned_round
from mocapsum_core.takes import OpenTake

if TYPE_CHECKING:
    from mocapsum_core.matching.alignment.result import Alignment


@dataclass(frozen=True)
class Matching:
    """The two takes, opened, and the options as they were given."""

    take: OpenTake
    other: OpenTake
    dancer: str
    to_dancer: str
    frames: Frames | None
    to_frames: Frames | None
    mirrored: bool | None
    pins: tuple[Frames, ...]
    ignore_marks: bool

    def aligned(self) -> "Alignment":
        """Prints the warnings."""
        from mocapsum_core.matching.alignment.paired import MarkedTake, align_pairing

        def marked(each: OpenTake) -> MarkedTake:
            marks = [] if self.ignore_marks else pinning_marks(each.project)
            return MarkedTake(each.recording, each.project.corrections, marks)

        take, other = self.take, self.other
        clock, their_clock = take.recording.clock, other.recording.clock
        wanted = Pairing(
            dancer=self.dancer,
            to_dancer=self.to_dancer or (self.dancer if other is take else ""),
            rows=rows_of_frames(self.frames, take),
            to_rows=rows_of_frames(self.to_frames, other),
        )
        saved = wanted if self.ignore_marks else _as_saved(wanted, take, other)
        given = {(clock.index_of_frame(one), their_clock.index_of_frame(to)) for one, to in self.pins}
        mirrored = saved.mirrored if self.mirrored is None else self.mirrored
        pairing = structs.replace(wanted, pins=saved.pins, mirrored=mirrored)
        theirs = None if other is take else marked(other)
        with progress_bar() as progress:
            alignment, kept = align_pairing(pairing, marked(take), theirs, progress, given)
        warn(*alignment.warnings, *_remarks(alignment, self.mirrored, saved.mirrored, len(given), len(kept)))
        return alignment


def _as_saved(wanted: Pairing, take: OpenTake, other: OpenTake) -> Pairing:
    """With the pins and the side that were set in the window, whichever of the two was open there."""

    def saved_in(one: OpenTake, beside: OpenTake, pairing: Pairing) -> Pairing:
        if one is beside:
            return remembered(one.project.pairings, pairing)
        link = beside.project.take
        earlier = remembered(one.project.pairings, structs.replace(pairing, other=link))
        return on_export(earlier, beside.recording, link)

    saved = saved_in(take, other, wanted)
    if saved.pins or saved.mirrored is not None:
        return saved
    return turned_round(saved_in(other, take, turned_round(wanted)))


def alignment_options(handler: Handler) -> Handler:
    """Put it under `take_argument`. The handler gets the `take`, and all these options as `matching`."""

    @to_option("The take to align with; repeat for each dancer's file.")
    @click.option("--dancer", default="", help="One dancer of the first take; all together without it.")
    @click.option(
        "--to-dancer", default="", help="One dancer of the other take, or a partner in the same one."
    )
    @click.option(
        "--frames", type=(int, int), metavar="FIRST LAST", help="Only this range of the first take."
    )
    @click.option("--to-frames", type=(int, int), metavar="FIRST LAST", help="Only this range of the other.")
    @click.option(
        "--mirrored/--no-mirrored", default=None, help="Whether left and right are exchanged; both are tried."
    )
    @click.option(
        "--pin",
        "pins",
        type=(int, int),
        multiple=True,
        metavar="FRAME TO_FRAME",
        help="These two frames are the same moment; may be repeated.",
    )
    @click.option(
        "--ignore-marks",
        is_flag=True,
        help="Use neither the marks that both takes have nor the window's pins.",
    )
    @wraps(handler)
    def with_matching(take: OpenTake, others: tuple[Path, ...], **values: Any) -> Any:
        other = open_other_take(others, take)
        for each in (take, other):
            each.project.refuse_if_blind()
        given = {field.name: values.pop(field.name) for field in fields(Matching)[2:]}
        return handler(take=take, matching=Matching(take, other, **given), **values)

    return with_matching


def _remarks(
    alignment: "Alignment", mirrored: bool | None, saved_side: bool | None, given_pins: int, saved_pins: int
) -> list[str]:
    """What shaped the result without the user's asking."""
    remarks = []
    if mirrored is None and saved_side is not None:
        side = "right" if saved_side else "left"
        remarks.append(f"Left is matched with {side}, as was chosen in the window.")
    elif mirrored is None and alignment.mirrored:
        remarks.append("The two dance to opposite sides, so left is matched with right.")
    if saved_pins:
        remarks.append(f"{saved_pins} of the pins came from the window; --ignore-marks leaves them out.")
    if shared := len(alignment.pins) - given_pins - saved_pins:
        remarks.append(f"The alignment is pinned at {shared} of the marks; --ignore-marks leaves them out.")
    return remarks
