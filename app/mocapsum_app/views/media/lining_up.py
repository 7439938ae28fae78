"""Setting a file's offset by lining up one moment, and its speed by lining up a second."""

import math
from typing import TYPE_CHECKING

from msgspec import structs
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QDoubleSpinBox, QPushButton, QWidget

from mocapsum_app.session.session import Session
from mocapsum_app.widgets.basic import button, check_box, column, configured, label, row, slider, tooltip
from mocapsum_core.project.beats import beat_carrier, carrying_beats, moved_beats
from mocapsum_core.project.edits import SetProject
from mocapsum_core.project.settings import Beats, MediaLink
from mocapsum_core.recording import format_time

if TYPE_CHECKING:
    from mocapsum_app.views.media.follower import Follower

SOUND_STEPS_A_SECOND = 100
APART_S = 1.0
"""Moments closer together than this are the same moment, and say nothing about drift."""
SLOWEST = 0.1
FASTEST = 10.0


def lined_up(link: MediaLink, take_s: float, media_s: float, held_take_s: float | None) -> MediaLink | None:
    """The link on which the two times meet. A held moment keeps its place, so the speed changes instead.

    None if that would need a speed that no recording has.
    """
    speed = link.speed
    if held_take_s is not None and abs(take_s - held_take_s) >= APART_S:
        speed = (media_s - link.media_time(held_take_s)) / (take_s - held_take_s)
    if not SLOWEST <= speed <= FASTEST:
        return None
    return structs.replace(link, offset_s=media_s - speed * take_s, speed=speed)


def relink(
    session: Session, old: MediaLink, new: MediaLink | None, title: str, gesture: object = None
) -> None:
    """Replace or remove one of the project's files, undoably."""
    links = (new if link.path == old.path else link for link in session.project.media)
    session.edit(SetProject({"media": tuple(link for link in links if link)}), title, gesture)


