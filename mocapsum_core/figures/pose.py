"""One pose as 2D strokes, for the exported storyboard and the window's thumbnails alike.

artist = PoseArtist(take, View(), background="#202329")
for stroke in artist.strokes(index):
    ...  # a line with round caps, or a disc where both ends are one point
"""

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mocapsum_core.body.heading import body_size, facing, upright_matrix
from mocapsum_core.body.model import Subject
from mocapsum_core.errors import MocapError
from mocapsum_core.figures.captured import mostly_altered, uncaptured
from mocapsum_core.figures.colours import is_light, mixed
from mocapsum_core.figures.mannequin import Mannequin
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array

if TYPE_CHECKING:
    from mocapsum_core.cleaning.pipeline import Cleaned

SAMPLED_FRAMES = 120
ELEVATION = math.radians(12)
MARGIN = 0.07
FLOOR_SECONDS = 0.7
"""Longer than a dancer stays in the air."""
OUTLINE = 0.011
"""What an outline adds to a width, as a share of the dancer's size."""


@dataclass(frozen=True)
class View:
    dancer: str = ""
    """Empty for all dancers."""
    follow: bool = True
    """The camera turns with the dancer, or with a couple so that neither hides the other."""
    behind: bool = False
    turn: float = 20.0
    """Degrees to one side, so that a step forward shows too."""


class Stroke(NamedTuple):
    """In a box `aspect` wide and 1 high, with y down. The width is in the same unit."""

    x1: float
    y1: float
    x2: float
    y2: float
    width: float
    colour: str


