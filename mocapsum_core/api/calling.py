"""The wrapper of every public function."""

import inspect
from collections.abc import Callable
from copy import copy
from functools import wraps
from typing import Any

from mocapsum_core.api.arguments import Arguments, Misfit, members
from mocapsum_core.api.refusals import refusal
from mocapsum_core.api.saved import with_saved
from mocapsum_core.api.special import SPECIAL
from mocapsum_core.errors import MocapError
from mocapsum_core.project.context import Context
from mocapsum_core.recording import Recording
from mocapsum_core.takes import OpenTake
from mocapsum_core.util.shown import Shown


def public(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function`, taking whatever stands for its arguments, with a result that knows its take."""
    signature = inspect.signature(function)

    @wraps(function)
    def call(*args: Any, **keywords: Any) -> Any:
        try:
            bound = signature.bind(*args, **keywords)
        except TypeError as error:
            raise MocapError(f"Cannot call {function.__name__}: {error}.") from None
        arguments = _convert(function.__name__, bound)
        with_saved(function.__name__, signature.parameters, bound.arguments, arguments)
        result = function(*bound.args, **bound.kwargs)
        return _knowing_its_take(result, arguments, bound.arguments.get("project"))

    # Pickle finds a function by this, as when it is handed to another process.
    call.__module__ = "mocapsum_core"
    return call


def _convert(function: str, bound: inspect.BoundArguments) -> Arguments:
    """Replace each of the bound arguments by its exact value."""
    arguments = Arguments()
    given = [bound.signature.parameters[name] for name in bound.arguments]
    takes_first = sorted(given, key=lambda parameter: Recording not in members(parameter.annotation))
    for parameter in takes_first:
        name, annotation = parameter.name, parameter.annotation
        value = bound.arguments[name]
        if value is None and parameter.default not in (None, parameter.empty):
            del bound.arguments[name]  # None always stands for the default
            continue
        try:
            if parameter.kind is parameter.VAR_POSITIONAL:
                exact = tuple(arguments.convert(name, each, annotation) for each in value)
            elif name in SPECIAL:
                exact = SPECIAL[name](arguments, value, annotation)
            else:
                exact = arguments.convert(name, value, annotation)
        except Misfit:
            raise refusal(function, name, value, annotation) from None
        bound.arguments[name] = exact
    return arguments


def _knowing_its_take(result: Any, arguments: Arguments, project: Any) -> Any:
    if isinstance(result, OpenTake):
        context, lanes = Context.of(result), result.project.lanes
        result.project._remember(context)
    elif isinstance(result, Shown) and (takes := arguments.takes["target"] or arguments.takes["take"]):
        context, lanes = Context.of(takes[0], project), getattr(result, "lanes", [])
        # A cache may hold the result, and must not keep the take alive.
        result = copy(result)
        result._remember(context)
        # Takes that were fitted together each have a result, of which this is the first.
        for each, take in zip(getattr(result, "per_take", ())[1:], takes[1:], strict=False):
            each._remember(Context.of(take))
    else:
        return result
    for lane in lanes:
        lane._remember(context)
    return result
