"""The study's charts: the paper's Figure 10, and the annotators' agreement. Importing it loads matplotlib."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from mocapsum_core.evaluation.paper_tables import full_columns
from mocapsum_core.figures.plots.paper import (
    LINE_COLOURS,
    PAGE,
    PaperFigure,
    add_legend,
    fitted,
    paper_figure,
)
from mocapsum_core.figures.sheet import INK, MUTED, RULE
from mocapsum_core.study.meetings import BETWEEN
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.table import Table

BLUE, VERMILION = LINE_COLOURS[:2]
FEATURE_COLOURS = {"sae": "#3d8fd1", "pca": "#56b4e9", "raw": "#b9c2cf", "": "#009e73"}
ROW_INCHES, AXIS_INCHES, NAME_INCHES = 0.19, 0.7, 1.7


def shift_chart(table: Table) -> PaperFigure:
    """Figure 10's table as bars, with the intervals and chance levels that the paper lacks."""
    title, *_, by_chance = full_columns("Shift (s)")
    tag = table.columns[0]
    groups = {name: list(rows) for name, rows in groupby(table.records(), key=lambda each: each[tag])}
    heights = [ROW_INCHES * len(records) + AXIS_INCHES / 2 for records in groups.values()]
    with paper_figure(PAGE, sum(heights) + AXIS_INCHES / 2) as figure:
        panels = figure.subplots(len(groups), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
        for axes, (group, records) in zip(panels, groups.items(), strict=True):
            features = [str(each.get("Features", "")) for each in records]
            names = [
                f"{each['Method']}, {kind}".removesuffix(", ")
                for each, kind in zip(records, features, strict=True)
            ]
            places = _name_rows(axes, names)
            axes.barh(
                places, _numbers(records, title), 0.7, color=[FEATURE_COLOURS[kind] for kind in features]
            )
            intervals = _draw_intervals(axes, records, title, INK)
            (chance,) = axes.plot(_numbers(records, by_chance), places, "|", color=VERMILION, ms=9, mew=1.6)
            axes.set_title(fitted(f"{tag}: {group}", PAGE / 2))
        panels[-1].set_xlabel("Average shift from the marks (s); shorter is better")
        add_legend(figure, {"95% interval": intervals, "Chance": chance})
    return figure


def agreement_chart(kappas: Table, biases: Table) -> PaperFigure:
    """The timing kappa of each pair and of all, beside each annotator's bias."""
    rows = max(len(kappas.rows), len(biases.rows), 4)
    with paper_figure(PAGE, ROW_INCHES * rows + AXIS_INCHES) as figure:
        left, right = figure.subplots(1, 2)
        for axes, table, title in ((left, kappas, "Timing kappa"), (right, biases, "Bias (s)")):
            records = table.records()
            places = _name_rows(axes, [_both_fitted(str(row[0])) for row in table.rows])
            axes.axvline(0, color=MUTED, linewidth=0.6)
            intervals = _draw_intervals(axes, records, title, BLUE)
            axes.plot(_numbers(records, title), places, "o", color=BLUE, clip_on=False)
            axes.set_title(table.title)
        overall = _numbers(kappas.records(), "Timing kappa")[-1]
        (diamond,) = left.plot(overall, len(kappas.rows) - 1, "D", color=VERMILION, ms=5, clip_on=False)
        left.set_xlim(min(left.get_xlim()[0], -0.02), 1)
        left.set_xlabel("Timing kappa (0 is chance)")
        reach = max(map(abs, right.get_xlim()))
        right.set_xlim(-reach, reach)
        right.set_xlabel("Early ← seconds → late")
        add_legend(
            figure, {"95% interval over takes": intervals, f"All {len(biases.rows)} annotators": diamond}
        )
    return figure


def _both_fitted(names: str) -> str:
    """Of a pair's long names each is cut short, so that neither is lost."""
    if fitted(names, NAME_INCHES) == names or BETWEEN not in names:
        return names
    return BETWEEN.join(fitted(name, 0.45 * NAME_INCHES) for name in names.split(BETWEEN, 1))


def _name_rows(axes: Axes, names: Sequence[str]) -> range:
    """Label a row for each name, from the top down, and return their places."""
    places = range(len(names))
    axes.set_yticks(places, [fitted(name, NAME_INCHES) for name in names])
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x", color=RULE)
    return places


def _draw_intervals(axes: Axes, records: Sequence[dict[str, Any]], title: str, colour: str) -> Any:
    low, high = (_numbers(records, column) for column in full_columns(title)[1:3])
    return axes.hlines(range(len(records)), low, high, colors=colour)


def _numbers(records: Sequence[dict[str, Any]], column: str) -> Array:
    """NaN where there is none."""
    return np.array([each.get(column) for each in records], dtype=float)
