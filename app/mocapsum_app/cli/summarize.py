"""`mocapsum summarize`"""

from pathlib import Path
from typing import Any

import click

from mocapsum_app.cli.output import write_lanes
from mocapsum_app.cli.shared import method_options, output_option, progress_bar, take_argument
from mocapsum_core.keyframes.catalog import METHODS
from mocapsum_core.keyframes.summary import summarize
from mocapsum_core.takes import OpenTake


@click.command("summarize")
@take_argument
@method_options(METHODS.values())
@output_option
def command(take: OpenTake, method: str, output: Path | None, **settings: Any) -> None:
    """Pick the key frames of a take."""
    with progress_bar() as progress:
        keys = summarize(
            take.recording, method, corrections=take.project.corrections, progress=progress, **settings
        )
    write_lanes(take, [keys.to_lane()], output)
