"""The signs of a handout: tags for the left and the right foot, arrows, and the line under a picture."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from mocapsum_core.figures.colours import mixed
from mocapsum_core.figures.sheet import INK, PAPER, Box, Drawing, Polygon, Shape, Text
from mocapsum_core.figures.strokes import Stroke
from mocapsum_core.figures.wrapping import text_width
from mocapsum_core.patterns.counting_out import Moment
from mocapsum_core.patterns.notation import quarter_turns, turn_amount, turn_side
from mocapsum_core.rhythm.feet import FOOT_SIDES, FootSide
from mocapsum_core.util.arrays import Array

TAG_HEIGHT, LETTER_WIDTH = 1.25, 1.35
"""In sizes of the text."""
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
    # A pale rim lifts a dark tag off a dark print.
    yield Box(left - EDGE, top - EDGE, width + 2 * EDGE, height + 2 * EDGE, PAPER, radius + EDGE)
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


def turn_arrow(is_clockwise: bool, colour: str, x: float, y: float, size: float) -> Iterator[Shape]:
    """Most of a circle about `x`, `y`, from its foot over its top."""
    radius = 0.45 * size
    angles = np.radians(np.linspace(-110, -345, 14))
    across = np.cos(angles) if is_clockwise else -np.cos(angles)
    yield from arrow((x, y) + radius * np.column_stack([across, -np.sin(angles)]), 0.3 * radius, colour)


def step_caption(moment: Moment, dancer: str, area: Box, size: float, is_mirrored: bool) -> Iterator[Shape]:
    """One line in `area`, in its colour: the supporting foot, any step after it, and the turn."""
    signs = _signs(moment, dancer, area.colour, is_mirrored)
    size = min(size, area.width / max(sum(sign.width for sign in signs), 1))
    if quarters := quarter_turns(moment.pose.turn.get(dancer, 0.0)):
        side = _words(f" {turn_side(quarters)}", INK, share=0.9)
        if size * sum(sign.width for sign in (*signs, side)) <= area.width:
            signs.append(side)
    x = area.x
    for sign in signs:
        yield from sign.draw(x + sign.width * size / 2, area.y + area.height / 2, size)
        x += sign.width * size


class _Sign(NamedTuple):
    width: float
    """In sizes of the text."""
    draw: Callable[[float, float, float], Iterable[Shape]]
    """Given its middle and that size."""


def _words(text: str, colour: str, share: float = 1.0, bold: bool = False, least_width: float = 0.0) -> _Sign:
    def draw(x: float, y: float, size: float) -> Iterator[Shape]:
        yield Text(x, y + 0.36 * size, text.strip(), share * size, colour, bold, "middle")

    return _Sign(max(text_width(text, share, bold) + 0.15, least_width), draw)


def _signs(moment: Moment, dancer: str, colour: str, is_mirrored: bool) -> list[_Sign]:
    support = moment.pose.support.get(dancer)
    stepping = {contact.side for contact in moment.steps.get(dancer, ())}
    signs = [_words("off", dark(colour))] if support == "neither" and not stepping else []
    for side in FOOT_SIDES:
        letter = side[0].upper()
        if side in stepping:
            signs.append(_Sign(LETTER_WIDTH, partial(foot_tag, letter, side, colour)))
        elif support in (side, "both"):
            signs.append(_words(letter, dark(colour), least_width=LETTER_WIDTH))
    if after := moment.steps_after.get(dancer):
        letters = "".join(dict.fromkeys(contact.side[0].upper() for contact in after))
        signs.append(_words(f"&{letters}", dark(colour), 0.9, bold=True))
    if quarters := quarter_turns(moment.pose.turn.get(dancer, 0.0)):
        # A turn to the right is clockwise from above, and the other way in a mirror.
        signs.append(_Sign(1.7, partial(turn_arrow, (quarters < 0) != is_mirrored, dark(colour))))
        signs.append(_words(turn_amount(quarters), INK, 1.15, bold=True))
    return signs
