"""Each method's scores take by take, and paired tests between the methods over the takes."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from mocapsum_core.evaluation.pooling import CONFIDENCE, Pool, pooled_coverage
from mocapsum_core.evaluation.timing import KEYS, MARKS
from mocapsum_core.evaluation.trials import Trial, Variant
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.table import Cell, PValue, Table

FEWEST_TAKES = 6
"""With fewer, even a method that wins every take does so by luck more than once in twenty (2 / 2⁵)."""
NEGLIGIBLE = 1e-9
"""A difference between scores that is only rounding."""


class PairedTest(NamedTuple):
    """The mean of some differences, its 95% interval, Cohen's dz, and the two-sided t-test."""

    mean: float
    low: float | None = None
    high: float | None = None
    effect: float | None = None
    t: float | None = None
    p: float | None = None


def paired_test(differences: Array) -> PairedTest:
    """Only the mean, where the takes are too few or the differences do not vary."""
    from scipy.stats import ttest_1samp

    mean = float(differences.mean())
    if len(differences) < FEWEST_TAKES or np.ptp(differences) < NEGLIGIBLE:
        return PairedTest(mean)
    test = ttest_1samp(differences, 0)
    low, high = np.clip(test.confidence_interval(CONFIDENCE), -1, 1).tolist()
    effect = mean / float(differences.std(ddof=1))
    return PairedTest(mean, low, high, effect, float(test.statistic), PValue(test.pvalue))


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's (1979) correction for many tests. Those that could not be made do not count."""
    made = sorted((p, place) for place, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for rank, (p, place) in enumerate(made):
        highest = max(highest, (len(made) - rank) * p)
        adjusted[place] = PValue(min(highest, 1.0))
    return adjusted


def _by_take_and_variant(trials: Sequence[Trial]) -> dict[tuple[str, Variant], list[Trial]]:
    """A take has a trial of each variant for each of its references."""
    grouped: dict[tuple[str, Variant], list[Trial]] = {}
    for trial in trials:
        grouped.setdefault((trial.take, trial.variant), []).append(trial)
    return grouped


def scores_by_take(trials: Sequence[Trial], tag: str = "", values: dict[str, str] | None = None) -> Table:
    """A row for each take and method. `values` holds each take's value of a `tag`."""
    rows: list[list[Cell]] = []
    for (take, variant), own in _by_take_and_variant(trials).items():
        pool = Pool.of(own)
        found = pool.timing.found
        counts = [int(found[MARKS]), int(found[KEYS])] if found[MARKS] else [None, None]
        timing = [pool.metric(key)[0] for key in ("recall", "precision", "key_to_mark_s")]
        coverage = [pooled_coverage(own, key).value for key in ("correlation", "rebuild_error")]
        names = [take, (values or {}).get(take), variant.title, variant.features]
        rows.append([*names, *counts, *pool.metric("f1"), *timing, *coverage])
    columns = [
        *("Take", tag, "Method", "Features", "Marks", "Key frames", "F1", "F1: even", "F1: chance"),
        *("Recall", "Precision", "Shift (s)", "Correlation", "Rebuild error / even"),
    ]
    note = "With several annotators, a take's marks are added up, and its key frames count against each."
    return Table("Scores for each take", columns, rows, note, "By take").without_empty_columns()


def paired_tests(trials: Sequence[Trial]) -> Table:
    """Each two methods' F1 compared over the takes, with the better of the two first."""
    scores: dict[Variant, dict[str, float]] = {}
    for (take, variant), own in _by_take_and_variant(trials).items():
        if variant.method and (f1 := Pool.of(own).metric("f1")[0]) is not None:
            scores.setdefault(variant, {})[take] = f1
    ranked = sorted(scores, key=lambda variant: -np.mean(list(scores[variant].values())))
    rows: list[list[Cell]] = []
    tests = []
    for better, worse in combinations(ranked, 2):
        differences = np.array([f1 - scores[worse][take] for take, f1 in scores[better].items()])
        wins, losses = (int(np.sum(sign * differences > NEGLIGIBLE)) for sign in (1, -1))
        tests.append(paired_test(differences))
        rows.append([better.name, worse.name, len(differences), wins, losses, *tests[-1]])
    for row, adjusted in zip(rows, holm([test.p for test in tests]), strict=True):
        row.append(adjusted)
    columns = [
        *("Method", "Against", "Takes", "Wins", "Losses"),
        *("F1 gain", "F1 gain: 95% from", "F1 gain: 95% to", "Effect (dz)", "t", "p", "p: Holm"),
    ]
    note = _test_note(len({trial.take for trial in trials}), sum(test.p is not None for test in tests))
    return Table("Paired tests between methods", columns, rows, note, "Paired tests")


def _test_note(takes: int, tests: int) -> str:
    gain = "The gain is the mean over takes of the difference in F1, so each take counts once."
    if takes < FEWEST_TAKES:
        return (
            f"No test is made: it needs {FEWEST_TAKES} takes, and there {'is' if takes == 1 else 'are'} "
            f"{takes}. With so few, even winning every take could be luck. {gain}"
        )
    return (
        f"{gain} The test is the two-sided paired t-test with {takes - 1} degrees of freedom, and the effect "
        f"is the gain over its standard deviation. Report Holm's p, which is corrected for the number of "
        f"tests ({tests}); the intervals are not. A p above 0.05 does not show that two methods are equal. "
        "Differences that are the same in every take cannot be tested."
    )
