"""How alike two moments of a take are, to either side: their distance, and whether they move alike.

A moment is a take's description at ten a second.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from mocapsum_core.features.algebra import squared_distances
from mocapsum_core.features.sampling import RATE
from mocapsum_core.util.arrays import Array, even_sample, spread
from mocapsum_core.util.progress import Progress, blocks, silent
from mocapsum_core.util.smoothing import smooth
from mocapsum_core.util.threads import map_blocks

MOMENTS_A_SECOND = 10
STRIDE = RATE // MOMENTS_A_SECOND  # samples
EXCLUSION_ZONE = 9  # moments this close in time are alike anyway, which is no sign of repetition
NEIGHBOURS_KEPT = 8  # times as many as count; those farther down the list have next to no weight
POSTURE_SIGMA = 6  # moments; what is slower than this is posture, not movement
LAGS = np.array([-5, -2, 0, 2, 5])  # moments about each, at which two movements are compared
NOISY = 0.7  # the squared step from one moment to the next, as a share of their variance
MOST_SEARCHED = 1500
DISTANCES_AT_ONCE = 1_000_000
PAIRS_AT_ONCE = 512


@dataclass(frozen=True, eq=False)
class Moments:
    views: Array
    """(views, moments, D): as they were danced and, if left and right are known, mirrored."""
    times: Array
    """(moments,): counted in moments, with a gap between takes."""

    def __len__(self) -> int:
        return len(self.times)

    def begins_take(self, moment: int) -> bool:
        return bool(self.times[moment] != self.times[moment - 1] + 1)

    def squared_distances(self, rows: Array, among: Array) -> Array:
        """(rows, among): to the nearer side."""
        own = self.views[0, rows]
        nearest = squared_distances(own, self.views[0, among])
        for view in self.views[1:]:
            np.minimum(nearest, squared_distances(own, view[among]), out=nearest)
        return nearest

    def at_other_times(self, rows: Array, among: Array) -> Array:
        """`squared_distances`, with infinity for moments that merely follow one another."""
        squares = self.squared_distances(rows, among)
        times = self.times[among]
        firsts = np.searchsorted(times, self.times[rows] - EXCLUSION_ZONE, "right")
        stops = np.searchsorted(times, self.times[rows] + EXCLUSION_ZONE, "left")
        places, owners = spread(firsts, stops)
        squares[owners, places] = np.inf
        return squares

    @cached_property
    def _movement(self) -> Array:
        return np.stack([view - smooth(view, POSTURE_SIGMA) for view in self.views])

    def correlations(self, firsts: Array, seconds: Array, progress: Progress = silent) -> Array:
        """For pairs of moments, the correlation of their movement over about a second, on the better side.

        Unlike a rank among neighbours, this tells a true repetition from the best of poor matches.
        """
        correlations = np.empty(len(firsts))
        movement = self._movement

        def correlate(pairs: slice) -> None:
            own = movement[0, (firsts[pairs, None] + LAGS).clip(0, len(self) - 1)]
            other = movement[:, (seconds[pairs, None] + LAGS).clip(0, len(self) - 1)]
            energies = np.einsum("nld,nld->n", own, own) * np.einsum("vnld,vnld->vn", other, other)
            correlations[pairs] = (np.einsum("nld,vnld->vn", own, other) / np.sqrt(energies + 1e-30)).max(0)

        map_blocks(correlate, len(firsts), progress, "Finding repetitions", PAIRS_AT_ONCE)
        return correlations

    def is_noise(self, rows: Array | slice) -> bool:
        """Movement, unlike the noise of a still body, stays near where it just was."""
        moments = self.views[0, rows]
        squared_steps = (np.diff(moments, axis=0) ** 2).sum(1)
        return len(moments) < 2 or bool(np.median(squared_steps) >= NOISY * moments.var(0).sum())

    def best_matches(self, rows: Array, progress: Progress = silent) -> tuple[Array, Array]:
        """The distance and the correlation of each sorted row's best match among the `rows`, or 0."""
        among = rows[even_sample(len(rows), MOST_SEARCHED)]
        matches = np.empty(len(rows), np.intp)
        distances = np.empty(len(rows))
        for block in blocks(len(rows), progress, "Finding repetitions", DISTANCES_AT_ONCE // len(among)):
            squares = self.at_other_times(rows[block], among)
            matches[block] = among[squares.argmin(1)]
            distances[block] = np.sqrt(squares.min(1))
        has_match = np.isfinite(distances)
        return np.where(has_match, distances, 0), self.correlations(rows, matches) * has_match

    def recurrence_graph(self, rows: Array, neighbours: float, progress: Progress = silent) -> csr_array:
        """Symmetric weights between the sorted `rows`, high only where each is among the other's nearest.

        Weights go by rank, which frees them of units and of how vigorous an action is.
        """
        count = len(rows)
        kept = min(count, round(NEIGHBOURS_KEPT * neighbours))
        by_rank = np.exp(-0.5 * np.arange(kept, dtype=np.float32) / neighbours)
        columns = np.empty((count, kept), np.int32)
        weights = np.empty((count, kept), np.float32)

        def link(block: slice) -> None:
            squares = self.at_other_times(rows[block], rows)
            nearest = np.argpartition(squares, kept - 1)[:, :kept]
            columns[block] = np.sort(nearest)  # scipy multiplies rows with sorted columns much faster
            squares = np.take_along_axis(squares, columns[block], 1)
            np.put_along_axis(weights[block], squares.argsort(), by_rank, 1)
            weights[block] *= np.isfinite(squares)

        map_blocks(link, count, progress, "Finding repetitions", max(DISTANCES_AT_ONCE // count, 1))
        one_way = csr_array((weights.ravel(), columns.ravel(), kept * np.arange(count + 1)), (count, count))
        progress(1, "Finding repetitions")
        return csr_array(one_way.multiply(one_way.T))
