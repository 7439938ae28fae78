"""A take's dancers, props and loose points, standing on a floor at height 0 with +Z up."""

import math
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

import numpy as np

from mocapsum_app.views.viewer import solids
from mocapsum_app.views.viewer.floor import FloorHeight
from mocapsum_core.body.heading import facing, upright_matrix
from mocapsum_core.body.model import Side, Subject
from mocapsum_core.features.animation import played_positions, spans_at
from mocapsum_core.figures.colours import UNLABELLED_COLOUR, dancer_colour, side_colour
from mocapsum_core.figures.mannequin import Mannequins, sample_rows
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array, nan_median

if TYPE_CHECKING:
    from mocapsum_core.cleaning.pipeline import Cleaned

SAMPLE_POSES = 160
MARKER_M = 0.02
PROP_COLOUR = solids.rgb("#8d96a3")
TRAIL_S, TRAIL_STEPS = 0.7, 21
REBUILT_AT_ONCE = 128
"""Rows. Posing a skeleton in this many takes hardly longer than in one."""


class SceneModel:
    """Everything here is worked out from a fixed number of poses, so that length costs nothing."""

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self.positions = recording.positions
        """Replaced by the cleaned ones once they are known."""
        self.altered: Array | None = None
        self._rebuilt: tuple[Sequence[int], int, Array] | None = None
        """The keys, the first row and the poses of the stretch that was last rebuilt."""
        body = self.body = recording.body
        count = recording.positions.shape[1]
        self.dancers = body.dancers or ([] if body.props else [Subject("", tuple(range(count)))])
        self._rotation = upright_matrix(recording.up_axis).T
        on_dancers = [point for dancer in self.dancers for point in dancer.points]
        self.danced = np.array(on_dancers or range(count), np.intp)
        """The points that the camera frames: the dancers', or all if there are only props."""
        rows = sample_rows(self.positions, self.danced, SAMPLE_POSES)
        self._floor = FloorHeight(recording, self.danced, self._rotation[:, 2], rows)
        self.sample = self.poses(rows)
        self.mannequins = Mannequins(body, self.dancers, self.sample)
        self._paints = np.reshape([solids.rgb(colour) for colour in self.mannequins.colours], (-1, 3))
        props = {point for prop in body.props for point in prop.points}
        links = [bone for bone in body.bones if props & set(bone)] + [(point, point) for point in props]
        self._prop_links = np.array(links, np.intp).reshape(-1, 2).T
        self.loose = np.setdiff1d(np.arange(count), [*props, *on_dancers])
        """The points of no dancer or prop, which the analysis leaves out."""
        self._tips = [self._limb_tips(dancer) for dancer in self.dancers]

    def use_cleaned(self, cleaned: "Cleaned") -> None:
        self.positions = cleaned.positions
        self.altered = cleaned.altered
        self._rebuilt = None

    def poses(self, rows: int | Array) -> Array:
        """(points, 3), or (rows, points, 3), in the viewer's world."""
        return self.placed(self.positions[rows], rows)

    def placed(self, positions: Array, rows: int | Array) -> Array:
        """Upright, and over the floor as it lies in those rows."""
        placed: Array = positions @ self._rotation
        placed[..., 2] -= self._floor.at(rows)[..., None]
        return placed

    def altered_at(self, rows: int | Array) -> Array | None:
        """Flags like `poses`: filled or mended. None until the take is cleaned."""
        return None if self.altered is None else self.altered[rows]

    def rebuilt_altered(self, keys: Sequence[int], index: int) -> Array | None:
        """(points,): rebuilt from a key pose in which the point was filled or mended. No rig's is."""
        if self.altered is None:
            return None
        (before,), (after,), (share,) = spans_at(np.asarray(keys), np.array([index]))
        altered: Array = self.altered[keys[before]] | self.altered[keys[after if share else before]]
        altered[[point for rig in self.recording.rigs for point in rig.joints]] = False
        return altered

    def rebuilt_pose(self, keys: Sequence[int], index: int) -> Array:
        """As an animation that is exported from the rising `keys` plays it."""
        first = index - index % REBUILT_AT_ONCE
        if self._rebuilt is None or self._rebuilt[:2] != (keys, first):
            rows = np.arange(first, min(first + REBUILT_AT_ONCE, len(self.recording)))
            self._rebuilt = (
                keys,
                first,
                played_positions(self.recording, self.positions, np.unique(keys), rows),
            )
        return self.placed(self._rebuilt[2][index - first], index)

    def moved_onto(self, pose: Array, other: Array) -> Array:
        """`pose` with each dancer slid along the floor to where they stand in `other`."""
        moved = pose.copy()
        for dancer in self.dancers:
            points = list(dancer.points)
            offsets = (other - pose)[points, :2]
            moved[points, :2] += np.nan_to_num(nan_median(offsets))
        return moved

    def figures(
        self,
        pose: Array,
        hidden: Collection[str] = (),
        altered: Array | None = None,
        paints: Array | None = None,
    ) -> Array:
        """The dancers in a (points, 3) pose, in their own colours or in (capsules, 3) `paints`.

        A solid that rests mostly on `altered` points is striped.
        """
        paints = self._paints if paints is None else paints
        mannequins = self.mannequins
        ends, flattened_along = mannequins.posed(pose)
        table = solids.capsules(ends[:, 0], ends[:, 1], mannequins.radii[:, 0], paints)
        table[:, solids.END_RADIUS] = mannequins.radii[:, 1]
        table[:, solids.THIN] = flattened_along * np.sqrt(mannequins.flatness)[:, None]
        if altered is not None:
            table[:, solids.STRIPED] = mannequins.resting_on(altered)
        shown = np.array([dancer.name not in hidden for dancer in self.dancers], bool)
        return np.asarray(table[shown[mannequins.owners]])

    def markers(self, pose: Array, hidden: Collection[str]) -> Array:
        """The dancers' points alone, each in the colour of its limb."""
        tables = [solids.NOTHING]
        for number, dancer in enumerate(self.dancers):
            if dancer.points and dancer.name not in hidden:
                sides = [self.body.sides[point] if self.body.sides else "centre" for point in dancer.points]
                paints = np.array([solids.rgb(side_colour(dancer_colour(number), side)) for side in sides])
                points = pose[list(dancer.points)]
                tables.append(solids.capsules(points, points, MARKER_M, paints))
        return np.concatenate(tables)

    def props(self, pose: Array) -> Array:
        starts, ends = self._prop_links
        return solids.capsules(pose[starts], pose[ends], np.where(starts == ends, 0.016, 0.008), PROP_COLOUR)

    def loose_points(self, pose: Array) -> Array:
        loose = pose[self.loose]
        return solids.capsules(loose, loose, 0.011, solids.rgb(UNLABELLED_COLOUR), opacity=0.3)

    def trails(self, index: int, hidden: Collection[str], plain_colour: str = "") -> Array:
        """Where the hands and feet were just captured, fading with age."""
        moments = index - np.linspace(TRAIL_S * self.recording.rate, 0, TRAIL_STEPS + 1)
        rows = moments.round().clip(0).astype(int)
        past = self.poses(rows)
        past[np.isnan(self.recording.positions[rows])] = np.nan
        fresh = np.linspace(0.1, 1, TRAIL_STEPS)
        tables = [solids.NOTHING]
        for number, dancer in enumerate(self.dancers):
            if dancer.name in hidden:
                continue
            for tip, side in self._tips[number]:
                colour = solids.rgb(side_colour(plain_colour or dancer_colour(number), side))
                tables.append(solids.capsules(past[:-1, tip], past[1:, tip], 0.009 * fresh, colour, fresh))
        return np.concatenate(tables)

    def name_of(self, point: int) -> str:
        return self.recording.point_names[point] if self.recording.point_names else str(point + 1)

    def points_of(self, names: Collection[str]) -> list[int]:
        return [point for dancer in self.dancers if dancer.name in names for point in dancer.points]

    def front(self) -> float:
        """The direction that the dancers mostly face; if there is none, the one that shows most of them."""
        angles = np.concatenate([[], *(facing(self.sample, self.body, each) for each in self.body.dancers)])
        angles = angles[np.isfinite(angles)]
        mean = np.exp(1j * angles).mean() if len(angles) else 0j
        if abs(mean) > 0.35:
            return float(np.angle(mean))
        ground = self.sample[:, self.danced, 0] + 1j * self.sample[:, self.danced, 1]
        ground = ground[np.isfinite(ground)]
        if not len(ground):
            return 0.0
        across = float(np.angle(((ground - ground.mean()) ** 2).sum())) / 2 + math.pi / 2
        return across if (mean * np.exp(-1j * across)).real >= 0 else across + math.pi

    def _limb_tips(self, dancer: Subject) -> list[tuple[int, Side]]:
        """The point of each limb that lies furthest from the dancer's middle."""
        body, points = self.body, list(dancer.points)
        if not points:
            return []
        own = np.ma.masked_invalid(self.sample[:, points])
        reach = np.ma.filled(((own - own.mean(1, keepdims=True)) ** 2).sum(-1).max(0), -1)
        tips: dict[tuple[str, Side], int] = {}
        for place in np.argsort(reach):
            point = points[place]
            if body.parts and body.sides and body.parts[point] in ("arms", "legs"):
                tips[body.parts[point], body.sides[point]] = point
        furthest: list[tuple[int, Side]] = [(points[place], "centre") for place in np.argsort(reach)[-4:]]
        return [(point, side) for (_, side), point in tips.items()] or furthest
