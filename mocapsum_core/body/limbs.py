"""Where a dancer's limbs begin and how far their points reach, told without the points' names.

Lengths are in metres, on a person `REFERENCE_HEIGHT` tall.
"""

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from mocapsum_core.body.geometry import centres
from mocapsum_core.body.model import Body, Part, Side, Subject
from mocapsum_core.util.arrays import Array, nan_median, nan_quantiles

REFERENCE_HEIGHT = 1.7
SIDES: tuple[Side, Side] = ("left", "right")
LEAST_SPAN = {"arms": 0.2, "legs": 0.08}
"""Between the shoulders, and between the hips."""
SHORTEST_LIMB_BONE = 0.15
"""A shorter one is a collar bone or a hip's socket."""

Anchor = tuple[int, ...]
"""Stands for the mean of these points."""


class Limbs:
    """Measures one dancer. `sample` is (poses, all points, 3), scaled to the reference height."""

    def __init__(self, body: Body, dancer: Subject, sample: Array) -> None:
        count = sample.shape[1]
        self._sample = sample
        self._is_flat = body.is_flat
        self._parts = body.parts or ("unknown",) * count
        self._sides = body.sides or ("centre",) * count
        seen = np.asarray(np.isfinite(sample).any(axis=(0, 2)))
        self._points = [point for point in dancer.points if seen[point]]
        self._joined: dict[int, set[int]] = {point: set() for point in self._points}
        self._bones = [(a, b) for a, b in body.bones if a in self._joined and b in self._joined]
        for a, b in self._bones:
            self._joined[a].add(b)
            self._joined[b].add(a)

    def _of(self, part: Part, side: Side | None = None) -> list[int]:
        of_part = (point for point in self._points if self._parts[point] == part)
        return [point for point in of_part if side in (None, self._sides[point])]

    def _neighbours(self, points: Collection[int]) -> set[int]:
        return {other for point in points for other in self._joined[point]}.difference(points)

    def _track(self, anchor: Sequence[int]) -> Array:
        """(poses, 3)"""
        return self._sample[:, anchor[0]] if len(anchor) == 1 else centres(self._sample[:, list(anchor)])

    def _distance(self, one: Sequence[int], other: Sequence[int]) -> float:
        """The median over the poses."""
        lengths = np.linalg.norm(self._track(one) - self._track(other), axis=1)
        return float(nan_median(lengths))

    def _reach(self, points: Iterable[int], origin: Sequence[int]) -> dict[int, float]:
        """How far from `origin` each point lies when its limb is stretched."""
        points = sorted(points)
        lengths = np.linalg.norm(self._sample[:, points] - self._track(origin)[:, None], axis=2)
        stretched = np.nan_to_num(nan_quantiles(lengths, [0.9])[0])
        return dict(zip(points, stretched.tolist(), strict=True))

    def _nearest(self, points: set[int], origin: Sequence[int]) -> int:
        if len(points) == 1:
            return min(points)
        reach = self._reach(points, origin)
        return min(reach, key=reach.__getitem__)

    def _limb_roots(self, part: Part) -> Anchor:
        """The left and right hip or shoulder: from the trunk outwards, the first pair that is well apart."""
        trunk = self._of("torso") or self._points
        roots: Anchor = ()
        for on_left, on_right in zip(*(self._root_candidates(part, side) for side in SIDES), strict=True):
            if not (on_left and on_right):
                continue
            left = self._nearest(on_left, trunk)
            right = self._nearest(on_right, trunk)
            before_limb = not roots or self._distance(roots[:1], [left]) < SHORTEST_LIMB_BONE
            if before_limb and self._distance([left], [right]) > LEAST_SPAN[part]:
                roots = (left, right)
        return roots

    def _root_candidates(self, part: Part, side: Side) -> list[set[int]]:
        """The points that a limb hangs from, its own first points, and those after them."""
        limb = set(self._of(part, side))
        # Where bones were guessed, a hand that rests on a thigh may seem to be joined to it.
        unrelated = ("detail", "arms" if part == "legs" else "legs")
        attachments = {point for point in self._neighbours(limb) if self._parts[point] not in unrelated}
        on_this_side = {point for point in attachments if self._sides[point] == side}
        first = self._neighbours(attachments) & limb
        return [on_this_side, first, self._neighbours(first) & limb]
