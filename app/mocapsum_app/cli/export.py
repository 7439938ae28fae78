"""`mocapsum export`"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from mocapsum_app.cli.arguments import expand_wildcards
from mocapsum_app.cli.export_help import ExportCommand
from mocapsum_app.cli.output import lanes_output, named_lanes, read_lanes, write_lanes
from mocapsum_app.cli.shared import (
    PATH,
    Frames,
    output_option,
    parameter_options,
    rows_of_frames,
    take_argument,
)
from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.annotation_files import annotation_files
from mocapsum_core.exchange.exporting import format_for, is_own_export, usual_format
from mocapsum_core.exchange.formats import FORMATS
from mocapsum_core.exchange.lane_lookup import FoundLanes, all_lanes
from mocapsum_core.project.model import Lane, Mark
from mocapsum_core.project.vocabulary import with_names
from mocapsum_core.takes import OpenTake


@click.command("export", cls=ExportCommand)
@click.option(
    "--lane", "names", multiple=True, metavar="NAME", help="A lane or an annotator; may be repeated."
)
@click.option(
    "--marks",
    "mark_files",
    multiple=True,
    type=PATH,
    callback=expand_wildcards,
    help="An annotation file; may be repeated.",
)
@click.option("--frame", "poses", multiple=True, type=int, help="One pose, by its frame; may be repeated.")
@click.option(
    "--frames",
    type=(int, int),
    metavar="FIRST LAST",
    help="Write only this range. A segment that reaches over its edge is cut there.",
)
@output_option
@click.option(
    "--format",
    type=click.Choice(list(FORMATS)),
    metavar="NAME",
    help="One of the formats below, where a suffix has several.",
)
@parameter_options(FORMATS.values())
@take_argument
def command(
    take: OpenTake,
    names: tuple[str, ...],
    mark_files: tuple[Path, ...],
    poses: tuple[int, ...],
    frames: Frames | None,
    output: Path | None,
    force: bool,
    format: str | None,
    **options: Any,
) -> None:
    """Write tables, pictures, clips or motion. The suffix of -o picks the format.

    \b
      mocapsum export dance.c3d -o marks.xlsx --pictures
      mocapsum export dance.c3d --lane Steps --frames 600 1500 -o steps.pdf

    Without --lane, --marks or --frame, all the take's lanes are written, but for hidden ones and
    suggestions. Those of NAME.marks.csv and NAME.segments.csv beside it count too.
    """
    if missing := [path for path in mark_files if not path.is_file()]:
        raise MocapError(f"There is no file {missing[0]}.")
    if names or mark_files or poses:
        found = [read_lanes(take, path) for path in mark_files] + [named_lanes(take, name) for name in names]
    else:
        found = [_usual_lanes(take, output, _needs_lanes(output, format))]
    lanes = [lane for each in found for lane in each.lanes]
    if poses:
        marks = [Mark(index=take.recording.clock.index_of_frame(frame)) for frame in poses]
        lanes.append(Lane(name="Poses", marks=marks))
    for each in found:
        take.project.vocabulary = with_names(take.project.vocabulary, each.label_names)
    inputs = [path for each in found for path in each.files]
    if output and not format:
        format = usual_format(output.suffix, lanes)
    destination = lanes_output("export", take, output, force, inputs, format)
    write_lanes(take, lanes, destination, format, rows_of_frames(frames, take), **options)


def _needs_lanes(output: Path | None, format: str | None) -> bool:
    return output is None or str(output) == "-" or format_for(output, format).needs_lanes


def _usual_lanes(take: OpenTake, output: Path | None, are_needed: bool) -> FoundLanes:
    # An earlier export to NAME.marks.csv is a copy of the take's lanes, not one more of them.
    own_copies = [
        path
        for path in annotation_files(take.recording.sources)
        if output and path.resolve() == output.resolve() and is_own_export(take.recording, path)
    ]
    found = all_lanes(take, but_for=own_copies)
    lanes = [lane for lane in found.lanes if not lane.hidden and lane.role != "suggestions"]
    if are_needed and not any(lane.standing() for lane in lanes):
        raise MocapError(f"{take.recording.name} has no saved marks or segments: give some with --marks.")
    return replace(found, lanes=lanes)
