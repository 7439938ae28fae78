"""`mocapsum discover`"""

from pathlib import Path
from typing import Any

import click

from mocapsum_app.cli.output import read_lanes, write_lanes
from mocapsum_app.cli.shared import (
    PATH,
    load_options,
    method_options,
    open_with_warnings,
    output_option,
    progress_bar,
    warn,
)
from mocapsum_core.errors import MocapError
from mocapsum_core.files import refuse_to_overwrite
from mocapsum_core.patterns.catalog import METHODS
from mocapsum_core.project.model import Segment
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.takes import OpenTake

NO_LABELS = "-"


@click.command("discover")
@click.argument("files", nargs=-1, required=True, type=PATH, metavar="FILE...")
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
    **settings: Any,
) -> None:
    """Find the motion patterns of a take, or learn labelled ones, and write its segments."""
    from mocapsum_core.patterns.discovery import discover

    takes = [open_with_warnings(paths, options) for paths in (files, *([path] for path in also))]
    if len(labels) > len(takes):
        raise MocapError(f"--labels is given {len(labels)} times, but once a take is the most.")
    references = [*labels, *[NO_LABELS] * (len(takes) - len(labels))]
    segments = [_segments(take, reference) for take, reference in zip(takes, references, strict=True)]
    inputs = [
        *map(Path, labels),
        *(path for take in takes for path in (take.file.path, *take.recording.sources)),
    ]
    for target in filter(None, (save_model, output)):
        refuse_to_overwrite(target, inputs)
    if save_model and output and save_model.resolve() == output.resolve():
        raise MocapError("--save-model and -o name the same file.")
    with progress_bar() as progress:
        found = discover(
            [take.recording for take in takes],
            method,
            labels=segments if labels else None,
            corrections=[take.project.corrections for take in takes],
            progress=progress,
            **settings,
        )
    for message in found.warnings:
        warn(message)
    if save_model:
        found.model.save(save_model, inputs)
    write_lanes(takes[0], [found.to_lane()], output, inputs)


def _segments(take: OpenTake, reference: str) -> list[Segment]:
    if reference == NO_LABELS:
        return []
    lanes = [lane for lane in read_lanes(take, reference) if lane.kind == "segments"]
    if not lanes:
        raise MocapError(
            f"{reference} holds no segments: --labels needs a start, an end and a label for each."
        )
    if len(lanes) > 1:
        warn(f"{reference} holds {len(lanes)} lanes of segments; “{lanes[0].name}” is the one learned.")
    return lanes[0].standing()
