"""`mocapsum summarize`"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
from msgspec import structs

from mocapsum_app.cli.output import checked_output, read_lanes, side_output, write_lanes
from mocapsum_app.cli.shared import PATH, method_options, output_option, progress_bar, take_argument, warn
from mocapsum_core.errors import MocapError
from mocapsum_core.keyframes.catalog import METHODS
from mocapsum_core.keyframes.published import encoder_of
from mocapsum_core.keyframes.summary import summarize
from mocapsum_core.project.model import Lane, Mark
from mocapsum_core.takes import OpenTake


@click.command("summarize")
@take_argument
@method_options(METHODS.values())
@click.option(
    "--keep", metavar="FILE_OR_LANE", help="Marks that stay key frames; the method fills in around them."
)
@click.option("--save-encoder", type=PATH, help="Also save the auto-encoder, for --encoder on other takes.")
@output_option
def command(
    take: OpenTake,
    method: str,
    keep: str | None,
    save_encoder: Path | None,
    output: Path | None,
    force: bool,
    **settings: Any,
) -> None:
    """Pick the key frames of a take."""
    take.project.refuse_if_blind()
    kept: dict[int, Mark] = {}
    inputs = [Path(settings["encoder"])] if settings["encoder"] else []
    if keep:
        found = read_lanes(take, keep)
        kept = _kept_marks(take, found.lanes, keep)
        inputs += found.files
    destination = checked_output("summarize", take, output, force, inputs)
    encoder_output = None
    if save_encoder:
        encoder_output = side_output("--save-encoder", save_encoder, destination, take, force, inputs)
    with _rare_collections(), progress_bar() as progress:
        keys = summarize(
            take.recording,
            method,
            corrections=take.project.corrections,
            keep=kept,
            progress=progress,
            **settings,
        )
    if encoder_output:
        encoder_output.write_with(encoder_of(keys.run.request).write)
    lane = keys.to_lane()
    lane.marks = [
        structs.replace(mark, label=kept[mark.index].label) if mark.index in kept else mark
        for mark in lane.marks
    ]
    write_lanes(take, [lane], destination)


@contextmanager
def _rare_collections() -> Iterator[None]:
    """Python would search torch's objects for garbage hundreds of times while it is being imported."""
    usual = gc.get_threshold()
    gc.set_threshold(100_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _kept_marks(take: OpenTake, lanes: list[Lane], reference: str) -> dict[int, Mark]:
    marks = [mark for lane in lanes if lane.kind == "marks" for mark in lane.standing()]
    inside = [mark for mark in marks if take.recording.clock.holds(mark.index)]
    if not inside:
        raise MocapError(f"{reference} has no marks inside the take to keep.")
    if len(inside) < len(marks):
        warn(f"{len(marks) - len(inside)} of the marks to keep lie outside the take and are left out.")
    return {mark.index: mark for mark in inside}
