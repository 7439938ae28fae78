"""The wrapper of every public function and method."""

import inspect
from collections.abc import Callable
from copy import copy
from functools import cache, wraps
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

ABOUT_TAKES = """

Notes
-----
A take may be a `Recording`, an `OpenTake` or a path. With the last two, its saved repairs, analysed range
and counts apply, and a lane may be given by its name."""

_signature = cache(inspect.signature)


def public(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function`, taking whatever stands for its arguments, with a result that knows its take."""
    signature = _signature(function)

    @wraps(function)
    def call(*args: Any, **keywords: Any) -> Any:
        arguments = Arguments()
        bound = _converted(function, args, keywords, arguments)
        project = bound.arguments.get("project")
        with_saved(function.__name__, signature.parameters, bound.arguments, arguments)
        result = function(*bound.args, **bound.kwargs)
        return _knowing_its_take(result, arguments, project)

    # Pickle finds a function by this, as when it is handed to another process.
    call.__module__ = "mocapsum_core"
    # For `help`. The annotations are left out, since they name less than is accepted.
    parameters = signature.parameters.values()
    bare = [each.replace(annotation=each.empty) for each in parameters]
    call.__signature__ = inspect.Signature(bare)  # type: ignore[attr-defined]
    if any(Recording in members(each.annotation) for each in parameters):
        call.__doc__ = f"{inspect.getdoc(function)}{ABOUT_TAKES}"
    return call


def call_method(method: Callable[..., Any], args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    """A lane's name is looked up in the take that the method's own object knows."""
    arguments = Arguments()
    if context := getattr(args[0], "_context", None):
        arguments.takes["take"].append(context.take)
    bound = _converted(method, args, keywords, arguments)
    return method(*bound.args, **bound.kwargs)


def _converted(
    function: Callable[..., Any], args: tuple[Any, ...], keywords: dict[str, Any], arguments: Arguments
) -> inspect.BoundArguments:
    """The arguments of a call, each replaced by its exact value."""
    try:
        bound = _signature(function).bind(*args, **keywords)
    except TypeError as error:
        raise MocapError(f"Cannot call {function.__name__}: {error}.") from None
    given = [bound.signature.parameters[name] for name in bound.arguments if name != "self"]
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
            raise refusal(function.__name__, name, value, annotation) from None
        bound.arguments[name] = exact
    return bound


def _knowing_its_take(result: Any, arguments: Arguments, project: Any) -> Any:
    takes = arguments.takes["target"] or arguments.takes["take"]
    if isinstance(result, OpenTake):
        result._claim_lanes()
    elif isinstance(result, Shown) and takes:
        # A cache may hold the result, and must not keep the take alive.
        result = copy(result)
        for each in (result, *getattr(result, "lanes", ())):
            each._remember(Context(takes[0], project))
        # Takes that were fitted together each have a result, of which this is the first.
        for each, take in zip(getattr(result, "per_take", ())[1:], takes[1:], strict=False):
            each._remember(Context(take))
    return result
