"""Keeps one file's sound at the time of the session's clock. Importing this loads QtMultimedia."""

import math
import time

from PySide6.QtCore import QObject, QUrl, Signal
from PySide6.QtMultimedia import QAudioOutput, QMediaMetaData, QMediaPlayer

from mocapsum_app.session.playback import Playback
from mocapsum_app.views.media.threads import free_of_the_interpreter
from mocapsum_core.project.settings import MediaLink

IN_STEP_S = 0.008
ADRIFT_S = 0.025
LOST_S = 0.3
CATCH_UP = 0.06
"""The share by which a player that is adrift runs faster or slower, since a seek can be heard."""
SETTLE_S = 0.5


class Follower(QObject):
    changed = Signal()
    """It has loaded, or failed."""

    def __init__(self, playback: Playback, link: MediaLink, parent: QObject) -> None:
        super().__init__(parent)
        self.link = link
        self.failure = ""
        self.loaded = False
        self._playback = playback
        self._player = QMediaPlayer(self)
        self._sound = QAudioOutput(self)
        free_of_the_interpreter(self._player, self._sound)
        self._heard = self._running = False
        self._started_at = self._lead = self._trim = 0.0
        self._player.setAudioOutput(self._sound)
        self._player.mediaStatusChanged.connect(self._note_status)
        self._player.errorOccurred.connect(self._note_error)
        self._player.positionChanged.connect(self._steer)
        playback.moved.connect(self._follow)
        playback.jumped.connect(self._restart)
        playback.state_changed.connect(self._restart)
        self._player.setSource(QUrl.fromLocalFile(link.path))

    @property
    def has_picture(self) -> bool:
        return self.loaded and self._player.hasVideo()

    @property
    def has_sound(self) -> bool:
        return self.loaded and self._player.hasAudio()

    @property
    def duration(self) -> float:
        return self._player.duration() / 1000

    @property
    def frame_rate(self) -> float:
        """0 for sound alone."""
        return float(self._player.metaData().value(QMediaMetaData.Key.VideoFrameRate) or 0)

    @property
    def wanted(self) -> float:
        """The file's own time at the playhead."""
        return self.link.media_time(self._playback.seconds)

    @property
    def in_range(self) -> bool:
        return -1e-6 <= self.wanted < self.duration

    def set_link(self, link: MediaLink) -> None:
        if link != self.link:
            self.link = link
            self._restart()

    def set_heard(self, heard: bool) -> None:
        """A file that is not heard is not played."""
        if (heard and self.has_sound) != self._heard:
            self._heard = not self._heard
            self._restart()

    def close(self) -> None:
        self.loaded = False
        self._player.stop()
        self._player.setSource(QUrl())
        self.deleteLater()

    def _note_status(self, status: QMediaPlayer.MediaStatus) -> None:
        if status == QMediaPlayer.MediaStatus.LoadedMedia and not (self.loaded or self.failure):
            self.loaded = True
            if not (self.has_picture or self.has_sound):
                reason = self.tr("it holds neither picture nor sound")
                self._note_error(QMediaPlayer.Error.FormatError, reason)
                return
            self.changed.emit()
            self._restart()

    def _note_error(self, error: QMediaPlayer.Error, reason: str) -> None:
        self.failure = reason or error.name
        self.loaded = False
        self.changed.emit()

    def _restart(self) -> None:
        self._running = False
        self._follow()

    def _follow(self) -> None:
        if not self.loaded:
            return
        # Players cannot run backwards.
        forwards = self._playback.playing and self._playback.speed > 0
        if forwards and self._heard and self.in_range:
            if not self._running:
                self._run()
            return
        self._running = False
        self._sound.setMuted(True)
        self._player.pause()

    def _run(self) -> None:
        self._running = True
        self._started_at = time.perf_counter()
        self._lead = 0.0
        self._set_trim(0)
        self._player.setPosition(round(1000 * self.wanted))
        self._sound.setMuted(False)
        self._player.play()

    def _set_trim(self, trim: float) -> None:
        self._trim = trim
        self._player.setPlaybackRate(self._playback.speed * self.link.speed * (1 + trim))

    def _steer(self, position_ms: int) -> None:
        """The player has a clock of its own, which is held to the session's."""
        if not self._running or time.perf_counter() - self._started_at < SETTLE_S:
            return
        lead = (position_ms / 1000 - self.wanted) / (self._playback.speed * self.link.speed)
        self._lead += 0.2 * (lead - self._lead)
        if abs(self._lead) > LOST_S:
            self._restart()
        elif abs(self._lead) > ADRIFT_S:
            self._set_trim(-math.copysign(CATCH_UP, self._lead))
        elif self._trim and self._lead * math.copysign(1, self._trim) > -IN_STEP_S:
            self._set_trim(0)
