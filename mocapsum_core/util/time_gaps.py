"""Finding the rows that are missing from a table by its times, however much its clock jitters."""

import numpy as np

from mocapsum_core.util.arrays import Array

_LONGEST_ORDINARY = 1.75
"""Times the median step. Rounding makes steps of 1.5 times, and a missing row of twice."""
_NEIGHBOURS = 7
_SIGMAS = 3.5
_SIGMA_PER_MAD = 1.48
_TICKS = (1, 1.5625, 10)
"""The leading digits of what times are rounded to: a decimal place, or the 1/64 s of Windows' clock."""
_MOST_GROWTH = 4


def frames_by_time(times: Array) -> Array:
    """The frame of each row, counted from 0. Rows follow one another unless the times show a gap."""
    rows = np.arange(len(times))
    known = np.flatnonzero(np.isfinite(times))
    if len(known) < 4:
        return rows
    timed = rows[known[0] : known[-1] + 1]
    steps = np.diff(times if len(known) == len(rows) else np.interp(timed, known, times[known]))
    if steps.min() < 0 or not steps.any():
        return rows
    missing = np.zeros(len(rows))
    missing[timed[1:]] = _missing_rows(steps)
    is_mostly_gaps = missing.sum() > (_MOST_GROWTH - 1) * len(rows) or np.median(missing[1:]) > 0
    return rows if is_mostly_gaps else rows + missing.cumsum().astype(int)


def _missing_rows(steps: Array) -> Array:
    """How many rows each step passes over."""
    missing = np.zeros(len(steps))
    usual = float(np.median(steps[steps > 0]))
    longest = (_LONGEST_ORDINARY + _is_rounded_to(usual, steps)) * usual
    if steps.max() < longest:
        return missing
    # Rows that were held up arrive in a burst, whose short steps make up for the long one before them.
    leader = np.maximum.accumulate(np.where(steps < usual / 2, 0, np.arange(len(steps))))
    spans, counts = (np.bincount(leader, each, len(steps)) for each in (steps, None))
    is_ordinary = spans - (counts - 1) * usual < longest
    excess = spans / (spans[is_ordinary].sum() / counts[is_ordinary].sum()) - counts
    jitter = _SIGMA_PER_MAD * float(np.median(np.abs(excess[is_ordinary])))
    suspects = np.flatnonzero(excess > max(0.6, _SIGMAS * jitter))
    # After a gap the rows stay late, while after a late stamp they are on time again.
    lateness = np.append(0, np.cumsum(np.where(np.isin(leader, suspects), 0, excess)))
    reach = np.arange(_NEIGHBOURS)
    before = np.median(lateness.take(suspects[:, None] - reach, mode="clip"), axis=1)
    after = np.median(lateness.take(suspects[:, None] + 1 + reach, mode="clip"), axis=1)
    missing[suspects] = np.round(excess[suspects] + after - before).clip(0)
    return missing


def _is_rounded_to(tick: float, steps: Array) -> bool:
    """Times that are rounded almost to their own step take a double step at regular intervals."""
    digits = tick / 10 ** np.floor(np.log10(tick))
    spacings = np.diff(np.flatnonzero(np.abs(steps / tick - 2) < 0.25))
    if len(spacings) < 3 or not np.isclose(digits, _TICKS, rtol=0.03).any():
        return False
    return bool(np.mean(np.abs(spacings - np.median(spacings)) <= 1) > 0.9)
