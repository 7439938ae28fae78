"""What every method is given and what it gives back: a method is a function from `Request` to `Selection`."""

import heapq
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, Protocol

import numpy as np

from mocapsum_core.cleaning.pipeline import Cleaned
from mocapsum_core.features.kinematics import poses
from mocapsum_core.project.pose_labels import pose_label
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, silent

MOST_PER_SECOND = 4
MOST_OF_A_SHORT_TAKE = 64


@dataclass(frozen=True, eq=False)
class Request:
    """Rows are the take's own throughout."""

    take: Recording
    cleaned: Cleaned
    corrections: Corrections
    settings: Mapping[str, Any]
    """Every declared setting, checked."""
    keep: tuple[int, ...]
    """Sorted rows that must be key frames. Being the user's word, they may be unusable or out of range."""
    usable: Array
    """(frames,): may be a key frame. False outside `start` to `stop`."""
    start: int
    """The first usable row."""
    stop: int
    """Just past the last usable row."""
    progress: Progress = silent

    @property
    def count(self) -> int | None:
        """The count asked for, `keep` included. There are enough usable frames for it."""
        count: int | None = self.settings["count"]
        return count

    @property
    def within(self) -> float | None:
        """The distance in metres that decides the key frames, in place of a count."""
        return self.settings.get("within")

    @property
    def seconds(self) -> float:
        return (self.stop - self.start) / self.take.rate

    @cached_property
    def free_rows(self) -> Array:
        """The usable rows that are not kept."""
        free = self.usable.copy()
        free[list(self.keep)] = False
        return np.flatnonzero(free)

    @property
    def count_limit(self) -> int:
        """How far a selection should reach, for the count slider. Never under `count`."""
        wanted = len(self.keep) + max(MOST_OF_A_SHORT_TAKE, round(MOST_PER_SECOND * self.seconds))
        return min(max(wanted, self.count or 0), len(self.keep) + len(self.free_rows))

    @property
    def kept_inside(self) -> Array:
        """The kept rows from `start` to `stop`."""
        return np.array([row for row in self.keep if self.start <= row < self.stop], np.intp)

    def poses(self, rows: Array, heading_free: bool = False) -> Array:
        """(rows, channels): the centred poses of the chosen dancer and body part."""
        return poses(
            self.take, self.cleaned, self.settings["dancer"], self.settings["part"], heading_free, rows
        )


class Selection(Protocol):
    """A method's answer, for any count from `len(keep)` (and at least 1) to `max_count`."""

    @property
    def default_count(self) -> int: ...

    @property
    def max_count(self) -> int:
        """At least the count asked for."""

    def ranked(self, count: int) -> Array:
        """Exactly `count` distinct rows: those kept, then usable ones, the most important first."""

    def labels_at(self, count: int) -> list[str]:
        """The label of each of `ranked(count)`."""


class Split(NamedTuple):
    """A node of H-SMRS's tree: the interval between rows `start` and `end`, cut at `keys`."""

    start: int
    end: int
    keys: tuple[int, ...]
    depth: int
    parent: int
    """Its parent's place in the tree; -1 at the top."""


@dataclass(frozen=True, eq=False)
class Ranking:
    """A nested selection: a smaller count is the start of a larger one."""

    order: Array
    default_count: int
    tree: tuple[Split, ...] | None = None
    notes: Mapping[str, object] = field(default_factory=dict)
    """What to record with the result, besides the settings."""
    labels: Mapping[int, str] = field(default_factory=dict)
    """The label of a key frame's mark, by row."""
    poses: Array | None = None
    """For each of `order`, a number that it shares with the repeats of its pose; negative if it has none."""

    @property
    def max_count(self) -> int:
        return len(self.order)

    def ranked(self, count: int) -> Array:
        return self.order[:count]

    def labels_at(self, count: int) -> list[str]:
        """Poses that occur more than once at this count are numbered in order of time."""
        rows = self.order[:count]
        if self.poses is None:
            return [self.labels.get(row, "") for row in rows.tolist()]
        poses = self.poses[:count]
        occurrences = Counter(poses[np.argsort(rows)].tolist())
        repeated = [pose for pose, times in occurrences.items() if pose >= 0 and times > 1]
        labels = {pose: pose_label(number) for number, pose in enumerate(repeated, 1)}
        return [labels.get(pose, "") for pose in poses.tolist()]


def ranking(request: Request, order: Sequence[int] | Array, default_count: int, reach: int = 0) -> Ranking:
    """Put the kept rows ahead of `order`, drop its repeats and unusable rows, and top it up.

    It reaches the count asked for, the default count and `reach`.
    """
    rows = np.asarray(order, np.intp)
    distinct = list(dict.fromkeys([*request.keep, *rows[request.usable[rows]].tolist()]))
    default_count = min(max(default_count, len(request.keep), 1), len(request.keep) + len(request.free_rows))
    distinct += _halving(request, distinct, max(request.count or 0, default_count, reach) - len(distinct))
    return Ranking(np.array(distinct, np.intp), default_count)


def _halving(request: Request, taken: list[int], count: int) -> list[int]:
    """`count` more usable rows, each in the middle of the longest stretch left without one."""
    if count <= 0:
        return []
    rows = np.flatnonzero(request.usable)
    cuts = [-1, *np.flatnonzero(np.isin(rows, taken)).tolist(), len(rows)]
    stretches = [(left - right, left, right) for left, right in pairwise(cuts)]
    heapq.heapify(stretches)
    added = []
    for _ in range(count):
        _, left, right = heapq.heappop(stretches)
        middle = (left + right) // 2
        added.append(int(rows[middle]))
        heapq.heappush(stretches, (left - middle, left, middle))
        heapq.heappush(stretches, (middle - right, middle, right))
    return added
