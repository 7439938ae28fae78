"""Setting a file's offset by lining up one moment, and its speed by lining up a second."""

import math
from typing import TYPE_CHECKING

from msgspec import structs
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QSlider, QWidget

from mocapsum_app.session.session import Session
from mocapsum_app.widgets.basic import button, column, configured, label, row, tooltip
from mocapsum_core.project.edits import SetProject
from mocapsum_core.project.settings import MediaLink
from mocapsum_core.recording import format_time

if TYPE_CHECKING:
    from mocapsum_app.media.follower import Follower

SOUND_STEPS_A_SECOND = 100
APART_S = 1.0
"""Moments closer together than this are the same moment, and say nothing about drift."""
SLOWEST, FASTEST = 0.1, 10.0


def lined_up(link: MediaLink, take_s: float, media_s: float, held_take_s: float | None) -> MediaLink:
    """The link on which the two times meet. A held moment keeps its place, so the speed changes instead."""
    speed = link.speed
    if held_take_s is not None and abs(take_s - held_take_s) >= APART_S:
        speed = (media_s - link.media_time(held_take_s)) / (take_s - held_take_s)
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
        tab = Qt.FocusPolicy.TabFocus
        self.slider = configured(
            QSlider(Qt.Orientation.Horizontal), singleStep=40, pageStep=1000, focusPolicy=tab
        )
        self.slider.setAccessibleName(self.tr("Move the video or sound alone"))
        self.earlier, self.later = button("◀", lambda: self._step(-1)), button("▶", lambda: self._step(1))
        for each, name in (
            (self.earlier, self.tr("One frame earlier")),
            (self.later, self.tr("One frame later")),
        ):
            each.setAccessibleName(name)
            each.setToolTip(name)
            each.setAutoRepeat(True)
            each.setStyleSheet("padding: 3px 8px; min-width: 0")
        self.time = QDoubleSpinBox(decimals=3, minimum=-86_400, maximum=86_400, singleStep=0.01, suffix=" s")
        self.time.setKeyboardTracking(False)
        self.time.setAccessibleName(self.tr("The file's own time at the playhead"))
        self.hold = configured(QCheckBox(self.tr("Hold this moment")), focusPolicy=tab)
        self.hold.setToolTip(
            tooltip(self.tr("For a camera that drifts: then line up a second moment, far away."))
        )
        self.reset = button(self.tr("Reset"), self._reset)
        self.advice = label(tone="muted")
        moving = row(self.slider, self.earlier, self.later, spacing=4)
        self.setLayout(column(self.advice, moving, row(self.time, self.hold, self.reset), spacing=4))
        self.slider.valueChanged.connect(lambda milliseconds: self._move_to(milliseconds / 1000))
        self.time.valueChanged.connect(self._move_to)
        self.hold.toggled.connect(self._hold)
        session.playback.moved.connect(self._note_move)

    def set_follower(self, follower: "Follower | None") -> None:
        if follower is not self._follower:
            self._follower, self._gesture = follower, object()
            self.hold.setChecked(False)
        self._refresh()

    def _note_move(self) -> None:
        self._gesture = object()
        if self.isVisible():
            self._refresh()

    def _refresh(self) -> None:
        if self._follower is None:
            return
        link, wanted = self._follower.link, self._follower.wanted
        with QSignalBlocker(self.slider), QSignalBlocker(self.time):
            self.slider.setMaximum(round(1000 * self._follower.duration))
            self.slider.setValue(round(1000 * min(max(wanted, 0), self._follower.duration)))
            self.time.setValue(wanted)
        if self._held_s is None:
            advice = self.tr(
                "Put the playhead on a clear moment, such as a clap, and bring the file to it here."
            )
        else:
            advice = self.tr("{0} is held. Now line up a second moment, far from it.").format(
                format_time(self._held_s)
            )
        state = self.tr("Offset {0:+.3f} s, speed {1:.3f}%.").format(link.offset_s, 100 * link.speed)
        self.advice.setText(f"{advice} {state}")

    def _hold(self, held: bool) -> None:
        self._held_s = self._session.playback.seconds if held else None
        self._refresh()

    def _step(self, steps: int) -> None:
        if self._follower:
            rate = self._follower.frame_rate or SOUND_STEPS_A_SECOND
            self._move_to((math.floor(self._follower.wanted * rate + 0.02) + steps) / rate)

    def _move_to(self, media_s: float) -> None:
        if self._follower is None:
            return
        self._session.playback.pause()
        old = self._follower.link
        new = lined_up(old, self._session.playback.seconds, media_s, self._held_s)
        if SLOWEST <= new.speed <= FASTEST:
            relink(self._session, old, new, self.tr("Line up the video or sound"), self._gesture)
        else:
            self._session.said.emit(self.tr("The file cannot be at that time if the held moment is right."))
            self._refresh()

    def _reset(self) -> None:
        if self._follower:
            self.hold.setChecked(False)
            link, self._gesture = self._follower.link, object()
            relink(self._session, link, MediaLink(link.path), self.tr("Reset the offset"))
