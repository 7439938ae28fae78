"""The dendrogram of the patterns, and the take's trajectory through Isomap space."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import offset_copy
from mpl_toolkits.mplot3d import Axes3D

from mocapsum_core.figures.colours import LABEL_COLOURS, UNLABELLED_COLOUR, label_colour
from mocapsum_core.figures.layouts.pattern_space import (
    AZIMUTH,
    ELEVATION,
    LEAF_WIDTH,
    UNKNOWN,
    DendrogramLayout,
    TrajectoryLayout,
    pattern_colours,
)
from mocapsum_core.figures.plots.paper import (
    COLUMN,
    PAGE,
    POINTS_PER_INCH,
    SMALL_TYPE_SIZE,
    PaperFigure,
    add_legend,
    fitted,
    line_colour,
    paper_figure,
    told_apart,
    uncrowded,
)
from mocapsum_core.figures.sheet import INK, MUTED, PAPER
from mocapsum_core.figures.wrapping import text_width
from mocapsum_core.project.vocabulary import Label
from mocapsum_core.util.arrays import Array

if TYPE_CHECKING:
    from mocapsum_core.patterns.structure import Structure

MOST_PATTERNS_IN_A_COLUMN = 16
LONGEST_LABEL = 0.9
"""Inches."""
AXIS_MARGIN = 0.6
"""About the inches that the axis on the left takes."""
UNCLIPPED = {"clip_on": False, "in_layout": False}
"""The 3D box may reach beyond its axes. What is in it has no place on the page until it is drawn."""
ZOOMS = (1.05, 0.98, 0.91, 0.84, 0.77, 0.7)
SHORTEST_SIDE = 0.35
"""Of the trajectory's box, over its longest: a flat side would have no room for its label."""


def dendrogram_figure(
    structure: "Structure", vocabulary: Sequence[Label] = (), width: float | None = None
) -> PaperFigure:
    width = width or _usual_width(structure)
    layout = DendrogramLayout(structure)
    tree = layout.tree
    colours = _colours(structure, vocabulary)
    leaves = len(tree.leaf_patterns)
    middles, sizes, names = zip(*layout.groups, strict=True)
    labels = [fitted(name, LONGEST_LABEL) for name in names]
    label_inches = np.array([text_width(label, SMALL_TYPE_SIZE) for label in labels]) / POINTS_PER_INCH
    leaf_inches = (width - AXIS_MARGIN) / leaves
    is_crowded = bool((label_inches > np.array(sizes) * leaf_inches).any())
    shown = uncrowded(middles, is_crowded * SMALL_TYPE_SIZE / POINTS_PER_INCH / leaf_inches)
    with paper_figure(width, 2.3 + is_crowded * label_inches.max()) as figure:
        axes = figure.subplots()
        link_colours = [colours[pattern] for pattern in tree.link_patterns]
        axes.add_collection(LineCollection(list(tree.links), colors=link_colours, linewidths=1.1))
        leaf_colours = [colours[pattern] for pattern in tree.leaf_patterns]
        axes.bar(range(leaves), layout.bottom, LEAF_WIDTH, color=leaf_colours)
        cut = axes.axhline(tree.cut, color=INK, linestyle="--", linewidth=0.7)
        axes.set(xlim=layout.x_range, ylim=layout.y_range)
        axes.set(xlabel="Clusters, by pattern", ylabel="Linkage distance (no unit)")
        axes.set_xticks(
            np.take(middles, shown), [labels[number] for number in shown], rotation=90 if is_crowded else 0
        )
        axes.tick_params("x", length=0)
        axes.spines["bottom"].set_visible(False)
        count = len(structure.patterns)
        add_legend(figure, {f"Cut into {count} pattern{'s' * (count > 1)}": cut})
    return figure


