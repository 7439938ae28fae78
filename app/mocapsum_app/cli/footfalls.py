"""`mocapsum footfalls`"""

from pathlib import Path

import click

import mocapsum_core as core
from mocapsum_app.cli.output import checked_output, write_lanes
from mocapsum_app.cli.shared import output_option, progress_bar, take_argument, warn
from mocapsum_core.takes import OpenTake


@click.command("footfalls")
@take_argument
@output_option
def command(take: OpenTake, output: Path | None, force: bool) -> None:
    """Find when each foot lands and leaves."""
    take.project.refuse_if_blind()
    destination = checked_output("footfalls", take, output, force)
    with progress_bar() as progress:
        found = core.footfalls(take.recording, corrections=take.project.corrections, progress=progress)
    warn(*found.warnings)
    write_lanes(take, [found.to_lane()], destination)
