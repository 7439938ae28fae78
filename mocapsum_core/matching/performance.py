"""All that matching needs to know of a take, in a form that can be kept on disk without the recording."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec import structs

from mocapsum_core.cleaning.pipeline import clean
from mocapsum_core.errors import MocapError
from mocapsum_core.features.motion import describe_motion
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Clock, Recording
from mocapsum_core.util.arrays import Array, nearest_true
from mocapsum_core.util.progress import Progress

SAME_MOMENT_S = 0.15


class Dancer(NamedTuple):
    """The parts of a `BodyMotion` that are matched."""

    name: str
    point_names: tuple[str, ...]
    pose: Array
    travel: Array
    """(samples, 5): its `velocity`, `turning` and `height`."""


@dataclass(frozen=True, eq=False, repr=False)
class Performance:
    """One dancer of a take or, without a name, all of them together.

    It covers the whole take: examples, and the context of a match, may lie outside the analysed range.
    """

    kind: str
    clock: Clock
    everyone: tuple[Dancer, ...]
    """Empty for features and images."""
    channels: Array
    """(samples, channels): standardized features or a silhouette's cells; else empty."""
    channel_names: tuple[str, ...]
    """Of features, in lower case."""
    is_flat: bool
    rows: Array
    """(samples,): the row in the middle of each sample."""
    places: Array
    """(frames,): where each row lies, in samples with fractions."""
    flags: Array
    """(1 + dancers, 2, frames): `usable` and `lost`, of all together and then of each dancer."""
    dancer: str = ""

    @staticmethod
    def of(take: Recording, corrections: Corrections, progress: Progress) -> "Performance":
        motion = describe_motion(take, structs.replace(corrections, analysed=None), progress)
        cleaned = clean(take, corrections)
        everyone = tuple(
            Dancer(name, body.point_names, body.pose, np.c_[body.velocity, body.turning, body.height])
            for name, body in motion.bodies.items()
        )
        flags = [(cleaned.usable_for(name), cleaned.lost(take.rate, name)) for name in ("", *motion.bodies)]
        return Performance(
            take.kind,
            take.clock,
            everyone,
            motion.channels if everyone else motion.standardized_channels(),
            tuple(name.casefold() for name in take.feature_names),
            take.is_flat,
            motion.sampling.rows_at(np.arange(len(motion))),
            motion.sampling.places_of(np.arange(len(take))),
            np.array(flags),
        )

    def to_arrays(self) -> dict[str, Array]:
        names = [(each.name, each.point_names) for each in self.everyone]
        clock = float(self.clock.rate), int(self.clock.first_frame), self.clock.length
        arrays = {"header": np.array(json.dumps([self.kind, clock, names, self.channel_names, self.is_flat]))}
        arrays |= {"channels": self.channels, "rows": self.rows, "places": self.places, "flags": self.flags}
        if self.clock.times is not None:
            arrays["times"] = self.clock.times
        for number, each in enumerate(self.everyone):
            arrays |= {f"pose{number}": each.pose, f"travel{number}": each.travel}
        return arrays

    @staticmethod
    def from_arrays(arrays: Mapping[str, Array]) -> "Performance":
        kind, clock, names, channel_names, is_flat = json.loads(str(arrays["header"]))
        everyone = tuple(
            Dancer(name, tuple(points), arrays[f"pose{number}"], arrays[f"travel{number}"])
            for number, (name, points) in enumerate(names)
        )
        channels, rows, places, flags = (arrays[name] for name in ("channels", "rows", "places", "flags"))
        clock = replace(Clock(*clock), times=arrays.get("times"))
        return Performance(
            kind, clock, everyone, channels, tuple(channel_names), is_flat, rows, places, flags
        )

    def __len__(self) -> int:
        """The number of samples."""
        return len(self.rows)

    @property
    def dancer_names(self) -> list[str]:
        return [each.name for each in self.everyone]

    def only(self, dancer: str) -> "Performance":
        """One of its dancers or, without a name, all together."""
        if dancer and not self.everyone:
            raise MocapError(f"A take of {self.kind} has no dancers to choose from.")
        if dancer and dancer not in self.dancer_names:
            names = ", ".join(map(repr, self.dancer_names))
            raise MocapError(f"There is no dancer {dancer!r}; this take's dancers are: {names}.")
        return replace(self, dancer=dancer)

    def ordered_like(self, other: "Performance") -> "Performance":
        """With its features or dancers in the other's order, where they have the same names."""
        if places := _places_of(other.channel_names, self.channel_names):
            return replace(self, channels=self.channels[:, places], channel_names=other.channel_names)
        return self.with_order(other.dancer_names)

    def with_order(self, dancers: Sequence[str]) -> "Performance":
        """With its dancers in this order, if these are their names."""
        if places := _places_of(dancers, self.dancer_names):
            everyone = tuple(self.everyone[place] for place in places)
            return replace(self, everyone=everyone, flags=self.flags[[0, *(1 + place for place in places)]])
        return self

    @property
    def bodies(self) -> list[Dancer]:
        return [each for each in self.everyone if self.dancer in ("", each.name)]

    @property
    def usable(self) -> Array:
        """(frames,): may be suggested."""
        return self._own_flags[0, :]

    @property
    def lost(self) -> Array:
        """(frames,): in a stretch that was not captured."""
        return self._own_flags[1, :]

    def spans(self, rows: Array) -> Array:
        """For (spans, 2) starts and stops, the `places` of their first and last rows."""
        return self.places.take(rows - [0, 1], mode="clip")

    def usable_rows(self, span: Array) -> tuple[int, int] | None:
        """The start and stop to suggest for a match at these two samples, if any.

        A mark moves off a corrupted frame if it can, and a segment ends where the capture does.
        """
        first, last = self.rows.take(span, mode="clip").tolist()
        middle = (first + last) // 2
        usable = int(self._nearest_usable[middle])
        if abs(usable - middle) > SAME_MOMENT_S * self.clock.rate:
            return None
        if first == last:
            return usable, usable + 1
        lost = first + np.flatnonzero(self.lost[first : last + 1])
        start = lost[lost < usable].max(initial=first - 1) + 1
        stop = lost[lost > usable].min(initial=last + 1)
        return int(start), int(stop)

    @property
    def _own_flags(self) -> Array:
        return self.flags[["", *self.dancer_names].index(self.dancer), :]

    @cached_property
    def _nearest_usable(self) -> Array:
        return nearest_true(self.usable)


def _places_of(wanted: Sequence[str], names: Sequence[str]) -> list[int]:
    """Empty unless `names` are the `wanted` ones in another order."""
    is_reordered = list(names) != list(wanted) and sorted(names) == sorted(wanted)
    return [names.index(name) for name in wanted] if is_reordered else []
