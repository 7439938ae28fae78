"""The mean and spread of measures over a figure's repetitions, in normalised time."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from mocapsum_core.errors import MocapError
from mocapsum_core.figures.plots.curves import (
    SIDE_COLOURS,
    by_quantity,
    label_quantity,
    say_no_values,
    side_entries,
)
from mocapsum_core.figures.plots.paper import (
    COLUMN,
    PAGE,
    SMALL_TYPE_SIZE,
    PaperFigure,
    add_legend,
    fitted,
    paper_figure,
)
from mocapsum_core.figures.sheet import INK

if TYPE_CHECKING:
    from mocapsum_core.measures.repetitions import Profile

MOST_PANELS = 60
NARROWEST_PANEL, LOWEST_PANEL, TALLEST_PANEL, USUAL_HEIGHT = 1.4, 1.05, 1.6, 6.0
"""Inches. Panels are lowered to keep the figure within the last, as far as they can be."""
SPREAD_OPACITY = 0.2


def repetitions_figure(profiles: Sequence["Profile"], width: float | None = None) -> PaperFigure:
    """A panel for each quantity in each figure. Those of one quantity share their scale."""
    figures = list(dict.fromkeys(profile.figure for profile in profiles))
    of_figure = {
        label: by_quantity((each.measure, each) for each in profiles if each.figure == label)
        for label in figures
    }
    quantities = list(dict.fromkeys(quantity for panels in of_figure.values() for quantity in panels))
    panels = [
        (quantity, label) for quantity in quantities for label in figures if quantity in of_figure[label]
    ]
    if not any(len(profile.courses) for profile in profiles):
        raise MocapError(
            "There is nothing to average: the lane has no repetition in which a measure has values."
        )
    if len(panels) > MOST_PANELS:
        raise MocapError(
            f"A figure holds {MOST_PANELS} panels, and these need {len(panels)}: "
            "choose fewer measures, or one figure of the dance."
        )
    width = width or (COLUMN if len(panels) <= 2 else PAGE)
    fitting = max(int(width // NARROWEST_PANEL), 1)
    # Each figure has a column of its own where there is room.
    across = len(figures) if 1 < len(figures) <= fitting else fitting
    down = math.ceil(len(panels) / across)
    across = min(across, len(panels)) if len(figures) > 1 else math.ceil(len(panels) / down)
    height = min(max(USUAL_HEIGHT / down, LOWEST_PANEL), TALLEST_PANEL)
    with paper_figure(width, 0.45 + height * down) as figure:
        firsts: dict[tuple[str, str], Axes] = {}
        for place, (quantity, label) in enumerate(panels):
            axes = figure.add_subplot(down, across, place + 1, sharey=firsts.get(quantity))
            if quantity not in firsts or place % across == 0:
                label_quantity(axes, *quantity, height - 0.2)
            firsts.setdefault(quantity, axes)
            _draw_panel(axes, label, of_figure[label][quantity], width / across - 0.45)
            if place + across >= len(panels):
                axes.set_xlabel("Time in the figure (%)" if across < 4 else "Time (%)", size=SMALL_TYPE_SIZE)
        figure.align_ylabels()
        sides = side_entries(side for quantity, label in panels for side in of_figure[label][quantity])
        spread = Patch(facecolor=INK, alpha=SPREAD_OPACITY)
        add_legend(figure, [*sides, ("Mean", Line2D([], [], color=INK)), ("± 1 SD", spread)])
    return figure


def _draw_panel(axes: Axes, label: str, sides: dict[str, "Profile"], inches: float) -> None:
    for side, profile in sides.items():
        mean, sd, colour = profile.mean, profile.sd, SIDE_COLOURS[side]
        axes.fill_between(
            profile.percent, mean - sd, mean + sd, color=colour, alpha=SPREAD_OPACITY, linewidth=0
        )
        axes.plot(profile.percent, mean, color=colour, linewidth=1.1)
    counts = sorted({len(profile.courses) for profile in sides.values()})
    if not any(counts):
        say_no_values(axes)
    how_many = "n = " + "–".join(map(str, counts))
    axes.set_title(
        f"{fitted(label, inches - 0.45)}, {how_many}" if label else how_many, size=SMALL_TYPE_SIZE, pad=3
    )
    axes.set(xlim=(0, 100), xticks=(0, 50, 100) if inches < 1.6 else (0, 25, 50, 75, 100))
