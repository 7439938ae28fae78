"""A user's own function as a key-frame method, and the checks on what it returns."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mocapsum_core.errors import Cancelled, MocapError
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array

Selector = Callable[..., Any]
"""``selector(take, count)`` returns `count` rows of the take. It may also ask for ``usable`` and ``seed``."""
Methods = Sequence[str | Selector | tuple[str, Selector]]
"""Built-in methods by name, and selectors, alone or after a title."""


@dataclass(frozen=True)
class OwnSelector:
    title: str
    function: Selector

    def pick(self, take: Recording, count: int, usable: Array, seed: int, analysed: range) -> Array:
        """Its sorted rows. Raises unless they are `count` different rows of the `analysed` range."""
        try:
            asked = inspect.signature(self.function).parameters
            offered = {"usable": usable.copy(), "seed": seed}
            extras = {name: offered[name] for name in offered if name in asked}
            picked = self.function(_copy_of(take), count, **extras)
        except Cancelled:
            raise
        except Exception as error:
            raise self._fault(f"failed when called with (take, count): {error!r}") from error
        rows = self._as_rows(picked)
        if len(rows) != count:
            raise self._fault(f"returned {len(rows)} rows, but every method must pick the same {count}")
        if outside := [row for row in rows.tolist() if not analysed.start <= row < analysed.stop]:
            raise self._fault(
                f"returned row {outside[0]:.0f}, but only rows {analysed.start} to {analysed.stop - 1} are "
                "analysed; rows count from 0, and are not frame numbers"
            )
        distinct, times = np.unique(rows.astype(np.int64), return_counts=True)
        if len(distinct) < count:
            raise self._fault(f"returned row {distinct[times.argmax()]} more than once")
        return distinct

    def _as_rows(self, picked: object) -> Array:
        try:
            rows = np.asarray(list(picked))  # type: ignore[call-overload]
        except (TypeError, ValueError):
            raise self._fault(f"must return a list of rows, not {type(picked).__name__}") from None
        if rows.ndim != 1 or rows.dtype.kind not in "iuf":
            raise self._fault("must return a flat list of rows, each a whole number")
        if len(fractions := rows[rows != np.round(rows)]):
            raise self._fault(f"returned {fractions[0]:g}, but rows are whole numbers, and not seconds")
        return rows

    def _fault(self, what: str) -> MocapError:
        return MocapError(f"The selector “{self.title}” {what}.")


def _copy_of(take: Recording) -> Recording:
    """A selector that centres or scales in place must not change what the other methods are given."""
    features = None if take.features is None else take.features.copy()
    return replace(take, positions=take.positions.copy(), features=features)


def named_methods(methods: Methods) -> list[str | OwnSelector]:
    """Each method once: a built-in one as its name."""
    named: list[str | OwnSelector] = []
    for method in methods:
        each: str | OwnSelector
        if isinstance(method, str):
            each = method
        else:
            title, function = ("", method) if callable(method) else method
            each = OwnSelector(title or str(getattr(function, "__name__", type(function).__name__)), function)
        if each not in named:
            named.append(each)
    return named
