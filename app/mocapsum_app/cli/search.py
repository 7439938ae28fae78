"""`mocapsum study search`"""

from pathlib import Path

import click

from mocapsum_app.cli.folder_options import study_argument, takes_option
from mocapsum_app.cli.printing import put_tables, table_option, table_output
from mocapsum_app.cli.shared import progress_bar, warn
from mocapsum_core.study.folder import Study
from mocapsum_core.study.performances import performance_of
from mocapsum_core.study.search import COUNT, search_study, source_entry
from mocapsum_core.util.progress import portion


@click.command("search")
@study_argument
@click.option("--from", "source", required=True, metavar="TAKE", help="The take that has the example.")
@click.option("--frame", type=int, required=True, help="The frame number of the pose, or a stretch's first.")
@click.option("--to-frame", type=int, help="The last frame of a stretch.")
@click.option("--count", type=int, default=COUNT, show_default=True, help="The most matches to list.")
@click.option("--mirrored", is_flag=True, help="Also find it with left and right exchanged.")
@click.option("--dancer", default="", help="Read the example from this dancer alone.")
@takes_option
@table_option
def command(
    study: Study,
    source: str,
    frame: int,
    to_frame: int | None,
    count: int,
    mirrored: bool,
    dancer: str,
    takes: tuple[str, ...],
    output: Path | None,
    force: bool,
) -> None:
    """List the best matches of a pose or a stretch in all the takes."""
    destination = table_output("study search", output or Path("-"), force, study)
    with progress_bar() as progress:
        clock = performance_of(study, source_entry(study, source), portion(progress, 0, 0.05)).clock
        found = search_study(
            study,
            source,
            clock.index_of_frame(frame),
            None if to_frame is None else clock.index_of_frame(to_frame) + 1,
            takes,
            count=count,
            mirrored=mirrored,
            dancer=dancer,
            progress=portion(progress, 0.05, 1),
        )
    put_tables([found.table()], destination)
    warn(*(f"{name} is left out: {why}" for name, why in found.problems.items()))
    if not found.matches:
        warn("No match was found.")
