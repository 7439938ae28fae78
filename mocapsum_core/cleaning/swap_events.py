"""Moments at which points jump to each other's places, and the swaps among them that last.

A swap that covers much of a take spoils the bone lengths by which swaps are judged, so it is found first,
by whether undoing it makes the body more rigid.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mocapsum_core.cleaning.jumps import Jumps
from mocapsum_core.cleaning.links import OUTLIER_SHARE, SAMPLE_FRAMES, Figure, gather, lengths, usual_range
from mocapsum_core.util.arrays import Array, even_sample, nan_median, runs
from mocapsum_core.util.progress import Progress, paced

STAGE = "Mending swapped markers"
CROWD = 4
RIGID = 0.003
"""In body sizes: the play of a link that is as rigid as links get."""
TIGHTER = 2.0
"""The log of the factor by which the plays of all links, multiplied together, must shrink."""


class Trade(NamedTuple):
    row: int
    pairs: Array
    """(pairs, 2) columns"""


def find_trades(positions: Array, jumps: Jumps, progress: Progress) -> list[Trade]:
    after = gather(positions, jumps.rows, jumps.points)
    expected, reach = after - jumps.leaps, lengths(jumps.leaps)
    ends = np.searchsorted(jumps.rows, jumps.rows, "right")
    best, mates = np.full(len(after), 0.5), np.full(len(after), -1)
    first = numbers = np.arange(len(after))
    for offset in range(1, positions.shape[1]):
        progress(offset / positions.shape[1], STAGE)
        first = first[first + offset < ends[first]]
        second = first + offset
        miss = lengths(after[first] - expected[second]) + lengths(after[second] - expected[first])
        miss /= reach[first] + reach[second]
        for one, other in ((first, second), (second, first)):
            better = miss < best[one]
            best[one[better]], mates[one[better]] = miss[better], other[better]
    mutual = np.flatnonzero((mates > numbers) & (mates[mates] == numbers))
    # Where many points scatter at once, a few land on each other's places by chance.
    crowd, traders = (
        np.bincount(rows, minlength=len(positions)) for rows in (jumps.rows, jumps.rows[mutual])
    )
    mutual = mutual[(crowd <= CROWD + 3 * traders)[jumps.rows[mutual]]]
    pairs = np.stack([jumps.points[mutual], jumps.points[mates[mutual]]], 1)
    rows, starts = np.unique(jumps.rows[mutual], return_index=True)
    edges = pairwise([*starts, len(pairs)])
    return [Trade(int(row), pairs[start:stop]) for row, (start, stop) in zip(rows, edges, strict=True)]


def lasting_swaps(
    positions: Array, trades: Sequence[Trade], figure: Figure, progress: Progress
) -> Iterator[tuple[Array, int, int]]:
    """(pairs, start, stop) of each stretch to exchange. The caller may do so before asking for the next."""
    rows_of: dict[tuple[int, int], list[int]] = defaultdict(list)
    for trade in trades:
        for first, second in trade.pairs.tolist():
            rows_of[first, second].append(trade.row)
    groups: dict[tuple[int, ...], list[tuple[int, int]]] = defaultdict(list)
    for pair, rows in rows_of.items():
        groups[tuple(rows)].append(pair)
    sampled = even_sample(len(positions), SAMPLE_FRAMES)
    for toggles, members in paced(list(groups.items()), progress, STAGE):
        flipped = np.searchsorted(toggles, sampled, "right") % 2 == 1
        if flipped.mean() < OUTLIER_SHARE:
            continue
        pairs, sample = np.array(members), positions[sampled]
        exchanged = sample.copy()
        exchanged[:, pairs] = sample[:, pairs[:, ::-1]]
        as_at_first = np.where(flipped[:, None, None], exchanged, sample)
        if not _play(sample, pairs, figure) - _play(as_at_first, pairs, figure) > TIGHTER:
            continue
        # Both labellings are steady. Wrong labels reach across the body; else the commoner is right.
        as_later = np.where(flipped[:, None, None], sample, exchanged)
        longer = _reach(as_at_first, pairs, figure) - _reach(as_later, pairs, figure)
        first_is_wrong = longer > 0 if abs(longer) > 0.03 else flipped.mean() > 0.55
        wrong = (np.searchsorted(toggles, np.arange(len(positions)), "right") % 2 == 1) != first_is_wrong
        for start, stop in runs(wrong).tolist():
            yield pairs, start, stop


def _play(sample: Array, pairs: Array, figure: Figure) -> float:
    """How loosely the points of `pairs` keep their distances from the rest of their dancers."""
    total = 0.0
    for points in figure.dancers.values():
        for point in set(points.tolist()).intersection(pairs.flat):
            low, high = usual_range(np.sort(lengths(sample - sample[:, [point]]).T[points], axis=1))
            total += float(np.nansum(np.log(high - low + RIGID * figure.size[points])))
    return total


def _reach(sample: Array, pairs: Array, figure: Figure) -> float:
    """The summed length, in body sizes, of the bones that end at `pairs`."""
    bones = np.array(figure.bones, int).reshape(-1, 2)
    bones = bones[np.isin(bones, pairs).any(1)]
    usual = nan_median(lengths(sample[:, bones[:, 0]] - sample[:, bones[:, 1]]))
    return float(np.nansum(usual / figure.size[bones[:, 0]]))
