"""The results that are shown as a chart with axes, and the tables that stand for very long ones."""

from typing import TYPE_CHECKING, Any

import numpy as np

from mocapsum_core.notebook.contents import tables_in
from mocapsum_core.util.table import Cell, Table

if TYPE_CHECKING:
    from mocapsum_core.figures.plots.paper import PaperFigure
    from mocapsum_core.measures.result import Measurements

MOST_CURVES = 16


def chart_and_tables(value: Any) -> tuple["PaperFigure | None", list[Table]]:
    """A table with a row for every frame is slow to make and tells nothing at a glance, so none is given."""
    match type(value).__name__:
        case "Alignment":
            from mocapsum_core.figures.plots.alignment import alignment_figure

            differences = value.differences()
            is_matched = np.isfinite(value.to_positions).any()
            return alignment_figure(value, differences) if is_matched else None, [differences.table()]
        case "Measurements":
            from mocapsum_core.figures.plots.plotting import plot

            chart = plot(value, "measures") if 0 < len(value.measures) <= MOST_CURVES else None
            return chart, [_ranges(value) if value.lane is None else value.table()]
        case "Report" if value.chart:
            return value.figure(), tables_in(value)
    return None, tables_in(value)


def _ranges(measured: "Measurements") -> Table:
    rows: list[tuple[Cell, ...]] = []
    for measure in measured.measures:
        values = measured.curves[measure.name]
        known = values[np.isfinite(values)]
        spread = np.quantile(known, (0, 0.5, 1)).tolist() if len(known) else [None] * 3
        rows.append((measure.name, measure.unit, *spread))
    note = "to_dataframe() gives a row for each frame."
    return Table(
        f"Measures of {measured.take.name}", ("Measure", "Unit", "Least", "Median", "Most"), rows, note
    )
