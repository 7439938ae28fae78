"""Bands of a picture's full width. A page or a window stacks them, and draws those that it shows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mocapsum_core.figures.sheet import CARD, INK, MUTED, PAPER, Box, Shape, Text
from mocapsum_core.figures.wrapping import text_width

TEXT_SIZE, NAME_SIZE, LEADING = 8.0, 12.0, 1.3
LINE = LEADING * TEXT_SIZE
GAP, PADDING, RADIUS = 5.0, 6.0, 3.0
DOT, DOT_INDENT = 5.5, 8.5


class Palette(NamedTuple):
    ink: str = INK
    muted: str = MUTED
    card: str = CARD
    ground: str = PAPER


ON_PAPER = Palette()


class Spot(NamedTuple):
    """A pose, a heading or a block, for a pointer: its place in its band, and what it stands for."""

    x: float
    width: float
    height: float
    row: int
    """The moment that it shows."""
    span: tuple[int, int]
    """The rows of its repetition, or of its block."""
    description: str
    rows: range = range(0)
    """While the playhead is in these, it is the current one."""


@dataclass(frozen=True)
class Band:
    height: float
    draw: Callable[[float, float], Iterator[Shape]]
    """Its shapes, given its left and its top."""
    spots: Sequence[Spot] = ()
    continues: bool = False
    """It belongs with the band above."""


def height_of(bands: Sequence[Band]) -> float:
    return sum(band.height for band in bands)


def count_badge(count: str, x: float, y: float, size: float, colour: str) -> Iterator[Shape]:
    """For the top left corner of a pose."""
    height = 1.3 * size
    width = max(text_width(count, size, True) + 0.6 * size, height)
    yield Box(x, y, width, height, colour, RADIUS)
    yield Text(x + width / 2, y + 1.02 * size, count, size, ink_on(colour), True, "middle")


def dot_before(x: float, baseline: float, colour: str) -> Box:
    return Box(x, baseline - DOT, DOT, DOT, colour, DOT / 2)


def ink_on(colour: str) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    luma = 0.299 * red + 0.587 * green + 0.114 * blue
    return INK if luma > 110 else PAPER
