"""Tables and outcomes, on the terminal or in the file that -o names."""

import json
import shutil
import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mocapsum_app.cli.shared import PATH, Handler, force_option, warn
from mocapsum_core.exchange.annotation_files import annotation_files
from mocapsum_core.exchange.table_files import as_csv, check_table_output, write_tables
from mocapsum_core.takes import OpenTake
from mocapsum_core.util.outputs import Output
from mocapsum_core.util.table import Table

if TYPE_CHECKING:
    from mocapsum_core.study.folder import Study
    from mocapsum_core.study.outcome import Outcome

SOME_FAILED = 1
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def table_option(handler: Handler) -> Handler:
    """Add -o and --force; the handler gets `output` and `force`."""
    option = click.option("-o", "--output", type=PATH, help="A .csv, .xlsx or .tex file; - prints CSV.")
    return option(force_option(handler))


def table_output(
    command: str,
    path: Path | None,
    force: bool,
    *sources: "OpenTake | Study",
    inputs: Iterable[Path] = (),
) -> Output | None:
    """Where `command` will write its tables about `sources`, checked before the work. None is the terminal.

    Neither the sources' own files nor `inputs` are ever overwritten.
    """
    if path is None:
        return None
    made_from: list[Path] = []
    kept = list(inputs)
    for source in sources:
        if isinstance(source, OpenTake):
            made_from += source.recording.sources
            kept += [*source.recording.sources, *annotation_files(source.recording.sources), source.file.path]
        else:
            made_from.append(source.folder)
            kept += source.input_files
    output = Output(path, command, made_from, kept, force)
    if not is_standard_output(output):
        check_table_output(output)
    return output


def put_tables(tables: Sequence[Table], output: Output | None, as_json: bool = False) -> None:
    """Write them to a `table_output`, or else lay them out on the terminal. JSON is printed in any case."""
    if output and not is_standard_output(output):
        name_files(write_tables(tables, output))
    if as_json or not output:
        show_tables(tables, as_json)
    elif is_standard_output(output):
        print_csv(tables[0])
        if len(tables) > 1:
            warn(f"This is the first of {len(tables)} tables; name a file with -o to get them all.")


def is_standard_output(output: Output) -> bool:
    return str(output.path) == "-"


def name_files(written: Sequence[Path]) -> None:
    """Say which files were written beside the one that was named."""
    if others := [path.name for path in written[1:]]:
        click.echo(f"mocapsum: beside {written[0].name}: {', '.join(others)}", err=True)


def print_csv(table: Table) -> None:
    # With `color`, click leaves every character of a label as it is.
    click.echo(as_csv(table), nl=False, color=True)


def show_tables(tables: Sequence[Table], as_json: bool = False) -> None:
    if as_json:
        click.echo(json.dumps([table.as_dict() for table in tables], ensure_ascii=False))
    else:
        click.echo("\n\n".join(table.as_text(_terminal_width()) for table in tables))


def show_paragraph(text: str) -> None:
    width = _terminal_width()
    click.echo(textwrap.fill(text, width) if width else text)


def _terminal_width() -> int | None:
    """None in a pipe or a file, where each row stays on one line."""
    return shutil.get_terminal_size(fallback=(0, 0)).columns or None


def list_problems(problems: dict[str, str]) -> int:
    """Returns the exit status."""
    for name, why in problems.items():
        click.echo(f"mocapsum: {name}: {why}", err=True)
    return SOME_FAILED if problems else 0


def show_outcome(outcome: "Outcome") -> int:
    show_tables([outcome.table(), *outcome.tables])
    warn(*outcome.warnings)
    return list_problems(outcome.problems)
