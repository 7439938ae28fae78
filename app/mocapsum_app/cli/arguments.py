"""What click leaves undone with a command line: wildcards in file names, and options given twice."""

import glob
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

Name = TypeVar("Name", str, Path)


def expand_wildcards(
    context: click.Context, parameter: click.Parameter, names: Sequence[Name]
) -> tuple[Name, ...]:
    """The callback of a parameter that takes several files, for the shells of Windows pass `*` and `?` on.

    click's own expansion is not used, as it would also spoil patterns such as `--take "salsa*"`.
    """
    expanded: list[Name] = []
    for name in names:
        # On Windows a bracket is an ordinary letter of a name.
        pattern = str(name).replace("[", "[[]")
        matches = [] if os.path.lexists(name) else sorted(glob.glob(pattern))  # noqa: PTH207 (may be absolute)
        expanded += [type(name)(match) for match in matches] or [name]
    return tuple(expanded)


def refuse_repeated_options(command: click.Command, context: click.Context, arguments: list[str]) -> None:
    """Raise if an option that holds one value is given two, of which click would keep the last."""
    if isinstance(command, click.Group):
        if arguments and (subcommand := command.get_command(context, arguments[0])):
            refuse_repeated_options(subcommand, context, arguments[1:])
        return
    options = [each for each in command.params if isinstance(each, click.Option)]
    given = _every_value(options, arguments)
    for option in options:
        if option.is_flag:
            if given[f"{option.name}_on"] and given.get(f"{option.name}_off"):
                raise click.UsageError(f"Give either {option.opts[-1]} or {option.secondary_opts[-1]}.")
        elif not option.multiple:
            texts = given[f"{option.name}_values"] or ()
            values = list(dict.fromkeys(option.type.convert(text, option, context) for text in texts))
            if len(values) > 1:
                raise click.UsageError(
                    f"{option.opts[-1]} takes one value, but is given both {values[0]} and {values[1]}."
                )


def _every_value(options: Sequence[click.Option], arguments: list[str]) -> dict[str, Any]:
    """Parse with stand-ins for `options` that keep all their values. Mistakes are left to the real parse."""
    stand_ins: list[click.Parameter] = []
    for option in options:
        if not option.is_flag:
            names = [*option.opts, f"{option.name}_values"]
            stand_ins.append(click.Option(names, multiple=True, nargs=option.nargs))
            continue
        stand_ins.append(click.Option([*option.opts, f"{option.name}_on"], is_flag=True))
        if option.secondary_opts:
            stand_ins.append(click.Option([*option.secondary_opts, f"{option.name}_off"], is_flag=True))
    lenient = click.Command(None, params=stand_ins, add_help_option=False)
    context = lenient.make_context(None, list(arguments), resilient_parsing=True, ignore_unknown_options=True)
    return context.params
