"""The argument and options of the commands that work on a folder of takes."""

from functools import wraps
from pathlib import Path
from typing import Any

import click

from mocapsum_app.cli.shared import PATH, Handler, load_options
from mocapsum_core.patterns.catalog import LEVEL, PATTERNS
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.study.folder import Study

takes_option = click.option(
    "--take", "takes", multiple=True, metavar="NAME", help="Only these: a name, a wildcard or tag=value."
)
jobs_option = click.option("--jobs", type=int, help="How many takes at once; one a core without it.")
scheduler_option = click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
patterns_option = click.option("--patterns", type=int, help=PATTERNS.help)
level_option = click.option("--level", type=click.Choice(LEVEL.choices), help=LEVEL.help)


def study_argument(handler: Handler) -> Handler:
    """Add FOLDER and the load options; the handler gets the `study`."""

    @click.argument("folder", type=PATH)
    @load_options
    @wraps(handler)
    def with_study(folder: Path, options: LoadOptions, **values: Any) -> Any:
        return handler(study=Study(folder, options), **values)

    return with_study
