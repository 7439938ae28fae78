"""`mocapsum batch`, and what it shares with `mocapsum study`."""

from functools import wraps
from pathlib import Path
from typing import Any

import click

from mocapsum_app.cli.compare import show_tables
from mocapsum_app.cli.shared import PATH, Handler, load_options, method_options, progress_bar
from mocapsum_core.keyframes.catalog import METHODS
from mocapsum_core.patterns.catalog import LEVEL, PATTERNS
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.study.folder import Study
from mocapsum_core.study.outcome import Outcome

SOME_FAILED = 1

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


def list_problems(problems: dict[str, str]) -> int:
    """Returns the exit status."""
    for name, why in problems.items():
        click.echo(f"mocapsum: {name}: {why}", err=True)
    return SOME_FAILED if problems else 0


def show_outcome(outcome: Outcome) -> int:
    show_tables([outcome.table()])
    return list_problems(outcome.problems)


@click.command("batch")
@study_argument
@click.option("--out-dir", type=PATH, required=True, help="Where the results go.")
@click.option("--model", type=PATH, help="Label every take with this model, from `study fit` or `discover`.")
@click.option("--in-place", is_flag=True, help="Add the lanes to the takes' own projects.")
@jobs_option
@scheduler_option
@takes_option
@patterns_option
@level_option
@method_options(METHODS.values())
def command(study: Study, **settings: Any) -> int:
    """Summarize and segment every take in a folder. Run it again to resume."""
    from mocapsum_core.study.batch import run_batch

    with progress_bar() as progress:
        outcome = run_batch(study, progress=progress, **settings)
    return show_outcome(outcome)
