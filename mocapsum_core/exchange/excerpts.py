"""Some frames of a take, with their events: what every writer of motion is given."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mocapsum_core.body.units import metres_per_unit
from mocapsum_core.exchange.fields import source_of
from mocapsum_core.project.model import Lane, Mark, Segment
from mocapsum_core.recording import Event, Recording
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks
from mocapsum_core.util.text import one_line

NUMBERS_AT_ONCE = 40_000
"""Formatting holds the GIL, so it goes in pieces of about 10 ms."""


@dataclass(frozen=True)
class Excerpt:
    take: Recording
    values: Array
    """The whole take's positions, features or images."""
    rows: Array
    """The chosen rows, ascending."""
    events: tuple[Event, ...] = ()
    """Indexed by place in `rows`."""

    @property
    def frames(self) -> Array:
        return self.rows + self.take.first_frame

    @property
    def is_continuous(self) -> bool:
        return bool(self.rows[-1] - self.rows[0] == len(self.rows) - 1)

    @property
    def labels(self) -> list[str]:
        """One for each row. Those of several events are joined by `|`."""
        labels: list[list[str]] = [[] for _ in self.rows]
        for event in self.events:
            if event.label:
                labels[event.index].append(event.label)
        return list(map("|".join, labels))

    def in_own_terms(self, rows: Array) -> Array:
        """The values of some rows of the take, with 2D keypoints back in the pixels that they came as."""
        values = self.values[rows]
        return np.asarray(values[..., :2] / metres_per_unit(self.take.units) if self.take.is_flat else values)

    def pieces(self, numbers_in_row: int, progress: Progress, size: int = NUMBERS_AT_ONCE) -> Iterator[Array]:
        """`rows`, about `size` numbers' worth at a time."""
        step = max(size // max(numbers_in_row, 1), 1)
        return (self.rows[block] for block in blocks(len(self.rows), progress, "Writing frames", step))


def event_of(lane: Lane, item: Mark | Segment, index: int, label: str) -> Event:
    return Event(index, label, item.dancer, item.origin, source_of(lane, item))


def point_labels(take: Recording) -> list[str]:
    names = take.point_names or [f"P{number + 1}" for number in range(take.positions.shape[1])]
    return [one_line(name) for name in names]
