"""One pose as 2D strokes, for the exported storyboard and the window's thumbnails alike.

artist = PoseArtist(take, View(), background="#202329")
for stroke in artist.strokes(index):
    ...  # a line with round caps, or a disc where both ends are one point
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mocapsum_core.body.heading import body_size, facing, upright_matrix
from mocapsum_core.body.model import Subject
from mocapsum_core.errors import MocapError
from mocapsum_core.figures.mannequin import capsules_of, mixed
from mocapsum_core.recording import Array, Recording

SAMPLED_FRAMES = 120
ELEVATION = math.radians(12)
MARGIN = 0.06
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
    """Draws any frame of a take of points, all at one scale and on one floor, so that jumps show.

    `positions` (frames, points, 3) stands in for the take's own, such as after cleaning.
    `background` is the #rrggbb that the strokes will lie on.
    """

    def __init__(
        self,
        take: Recording,
        view: View | None = None,
        *,
        positions: Array | None = None,
        background: str = "#ffffff",
    ) -> None:
        self._take, self._view = take, view or View()
        self._positions = take.positions if positions is None else positions
        self._dancers = _chosen_dancers(take, self._view.dancer)
        self._rotation = upright_matrix(take.up_axis).T.astype(float)
        rows = np.linspace(0, len(take) - 1, min(len(take), SAMPLED_FRAMES)).astype(int)
        sample = self._positions[rows] @ self._rotation
        self._measure(sample)
        self._assemble(background)

    def _measure(self, sample: Array) -> None:
        points = [point for dancer in self._dancers for point in dancer.points]
        heights = sample[:, points, 2]
        heights = heights[np.isfinite(heights).any(axis=1)]
        self._floor, self._size, self._height, self._fixed_heading = 0.0, 1.0, 1.0, 0.0
        if len(heights):
            self._size = body_size(sample, self._dancers[0])
            self._floor = float(np.quantile(np.nanmin(heights, axis=1), 0.2))
            top = float(np.quantile(np.nanmax(heights, axis=1), 0.9))
            self._height = max(top - self._floor, self._size) * 1.2
            headings = np.exp(1j * facing(sample, self._take.body, self._dancers[0]))
            self._fixed_heading = float(np.angle(headings.sum()))
        self.aspect = min(0.5 + 0.28 * len(self._dancers), 1.6)
        """The width of a box that suits these dancers, over its height."""

    def _assemble(self, background: str) -> None:
        body = self._take.body
        capsules = [
            capsule
            for dancer in self._dancers
            for capsule in capsules_of(
                body, dancer.points, body.dancers.index(dancer) if body.dancers else None
            )
        ]
        self._members = np.zeros((2 * len(capsules), self._positions.shape[1]))
        for number, capsule in enumerate(capsules):
            self._members[2 * number, list(capsule.first)] = 1
            self._members[2 * number + 1, list(capsule.second)] = 1
        self._widths = np.array([capsule.width for capsule in capsules]) * self._size
        self._colours = [(mixed(each.colour, "#101820", 0.55), each.colour) for each in capsules]
        light = sum(bytes.fromhex(background[1:])) > 384
        self._shadow = mixed(background, "#000000", 0.09 if light else 0.3)

    def _heading(self, pose: Array) -> float:
        """The direction from the dancers to a camera in front of them, in radians about +Z."""
        turn = math.radians(self._view.turn)
        if not self._view.follow:
            return self._fixed_heading + turn
        heading = self._fixed_heading
        if "left" in self._take.body.sides:
            # `facing` gives 0 where the trunk is missing.
            heading = float(facing(pose[None], self._take.body, self._dancers[0])[0]) or heading
        if len(self._dancers) < 2:
            return heading + turn
        first, last = (_centre(pose[list(dancer.points)]) for dancer in (self._dancers[0], self._dancers[-1]))
        if first is None or last is None:
            return heading + turn
        across = math.atan2(last[1] - first[1], last[0] - first[0]) - math.pi / 2
        # Partners who face each other keep their sides of the picture, unless that shows their backs.
        return across + turn + (math.pi if math.cos(heading - across) < -0.6 else 0)

    def strokes(self, index: int, aspect: float | None = None) -> list[Stroke]:
        """The pose at row `index`, back to front; none outside the take. Missing points are left out."""
        if not self._take.clock.holds(index):
            return []
        aspect = aspect or self.aspect
        pose = self._positions[index] @ self._rotation
        seen = np.isfinite(pose).all(axis=1)
        counts = self._members @ seen
        drawn = np.flatnonzero(counts.reshape(-1, 2).all(axis=1))
        if not len(drawn):
            return []
        ends = self._members @ np.where(seen[:, None], pose, 0) / np.maximum(counts, 1)[:, None]
        ends = ends.reshape(-1, 2, 3)[drawn]
        heading = self._heading(pose) + math.pi * self._view.behind
        cos, sin = math.cos(heading), math.sin(heading)
        right, near = ends[..., 1] * cos - ends[..., 0] * sin, ends[..., 0] * cos + ends[..., 1] * sin
        height = ends[..., 2] - min(self._floor, ends[..., 2].min())
        ground = (near.mean() - near) * math.sin(ELEVATION)
        up = ground + height * math.cos(ELEVATION)
        # A pose that would not fit is drawn smaller.
        left, wide = right.min(), np.ptp(right)
        low = min(ground.min(), -0.05 * self._height)
        scale = min((1 - 2 * MARGIN) / max(up.max() - low, 1e-6), (aspect - 2 * MARGIN) / max(wide, 1e-6))
        scale = min(scale, 1 / self._height)
        x = aspect / 2 + (right - left - wide / 2) * scale
        y, shadow_y = (1 - MARGIN - (values - low) * scale for values in (up, ground))
        widths, outline = self._widths[drawn] * scale, OUTLINE * self._size * float(scale)
        shadows = np.column_stack([x[:, 0], shadow_y[:, 0], x[:, 1], shadow_y[:, 1], 0.6 * widths])
        strokes = [Stroke(*line, self._shadow) for line in shadows.tolist()]
        order = np.argsort(near.mean(axis=1) + self._widths[drawn] / 2, kind="stable")
        lines = np.column_stack([x[:, 0], y[:, 0], x[:, 1], y[:, 1], widths])[order].tolist()
        for number, (x1, y1, x2, y2, width) in zip(drawn[order].tolist(), lines, strict=True):
            edge, fill = self._colours[number]
            strokes += Stroke(x1, y1, x2, y2, width + outline, edge), Stroke(x1, y1, x2, y2, width, fill)
        return strokes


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
