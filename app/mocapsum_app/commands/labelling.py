"""Changing the vocabulary of labels."""

from functools import partial
from pathlib import Path

from msgspec import structs
from PySide6.QtWidgets import QWidget

from mocapsum_app.actions.registry import Actions
from mocapsum_app.actions.table import LABEL_KEYS
from mocapsum_app.commands.base import Commands
from mocapsum_app.session.session import Session
from mocapsum_app.widgets import asking
from mocapsum_core.errors import MocapError
from mocapsum_core.figures.colours import LABEL_COLOURS, label_colour
from mocapsum_core.project import items
from mocapsum_core.project.edits import Edit, SetProject, Together
from mocapsum_core.project.vocabulary import (
    VOCABULARY_SUFFIX,
    Label,
    built_in_vocabularies,
    check_vocabulary,
    read_vocabulary,
    write_vocabulary,
)


class LabelEditing(Commands):
    chosen_place = -1
    """The position of the label that is selected in the Labels panel; negative for none."""

    def __init__(self, session: Session, window: QWidget, actions: Actions) -> None:
        super().__init__(session, window)
        menu = actions.menus["vocabulary"]
        for name, labels in built_in_vocabularies().items():
            entry = menu.addAction(name, partial(self.set_labels, labels))
            entry.setEnabled(False)
            actions["load_labels"].enabledChanged.connect(entry.setEnabled)

    @property
    def labels(self) -> tuple[Label, ...]:
        return self.session.project.vocabulary

    def add_label(self) -> None:
        question = self.tr("A short code, and its name after a colon, as in IP: Initial Posture")
        typed = asking.text(self.window, self.tr("New label"), question)
        if not typed:
            return
        code, _, name = typed.partition(":")
        taken = {label.key for label in self.labels}
        key = next((key for key in LABEL_KEYS if key not in taken), "")
        colour = LABEL_COLOURS[len(self.labels) % len(LABEL_COLOURS)]
        self.set_labels((*self.labels, Label(code.strip(), name.strip(), colour, key)))

    def remove_label(self) -> None:
        chosen = self._chosen()
        self.set_labels(tuple(label for label in self.labels if label is not chosen))

    def colour_label(self) -> None:
        chosen = self._chosen()
        if colour := asking.colour(self.window, label_colour(chosen.code, self.labels)):
            self.amend(chosen, colour=colour)

    def load_labels(self) -> None:
        if path := asking.file_to_open(self.window, self.tr("Labels from a file"), f"*{VOCABULARY_SUFFIX}"):
            self.set_labels(read_vocabulary(path))

    def save_labels(self) -> None:
        sources = [Path(name) for name in self.session.project.take.paths]
        suggestion = sources[0].with_name(f"labels{VOCABULARY_SUFFIX}")
        path = asking.file_to_save(
            self.window, self.tr("Save the labels"), suggestion, f"*{VOCABULARY_SUFFIX}"
        )
        if path:
            # The save dialog has asked about replacing.
            write_vocabulary(path, self.labels, sources, force=True)

    def amend(self, old: Label, **changes: str) -> None:
        """Change one label. A new code goes to the marks that had the old one, except in locked lanes."""
        if changes.get("key", "") not in ("", *LABEL_KEYS):
            raise MocapError(
                self.tr("A label's key is one of 1 to 9; Help › Keyboard shortcuts moves those keys.")
            )
        new = structs.replace(old, **changes)
        renames = []
        if new.code != old.code:
            for lane in self.session.project.open_lanes():
                if not lane.locked and any(item.label == old.code for item in lane.items):
                    renames.append(items.rename(lane, old.code, new.code).edit)
        self.set_labels(tuple(new if label == old else label for label in self.labels), *renames)

    def set_labels(self, labels: tuple[Label, ...], *also: Edit) -> None:
        check_vocabulary(labels)
        edit = Together([SetProject({"vocabulary": labels}), *also])
        self.session.edit(edit, self.tr("Change the labels"))

    def _chosen(self) -> Label:
        if not 0 <= self.chosen_place < len(self.labels):
            raise MocapError(self.tr("Click a label first."))
        return self.labels[self.chosen_place]
