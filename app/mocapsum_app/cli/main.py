"""The `mocapsum` command. A command's module is imported only when it runs."""

import gc
import io
import sys
from importlib import import_module
from multiprocessing import freeze_support

import click

from mocapsum_app.cli.arguments import refuse_repeated_options
from mocapsum_app.cores import spare_a_core
from mocapsum_core.errors import MocapError
from mocapsum_core.readers.child import serve_if_child
from mocapsum_core.util.process import provide_standard_streams
from mocapsum_core.version import __version__

COMMANDS = {
    "open": "Open the window; `mocapsum FILE...` does the same.",
    "demo": "Open the window on the built-in synthetic dance.",
    "info": "Say what a take holds.",
    "footfalls": "Find when each foot lands and leaves.",
    "beats": "Find the counts, in the music or from the motion.",
    "summarize": "Pick key frames.",
    "discover": "Find motion patterns, or learn labelled ones.",
    "classify": "Label a take with a saved model.",
    "propagate": "Find marked moments in every repetition.",
    "align": "Match two performances in time, and say where they differ.",
    "measure": "Angles, heights, speeds and distances at marks or over segments.",
    "plot": "Save a research view as SVG, PDF or PNG.",
    "finish": "Say that a lane is finished, or reopen it.",
    "compare": "Score one lane against another.",
    "export": "Write tables, pictures, clips or motion.",
    "batch": "Summarize and segment every take in a folder.",
    "study": "Packs for annotators, agreement, and the pooled table.",
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"mocapsum_app.cli.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or args[0] not in (*COMMANDS, "-h", "--help", "--version"):
            args = ["open", *args]
        refuse_repeated_options(self, ctx, args)
        return super().parse_args(ctx, args)


@click.group("mocapsum", cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="mocapsum")
def commands() -> None:
    """Mark, summarize and segment 3D motion capture.

    FILE... is one take: a file, one file for each dancer, or a saved project.
    """


def run(arguments: list[str]) -> int:
    """Run one command line and return its exit status."""
    _prepare_streams()
    try:
        return int(commands.main(arguments, "mocapsum", standalone_mode=False) or 0)
    except (MocapError, click.ClickException) as error:
        message = error.format_message() if isinstance(error, click.ClickException) else str(error)
        click.echo(f"mocapsum: {message}", err=True)
        return 2
    except click.Abort:
        return 130


def _prepare_streams() -> None:
    """Everything is printed as UTF-8. A pipe on Windows would otherwise refuse letters such as Greek."""
    provide_standard_streams()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")


def main() -> None:
    serve_if_child()
    freeze_support()
    spare_a_core()
    status = run(sys.argv[1:])
    # Python would otherwise spend up to half a second searching torch's objects for garbage on its way out.
    gc.freeze()
    sys.exit(status)
