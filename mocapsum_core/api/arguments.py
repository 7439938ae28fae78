"""Turning an argument into what its parameter is annotated with, where the meaning is obvious."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from numbers import Integral, Number, Real
from pathlib import Path
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin

import numpy as np

from mocapsum_core.api.lookup import Take, lanes_held, lanes_named, recording_of, take_of
from mocapsum_core.errors import MocapError
from mocapsum_core.project.model import Lane, Mark, Segment
from mocapsum_core.project.settings import Beats, Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.takes import OpenTake

SEQUENCES = (Sequence, Iterable, Collection, list)
_ALSO_ACCEPTED: dict[type, Any] = {int: Integral, float: Real, bool: Integral | np.bool_}
_PATH: Any = str | os.PathLike


class Misfit(Exception):
    """A value is not of a wanted kind, and does not stand for one."""


def members(annotation: Any) -> tuple[Any, ...]:
    """The alternatives of a union, or else the annotation itself."""
    return get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)


class Arguments:
    """Converts the arguments of one call. Its takes must come first, since lanes are looked up in them."""

    def __init__(self) -> None:
        self.takes: dict[str, list[Take]] = defaultdict(list)
        """By parameter."""
        self.files: list[Path] = []
        """The annotation files that were read."""

    def takes_for(self, name: str) -> list[Take]:
        """The takes that a parameter is about: `to_marks` are the other's, and `rejected` the target's."""
        if name.startswith(("to_", "target_", "rejected")):
            return self.takes["other"] or self.takes["target"] or self.takes["take"]
        return self.takes["take"]

    def convert(self, name: str, value: Any, annotation: Any, place: int = 0) -> Any:
        """Raises `Misfit`. `place` says which of several takes the value is about."""
        alternatives = members(annotation)
        if Sequence[Lane] in alternatives and value is not None:
            return self._all_lanes(name, value)
        for wanted in alternatives:
            with suppress(Misfit):
                return self._as(name, value, wanted, place)
        raise Misfit

    def _as(self, name: str, value: Any, wanted: Any, place: int) -> Any:
        origin, inner = get_origin(wanted), get_args(wanted)
        if wanted is Recording:
            self.takes[name].append(_required(take_of(value)))
            return recording_of(self.takes[name][-1])
        if wanted is Lane:
            return self.one_lane(name, value, place)
        if wanted is Beats and isinstance(getattr(value, "counts", None), Beats):
            return value.counts
        if wanted is Path and isinstance(value, _PATH):
            return Path(value)
        if origin in SEQUENCES:
            return self._as_sequence(name, value, inner[0], place)
        if origin is tuple and ... not in inner:
            items = _items(value)
            if len(items) != len(inner):
                raise Misfit
            return tuple(self.convert(name, *pair) for pair in zip(items, inner, strict=True))
        if not _is_a(value, wanted):
            raise Misfit
        return value

    def _as_sequence(self, name: str, value: Any, element: Any, place: int) -> list[Any]:
        if {Mark, Segment} & set(members(element)) and _stands_for_lane(value):
            value = self.one_lane(name, value, place).standing()
        elif _is_single(value):
            value = [value]
        return [self.convert(name, item, element, number) for number, item in enumerate(_items(value))]

    def _lanes(self, name: str, value: Any, place: int = 0) -> list[Lane]:
        takes = self.takes_for(name)
        if isinstance(value, _PATH) and not takes:
            raise MocapError(f"There is no take in which to look up {value}: give the lane itself.")
        if isinstance(value, _PATH) and place < len(takes):
            found = lanes_named(takes[place], value)
            self.files += found.files
            return found.lanes
        return list(_required(lanes_held(value)))

    def _all_lanes(self, name: str, value: Any) -> list[Lane]:
        with suppress(Misfit):
            return self._lanes(name, value)
        return [lane for item in _items(value) for lane in self._lanes(name, item)]

    def one_lane(self, name: str, value: Any, place: int = 0) -> Lane:
        lanes = self._lanes(name, value, place)
        if len(lanes) != 1:
            names = ", ".join(repr(lane.name) for lane in lanes) or "none"
            raise MocapError(f"{name} must be one lane, but the lanes of {value} are: {names}.")
        return lanes[0]


def takes_in_turn(value: Any) -> Iterator[tuple[Recording, Corrections]]:
    """Each take with its corrections. None is opened before its turn, so that only one is in memory."""
    takes = [value] if isinstance(value, _PATH | Take) else value
    if not isinstance(takes, Iterable) or hasattr(takes, "shape"):
        raise Misfit

    def with_corrections(each: Any) -> tuple[Recording, Corrections]:
        take = take_of(each)
        if isinstance(take, OpenTake):
            return take.recording, take.project.corrections
        if take is not None:
            return take, Corrections()
        try:
            recording, corrections = Arguments().convert("take", each, tuple[Recording, Corrections])
        except Misfit:
            raise MocapError(f"Each of the takes must be a take, not a {type(each).__name__}.") from None
        return recording, corrections

    return map(with_corrections, takes)


def _required(found: Any) -> Any:
    if found is None:
        raise Misfit
    return found


def _stands_for_lane(value: Any) -> bool:
    return isinstance(value, _PATH | Lane) or (not isinstance(value, Iterable) and bool(lanes_held(value)))


def _is_single(value: Any) -> bool:
    """Whether it may stand for a list of one. A number may not: a bar of 4 is no bar of one long count."""
    return isinstance(value, str) or not (value is None or isinstance(value, Iterable | Number))


def _items(value: Any) -> list[Any]:
    # A DataFrame and a mapping would give only their keys.
    if isinstance(value, str | bytes | Mapping) or hasattr(value, "columns"):
        raise Misfit
    if not isinstance(value, Iterable) or getattr(value, "ndim", 1) == 0:
        raise Misfit
    return list(value)


def _is_a(value: Any, wanted: Any) -> bool:
    origin = get_origin(wanted) or wanted
    if origin is Literal:
        return isinstance(value, str | int) and value in get_args(wanted)
    if origin is Callable:
        return callable(value)
    return origin is Any or isinstance(value, _ALSO_ACCEPTED.get(origin, origin))
