"""H-SMRS's tree of intervals, and the correlation of each frame with its nearest key frame."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.artist import Artist
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from mocapsum_core.figures.layouts.correlation import CorrelationLayout
from mocapsum_core.figures.layouts.hierarchy import BAR_HEIGHT, BAR_OPACITY, layers_of
from mocapsum_core.figures.plots.paper import (
    LINE_COLOURS,
    PAGE,
    PaperFigure,
    add_legend,
    fitted,
    paper_figure,
)
from mocapsum_core.figures.plots.time_axis import TimeAxis, draw_uprights
from mocapsum_core.figures.sheet import INK, MUTED
from mocapsum_core.recording import Clock, Rows

if TYPE_CHECKING:
    from mocapsum_core.keyframes.request import Split

LAYER_INCHES, TALLEST_TREE = 0.28, 7.0
BLUE, VERMILION, GREEN = LINE_COLOURS[:3]


def hierarchy_figure(
    tree: Sequence["Split"], clock: Clock, rows: Rows | None = None, width: float | None = None
) -> PaperFigure:
    width = width or PAGE
    layers = layers_of(tree)
    time = TimeAxis.of(clock, rows)
    with paper_figure(width, 0.7 + min(LAYER_INCHES * max(len(layers), 2), TALLEST_TREE)) as figure:
        axes = figure.subplots()
        for layer in layers:
            bar = (layer.depth - BAR_HEIGHT / 2, BAR_HEIGHT)
            axes.broken_barh(
                time.spans(layer.starts, layer.ends), bar, facecolor=layer.colour, alpha=BAR_OPACITY
            )
            draw_uprights(axes, time.times_apart(layer.edges), layer.edge_heights)
            keys = time.times_apart(layer.keys)
            depths = np.full(len(keys), layer.depth)
            axes.plot(keys, depths, "o", color=layer.colour, mec=INK, mew=0.3, clip_on=False)
        time.label(axes)
        axes.set(ylim=(layers[-1].depth + 0.5, layers[0].depth - 0.5), ylabel="Layer")
        axes.set_yticks([layer.depth for layer in layers])
        entries: dict[str, Artist] = {
            "Interval searched": Patch(facecolor=MUTED, alpha=BAR_OPACITY),
            "Key frame found in it": Line2D([], [], linestyle="", marker="o", color=MUTED, mec=INK, mew=0.3),
        }
        add_legend(figure, entries)
    return figure


def correlation_figure(
    layout: CorrelationLayout, clock: Clock, rows: Rows | None = None, width: float | None = None
) -> PaperFigure:
    """Without `rows`, the stretch that the curve covers."""
    width = width or PAGE
    line_rows, values = layout.line
    time = TimeAxis.of(clock, rows or (int(line_rows[0]), int(line_rows[-1]) + 1))
    entries: dict[str, Artist] = {}
    with paper_figure(width, 2.0) as figure:
        axes = figure.subplots()
        axes.plot(*time.line(values, line_rows), color=BLUE, linewidth=0.7)
        keys = time.times_apart(layout.keys)
        (dots,) = axes.plot(keys, np.ones(len(keys)), "o", color=GREEN, markersize=3, mew=0, clip_on=False)
        entries[f"{fitted(layout.name, 1.2)}, n = {len(layout.keys):,}"] = dots
        cross_rows, cross_values = layout.crosses
        if len(shown := time.apart(cross_rows)):
            times = clock.times_at(cross_rows[shown])
            (entries["Corrupted frame"],) = axes.plot(
                times, cross_values[shown], "x", color=VERMILION, mew=0.7
            )
        levels = (
            ("Mean", layout.mean, INK, "--"),
            ("Evenly spaced", layout.even, MUTED, "-."),
            ("Chance", layout.chance, MUTED, ":"),
        )
        for name, level, colour, dashes in levels:
            if np.isfinite(level):
                entries[f"{name}: {level:.2f}"] = axes.axhline(
                    level, color=colour, linestyle=dashes, linewidth=0.7
                )
        time.label(axes)
        low, high = layout.y_range
        axes.set(ylim=(low, high + 0.04 * (high - low)), ylabel="Correlation with the\nnearest key frame")
        add_legend(figure, entries)
    return figure
