"""`mocapsum demo`"""

from pathlib import Path

import click

from mocapsum_app.cli.open import start_window
from mocapsum_app.cli.shared import PATH
from mocapsum_core.project.settings import LoadOptions


@click.command("demo")
@click.option(
    "--write", type=PATH, metavar="DIR", help="Only write the take and its project into this folder."
)
def command(write: Path | None) -> int:
    """Open the window on the built-in synthetic dance."""
    if write is None:
        return start_window([], LoadOptions(), demo=True)
    from mocapsum_core.demo.install import install_demo

    click.echo(install_demo(write))
    return 0
