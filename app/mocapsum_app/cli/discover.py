"""`mocapsum discover`"""

from pathlib import Path
from typing import Any

import click

import mocapsum_core as core
from mocapsum_app.cli.arguments import expand_wildcards
from mocapsum_app.cli.output import checked_output, read_lanes, side_output, write_lanes
from mocapsum_app.cli.shared import (
    PATH,
    files_argument,
    load_options,
    method_options,
    open_with_warnings,
    output_option,
    progress_bar,
    warn,
)
from mocapsum_core.errors import MocapError
from mocapsum_core.patterns.catalog import METHODS
from mocapsum_core.project.model import Lane, Segment
from mocapsum_core.project.settings import LoadOptions

NO_LABELS = "-"


@click.command("discover")
@files_argument
@load_options
@method_options(METHODS.values())
@click.option(
    "--labels",
    multiple=True,
    metavar="FILE|LANE",
    help="Learn these segments' labels as the patterns. With --also, give it once a take; - is none.",
)
@click.option(
    "--also",
    multiple=True,
    type=PATH,
    callback=expand_wildcards,
    help="Another take (a file, or a project) to fit the same model on. Repeat it for more.",
)
@click.option("--save-model", type=PATH, help="Where to save the model, for `classify` and `batch`.")
@output_option
def command(
    files: tuple[Path, ...],
    options: LoadOptions,
    method: str,
    labels: tuple[str, ...],
    also: tuple[Path, ...],
    save_model: Path | None,
    output: Path | None,
    force: bool,
    **settings: Any,
) -> None:
    """Find the motion patterns of a take, or learn labelled ones, and write its segments."""
    takes = [open_with_warnings(files, options)]
    takes += [open_with_warnings([path], options) for path in also]
    for take in takes:
        take.project.refuse_if_blind()
    if len(labels) > len(takes):
        raise MocapError(f"--labels is given {len(labels)} times, but once a take is the most.")
    inputs = [path for take in takes for path in (take.file.path, *take.recording.sources)]
    segments: list[list[Segment]] = [[] for _ in takes]
    for place, reference in enumerate(labels):
        if reference != NO_LABELS:
            taught = read_lanes(takes[place], reference)
            segments[place] = segments_of(taught.lanes, reference)
            inputs += taught.files
    destination = checked_output("discover", takes[0], output, force, inputs)
    model_output = None
    if save_model:
        model_output = side_output("--save-model", save_model, destination, takes[0], force, inputs)
    with progress_bar() as progress:
        found = core.discover(
            [take.recording for take in takes],
            method,
            labels=segments if labels else None,
            counts=takes[0].project.beats,
            corrections=[take.project.corrections for take in takes],
            progress=progress,
            **settings,
        )
    warn(*found.warnings)
    if model_output:
        model_output.write_with(found.model.write)
    write_lanes(takes[0], [found.to_lane()], destination)


def segments_of(found: list[Lane], reference: str) -> list[Segment]:
    lanes = [lane for lane in found if lane.kind == "segments"]
    if not lanes:
        raise MocapError(
            f"{reference} holds no segments: --labels needs a start, an end and a label for each."
        )
    if len(lanes) > 1:
        warn(f"{reference} holds {len(lanes)} lanes of segments; “{lanes[0].name}” is the one learned.")
    return lanes[0].standing()
