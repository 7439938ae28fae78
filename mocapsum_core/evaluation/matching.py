"""One-to-one matching of moments within a tolerance, in near-linear time. All inputs are sorted rows."""

from bisect import bisect_left

import numpy as np

from mocapsum_core.util.arrays import Array

NEIGHBOURS = 6
"""How many candidates on each side of a mark may compete to be its closest partner."""


def first_free_partners(reference: Array, candidate: Array, tolerance: int) -> Array:
    """For each reference moment, its partner's place in `candidate`, or -1.

    Each takes the earliest free candidate in reach, which on a line gives the largest matching.
    """
    first = np.searchsorted(candidate, reference - tolerance, "left")
    past = np.searchsorted(candidate, reference + tolerance, "right")
    # free[i] = min(max(free[i - 1], first[i]) + 1, past[i]) is a chain of clamps once i is
    # subtracted, and clamps compose: so doubling solves it with no loop over the moments.
    place = np.arange(len(reference))
    high = past - place
    low = np.minimum(first + 1 - place, high)
    high[:1] = low[:1]
    step = 1
    while (low < high).any():
        low[step:], high[step:] = (np.clip(bound[:-step], low[step:], high[step:]) for bound in (low, high))
        step *= 2
    partners: Array = np.maximum(np.concatenate([[0], (low + place)[:-1]]), first)
    partners[partners >= past] = -1
    return partners


def match(reference: Array, candidate: Array, tolerance: int) -> list[tuple[int, int]]:
    """Places in `reference` and `candidate` of as many pairs as possible, and of those the closest.

    It is sparse dynamic programming, as for the heaviest increasing subsequence.
    """
    if not len(reference) or not len(candidate):
        return []
    fallback = first_free_partners(reference, candidate, tolerance).tolist()
    nearest = np.searchsorted(candidate, reference)
    firsts = np.maximum(np.searchsorted(candidate, reference - tolerance, "left"), nearest - NEIGHBOURS)
    pasts = np.minimum(np.searchsorted(candidate, reference + tolerance, "right"), nearest + NEIGHBOURS)
    worth = tolerance * len(reference) + 1  # one more pair outweighs any distances
    moments = candidate.tolist()
    # The best pairs never cross. Kept here: the best chain ending at each candidate, if it beats all earlier.
    ends = [-1]
    scores = [0]
    chains = [-1]  # the last link of each
    links: list[tuple[int, int, int]] = []  # a pair, and the link before it
    for place, (moment, first, past) in enumerate(
        zip(reference.tolist(), firsts.tolist(), pasts.tolist(), strict=True)
    ):
        for partner in sorted({*range(first, past), fallback[place]} - {-1}, reverse=True):
            start = stop = bisect_left(ends, partner)
            score = scores[start - 1] + worth - abs(moments[partner] - moment)
            if start < len(ends) and ends[start] == partner and scores[start] >= score:
                continue
            while stop < len(ends) and scores[stop] <= score:
                stop += 1
            links.append((place, partner, chains[start - 1]))
            ends[start:stop] = [partner]
            scores[start:stop] = [score]
            chains[start:stop] = [len(links) - 1]
    pairs = []
    link = chains[-1]
    while link >= 0:
        place, partner, link = links[link]
        pairs.append((place, partner))
    return pairs[::-1]


def nearest_distances(moments: Array, others: Array) -> Array:
    """The distance from each moment to the nearest of `others`, which is not empty."""
    after = np.searchsorted(others, moments)
    distances: Array = np.minimum(
        np.abs(others[np.minimum(after, len(others) - 1)] - moments),
        np.abs(others[np.maximum(after - 1, 0)] - moments),
    )
    return distances
