"""Gets the exact frame out of a paused player. Importing this loads QtMultimedia."""

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtMultimedia import QMediaPlayer, QVideoFrame

PATIENCE_MS = 400
RUN_UP_MS = 250
LONGEST_RUN_UP_MS = 4000
RUN_UP_RATE = 4.0


def starts_after(frame: QVideoFrame, microseconds: int) -> bool:
    # Some containers round their times to the millisecond.
    return frame.startTime() > microseconds + (1 if frame.startTime() % 1000 else 500)


class Stills(QObject):
    """A seek can land late, since in many cameras' files the frames just before a key frame cannot be
    decoded from it. The frame is then reached by playing up to it, unseen, from a little earlier.
    """

    found = Signal(QVideoFrame)

    def __init__(self, player: QMediaPlayer) -> None:
        super().__init__(player)
        self._player = player
        self._wanted: int | None = None
        self._sought: int | None = None
        """Both in microseconds."""
        self._late = self._finished = False
        self._run_up_ms = 0
        self._latest: QVideoFrame | None = None
        self._busy = QTimer(self, singleShot=True)
        self._busy.timeout.connect(self._advance)

    def show(self, seconds: float) -> None:
        self._wanted = max(round(1e6 * seconds), 0)
        # One seek at a time: each would cancel the last, and a scrub would show nothing.
        if not self._busy.isActive():
            self._advance()

    def stop(self) -> None:
        self._busy.stop()
        self._wanted = self._sought = None

    def take(self, frame: QVideoFrame) -> None:
        """Give it each frame that the player delivers."""
        if self._sought is None or self._finished:
            return
        late = starts_after(frame, self._sought)
        if not self._run_up_ms:
            self._late = late
            self.found.emit(frame)
            self._busy.start(0)
        elif late and self._latest is None:
            self._run_up(2 * self._run_up_ms)
        elif late:
            self._finish()
        else:
            self._latest = frame
            if frame.endTime() > self._sought + 1000:
                self._finish()

    def _advance(self) -> None:
        if self._wanted is None:
            return
        if self._wanted != self._sought:
            self._sought = self._wanted
            self._late = False
            self._finished = False
            self._run_up_ms = 0
            self._busy.start(PATIENCE_MS)
            self._player.pause()
            # Asked for a frame's first instant, the player gives the frame before.
            self._player.setPosition(min(round(self._sought / 1000) + 1, self._player.duration()))
        elif self._late:
            self._late = False
            self._run_up(RUN_UP_MS)

    def _run_up(self, milliseconds: int) -> None:
        assert self._sought is not None
        self._latest = None
        if milliseconds > LONGEST_RUN_UP_MS or 1000 * self._run_up_ms > self._sought:
            self._finish()
            return
        self._run_up_ms = milliseconds
        self._player.setPlaybackRate(RUN_UP_RATE)
        self._player.setPosition(max(self._sought // 1000 - milliseconds, 0))
        self._player.play()

    def _finish(self) -> None:
        self._finished = True
        self._player.pause()
        if self._latest is not None:
            self.found.emit(self._latest)
