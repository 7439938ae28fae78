"""The key frames of one run, which can be had at another count without a new run."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.features.rebuild import ShownError, shown_error
from mocapsum_core.keyframes.catalog import lane_title
from mocapsum_core.keyframes.request import Ranking, Request, Selection, Split
from mocapsum_core.keyframes.within.playback import played_error, watched_points
from mocapsum_core.project.model import Lane, Mark, Provenance
from mocapsum_core.util.arrays import Array, even_sample
from mocapsum_core.util.shown import Shown, public_method

CURVE_COUNTS = 24
CURVE_FRAMES = 4000


@dataclass(frozen=True, eq=False)
class MethodRun:
    """What the key frames of every count share."""

    method: str
    request: Request
    selection: Selection
    kept_labels: Mapping[int, str]
    """By row: those of the marks that were to be kept."""

    @property
    def min_count(self) -> int:
        if self.request.within:
            return self.selection.max_count
        return max(len(self.request.keep), 1)

    @cached_property
    def error_curve(self) -> tuple[Array, Array]:
        counts = np.unique(np.geomspace(self.min_count, self.selection.max_count, CURVE_COUNTS).round())
        return counts.astype(int), np.array([error.mean for error in self.errors_at(counts)])

    def errors_at(self, counts: Iterable[int]) -> list[ShownError]:
        """The error of the motion rebuilt from each count of key frames."""
        request = self.request
        if request.within:
            take, cleaned = request.take, request.cleaned
            points = watched_points(take, cleaned, request.settings["dancer"], request.settings["part"])
            keys = [np.sort(self.selection.ranked(int(count))) for count in counts]
            return [played_error(take, cleaned, points, each) for each in keys]
        usable = np.flatnonzero(request.usable)
        measured = usable[even_sample(len(usable), CURVE_FRAMES)]
        keys = [self.selection.ranked(int(count)).clip(usable[0], usable[-1]) for count in counts]
        needed = np.unique(np.concatenate([usable[[0, -1]], measured, *keys]))
        shapes = request.poses(needed)
        rows = np.searchsorted(needed, measured)
        has_joints = request.take.kind == "points"
        return [shown_error(shapes, np.searchsorted(needed, each), has_joints, rows, needed) for each in keys]


@dataclass(frozen=True, eq=False, repr=False)
class KeyFrames(Shown):
    """The key frames that `summarize` picked. `with_count` gives more or fewer, and `to_lane` gives marks.

    Attributes
    ----------
    indices : ndarray of int, shape (key frames,)
        Rows of the take, counted from 0, in order of time.
    ranks : ndarray of int, shape (key frames,)
        The rank of each of `indices`; 1 is the most important. With `within` all are needed, so all are 1.
    labels : tuple of str
        The label of each of `indices`. The default method gives the repeats of a pose the same one, such as
        "pose 3", and a pose that occurs once none. A kept mark keeps its own.
    count : int or None
        The count that was asked for; None where the method chose.
    default_count, min_count, max_count : int
        The count that the method would choose, and the range of `with_count`.
    error : ShownError
        The mean and the worst distance of a joint from its real place, in metres, when the motion is
        rebuilt by straight lines between these key poses. With `within`, as the animation plays them.
    """

    run: MethodRun
    count: int | None

    def __repr__(self) -> str:
        take = self.run.request.take
        return f"<KeyFrames: {len(self)} of the {len(take)} frames of {take.name!r}, by {self.run.method}>"

    def __len__(self) -> int:
        return len(self.indices)

    @cached_property
    def _ranked(self) -> Array:
        return self.run.selection.ranked(self.count or self.default_count)

    @cached_property
    def indices(self) -> Array:
        return np.sort(self._ranked)

    @cached_property
    def ranks(self) -> Array:
        if self.run.request.within:
            return np.ones(len(self), np.intp)
        return np.argsort(self._ranked) + 1

    @cached_property
    def labels(self) -> tuple[str, ...]:
        by_rank = self.run.selection.labels_at(len(self))
        keys = zip(self.indices.tolist(), self.ranks.tolist(), strict=True)
        return tuple(self.run.kept_labels.get(index, by_rank[rank - 1]) for index, rank in keys)

    @property
    def default_count(self) -> int:
        return self.run.selection.default_count

    @property
    def min_count(self) -> int:
        return self.run.min_count

    @property
    def max_count(self) -> int:
        return self.run.selection.max_count

    @cached_property
    def error(self) -> ShownError:
        return self.run.errors_at([len(self)])[0]

    @property
    def error_curve(self) -> tuple[Array, Array]:
        """Counts, and for each the mean of `error`.

        Computed at first use, which is work for a worker thread, and shared by all counts.
        """
        return self.run.error_curve

    @property
    def tree(self) -> tuple[Split, ...] | None:
        """H-SMRS's splits up to the last that gave one of these key frames, each after its parent."""
        selection = self.run.selection
        if not isinstance(selection, Ranking) or selection.tree is None:
            return None
        chosen = set(self.indices.tolist())
        splits = [
            split._replace(keys=tuple(key for key in split.keys if key in chosen)) for split in selection.tree
        ]
        while splits and not splits[-1].keys:
            splits.pop()
        return tuple(splits)

    @property
    def provenance(self) -> Provenance:
        """The method, its settings and the take's checksum."""
        request = self.run.request
        selection = self.run.selection
        parameters = {**request.settings, "count": self.count}
        if request.keep:
            parameters["keep"] = list(request.keep)
        if isinstance(selection, Ranking):
            parameters |= selection.notes
        return Provenance(self.run.method, parameters, request.take.content_hash)

    @public_method
    def with_count(self, count: int) -> "KeyFrames":
        """What the same run gives at `count`, from `min_count` to `max_count`. A new run can go further."""
        if not self.min_count <= count <= self.max_count:
            raise MocapError(
                f"This run can give {self.min_count} to {self.max_count} key frames, not {count}."
            )
        return self._hand_on(replace(self, count=int(count)))

    @public_method
    def to_lane(self, name: str | None = None) -> Lane:
        """A computed lane with a ranked mark for each key frame, named after the method without `name`.

        With `within` the marks have no ranks, and the lane is called "Animation keys".
        """
        method = self.run.method
        dancer = self.run.request.settings["dancer"]
        ranks = [None] * len(self) if self.run.request.within else self.ranks.tolist()
        marks = [
            Mark(index, rank, label=label, dancer=dancer, origin="computed", source=method)
            for index, rank, label in zip(self.indices.tolist(), ranks, self.labels, strict=True)
        ]
        name = name or lane_title(method, self.run.request.settings)
        return self._hand_on(Lane(name=name, role="computed", provenance=self.provenance, marks=marks))
