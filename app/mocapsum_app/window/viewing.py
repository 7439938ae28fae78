"""The commands that act on the views: the camera, the zoom and what is shown."""

from functools import partial

from PySide6.QtCore import QBuffer
from PySide6.QtWidgets import QWidget

from mocapsum_app import preferences
from mocapsum_app.actions.registry import Actions
from mocapsum_app.commands.base import Commands
from mocapsum_app.commands.summarizing import Summarizing
from mocapsum_app.session.session import Session
from mocapsum_app.widgets import asking
from mocapsum_app.widgets.basic import menu_text
from mocapsum_app.window.workspace import Workspace
from mocapsum_core.body.names import dancer_title
from mocapsum_core.errors import MocapError
from mocapsum_core.util.outputs import Output

ZOOM_STEP = 1.6
STAGE_OPTIONS = {
    "follow": True,
    "trails": False,
    "footprints": True,
    "onion_skin": False,
    "markers_only": False,
}


class Viewing(Commands):
    def __init__(
        self,
        session: Session,
        window: QWidget,
        actions: Actions,
        workspace: Workspace,
        summarizing: Summarizing,
    ) -> None:
        super().__init__(session, window)
        self._workspace = workspace
        self._actions = actions
        self._summarizing = summarizing
        self._pages: dict[str, QWidget] = {
            "storyboard_page": workspace.page,
            "summary_page": workspace.summary,
        }
        self._last_of_repetition: int | None = None
        """The row at which the Summary comes back, while one of its repetitions plays."""
        self._stage = workspace.stage
        self._timeline = workspace.timeline.view
        for view in ("front", "side", "top", "reset"):
            self._actions.bind(f"view_{view}", partial(self._stage.set_view, view))
        for option, default in STAGE_OPTIONS.items():
            self._actions.bind(option, partial(self._set_option, option))
            self._actions[option].setChecked(preferences.recall(option, default))
            self._stage.set_option(option, self._actions[option].isChecked())
        self.session.take_changed.connect(self._list_dancers)
        self.session.take_changed.connect(self._leave_empty_summary)
        self.session.overlays.poses_changed.connect(self._overlay_changed)
        for signal in (self.session.project_changed, self.session.selection.lane_changed):
            signal.connect(self._follow_summary)
        self.session.side_by_side.arrived.connect(lambda: self._show_page(None))
        workspace.picker.choosing_began.connect(lambda: self._show_page(None))
        workspace.play_wanted.connect(self._play_repetition)
        self.playback.state_changed.connect(self._return_to_summary)

    def zoom_in(self) -> None:
        self._timeline.zoom(ZOOM_STEP, self.playback.index + 0.5)

    def zoom_out(self) -> None:
        self._timeline.zoom(1 / ZOOM_STEP, self.playback.index + 0.5)

    def zoom_to_fit(self) -> None:
        span = self.playback.range
        if span and self._timeline.axis.rows != span:
            self._timeline.show_rows(*span)
        else:
            self._timeline.show_all()

    def storyboard_page(self, shown: bool) -> None:
        self._show_page("storyboard_page" if shown else None)

    def summary_page(self, shown: bool) -> None:
        if shown:
            # It stays unticked if the Summary is refused.
            self._actions["summary_page"].setChecked(False)
            self._summarizing.prepare()
        self._show_page("summary_page" if shown else None)

    def make_handout(self) -> None:
        self.summary_page(True)
        self._summarizing.when_ready(self._summarizing.save_handout)

    def edit_labels(self) -> None:
        self._workspace.show_tab(self._workspace.labels)

    def play_summary(self, shown: bool) -> None:
        keys = self._summary_keys() if shown else None
        self.session.overlays.set_summary_keys(keys or None)
        if shown and not keys:
            raise MocapError(self.tr("Choose a lane of key frames or marks first."))
        if shown:
            self._show_page(None)
            self.playback.play(abs(self.playback.speed))

    def reset_layout(self) -> None:
        self._workspace.arrange(remembered=False)

    def correct_body(self) -> None:
        from mocapsum_app.views.viewer.layout_dialog import LayoutDialog

        if self.recording.kind != "points":
            raise MocapError(self.tr("This take has no points to join into bones."))
        dialog = LayoutDialog(self.session, self.window)
        dialog.exec()
        dialog.deleteLater()

    def save_picture(self) -> None:
        take = self.recording
        picture = self._stage.picture()
        frame = take.clock.frame_at(self.playback.index)
        suggestion = asking.suggested_path(take.sources[0], str(frame), ".png")
        title = self.tr("Save the view as a picture")
        if path := asking.file_to_save(self.window, title, suggestion, "*.png"):
            buffer = QBuffer()
            picture.save(buffer, "PNG")  # type: ignore[call-overload]
            # The save dialog has asked about replacing.
            Output(path, "picture", inputs=take.sources, force=True).write(bytes(buffer.data().data()))

    def _show_page(self, action_id: str | None) -> None:
        """Without one, the dancers are shown."""
        self._last_of_repetition = None
        for each in self._pages:
            self._actions[each].setChecked(each == action_id)
        self._workspace.show_view(self._pages[action_id] if action_id else self._stage)

    def _leave_empty_summary(self) -> None:
        if self._actions["summary_page"].isChecked() and self._summarizing.figures() is None:
            self._show_page(None)

    def _play_repetition(self, start: int, stop: int) -> None:
        self._show_page(None)
        self.playback.play_span((start, stop))
        self._last_of_repetition = self.playback.clock.clamp(stop - 1)

    def _return_to_summary(self) -> None:
        """Someone who stops the repetition halfway wants to look at the dancers, and stays with them."""
        if self._last_of_repetition is not None and not self.playback.playing:
            has_ended = self.playback.index == self._last_of_repetition
            self._show_page("summary_page" if has_ended else None)

    def _set_option(self, option: str, on: bool) -> None:
        preferences.remember(option, on)
        self._stage.set_option(option, on)

    def _summary_keys(self) -> list[int]:
        lane = self.session.selection.lane
        marks = lane.standing() if lane and lane.kind == "marks" else []
        return [mark.index for mark in marks if self.playback.clock.holds(mark.index)]

    def _follow_summary(self) -> None:
        if self.session.overlays.summary_keys is not None:
            self.session.overlays.set_summary_keys(self._summary_keys() or None)

    def _overlay_changed(self) -> None:
        self._actions["play_summary"].setChecked(self.session.overlays.summary_keys is not None)

    def _list_dancers(self) -> None:
        menu = self._actions.menus["dancers"]
        menu.clear()
        for dancer in self.recording.body.dancers:
            action = menu.addAction(menu_text(dancer_title(dancer.name)) or self.tr("Dancer"))
            action.setCheckable(True)
            action.setChecked(True)
            action.toggled.connect(
                lambda shown, name=dancer.name: self._stage.set_dancer_hidden(name, not shown)
            )
        menu.setEnabled(not menu.isEmpty())
