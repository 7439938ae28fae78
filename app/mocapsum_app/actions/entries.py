"""What the tables of actions are made of."""

from dataclasses import dataclass
from functools import partial


@dataclass(frozen=True)
class Action:
    id: str
    title: object
    keys: str = ""
    """Separated by spaces."""
    needs_take: bool = True
    checkable: bool = False
    clears_error: bool = False
    """It is another try at something that can fail, so the last error is out of date."""
    clears_warning: bool = False
    """It may find nothing, and that the last try did is out of date."""
    title_argument: str = ""
    """Fills the `{0}` of a title that several actions share."""


@dataclass(frozen=True)
class Submenu:
    id: str
    title: object
    entries: tuple["Action | Submenu | None", ...] = ()
    """None is a separator. A submenu without entries is filled when it opens."""


WindowAction = partial(Action, needs_take=False)
"""An action that works without an open take."""
