"""`mocapsum [FILE...]`"""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from mocapsum_app.cli.arguments import expand_wildcards
from mocapsum_app.cli.shared import PATH, load_options
from mocapsum_core.errors import MocapError
from mocapsum_core.project.settings import LoadOptions


def start_window(files: Sequence[Path], options: LoadOptions, demo: bool = False) -> int:
    # Qt would abort the process on either of these, with a message that helps no one.
    has_display = any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    if sys.platform == "linux" and not has_display:
        raise MocapError("The window needs a display; `mocapsum --help` lists what works without one.")
    try:
        from mocapsum_app.application import run_window
    except ImportError as error:
        raise MocapError(f"The window cannot start, because a library is missing: {error}.") from error
    return run_window(files, options, demo)


@click.command("open")
@click.argument("files", nargs=-1, type=PATH, metavar="[FILE...]", callback=expand_wildcards)
@load_options
def command(files: tuple[Path, ...], options: LoadOptions) -> int:
    """Open the window, on a take, a saved project or a folder of takes."""
    if missing := [path for path in files if not path.exists()]:
        raise MocapError(f"{missing[0]} is neither a file nor a command; see `mocapsum --help`.")
    return start_window(files, options)
