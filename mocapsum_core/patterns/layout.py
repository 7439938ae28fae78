"""Which points or features a model was learned on, and finding them by name in another take."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from mocapsum_core.body.former_names import current_names
from mocapsum_core.body.names import listed
from mocapsum_core.errors import MocapError
from mocapsum_core.features.mirror import Mirror, mirror_of_points, side_by_side
from mocapsum_core.features.silhouettes import mirrored
from mocapsum_core.patterns.signals import MIRRORED_TRAVEL, TRAVEL, Part
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array, even_sample
from mocapsum_core.util.progress import blocks

MOST_MISSING = 0.25
MOST_MEMBERS = 600
TRAVEL_WEIGHTS = (1.2, 0.4, 0.4, 0.12)  # beside the coordinates of a body with the usual number of points
USUAL_POINTS = 27
MOTIONLESS = 0.01  # of the body's size, or of a silhouette's contrast
NAMES_SHOWN = 12
KIND_WORDS = {"points": "points", "features": "feature channels", "images": "silhouettes"}
POINT_WORDS = {True: "2D keypoints", False: "3D points"}

Kind = Literal["points", "features", "images"]
Roster = tuple[tuple[str, tuple[str, ...]], ...]
"""Each dancer's name and members."""


@dataclass(frozen=True, eq=False)
class ChannelLayout:
    """The channels of a model: each dancer's members, then that dancer's travel."""

    kind: Kind
    roster: Roster
    mean: Array
    """(channels,)"""
    covariance: Array
    """(channels, channels), from which missing members are estimated."""
    in_2d: bool = False
    """The points are 2D keypoints, whose poses cannot be compared with those in 3D."""

    @property
    def channel_count(self) -> int:
        width, travel = (3, TRAVEL) if self.kind == "points" else (1, 0)
        return sum(width * len(members) + travel for _, members in self.roster)

    @property
    def spreads(self) -> Array:
        """(channels,) standard deviations."""
        return np.asarray(np.sqrt(np.diagonal(self.covariance)))

    @property
    def weights(self) -> Array:
        """(channels,) factors that put the channels in balance."""
        spreads = self.spreads
        if self.kind == "features":
            # The units are unknown and may be mixed: halfway between trusting them and levelling them.
            weights = 1 / np.sqrt(spreads + 0.05 * spreads.mean() + 1e-30)
            return np.asarray(weights / (np.linalg.norm(weights * spreads) or weights.max()))
        if self.kind == "images":
            return np.ones(len(spreads))
        weights = []
        for _, members in self.roster:
            weights += [np.sqrt(USUAL_POINTS / len(members))] * (3 * len(members))
            weights += TRAVEL_WEIGHTS
        return np.array(weights)

    @property
    def point_channels(self) -> list[slice]:
        """Each dancer's coordinates, without their travel. Empty for features and images."""
        if self.kind != "points":
            return []
        edges = np.cumsum([0, *(3 * len(members) + TRAVEL for _, members in self.roster)]).tolist()
        return [slice(start, stop - TRAVEL) for start, stop in pairwise(edges)]

    @property
    def is_motionless(self) -> bool:
        spreads = self.spreads
        if self.kind == "features":  # of unknown scale, so only rounding can be told from motion
            return bool((spreads <= 1e-6 * np.abs(self.mean)).all())
        return bool(spreads.max() < MOTIONLESS)

    def views(self, values: Array) -> list[Array]:
        """(samples, channels), and for silhouettes their mirror image too: the camera's side is arbitrary."""
        return [values, mirrored(values)] if self.kind == "images" else [values]

    @property
    def mirror(self) -> Mirror | None:
        """Gives the channels to the other side. None where left and right cannot be told apart."""
        if self.kind == "features":
            return None
        if self.kind == "images":
            cells = np.arange(self.channel_count)
            return Mirror(mirrored(cells), np.ones(len(cells), np.int8))
        mirrors = []
        for _, members in self.roster:
            of_points = mirror_of_points(members)
            if of_points is None:
                return None
            mirrors += [of_points, Mirror(np.arange(TRAVEL), np.array(MIRRORED_TRAVEL, np.int8))]
        return side_by_side(mirrors)

    def dancers_in(self, take: Recording, parts: Sequence[Part]) -> list[str]:
        """The take's own name for each dancer of the roster."""
        return [part.name for part, _ in _paired(self.roster, take, parts)]

    def arranged(
        self, take: Recording, parts: Sequence[Part], most_missing: float = MOST_MISSING
    ) -> tuple[Array, list[str]]:
        """The take's (samples, channels) in this layout, and what the user should know of the match.

        Up to the share `most_missing` of a dancer's members may be missing, and are estimated.
        """
        _check_kind(take, self.kind, self.in_2d)
        pairs = _paired(self.roster, take, parts, most_missing)
        notes = []
        if len(parts) > len(pairs):
            used = ", ".join(part.name for part, _ in pairs)
            notes.append(f"{take.name} has more dancers than the model; only {used} counted.")
        if missing := _missing(self.roster, pairs):
            notes.append(f"{take.name} lacks {listed(missing, NAMES_SHOWN)}, which had to be estimated.")
        completed = []
        first = 0
        for part, places in pairs:
            channels = slice(first, first + len(places) * part.values.shape[2] + part.travel.shape[1])
            completed.append(
                _completed(part, places, self.mean[channels], self.covariance[channels, channels])
            )
            first = channels.stop
        return np.hstack(completed), notes


