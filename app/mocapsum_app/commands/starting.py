"""Whole jobs, begun from the first screen: each asks for the take that it needs, and then goes on."""

from PySide6.QtWidgets import QWidget

from mocapsum_app.actions.registry import Actions
from mocapsum_app.commands.base import Commands
from mocapsum_app.commands.opening import Opening
from mocapsum_app.session.session import Session


class Starting(Commands):
    def __init__(self, session: Session, window: QWidget, actions: Actions, opening: Opening) -> None:
        super().__init__(session, window)
        self._actions = actions
        self._opening = opening

    def start_handout(self) -> None:
        self._open_for("make_handout", self.tr("Choose the take for the handout"))

    def start_clip(self) -> None:
        self._open_for("make_clip", self.tr("Choose the take for the clip"))

    def start_comparison(self) -> None:
        self._open_for("compare_with_teacher", self.tr("First choose the student's take"))

    def _open_for(self, action_id: str, title: str) -> None:
        if paths := self._opening.ask_for_take(title):
            self._opening.open_paths(paths, then=self._actions[action_id].trigger)
