"""One dancer's steps from above, as numbered footprints. The dancer sets out facing the top of the page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

import numpy as np

from mocapsum_core.features.motion import Motion
from mocapsum_core.figures.bands import RADIUS
from mocapsum_core.figures.colours import mixed
from mocapsum_core.figures.footprints import BALL_RADIUS, Footprint, footprint_at, footprint_of
from mocapsum_core.figures.sheet import CARD, MUTED, PAPER, Box, Polygon, Shape, Text
from mocapsum_core.figures.step_signs import (
    EDGE,
    TAG_HEIGHT,
    arrow,
    dark,
    foot_fill,
    foot_tag,
    line_through,
    tag_width,
)
from mocapsum_core.figures.wrapping import shortened, text_width
from mocapsum_core.patterns.counting_out import Moment
from mocapsum_core.util.arrays import Array

SAME_SPOT, SAME_POINTING = 0.1, 0.7
"""Metres, and a cosine. A foot that lands again so near, and so little turned, shares one print."""
MOST_SHARING = 4
LEAST_EXTENT = 0.8
"""Metres. Steps on the spot are not enlarged beyond this."""
SHOE_WIDTH, CLEARANCE = 2 * BALL_RADIUS, 0.14
"""Metres. An arrow keeps this far from the middles of the prints that it joins."""
SHORTEST_ARROW, BOW = 9.0, 0.12
BORDER, FOOTER = 4.0, 8.0
SCALE_BARS = (10, 5, 2, 1, 0.5, 0.25, 0.1)
"""Metres."""
NOTE_SIZE = 5.5
FAINT = "#929ca9"


@dataclass
class Tread:
    """A print, which steps on one spot share."""

    footprint: Footprint
    counts: list[str] = field(default_factory=list)
    """Of the steps that land on it."""


class FloorPlan:
    """Its footprints are in metres, with X to the right of the page and Y to its top."""

    def __init__(self, motion: Motion, dancer: str, moments: Sequence[Moment]) -> None:
        self.dancer = dancer
        ahead = _first_facing(motion, dancer, moments)
        self._to_page = np.array([[np.sin(ahead), np.cos(ahead)], [-np.cos(ahead), np.sin(ahead)]])
        stance = (
            footprint_at(motion, dancer, side, moments[0].since) for side in moments[0].down_before[dancer]
        )
        self.stance = [self._turned(footprint) for footprint in stance if footprint]
        """Where the feet are before the first count."""
        self.treads: list[Tread] = []
        self._moves: list[tuple[Array, Array]] = []
        """From where to where a foot goes."""
        self._latest = {footprint.side: footprint.middle for footprint in self.stance}
        for moment in moments:
            said = moment.pose.count.replace(" ", "")
            for count, steps in ((said, moment.steps), (f"{said}&", moment.steps_after)):
                for contact in steps.get(dancer, ()):
                    if footprint := footprint_of(motion, contact, dancer):
                        self._add(self._turned(footprint), count)
        prints = [*self.stance, *(tread.footprint for tread in self.treads)]
        corners = np.concatenate([each.outline for each in prints]) if prints else np.zeros((1, 2))
        self._middle = (corners.min(axis=0) + corners.max(axis=0)) / 2
        self._extent = np.maximum(np.ptp(corners, axis=0), LEAST_EXTENT)

    def _turned(self, footprint: Footprint) -> Footprint:
        side, middle, pointing = footprint
        return Footprint(side, middle @ self._to_page, pointing @ self._to_page)

    def _add(self, footprint: Footprint, count: str) -> None:
        free = (tread for tread in self.treads if len(tread.counts) < MOST_SHARING)
        tread = next((tread for tread in free if _coincide(tread.footprint, footprint)), None)
        if tread is None:
            tread = Tread(footprint)
            self.treads.append(tread)
        if count not in tread.counts:
            tread.counts.append(count)
        if footprint.side in self._latest:
            self._moves.append((self._latest[footprint.side], tread.footprint.middle))
        self._latest[footprint.side] = tread.footprint.middle

    def scale_for(self, width: float, height: float) -> float:
        """The most points to a metre at which it fits."""
        return float(((width - 2 * BORDER, height - 2 * BORDER - FOOTER) / self._extent).min())

    def draw(self, area: Box, scale: float, colour: str, title: str, size: float) -> Iterator[Shape]:
        """In `area`, at `scale` points to a metre, with numbers of `size`."""
        centre = np.array([area.x + area.width / 2, area.y + (area.height - FOOTER) / 2])

        def placed(places: Array) -> Array:
            return np.asarray(centre + (places - self._middle) * (scale, -scale))

        yield Box(*area[:4], CARD, RADIUS)
        yield from _footer(area, scale, title, colour)
        for footprint in self.stance:
            yield Polygon(placed(footprint.outline), CARD, FAINT, EDGE)
            if SHOE_WIDTH * scale >= NOTE_SIZE:
                x, y = placed(footprint.sole[1]).tolist()
                yield Text(
                    x, y + 0.36 * NOTE_SIZE, footprint.side[0].upper(), NOTE_SIZE, MUTED, anchor="middle"
                )
        for start, end in self._moves:
            distance = np.linalg.norm(end - start)
            if (distance - 2 * CLEARANCE) * scale > SHORTEST_ARROW:
                clear = (end - start) / distance * CLEARANCE
                yield from arrow(_bowed(*placed(np.array([start + clear, end - clear]))), 0.6, FAINT)
        outlines = [placed(tread.footprint.outline) for tread in self.treads]
        for tread, outline in zip(self.treads, outlines, strict=True):
            side = tread.footprint.side
            # A pale rim parts two dark prints that overlap.
            yield Polygon(outline, PAPER, PAPER, 3 * EDGE)
            yield Polygon(outline, foot_fill(colour, side), dark(colour), EDGE)
        middles = placed(np.reshape([tread.footprint.middle for tread in self.treads], (-1, 2)))
        texts = [",".join(tread.counts) for tread in self.treads]
        sizes = np.reshape([(tag_width(text, size), TAG_HEIGHT * size) for text in texts], (-1, 2))
        above_footer = area._replace(height=area.height - FOOTER)
        places = _tag_places(middles, outlines, sizes, above_footer, SHOE_WIDTH * scale)
        for middle, place in zip(middles, places, strict=True):
            yield line_through(np.array([middle, place]), 0.45, mixed(colour, "#000000", 0.25))
        for tread, text, (x, y) in zip(self.treads, texts, places.tolist(), strict=True):
            yield from foot_tag(text, tread.footprint.side, colour, x, y, size)


def _first_facing(motion: Motion, dancer: str, moments: Sequence[Moment]) -> float:
    """Radians. It is the mean up to the first turn, since at any one moment the hips are twisted."""
    before_turning = takewhile(lambda moment: not moment.pose.turn[dancer], moments)
    rows = [moments[0].since, *(moment.pose.row for moment in before_turning)]
    return float(motion.bodies[dancer].heading[motion.sampling.samples_at(np.array(rows))].mean())


def _coincide(one: Footprint, other: Footprint) -> bool:
    is_near = np.linalg.norm(one.middle - other.middle) < SAME_SPOT
    return bool(one.side == other.side and is_near and one.pointing @ other.pointing > SAME_POINTING)


def _bowed(start: Array, end: Array) -> Array:
    """(places, 2): a slight curve, so that the way there and the way back are two lines."""
    shares = np.linspace(0, 1, 9)[:, None]
    along = end - start
    return np.asarray(start + shares * along + BOW * np.sin(np.pi * shares) * (along[1], -along[0]))


def _footer(area: Box, scale: float, title: str, colour: str) -> Iterator[Shape]:
    """The scale on the left; on the right an arrow for the facing, and whose plan it is."""
    baseline = area.y + area.height - 2.5
    metres = next((each for each in SCALE_BARS if each * scale <= 0.25 * area.width), SCALE_BARS[-1])
    left, right = area.x + 3, area.x + 3 + metres * scale
    bar = [(left, baseline - 3), (left, baseline - 1), (right, baseline - 1), (right, baseline - 3)]
    yield line_through(np.array(bar), EDGE, MUTED)
    length = f"{metres:g} m" if metres >= 1 else f"{100 * metres:g} cm"
    yield Text(right + 2, baseline, length, NOTE_SIZE, MUTED)
    edge = area.x + area.width - 4
    yield from arrow(np.array([(edge, baseline), (edge, baseline - 3)]), 0.9, dark(colour))
    room = edge - right - text_width(length, NOTE_SIZE) - 9
    # The name shrinks before it is cut, since "Dancer 1" and "Dancer 2" differ only at the end.
    sizes = np.arange(NOTE_SIZE + 1, NOTE_SIZE - 1.25, -0.5).tolist()
    size = next((each for each in sizes if text_width(title, each, True) <= room), sizes[-1])
    if name := shortened(title, room, size, True):
        yield Text(edge - 4, baseline, name, size, dark(colour), True, "end")


def _tag_places(
    middles: Array, outlines: Sequence[Array], sizes: Array, area: Box, shoe_width: float
) -> Array:
    """(tags, 2): each as near to its print as it can be while it covers no tag, and if possible no print."""
    across = np.arange(area.x, area.x + area.width, 1.5)
    down = np.arange(area.y, area.y + area.height, 1.5)
    candidates = np.stack(np.meshgrid(across, down), axis=-1).reshape(-1, 2)
    centre, reach = np.array([area.x + area.width / 2, area.y + area.height / 2]), np.array(area[2:4]) / 2
    shoes = np.array([[middle, *outline[::2]] for middle, outline in zip(middles, outlines, strict=True)])
    places = np.zeros_like(middles)
    for number, (middle, size) in enumerate(zip(middles, sizes, strict=True)):
        inside = candidates[(np.abs(candidates - centre) <= np.maximum(reach - size / 2 - 1, 1)).all(axis=1)]
        gaps = np.abs(inside[:, None] - places[:number]) - (sizes[:number] + size) / 2
        covers_tags = (gaps < 1).all(axis=2).sum(axis=1)
        # A print that is large enough carries its own number.
        avoided = np.delete(shoes, number, axis=0) if shoe_width >= size[1] else shoes
        covers_shoes = (
            (np.abs(inside[:, None] - avoided.reshape(-1, 2)) < size / 2 + 0.5).all(axis=2).sum(axis=1)
        )
        cost = np.linalg.norm(inside - middle, axis=1) + 2 * size[1] * covers_shoes + 1e4 * covers_tags
        places[number] = inside[cost.argmin()]
    return places
