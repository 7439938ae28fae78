"""`mocapsum align`"""

from pathlib import Path

import click
import numpy as np

from mocapsum_app.cli.align_options import Matching, alignment_options
from mocapsum_app.cli.output import checked_output, read_lanes, write_lanes
from mocapsum_app.cli.printing import print_csv, put_tables, table_output
from mocapsum_app.cli.shared import output_option, take_argument, warn
from mocapsum_core.errors import MocapError
from mocapsum_core.matching.alignment.result import Alignment
from mocapsum_core.takes import OpenTake
from mocapsum_core.util.table import Table


@click.command("align")
@take_argument
@alignment_options
@click.option("--differences", is_flag=True, help="Write the largest differences in place of the map.")
@click.option(
    "--carry", metavar="LANE", help="Write this lane, or annotation file, on the other take's frames."
)
@output_option
def command(
    take: OpenTake,
    matching: Matching,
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
    other = matching.other
    if carry is not None:
        found = read_lanes(take, carry)
        inputs = (*take.recording.sources, take.file.path, *found.files)
        destination = checked_output("align", other, output, force, inputs)
        alignment = matching.aligned()
        lanes = [alignment.carry(lane) for lane in found.lanes]
        if lost := sum(len(lane.standing()) for lane in found.lanes) - sum(len(lane.items) for lane in lanes):
            warn(f"{lost} of the marks or segments had no counterpart, and were left out.")
        write_lanes(other, lanes, destination)
        return
    destination = table_output("align", output, force, take, other)
    table = _largest_differences(matching.aligned(), take) if differences else matching.aligned().table()
    if destination or differences:
        put_tables([table], destination)
    else:
        print_csv(table)


def _largest_differences(alignment: Alignment, take: OpenTake) -> Table:
    found = alignment.differences(take.project.beats)
    if alignment.parts and not found.largest:
        matched = np.isfinite(alignment.to_positions).sum()
        warn(f"In the {matched:,} frames that are matched, the two do not differ enough to name a moment.")
    return found.table()
