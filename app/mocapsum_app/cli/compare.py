"""`mocapsum compare`: one lane against another, or every method against one lane."""

import json
from pathlib import Path
from typing import Any

import click

from mocapsum_app.cli.output import read_lanes
from mocapsum_app.cli.printing import json_option, put_tables, table_option, table_output
from mocapsum_app.cli.shared import Handler, progress_bar, take_argument, warn
from mocapsum_core.errors import MocapError
from mocapsum_core.evaluation.comparison import compare
from mocapsum_core.evaluation.method_table import compare_methods
from mocapsum_core.keyframes.catalog import FEATURES, METHODS
from mocapsum_core.project.model import Lane
from mocapsum_core.takes import OpenTake

tolerance_option = click.option(
    "--tolerance",
    type=float,
    metavar="SECONDS",
    help="How far apart a match may be; without it, a sixth of the gap between marks.",
)


def comparison_options(handler: Handler) -> Handler:
    """Add an option for each field of `ComparisonSettings` but the tolerance; see `given`."""
    for option in (
        click.option("--seed", type=int, help="Seeds every random choice."),
        click.option("--as-published", is_flag=True, help="The paper's methods without our additions."),
        click.option("--keys-per-mark", type=float, help="Key frames for each mark; 1 without it."),
        click.option("--count", type=int, help="Exactly this many key frames from each method."),
        click.option("--features", multiple=True, type=click.Choice(FEATURES.choices), help="Only these."),
        click.option(
            "--method", "methods", multiple=True, type=click.Choice(list(METHODS)), help="Only these."
        ),
    ):
        handler = option(handler)
    return handler


def given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value not in (None, ()) and value is not False}


@click.command("compare")
@take_argument
@click.option("--reference", metavar="A", help="A lane or annotator, an annotation file, or FILE#LANE.")
@click.option("--candidate", metavar="B", help="What to score against it, given the same way.")
@tolerance_option
@table_option
@json_option
@click.option("--methods", "all_methods", is_flag=True, help="Score every method at one count instead.")
@comparison_options
@click.option("--damage", is_flag=True, help="With --methods: again under simulated gaps, swaps and ghosts.")
def command(
    take: OpenTake,
    reference: str | None,
    candidate: str | None,
    tolerance: float | None,
    output: Path | None,
    force: bool,
    as_json: bool,
    all_methods: bool,
    **options: Any,
) -> None:
    """Score one lane against another, beside evenly spaced frames and chance."""
    corrections, settings = take.project.corrections, given(options)
    files = [
        Path(name) for each in (reference, candidate) if each for name in (each, each.rpartition("#")[0])
    ]
    destination = table_output("compare", output, force, take, inputs=files)
    if all_methods:
        if candidate:
            raise MocapError("Give either --candidate or --methods.")
        take.project.refuse_if_blind()
        lane = _one_lane(take, reference) if reference else None
        with progress_bar() as progress:
            tables = compare_methods(
                take.recording,
                lane,
                corrections=corrections,
                progress=progress,
                tolerance=tolerance,
                **settings,
            )
        put_tables(tables, destination, as_json)
        return
    if not reference or not candidate:
        raise MocapError("Give --reference and --candidate, or --methods.")
    if settings:
        raise MocapError("The settings of methods are used only with --methods.")
    first, second = _one_lane(take, reference), _one_lane(take, candidate)
    with progress_bar() as progress:
        result = compare(take.recording, first, second, tolerance, corrections=corrections, progress=progress)
    warn(*result.warnings)
    if destination or not as_json:
        put_tables([result.table(), *filter(None, [result.confusion])], destination)
    if as_json:
        click.echo(json.dumps(result.as_dict(), ensure_ascii=False))


def _one_lane(take: OpenTake, source: str) -> Lane:
    try:
        lanes = read_lanes(take, source).lanes
    except MocapError:
        file, _, name = source.rpartition("#")
        if not file:
            raise
        lanes = [lane for lane in read_lanes(take, file).lanes if lane.name == name]
        if not lanes:
            raise MocapError(f"{file} has no lane {name!r}.") from None
    if len(lanes) > 1:
        names = ", ".join(repr(lane.name) for lane in lanes)
        raise MocapError(f"{source} holds the lanes {names}: choose one, as in {source}#{lanes[0].name}.")
    return lanes[0] if lanes else Lane(name=source)
