"""One window's take and project, and the small models beside them.

Views read these and listen to them; they hold no annotation state. The project changes only here.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Literal

from msgspec import structs
from PySide6.QtCore import QObject, Signal

from mocapsum_app import preferences
from mocapsum_app.session.autosave import Autosave
from mocapsum_app.session.cleaning import Cleaning
from mocapsum_app.session.curves import Curves
from mocapsum_app.session.dancing import Dancing
from mocapsum_app.session.folder import OpenFolder
from mocapsum_app.session.footwork import Footwork
from mocapsum_app.session.jobs import Jobs
from mocapsum_app.session.notices import Notices
from mocapsum_app.session.overlays import Overlays
from mocapsum_app.session.playback import Playback
from mocapsum_app.session.results import Results
from mocapsum_app.session.selection import SelectionModel, waiting
from mocapsum_app.session.side_by_side import ALIKE_COLOUR, Aligned, SideBySide
from mocapsum_core.errors import MocapError
from mocapsum_core.project.edits import Edit, SetProject, items_added
from mocapsum_core.project.following import follow_take
from mocapsum_core.project.history import History
from mocapsum_core.project.items import Change
from mocapsum_core.project.lanes import own_lane
from mocapsum_core.project.linking import RowMap, row_map
from mocapsum_core.project.model import LEARNED, Lane, Project, TakeLink
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.recording import Recording
from mocapsum_core.takes import OpenTake

Kind = Literal["marks", "segments"]


class Session(QObject):
    take_changed = Signal()
    """Another recording is open. Every model's signals are sent after this one."""
    project_changed = Signal()
    """An edit, undo or redo, or another writer's changes."""
    options_changed = Signal()
    """The project's load options changed, so the recording must be read again."""
    closing = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.take: OpenTake | None = None
        self.history = History(Project())
        self.playback = Playback(self)
        self.jobs = Jobs(self)
        self.autosave = Autosave(self)
        self.notices = Notices(self)
        self.selection = SelectionModel(self.shown_lanes, self)
        self.cleaning = Cleaning(self.jobs, self.notices, self)
        self.dancing = Dancing(self.jobs, self)
        self.footwork = Footwork(self.shown_lanes, self.selection)
        self.results = Results(self)
        self.overlays = Overlays(self)
        self.curves = Curves(self)
        self.side_by_side = SideBySide(self.playback, self.curves, self)
        self.folder = OpenFolder(self)
        self.read_with = LoadOptions()
        """The options that the recording on show was read with."""
        self._options_wanted = self.read_with
        self._options_step = object()
        self.author_name = preferences.annotator()
        """The user's own name. In a pack, `author` is its annotator's instead."""
        self.jobs.failed.connect(self.notices.failed)
        self.cleaning.changed.connect(self._describe_dancing)
        self.autosave.joined.connect(self._carry_on_from_joined)

    @property
    def recording(self) -> Recording | None:
        return self.take.recording if self.take else None

    @property
    def project(self) -> Project:
        return self.history.project

    @property
    def author(self) -> str:
        return self.project.annotator or self.author_name

    @property
    def shown_beside(self) -> Aligned | None:
        """The other performance in the viewer. It gives way while the key frames play in its place."""
        return self.side_by_side.shown if self.overlays.summary_keys is None else None

    @property
    def plain_colour(self) -> str:
        """Of all this take's dancers while blue stands for another performance. Otherwise empty."""
        return ALIKE_COLOUR if self.shown_beside and self.shown_beside.has_figures else ""

    def set_author(self, name: str) -> None:
        self.author_name = name
        preferences.remember("annotator", name)

    def open(self, take: OpenTake) -> None:
        """Show a take as it is. Whatever it should bring along must be in its project by now."""
        self.autosave.flush()
        self.take = take
        self.history = History(take.project)
        self.selection.reset(self.learned_lane() or self.own_lane("marks"))
        self.overlays.waveform = None
        self.autosave.watch(take)
        self.show_recording(take.recording)

    def show_recording(self, recording: Recording) -> None:
        """Show the open project on `recording`, which may be its take read with other options."""
        assert self.take
        self.jobs.cancel_where(lambda job: job.for_take)
        self.take.recording = recording
        self.read_with = self._options_wanted = self.project.options
        self.cleaning.reset()
        self.dancing.reset()
        self.footwork.reset(recording)
        self.results.reset()
        self.overlays.forget_rows()
        self.side_by_side.reset()
        self.selection.dancer = ""
        self.playback.reset(recording.clock)
        self.curves.reset()
        self.take_changed.emit()
        self._announce()
        self.selection.announce()
        self.cleaning.changed.emit()
        self.results.changed.emit()
        self.overlays.announce()
        self.side_by_side.changed.emit()
        self.playback.jumped.emit()
        self.playback.moved.emit(0)

    def shut_down(self) -> None:
        self.closing.emit()
        self.playback.pause()
        self.autosave.flush()
        self.autosave.shut_down()
        self.jobs.shut_down()

    def attempt(self, command: Callable[[], object]) -> None:
        """Run what the user asked for, and say why if it cannot be done just now."""
        try:
            command()
        except MocapError as error:
            self.notices.declined.emit(str(error))

    def edit(self, edit: Edit, title: str = "", gesture: object = None, *, by_user: bool = True) -> None:
        """Change the project. Edits in a row with the same `gesture` object are one undo step.

        An edit that is not `by_user` cannot be undone, and is saved only with the next one that is.
        """
        if by_user:
            self.history.do(edit, title, gesture)
            self._edited()
        else:
            edit.apply(self.project)
            self._announce()

    def change(self, change: Change, title: str, gesture: object = None) -> None:
        """Apply a change to marks or segments, and select what it made."""
        self.history.do(change.edit, title, gesture)
        self.selection.select(change.lane, change.made)
        self._edited()

    def retract(self, gesture: object) -> None:
        self.history.retract(gesture)
        self._edited()

    @contextmanager
    def replacing(self, gesture: object) -> Iterator[None]:
        """Take back a gesture's edits for the block to make them anew. Views see only the outcome."""
        had_edits = self.history.continues(gesture)
        self.history.retract(gesture)
        try:
            yield
        finally:
            if had_edits and not self.history.continues(gesture):
                self._edited()

    def undo(self) -> None:
        self._stepped(self.history.undo())

    def redo(self) -> None:
        self._stepped(self.history.redo())

    def set_options(self, **changes: Any) -> None:
        """Change how the take is read (`LoadOptions`), undoably."""
        options = structs.replace(self.project.options, **changes)
        self._options_step = object()
        self.edit(
            SetProject({"options": options}), self.tr("Change how the take is read"), self._options_step
        )

    def withdraw_options(self) -> None:
        """Options that cannot be read must not stay in the project, or it would not open again."""
        if self.history.continues(self._options_step):
            self.retract(self._options_step)
        else:
            self.set_options(**structs.asdict(self.read_with))

    def show_read_again(self, recording: Recording, link: TakeLink) -> None:
        """The file may have been exported again meanwhile, and `link` then says where its rows went."""
        assert self.take
        self.autosave.flush()
        rows = row_map(self.project.take, link)
        playhead = rows.row(self.playback.index)
        if rows == RowMap():
            self.edit(SetProject({"take": link}), by_user=False)
        else:
            self.take.project = follow_take(self.project, link)
            self.history = History(self.take.project)
        self.show_recording(recording)
        self.autosave.touch()
        self.playback.seek(playhead)

    def own_lane(self, kind: Kind) -> Lane:
        """The user's first lane of a kind, or a new one that is not in the project yet."""
        return own_lane(self.project, self.author, kind, self.own_lane_name(kind))

    def own_lane_name(self, kind: Kind) -> str:
        return self.tr("My marks") if kind == "marks" else self.tr("My segments")

    def shown_lanes(self) -> list[Lane]:
        return [lane for lane in self.project.open_lanes() if not lane.hidden]

    def learned_lane(self) -> Lane | None:
        """The last lane of learned suggestions that still has some to review."""
        learned = (lane for lane in reversed(self.shown_lanes()) if lane.method == LEARNED)
        return next((lane for lane in learned if waiting(lane)), None)

    def _stepped(self, applied: Edit) -> None:
        self.selection.follow_items(items_added(applied))
        self._edited()

    def _edited(self) -> None:
        self.autosave.touch()
        self._announce()

    def _describe_dancing(self) -> None:
        if self.recording is not None and self.cleaning.cleaned is not None:
            self.dancing.update(self.recording, self.project.corrections)

    def _carry_on_from_joined(self) -> None:
        assert self.take
        # Undoing our own steps on the joined project could take the other writer's marks with them.
        self.history = History(self.take.project)
        self._announce()
        self.notices.said.emit(self.tr("The project was changed elsewhere; both sets of changes are kept."))

    def _announce(self) -> None:
        self.selection.follow_project()
        self.project_changed.emit()
        if self.project.options != self._options_wanted:
            self._options_wanted = self.project.options
            self.options_changed.emit()
        if self.recording is not None:
            self.cleaning.update(self.recording, self.project.corrections)
