"""`mocapsum footfalls`"""

from pathlib import Path

import click

import mocapsum_core as core
from mocapsum_app.cli.output import checked_output, write_lanes
from mocapsum_app.cli.shared import output_option, progress_bar, take_argument, warn
from mocapsum_core.errors import MocapError
from mocapsum_core.takes import OpenTake


@click.command("footfalls")
@take_argument
@output_option
@click.option("--replace-events", is_flag=True, help="In a C3D copy, leave out the file's own events.")
def command(take: OpenTake, output: Path | None, force: bool, replace_events: bool) -> None:
    """Find when each foot lands and leaves. With -o NAME.c3d, write the whole take with them as events."""
    take.project.refuse_if_blind()
    format = "events" if output and output.suffix.lower() == ".c3d" else None
    if replace_events and not format:
        raise MocapError("--replace-events needs a C3D file to write: name one with -o.")
    destination = checked_output("footfalls", take, output, force, format=format)
    with progress_bar() as progress:
        found = core.footfalls(take.recording, corrections=take.project.corrections, progress=progress)
    warn(*found.warnings)
    write_lanes(take, [found.to_lane()], destination, format, replace_events=replace_events or None)
