"""The mannequins on a floor, seen by a camera that is fixed in the room."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mocapsum_core.cleaning.pipeline import Cleaned
from mocapsum_core.features.motion import FLOOR_QUANTILE, Motion
from mocapsum_core.figures.colours import dancer_colour, mixed, side_colour
from mocapsum_core.figures.film.camera import LOOKS_A_SECOND, Framing, framing
from mocapsum_core.figures.footprints import footprint_of
from mocapsum_core.figures.png import pixels_of
from mocapsum_core.figures.pose import SAMPLED_FRAMES, PoseArtist, View
from mocapsum_core.figures.sheet import Box, Drawing, Polygon, Shape, Sheet
from mocapsum_core.figures.strokes import Projection, Stroke
from mocapsum_core.recording import Recording
from mocapsum_core.rhythm.contacts import Contact, Footing
from mocapsum_core.util.arrays import Array, even_sample, nearest_true
from mocapsum_core.util.progress import Progress, blocks

WALL, FLOOR, SEAM = "#f6f7f9", "#e6e2da", "#d8d3c9"
LOOKS_AT_ONCE = 256
ELEVATION = math.radians(20)
"""Higher than for a still pose, so that footprints show."""
ONTO_PICTURE = np.array([(1, 0), (0, math.sin(ELEVATION)), (0, -math.cos(ELEVATION))])
"""From right, near and up to across and down."""
FLESH, BEHIND_DANCERS, TILE = 0.1, 0.9, 0.5
"""Metres: around the capsules' axes, from the farthest dancer to the wall, and along a tile."""
TILE_TURN = math.radians(30)
MOST_PRINTS = 6


class Steps(NamedTuple):
    motion: Motion
    contacts: Sequence[Contact]


@dataclass(frozen=True)
class _Camera:
    heading: float
    framing: Framing
    floor: float
    wall: float
    """How near the floor ends."""
    first_row: float


