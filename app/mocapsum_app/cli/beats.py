"""`mocapsum beats`"""

from dataclasses import replace
from pathlib import Path

import click
from msgspec import structs

import mocapsum_core as core
from mocapsum_app.cli.output import checked_output, write_lanes
from mocapsum_app.cli.shared import PATH, output_option, progress_bar, take_argument, warn
from mocapsum_core.project.beats import uneven_bar
from mocapsum_core.takes import OpenTake


@click.command("beats")
@take_argument
@click.option("--sound", type=PATH, help="Music, or a video with sound, that starts with the take.")
@click.option("--bar", help="The counts of a bar, such as 4 or 8, or their lengths, such as 3+2+2.")
@output_option
def command(take: OpenTake, sound: Path | None, bar: str | None, output: Path | None, force: bool) -> None:
    """Find the counts: in --sound, or in the project's music, or else from the motion."""
    project = take.project
    project.refuse_if_blind()
    destination = checked_output("beats", take, output, force, [sound] if sound else [])
    with progress_bar() as progress:
        found = core.beats(
            take.recording,
            sound=sound,
            media=project.media,
            bar=uneven_bar(project.beats) if bar is None else bar,
            corrections=project.corrections,
            progress=progress,
        )
    warn(*found.warnings)
    # The table's bar and count are those that were found, whatever the project holds.
    counted = replace(take, project=structs.replace(project, beats=found.counts))
    write_lanes(counted, [found.to_lane()], destination)
