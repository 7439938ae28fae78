"""The second take of a command, which --to names."""

from collections.abc import Callable
from pathlib import Path

import click

from mocapsum_app.cli.arguments import expand_wildcards
from mocapsum_app.cli.shared import PATH, Handler, progress_bar, warn
from mocapsum_core.errors import MissingOption
from mocapsum_core.project.pairings import warnings_beside
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.takes import OpenTake, open_take


def to_option(help: str) -> Callable[[Handler], Handler]:
    """Add --to; the handler gets its files as `others`."""
    return click.option("--to", "others", type=PATH, multiple=True, callback=expand_wildcards, help=help)


def open_other_take(files: tuple[Path, ...], first: OpenTake) -> OpenTake:
    """Without files it is the first take itself.

    The first take's load options never overrule these files, but supply what they do not say.
    """
    if not files:
        return first
    with progress_bar() as progress:
        try:
            other = open_take(*files, options=LoadOptions(), progress=progress)
        except MissingOption:
            other = open_take(*files, options=first.project.options, progress=progress)
    warn(*warnings_beside(first.recording, other.recording, other.notices))
    return other
