"""One pose as 2D strokes, for the exported storyboard and the window's thumbnails alike.

artist = PoseArtist(take, View(), background="#202329")
for stroke in artist.strokes(index):
    ...  # a line with round caps, or a disc where both ends are one point
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mocapsum_core.body.geometry import extents
from mocapsum_core.body.heading import TOWARDS_CAMERA, body_size, facing, upright_matrix
from mocapsum_core.body.model import Subject
from mocapsum_core.cleaning.pipeline import Cleaned
from mocapsum_core.errors import MocapError
from mocapsum_core.figures.colours import WEIGHT_COLOUR
from mocapsum_core.figures.mannequin import Mannequins, is_uncaptured, sample_rows, uncaptured
from mocapsum_core.figures.strokes import FlatDrawing, Projection, Stroke
from mocapsum_core.figures.viewpoint import USUAL_TURN, steady_heading
from mocapsum_core.recording import Recording
from mocapsum_core.rhythm.contacts import Support
from mocapsum_core.rhythm.feet import feet_of
from mocapsum_core.util.arrays import Array

SAMPLED_FRAMES = 120
ELEVATION = math.radians(12)
MARGIN = 0.07
FLOOR_SECONDS = 0.7
"""Longer than a dancer stays in the air."""
OVERHEAD_REACH = 0.7
"""Dancers take less room from above, and are drawn that much closer."""
NARROWEST_SHOT, WIDEST_SHOT = 0.7, 2.0
PAD_LENGTH, PAD_WIDTH = 0.07, 0.085
"""Of the patch under a foot that carries weight, as shares of the dancer's size."""


@dataclass(frozen=True)
class View:
    dancer: str = ""
    """Empty for all dancers."""
    follow: bool = True
    """The camera turns with a single dancer. Several are always seen from one place in the room."""
    behind: bool = False
    turn: float = USUAL_TURN
    """Degrees to one side."""
    mirrored: bool = False
    elevation: float = ELEVATION
    """Radians above the level."""
    colour: str = ""
    """For every dancer, in place of their own."""