class PoseArtist:
    """Draws any frame of a take of points, all at one scale and above the floor, so that jumps show.

    With `cleaned`, its positions stand in for the take's own, and what was filled or mended is drawn hollow.
    A dancer who was not captured in a frame is left out of it.
    `background` is the #rrggbb that the strokes will lie on.
    """

    def __init__(
        self,
        take: Recording,
        view: View | None = None,
        *,
        cleaned: "Cleaned | None" = None,
        background: str = "#ffffff",
    ) -> None:
        self._take, self._view = take, view or View()
        self._positions = cleaned.positions if cleaned else take.positions
        self._altered = cleaned.altered if cleaned else None
        # Cleaning parks a point that is never seen on another, or at the origin.
        self._never_seen = np.full(take.positions.shape[1], cleaned is not None)
        for seen in cleaned.dancers.values() if cleaned else ():
            self._never_seen[seen] = False
        self.dancers = _chosen_dancers(take, self._view.dancer)
        points = np.array([point for dancer in self.dancers for point in dancer.points], int)
        self._points = points[~self._never_seen[points]]
        self.aspect = min(0.5 + 0.28 * len(self.dancers), 1.6)
        """The width of a box that suits these dancers, over its height."""
        self._rotation = upright_matrix(take.up_axis).T.astype(float)
        self._size, self._reach, self._fixed_heading = 1.0, 1.0, 0.0
        rows = np.linspace(0, len(take) - 1, min(len(take), SAMPLED_FRAMES)).astype(int)
        sample = self._positions[rows] @ self._rotation
        sample[:, self._never_seen] = np.nan
        if len(self._points):
            self._measure(sample)
        self._assemble(background)

    def _measure(self, sample: Array) -> None:
        heights = sample[:, self._points, 2]
        spans = np.fmax.reduce(heights, axis=1) - np.fmin.reduce(heights, axis=1)
        if np.isfinite(spans).any():
            self._size = body_size(sample, self.dancers[0])
            self._reach = 1.27 * max(float(np.nanquantile(spans, 0.9)), 0.9 * self._size)
            headings = facing(sample, self._take.body, self.dancers[0])
            self._fixed_heading = float(np.angle(np.exp(1j * headings).sum()))

    def _assemble(self, background: str) -> None:
        body = self._take.body
        pieces = [piece for dancer in self.dancers for piece in Mannequin(body, dancer).pieces()]
        capsules = [capsule for piece in pieces for capsule in piece.capsules]
        self._members = np.zeros((2 * len(capsules), self._positions.shape[1]))
        for number, capsule in enumerate(capsules):
            np.add.at(self._members[2 * number], list(capsule.first), 1)
            np.add.at(self._members[2 * number + 1], list(capsule.second), 1)
        self._piece_of = np.repeat(np.arange(len(pieces)), [len(piece.capsules) for piece in pieces])
        self._forward = np.array([piece.forward for piece in pieces]) * self._size
        self._widths = np.array([capsule.width for capsule in capsules]) * self._size
        fills = [piece.colour for piece in pieces for _ in piece.capsules]
        self._colours = np.array([[mixed(fill, "#101820", 0.55) for fill in fills], fills], object)
        """(2, capsules): of the outlines, and of the fills."""
        hollow_outlines = [mixed(fill, "#808080", 0.5) for fill in fills]
        self._hollow_colours = np.array([hollow_outlines, [background] * len(fills)], object)
        self._shadow = mixed(background, "#000000", 0.08 if is_light(background) else 0.3)
        # Finding the hips among the fingers' bones would be most of a pose's cost.
        kept = [bone for bone in body.bones if not body.parts or body.parts[bone[1]] != "detail"]
        self._frame = replace(body, bones=tuple(kept))

    def _facing(self, pose: Array, dancer: Subject) -> float:
        if "left" not in self._frame.sides:
            return self._fixed_heading
        # `facing` gives 0 where the trunk is missing.
        return float(facing(pose[None], self._frame, dancer)[0]) or self._fixed_heading

    def _heading(self, pose: Array) -> float:
        """The direction from the dancers to a camera straight in front of them, in radians about +Z."""
        if not self._view.follow:
            return self._fixed_heading
        outer = self.dancers[0], self.dancers[-1]
        if len(self.dancers) == 1:
            return self._facing(pose, outer[0])
        first, last = (_centre(pose[list(each.points)]) for each in outer)
        if first is None or last is None:
            return self._facing(pose, outer[last is not None])
        across = math.atan2(last[1] - first[1], last[0] - first[0]) - math.pi / 2
        # Partners keep their sides of the picture, unless that shows the backs of both.
        return across + math.pi * all(math.cos(self._facing(pose, each) - across) < -0.4 for each in outer)

    def _floor(self, index: int) -> float:
        """The lowest that the dancers come around `index`: a camera's floor is seldom level."""
        reach = round(FLOOR_SECONDS * self._take.rate)
        step = max(reach // 3, 1)
        around = self._positions[max(index - reach, 0) : index + reach + 1 : step, self._points]
        return float(np.fmin.reduce(around @ self._rotation[:, 2], axis=None))

    def absent(self, index: int) -> list[Subject]:
        """The dancers who are left out of row `index`."""
        return uncaptured(self._take, index, self.dancers)

    def _pose(self, index: int) -> Array:
        """(points, 3), upright, and NaN where there is nothing to draw."""
        pose: Array = self._positions[index] @ self._rotation
        pose[self._never_seen] = np.nan
        for dancer in self.absent(index):
            pose[list(dancer.points)] = np.nan
        return pose

    def _hollow(self, index: int, drawn: Array, seen: Array) -> Array:
        """For each of the `drawn` capsules: whether at least half of its piece rests on altered points."""
        if self._altered is None or not (self._altered[index] & seen).any():
            return np.zeros(len(drawn), bool)
        ends = mostly_altered(self._members * seen, self._altered[index])
        return self._mean_of_piece(drawn, (ends[0::2] | ends[1::2])[drawn]) >= 0.5

    def _mean_of_piece(self, drawn: Array, values: Array) -> Array:
        """For each of the `drawn` capsules, the mean of `values` over the piece that it belongs to."""
        pieces = self._piece_of[drawn]
        return np.asarray(np.bincount(pieces, values)[pieces] / np.bincount(pieces)[pieces])

    def strokes(self, index: int, aspect: float | None = None) -> list[Stroke]:
        """The pose at row `index`, back to front; none outside the take. Missing points are left out."""
        if not self._take.clock.holds(index):
            return []
        pose = self._pose(index)
        seen = np.asarray(np.isfinite(pose).all(axis=1))
        counts = self._members @ seen
        drawn = np.flatnonzero(counts.reshape(-1, 2).all(axis=1))
        if not len(drawn):
            return []
        ends = self._members @ np.where(seen[:, None], pose, 0) / np.maximum(counts, 1)[:, None]
        ends = ends.reshape(-1, 2, 3)[drawn]
        heading = self._heading(pose) + math.radians(self._view.turn) + math.pi * self._view.behind
        cos, sin = math.cos(heading), math.sin(heading)
        right, near = ends[..., 1] * cos - ends[..., 0] * sin, ends[..., 0] * cos + ends[..., 1] * sin
        height = ends[..., 2] - np.fmin(self._floor(index), ends[..., 2].min())
        ground = (near.mean() - near) * math.sin(ELEVATION)
        up = ground + height * math.cos(ELEVATION)
        # A pose that would not fit is drawn smaller.
        aspect, left, wide = aspect or self.aspect, right.min(), np.ptp(right)
        low = min(ground.min(), -0.04 * self._reach)
        scale = 1 / max(self._reach, (up.max() - low) / (1 - 2 * MARGIN), wide / (aspect - 2 * MARGIN))
        x = aspect / 2 + (right - left - wide / 2) * scale
        y, shadow_y = (1 - MARGIN - (values - low) * scale for values in (up, ground))
        lines = np.column_stack([x[:, 0], y[:, 0], x[:, 1], y[:, 1], self._widths[drawn] * scale])
        shadows = np.column_stack([x[:, 0], shadow_y[:, 0], x[:, 1], shadow_y[:, 1], 0.55 * lines[:, 4]])
        outlines = lines + np.array([0, 0, 0, 0, OUTLINE * self._size * scale])
        order = self._painting_order(drawn, near.mean(axis=1))
        hollow = self._hollow(index, drawn, seen)
        paints = np.where(hollow, self._hollow_colours[:, drawn], self._colours[:, drawn])
        shadows = shadows[~hollow]
        colours = [self._shadow] * len(shadows) + paints.ravel()[order].tolist()
        columns = np.concatenate([shadows, np.concatenate([outlines, lines])[order]]).T.tolist()
        return list(map(Stroke._make, zip(*columns, colours, strict=True)))

    def _painting_order(self, drawn: Array, nearness: Array) -> Array:
        """Through all outlines and then all fills: the far pieces first, each with its outline below."""
        pieces = self._piece_of[drawn]
        depth = self._mean_of_piece(drawn, nearness) + self._forward[pieces]
        return np.lexsort((np.tile(pieces, 2), np.tile(depth, 2)))


def _centre(points: Array) -> Array | None:
    seen = points[np.isfinite(points[:, 0])]
    return seen.mean(axis=0) if len(seen) else None


def _chosen_dancers(take: Recording, name: str) -> list[Subject]:
    dancers = list(take.body.dancers)
    if not name:
        return dancers or [Subject("", tuple(range(take.positions.shape[1])))]
    if chosen := [dancer for dancer in dancers if dancer.name == name]:
        return chosen
    names = ", ".join(repr(dancer.name) for dancer in dancers) or "none"
    raise MocapError(f"There is no dancer {name!r}; this take's dancers are: {names}.")
