"""The actions of two performances side by side."""

from mocapsum_app.actions.entries import Action, Submenu

ALIGNING: tuple[Action | Submenu | None, ...] = ()
