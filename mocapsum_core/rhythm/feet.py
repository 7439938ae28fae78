"""Which points of a take are a dancer's feet."""

from dataclasses import dataclass
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np

from mocapsum_core.body.heading import upright
from mocapsum_core.body.names import parse_names
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array, even_sample, nan_median

FootSide = Literal["left", "right"]
FOOT_SIDES: tuple[FootSide, FootSide] = ("left", "right")

_HEEL_TO_TOES = ("heel", "ankle", "foot", "toe", "tip")


@dataclass(frozen=True)
class Foot:
    """The take's columns that lie on one foot."""

    points: tuple[int, ...]
    """From the heel to the toes, as far as their names tell."""

    @property
    def back(self) -> int:
        return self.points[0]

    @property
    def front(self) -> int:
        """The same as `back` where the foot is a single point."""
        return self.points[-1]


_FEET: WeakKeyDictionary[Recording, dict[str, dict[FootSide, Foot]]] = WeakKeyDictionary()
"""Views ask with every picture."""


def feet_of(take: Recording, dancer: str) -> dict[FootSide, Foot]:
    """Those of the dancer's feet that were captured."""
    known = _FEET.setdefault(take, {})
    if dancer not in known:
        known[dancer] = _find_feet(take, dancer)
    return known[dancer]


def _find_feet(take: Recording, dancer: str) -> dict[FootSide, Foot]:
    subject = next((each for each in take.body.dancers if each.name == dancer), None)
    if subject is None or not take.body.sides or not take.body.parts or not take.point_names:
        return {}
    parsed = parse_names([take.point_names[point] for point in subject.points])
    sample = take.positions[even_sample(len(take), 500)][:, subject.points]
    heights = dict(zip(subject.points, nan_median(upright(sample, take.up_axis)[..., 2]), strict=True))
    landmarks = {
        point: name.landmark.name if name.landmark else ""
        for point, name in zip(subject.points, parsed, strict=True)
        if np.isfinite(heights[point])
    }
    feet = {side: _foot_points(take, side, landmarks, heights) for side in FOOT_SIDES}
    return {side: Foot(points) for side, points in feet.items() if points}


def has_feet(take: Recording) -> bool:
    return any(feet_of(take, dancer.name) for dancer in take.body.dancers)


def _foot_points(
    take: Recording, side: FootSide, landmarks: dict[int, str], heights: dict[int, float]
) -> tuple[int, ...]:
    body = take.body
    leg = [point for point in landmarks if body.sides[point] == side and body.parts[point] == "legs"]
    points = [point for point in leg if landmarks[point] in _HEEL_TO_TOES]
    if not points:
        # A layout made by hand knows a leg, whatever its points are called.
        unnamed = [point for point in leg if not landmarks[point]]
        return (min(unnamed, key=heights.__getitem__),) if unnamed else ()
    # A skeleton's toes may be no more than the end site of its foot.
    points += [end for joint, end in body.bones if joint in points and landmarks.get(end) == "tip"]
    return tuple(sorted(points, key=lambda point: _HEEL_TO_TOES.index(landmarks[point])))


def foot_positions(take: Recording, positions: Array, foot: Foot, rows: slice | Array) -> Array:
    """(rows, the foot's points, 3) of the take's cleaned `positions`, with Z up."""
    return upright(positions[rows].take(foot.points, axis=1), take.up_axis)