def common_layout(
    takes: Sequence[Recording], parts: Sequence[Sequence[Part]]
) -> tuple[ChannelLayout, list[Array]]:
    """The members of the first take that all the others have too, and each take's (samples, channels)."""
    kind, in_2d = takes[0].kind, takes[0].is_flat
    roster = tuple((part.name, part.members) for part in parts[0])
    count = sum(len(members) for _, members in roster)
    if count > MOST_MEMBERS:
        raise MocapError(f"{takes[0].name} has {count} {kind}, and the limit for patterns is {MOST_MEMBERS}.")
    for take in takes:
        _check_kind(take, kind, in_2d)
    paired = [_paired(roster, take, own) for take, own in zip(takes, parts, strict=True)]
    shared = [np.all([pairs[dancer][1] >= 0 for pairs in paired], 0) for dancer in range(len(roster))]
    if not all(kept.any() for kept in shared):
        raise MocapError("These takes have no points or features in common.")
    values = [
        _all_picked([(part, places[kept]) for (part, places), kept in zip(pairs, shared, strict=True)])
        for pairs in paired
    ]
    roster = tuple(
        (name, tuple(np.array(members)[kept].tolist()))
        for (name, members), kept in zip(roster, shared, strict=True)
    )
    sample = np.concatenate([each[even_sample(len(each), 6000)] for each in values], dtype=float)
    covariance = np.atleast_2d(np.cov(sample.T, bias=True))
    return ChannelLayout(kind, roster, sample.mean(0), covariance, in_2d), values


def check_alike(first: Recording, its_parts: Sequence[Part], take: Recording, parts: Sequence[Part]) -> None:
    """Raise what `common_layout` would if `take` came after `first`."""
    _check_kind(take, first.kind, first.is_flat)
    _paired(tuple((part.name, part.members) for part in its_parts), take, parts)


def _keys(members: Sequence[str]) -> list[tuple[str, int]]:
    """Names in any case; one that repeats is told apart by its turn."""
    seen: Counter[str] = Counter()
    keys = []
    for name in map(str.casefold, members):
        keys.append((name, seen[name]))
        seen[name] += 1
    return keys


def _places(members: Sequence[str], part: Part) -> Array:
    members = current_names(members, part.members)
    found = {key: place for place, key in enumerate(_keys(part.members))}
    return np.array([found.get(key, -1) for key in _keys(members)])


