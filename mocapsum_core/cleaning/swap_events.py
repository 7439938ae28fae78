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
from mocapsum_core.cleaning.links import OUTLIER_SHARE, SAMPLE_FRAMES, Bodies, gather, lengths, usual_range
from mocapsum_core.util.arrays import Array, even_sample, nan_median, runs
from mocapsum_core.util.progress import Progress, paced

STAGE = "Mending swapped markers"
CROWD = 4
RIGID = 0.003
"""In body sizes: the variation in length of a link that is as rigid as links get."""
TIGHTER = 2.0
"""The log of the factor by which the variations of all links, multiplied together, must shrink."""


class SwapEvent(NamedTuple):
    """Between `row` and the row before, the points of each pair jump to each other's places."""

    row: int
    pairs: Array
    """(pairs, 2) columns"""


def find_swap_events(positions: Array, jumps: Jumps, progress: Progress) -> list[SwapEvent]:
    after = gather(positions, jumps.rows, jumps.points)
    expected = after - jumps.leaps
    distance = lengths(jumps.leaps)
    ends = np.searchsorted(jumps.rows, jumps.rows, "right")
    # Each jump's mate is the jump in the same row that best exchanges places with it, if any does well.
    best = np.full(len(after), 0.5)
    mates = np.full(len(after), -1)
    numbers = np.arange(len(after))
    first = numbers
    for offset in range(1, positions.shape[1]):
        progress(offset / positions.shape[1], STAGE)
        first = first[first + offset < ends[first]]
        second = first + offset
        miss = lengths(after[first] - expected[second]) + lengths(after[second] - expected[first])
        miss /= distance[first] + distance[second]
        for one, other in ((first, second), (second, first)):
            better = miss < best[one]
            best[one[better]] = miss[better]
            mates[one[better]] = other[better]
    mutual = np.flatnonzero((mates > numbers) & (mates[mates] == numbers))
    # Where many points scatter at once, a few land on each other's places by chance.
    jumps_in_row = np.bincount(jumps.rows, minlength=len(positions))
    pairs_in_row = np.bincount(jumps.rows[mutual], minlength=len(positions))
    orderly = jumps_in_row <= CROWD + 3 * pairs_in_row
    mutual = mutual[orderly[jumps.rows[mutual]]]
    pairs = np.stack([jumps.points[mutual], jumps.points[mates[mutual]]], 1)
    rows, starts = np.unique(jumps.rows[mutual], return_index=True)
    edges = pairwise([*starts, len(pairs)])
    return [SwapEvent(int(row), pairs[start:stop]) for row, (start, stop) in zip(rows, edges, strict=True)]


def lasting_swaps(
    positions: Array, events: Sequence[SwapEvent], bodies: Bodies, progress: Progress
) -> Iterator[tuple[Array, int, int]]:
    """(pairs, start, stop) of each stretch to exchange. The caller may do so before asking for the next."""
    rows_of: dict[tuple[int, int], list[int]] = defaultdict(list)
    for event in events:
        for first, second in event.pairs.tolist():
            rows_of[first, second].append(event.row)
    groups: dict[tuple[int, ...], list[tuple[int, int]]] = defaultdict(list)
    for pair, rows in rows_of.items():
        groups[tuple(rows)].append(pair)
    sampled = even_sample(len(positions), SAMPLE_FRAMES)
    for toggles, members in paced(list(groups.items()), progress, STAGE):
        flipped = _flipped(toggles, sampled)
        if flipped.mean() < OUTLIER_SHARE:
            continue
        pairs = np.array(members)
        sample = positions[sampled]
        exchanged = sample.copy()
        exchanged[:, pairs] = sample[:, pairs[:, ::-1]]
        as_at_first = np.where(flipped[:, None, None], exchanged, sample)
        if not _looseness(sample, pairs, bodies) - _looseness(as_at_first, pairs, bodies) > TIGHTER:
            continue
        # Both labellings are steady. Wrong labels reach across the body; else the commoner is right.
        as_later = np.where(flipped[:, None, None], sample, exchanged)
        longer = _bone_length(as_at_first, pairs, bodies) - _bone_length(as_later, pairs, bodies)
        first_is_wrong = longer > 0 if abs(longer) > 0.03 else flipped.mean() > 0.55
        wrong = _flipped(toggles, np.arange(len(positions))) != first_is_wrong
        for start, stop in runs(wrong).tolist():
            yield pairs, start, stop


def _flipped(toggles: Sequence[int], rows: Array) -> Array:
    """Whether each row comes after an odd number of exchanges."""
    flags: Array = np.searchsorted(toggles, rows, "right") % 2 == 1
    return flags


def _looseness(sample: Array, pairs: Array, bodies: Bodies) -> float:
    """How loosely the points of `pairs` keep their distances from the rest of their dancers."""
    total = 0.0
    for points in bodies.dancers.values():
        for point in set(points.tolist()).intersection(pairs.flat):
            distances = lengths(sample - sample[:, [point]]).T[points]
            low, high = usual_range(np.sort(distances, axis=1))
            total += float(np.nansum(np.log(high - low + RIGID * bodies.size[points])))
    return total


def _bone_length(sample: Array, pairs: Array, bodies: Bodies) -> float:
    """The summed length, in body sizes, of the bones that end at `pairs`."""
    bones = np.array(bodies.bones, int).reshape(-1, 2)
    bones = bones[np.isin(bones, pairs).any(1)]
    usual = nan_median(lengths(sample[:, bones[:, 0]] - sample[:, bones[:, 1]]))
    return float(np.nansum(usual / bodies.size[bones[:, 0]]))
