"""Tables and outcomes on the terminal."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from mocapsum_app.cli.shared import warn
from mocapsum_core.util.table import Table

if TYPE_CHECKING:
    from mocapsum_core.study.outcome import Outcome

SOME_FAILED = 1
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def show_tables(tables: Sequence[Table], as_json: bool = False) -> None:
    if as_json:
        click.echo(json.dumps([table.as_dict() for table in tables], ensure_ascii=False))
    else:
        click.echo("\n\n".join(table.as_text() for table in tables))


def list_problems(problems: dict[str, str]) -> int:
    """Returns the exit status."""
    for name, why in problems.items():
        click.echo(f"mocapsum: {name}: {why}", err=True)
    return SOME_FAILED if problems else 0


def show_outcome(outcome: "Outcome") -> int:
    show_tables([outcome.table(), *outcome.tables])
    warn(*outcome.warnings)
    return list_problems(outcome.problems)