class LiningUp(QWidget):
    """Moves the file alone while the playhead stays. Each move is an edit, so the waveform moves too."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._follower: Follower | None = None
        self._held_s: float | None = None
        self._gesture = object()
        self._before_moves: tuple[MediaLink, Beats] | None = None
        self._after_moves: tuple[MediaLink, Beats] | None = None
        self.slider = slider(self.tr("Move the video or sound alone"), singleStep=40, pageStep=1000)
        self.earlier = self._step_button("◀", self.tr("One frame earlier"), -1)
        self.later = self._step_button("▶", self.tr("One frame later"), 1)
        self.time = QDoubleSpinBox(decimals=3, minimum=-86_400, maximum=86_400, singleStep=0.01, suffix=" s")
        self.time.setKeyboardTracking(False)
        self.time.setAccessibleName(self.tr("The file's own time at the playhead"))
        self.hold = check_box(self.tr("Hold this moment"))
        self.hold.setToolTip(
            tooltip(self.tr("For a camera that drifts: then line up a second moment, far away."))
        )
        self.with_beats = check_box(self.tr("Move the beats too"))
        self.with_beats.setToolTip(tooltip(self.tr("For beats that were set against this file's sound.")))
        self.reset = button(self.tr("Reset"), self._reset)
        self.advice = label(tone="muted")
        moving = row(self.slider, self.earlier, self.later, spacing=4)
        setting = row(self.time, self.hold, self.reset)
        self.setLayout(column(self.advice, moving, setting, self.with_beats, spacing=4))
        self.slider.valueChanged.connect(lambda milliseconds: self._move_to(milliseconds / 1000))
        self.time.valueChanged.connect(self._move_to)
        self.hold.toggled.connect(self._hold)
        self.with_beats.clicked.connect(self._tie_beats)
        session.playback.moved.connect(self._note_move)
        session.project_changed.connect(self._show_beats)
        # The next take may have the same file, and so the same follower.
        session.take_changed.connect(self._let_go)

    def _step_button(self, arrow: str, name: str, steps: int) -> QPushButton:
        made = button(arrow, lambda: self._step(steps))
        made.setStyleSheet("padding: 3px 8px; min-width: 0")
        return configured(made, accessibleName=name, toolTip=name, autoRepeat=True)

    def set_follower(self, follower: "Follower | None") -> None:
        if follower is not self._follower:
            self._follower = follower
            self._let_go()
        self._refresh()

    def _let_go(self) -> None:
        """Hold no moment, and make the next move an undo step of its own."""
        self._gesture = object()
        self.hold.setChecked(False)

    def _note_move(self) -> None:
        self._gesture = object()
        if self.isVisible():
            self._refresh()

    def _refresh(self) -> None:
        if self._follower is None:
            return
        link = self._follower.link
        wanted = self._follower.wanted
        with QSignalBlocker(self.slider), QSignalBlocker(self.time):
            self.slider.setMaximum(round(1000 * self._follower.duration))
            self.slider.setValue(round(1000 * min(max(wanted, 0), self._follower.duration)))
            self.time.setValue(wanted)
        self._show_beats()
        if self._held_s is None:
            advice = self.tr(
                "Put the playhead on a clear moment, such as a clap, and bring the file to it here."
            )
        else:
            held = format_time(self._held_s)
            advice = self.tr("{0} is held. Now line up a second moment, far from it.").format(held)
        state = self.tr("Offset {0:+.3f} s, speed {1:.3f}%.").format(link.offset_s, 100 * link.speed)
        self.advice.setText(f"{advice} {state}")

    def _carries_beats(self) -> bool:
        follower = self._follower
        carrier = beat_carrier(self._session.project.media)
        if follower is None or carrier is None or carrier.path != follower.link.path:
            return False
        # Unless the user says otherwise, beats were not set against a silent video.
        return bool(carrier.carries_beats) or follower.has_sound

    def _show_beats(self) -> None:
        self.with_beats.setVisible(bool(self._session.project.beats.indices))
        self.with_beats.setChecked(self._carries_beats())

    def _tie_beats(self, tied: bool) -> None:
        if self._follower:
            media = carrying_beats(self._session.project.media, self._follower.link.path if tied else None)
            self._session.edit(SetProject({"media": media}), self.tr("Change what the beats move with"))

    def _relink(self, old: MediaLink, new: MediaLink, title: str) -> None:
        """Move the file, and in the same undo step the beats that were set against it."""
        session = self._session
        beats = self._session.project.beats
        carried = self._carries_beats()
        relink(session, old, new, title, self._gesture)
        if not (carried and beats.indices):
            return
        # Beats lie on whole frames. Counting from before a run of moves keeps small ones from rounding away.
        if self._before_moves is None or self._after_moves != (old, beats):
            self._before_moves = (old, beats)
        first_link, first_beats = self._before_moves
        moved = moved_beats(first_beats, first_link, new, session.playback.clock)
        self._after_moves = (new, moved)
        session.edit(SetProject({"beats": moved}), title, self._gesture)

    def _hold(self, held: bool) -> None:
        self._held_s = self._session.playback.seconds if held else None
        self._refresh()

    def _step(self, steps: int) -> None:
        if self._follower:
            rate = self._follower.frame_rate or SOUND_STEPS_A_SECOND
            # The margin keeps a frame's first instant from rounding into the frame before.
            frame = math.floor(self._follower.wanted * rate + 0.02)
            self._move_to((frame + steps) / rate)

    def _move_to(self, media_s: float) -> None:
        if self._follower is None:
            return
        self._session.playback.pause()
        old = self._follower.link
        new = lined_up(old, self._session.playback.seconds, media_s, self._held_s)
        if new is not None:
            self._relink(old, new, self.tr("Line up the video or sound"))
        else:
            self._session.notices.said.emit(
                self.tr("The file cannot be at that time if the held moment is right.")
            )
            self._refresh()

    def _reset(self) -> None:
        if self._follower:
            self._let_go()
            link = self._follower.link
            self._relink(link, structs.replace(link, offset_s=0.0, speed=1.0), self.tr("Reset the offset"))
            self._gesture = object()
