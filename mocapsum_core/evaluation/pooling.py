"""Metrics pooled over takes, with confidence intervals that treat the take as the unit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mocapsum_core.evaluation.coverage import COVERAGE_KEYS
from mocapsum_core.evaluation.metrics import number
from mocapsum_core.evaluation.timing import Timing, pool, timing_metrics
from mocapsum_core.evaluation.trials import Trial
from mocapsum_core.util.arrays import Array

CONFIDENCE = 0.95
Numbers = tuple[float | None, ...]


class Estimate(NamedTuple):
    """A pooled metric, the ends of its 95% interval, and its two baselines."""

    value: float | None
    low: float | None
    high: float | None
    even: float | None
    chance: float | None


def interval(
    sums: Array, statistic: Callable[[Array], Array], low: float = 0.0, high: float = np.inf
) -> Numbers:
    """The ends of the 95% interval of `statistic` of the total of (takes, ...) `sums`, within its range.

    It is the jackknife's, with Student's t: a bootstrap is far too narrow for a handful of takes.
    """
    from scipy.special import stdtrit

    takes = len(sums)
    if takes < 2:
        return None, None
    total = sums.sum(0)
    with np.errstate(invalid="ignore", divide="ignore"):
        error = np.sqrt((takes - 1) * np.var(statistic(total - sums)))
        value = statistic(total)
    reach = stdtrit(takes - 1, (1 + CONFIDENCE) / 2) * error
    return tuple(number(end) for end in np.clip([value - reach, value + reach], low, high))


@dataclass(frozen=True)
class Pool:
    """Timings of several takes, or of several references of one."""

    timings: Sequence[Timing]
    takes: Sequence[str]
    """The take of each timing."""

    @staticmethod
    def of(trials: Sequence[Trial]) -> "Pool":
        return Pool([trial.timing for trial in trials], [trial.take for trial in trials])

    @cached_property
    def timing(self) -> Timing:
        return pool(self.timings, self.takes)

    @cached_property
    def by_take(self) -> Array:
        """(takes, columns): the columns of each take's tally that add up."""
        tallies = np.array([timing.found for timing in self.timings])
        return summed_by_take(np.where(np.isfinite(tallies), tallies, 0), self.takes)

    def metric(self, key: str) -> Numbers:
        """The value, the evenly spaced one, and chance."""
        return tuple(map(number, self.timing.metrics()[key]))

    def in_full(self, key: str) -> Estimate:
        value, even, chance = self.metric(key)
        highest = np.inf if key.endswith("_s") else 1.0
        low, high = interval(self.by_take, lambda tally: timing_metrics(tally)[key], high=highest)
        return Estimate(value, low, high, even, chance)


def summed_by_take(values: Array, takes: Sequence[str]) -> Array:
    names, places = np.unique(takes, return_inverse=True)
    sums = np.zeros((len(names), *values.shape[1:]))
    np.add.at(sums, places, values)
    return sums


def pooled_coverage(trials: Sequence[Trial], key: str) -> Estimate:
    """The mean of one of `COVERAGE_KEYS`, in which each take counts once."""
    by_take = {trial.take: trial.coverage[COVERAGE_KEYS.index(key)] for trial in trials}
    values = np.array(list(by_take.values()))
    if key == "rebuild_error":
        # Errors of different takes and units compare only as ratios to even spacing.
        values = values / np.where(values[:, 1:2] > 0, values[:, 1:2], np.nan)
    values = values[np.isfinite(values).all(1)]
    if not len(values):
        return Estimate(None, None, None, None, None)
    sums = np.stack([values[:, 0], np.ones(len(values))], 1)
    limits = (0.0, np.inf) if key == "rebuild_error" else (-1.0, 1.0)
    value, even, chance = map(number, values.mean(0))
    low, high = interval(sums, lambda total: total[..., 0] / total[..., 1], *limits)
    return Estimate(value, low, high, even, chance)
