"""A video's frame as a small picture, with the skeleton of its keypoints over it."""

from collections.abc import Callable

import numpy as np

from mocapsum_core.figures.colours import dancer_colour
from mocapsum_core.readers.video_keypoints import PicturePlaces
from mocapsum_core.recording import Recording, Video
from mocapsum_core.util.arrays import Array

Stills = Callable[[Video, int], Array | None]
"""Gives a row's picture, or None if that is not decoded yet."""
Line = tuple[float, float, float, float, str]
"""Two ends, in shares of the picture's width and height, and a colour."""
_FARTHEST = 3


class Skeletons:
    """The bones of a flat take, in its video's picture."""

    def __init__(self, take: Recording, video: Video) -> None:
        self._places = PicturePlaces(take, video)
        self._body = take.body

    def lines(self, row: int, shown: Callable[[str], bool] = lambda dancer: True) -> list[Line]:
        """A point is a line of no length."""
        places = self._places.at(row)
        is_seen = np.abs(places).max(axis=1) < _FARTHEST
        ends = places.tolist()
        lines: list[Line] = []
        for number, dancer in enumerate(self._body.dancers):
            points = {point for point in dancer.points if is_seen[point] and shown(dancer.name)}
            bones = [bone for bone in self._body.bones if points.issuperset(bone)]
            for first, second in (*bones, *zip(points, points, strict=True)):
                (x1, y1), (x2, y2) = ends[first], ends[second]
                lines.append((x1, y1, x2, y2, dancer_colour(number)))
        return lines


def with_lines(pixels: Array, lines: list[Line]) -> Array:
    from PIL import Image, ImageDraw

    picture = Image.fromarray(pixels)
    pen = ImageDraw.Draw(picture)
    width, height = picture.size
    for x1, y1, x2, y2, colour in lines:
        pen.line((x1 * width, y1 * height, x2 * width, y2 * height), colour, 3)
        pen.circle((x2 * width, y2 * height), 2, colour)
    return np.asarray(picture)
