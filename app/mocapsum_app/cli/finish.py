"""`mocapsum finish`"""

import click

from mocapsum_app.cli.shared import take_argument
from mocapsum_core.exchange.finishing import finish_lanes
from mocapsum_core.takes import OpenTake


@click.command("finish")
@take_argument
@click.option("--lane", metavar="NAME", help="A lane or an annotator; without it, the only annotated lane.")
@click.option("--reopen", is_flag=True, help="Say that it is not finished after all.")
def command(take: OpenTake, lane: str | None, reopen: bool) -> None:
    """Say that a lane is finished, so that it covers the whole take in agreement and learning."""
    for each in finish_lanes(take, lane, done=not reopen):
        click.echo(f"“{each.name}” is {'open' if reopen else 'finished'}.")
