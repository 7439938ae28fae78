"""How much later one dancer moves than another: the peak of the cross-correlation of their curves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from scipy.signal import find_peaks

from mocapsum_core.measures.repetitions import Repetition
from mocapsum_core.recording import Clock
from mocapsum_core.util.arrays import Array

LONGEST_LAG_S = 1.0
RATE = 30
"""Samples a second. The peak is placed between them by a parabola."""
LEAST_CORRELATION = 0.5
LEAST_PROMINENCE = 0.1
LEAST_EVIDENCE = 4.0
"""Standard errors by which a peak must exceed no correlation. Many lags are tried, so two would not do."""
RIVAL_MARGIN = 0.05
"""Peaks within this of the highest are as good, as each cycle of a repeating step gives one."""

Sides = Literal["same", "opposite"]


@dataclass(frozen=True)
class Lag:
    """How much later `partner` moves than `dancer`, by one measure.

    Attributes
    ----------
    figure : str
        The label of the figure; empty for the whole take.
    measure, dancer, partner : str
        The measure is named as it is for `dancer`.
    lag_s : float or None
        Positive where the partner is later, and negative where earlier. None without a clear peak.
    correlation : float or None
        At that lag.
    sides : {"same", "opposite"} or None
        Whether the partner's same side matches best, or the opposite one, as when a couple face each other.
    """

    figure: str
    measure: str
    dancer: str
    partner: str
    lag_s: float | None = None
    correlation: float | None = None
    sides: Sides | None = None


class Peak(NamedTuple):
    lag_s: float
    correlation: float
    sides: Sides
    is_strong: bool
    """It is high enough not to be chance."""


class Window:
    """Even samples of the repetitions, and of enough around them for the partner to be early or late."""

    def __init__(self, repetitions: Sequence[Repetition], clock: Clock) -> None:
        self.reach = round(LONGEST_LAG_S * RATE)
        inside = np.zeros(int(clock.duration * RATE) + 1, bool)
        near = inside.copy()
        for each in repetitions:
            start, stop = (round(clock.time_at(row) * RATE) for row in (each.start, each.stop))
            inside[start:stop] = True
            near[max(start - self.reach, 0) : stop + self.reach] = True
        self._rows = clock.positions_at(np.flatnonzero(near) / RATE)
        self.inside = inside[near]

    def sampled(self, values: Array) -> Array:
        return np.asarray(np.interp(self._rows, np.arange(len(values)), values, right=np.nan))


def clear_peak(window: Window, ours: Array, theirs: Mapping[Sides, Array]) -> Peak | None:
    """Of curves with a value for each row. Of equal peaks it takes one that is clearly nearest to no lag."""
    own = np.where(window.inside, window.sampled(ours), np.nan)
    peaks = [
        peak
        for sides, values in theirs.items()
        for peak in _peaks(own, window.sampled(values), window.reach, sides)
    ]
    if not peaks:
        return None
    highest = max(peak.correlation for peak in peaks)
    rivals = [peak for peak in peaks if peak.correlation >= highest - RIVAL_MARGIN]
    nearest = min(rivals, key=lambda peak: abs(peak.lag_s))
    # Both sides may peak at one lag, as when both knees bend together.
    agreeing = [peak for peak in rivals if abs(peak.lag_s - nearest.lag_s) <= 1 / RATE]
    if any(abs(peak.lag_s) < 2 * abs(nearest.lag_s) for peak in rivals if peak not in agreeing):
        return None
    best = max(agreeing, key=lambda peak: peak.correlation)
    return best if best.is_strong else None


def _peaks(ours: Array, theirs: Array, reach: int, sides: Sides) -> list[Peak]:
    known = int(np.isfinite(ours + theirs).sum())
    if known <= 2 * reach:
        return []
    curve = _correlations(ours, theirs, reach)
    # Smooth curves hold fewer independent values than samples, by Bartlett's formula.
    overlap = float(_correlations(ours, ours, reach) @ _correlations(theirs, theirs, reach))
    least = max(LEAST_CORRELATION, np.tanh(LEAST_EVIDENCE * np.sqrt(max(overlap, 1) / known)))
    peaks = []
    for place in find_peaks(curve, prominence=LEAST_PROMINENCE)[0].tolist():
        before, top, after = curve[place - 1 : place + 2].tolist()
        between = (before - after) / (2 * min(before - 2 * top + after, -1e-12))
        height = min(top - (before - after) * between / 4, 1.0)
        peaks.append(Peak((place + between - reach) / RATE, height, sides, height >= least))
    return peaks


def _correlations(ours: Array, theirs: Array, reach: int) -> Array:
    """Pearson's r of ours with theirs from `reach` samples earlier to as many later, where both are known."""
    our_known, their_known = np.isfinite(ours).astype(float), np.isfinite(theirs).astype(float)
    x, y = (np.nan_to_num(values - np.nanmean(values)) for values in (ours, theirs))

    def total(one: Array, other: Array) -> Array:
        return np.correlate(np.pad(other, reach), one)

    count = np.maximum(total(our_known, their_known), 1)
    sum_x, sum_y = total(x, their_known), total(our_known, y)
    covariance = total(x, y) - sum_x * sum_y / count
    variances = (total(x * x, their_known) - sum_x**2 / count) * (total(our_known, y * y) - sum_y**2 / count)
    return np.asarray(covariance / np.sqrt(np.where(variances > 0, variances, np.inf)))
