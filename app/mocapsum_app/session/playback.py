"""The one clock. It follows the wall clock, and pictures are dropped if drawing cannot keep up."""

import time
from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from mocapsum_core.recording import Clock, Rows

SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0)
TICK_MS = 16


class Playback(QObject):
    moved = Signal(int)
    """The playhead is on another row."""
    jumped = Signal()
    """It did not get there by playing: a seek, or a loop starting again."""
    state_changed = Signal()
    """Playing, speed or looping."""
    range_changed = Signal()

    def __init__(self, parent: QObject | None = None, now: Callable[[], float] = time.perf_counter) -> None:
        """`now` gives seconds. `time.monotonic` ticks only every 16 ms on Windows before Python 3.13."""
        super().__init__(parent)
        self.clock = Clock(1.0, 0, 1)
        self.index = 0
        self.speed = 1.0
        """Negative in reverse."""
        self.looping = False
        self.range: Rows | None = None
        """The rows between the in and out points, the stop excluded."""
        self._now = now
        self._anchor = (0.0, 0.0)
        """A moment, and the position at that moment."""
        self._once: tuple[Rows, bool] | None = None
        self._timer = QTimer(self, interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self.tick)

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    @property
    def position(self) -> float:
        """The row, with its fraction, at this very moment."""
        if not self.playing:
            return self.index
        started, row = self._anchor
        elapsed = (self._now() - started) * self.speed
        if self.clock.times is None:
            return row + elapsed * self.clock.rate
        return self.clock.position_at(self.clock.time_at(row) + elapsed)

    @property
    def seconds(self) -> float:
        return self.clock.time_at(self.position)

    def reset(self, clock: Clock) -> None:
        self.pause()
        self.clock = clock
        self.index = 0
        self.set_speed(1.0)
        self.set_range(None)

    def seek(self, index: int) -> None:
        self._once = None
        self._jump(self.clock.clamp(int(index)))

    def pause_at(self, index: int) -> None:
        self.pause()
        self.seek(index)

    def step(self, rows: int) -> None:
        self.pause_at(self.index + rows)

    def play(self, speed: float | None = None) -> None:
        position = self.position
        self.speed = speed or self.speed
        (start, stop), _ = self._bounds()
        first, last = (start, stop - 1) if self.speed > 0 else (stop - 1, start)
        self._anchor = (self._now(), position)
        self._timer.start()
        if self.index == last or not start <= self.index < stop:
            self._jump(first)
        self.state_changed.emit()

    def play_span(self, span: Rows, loop: bool = False) -> None:
        """Play some rows without touching the range."""
        self.pause()
        start = self.clock.clamp(span[0])
        stop = self.clock.clamp(span[1] - 1) + 1
        self._once = ((start, stop), loop)
        self._jump(start)
        self.play(abs(self.speed))

    def pause(self) -> None:
        self._once = None
        if self.playing:
            self._timer.stop()
            self.state_changed.emit()

    def set_speed(self, speed: float) -> None:
        if self.playing:
            self.play(speed)
        else:
            self.speed = speed
            self.state_changed.emit()

    def set_looping(self, looping: bool) -> None:
        self.looping = looping
        self.state_changed.emit()

    def set_range(self, span: Rows | None) -> None:
        self.range = span
        self.range_changed.emit()

    def tick(self) -> None:
        (start, stop), loop = self._bounds()
        position = self.position
        if start <= position < stop:
            self._move(int(position))
        elif loop:
            self._jump(start + (position - start) % (stop - start))
        else:
            self._move(stop - 1 if self.speed > 0 else start)
            self.pause()

    def _bounds(self) -> tuple[Rows, bool]:
        """The rows to play, and whether to loop them."""
        if self._once:
            return self._once
        if self.looping and self.range:
            return self.range, True
        return (0, self.clock.length), self.looping

    def _jump(self, position: float) -> None:
        self._anchor = (self._now(), position)
        self._move(self.clock.clamp(int(position)))
        self.jumped.emit()

    def _move(self, index: int) -> None:
        if index != self.index:
            self.index = index
            self.moved.emit(index)
