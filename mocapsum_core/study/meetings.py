"""Two annotators' marks on one take, and what many such meetings say of timing: kappa and bias."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mocapsum_core.evaluation.metrics import number
from mocapsum_core.evaluation.paper_tables import full_columns
from mocapsum_core.evaluation.pooling import Numbers, Pool, interval, summed_by_take
from mocapsum_core.evaluation.stretch import Stretch
from mocapsum_core.evaluation.timing import HITS, KEYS, MARKS, Timing
from mocapsum_core.project.model import Mark
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.names import name_key
from mocapsum_core.util.table import Cell, Table

OVERALL = "Overall"
BETWEEN = " – "
"""What stands between the names of a pair."""


@dataclass(frozen=True)
class Meeting:
    """Two annotators on one take."""

    take: str
    annotators: tuple[str, str]
    timing: Timing
    pairs: list[tuple[Mark, Mark]]
    later_s: list[float]
    """For each pair, how much later the second annotator's mark is."""
    stretch: Stretch
    left_out: int
    """How many of their marks lie beyond the stretch."""


def timing_kappa(meetings: Sequence[Meeting]) -> Numbers:
    """(F1 − chance) / (1 − chance) of all the meetings' marks together, and the ends of its 95% interval.

    With no tolerance this is Cohen's kappa of "marked or not" over the frames, and for more than two
    annotators Conger's (1980).
    """

    def kappa(sums: Array) -> Array:
        matched, by_chance, marks = np.moveaxis(sums, -1, 0)
        # Where chance matches every mark, nothing can be beyond it.
        room = np.where(np.isclose(marks, by_chance), np.nan, marks - by_chance)
        beyond_chance: Array = (matched - by_chance) / room
        return beyond_chance

    timings = [each.timing for each in meetings]
    counts = [[2 * one.found[HITS], 2 * one.chance[HITS], one.found[[MARKS, KEYS]].sum()] for one in timings]
    by_take = summed_by_take(np.array(counts), [each.take for each in meetings])
    return number(kappa(by_take.sum(0))), *interval(by_take, kappa, -1, 1)


def pair_table(
    title: str,
    short_title: str,
    columns: Sequence[str],
    cells: Callable[[Sequence[Meeting]], list[Cell]],
    meetings: Sequence[Meeting],
    note: str,
) -> Table:
    """A row of `cells` for each pair of annotators, and last one for them all."""
    by_pair: dict[tuple[str, str], list[Meeting]] = {}
    for each in meetings:
        by_pair.setdefault(each.annotators, []).append(each)
    pairs = sorted(by_pair)
    groups = [*(by_pair[pair] for pair in pairs), meetings]
    figures = Table(title, columns, [cells(group) for group in groups]).without_empty_columns()
    *by_row, overall = figures.rows

    def named(headings: Sequence[str], names: Iterable[Sequence[str]], last: Sequence[Cell]) -> Table:
        rows = [[*name, *row] for name, row in zip(names, by_row, strict=True)]
        all_columns = [*headings, *figures.columns]
        return Table(title, all_columns, [*rows, [*last, *overall]], note, short_title, [len(pairs)])

    shown = named(["Annotators"], ([BETWEEN.join(pair)] for pair in pairs), [OVERALL])
    return replace(shown, as_data=named(["Annotator", "Other annotator"], pairs, [None, None]))


def kappa_table(meetings: Sequence[Meeting]) -> Table:
    """Its last row is the one figure for all the annotators."""

    def cells(group: Sequence[Meeting]) -> list[Cell]:
        pool = Pool([each.timing for each in group], [each.take for each in group])
        f1, _, chance = pool.metric("f1")
        return [len(pool.by_take), f1, chance, *timing_kappa(group)]

    columns = ["Takes", "F1", "F1: chance", *full_columns("Timing kappa")[:3]]
    note = f"{kappa_sentence(meetings)} It is (F1 − chance) / (1 − chance), over the marks of all pairs."
    return pair_table("Agreement on time, beyond chance", "Timing kappa", columns, cells, meetings, note)


def kappa_sentence(meetings: Sequence[Meeting]) -> str:
    kappa, low, high = timing_kappa(meetings)
    whose = f"the {len({name for each in meetings for name in each.annotators})} annotators"
    if kappa is None:
        return f"There is no timing kappa for {whose}: they have no marks, or chance would match them all."
    ends = "" if low is None else f" (95% interval {low:z.2f} to {high:z.2f})"
    meaning = "they agree on when to mark no more than chance would"
    if kappa > 0:
        meaning = f"they match {kappa:.0%} of the marks that chance would leave unmatched"
    return f"The timing kappa of {whose} is {kappa:z.2f}{ends}: {meaning}; 1 is perfect, and 0 is chance."


def bias_table(meetings: Sequence[Meeting]) -> Table:
    """How much later than the others each annotator marks the same moment."""
    offsets: dict[str, list[tuple[str, float]]] = {}
    for each in meetings:
        for name, sign in zip(each.annotators, (-1, 1), strict=True):
            offsets.setdefault(name, []).extend((each.take, sign * seconds) for seconds in each.later_s)
    return Table(
        "Each annotator's bias",
        ["Annotator", "Takes", "Pairs", *full_columns("Bias (s)")[:3], "SD (s)", "Tendency"],
        [[name, *_bias_cells(offsets[name])] for name in sorted(offsets, key=name_key)],
        "The mean time from another annotator's mark to this one's, over the matched pairs: above 0 is late, "
        "and below 0 early. It is relative, so one late annotator makes the others a little early. A "
        "tendency is named only if the interval excludes 0, which takes two takes or more. Marks farther "
        "apart than the tolerance have no partner, so measure a bias near it again with a wider one.",
        "Bias",
    )


def _bias_cells(offsets: Sequence[tuple[str, float]]) -> list[Cell]:
    if not offsets:
        return [0, 0, *[None] * 5]
    seconds = np.array([late for _, late in offsets])
    by_take = summed_by_take(np.stack([seconds, np.ones(len(seconds))], 1), [take for take, _ in offsets])
    low, high = interval(by_take, lambda sums: sums[..., 0] / sums[..., 1], -np.inf)
    tendency = None
    if low is not None and high is not None:
        # Rounded, since offsets that cancel do not quite add up to 0.
        tendency = "late" if round(low, 9) > 0 else "early" if round(high, 9) < 0 else "unclear"
    spread = float(seconds.std(ddof=1)) if len(seconds) > 1 else None
    return [len(by_take), len(seconds), float(seconds.mean()), low, high, spread, tendency]
