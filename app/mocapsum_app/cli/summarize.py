"""`mocapsum summarize`"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from mocapsum_app.cli.output import checked_output, read_lanes, side_output, write_lanes
from mocapsum_app.cli.shared import (
    PATH,
    method_options,
    output_option,
    progress_bar,
    refuse_given,
    take_argument,
    warn,
)
from mocapsum_core.errors import MocapError
from mocapsum_core.evaluation.cautions import stale_warnings
from mocapsum_core.exchange.formats import FORMATS
from mocapsum_core.exchange.summaries import SummarySource, patterns_lane
from mocapsum_core.keyframes.catalog import METHODS
from mocapsum_core.keyframes.published import encoder_of
from mocapsum_core.keyframes.summary import summarize
from mocapsum_core.project.model import Lane, Mark
from mocapsum_core.takes import OpenTake


@click.command("summarize")
@take_argument
@click.option(
    "--summary",
    is_flag=True,
    help="Each figure once, with count, supporting foot and turn. -o NAME.pdf, .svg or .png draws it.",
)
@click.option(
    "--handout",
    is_flag=True,
    help="With --summary: write a page to dance from, to the -o file (.pdf, .png or .svg).",
)
@click.option("--lane", metavar="FILE_OR_LANE", help="With --summary: the figures, in place of the patterns.")
@method_options(METHODS.values())
@click.option(
    "--keep", metavar="FILE_OR_LANE", help="Marks that stay key frames; the method fills in around them."
)
@click.option("--save-encoder", type=PATH, help="Also save the auto-encoder, for --encoder on other takes.")
@output_option
def command(
    take: OpenTake,
    summary: bool,
    handout: bool,
    lane: str | None,
    method: str,
    keep: str | None,
    save_encoder: Path | None,
    output: Path | None,
    force: bool,
    **settings: Any,
) -> None:
    """Pick the key frames of a take, or with --summary the key poses of each of its figures."""
    take.project.refuse_if_blind()
    if summary:
        picking = {"method", "keep", "save_encoder", *settings}
        refuse_given(picking, "is for picking key frames, and does not go with --summary")
        _write_summary(take, lane, output, force, handout)
        return
    if handout:
        raise MocapError("--handout is a page of the summary, so it needs --summary.")
    if lane is not None:
        raise MocapError("--lane names the figures of a summary, so it needs --summary.")
    kept: list[Mark] = []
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
    write_lanes(take, [keys.to_lane()], destination)
    if keys.run.request.within:
        mean, worst = keys.error
        errors = f"the average joint is {100 * mean:.2f} cm off, and the worst {100 * worst:.2f} cm"
        caveat = " The centimetres of 2D keypoints are estimates." if take.recording.is_flat else ""
        click.echo(f"Played from {len(keys):,} key poses, {errors}.{caveat}", err=True)


def _write_summary(
    take: OpenTake, reference: str | None, output: Path | None, force: bool, handout: bool
) -> None:
    is_picture = output is not None and output.suffix.lower() in FORMATS["summary"].suffixes
    if handout and not is_picture:
        raise MocapError("--handout needs a file: name a .pdf, .png or .svg with -o.")
    format = "handout" if handout else "summary" if is_picture else None
    figures = patterns_lane(take.project.lanes)
    inputs: list[Path] = []
    if reference is not None:
        found = read_lanes(take, reference)
        figures = _only_segments(found.lanes, reference)
        inputs = found.files
    used = [figures] if figures else []
    destination = checked_output("summarize --summary", take, output, force, inputs, format)
    if is_picture:
        write_lanes(take, used, destination, format)
        return
    with progress_bar() as progress:
        summary = SummarySource.of(take.project, figures).summarize(take.recording, progress)
    warn(*stale_warnings(take.recording, used))
    write_lanes(take, [summary.to_lane()], destination)


def _only_segments(lanes: list[Lane], reference: str) -> Lane:
    segments = [lane for lane in lanes if lane.kind == "segments"]
    if not segments:
        raise MocapError(f"{reference} holds marks, and a summary is made from segments.")
    if len(segments) > 1:
        names = ", ".join(repr(lane.name) for lane in segments)
        raise MocapError(f"A summary is of one lane, and {reference} has several: {names}.")
    return segments[0]


@contextmanager
def _rare_collections() -> Iterator[None]:
    """Python would search torch's objects for garbage hundreds of times while it is being imported."""
    usual = gc.get_threshold()
    gc.set_threshold(100_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _kept_marks(take: OpenTake, lanes: list[Lane], reference: str) -> list[Mark]:
    marks = [mark for lane in lanes if lane.kind == "marks" for mark in lane.standing()]
    inside = [mark for mark in marks if take.recording.clock.holds(mark.index)]
    if not inside:
        raise MocapError(f"{reference} has no marks inside the take to keep.")
    if len(inside) < len(marks):
        warn(f"{len(marks) - len(inside)} of the marks to keep lie outside the take and are left out.")
    return inside
