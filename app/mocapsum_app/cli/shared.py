"""What the commands share: the take's arguments, a method's options, and the progress bar."""

import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from mocapsum_app.cli.arguments import expand_wildcards
from mocapsum_core.errors import MocapError
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.takes import OpenTake, open_take
from mocapsum_core.util.methods import Method, Parameter
from mocapsum_core.util.progress import Progress, silent

Handler = Callable[..., Any]
Frames = tuple[int, int]
PATH = click.Path(path_type=Path)

force_option = click.option(
    "--force", is_flag=True, help="Replace files that are not this command's own untouched output."
)
files_argument = click.argument(
    "files", nargs=-1, required=True, type=PATH, metavar="FILE...", callback=expand_wildcards
)


def output_option(handler: Handler) -> Handler:
    """Add -o and --force."""
    option = click.option("-o", "--output", type=PATH, help="Where to write; standard output without it.")
    return option(force_option(handler))


def warn(*messages: str) -> None:
    for message in messages:
        click.echo(f"mocapsum: warning: {message}", err=True)


def refuse_given(names: Collection[str], why: str) -> None:
    """Raise if the user gave any of the options with these names. `why` follows the option in a sentence."""
    context = click.get_current_context()
    for option in context.command.params:
        if option.name in names and context.get_parameter_source(option.name) != ParameterSource.DEFAULT:
            raise MocapError(f"{option.opts[0]} {why}.")


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A progress callback that draws on standard error when a person is watching it."""
    if not sys.stderr.isatty():
        yield silent
        return
    from tqdm import tqdm

    with tqdm(total=100, leave=False, delay=0.5, bar_format="{desc} {percentage:3.0f}% {bar}") as bar:

        def progress(done: float, stage: str) -> None:
            bar.set_description_str(stage, refresh=False)
            bar.update(100 * done - bar.n)

        yield progress


def load_options(handler: Handler) -> Handler:
    """Add --rate, --units, --up, --skeleton and --columns; the handler gets them as `options`."""

    @click.option("--rate", type=float, help="Frames a second.")
    @click.option("--units", help="The file's length unit: mm, cm, m, in, ...")
    @click.option("--up", help="The axis that points up, such as +Y or +Z.")
    @click.option("--skeleton", help="An .asf file, or the name of a marker set.")
    @click.option(
        "--columns",
        help="A table's layout: each column's role, as in frame,person,x,y,z,... or id=person; or a program. "
        "For other files, as-stored opens what fails the checks against the body.",
    )
    @wraps(handler)
    def with_options(**values: Any) -> Any:
        given = {name: values.pop(name) for name in ("rate", "units", "up", "skeleton", "columns")}
        return handler(options=LoadOptions(**given), **values)

    return with_options


def open_with_warnings(files: Iterable[Path], options: LoadOptions) -> OpenTake:
    with progress_bar() as progress:
        take = open_take(*files, options=options, progress=progress)
    warn(*take.recording.warnings, *take.notices)
    return take


def take_argument(handler: Handler) -> Handler:
    """Add FILE... and the load options; the handler gets the opened `take`."""

    @files_argument
    @load_options
    @wraps(handler)
    def with_take(files: tuple[Path, ...], options: LoadOptions, **values: Any) -> Any:
        return handler(take=open_with_warnings(files, options), **values)

    return with_take


def rows_of_frames(frames: Frames | None, take: OpenTake) -> tuple[int, int] | None:
    """The start and stop of an option's first and last frame."""
    if frames is None:
        return None
    clock = take.recording.clock
    first, last = map(clock.index_of_frame, frames)
    if not 0 <= first <= last < clock.length:
        raise MocapError(
            f"Frames {frames[0]} to {frames[1]} are not a range of {take.recording.name}, "
            f"whose frames run from {clock.frame_at(0)} to {clock.frame_at(clock.length - 1)}."
        )
    return first, last + 1


def parameter_options(methods: Iterable[Method]) -> Callable[[Handler], Handler]:
    """Add an option for each declared parameter; unset ones are None."""
    parameters: dict[str, Parameter] = {}
    for method in methods:
        parameters |= {each.name: each for each in method.parameters if each.name not in parameters}

    def decorate(handler: Handler) -> Handler:
        for parameter in reversed(parameters.values()):
            flag = parameter.name.replace("_", "-")
            names = f"--{flag}/--no-{flag}" if parameter.type is bool else f"--{flag}"
            kind = click.Choice(parameter.choices) if parameter.choices else parameter.type
            handler = click.option(names, type=kind, default=None, help=parameter.help)(handler)
        return handler

    return decorate


def method_options(methods: Iterable[Method]) -> Callable[[Handler], Handler]:
    """Add --method, whose default is the first, and the options of them all."""
    methods = list(methods)
    choice = click.Choice([method.name for method in methods])
    option = click.option("--method", type=choice, default=methods[0].name, show_default=True)
    return lambda handler: option(parameter_options(methods)(handler))