def trajectory_figure(
    structure: "Structure",
    vocabulary: Sequence[Label] = (),
    width: float | None = None,
    azimuth: float = AZIMUTH,
    elevation: float = ELEVATION,
) -> PaperFigure:
    """The angles are in radians."""
    width = width or _usual_width(structure)
    layout = TrajectoryLayout(structure)
    named = _longest_patterns(structure, vocabulary)
    colours = dict.fromkeys(range(len(structure.patterns)), UNLABELLED_COLOUR) | named | {UNKNOWN: MUTED}
    shown = np.unique(layout.patterns).tolist()
    names = {number: structure.patterns[number].label for number in named if number in shown}
    keys = [(name, colours[number]) for number, name in names.items()]
    if others := len(set(shown) - {*named, UNKNOWN}):
        keys.append((f"{others} other pattern{'s' * (others > 1)}", UNLABELLED_COLOUR))
    if UNKNOWN in shown:
        keys.append(("Not recognised", MUTED))
    entries: list[tuple[str, Artist]] = [(name, Line2D([], [], color=colour, lw=2)) for name, colour in keys]
    with paper_figure(width, 0.85 * min(width, 5)) as figure:
        axes = figure.add_subplot(projection="3d", proj_type="ortho", computed_zorder=False)
        axes.view_init(math.degrees(elevation), math.degrees(azimuth))
        # Grey lies under colour.
        for number in sorted(shown, key=names.__contains__):
            axes.plot(*_path_of(layout, number).T, color=colours[number], linewidth=0.6, **UNCLIPPED)
        dot_colours = [colours[state.pattern] for state in layout.dotted]
        dots = layout.points_at(layout.dot_rows).T
        outlined = {"edgecolors": INK, "linewidths": 0.4}
        axes.scatter(*dots, s=14, c=dot_colours, depthshade=False, zorder=3, **outlined, **UNCLIPPED)
        entries.append(("Sub-state", Line2D([], [], ls="", marker="o", mfc=PAPER, mec=INK, mew=0.4)))
        plate = {"boxstyle": "round,pad=0.15", "facecolor": PAPER, "alpha": 0.75, "linewidth": 0}
        above_dots = offset_copy(axes.transData, figure, y=3.5, units="points")
        for label, point in (each for each in layout.labels if each[0] in names.values()):
            text = fitted(label, LONGEST_LABEL)
            axes.text(
                *point,
                text,
                size=SMALL_TYPE_SIZE,
                ha="center",
                va="bottom",
                bbox=plate,
                transform=above_dots,
                zorder=4,
            )
        add_legend(figure, entries)
        _frame(axes, layout.points)
    return figure


def _frame(axes: Axes3D, points: Array) -> None:
    """One scale on all three axes, since distances in this space are what Isomap keeps."""
    low, high = points.min(0), points.max(0)
    sides = np.maximum(high - low, SHORTEST_SIDE * (high - low).max() or 1)
    limits = np.column_stack([low + high - sides, low + high + sides]) / 2
    axes.set(xlim=limits[0], ylim=limits[1], zlim=limits[2])
    each_axis = (axes.xaxis, axes.yaxis, axes.zaxis)
    for number, axis in enumerate(each_axis):
        axis.set_label_text(f"Isomap {number + 1}")
        axis.labelpad = -4
        axis.set_major_locator(MaxNLocator(round(5 * sides[number] / sides.max()) + 1, min_n_ticks=1))
        axis.set_tick_params(pad=-2)
        axis.set_pane_color(PAPER, 0)
    # matplotlib's layout overlooks the labels of 3D axes, so the box shrinks until they are on the page.
    figure = axes.figure
    for zoom in ZOOMS:
        axes.set_box_aspect(sides, zoom=zoom)
        figure.draw_without_rendering()
        corners = np.concatenate([axis.label.get_window_extent().corners() for axis in each_axis])
        above_legend = corners[:, 1].min() > figure.legends[0].get_window_extent().y1
        if above_legend and figure.bbox.count_contains(corners) == len(corners):
            break


def _usual_width(structure: "Structure") -> float:
    return COLUMN if len(structure.patterns) <= MOST_PATTERNS_IN_A_COLUMN else PAGE


def _colours(structure: "Structure", vocabulary: Sequence[Label]) -> dict[int, str]:
    colours = pattern_colours(structure, vocabulary, MUTED)
    return dict(zip(colours, map(line_colour, told_apart(list(colours.values()))), strict=True))


def _longest_patterns(structure: "Structure", vocabulary: Sequence[Label]) -> dict[int, str]:
    """The colours, by number, of as many as there are colours for: only its colour tells a path's pattern."""
    patterns = structure.patterns
    longest_first = sorted(range(len(patterns)), key=lambda number: -patterns[number].share)
    numbers = sorted(longest_first[: len(LABEL_COLOURS)])
    colours = told_apart([label_colour(patterns[number].label, vocabulary) for number in numbers])
    return dict(zip(numbers, map(line_colour, colours), strict=True))


def _path_of(layout: TrajectoryLayout, pattern: int) -> Array:
    """(samples, 3): the steps that start in this pattern, with NaN between its stretches."""
    own = layout.patterns == pattern
    reached = own | np.r_[False, own[:-1]]
    ends = np.flatnonzero(reached & ~own)
    points = np.where(reached[:, None], layout.points, np.nan)
    return np.insert(points, ends + 1, np.nan, axis=0)
