"""Choosing, adding, ordering and removing lanes."""

from PySide6.QtWidgets import QWidget

from mocapsum_app.actions.registry import Actions
from mocapsum_app.commands.base import Commands
from mocapsum_app.session.naming import shown_name
from mocapsum_app.session.session import Kind, Session
from mocapsum_app.widgets import asking
from mocapsum_core.errors import MocapError
from mocapsum_core.project.edits import RemoveLane, SetLane, Together
from mocapsum_core.project.lanes import add_lane, move_lane
from mocapsum_core.project.model import Lane
from mocapsum_core.util.names import same_name


class Lanes(Commands):
    def __init__(self, session: Session, window: QWidget, actions: Actions) -> None:
        super().__init__(session, window)
        self._actions = actions
        session.project_changed.connect(self._tick_actions)
        self.selection.lane_changed.connect(self._tick_actions)

    def previous_lane(self) -> None:
        self.selection.set_lane(self._neighbour(-1))

    def next_lane(self) -> None:
        self.selection.set_lane(self._neighbour(1))

    def new_marks_lane(self) -> None:
        self._new("marks")

    def new_segments_lane(self) -> None:
        self._new("segments")

    def rename_lane(self) -> None:
        lane = self.lane
        name = asking.text(self.window, self.tr("Rename the lane"), self.tr("Name:"), shown_name(lane))
        if name and name != shown_name(lane):
            if not same_name(name, lane.name):
                name = self.session.project.free_lane_name(name)
            self.session.edit(SetLane(lane.id, {"name": name}), self.tr("Rename the lane"))

    def lock_lane(self, locked: bool) -> None:
        self.session.edit(SetLane(self.lane.id, {"locked": locked}), self.tr("Lock the lane"))

    def lane_done(self, done: bool) -> None:
        self.session.edit(SetLane(self.lane.id, {"done": done}), self.tr("Finish the lane"))

    def raise_lane(self) -> None:
        self._move(-1)

    def lower_lane(self) -> None:
        self._move(1)

    def hide_lane(self) -> None:
        self.session.edit(SetLane(self.lane.id, {"hidden": True}), self.tr("Hide the lane"))

    def show_lanes(self) -> None:
        hidden = [lane for lane in self.session.project.open_lanes() if lane.hidden]
        if edits := [SetLane(lane.id, {"hidden": False}) for lane in hidden]:
            self.session.edit(Together(edits), self.tr("Show hidden lanes"))

    def delete_lane(self) -> None:
        lane = self.lane
        if lane.locked:
            raise MocapError(self.tr("The lane “{0}” is locked.").format(shown_name(lane)))
        question = self.tr("Delete “{0}” with all {1} in it?").format(shown_name(lane), len(lane.items))
        handmade = lane.items and (lane.role == "expert" or lane.edited)
        title = self.tr("Delete the lane")
        if not handmade or asking.confirm(self.window, title, question, self.tr("Delete")):
            self.session.edit(RemoveLane(lane.id), title)

    def _tick_actions(self) -> None:
        lane = self.selection.lane
        self._actions["lock_lane"].setChecked(lane is not None and lane.locked)
        self._actions["lane_done"].setChecked(lane is not None and lane.done)

    def _neighbour(self, step: int) -> Lane:
        current = self.lane
        shown = self.session.shown_lanes()
        return shown[min(max(shown.index(current) + step, 0), len(shown) - 1)]

    def _move(self, step: int) -> None:
        neighbour = self._neighbour(step)
        if neighbour is not self.lane:
            edit = move_lane(self.lane, self.session.project.lanes.index(neighbour))
            self.session.edit(edit, self.tr("Reorder lanes"))

    def _new(self, kind: Kind) -> None:
        suggestion = self.session.project.free_lane_name(self.session.own_lane_name(kind))
        if name := asking.text(self.window, self.tr("New lane"), self.tr("Name:"), suggestion):
            empty = Lane(name=name, kind=kind, author=self.session.author)
            edit, lane = add_lane(self.session.project, empty)
            self.session.edit(edit, self.tr("New lane"))
            self.selection.set_lane(lane)
