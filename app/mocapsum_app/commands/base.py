"""What every group of commands shares."""

from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from mocapsum_app.session.session import Session
from mocapsum_app.views.timeline.geometry import is_drawn
from mocapsum_core.errors import MocapError
from mocapsum_core.project.edits import Edit, InsertLane, SetLane, SetProject, Together
from mocapsum_core.project.lanes import own_lane
from mocapsum_core.project.model import Lane
from mocapsum_core.project.vocabulary import Label
from mocapsum_core.recording import Recording


class Commands(QObject):
    """A command that cannot be done just now raises `MocapError`, saying what to do first."""

    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self.session, self.playback, self.window = session, session.playback, window

    @property
    def recording(self) -> Recording:
        if self.session.recording is None:
            raise MocapError(self.tr("Open a take first."))
        return self.session.recording

    @property
    def lane(self) -> Lane:
        if self.session.selection.lane is None:
            raise MocapError(self.tr("There is no lane: add one from the Lane menu."))
        return self.session.selection.lane

    @property
    def range(self) -> tuple[int, int]:
        if self.playback.range is None:
            raise MocapError(self.tr("Set a range first: press I and O, or Shift-drag on the ruler."))
        return self.playback.range

    def refuse_if_blind(self) -> None:
        if self.session.project.is_blind:
            raise MocapError(self.tr("Analysis is off in blind mode, until you mark your lanes as finished."))

    def bring_labels(self, labels: tuple[Label, ...]) -> None:
        """Add another take's vocabulary to this one's, whose own labels and keys stand."""
        from mocapsum_core.project.vocabulary import shared_vocabulary

        own = self.session.project.vocabulary
        joined = shared_vocabulary(own, labels)
        if joined != own:
            self.session.edit(SetProject({"vocabulary": joined}), self.tr("Bring the labels along"))

    def at_playhead(self) -> list[Any]:
        lane, index = self.lane, self.playback.index
        return [item for item in lane.between(index, index + 1) if is_drawn(lane, item)]

    def targets(self) -> list[Any]:
        """The selection, or else what lies under the playhead."""
        if found := self.session.selection.items or self.at_playhead():
            return found
        raise MocapError(self.tr("Select a mark or a segment first."))

    def my_lane(self, kind: Any, step: object) -> Lane:
        """The user's own lane of a kind. If it has to be made or shown, that joins the undo `step`."""
        name = self.tr("My marks") if kind == "marks" else self.tr("My segments")
        lane = own_lane(self.session.project, self.session.author, kind, name)
        edits: list[Edit] = [] if self.session.project.lane_by_id(lane.id) else [InsertLane(lane)]
        if lane.hidden:
            edits.append(SetLane(lane.id, {"hidden": False}))
        if edits:
            self.session.edit(Together(edits), self.tr("Add to my lane"), step)
        return lane
