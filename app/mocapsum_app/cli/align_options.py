"""The options that say what to align and how, for `align` and `plot alignment`."""

from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import mocapsum_core as core
from mocapsum_app.cli.other_take import open_other_take, to_option
from mocapsum_app.cli.shared import Frames, Handler, progress_bar, rows_of_frames, warn
from mocapsum_core.matching.alignment.pins import pinning_marks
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
        take, other = self.take, self.other
        clock, their_clock = take.recording.clock, other.recording.clock
        with progress_bar() as progress:
            alignment = core.align(
                take.recording,
                None if other is take else other.recording,
                dancer=self.dancer,
                to_dancer=self.to_dancer or (self.dancer if other is take else ""),
                rows=rows_of_frames(self.frames, take),
                to_rows=rows_of_frames(self.to_frames, other),
                mirrored=self.mirrored,
                pins=[(clock.index_of_frame(one), their_clock.index_of_frame(to)) for one, to in self.pins],
                marks=[] if self.ignore_marks else pinning_marks(take.project),
                to_marks=[] if self.ignore_marks else pinning_marks(other.project),
                corrections=take.project.corrections,
                to_corrections=other.project.corrections,
                progress=progress,
            )
        warn(*alignment.warnings, *_remarks(alignment, self.mirrored, len(set(self.pins))))
        return alignment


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
    @click.option("--ignore-marks", is_flag=True, help="Do not pin the marks that both takes have.")
    @wraps(handler)
    def with_matching(take: OpenTake, others: tuple[Path, ...], **values: Any) -> Any:
        other = open_other_take(others, take)
        for each in (take, other):
            each.project.refuse_if_blind()
        given = {field.name: values.pop(field.name) for field in fields(Matching)[2:]}
        return handler(take=take, matching=Matching(take, other, **given), **values)

    return with_matching


def _remarks(alignment: "Alignment", mirrored: bool | None, given_pins: int) -> list[str]:
    """What shaped the result without the user's asking."""
    remarks = []
    if alignment.mirrored and mirrored is None:
        remarks.append("The two dance to opposite sides, so left is matched with right.")
    if shared := len(alignment.pins) - given_pins:
        remarks.append(f"The alignment is pinned at {shared} of the marks; --ignore-marks leaves them out.")
    return remarks
