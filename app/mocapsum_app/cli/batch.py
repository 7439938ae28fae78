"""`mocapsum batch`"""

from typing import Any

import click

import mocapsum_core as core
from mocapsum_app.cli.folder_options import (
    jobs_option,
    level_option,
    patterns_option,
    scheduler_option,
    study_argument,
    takes_option,
)
from mocapsum_app.cli.printing import show_outcome
from mocapsum_app.cli.shared import PATH, force_option, method_options, progress_bar
from mocapsum_core.keyframes.catalog import METHODS
from mocapsum_core.study.folder import Study


@click.command("batch")
@study_argument
@click.option("--out-dir", type=PATH, required=True, help="Where the results go.")
@click.option("--model", type=PATH, help="Label every take with this model, from `study fit` or `discover`.")
@click.option("--in-place", is_flag=True, help="Add the lanes to the takes' own projects.")
@force_option
@jobs_option
@scheduler_option
@takes_option
@patterns_option
@level_option
@method_options(METHODS.values())
def command(study: Study, **settings: Any) -> int:
    """Summarize and segment every take in a folder. Run it again to resume."""
    with progress_bar() as progress:
        outcome = core.run_batch(study, progress=progress, **settings)
    return show_outcome(outcome)