class Stage:
    """A `Panel` for a take of points. A corrupted pose gives way to the nearest sound one."""

    def __init__(
        self, take: Recording, view: View, size: tuple[int, int], cleaned: Cleaned | None, steps: Steps | None
    ) -> None:
        self._take = take
        self._size = size
        self._steps = steps
        self._artist = PoseArtist(take, view, cleaned=cleaned, background=FLOOR)
        dancers = self._artist.dancers if steps else []
        self._footings = [Footing(steps.contacts, dancer.name) for dancer in dancers if steps]
        is_sound = ~cleaned.corrupted if cleaned and not cleaned.corrupted.all() else np.ones(len(take), bool)
        self._sound_rows = nearest_true(is_sound)
        self._camera: _Camera | None = None
        self._heading: float | None = None

    def keep_viewpoint(self, rows: Sequence[int]) -> None:
        """See every passage from the place that shows these rows best."""
        self._heading = self._artist.steady_heading(rows)

    def aim(self, first: float, last: float, progress: Progress) -> None:
        clock = self._take.clock
        times = np.arange(clock.time_at(first), clock.time_at(last + 1), 1 / LOOKS_A_SECOND)
        rows = np.append(clock.positions_at(times), last).astype(int).clip(0, int(last))
        shown = self._sound_rows[rows]
        heading = self._heading
        if heading is None:
            heading = self._artist.steady_heading(shown[even_sample(len(shown), SAMPLED_FRAMES)].tolist())
        axes = self._artist.camera_axes(heading)
        # For each look, the least and the greatest of: right, near, up, and down the picture.
        bounds = np.full((len(rows), 2, 4), np.nan)
        for block in blocks(len(rows), progress, "Placing the camera", LOOKS_AT_ONCE):
            ends = self._artist.ends(self._artist.poses(shown[block])) @ axes
            measures = np.concatenate([ends, ends @ ONTO_PICTURE[:, 1:2]], axis=2)
            bounds[block, 0] = np.fmin.reduce(measures, axis=1, initial=np.nan)
            bounds[block, 1] = np.fmax.reduce(measures, axis=1, initial=np.nan)
        is_seen = np.isfinite(bounds[:, 0, 0])
        if not is_seen.any():
            self._camera = None
            return
        bounds = bounds[nearest_true(is_seen)]
        floor = float(np.quantile(bounds[:, 0, 2], FLOOR_QUANTILE))
        boxes = bounds[..., [0, 3]]
        nearest_floor = bounds[:, 1, 1] * ONTO_PICTURE[1, 1] + floor * ONTO_PICTURE[2, 1]
        boxes[:, 1, 1] = np.maximum(boxes[:, 1, 1], nearest_floor)
        boxes += np.array([[-FLESH], [FLESH]])
        wall = float(bounds[:, 0, 1].min()) - BEHIND_DANCERS
        width, height = self._size
        self._camera = _Camera(heading, framing(rows, boxes, width / height), floor, wall, first)

    def picture(self, position: float) -> Array | None:
        camera = self._camera
        if camera is None:
            return None
        width, height = self._size
        middle = np.array([width / height / 2, 0.5])
        origin = middle - camera.framing.scale * camera.framing.centre_at(position)
        shadows, dancers = self._layers(camera, origin, position)
        shapes = [
            *self._room(camera, origin),
            Drawing(0, 0, height, shadows),
            *self._footprints(camera, origin, position),
            Drawing(0, 0, height, dancers),
        ]
        return pixels_of(Sheet(width, height, shapes))

    def _layers(self, camera: _Camera, origin: Array, position: float) -> tuple[list[Stroke], list[Stroke]]:
        """The dancers stay where they stand in the room, and move on between two sound rows."""
        artist, scale = self._artist, camera.framing.scale
        row = int(self._sound_rows[int(position)])
        following = min(row + 1, len(self._take) - 1)
        pose = artist.pose(row)
        if row == int(position) and self._sound_rows[following] == following:
            pose += (position - row) * np.nan_to_num(artist.pose(following) - pose)

        def fixed(points: Array) -> Projection:
            # In a camera's picture, the floor rises as the dancer steps away.
            floor = artist.floor_under(points, row) if self._take.is_flat else camera.floor
            return Projection(scale * ONTO_PICTURE, origin, scale, floor)

        return artist.layers(pose, row, camera.heading, fixed)

    def _on_floor(self, camera: _Camera, origin: Array, places: Array) -> Array:
        """The pixels of (..., 2) places on the floor, which are to the right and towards the camera."""
        metres = places @ ONTO_PICTURE[:2] + camera.floor * ONTO_PICTURE[2]
        return np.asarray((camera.framing.scale * metres + origin) * self._size[1])

    def _room(self, camera: _Camera, origin: Array) -> list[Shape]:
        """A tiled floor, against which travel shows while the camera follows it."""
        width, height = self._size
        corner, unit = self._on_floor(camera, origin, np.array([(0, 0), (1, 1)]))
        wall = float(self._on_floor(camera, origin, np.array([0, camera.wall]))[1])
        cos, sin = math.cos(TILE_TURN), math.sin(TILE_TURN)
        to_pixels = TILE * np.array([(cos, sin), (-sin, cos)]) * (unit - corner)
        picture = np.array([(0, 0), (width, 0), (0, height), (width, height)])
        in_tiles = (picture - corner) @ np.linalg.inv(to_pixels)
        (left, top), (right, bottom) = np.floor(in_tiles.min(axis=0)), np.ceil(in_tiles.max(axis=0))
        # Dancers far apart, or points in the wrong unit, would otherwise call for countless seams.
        step = math.ceil(max(right - left, bottom - top) / 60)
        ends = [[(x, top), (x, bottom)] for x in np.arange(left - left % step, right, step)]
        ends += [[(left, y), (right, y)] for y in np.arange(top - top % step, bottom, step)]
        lines = (np.array(ends) @ to_pixels + corner).reshape(-1, 4).tolist()
        seams = [Stroke(x1, y1, x2, y2, height / 400, SEAM) for x1, y1, x2, y2 in lines]
        return [
            Box(0, 0, width, height, FLOOR),
            Drawing(0, 0, 1, seams),
            Box(0, 0, width, max(wall, 0), WALL),
        ]

    def _footprints(self, camera: _Camera, origin: Array, position: float) -> Iterator[Polygon]:
        """The latest steps since the cut, each in the colour of its leg, and the older the fainter."""
        if self._steps is None:
            return
        axes = self._artist.camera_axes(camera.heading)[:2, :2]
        names = [dancer.name for dancer in self._take.body.dancers]
        for footing in self._footings:
            landed = bisect_right(footing.landings, position, key=lambda contact: contact.start)
            colour = dancer_colour(names.index(footing.dancer))
            for number in range(max(landed - MOST_PRINTS, 0), landed):
                contact = footing.landings[number]
                footprint = footprint_of(self._steps.motion, contact, footing.dancer)
                if footprint is None or contact.stop <= camera.first_row:
                    continue
                faded = 0.8 * (landed - 1 - number) / MOST_PRINTS
                fill = mixed(side_colour(colour, contact.side), FLOOR, faded)
                edge = mixed(mixed(colour, "#000000", 0.5), FLOOR, faded)
                corners = self._on_floor(camera, origin, footprint.outline @ axes)
                yield Polygon(corners, fill, edge, self._size[1] / 450)
