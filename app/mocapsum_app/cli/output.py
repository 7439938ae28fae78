"""How commands read the lanes that they are given and write the lanes that they make."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import click

from mocapsum_app.cli.shared import progress_bar, warn
from mocapsum_core.errors import MocapError
from mocapsum_core.evaluation.cautions import stale_warnings
from mocapsum_core.exchange.exporting import check_before_work, export_to, output_for
from mocapsum_core.exchange.lane_lookup import FoundLanes, lanes_called, lanes_given
from mocapsum_core.exchange.limits import lanes_within
from mocapsum_core.exchange.tables.rows import lanes_as_csv
from mocapsum_core.project.model import Lane
from mocapsum_core.recording import Rows
from mocapsum_core.takes import OpenTake
from mocapsum_core.util.outputs import Output


def read_lanes(take: OpenTake, reference: str | Path) -> FoundLanes:
    """The lanes of an annotation file, or the take's lanes of that name. Prints the warnings."""
    found = lanes_given(take, reference)
    warn(*found.warnings)
    return found


def named_lanes(take: OpenTake, name: str) -> FoundLanes:
    """The take's lanes of that name or author. Prints the warnings."""
    found = lanes_called(take, name)
    warn(*found.warnings)
    return found


def lanes_output(
    command: str,
    take: OpenTake,
    path: Path | None,
    force: bool,
    inputs: Iterable[Path] = (),
    format: str | None = None,
) -> Output | None:
    """Where `command` will write its lanes; None is standard output."""
    if path is None or str(path) == "-":
        return None
    return output_for(
        take.recording,
        path,
        project=take.project,
        format=format,
        inputs=(take.file.path, *inputs),
        force=force,
        command=command,
    )


def checked_output(
    command: str,
    take: OpenTake,
    path: Path | None,
    force: bool,
    inputs: Iterable[Path] = (),
    format: str | None = None,
) -> Output | None:
    """The same for a command with long work ahead, which it spares where writing would be refused."""
    output = lanes_output(command, take, path, force, inputs, format)
    if output:
        check_before_work(output, take.recording, format)
    return output


def side_output(
    option: str, path: Path, main: Output | None, take: OpenTake, force: bool, inputs: Iterable[Path]
) -> Output:
    """The checked output of an option, such as --save-model, that writes a file besides `main`."""
    if main and path.resolve() == main.path.resolve():
        raise MocapError(f"{option} and -o name the same file.")
    sources = take.recording.sources
    media = [Path(link.path) for link in take.project.media]
    output = Output(path, option, sources, (*sources, take.file.path, *media, *inputs), force)
    output.check_folder()
    output.check()
    return output


def write_lanes(
    take: OpenTake,
    lanes: Sequence[Lane],
    output: Output | None,
    format: str | None = None,
    rows: Rows | None = None,
    **options: object,
) -> None:
    """Write to `output` in the format of its suffix, or as CSV to standard output."""
    if output is None:
        if format not in (None, "csv") or any(value is not None for value in options.values()):
            raise MocapError("Only CSV goes to standard output: name a file with -o.")
        warn(*stale_warnings(take.recording, lanes))
        project = take.project
        text = lanes_as_csv(take.recording, lanes_within(lanes, rows), project.beats, project.vocabulary)
        # With `color`, click leaves every character of a label as it is.
        click.echo(text, nl=False, color=True)
        return
    start, stop = rows or (None, None)
    with progress_bar() as progress:
        export_to(
            output,
            take.recording,
            lanes,
            project=take.project,
            format=format,
            start=start,
            stop=stop,
            progress=progress,
            warn=warn,
            **options,
        )
