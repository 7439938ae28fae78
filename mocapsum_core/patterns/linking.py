"""Recognising one action across performers, who resemble themselves more than one another."""

import numpy as np

from mocapsum_core.features.algebra import squared_distances
from mocapsum_core.patterns.clustering import by_first_appearance
from mocapsum_core.util.arrays import Array, even_sample
from mocapsum_core.util.progress import Progress, paced

MOMENTS_COMPARED = 80


def linked_across_takes(moments: Array, groups: Array, takes: Array, progress: Progress) -> Array:
    """A new number for each group, given the group and the take of each moment.

    Groups that share a take are known to differ. Two that share none become one when they lie
    nearer to each other than to the groups that they are known to differ from.
    """
    count = groups.max() + 1
    members = [np.flatnonzero(groups == group) for group in range(count)]
    picked = [moments[rows[even_sample(len(rows), MOMENTS_COMPARED)]] for rows in members]
    every, starts = np.concatenate(picked), np.cumsum([0, *map(len, picked)])[:-1]
    apart = np.empty((count, count))
    for group in paced(range(count), progress, "Matching the takes"):
        nearest = np.minimum.reduceat(squared_distances(picked[group], every), starts, 1)
        apart[group] = np.sqrt(nearest).mean(0)
    apart = (apart + apart.T) / 2
    np.fill_diagonal(apart, np.inf)
    seen_in = np.zeros((count, takes.max() + 1), bool)
    seen_in[groups, takes] = True
    rival = np.where(seen_in @ seen_in.T, apart, np.inf).min(1)
    # A take of one action has no rival to measure by, so the action's own extent stands in.
    rival = np.where(np.isfinite(rival), rival, [np.sqrt(each.var(0).sum()) for each in picked])
    firsts, seconds = np.nonzero(np.triu(apart < np.sqrt(np.outer(rival, rival))))
    numbers = np.arange(count)
    for pair in np.argsort(apart[firsts, seconds]):
        first, second = numbers[firsts[pair]], numbers[seconds[pair]]
        if not (seen_in[first] & seen_in[second]).any():
            seen_in[first] |= seen_in[second]
            numbers[numbers == second] = first
    return by_first_appearance(numbers)
