"""Mannequins drawn flat: their capsules become outlined strokes, back to front, with shadows under them."""

from typing import NamedTuple

import numpy as np

from mocapsum_core.figures.colours import is_light, mixed
from mocapsum_core.figures.mannequin import Mannequins
from mocapsum_core.util.arrays import Array

OUTLINE = 0.011
"""What an outline adds to a width, as a share of the dancer's size."""
HEAD_FORWARD = 0.07
"""How much nearer than it lies the head is drawn, in the same unit: it must cover the end of the neck."""
LEAST_TAPER = 0.0105
"""A capsule whose radii differ by less, in the same unit, is drawn as one even stroke."""
SHADOW_WIDTH = 0.9
"""In radii of the capsule that casts it."""

_QUARTER_TURN = np.array([[0, 1], [-1, 0]])


class Stroke(NamedTuple):
    """In a box `aspect` wide and 1 high, with y down. The width is in the same unit."""

    x1: float
    y1: float
    x2: float
    y2: float
    width: float
    colour: str


class Projection(NamedTuple):
    """Puts points along the camera's axes into the box, at `points @ matrix + origin`."""

    matrix: Array
    origin: Array
    scale: float
    """Heights of the box to a metre."""
    floor: float
    """The height in metres on which shadows lie."""


class _Lines(NamedTuple):
    """The strokes that cover the capsules, in any pose. Each field is (lines,), and lengths are in metres."""

    capsule: Array
    start: Array
    stop: Array
    """Which end of the capsule: 0 or 1."""
    offset: Array
    """How far to the side of the capsule's axis it starts."""
    width: Array


class FlatDrawing:
    """`size` is a dancer's, in metres, and `background` the #rrggbb that the strokes will lie on."""

    def __init__(self, mannequins: Mannequins, size: float, background: str, overhead: bool) -> None:
        self._mannequins = mannequins
        self._size = size
        self._overhead = overhead
        self._groups = _outline_groups(mannequins)
        is_head = np.array([capsule.kind == "head" for capsule in mannequins.capsules])
        self._forward = np.where(is_head, HEAD_FORWARD * size, 0)
        self._lines = _covering_lines(mannequins.radii, LEAST_TAPER * size)

        fills = mannequins.colours
        outlines = [mixed(fill, "#101820", 0.55) for fill in fills]
        self._colours = np.array([outlines, fills], object)
        hollow_outlines = [mixed(fill, "#808080", 0.5) for fill in fills]
        self._hollow_colours = np.array([hollow_outlines, [background] * len(fills)], object)
        self._shadow = mixed(background, "#000000", 0.08 if is_light(background) else 0.3)

    def strokes(
        self, ends: Array, flattened_along: Array, projection: Projection, altered: Array | None
    ) -> tuple[list[Stroke], list[Stroke]]:
        """The shadows and the dancers, from what `Mannequins.posed` gives, along the camera's axes.

        What rests on the points that are flagged as `altered` is drawn hollow, and casts no shadow.
        """
        matrix, origin, scale, floor = projection
        drawn = np.isfinite(ends[:, 0, 0])
        hollow = self._hollow(altered, drawn)

        on_floor = ends[drawn & ~hollow]
        on_floor[..., 2] = floor
        shadow_widths = SHADOW_WIDTH * scale * self._mannequins.radii[drawn & ~hollow, 1]
        shadows = np.column_stack([(on_floor @ matrix + origin).reshape(-1, 4), shadow_widths])
        fills = self._fills(ends @ matrix + origin, flattened_along @ matrix / scale, scale)
        outlines = fills + np.array([0, 0, 0, 0, OUTLINE * self._size * scale])

        order = self._painting_order(ends, drawn)
        lines = np.concatenate([shadows, np.concatenate([outlines, fills])[order]])
        colours = np.where(hollow, self._hollow_colours, self._colours)[:, self._lines.capsule]
        line_colours = [self._shadow] * len(shadows) + colours.ravel()[order].tolist()
        strokes = list(map(Stroke, *lines.T.tolist(), line_colours))
        return strokes[: len(shadows)], strokes[len(shadows) :]

    def _hollow(self, altered: Array | None, drawn: Array) -> Array:
        """(capsules,): whether at least half of its group rests on altered points."""
        if altered is None or not altered.any():
            return np.zeros(len(drawn), bool)
        return self._group_means(self._mannequins.resting_on(altered), drawn) >= 0.5

    def _group_means(self, values: Array, drawn: Array) -> Array:
        """(capsules,): the mean of `values` over the `drawn` capsules of its group."""
        sums = np.bincount(self._groups, np.where(drawn, values, 0))
        counts = np.bincount(self._groups, drawn)
        return np.asarray((sums / np.maximum(counts, 1))[self._groups])

    def _fills(self, places: Array, flattened_along: Array, scale: float) -> Array:
        """(lines, 5) as in a `Stroke`, from the (capsules, 2, 2) places of the ends in the box."""
        across = (places[:, 1] - places[:, 0]) @ _QUARTER_TURN
        across /= np.hypot(*across.T)[:, None] + 1e-9
        # A flattened capsule looks as wide as the ellipse of its cross-section does.
        edge_on = (across * flattened_along).sum(axis=1)
        depth = 1 / (1 + self._mannequins.flatness)
        scales = scale * np.sqrt(1 - edge_on**2 * (1 - depth**2))
        capsule, start, stop, offset, width = self._lines
        starts = places[capsule, start] + across[capsule] * (offset * scales[capsule])[:, None]
        return np.column_stack([starts, places[capsule, stop], width * scales[capsule]])

    def _painting_order(self, ends: Array, drawn: Array) -> Array:
        """Places among all outlines and then all fills: far groups first, each with its outlines below."""
        depths = ends[..., 2 if self._overhead else 1]
        nearness = self._group_means(depths.sum(axis=1), drawn) / 2 + self._forward
        capsule = np.concatenate([self._lines.capsule, self._lines.capsule])
        order = np.lexsort((self._groups[capsule], nearness[capsule]))
        return np.asarray(order[drawn[capsule[order]]])


def _outline_groups(mannequins: Mannequins) -> Array:
    """(capsules,): numbers the sets that share one outline and one depth, which are trunks and hands."""
    numbers: dict[object, int] = {}
    groups = []
    for place, (capsule, owner) in enumerate(zip(mannequins.capsules, mannequins.owners, strict=True)):
        key = (owner, capsule.kind, capsule.side) if capsule.kind in ("trunk", "hand") else place
        groups.append(numbers.setdefault(key, len(numbers)))
    return np.array(groups, int)


def _covering_lines(radii: Array, least_taper: float) -> _Lines:
    """A tapered capsule is a disc at its thick end, and two flanks as wide as its thin end."""
    lines = []
    for capsule, pair in enumerate(radii.tolist()):
        taper = max(pair) - min(pair)
        if taper <= least_taper:
            lines.append((capsule, 0, 1, 0.0, sum(pair)))
            continue
        thick = pair.index(max(pair))
        lines.append((capsule, thick, thick, 0.0, 2 * max(pair)))
        lines += [(capsule, thick, 1 - thick, offset, 2 * min(pair)) for offset in (-taper, taper)]
    columns = np.reshape(lines, (-1, 5)).T
    return _Lines(*columns[:3].astype(int), *columns[3:])
