"""H-SMRS's tree of intervals, as in Figure 5 of the summarization paper. x is a row, and y a layer."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mocapsum_core.figures.colours import LABEL_COLOURS
from mocapsum_core.util.arrays import Array

if TYPE_CHECKING:
    from mocapsum_core.keyframes.request import Split

BAR_HEIGHT = 0.44
BAR_OPACITY = 0.25


class Layer(NamedTuple):
    depth: int
    colour: str
    starts: Array
    ends: Array
    """The rows of its intervals, in order of time."""
    keys: Array
    """The key frames that were found in them."""
    edges: Array
    edge_heights: tuple[float, float]
    """Each end of an interval hangs from the key frame above that it was cut at."""


def layers_of(tree: Sequence["Split"]) -> list[Layer]:
    depths = sorted({split.depth for split in tree})
    return [_layer(depth, sorted(split for split in tree if split.depth == depth)) for depth in depths]


def _layer(depth: int, splits: list["Split"]) -> Layer:
    starts, ends = np.array([(split.start, split.end) for split in splits]).T
    keys = np.sort(np.array([key for split in splits for key in split.keys], int))
    top = depth - 1 if splits[0].parent >= 0 else depth - BAR_HEIGHT / 2
    colour = LABEL_COLOURS[depth % len(LABEL_COLOURS)]
    return Layer(depth, colour, starts, ends, keys, np.union1d(starts, ends), (top, depth + BAR_HEIGHT / 2))
