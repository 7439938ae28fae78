"""Measuring an hour of two dancers, beside the cleaning that every analysis of it begins with."""

import mocapsum_core as ms
from mocapsum_core.exchange.table_files import as_csv
from support.measuring import best_seconds, report

HOUR = 432_000


def test_an_hour_of_a_couple(long_take):
    take = ms.load(long_take(HOUR))
    cleaning, _ = best_seconds(lambda: ms.clean(take), 1)
    marks = ms.Lane(name="Marks", marks=[ms.Mark(row) for row in range(0, HOUR, 60)])
    figures = [ms.Segment(row, row + 480, label="ABCD"[row // 480 % 4]) for row in range(0, HOUR, 480)]
    found = ms.measure(take, ms.Lane(name="Figures", kind="segments", segments=figures))
    for what, work in {
        "one angle": lambda: ms.measure(take, None, ["a_left_knee_angle"]),
        "the usual measures at 7,200 marks": lambda: ms.measure(take, marks).table(),
        "mean and spread of 900 repetitions": found.profile_table,
        "lags in four figures": found.lag_table,
        "every frame as CSV": lambda: as_csv(ms.measure(take).table()),
    }.items():
        seconds, _ = best_seconds(work, 1)
        report(f"Measure an hour of a couple: {what}", seconds, baseline=cleaning, baseline_name="cleaning")
