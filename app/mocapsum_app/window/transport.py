"""The bar between the dancers and the timeline: playing, position, progress and whether all is saved."""

from math import copysign

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtWidgets import QSizePolicy, QToolButton, QWidget

from mocapsum_app import theme
from mocapsum_app.actions.registry import Actions
from mocapsum_app.session.describing import describe_count
from mocapsum_app.session.playback import SPEEDS
from mocapsum_app.session.session import Session
from mocapsum_app.widgets.basic import choice, configured, label, offer, row, set_tone, tool_button, tooltip
from mocapsum_app.widgets.painting import moment_text
from mocapsum_app.window.job_bar import JobBar

ICONS = {
    "go_to_start": "skip-previous",
    "previous_frame": "chevron-left",
    "play": "play",
    "next_frame": "chevron-right",
    "go_to_end": "skip-next",
    "loop": "repeat",
    "mark": "rhombus",
}
SAID_MS = 6000


class Transport(QWidget):
    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__()
        self._session = session
        self._playback = session.playback
        self._actions = actions
        self.buttons = {action_id: self._button(action_id) for action_id in ICONS}
        self.snapping = self._snapping_button()
        self.position = label(wrap=False)
        # A fixed size spares a new layout of the whole window for every frame.
        self.position.setFixedSize(
            self.fontMetrics().horizontalAdvance("frame 888888 · 88:88.88 · bar 888, count 8 &"), 26
        )
        self.speed = choice(self.tr("Speed"))
        self.speed.setMinimumContentsLength(5)
        offer(self.speed, [(f"{speed:g}×", speed) for speed in SPEEDS])
        self.speed.activated.connect(self._choose_speed)
        self.said = label(tone="muted", wrap=False)
        self.said.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.jobs = JobBar(session.jobs)
        self.saved = label(tone="muted", wrap=False)
        self.saved.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.saved.setFixedSize(self.fontMetrics().horizontalAdvance(self.tr("Not saved")) + 24, 26)
        layout = row(
            *self.buttons.values(),
            self.snapping,
            self.speed,
            self.position,
            self.said,
            self.jobs,
            self.saved,
            spacing=4,
        )
        layout.setStretchFactor(self.said, 1)
        layout.insertSpacing(len(ICONS) + 2, 8)
        layout.setContentsMargins(6, 2, 10, 2)
        self.setLayout(layout)
        self.setFixedHeight(self.sizeHint().height() + 4)
        self._said_timer = QTimer(self, interval=SAID_MS, singleShot=True)
        self._said_timer.timeout.connect(self.said.clear)
        session.notices.said.connect(self._say)
        # What was said of one take would be read as said of the next.
        session.take_changed.connect(self.said.clear)
        session.autosave.state_changed.connect(self._show_saved)
        session.take_changed.connect(self._show_saved)
        session.project_changed.connect(self._show_position)
        self._playback.moved.connect(self._show_position)
        self._playback.state_changed.connect(self._show_playing)
        self._show_icons()
        theme.notifier.changed.connect(self._show_icons)

    def _button(self, action_id: str) -> QToolButton:
        made = configured(tool_button(self._actions.title(action_id)), iconSize=QSize(20, 20))
        self._actions[action_id].setIconVisibleInMenu(False)
        made.setDefaultAction(self._actions[action_id])
        return made

    def _snapping_button(self) -> QToolButton:
        menu = self._actions.menus["snapping"]
        made = configured(tool_button(menu.title()), iconSize=QSize(20, 20), menu=menu)
        made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        made.setToolTip(self.tr("Move each new mark to the nearest hold, beat or footfall."))
        return made

    def _show_icons(self) -> None:
        self.snapping.setIcon(theme.icon("magnet"))
        for action_id, name in ICONS.items():
            self._actions[action_id].setIcon(theme.icon(name))
        self._show_playing()

    def _show_playing(self) -> None:
        self._actions["play"].setIcon(theme.icon("pause" if self._playback.playing else "play"))
        self._actions["loop"].setChecked(self._playback.looping)
        self.speed.setCurrentIndex(self.speed.findData(abs(self._playback.speed)))

    def _choose_speed(self) -> None:
        self._playback.set_speed(copysign(self.speed.currentData(), self._playback.speed))

    def _show_position(self) -> None:
        clock = self._playback.clock
        index = self._playback.index
        text = moment_text(clock, index)
        if count := describe_count(index, self._session):
            text += f" · {count}"
        self.position.setText(text)

    def _say(self, text: str) -> None:
        self.said.setText(text)
        self.said.setToolTip(tooltip(text))
        self._said_timer.start()

    def _show_saved(self) -> None:
        state = self._session.autosave.state
        take = self._session.take
        words = {"saving": self.tr("Saving…"), "saved": self.tr("Saved"), "failed": self.tr("Not saved")}
        self.saved.setText(words.get(state, ""))
        self.saved.setToolTip(tooltip(str(take.file.path)) if take else "")
        set_tone(self.saved, "bad" if state == "failed" else "muted")
