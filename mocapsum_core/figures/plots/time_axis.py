"""A stretch of a take along the x axis, with no more detail than paper can show."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from mocapsum_core.recording import Clock, Rows
from mocapsum_core.util.arrays import Array

STEPS = 1200
"""The places across a figure that print tells apart. It bounds the size of a long take's file."""
MARK_STEPS = 500
"""The same for dots and ticks, which are wider than a line."""
UPRIGHT_COLOUR = "#9aa4b1"


@dataclass(frozen=True)
class TimeAxis:
    clock: Clock
    start: int
    stop: int

    @classmethod
    def of(cls, clock: Clock, rows: Rows | None = None) -> "TimeAxis":
        start, stop = rows or (0, clock.length)
        return cls(clock, max(start, 0), min(stop, clock.length))

    def label(self, axes: Axes, title: str = "Time") -> None:
        axes.set_xlim(self.clock.time_at(self.start), self.clock.time_at(max(self.stop - 1, self.start + 1)))
        axes.set_xlabel(f"{title} (s)")

    def holds(self, rows: Array) -> Array:
        return np.asarray((rows >= self.start) & (rows < self.stop))

    def step_of(self, rows: Array, steps: int = MARK_STEPS) -> Array:
        return np.asarray((rows - self.start) * steps // (self.stop - self.start))

    def apart(self, rows: Array) -> Array:
        """The places in `rows` of those in sight, without any that would print on top of another."""
        in_sight = np.flatnonzero(self.holds(rows))
        return np.asarray(in_sight[np.unique(self.step_of(rows[in_sight]), return_index=True)[1]])

    def times_apart(self, rows: Array) -> Array:
        return self.clock.times_at(rows[self.apart(rows)])

    def spans(self, starts: Array, ends: Array) -> list[tuple[float, float]]:
        """The start and length in seconds of sorted intervals in sight, joined where no gap would show."""
        in_sight = (ends >= self.start) & (starts < self.stop)
        starts, ends = starts[in_sight], np.maximum.accumulate(ends[in_sight])
        if not len(starts):
            return []
        gaps = self.step_of(starts[1:]) > self.step_of(ends[:-1])
        firsts = self.clock.times_at(starts[np.r_[True, gaps]])
        lasts = self.clock.times_at(ends[np.r_[gaps, True]])
        return list(zip(firsts.tolist(), (lasts - firsts).tolist(), strict=True))

    def line(self, values: Array, rows: Array | None = None) -> tuple[Array, Array]:
        """Seconds and values of a curve: its lowest and highest in each step, so that no peak is lost.

        Without `rows` there is a value for each row of the take. A step of nothing but NaN stays a gap.
        """
        rows = np.arange(len(values)) if rows is None else rows
        # With a point beyond each end, the line runs to the edges.
        first, stop = np.searchsorted(rows, [self.start, self.stop])
        in_sight = slice(max(first - 1, 0), stop + 1)
        rows, values = rows[in_sight], values[in_sight]
        if len(rows) > 2 * STEPS:
            edges = np.flatnonzero(np.diff(self.step_of(rows, STEPS))) + 1
            pieces = zip([0, *edges.tolist()], np.split(values, edges), strict=True)
            kept = np.array([offset + place for offset, piece in pieces for place in _extremes(piece)])
            rows, values = rows[kept], values[kept]
        return self.clock.times_at(rows), values


def _extremes(values: Array) -> list[int]:
    if np.isnan(values).all():
        return [0]
    return sorted({int(np.nanargmin(values)), int(np.nanargmax(values))})


def draw_uprights(axes: Axes, times: Array, heights: tuple[float, float] | None = None) -> Line2D:
    """A thin line at each of `times`, by default over the whole height. They are one path, to save space."""
    upright = np.tile([*(heights or (0, 1)), np.nan], len(times))
    transform = axes.transData if heights else axes.get_xaxis_transform()
    line = Line2D(
        times.repeat(3), upright, transform=transform, color=UPRIGHT_COLOUR, linewidth=0.4, zorder=0.9
    )
    axes.add_artist(line)
    return line
