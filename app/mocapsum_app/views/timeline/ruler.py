"""The ruler: bars and counts where there are counts, times elsewhere, and frames once single ones show."""

from math import ceil, floor

import pyqtgraph as pg
from PySide6.QtCore import QCoreApplication

from mocapsum_core.project.beats import count_text, place_of, ruled_counts
from mocapsum_core.project.settings import Beats
from mocapsum_core.recording import Clock, format_time

LABEL_PIXELS = 78
COUNT_LABEL_PIXELS = 100
FRAME_STEPS = (1, 2, 5, 10)
TIME_STEPS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 36000)


def ticks(
    clock: Clock, start: float, stop: float, width: float, beats: Beats | None = None
) -> list[tuple[float, str]]:
    """(position in rows, text) of each tick."""
    least = LABEL_PIXELS * (stop - start) / max(width, 1)
    for step in FRAME_STEPS:
        if least <= step < clock.rate:
            frames = range(ceil(clock.frame_at(floor(start)) / step) * step, clock.frame_at(ceil(stop)), step)
            return [(clock.index_of_frame(frame) + 0.5, f"f {frame}") for frame in frames]
    seconds = next((step for step in TIME_STEPS if step * clock.rate >= least), least / clock.rate)
    multiples = range(ceil(clock.time_at(start) / seconds), floor(clock.time_at(stop) / seconds) + 1)
    times = [
        (clock.position_at(multiple * seconds) + 0.5, format_time(multiple * seconds, int(seconds < 1)))
        for multiple in multiples
    ]
    room = least * COUNT_LABEL_PIXELS / LABEL_PIXELS
    counts = _count_ticks(clock, beats, start, stop, room) if beats else []
    uncounted = [tick for tick in times if all(abs(tick[0] - row) >= room for row, _ in counts)]
    if beats and counts:
        uncounted = [tick for tick in uncounted if not count_text(beats, int(tick[0]))]
    return sorted(counts + uncounted)


def _count_ticks(
    clock: Clock, beats: Beats, start: float, stop: float, room: float
) -> list[tuple[float, str]]:
    labelled = []
    for number in ruled_counts(beats, start, stop, room):
        row = beats.indices[number]
        bar, count = place_of(beats, number)
        if count == 1:
            text = QCoreApplication.translate("Timeline", "bar {0} · {1}").format(
                bar, format_time(clock.time_at(row), 0)
            )
        else:
            text = QCoreApplication.translate("Timeline", "count {0}").format(count)
        labelled.append((row + 0.5, text))
    return labelled


class Ruler(pg.AxisItem):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("top", maxTickLength=-5)
        self.setStyle(tickTextOffset=1, hideOverlappingLabels=True)

    def show_ticks(self, labelled: list[tuple[float, str]], colour: str) -> None:
        if self.textPen().color().name() != colour:
            self.setPen(colour)
            self.setTextPen(colour)
        self.setTicks([labelled])
