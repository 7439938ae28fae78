"""The signs of a handout: tags for the left and the right foot, and arrows."""

from collections.abc import Iterator

import numpy as np

from mocapsum_core.figures.colours import mixed
from mocapsum_core.figures.pose import Stroke
from mocapsum_core.figures.sheet import INK, PAPER, Box, Drawing, Polygon, Shape, Text
from mocapsum_core.figures.wrapping import text_width
from mocapsum_core.patterns.counting_out import Moment
from mocapsum_core.patterns.notation import quarter_turns, turn_amount, turn_side
from mocapsum_core.rhythm.feet import FOOT_SIDES, FootSide
from mocapsum_core.util.arrays import Array

TAG_HEIGHT = 1.25
"""In sizes of its text."""
EDGE = 0.5


def dark(colour: str) -> str:
    return mixed(colour, "#000000", 0.48)


def foot_fill(colour: str, side: FootSide) -> str:
    """Nearly white for the left and nearly black for the right, which any photocopy keeps apart."""
    return mixed(colour, PAPER, 0.85) if side == "left" else dark(colour)


def tag_width(text: str, size: float) -> float:
    return max(text_width(text, size, True) + 0.4 * size, TAG_HEIGHT * size)


def foot_tag(text: str, side: FootSide, colour: str, x: float, y: float, size: float) -> Iterator[Shape]:
    """Text on a plate in a foot's shade, with its middle at `x`, `y`."""
    width, height = tag_width(text, size), TAG_HEIGHT * size
    left, top, radius = x - width / 2, y - height / 2, 0.35 * size
    yield Box(left, top, width, height, dark(colour), radius)
    if side == "left":
        inner = width - 2 * EDGE, height - 2 * EDGE
        yield Box(left + EDGE, top + EDGE, *inner, foot_fill(colour, side), radius - EDGE)
    yield Text(x, y + 0.36 * size, text, size, INK if side == "left" else PAPER, True, "middle")


def line_through(places: Array, width: float, colour: str) -> Drawing:
    """`places` is (count, 2)."""
    ends = np.hstack([places[:-1], places[1:]]).tolist()
    return Drawing(0, 0, 1, [Stroke(x1, y1, x2, y2, width, colour) for x1, y1, x2, y2 in ends])


def arrow(places: Array, width: float, colour: str) -> Iterator[Shape]:
    """A line through (count, 2) `places`, with a head beyond the last."""
    along = places[-1] - places[-2]
    along = along / np.linalg.norm(along) * 3.4 * width
    across = 0.6 * np.array([-along[1], along[0]])
    yield line_through(places, width, colour)
    yield Polygon(places[-1] + np.array([along, across, -across]), colour, colour, 0.1)


def turn_arrow(x: float, y: float, radius: float, is_clockwise: bool, colour: str) -> Iterator[Shape]:
    """Most of a circle about `x`, `y`, from its foot over its top."""
    angles = np.radians(np.linspace(-110, -345, 14))
    across = np.cos(angles) if is_clockwise else -np.cos(angles)
    yield from arrow((x, y) + radius * np.column_stack([across, -np.sin(angles)]), 0.3 * radius, colour)


def step_caption(moment: Moment, dancer: str, area: Box, size: float, is_mirrored: bool) -> Iterator[Shape]:
    """One line in `area`, in its colour: the supporting foot, any step after it, and the turn."""
    colour, y = area.colour, area.y + area.height / 2
    baseline = y + 0.36 * size
    x = area.x
    support = moment.pose.support.get(dancer)
    stepping = {contact.side for contact in moment.steps.get(dancer, ())}
    if support == "neither":
        yield Text(x, baseline, "air", size, dark(colour))
        x += text_width("air ", size)
    for side in FOOT_SIDES:
        if support in (side, "both"):
            letter = side[0].upper()
            middle = x + TAG_HEIGHT * size / 2
            if side in stepping:
                yield from foot_tag(letter, side, colour, middle, y, size)
            else:
                yield Text(middle, baseline, letter, size, dark(colour), anchor="middle")
            x += TAG_HEIGHT * size + 0.5
    if after := moment.steps_after.get(dancer):
        text = "&" + "".join(dict.fromkeys(contact.side[0].upper() for contact in after))
        yield Text(x, baseline, text, 0.9 * size, dark(colour), True)
        x += text_width(text, 0.9 * size, True)
    if quarters := quarter_turns(moment.pose.turn.get(dancer, 0.0)):
        radius = 0.45 * size
        # A turn to the right is clockwise from above, and the other way in a mirror.
        yield from turn_arrow(x + 1.9 * radius, y, radius, (quarters < 0) != is_mirrored, dark(colour))
        x += 3.7 * radius
        amount = turn_amount(quarters)
        yield Text(x, baseline, amount, 1.15 * size, INK, True)
        x += text_width(amount, 1.15 * size, True) + 1.5
        if x + text_width("right", 0.9 * size) <= area.x + area.width:
            yield Text(x, baseline, turn_side(quarters), 0.9 * size, INK)
