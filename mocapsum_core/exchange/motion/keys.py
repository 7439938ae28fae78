"""The key poses that an animation passes through, and the stretch of the take for which it plays."""

from dataclasses import dataclass, replace

import numpy as np

from mocapsum_core.exchange.job import ExportJob
from mocapsum_core.features.animation import spans_at
from mocapsum_core.project.model import Mark, shown_row
from mocapsum_core.recording import Clock, Rig
from mocapsum_core.rhythm.contacts import key_lanes
from mocapsum_core.util.arrays import Array, runs


@dataclass(frozen=True, eq=False)
class Keys:
    """Before the first key and after the last, their poses are held."""

    clock: Clock
    rows: Array
    """Rising. The first and the last may lie outside the stretch, which then starts or stops on its way."""
    start: int
    stop: int

    @staticmethod
    def every_frame(job: ExportJob) -> "Keys":
        return Keys(job.take.clock, np.arange(*job.rows), *job.rows)

    @staticmethod
    def marked(job: ExportJob, or_segments: bool = False) -> "Keys | None":
        """A key at each mark; None without any. The middles of segments may stand in for them."""
        take = job.take
        items = [item for lane in key_lanes(job.whole_lanes) for item in lane.standing()]
        items = [item for item in items if item.stop > 0 and item.start < len(take)]
        chosen = [item for item in items if isinstance(item, Mark)] or (items if or_segments else [])
        if not chosen:
            return None
        rows = np.unique([take.clock.clamp(shown_row(item)) for item in chosen])
        start, stop = job.rows
        first = max(rows.searchsorted(start, "right") - 1, 0)
        return Keys(take.clock, rows[first : rows.searchsorted(stop - 1) + 1], start, stop)

    @property
    def inside(self) -> Array:
        return self.rows[(self.rows >= self.start) & (self.rows < self.stop)]

    @property
    def with_ends(self) -> Array:
        """The rows at which a file needs a key, to play the whole stretch."""
        return np.union1d(self.inside, [self.start, self.stop - 1])

    @property
    def duration(self) -> float:
        return self.clock.time_at(self.stop) - self.clock.time_at(self.start)

    def seconds(self, rows: Array) -> Array:
        """From the start of the stretch."""
        return self.clock.times_at(rows) - self.clock.time_at(self.start)

    def spans(self, rows: Array) -> tuple[Array, Array, Array]:
        """For each row: the places of the keys before and after it, and its share of the way."""
        return spans_at(self.clock.times_at(self.rows), self.clock.times_at(rows))

    def among(self, seen: Array) -> "Keys":
        """For what is `seen` in only some rows of the take: no key in a gap, and one on each side."""
        starts, stops = runs(seen).T
        edges = np.r_[starts[starts > 0], stops[stops < len(seen)] - 1]
        return replace(self, rows=np.union1d(self.rows[seen[self.rows]], edges))


def known_rows(rig: Rig) -> Array:
    """(frames,): the file gives a number for every channel."""
    return np.asarray(np.isfinite(rig.motion).all(axis=1))
