"""Everything that the viewer draws is a tapered capsule, kept as one row of a float32 table."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mocapsum_core.util.arrays import Array

START, START_RADIUS = slice(0, 3), 3
END, END_RADIUS = slice(4, 7), 7
THIN, STRIPED = slice(8, 11), 11
"""A solid is 1 + |THIN|² times thinner along that direction."""
COLOUR, OPACITY = slice(12, 15), 15
COLUMNS = 16

NOTHING: Array = np.zeros((0, COLUMNS), np.float32)


class Scene(NamedTuple):
    """Tables of solids, over a floor at height 0."""

    solid: Array = NOTHING
    """These cast shadows."""
    faint: Array = NOTHING
    """Lines and dots, which may be see-through."""
    translucent: Sequence[Array] = ()
    """See-through figures, of which only the nearest surface shows."""


class Floor(NamedTuple):
    sky: tuple[float, ...]
    ground: tuple[float, ...]
    rule: tuple[float, ...]
    """The colour of the grid, with its opacity."""
    shadow: float


def rgb(colour: str) -> Array:
    """`#rrggbb` as three values from 0 to 1."""
    return np.frombuffer(bytes.fromhex(colour[1:7]), np.uint8) / np.float32(255)


def capsules(
    starts: Array, ends: Array, radius: ArrayLike, colour: ArrayLike, opacity: ArrayLike = 1
) -> Array:
    """Round solids from `starts` to `ends`, each (count, 3) in metres."""
    table = np.zeros((len(starts), COLUMNS), np.float32)
    table[:, START] = starts
    table[:, END] = ends
    table[:, START_RADIUS] = table[:, END_RADIUS] = radius
    table[:, COLOUR] = colour
    table[:, OPACITY] = opacity
    return table


def faded(table: Array, opacity: float, colour: Array | None = None) -> Array:
    """A see-through copy, in one colour if given. It is slimmer, so that it shows only where it differs."""
    copy = table.copy()
    copy[:, [START_RADIUS, END_RADIUS]] *= 0.85
    copy[:, OPACITY] *= opacity
    if colour is not None:
        copy[:, COLOUR] = colour
    return copy


def shifted(table: Array, offset: Array) -> Array:
    copy = table.copy()
    copy[:, START] += offset
    copy[:, END] += offset
    return copy
