"""`mocapsum classify`"""

from pathlib import Path

import click

from mocapsum_app.cli.output import checked_output, write_lanes
from mocapsum_app.cli.shared import PATH, output_option, progress_bar, take_argument, warn
from mocapsum_core.takes import OpenTake


@click.command("classify")
@take_argument
@click.option("--model", required=True, type=PATH, help="A model from `discover --save-model`.")
@output_option
def command(take: OpenTake, model: Path, output: Path | None, force: bool) -> None:
    """Label a take with the patterns of a saved model."""
    from mocapsum_core.patterns.discovery import classify

    take.project.refuse_if_blind()
    destination = checked_output("classify", take, output, force, [model])
    with progress_bar() as progress:
        found = classify(take.recording, model, corrections=take.project.corrections, progress=progress)
    for message in found.warnings:
        warn(message)
    write_lanes(take, [found.to_lane()], destination)
