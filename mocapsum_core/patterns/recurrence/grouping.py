"""Which stretches are one figure: average-linkage clustering on the recurrence graph.

Two stretches are the same figure when their moments find one another nearly as readily as their own, and
move alike when they do.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist, squareform

from mocapsum_core.features.algebra import squared_distances
from mocapsum_core.patterns.clustering import by_first_appearance
from mocapsum_core.patterns.recurrence.segmentation import WINDOW, Stretch
from mocapsum_core.patterns.recurrence.similarity import EXCLUSION_ZONE, MOMENTS_A_SECOND, Moments
from mocapsum_core.util.arrays import Array, even_sample
from mocapsum_core.util.progress import Progress, paced, portion

NEIGHBOURS = 15  # in a short take; up to five times as many in a long one, where more repeats
MOST_GROUPED = 6000  # moments, but at least one a second
INERTIA = 0.3  # of a moment's votes
STRONG_LINK = 0.02
ALIKE, ALIKE_IF_ONE_OFF = (0.1, 0.3), (0.4, 0.6)
"""Links count not at all below the first correlation, and fully above the second."""
MOMENTS_COMPARED = 80  # of each figure, between takes


class Graph:
    """The recurrence graph of whole takes, or of evenly spread moments of long ones."""

    def __init__(self, moments: Moments, progress: Progress) -> None:
        self._moments = moments
        self._rows = even_sample(len(moments), max(MOST_GROUPED, len(moments) // MOMENTS_A_SECOND))
        neighbours = NEIGHBOURS * np.clip(len(self._rows) / WINDOW, 1, 5)
        self._weights = moments.recurrence_graph(self._rows, neighbours, progress)

    def relative_density(self, stretches: Sequence[Stretch]) -> Array:
        """(stretches, stretches): the density of links between two, as a share of that inside them."""
        members = self._members(stretches)
        sizes = np.diff(members.indptr)
        pairs = np.outer(sizes, sizes)
        times = np.split(self._moments.times[self._rows], members.indptr[1:-1])
        np.fill_diagonal(pairs, [2 * (pdist(own[:, None]) >= EXCLUSION_ZONE).sum() for own in times])
        density = (members @ self._weights @ members.T).toarray() / (pairs + 1)
        # A stretch that never repeats itself is as alike to itself as to whatever it resembles most.
        inside = density.max(1) + 1e-12
        return np.asarray((density / np.sqrt(np.outer(inside, inside))).clip(0, 1))

    def _members(self, stretches: Sequence[Stretch]) -> csr_array:
        """(stretches, rows): 1 where a row lies in a stretch."""
        firsts = np.searchsorted(self._rows, [*(stretch.start for stretch in stretches), stretches[-1].stop])
        count = len(self._rows)
        return csr_array((np.ones(count), np.arange(count), firsts), (len(stretches), count))


class Links(Graph):
    """The graph, with how alike the moments move that it links."""

    def __init__(self, moments: Moments, progress: Progress) -> None:
        super().__init__(moments, portion(progress, 0, 0.5))
        self._strong_links = self._strongest(portion(progress, 0.5, 1))

    def credibility(self, stretches: Sequence[Stretch]) -> Array:
        """(stretches, stretches), above the diagonal: from 0 to 1 as the linked moments move alike."""
        one_off = np.array([stretch.is_one_off for stretch in stretches])
        # Noise is never like other noise, so there the pose alone decides.
        noise = np.array([not each.phrase and self._moments.is_noise(each.rows) for each in stretches])
        noise &= ~one_off
        correlations = self._correlations(stretches)
        usual, strict = (np.interp(correlations, limits, (0, 1)) for limits in (ALIKE, ALIKE_IF_ONE_OFF))
        return np.where(np.outer(noise, noise), 1, np.where(one_off[:, None] | one_off, strict, usual))

    def repeat_themselves(self, stretches: Sequence[Stretch]) -> Array:
        return np.asarray(self._correlations(stretches).diagonal() > np.mean(ALIKE_IF_ONE_OFF))

    def with_settled_edges(self, stretches: Sequence[Stretch], groups: Array) -> list[Stretch]:
        """Each cut between two repeated figures is moved to where the moments begin to repeat the second."""
        weights, weighted = self._strong_links
        credible = weights.multiply(weighted > np.mean(ALIKE_IF_ONE_OFF) * weights)
        in_groups = self._members(stretches).T @ csr_array(np.eye(groups.max() + 1)[groups])
        votes = ((credible + credible.T) @ in_groups).toarray()
        settled = list(stretches)
        for place, (first, second) in enumerate(pairwise(groups.tolist())):
            before, after = settled[place : place + 2]
            if (
                first == second
                or self._moments.begins_take(after.start)
                or before.is_one_off
                or after.is_one_off
            ):
                continue
            reach = [after.start - before.length // 3, after.start, after.start + after.length // 3]
            earliest, present, latest = np.searchsorted(self._rows, reach)
            for_first, for_second = votes[earliest:latest, [first, second]].T
            # Each moment that changes sides must have a good reason, or a cut would wander.
            leaning = (for_first - for_second) / (for_first + for_second + 1)
            leaning += INERTIA * np.where(np.arange(earliest, latest) < present, 1, -1)
            cut = earliest + np.r_[0, leaning.cumsum()].argmax()
            if cut != present:
                row = int(self._rows[cut])
                settled[place : place + 2] = before._replace(stop=row), after._replace(start=row)
        return settled

    def _correlations(self, stretches: Sequence[Stretch]) -> Array:
        """The mean over the links inside each stretch, and above the diagonal over those between two."""
        members = self._members(stretches)
        weights, weighted = ((members @ each @ members.T).toarray() for each in self._strong_links)
        return np.asarray(weighted / (weights + 1e-12))

    def _strongest(self, progress: Progress) -> tuple[csr_array, csr_array]:
        """The weights of the strong links, and those times the correlation of their movements."""
        links = self._weights.tocoo()
        strong = (links.data > STRONG_LINK) & (links.row < links.col)
        ends = links.row[strong], links.col[strong]
        weights = links.data[strong]
        correlations = self._moments.correlations(self._rows[ends[0]], self._rows[ends[1]], progress)
        return csr_array((weights, ends), links.shape), csr_array((weights * correlations, ends), links.shape)


def distances_of(similarities: Array, moments: Moments, stretches: Sequence[Stretch]) -> Array:
    """Condensed. Stretches without a link would tie, so the distance between their means orders them."""
    between_means = pdist(np.stack([moments.views[0, stretch.rows].mean(0) for stretch in stretches]))
    tie_break = 0.03 * between_means / (between_means.max(initial=0) or 1)
    return np.asarray(1 - squareform(similarities, checks=False) + tie_break)


def matched_across_takes(moments: Array, groups: Array, takes: Array, progress: Progress) -> Array:
    """A new number for each group, given the group and the take of each moment.

    Performers resemble themselves more than one another, so few links cross between takes. Groups that
    share a take are known to differ. Two that share none become one when they lie nearer to each other,
    by chamfer distance, than to the groups that they are known to differ from.
    """
    count = groups.max() + 1
    members = [moments[groups == group] for group in range(count)]
    picked = [own[even_sample(len(own), MOMENTS_COMPARED)] for own in members]
    every = np.concatenate(picked)
    starts = np.cumsum([0, *map(len, picked)])[:-1]
    distances = np.empty((count, count))
    for group in paced(range(count), progress, "Matching the takes"):
        nearest = np.minimum.reduceat(squared_distances(picked[group], every), starts, 1)
        distances[group] = np.sqrt(nearest).mean(0)
    distances = (distances + distances.T) / 2
    np.fill_diagonal(distances, np.inf)
    seen_in = np.zeros((count, takes.max() + 1), bool)
    seen_in[groups, takes] = True
    to_different = np.where(seen_in @ seen_in.T, distances, np.inf).min(1)
    # A take of one figure has no other to measure by, so the figure's own spread stands in.
    spreads = [np.sqrt(each.var(0).sum()) for each in picked]
    to_different = np.where(np.isfinite(to_different), to_different, spreads)
    firsts, seconds = np.nonzero(np.triu(distances < np.sqrt(np.outer(to_different, to_different))))
    numbers = np.arange(count)
    for pair in np.argsort(distances[firsts, seconds]):
        first, second = numbers[firsts[pair]], numbers[seconds[pair]]
        if not (seen_in[first] & seen_in[second]).any():
            seen_in[first] |= seen_in[second]
            numbers[numbers == second] = first
    return by_first_appearance(numbers)
