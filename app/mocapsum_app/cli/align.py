"""`mocapsum align`"""

from pathlib import Path

import click

from mocapsum_app.cli.other_take import open_other_take, to_option
from mocapsum_app.cli.output import checked_output, read_lanes, write_lanes
from mocapsum_app.cli.printing import print_csv, put_tables, table_output
from mocapsum_app.cli.shared import output_option, progress_bar, take_argument, warn
from mocapsum_core.errors import MocapError
from mocapsum_core.matching.alignment.aligning import align
from mocapsum_core.matching.alignment.pins import pinning_marks
from mocapsum_core.matching.alignment.result import Alignment
from mocapsum_core.takes import OpenTake
from mocapsum_core.util.table import Table

Frames = tuple[int, int]


@click.command("align")
@take_argument
@to_option("The take to align with; repeat for each dancer's file.")
@click.option("--dancer", default="", help="One dancer of the first take; all together without it.")
@click.option("--to-dancer", default="", help="One dancer of the other take, or a partner in the same one.")
@click.option("--frames", type=(int, int), metavar="FIRST LAST", help="Only this range of the first take.")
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
@click.option("--differences", is_flag=True, help="Write the largest differences in place of the map.")
@click.option(
    "--carry", metavar="LANE", help="Write this lane, or annotation file, on the other take's frames."
)
@output_option
def command(
    take: OpenTake,
    others: tuple[Path, ...],
    dancer: str,
    to_dancer: str,
    frames: Frames | None,
    to_frames: Frames | None,
    mirrored: bool | None,
    pins: tuple[Frames, ...],
    ignore_marks: bool,
    differences: bool,
    carry: str | None,
    output: Path | None,
    force: bool,
) -> None:
    """Match two performances in time, and say where they differ.

    It writes a row for each frame of FILE, with its counterpart in the other take. Without --to, give two
    dancers or two ranges of the one take. Differences are said of FILE, so name the student first.
    """
    if differences and carry is not None:
        raise MocapError("Give either --differences or --carry.")
    other = open_other_take(others, take)
    for each in (take, other):
        each.project.refuse_if_blind()
    if not others:
        to_dancer = to_dancer or dancer
    clock, their_clock = take.recording.clock, other.recording.clock

    def aligned() -> Alignment:
        with progress_bar() as progress:
            alignment = align(
                take.recording,
                other.recording if others else None,
                dancer=dancer,
                to_dancer=to_dancer,
                rows=_rows(frames, take),
                to_rows=_rows(to_frames, other),
                mirrored=mirrored,
                pins=[(clock.index_of_frame(one), their_clock.index_of_frame(to)) for one, to in pins],
                marks=[] if ignore_marks else pinning_marks(take.project),
                to_marks=[] if ignore_marks else pinning_marks(other.project),
                corrections=take.project.corrections,
                to_corrections=other.project.corrections,
                progress=progress,
            )
        warn(*alignment.warnings, *_remarks(alignment, mirrored, len(set(pins))))
        return alignment

    if carry is not None:
        found = read_lanes(take, carry)
        inputs = (*take.recording.sources, take.file.path, *found.files)
        destination = checked_output("align", other, output, force, inputs)
        alignment = aligned()
        lanes = [alignment.carry(lane) for lane in found.lanes]
        if lost := sum(len(lane.standing()) for lane in found.lanes) - sum(len(lane.items) for lane in lanes):
            warn(f"{lost} of the marks or segments had no counterpart, and were left out.")
        write_lanes(other, lanes, destination)
        return
    destination = table_output("align", output, force, take, other)
    table = _largest_differences(aligned(), take) if differences else aligned().table()
    if destination or differences:
        put_tables([table], destination)
    else:
        print_csv(table)


def _rows(frames: Frames | None, take: OpenTake) -> tuple[int, int] | None:
    if frames is None:
        return None
    clock = take.recording.clock
    first, last = map(clock.index_of_frame, frames)
    if not 0 <= first <= last < clock.length:
        raise MocapError(
            f"Frames {frames[0]} to {frames[1]} are not a range of {take.recording.name}, "
            f"whose frames run from {clock.frame_at(0)} to {clock.frame_at(clock.length - 1)}."
        )
    return first, last + 1


def _remarks(alignment: Alignment, mirrored: bool | None, given_pins: int) -> list[str]:
    """What shaped the result without the user's asking."""
    remarks = []
    if alignment.mirrored and mirrored is None:
        remarks.append("The two dance to opposite sides, so left is matched with right.")
    if shared := len(alignment.pins) - given_pins:
        remarks.append(f"The alignment is pinned at {shared} of the marks; --ignore-marks leaves them out.")
    return remarks


def _largest_differences(alignment: Alignment, take: OpenTake) -> Table:
    found = alignment.differences(take.project.beats)
    if alignment.parts and not found.largest:
        warn("The two do not differ enough to name a moment.")
    return found.table()
