"""The ruler: times while they are readable, frame numbers once single frames are."""

from math import ceil, floor

import pyqtgraph as pg

from mocapsum_core.recording import Clock, format_time

LABEL_PIXELS = 78
FRAME_STEPS = (1, 2, 5, 10)
TIME_STEPS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 36000)


def ticks(clock: Clock, start: float, stop: float, width: float) -> list[tuple[float, str]]:
    """(position in rows, text) of each tick."""
    least = LABEL_PIXELS * (stop - start) / max(width, 1)
    for step in FRAME_STEPS:
        if least <= step < clock.rate:
            frames = range(ceil(clock.frame_at(floor(start)) / step) * step, clock.frame_at(ceil(stop)), step)
            return [(clock.index_of_frame(frame) + 0.5, f"f {frame}") for frame in frames]
    seconds = next((step for step in TIME_STEPS if step * clock.rate >= least), least / clock.rate)
    counts = range(ceil(clock.time_at(start) / seconds), floor(clock.time_at(stop) / seconds) + 1)
    return [
        (count * seconds * clock.rate + 0.5, format_time(count * seconds, int(seconds < 1)))
        for count in counts
    ]


class Ruler(pg.AxisItem):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("top", maxTickLength=-5)
        self.setStyle(tickTextOffset=1, hideOverlappingLabels=True)

    def show_ticks(self, labelled: list[tuple[float, str]], colour: str) -> None:
        if self.textPen().color().name() != colour:
            self.setPen(colour)
            self.setTextPen(colour)
        self.setTicks([labelled])