class Shot(NamedTuple):
    """A camera that stands still for several poses, and a box that holds each of them at one scale."""

    aspect: float
    heading: float = 0.0
    """From the dancers to the camera, before the view's own turn, in radians about +Z."""
    reach: float = 1.0
    """The metres that the box is high."""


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
        cleaned: Cleaned | None = None,
        background: str = "#ffffff",
    ) -> None:
        self._take = take
        self._view = view or View()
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
        elevation = ELEVATION if take.is_flat else self._view.elevation
        self._tilt = np.array([0, -math.sin(elevation), math.cos(elevation)])
        """The picture's upward direction, along the camera's level axes."""
        self._overhead = elevation > math.pi / 4
        self._size = self._reach = 1.0
        self._fixed_heading = 0.0
        # Finding the hips among the fingers' bones would be most of a pose's cost.
        body = take.body
        main_bones = [bone for bone in body.bones if not body.parts or body.parts[bone[1]] != "detail"]
        self._body = replace(body, bones=tuple(main_bones))
        rows = sample_rows(self._positions, self._points, SAMPLED_FRAMES)
        sample = self._positions[rows] @ self._rotation
        sample[:, self._never_seen] = np.nan
        if len(self._points):
            self._measure(sample)
        self._mannequins = Mannequins(body, self.dancers, sample, details=False, colour=self._view.colour)
        self._drawing = FlatDrawing(self._mannequins, self._size, background, self._overhead)

    def _measure(self, sample: Array) -> None:
        spans = extents(sample[:, self._points, 2])
        if np.isfinite(spans).any():
            self._size = body_size(sample, self.dancers[0])
            self._reach = 1.27 * max(float(np.nanquantile(spans, 0.9)), 0.9 * self._size)
            self._fixed_heading = steady_heading(sample, self._body, self.dancers)

    def _heading(self, pose: Array) -> float:
        """The direction from the dancers to the camera for a pose on its own, in radians about +Z."""
        # A camera that went round with a couple would hide their changes of places, or make up others.
        if not self._view.follow or len(self.dancers) > 1 or "left" not in self._body.sides:
            return self._fixed_heading
        # `facing` gives 0 where the trunk is missing.
        return float(facing(pose[None], self._body, self.dancers[0])[0]) or self._fixed_heading

    def steady_heading(self, rows: Sequence[int]) -> float:
        """The one heading that shows these rows best. A sample of a long stretch is enough."""
        poses = self.poses(np.array([row for row in rows if self._take.clock.holds(row)], np.intp))
        if not len(poses) or np.isnan(poses[:, self._points]).all():
            return self._fixed_heading
        return steady_heading(poses, self._body, self.dancers)

    def floor_under(self, points: Array, index: int) -> float:
        """The lowest that the dancers come around `index`: a camera's floor is seldom level."""
        reach = round(FLOOR_SECONDS * self._take.rate)
        step = max(reach // 3, 1)
        around = self._positions[max(index - reach, 0) : index + reach + 1 : step, self._points]
        return float(np.fmin.reduce(around @ self._rotation[:, 2], axis=None, initial=points[:, 2].min()))

    def absent(self, index: int) -> list[Subject]:
        """The dancers who are left out of row `index`."""
        return uncaptured(self._take, index, self.dancers)

    def pose(self, index: int) -> Array:
        """(points, 3), upright, and NaN where there is nothing to draw."""
        return np.asarray(self.poses(np.array([index]))[0])

    def poses(self, rows: Array) -> Array:
        """(rows, points, 3): `pose` for each of the rows."""
        poses: Array = self._positions[rows] @ self._rotation
        poses[:, self._never_seen] = np.nan
        for dancer in self.dancers:
            poses[np.ix_(is_uncaptured(self._take, rows, dancer), np.array(dancer.points))] = np.nan
        return poses

    def ends(self, poses: Array) -> Array:
        """(poses, ends, 3): of the capsules in each pose, and NaN for those that are not drawn."""
        return self._mannequins.posed(poses)[0].reshape(len(poses), -1, 3)

    def camera_axes(self, heading: float) -> Array:
        """(3, 3), whose columns point to the right, towards the camera along the floor, and up."""
        if self._take.is_flat:  # from any other side it would only look narrower
            heading = TOWARDS_CAMERA
        else:
            heading += math.radians(self._view.turn)
        if self._view.behind:
            heading += math.pi
        cos, sin = math.cos(heading), math.sin(heading)
        flip = -1 if self._view.mirrored else 1
        return np.array([[-sin * flip, cos, 0], [cos * flip, sin, 0], [0, 0, 1]])

    def _bounds(self, points: Array, floor: float) -> tuple[float, float, float, float]:
        """The left, bottom, width and height, in metres, of (count, 3) `points` along the camera's axes."""
        right, near, _ = points.T
        up = points @ self._tilt
        middle = near.sum() / len(near)
        # The floor's nearest edge, or a little below its middle.
        bottom = (0, max(near.max(), middle + 0.19 * self._reach), floor) @ self._tilt
        left = right.min()
        return left, bottom, right.max() - left, up.max() - bottom

    def _projection(self, points: Array, floor: float, shot: Shot) -> Projection:
        """The one that puts (count, 3) `points` in the middle of the box."""
        left, bottom, width, height = self._bounds(points, floor)
        # A pose that would not fit is drawn smaller.
        for_height = height / (1 - 2 * MARGIN)
        for_width = width / (shot.aspect - 2 * MARGIN)
        scale = 1 / max(shot.reach * (OVERHEAD_REACH if self._overhead else 1), for_height, for_width)
        base = (1 + height * scale) / 2 if self._overhead else 1 - MARGIN
        matrix = scale * np.array([(1, 0, 0), -self._tilt]).T
        origin = np.array([shot.aspect / 2 - (left + width / 2) * scale, base + bottom * scale])
        return Projection(matrix, origin, scale, floor)

    def shot(self, rows: Sequence[int], heading: float | None = None) -> Shot:
        """One viewpoint and scale for these rows, so that a turn or a change of places shows as one."""
        heading = self.steady_heading(rows) if heading is None else heading
        held = [row for row in rows if self._take.clock.holds(row)]
        all_ends = self.ends(self.poses(np.array(held))) if held else ()
        drawn = (ends[np.isfinite(ends[:, 0])] for ends in all_ends)
        seen = {row: ends for row, ends in zip(held, drawn, strict=True) if len(ends)}
        if not seen:
            return Shot(self.aspect, heading)
        axes = self.camera_axes(heading)
        bounds = [self._bounds(points @ axes, self.floor_under(points, row)) for row, points in seen.items()]
        _, _, width, height = np.max(bounds, axis=0).tolist()
        reach = max(self._reach, height / (1 - 2 * MARGIN), width / (WIDEST_SHOT - 2 * MARGIN))
        aspect = min(max(width / reach + 3 * MARGIN, NARROWEST_SHOT), WIDEST_SHOT)
        return Shot(aspect, heading, reach)

    def strokes(
        self, index: int, shot: Shot | None = None, support: Mapping[str, Support] | None = None
    ) -> list[Stroke]:
        """The pose at row `index`, back to front; none outside the take. Missing points are left out.

        `support` names, by dancer, the feet that carry weight, and each of them stands on a patch.
        """
        if not self._take.clock.holds(index):
            return []
        pose = self.pose(index)
        shot = shot or Shot(self.aspect, self._heading(pose), self._reach)

        def centred(points: Array) -> Projection:
            return self._projection(points, self.floor_under(points, index), shot)

        on_floor, dancers = self.layers(pose, index, shot.heading, centred, support)
        return on_floor + dancers

    def layers(
        self,
        pose: Array,
        index: int,
        heading: float,
        projection_of: Callable[[Array], Projection],
        support: Mapping[str, Support] | None = None,
    ) -> tuple[list[Stroke], list[Stroke]]:
        """What lies on the floor, and the dancers, for a pose at or just after row `index`.

        `projection_of` is given the ends of the capsules, along the camera's axes.
        """
        ends, flattened_along = self._mannequins.posed(pose)
        drawn = np.isfinite(ends[:, 0, 0])
        if not drawn.any():
            return [], []
        axes = self.camera_axes(heading)
        ends = ends @ axes
        projection = projection_of(ends[drawn].reshape(-1, 3))
        altered = None if self._altered is None else self._altered[index] & ~self._never_seen
        shadows, dancers = self._drawing.strokes(ends, flattened_along @ axes, projection, altered)
        matrix, origin, scale, _ = projection
        pads = self._pads(pose @ axes @ matrix + origin, support, scale) if support else []
        return shadows + pads, dancers

    def _pads(self, places: Array, support: Mapping[str, Support], scale: float) -> list[Stroke]:
        """A patch under each foot that carries weight, from the (points, 2) places in the box."""
        half, width = PAD_LENGTH * self._size * scale / 2, PAD_WIDTH * self._size * scale
        pads = []
        for dancer in self.dancers:
            for side, foot in feet_of(self._take, dancer.name).items():
                across, down = places[list(foot.points)].T
                if support.get(dancer.name) in (side, "both") and np.isfinite(across).any():
                    x, y = float(np.nanmean(across)), float(np.nanmax(down))
                    pads.append(Stroke(x - half, y, x + half, y, width, WEIGHT_COLOUR))
        return pads


def _chosen_dancers(take: Recording, name: str) -> list[Subject]:
    dancers = list(take.body.dancers)
    if not name:
        return dancers or [Subject("", tuple(range(take.positions.shape[1])))]
    if chosen := [dancer for dancer in dancers if dancer.name == name]:
        return chosen
    names = ", ".join(repr(dancer.name) for dancer in dancers) or "none"
    raise MocapError(f"There is no dancer {name!r}; this take's dancers are: {names}.")
