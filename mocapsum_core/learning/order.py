"""The order of the labels: a bigram model of which follows which, and how soon."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mocapsum_core.features.sampling import RATE
from mocapsum_core.learning.lessons import Events
from mocapsum_core.util.arrays import Array, runs

PSEUDO_COUNT = 0.5
PSEUDO_COUNT_AT_ENDS = 2.0
"""Larger, for a take may begin and end anywhere in a dance."""
MOST_COST = 7.0
"""Nats. However many takes agree on an order, a clear exception is still believed."""
ALONE = 3.0 * RATE
"""The room that is assumed around a take's only mark."""


@dataclass(frozen=True, eq=False)
class Order:
    """For K categories. Row K stands for the start of a take, and column K for its end."""

    costs: Array
    """(K + 1, K + 1) from, to: nats by which a successor is less likely than the likeliest."""
    soonest: Array
    """(K, K) from, to: the fewest samples that were seen from the end of one to the start of the next."""
    scales: Array
    """(K,) usual samples: from a mark to its nearer neighbour, or of a segment's length."""

    def reversed(self) -> "Order":
        """For time that runs backwards."""
        return Order(self.costs.T, self.soonest.T, self.scales)


def fit_order(takes: Sequence[tuple[Events, Array]], count: int, are_marks: bool) -> Order:
    """From each take's events and its (samples,) flags of what is known, for `count` categories."""
    followed = np.zeros((count + 1, count + 1))
    soonest = np.full((count, count), np.inf)
    for events, known in takes:
        # Whatever was in an unknown stretch, the events on its two sides need not have followed each other.
        for start, stop in runs(known):
            own = events.only((events.middle_samples >= start) & (events.middle_samples < stop))
            np.add.at(followed, (own.categories[:-1], own.categories[1:]), 1)
            np.minimum.at(soonest, (own.categories[:-1], own.categories[1:]), own.starts[1:] - own.ends[:-1])
        if len(events.categories):
            followed[count, events.categories[0]] += 1
            followed[events.categories[-1], count] += 1
    is_seen = np.isfinite(soonest)
    soonest[~is_seen] = soonest.min() if is_seen.any() else ALONE / 3
    return Order(_costs(followed), soonest, _scales([events for events, _ in takes], count, are_marks))


def _costs(followed: Array) -> Array:
    """The counts are smoothed towards how common each category is, as by a Dirichlet prior."""
    commonness = (followed.sum(0) + 1) / (followed.sum(0) + 1).sum()
    pseudo_counts = np.full(followed.shape, PSEUDO_COUNT)
    pseudo_counts[-1] = pseudo_counts[:, -1] = PSEUDO_COUNT_AT_ENDS
    smoothed = followed + pseudo_counts * commonness
    return np.asarray(np.minimum(np.log(smoothed.max(1, keepdims=True) / smoothed), MOST_COST))


def _scales(takes: Sequence[Events], count: int, are_marks: bool) -> Array:
    categories = np.concatenate([events.categories for events in takes])
    each = [events.room(ALONE) if are_marks else events.ends - events.starts + 1 for events in takes]
    scales = np.concatenate(each)
    own = [scales[categories == category] for category in range(count)]
    return np.array([np.median(some) if len(some) else ALONE for some in own])
