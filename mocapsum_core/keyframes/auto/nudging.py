"""Moving key frames by a frame or two, so that straight lines between those of one count fit better.

A key frame near a change of weight is drawn onto it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mocapsum_core.features.trajectory import Trajectory
from mocapsum_core.keyframes.auto.visvalingam import Chords
from mocapsum_core.keyframes.request import Ranking
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress

NUDGE_S = 0.07
LANDING_DISCOUNT = 0.2
"""The share of its error that a key frame is forgiven where a foot lands."""
FLOWING_S = 1.0
"""Across a longer gap a straight line says little about the motion, and is no reason to move."""


@dataclass(frozen=True, eq=False)
class Nudged:
    """A nested ranking whose rows give way a little to their neighbours at each count.

    A new key frame changes the neighbours of only three, so all the counts are worked out beforehand.
    """

    ranking: Ranking
    ranks: Array
    """(key frames, 3): for each key frame in order, itself and its two neighbours when it is added."""
    rows: Array
    """(key frames, 3): where those three lie from then on."""

    @property
    def default_count(self) -> int:
        return self.ranking.default_count

    @property
    def max_count(self) -> int:
        return self.ranking.max_count

    def labels_at(self, count: int) -> list[str]:
        return self.ranking.labels_at(count)

    def ranked(self, count: int) -> Array:
        latest = np.zeros(self.max_count + 2, np.intp)
        np.maximum.at(latest, self.ranks[:count].ravel(), np.arange(3 * count))
        return self.rows.ravel()[latest[:count]]


def nudge(
    path: Trajectory,
    chords: Chords,
    ranking: Ranking,
    kept: Sequence[int],
    landings: Array,
    progress: Progress,
) -> Nudged:
    """Give each key frame that is not `kept` the place nearby with the least error to its two neighbours.

    `landings` is each sample's nearness to a change of weight, from 0 to 1.
    """
    rows = np.r_[ranking.order, path.rows[0] - 1, path.rows[-1] + 1]
    around = _neighbours(ranking.order)
    before, own, after = (rows[around[:, shift : shift + 3]].ravel() for shift in range(3))
    flowing = np.maximum(own - before, after - own) <= FLOWING_S * path.sampling.take.rate
    moving = np.flatnonzero(flowing & ~np.isin(own, kept))
    start, middle, end = (path.samples_at(each[moving]) for each in (before, own, after))
    # Each stays on its own side of the halfway points, so no two ever meet.
    earliest = (before + own)[moving] / 2
    latest = (own + after)[moving] / 2
    reach = path.samples(NUDGE_S)
    least = np.full(len(moving), np.inf)
    for done, shift in enumerate(sorted(range(-reach, reach + 1), key=abs)):
        progress(done / (2 * reach + 1), "Placing key frames")
        tried = (middle + shift).clip(start, end)
        errors = chords.error(start, tried) + chords.error(tried, end)
        errors *= 1 - LANDING_DISCOUNT * landings[tried]
        better = (errors < least) & (path.rows[tried] > earliest) & (path.rows[tried] < latest)
        least[better] = errors[better]
        own[moving[better]] = path.rows[tried[better]]
    return Nudged(ranking, around[:, 1:4], own.reshape(-1, 3))


def _neighbours(order: Array) -> Array:
    """(key frames, 5): the ranks of the two before, itself and the two after, among those ranked no lower.

    The two ranks past the last stand for the start and the end of the take.
    """
    start, end = len(order), len(order) + 1
    chain = [start, *np.argsort(order).tolist(), end]
    earlier = dict(zip(chain, [start, *chain], strict=False))
    later = dict(zip(chain, [*chain[1:], end], strict=True))
    around = []
    for rank in reversed(range(len(order))):
        left, right = earlier[rank], later[rank]
        around.append((earlier[left], left, rank, right, later[right]))
        later[left], earlier[right] = right, left
    return np.array(around[::-1], np.intp)
