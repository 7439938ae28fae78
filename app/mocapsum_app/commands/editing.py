"""Changing the marks and segments that are there."""

from typing import Any

from PySide6.QtWidgets import QWidget

from mocapsum_app.actions.registry import Actions
from mocapsum_app.commands.base import Commands
from mocapsum_app.dialogs.repetitions import RepetitionsDialog
from mocapsum_app.session.naming import shown_name
from mocapsum_app.session.session import Session
from mocapsum_app.widgets import asking
from mocapsum_core.body.names import dancer_title
from mocapsum_core.errors import MocapError
from mocapsum_core.figures.colours import label_colour
from mocapsum_core.project import items
from mocapsum_core.project.edits import SetLane, SetProject, Together
from mocapsum_core.project.model import Lane
from mocapsum_core.project.vocabulary import Label
from mocapsum_core.util.names import same_name


class Editing(Commands):
    def __init__(self, session: Session, window: QWidget, actions: Actions) -> None:
        super().__init__(session, window)
        self._actions = actions
        session.project_changed.connect(self._enable_undo)

    def undo(self) -> None:
        if title := self.session.history.undo_title:
            self.session.undo()
            self.notices.said.emit(self.tr("Undone: {0}").format(title))

    def redo(self) -> None:
        if title := self.session.history.redo_title:
            self.session.redo()
            self.notices.said.emit(self.tr("Redone: {0}").format(title))

    def select_all(self) -> None:
        self.selection.select(self.lane, self.standing_in_range(self.lane))

    def delete(self) -> None:
        self.session.change(items.replace_items(self.lane, self.targets(), []), self.tr("Delete"))

    def nudge_earlier(self) -> None:
        self._nudge(-1)

    def nudge_later(self) -> None:
        self._nudge(1)

    def edit_label(self) -> None:
        lane = self.lane
        targets = self.targets()
        title = self.tr("Label")
        label = self._ask_label(title, targets[0].label)
        if label is not None:
            self.session.change(items.amend(lane, targets, label=label), title)

    def rename_everywhere(self) -> None:
        old = self.targets()[0].label
        title = self.tr("Rename “{0}” everywhere").format(old)
        labels = self.session.project.vocabulary
        step = object()
        label = self._ask_label(title, old)
        if label is None:
            return
        self.session.change(items.rename(self.lane, old, label), title, step)
        if old and label and all(entry.code not in (old, label) for entry in labels):
            # The pattern keeps its colour, and can be recoloured in the Labels panel.
            named = Label(label, colour=label_colour(old))
            self.session.edit(SetProject({"vocabulary": (*labels, named)}), title, step)

    def edit_note(self) -> None:
        lane = self.lane
        targets = self.targets()
        note = asking.text(self.window, self.tr("Note"), self.tr("A note on the selection:"), targets[0].note)
        if note is not None:
            self.session.change(items.amend(lane, targets, note=note), self.tr("Note"))

    def assign_dancer(self) -> None:
        lane = self.lane
        targets = self.targets()
        names = ["", *(dancer.name for dancer in self.recording.body.dancers)]
        shown = [dancer_title(name) or self.tr("All dancers") for name in names]
        title = self.tr("Assign to a dancer")
        place = asking.pick(self.window, title, self.tr("Whose is the selection?"), shown)
        if place is not None:
            self.session.change(items.amend(lane, targets, dancer=names[place]), title)

    def edit_repetitions(self) -> None:
        lane = self._segment_lane()
        targets = self.targets()
        dialog = RepetitionsDialog(self.window, targets[0])
        if dialog.ask() and (changes := dialog.changes_to(targets[0])):
            self.session.change(items.amend(lane, targets, **changes), self.tr("Repetitions and side"))

    def copy_to_mine(self) -> None:
        step = object()
        targets = self.targets()
        self._copy(targets, self.my_lane(self.lane.kind, step), step)

    def copy_to_lane(self) -> None:
        targets = self.targets()
        others = [lane for lane in self.session.shown_lanes() if lane is not self.lane]
        lanes = [lane for lane in others if lane.kind == self.lane.kind]
        if not lanes:
            raise MocapError(self.tr("There is no other lane of this kind: add one from the Lane menu."))
        place = asking.pick(
            self.window, self.tr("Copy"), self.tr("Copy to:"), [shown_name(lane) for lane in lanes]
        )
        if place is not None:
            self._copy(targets, lanes[place], None)

    def split(self) -> None:
        self.session.change(items.split(self._segment_lane(), self.playback.index), self.tr("Split"))

    def merge(self) -> None:
        self.session.change(items.merge(self._segment_lane(), self.targets()), self.tr("Merge"))

    def set_annotator(self) -> None:
        session = self.session
        before = session.author
        if session.project.annotator:
            raise MocapError(
                self.tr("This pack was made for {0}, whose name every mark carries.").format(before)
            )
        name = asking.text(self.window, self.tr("My name"), self.tr("Your marks are signed with:"), before)
        if name:
            session.set_author(name)
            # Marks already made stay with whoever made them; only empty lanes change hands.
            empty = [
                lane for lane in session.project.lanes if same_name(lane.author, before) and not lane.items
            ]
            if edits := [SetLane(lane.id, {"author": name}) for lane in empty]:
                session.edit(Together(edits), self.tr("My name"))

    def _enable_undo(self) -> None:
        self._actions["undo"].setEnabled(self.session.history.undo_title is not None)
        self._actions["redo"].setEnabled(self.session.history.redo_title is not None)

    def _nudge(self, rows: int) -> None:
        change = items.move(self.lane, self.targets(), rows, self.playback.clock.length)
        self.session.change(change, self.tr("Nudge"))
        self.playback.pause_at(self.selection.items[0].start)

    def _ask_label(self, title: str, label: str) -> str | None:
        known = [entry.code for entry in self.session.project.vocabulary]
        return asking.text(self.window, title, self.tr("Label:"), label, known)

    def _copy(self, copied: list[Any], target: Lane, step: object) -> None:
        change = items.copy_items(self.lane, copied, target, self.session.author)
        self.session.edit(change.edit, self.tr("Copy"), step)
        self.notices.said.emit(self.tr("Copied {0} to “{1}”.").format(len(change.made), target.name))

    def _segment_lane(self) -> Lane:
        if self.lane.kind != "segments":
            raise MocapError(self.tr("Choose a lane of segments first."))
        return self.lane
