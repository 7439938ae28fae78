"""What lets a take, a lane or a result become a DataFrame and show itself in a notebook.

Jupyter asks the value itself, but tables and pictures are made far above the layers that define values. So
these base classes only hand the value to `mocapsum_core.notebook`, found by name when a user asks, as
pandas finds its plotting backend. The lower layers need nothing from there to load or to do their own work.
"""

from collections.abc import Callable
from functools import wraps
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar, cast

if TYPE_CHECKING:
    from pandas import DataFrame

BACKEND = "mocapsum_core.notebook"

S = TypeVar("S", bound="Shown")
M = TypeVar("M", bound=Callable[..., Any])


def public_method(method: M) -> M:
    """Marks a method that scripts call: its arguments are converted or refused as a public function's are."""

    @wraps(method)
    def call(*args: Any, **keywords: Any) -> Any:
        return import_module("mocapsum_core.api.calling").call_method(method, args, keywords)

    return cast("M", call)


class Displayed:
    """Shows itself in Jupyter: as its lane if it has `to_lane()`, and as its table if it has `table()`."""

    _context: Any = None
    """The take whose rows it counts, where the public API knew that. It is no field, so it is never saved."""

    def _repr_png_(self) -> bytes | None:
        return cast("bytes | None", import_module(f"{BACKEND}.display").as_png(self))

    def _repr_html_(self) -> str | None:
        return cast("str | None", import_module(f"{BACKEND}.display").as_html(self))


class Shown(Displayed):
    """A take, a lane or a result."""

    def to_dataframe(self, take: object = None) -> "DataFrame":
        """As a pandas DataFrame, with the columns of the CSV file that mocapsum writes of it.

        Parameters
        ----------
        take : Recording, OpenTake or path, optional
            For a lane that does not know its take: supplies frame numbers, seconds and counts.
        """
        return cast("DataFrame", import_module(f"{BACKEND}.dataframes").dataframe_of(self, take))

    def _remember(self, context: Any) -> None:
        # Most results are frozen, which guards their fields and not this.
        self.__dict__["_context"] = context

    def _hand_on(self, derived: S) -> S:
        """`derived`, which now knows the same take."""
        derived._remember(self._context)
        return derived


class Annotations(Shown):
    """A lane or a project. Scripts gather those of many takes, so they do not keep the motion in memory."""

    def _remember(self, context: Any) -> None:
        super()._remember(context and context.without_motion())
