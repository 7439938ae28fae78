"""How a method is declared. Its form, its command-line options and its record all come from this."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import ParamSpec, TypeVar

from mocapsum_core.errors import MocapError

P = ParamSpec("P")
R = TypeVar("R")

Value = bool | int | float | str | None


@dataclass(frozen=True)
class Parameter:
    """A setting. A default of None means that the method chooses."""

    name: str
    type: type[bool] | type[int] | type[float] | type[str]
    default: Value
    title: str
    help: str
    choices: tuple[str, ...] = ()
    minimum: float | None = None
    maximum: float | None = None
    choice_titles: tuple[str, ...] = ()
    """What a form calls each of the `choices`, where their names are not plain words."""

    def title_of(self, choice: str) -> str:
        return self.choice_titles[self.choices.index(choice)] if self.choice_titles else choice

    def checked(self, value: object) -> Value:
        if value is None:
            return self.default
        accepted = {bool: bool, int: Integral, float: Real, str: str}[self.type]
        if not isinstance(value, accepted):
            raise MocapError(f"{self.name} must be of type {self.type.__name__}, not {value!r}.")
        if self.choices and value not in self.choices:
            raise MocapError(f"{self.name} must be one of {', '.join(self.choices)}, not {value!r}.")
        plain: Value = self.type(value)  # type: ignore[call-overload,arg-type,unused-ignore]
        if isinstance(plain, int | float):
            if self.minimum is not None and not plain >= self.minimum:
                raise MocapError(f"{self.name} must be at least {self.minimum:g}, not {plain}.")
            if self.maximum is not None and not plain <= self.maximum:
                raise MocapError(f"{self.name} must be at most {self.maximum:g}, not {plain}.")
        return plain


@dataclass(frozen=True)
class Method:
    name: str
    title: str
    help: str
    parameters: tuple[Parameter, ...] = ()
    plain_title: str = ""
    """What the window calls it, where `title` is a name from the literature."""

    def settings(self, given: Mapping[str, object]) -> dict[str, Value]:
        """Every parameter's value: the given one, checked, or its default."""
        known = [parameter.name for parameter in self.parameters]
        if unknown := [name for name, value in given.items() if name not in known and value is not None]:
            raise MocapError(
                f"The method {self.name} has no setting {unknown[0]}; it has {', '.join(known)}."
            )
        return {parameter.name: parameter.checked(given.get(parameter.name)) for parameter in self.parameters}


def find_method(methods: Mapping[str, Method], name: str) -> Method:
    if name not in methods:
        raise MocapError(f"There is no method {name!r}; choose from {', '.join(methods)}.")
    return methods[name]


SEED = Parameter(
    "seed",
    int,
    0,
    "Random start",
    "The same number always gives the same result. Another number gives a second opinion.",
    minimum=0,
    maximum=2**31 - 1,
)


def passes_settings_to(
    target: Callable[..., object], methods: Iterable[Method]
) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """For a function that hands its `**settings` on: show them in its signature as `target` declares them."""
    declared = {parameter.name for method in methods for parameter in method.parameters}

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        own = inspect.signature(function)
        named = [each for each in own.parameters.values() if each.kind != each.VAR_KEYWORD]
        passed = [
            each
            for name, each in inspect.signature(target).parameters.items()
            if name in declared and name not in own.parameters
        ]
        function.__dict__["__signature__"] = own.replace(parameters=[*named, *passed])
        return function

    return decorate
