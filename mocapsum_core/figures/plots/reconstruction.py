"""Captured poses over what the auto-encoder makes of them."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from mocapsum_core.figures.layouts.model_diagram import take_of
from mocapsum_core.figures.layouts.reconstruction import PosePair, pose_pair
from mocapsum_core.figures.mannequin import uncaptured
from mocapsum_core.figures.plots.canvas import add_canvas, draw_frame
from mocapsum_core.figures.plots.paper import (
    COLUMN,
    PAGE,
    POINTS_PER_INCH,
    SMALL_TYPE_SIZE,
    PaperFigure,
    paper_figure,
)
from mocapsum_core.figures.pose import PoseArtist, Shot, View
from mocapsum_core.figures.sheet import MUTED, RULE, Drawing

if TYPE_CHECKING:
    from mocapsum_core.features.reconstruction import Reconstruction

SIDES = ("Captured", "Reconstructed")
TITLE, CAPTION, MARGIN = 14.0, 30.0, 14.0
NARROWEST_CELL, LOWEST_POSE, TALLEST_POSE = 78.0, 64.0, 130.0
"""Like the three above, in points."""
STILL_RATE = 0.1
"""Frames a second of a take whose frames are unrelated poses: each then stands on a floor of its own."""


def reconstruction_figure(
    reconstruction: "Reconstruction",
    rows: Sequence[int],
    width: float | None = None,
    heading: float | None = None,
) -> PaperFigure:
    """A column for each of `rows`, or one row's poses side by side.

    `heading` points from the dancers to the camera, in radians. Without it, each is seen from the front.
    """
    pairs = [pose_pair(reconstruction, row) for row in rows]
    poses = _Poses(reconstruction, rows, pairs, heading)
    width = width or (COLUMN if len(rows) == 1 else PAGE)
    across = width * POINTS_PER_INCH
    if len(rows) == 1:
        cell = across / 2
        height = min(cell / poses.aspect, TALLEST_POSE)
        with paper_figure(width, (TITLE + height + CAPTION) / POINTS_PER_INCH) as figure:
            canvas = add_canvas(figure, across, TITLE + height + CAPTION)
            for side, title in enumerate(SIDES):
                canvas.text((side + 0.5) * cell, TITLE / 2, title, ha="center", va="center")
                poses.draw(canvas, 0, side, (side + 0.5) * cell, TITLE, height)
            poses.caption(canvas, 0, cell, TITLE + height)
        return figure
    bands = math.ceil(
        len(rows) / max((across - MARGIN) // max(NARROWEST_CELL, LOWEST_POSE * poses.aspect), 1)
    )
    columns = math.ceil(len(rows) / bands)
    cell = (across - MARGIN) / columns
    height = min(cell / poses.aspect, TALLEST_POSE)
    band_height = 2 * height + CAPTION
    with paper_figure(width, bands * band_height / POINTS_PER_INCH) as figure:
        canvas = add_canvas(figure, across, bands * band_height)
        for number in range(len(rows)):
            band, column = divmod(number, columns)
            middle = MARGIN + (column + 0.5) * cell
            if column:
                canvas.vlines(
                    middle - cell / 2,
                    band * band_height + 4,
                    (band + 1) * band_height - 4,
                    RULE,
                    linewidth=0.5,
                )
            for side, title in enumerate(SIDES):
                top = band * band_height + side * height
                poses.draw(canvas, number, side, middle, top, height)
                if column == 0:
                    canvas.text(
                        MARGIN / 2,
                        top + height / 2,
                        title,
                        rotation=90,
                        ha="center",
                        va="center",
                        size=SMALL_TYPE_SIZE,
                    )
            poses.caption(canvas, number, middle, band * band_height + 2 * height)
    return figure


class _Poses:
    """All at one scale. Partners stand in line, wherever they dance."""

    def __init__(
        self,
        reconstruction: "Reconstruction",
        rows: Sequence[int],
        pairs: list[PosePair],
        heading: float | None,
    ) -> None:
        self._take = take = reconstruction.take
        self._rows = rows
        self._pairs = pairs
        frames = np.concatenate([pair.poses for pair in pairs])
        for number, row in enumerate(rows):
            for dancer in uncaptured(take, row, take.body.dancers):
                frames[2 * number : 2 * number + 2, list(dancer.points)] = np.nan
        stills = replace(take_of(take, frames), rate=STILL_RATE)
        altered = reconstruction.cleaned.altered[np.repeat(rows, 2)]
        cleaned = replace(reconstruction.cleaned, positions=frames, altered=altered)
        view = View() if heading is None else View(turn=0)
        names = [dancer.name for dancer in take.body.dancers] or [""]
        self._artists = [PoseArtist(stills, replace(view, dancer=name), cleaned=cleaned) for name in names]
        shots = [
            [artist.shot([2 * number, 2 * number + 1]) for artist in self._artists]
            for number in range(len(rows))
        ]
        self._headings = [[shot.heading if heading is None else heading for shot in each] for each in shots]
        self._reach = max(shot.reach for each in shots for shot in each)
        self._slot = max(shot.aspect * shot.reach for each in shots for shot in each) / self._reach
        self.aspect = self._slot * len(names)

    def draw(self, canvas: Axes, number: int, side: int, middle: float, top: float, height: float) -> None:
        for place, artist in enumerate(self._artists):
            shot = Shot(self._slot, self._headings[number][place], self._reach)
            left = middle + (place * self._slot - self.aspect / 2) * height
            draw_frame(canvas, Drawing(left, top, height, artist.strokes(2 * number + side, shot)))

    def caption(self, canvas: Axes, number: int, middle: float, top: float) -> None:
        pair = self._pairs[number]
        # A flat take's centimetres rest on an estimate of the size of a pixel.
        sign, decimals = ("≈", 0) if self._take.is_flat else ("", 1)
        lines = (
            f"{self._take.clock.time_at(self._rows[number]):.2f} s",
            f"mean error {sign}{pair.mean_cm:.{decimals}f} cm",
            f"worst {sign}{pair.worst_cm:.{decimals}f} cm",
        )
        canvas.text(
            middle, top + 1, "\n".join(lines), size=SMALL_TYPE_SIZE, color=MUTED, ha="center", va="top"
        )
