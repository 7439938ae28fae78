"""Whole jobs, begun from the first screen: each asks for the take that it needs, and then goes on."""

from PySide6.QtWidgets import QWidget

from mocapsum_app.actions.registry import Actions
from mocapsum_app.commands.base import Commands
from mocapsum_app.commands.opening import Afterwards, Opening
from mocapsum_app.commands.summarizing import Summarizing
from mocapsum_app.session.session import Session


class Starting(Commands):
    def __init__(
        self, session: Session, window: QWidget, actions: Actions, opening: Opening, summarizing: Summarizing
    ) -> None:
        super().__init__(session, window)
        self._actions = actions
        self._opening = opening
        self._summarizing = summarizing

    def start_handout(self) -> None:
        self._open_for(self._actions["make_handout"].trigger, self.tr("Choose the take for the handout"))

    def start_clip(self) -> None:
        self._open_for(self._clip_of_summary, self.tr("Choose the take for the clip"))

    def start_comparison(self) -> None:
        self._open_for(
            self._actions["compare_with_teacher"].trigger, self.tr("First choose the student's take")
        )

    def _clip_of_summary(self) -> None:
        """A take that has just been opened may have no counts or steps to write in yet."""
        self._actions["summary_page"].trigger()
        self._summarizing.when_ready(self._actions["make_summary_clip"].trigger)

    def _open_for(self, then: Afterwards, title: str) -> None:
        if paths := self._opening.ask_for_take(title):
            self._opening.open_paths(paths, then=then)
