"""The paper's Figure 10 as bars, with the intervals and chance levels that it lacks."""

import math
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from mocapsum_core.evaluation.paper_tables import full_columns
from mocapsum_core.figures.sheet import INK, MUTED, RULE, Box, Shape, Sheet, Text
from mocapsum_core.figures.wrapping import wrapped
from mocapsum_core.util.table import Table

WIDTH, LEFT, RIGHT, ROW, TOP = 700.0, 190.0, 40.0, 14.0, 40.0
COLOURS = {"sae": "#3d8fd1", "pca": "#56b4e9", "raw": "#b9c2cf", "": "#009e73"}
CHANCE = "#d55e00"
VALUE, LOW, HIGH, _, BY_CHANCE = full_columns("Shift (s)")


def shift_chart(table: Table) -> Iterator[Sheet]:
    """A sheet for each group of Figure 10's table, all on one scale."""
    records: list[dict[str, Any]] = [each for each in table.records() if each.get(VALUE) is not None]
    shifts = [each.get(key) or 0 for each in records for key in (VALUE, BY_CHANCE)]
    longest = 1.25 * max(shifts, default=0) or 1
    for group, rows in groupby(records, key=lambda each: each[table.columns[0]]):
        yield _sheet(f"{table.columns[0]}: {group}", list(rows), longest)


def _sheet(group: str, records: list[dict[str, Any]], longest: float) -> Sheet:
    def x(seconds: float) -> float:
        return LEFT + (WIDTH - LEFT - RIGHT) * min(seconds / longest, 1)

    bottom = TOP + ROW * len(records)
    shapes: list[Shape] = [
        *(Text(0, 24, line, 10, bold=True) for line in wrapped(group, LEFT - 10, 10, True)),
        Text(LEFT, 24, "Average shift in seconds; shorter is better. Black: 95% interval.", 8, MUTED),
        Box(WIDTH - RIGHT - 40, 16, 2, 10, CHANCE),
        Text(WIDTH - RIGHT - 34, 24, "chance", 8, MUTED),
    ]
    decade = 10 ** math.floor(math.log10(longest / 2))
    step = next(decade * factor for factor in (0.5, 1, 2, 5) if longest / (decade * factor) <= 8)
    for tick in (step * count for count in range(int(longest / step) + 1)):
        shapes += [
            Box(x(tick), TOP - 4, 0.5, bottom - TOP + 4, RULE),
            Text(x(tick), bottom + 11, f"{tick:g}", 8, MUTED, anchor="middle"),
        ]
    for place, record in enumerate(records):
        y = TOP + ROW * place
        features = record.get("Features", "")
        name = f"{record['Method']}, {features}" if features else record["Method"]
        shapes += [
            Text(LEFT - 8, y + 8, name, 8, anchor="end"),
            Box(LEFT, y, x(record[VALUE]) - LEFT, ROW - 4, COLOURS[features]),
            Box(x(record[BY_CHANCE]) - 1, y - 1, 2, ROW - 2, CHANCE),
            Text(WIDTH, y + 8, f"{record[VALUE]:.2f}", 8, anchor="end"),
        ]
        if record.get(LOW) is not None:
            shapes.append(Box(x(record[LOW]), y + 4.5, x(record[HIGH]) - x(record[LOW]), 1, INK))
    return Sheet(WIDTH, bottom + 18, shapes)