def _check_kind(take: Recording, kind: str, in_2d: bool) -> None:
    if take.kind != kind:
        needed, held = KIND_WORDS[kind], KIND_WORDS[take.kind]
    elif take.is_flat != in_2d:
        needed, held = POINT_WORDS[in_2d], POINT_WORDS[take.is_flat]
    else:
        return
    raise MocapError(f"The model is of {needed}, but {take.name} holds {held}.")


def _paired(
    roster: Roster, take: Recording, parts: Sequence[Part], most_missing: float = MOST_MISSING
) -> list[tuple[Part, Array]]:
    """For each dancer of the roster, the take's dancer and each member's place in it, or -1."""
    if len(parts) < len(roster):
        names = listed([name for name, _ in roster], NAMES_SHOWN)
        raise MocapError(
            f"The model needs {len(roster)} dancers ({names}), but {take.name} has {len(parts)}."
        )
    named = {part.name: part for part in parts}
    spare = [part for part in parts if part.name not in dict(roster)]
    pairs = []
    for name, members in roster:
        part = named.get(name)
        if part is None:
            in_common = [(_places(members, other) >= 0).sum() for other in spare]
            part = spare.pop(int(np.argmax(in_common)))
        pairs.append((part, _places(members, part)))
    if any((places < 0).mean() > most_missing for _, places in pairs):
        missing = _missing(roster, pairs)
        total = sum(len(members) for _, members in roster)
        names = listed(missing, NAMES_SHOWN)
        raise MocapError(f"{take.name} lacks {len(missing)} of the model's {total} {take.kind}: {names}.")
    return pairs


def _missing(roster: Roster, pairs: Sequence[tuple[Part, Array]]) -> list[str]:
    return [
        f"{name}:{members[place]}" if len(roster) > 1 else members[place]
        for (name, members), (_, places) in zip(roster, pairs, strict=True)
        for place in np.flatnonzero(places < 0)
    ]


def _picked(part: Part, places: Array) -> Array:
    """(samples, channels) of these members, and the travel. Points are centred on their own mean."""
    values = part.values.take(places, 1)
    travel = part.travel.copy()
    if travel.size:
        centre = np.full(len(places), 1 / len(places), values.dtype) @ values
        values -= centre[:, None]
        travel[:, 0] += centre[:, 2]
    return np.hstack([values.reshape(len(values), -1), travel])


def _all_picked(pairs: Sequence[tuple[Part, Array]]) -> Array:
    """Each part's `_picked` side by side. It goes block by block, to spare two copies of a long take."""

    def picked(rows: slice) -> Array:
        return np.hstack([_picked(part.at(rows), places) for part, places in pairs])

    first = picked(slice(1))
    values = np.empty((len(pairs[0][0].values), first.shape[1]), first.dtype)
    for rows in blocks(len(values), size=1024):
        values[rows] = picked(rows)
    return values


def _completed(part: Part, places: Array, mean: Array, covariance: Array) -> Array:
    """Conditional-mean imputation: the most likely whole, given the members that are there."""
    there = places >= 0
    seen = _picked(part, places[there])
    if there.all():
        return seen
    # What picking does to the model's own channels is linear; find its matrix by picking from the identity.
    basis = np.eye(len(mean))
    cut = len(mean) - part.travel.shape[1]
    whole = Part("", (), basis[:, :cut].reshape(len(basis), len(places), -1), basis[:, cut:])
    picking = _picked(whole, np.flatnonzero(there))
    joint = picking.T @ covariance
    ridge = np.diag(0.05 * np.diagonal(joint @ picking) + 1e-12)
    residual = seen - mean @ picking
    estimate = mean + residual @ np.linalg.solve(joint @ picking + ridge, joint)
    # The ridge guards the missing members only: what was measured stays as it is.
    return np.asarray(estimate + (seen - estimate @ picking) @ np.linalg.pinv(picking), np.float32)
