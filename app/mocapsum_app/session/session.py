"""Everything that the views of one window show. Widgets read it and listen; they hold no annotation state."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from msgspec import structs
from PySide6.QtCore import QObject, Signal

from mocapsum_app import preferences
from mocapsum_app.session.autosave import Autosave
from mocapsum_app.session.jobs import Jobs
from mocapsum_app.session.playback import Playback
from mocapsum_core.errors import MocapError
from mocapsum_core.project.edits import Edit, SetProject, items_added
from mocapsum_core.project.following import follow_take
from mocapsum_core.project.history import History
from mocapsum_core.project.items import Change
from mocapsum_core.project.lanes import own_lane, run_key
from mocapsum_core.project.linking import RowMap, row_map
from mocapsum_core.project.model import Item, Lane, Project, TakeLink, item_order
from mocapsum_core.project.settings import Corrections, LoadOptions
from mocapsum_core.recording import Recording
from mocapsum_core.takes import OpenTake
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress

if TYPE_CHECKING:
    from mocapsum_core.cleaning.pipeline import Cleaned
    from mocapsum_core.evaluation.comparison import Comparison


@dataclass(frozen=True)
class Waveform:
    """The loudness of one of the project's media files, in that file's own time."""

    path: str
    rate: float
    peaks: Array
    """(samples,) from 0 to 1"""


@dataclass(frozen=True)
class Compared:
    reference_id: str
    candidate_id: str
    comparison: "Comparison"


class Session(QObject):
    take_changed = Signal()
    """Another recording is open. The signals below are sent after it."""
    project_changed = Signal()
    """An edit, undo or redo, or another writer's changes."""
    lane_changed = Signal()
    selection_changed = Signal()
    cleaned_changed = Signal()
    results_changed = Signal()
    compared_changed = Signal()
    overlay_changed = Signal()
    """`ghost_index` or `summary_keys`."""
    waveform_changed = Signal()
    said = Signal(str)
    """A passing word for the status line."""
    failed = Signal(str)
    """A plain sentence that stays until it is dismissed."""
    declined = Signal(str)
    """Why an action could not be done just now."""
    warned = Signal(str)
    exported = Signal(str, object)
    """What was written, and the file or folder to open."""
    options_changed = Signal()
    """The project's load options changed, so the recording must be read again."""
    result_wanted = Signal(str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.take: OpenTake | None = None
        self.history = History(Project())
        self.playback = Playback(self)
        self.jobs = Jobs(self)
        self.autosave = Autosave(self)
        self.cleaned: Cleaned | None = None
        """None until cleaning has run in the background."""
        self.motion: Array | None = None
        self._results: dict[str, tuple[bytes, object]] = {}
        self.compared: Compared | None = None
        self.ghost_index: int | None = None
        self.summary_keys: Sequence[int] | None = None
        self.waveform: Waveform | None = None
        self.dancer = ""
        """Whom new marks belong to; empty for all."""
        self._lane_id = ""
        self._selected: dict[str, Item] = {}
        self._cleaned_with: Corrections | None = None
        self.read_with = self._options_wanted = LoadOptions()
        self._options_step = object()
        self._author = preferences.annotator()
        self.jobs.failed.connect(self.failed)
        self.autosave.joined.connect(self._carry_on_from_joined)

    @property
    def recording(self) -> Recording | None:
        return self.take.recording if self.take else None

    @property
    def project(self) -> Project:
        return self.history.project

    @property
    def author(self) -> str:
        return self.project.annotator or self._author

    def set_author(self, name: str) -> None:
        self._author = name
        preferences.remember("annotator", name)

    def open(self, take: OpenTake) -> None:
        self.autosave.flush()
        self.take, self.history = take, History(take.project)
        # Shown from the start, but not an edit: opening a take writes nothing.
        lane = own_lane(take.project, self.author, "marks", self.tr("My marks"))
        if take.project.lane_by_id(lane.id) is None:
            take.project.lanes.insert(0, lane)
        self._lane_id, self._selected, self.waveform = lane.id, {}, None
        self.autosave.watch(take)
        self.show_recording(take.recording)

    def show_recording(self, recording: Recording) -> None:
        """Show the open project on `recording`, which may be its take read with other options."""
        assert self.take
        self.jobs.cancel_where(lambda job: job.for_take)
        self.take.recording = recording
        self.read_with = self._options_wanted = self.project.options
        self.cleaned = self.motion = self.compared = self.ghost_index = self.summary_keys = None
        self._results, self._cleaned_with, self.dancer = {}, None, ""
        self.playback.reset(recording.clock)
        self.take_changed.emit()
        self._announce()
        for signal in (
            self.lane_changed, self.selection_changed, self.cleaned_changed, self.results_changed,
            self.compared_changed, self.overlay_changed, self.waveform_changed, self.playback.jumped,
        ):  # fmt: skip
            signal.emit()
        self.playback.moved.emit(0)

    def shut_down(self) -> None:
        self.playback.pause()
        self.autosave.flush()
        self.autosave.shut_down()
        self.jobs.shut_down()

    def attempt(self, command: Callable[[], object]) -> None:
        """Run what the user asked for, and say why if it cannot be done just now."""
        try:
            command()
        except MocapError as error:
            self.declined.emit(str(error))

    def edit(self, edit: Edit, title: str, gesture: object = None) -> None:
        """Change the project. Edits in a row with the same `gesture` object are one undo step."""
        self.history.do(edit, title, gesture)
        self._edited()

    def change(self, change: Change, title: str, gesture: object = None) -> None:
        """Apply a change to marks or segments, and select what it made."""
        self.history.do(change.edit, title, gesture)
        self.select(change.lane, change.made)
        self._edited()

    def retract(self, gesture: object) -> None:
        self.history.retract(gesture)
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
            self.project.take = link
        else:
            self.take.project = follow_take(self.project, link)
            self.history = History(self.take.project)
        self.show_recording(recording)
        self.autosave.touch()
        self.playback.seek(playhead)

    def shown_lanes(self) -> list[Lane]:
        return [lane for lane in self.project.open_lanes() if not lane.hidden]

    @property
    def lane(self) -> Lane | None:
        """The current lane."""
        return self.project.lane_by_id(self._lane_id)

    def set_lane(self, lane: Lane | None) -> None:
        """A lane that is hidden, or that blind mode withholds, never becomes the current one."""
        lane_id = lane.id if lane else ""
        if lane_id != self._lane_id and lane_id in ("", *(shown.id for shown in self.shown_lanes())):
            self._lane_id, self._selected = lane_id, {}
            self.lane_changed.emit()
            self.selection_changed.emit()

    @property
    def selection(self) -> list[Any]:
        """The selected marks or segments, all of the current lane, in order."""
        return list(self._selected.values())

    def is_selected(self, item: Item) -> bool:
        return item.id in self._selected

    def select(self, lane: Lane | None, items: Iterable[Item] = ()) -> None:
        self.set_lane(lane)
        if lane is None or lane.id == self._lane_id:
            self._selected = {item.id: item for item in sorted(items, key=item_order)}
            self.selection_changed.emit()

    def result_of(self, lane: Lane, fetch: bool = True) -> Any:
        """The `KeyFrames` or `Patterns` behind a computed lane.

        None if that is not in memory; `fetch` then has it computed again, and `results_changed` follows.
        """
        key, result = self._results.get(lane.id, (b"", None))
        result = result if key == run_key(lane) else None
        if result is None and fetch and lane.role == "computed":
            self.result_wanted.emit(lane.id)
        return result

    def set_result(self, lane: Lane, result: object) -> None:
        """Keep `result` for as long as the lane holds the run that it holds now."""
        self._results[lane.id] = (run_key(lane), result)
        self.results_changed.emit()

    def set_compared(self, compared: Compared | None) -> None:
        self.compared = compared
        self.compared_changed.emit()

    def set_ghost(self, index: int | None) -> None:
        if index != self.ghost_index:
            self.ghost_index = index
            self.overlay_changed.emit()

    def set_summary_keys(self, indices: Sequence[int] | None) -> None:
        self.summary_keys = indices
        self.overlay_changed.emit()

    def set_waveform(self, waveform: Waveform | None) -> None:
        self.waveform = waveform
        self.waveform_changed.emit()

    def _stepped(self, applied: Edit) -> None:
        # The step itself says where the selected items are now, which spares a search of the whole lane.
        if moved := {item.id: item for item in items_added(applied) if item.id in self._selected}:
            self.select(self.lane, (self._selected | moved).values())
        self._edited()

    def _edited(self) -> None:
        self.autosave.touch()
        self._announce()

    def _carry_on_from_joined(self) -> None:
        assert self.take
        # Undoing our own steps on the joined project could take the other writer's marks with them.
        self.history = History(self.take.project)
        self._announce()
        self.said.emit(self.tr("The project was changed elsewhere; both sets of changes are kept."))

    def _announce(self) -> None:
        shown = self.shown_lanes()
        if all(lane.id != self._lane_id for lane in shown):
            self.set_lane(shown[0] if shown else None)
        self._follow_selection()
        self.project_changed.emit()
        if self.project.options != self._options_wanted:
            self._options_wanted = self.project.options
            self.options_changed.emit()
        if self.project.corrections != self._cleaned_with:
            self._clean()

    def _follow_selection(self) -> None:
        """Selected items may have been changed or removed."""
        lane = self.lane
        if lane is None or all(item in lane.between(item.start, item.stop) for item in self.selection):
            return
        self._selected = {item.id: item for item in lane.items if item.id in self._selected}
        self.selection_changed.emit()

    def _clean(self) -> None:
        recording, corrections = self.recording, self.project.corrections
        self._cleaned_with = corrections
        if recording is None:
            return

        def work(progress: Progress) -> tuple["Cleaned", Array]:
            from mocapsum_core.cleaning.pipeline import clean
            from mocapsum_core.features.kinematics import motion_curve

            cleaned = clean(recording, corrections, progress)
            return cleaned, motion_curve(recording, cleaned)

        def done(result: tuple["Cleaned", Array]) -> None:
            self.cleaned, self.motion = result
            self.cleaned_changed.emit()

        def failed(error: MocapError) -> None:
            self.said.emit(str(error))

        self.jobs.start(self.tr("Checking the capture"), work, done, key="clean", failed=failed)
