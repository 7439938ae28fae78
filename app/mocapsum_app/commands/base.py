"""What every group of commands shares."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

import mocapsum_core as core
from mocapsum_app.session.selection import is_drawn
from mocapsum_app.session.session import Kind, Session
from mocapsum_core.errors import MocapError
from mocapsum_core.project.edits import Edit, InsertLane, SetLane, SetProject, Together
from mocapsum_core.project.lanes import earlier_run, land_result
from mocapsum_core.project.model import Lane
from mocapsum_core.project.vocabulary import Label, shared_vocabulary
from mocapsum_core.recording import Recording
from mocapsum_core.util.files import is_writable


class Commands(QObject):
    """A group of commands. A method that is named after an action of the table is that action's handler.

    A command that cannot be done just now raises `MocapError`, saying what to do first.
    """

    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self.session = session
        self.playback = session.playback
        self.selection = session.selection
        self.notices = session.notices
        self.window = window

    @property
    def recording(self) -> Recording:
        if self.session.recording is None:
            raise MocapError(self.tr("Open a take first."))
        return self.session.recording

    @property
    def lane(self) -> Lane:
        if self.selection.lane is None:
            raise MocapError(self.tr("There is no lane: add one from the Lane menu."))
        return self.selection.lane

    @property
    def range(self) -> tuple[int, int]:
        if self.playback.range is None:
            raise MocapError(self.tr("Set a range first: press I and O, or Shift-drag on the ruler."))
        return self.playback.range

    @property
    def study(self) -> "core.Study":
        if self.session.folder.study is None:
            raise MocapError(self.tr("Open a folder of takes first."))
        return self.session.folder.study

    @property
    def results_folder(self) -> Path:
        """Where a study's results go unless the user says otherwise."""
        return self.study.folder if is_writable(self.study.folder) else Path.home()

    def bring_labels(self, labels: tuple[Label, ...]) -> None:
        """Add another take's vocabulary to this one's, whose own labels and keys stand."""
        own = self.session.project.vocabulary
        joined = shared_vocabulary(own, labels)
        if joined != own:
            self.session.edit(SetProject({"vocabulary": joined}), self.tr("Bring the labels along"))

    def put_computed(self, made: Lane, title: str) -> Lane:
        """Put a computed lane on the timeline, in place of an earlier run that nobody has edited."""
        project = self.session.project
        edit, lane = land_result(project, made, earlier_run(project, made))
        self.session.edit(edit, title)
        return lane

    def announce_suggestions(self, lane: Lane, warnings: Sequence[str]) -> None:
        """Say how many there are to review. If there are none, the `warnings` must say so."""
        shown = len(lane.standing())
        held_back = len(lane.items) - shown
        if shown and held_back:
            text = self.tr("{0} suggestions to review; loosen the slider for up to {1} more.")
            self.notices.said.emit(text.format(shown, held_back))
        elif shown:
            self.notices.said.emit(self.tr("{0} suggestions to review.").format(shown))
        elif held_back:
            warnings = [*warnings, self.tr("Loosen the Review panel's slider to see weak likenesses.")]
        self.notices.warn(*warnings)

    def report_failure(self, title: str, then: Callable[[], None]) -> Callable[[MocapError], None]:
        """A job's `failed` that says what went wrong, and lets the steps after it go on."""

        def failed(error: MocapError) -> None:
            self.notices.failed.emit(f"{title}: {error}")
            then()

        return failed

    def at_playhead(self) -> list[Any]:
        lane = self.lane
        index = self.playback.index
        return [item for item in lane.between(index, index + 1) if is_drawn(lane, item)]

    def standing_in_range(self, lane: Lane) -> list[Any]:
        """The items that are neither rejected nor held back; without a range, those of the whole lane."""
        if self.playback.range is None:
            return lane.standing()
        return [item for item in lane.between(*self.playback.range) if lane.counts(item)]

    def targets(self) -> list[Any]:
        """The selection, or else what lies under the playhead."""
        if found := self.selection.items or self.at_playhead():
            return found
        raise MocapError(self.tr("Select a mark or a segment first."))

    def my_lane(self, kind: Kind, step: object) -> Lane:
        """The user's own lane of a kind. If it has to be made or shown, that joins the undo `step`."""
        lane = self.session.own_lane(kind)
        edits: list[Edit] = [] if self.session.project.lane_by_id(lane.id) else [InsertLane(lane)]
        if lane.hidden:
            edits.append(SetLane(lane.id, {"hidden": False}))
        if edits:
            self.session.edit(Together(edits), self.tr("Add to my lane"), step)
        return lane
