"""`mocapsum measure`"""

from pathlib import Path

import click

import mocapsum_core as core
from mocapsum_app.cli.measure_options import chosen_lane, lane_options, lanes_in_file, measure_option
from mocapsum_app.cli.printing import print_csv, put_tables, table_option, table_output
from mocapsum_app.cli.shared import PATH, progress_bar, take_argument, warn
from mocapsum_core.errors import MocapError
from mocapsum_core.measures.result import Measurements
from mocapsum_core.project.settings import Beats
from mocapsum_core.takes import OpenTake
from mocapsum_core.util.table import Table


@click.command("measure")
@take_argument
@lane_options
@measure_option
@click.option("--list", "lists", is_flag=True, help="List this take's measures, with units and definitions.")
@click.option(
    "--beats", type=PATH, help="A file with a mark for each beat, in place of the project's counts."
)
@click.option("--repetitions", is_flag=True, help="Give each figure's mean and spread in normalised time.")
@click.option(
    "--lag", is_flag=True, help="Give the lag between dancers: positive where the partner is later."
)
@click.option("--figure", metavar="LABEL", help="With --repetitions or --lag, only this figure.")
@table_option
def command(
    take: OpenTake,
    lane_name: str | None,
    marks: Path | None,
    names: list[str] | None,
    lists: bool,
    beats: Path | None,
    repetitions: bool,
    lag: bool,
    figure: str | None,
    output: Path | None,
    force: bool,
) -> None:
    """Measure angles, heights, speeds, distances and steps, with a row for each mark or segment.

    Without --lane or --marks, there is a row for each frame.
    """
    if lists + repetitions + lag > 1:
        raise MocapError("--list, --repetitions and --lag each give a table of their own: choose one.")
    if figure is not None and not (repetitions or lag):
        raise MocapError("--figure goes with --repetitions or --lag.")
    lane, inputs = chosen_lane(take, lane_name, marks)
    destination = table_output("measure", output, force, take, inputs=[*inputs, *filter(None, [beats])])
    if lists:
        put_tables([core.list_measures(take.recording)], destination)
        return
    counts = _beats_in(take, beats) if beats else take.project.beats
    with progress_bar() as progress:
        found = core.measure(take, lane, names, beats=counts, progress=progress)
    table = _table(found, repetitions, lag, figure)
    if destination:
        put_tables([table], destination)
    else:
        print_csv(table)


def _table(found: Measurements, repetitions: bool, lag: bool, figure: str | None) -> Table:
    if repetitions:
        table = found.profile_table(figure)
        if not table.rows:
            warn("The lane has no repetitions to average.")
    elif lag:
        table = found.lag_table(figure)
        if all(record["Lag (s)"] is None for record in table.records()):
            warn("No measure's correlation between the dancers has a clear peak, so no lag is given.")
    else:
        table = found.table()
        warn(*found.warnings)
    return table


def _beats_in(take: OpenTake, path: Path) -> Beats:
    """The file says when they are, but not how they group into bars."""
    rows = {
        mark.index
        for lane in lanes_in_file(take, path).lanes
        if lane.kind == "marks"
        for mark in lane.standing()
    }
    if not rows:
        raise MocapError(f"{path} holds no marks to take for beats.")
    return Beats(tuple(sorted(rows)), grouping=())
