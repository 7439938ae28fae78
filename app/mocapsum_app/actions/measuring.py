"""The actions of measuring the body."""

from mocapsum_app.actions.entries import Action, Submenu

MEASURING: tuple[Action | Submenu | None, ...] = ()
