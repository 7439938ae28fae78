"""`mocapsum classify`"""

from pathlib import Path

import click

import mocapsum_core as core
from mocapsum_app.cli.output import checked_output, write_lanes
from mocapsum_app.cli.shared import PATH, output_option, progress_bar, take_argument, warn
from mocapsum_core.takes import OpenTake


@click.command("classify")
@take_argument
@click.option(
    "--model", required=True, type=PATH, help="A model from `study fit` or `discover --save-model`."
)
@output_option
def command(take: OpenTake, model: Path, output: Path | None, force: bool) -> None:
    """Label a take with a saved model: its patterns, or the marking that it has learned."""
    take.project.refuse_if_blind()
    destination = checked_output("classify", take, output, force, [model])
    with progress_bar() as progress:
        found = core.classify(take.recording, model, corrections=take.project.corrections, progress=progress)
    warn(*found.warnings)
    write_lanes(take, [found.to_lane()], destination)
