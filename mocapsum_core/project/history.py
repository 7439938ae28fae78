"""Undo and redo, from the inverses of edits."""

from dataclasses import dataclass

from mocapsum_core.project.edits import Edit, Together
from mocapsum_core.project.model import Project


@dataclass
class UndoStep:
    title: str
    edits: list[Edit]
    """Applied last to first."""
    gesture: object = None


class History:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._done: list[UndoStep] = []
        self._undone: list[UndoStep] = []

    def do(self, edit: Edit, title: str, gesture: object = None) -> None:
        """Apply an edit. Edits in a row with the same `gesture`, as of one drag, are one undo step."""
        inverse = edit.apply(self.project)
        if self.continues(gesture):
            self._done[-1].edits.append(inverse)
        else:
            self._done.append(UndoStep(title, [inverse], gesture))
        self._undone.clear()

    def continues(self, gesture: object) -> bool:
        """Whether the last step is still that of `gesture`."""
        return gesture is not None and bool(self._done) and self._done[-1].gesture is gesture

    def retract(self, gesture: object) -> None:
        """Take back a gesture's step for good, so that a drag can be tried again from where it began."""
        if self.continues(gesture):
            self._move(self._done, [])

    @property
    def undo_title(self) -> str | None:
        return self._done[-1].title if self._done else None

    @property
    def redo_title(self) -> str | None:
        return self._undone[-1].title if self._undone else None

    def undo(self) -> Edit:
        """Returns what was applied."""
        return self._move(self._done, self._undone)

    def redo(self) -> Edit:
        return self._move(self._undone, self._done)

    def _move(self, source: list[UndoStep], target: list[UndoStep]) -> Edit:
        edit = Together(source[-1].edits[::-1] if source else [])
        if source:
            inverse = edit.apply(self.project)
            target.append(UndoStep(source.pop().title, [inverse]))
        return edit
