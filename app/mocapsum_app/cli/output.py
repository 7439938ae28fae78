"""How commands read the lanes that they are given and write the lanes that they make."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import click

from mocapsum_app.cli.shared import progress_bar, warn
from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.exporting import export
from mocapsum_core.exchange.tables import lanes_as_csv
from mocapsum_core.project.model import Lane
from mocapsum_core.takes import OpenTake


def read_lanes(take: OpenTake, reference: str | Path) -> list[Lane]:
    """The lanes of an annotation file, or the project's lane of that name. Prints the warnings."""
    from mocapsum_core.exchange.importing import import_lanes

    if not os.path.isfile(reference):  # noqa: PTH113 (a lane's name need not be a valid path)
        try:
            return [take.project.lane_named(str(reference))]
        except MocapError as error:
            raise MocapError(f"There is no file {reference}, and t{str(error)[1:]}") from error
    imported = import_lanes(reference, take.recording, take.project)
    for message in imported.warnings:
        warn(message)
    return imported.lanes


def write_lanes(
    take: OpenTake,
    lanes: Sequence[Lane],
    output: Path | None,
    extra_inputs: Iterable[Path] = (),
    format: str | None = None,
    **options: object,
) -> list[Path]:
    """Write to `output` in the format of its suffix, or as CSV to standard output."""
    if output is None or str(output) == "-":
        if format not in (None, "csv") or any(value is not None for value in options.values()):
            raise MocapError("Only CSV goes to standard output: name a file with -o.")
        # As bytes, since a pipe on Windows would otherwise refuse Greek labels.
        click.echo(lanes_as_csv(take.recording, lanes, take.project.beats).encode(), nl=False)
        return []
    with progress_bar() as progress:
        return export(
            take.recording,
            lanes,
            output,
            project=take.project,
            format=format,
            inputs=(take.file.path, *extra_inputs),
            progress=progress,
            warn=warn,
            **options,
        )
