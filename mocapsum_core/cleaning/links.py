"""Distance constraints between points, learnt from the take itself, damage and all.

A link is a pair of points that keep their distance, such as two markers on one bone.
"""

from dataclasses import dataclass

import numpy as np

from mocapsum_core.util.arrays import Array, even_sample

SAMPLE_FRAMES = 192
FEWEST_FRAMES = 8
LINKS = 5
NEIGHBOURS = 8
"""So many points guide the filling of a gap, so `Links.nearest` has at least this many places."""
OUTLIER_SHARE = 0.06
SLACK = 0.012
"""In body sizes: skin and sensor noise that any link is allowed."""
BONE_SHARE = 0.3
"""A bone has its true length in at least this share of the frames."""
BONE_TOLERANCE = 0.04


def lengths(vectors: Array) -> Array:
    """The norm over a last axis of three; several times faster than `np.linalg.norm`."""
    squares = vectors * vectors
    result: Array = np.sqrt(squares[..., 0] + squares[..., 1] + squares[..., 2])
    return result


def gather(positions: Array, rows: Array, points: Array) -> Array:
    """`positions[rows, points]`, faster."""
    picked: Array = positions.reshape(-1, 3).take(rows * positions.shape[1] + points, axis=0)
    return picked


@dataclass(frozen=True, eq=False)
class Bodies:
    """What is known of the bodies before any cleaning."""

    dancers: dict[str, Array]
    """The columns of each dancer's points that are ever seen."""
    size: Array
    """(points,): the body size of each point's dancer, in metres."""
    bones: tuple[tuple[int, int], ...]
    is_flat: bool = False
    """They are seen from one camera, so any link shortens as it points at it."""


@dataclass(frozen=True, eq=False)
class Links:
    """For each point, its steadiest partners and their usual distances. NaN marks an unused place."""

    partners: Array
    """(points, LINKS)"""
    low: Array
    """(points, LINKS), in metres, like `high` and `slack`."""
    high: Array
    slack: Array
    """How far outside `low` to `high` a link breaks."""
    nearest: Array
    """(points, others): the other points of its dancer, steadiest and closest first; then itself."""
    size: Array
    """(points,): its dancer's body size."""

    def strain(
        self, positions: Array, rows: Array, points: Array, at: Array | None = None, ends: Array | None = None
    ) -> Array:
        """(..., LINKS): how far each link is from its usual length. Over 1 is broken; NaN is unknown.

        `at` and `ends` read the points and their partners from other columns, to try an exchange.
        """
        here = gather(positions, rows, points if at is None else at)
        there = gather(positions, rows[..., None], self.partners[points] if ends is None else ends)
        length = lengths(there - here[..., None, :])
        excess = np.maximum(self.low[points] - length, length - self.high[points])
        strain: Array = np.maximum(excess, 0) / self.slack[points]
        return strain


def misfit(strain: Array) -> Array:
    """The number of broken links, counting the nearly broken in part."""
    cost: Array = np.fmax(np.minimum(strain, 1), 0).sum(-1)
    return cost


def learn_links(positions: Array, bodies: Bodies) -> Links:
    count = positions.shape[1]
    groups = list(bodies.dancers.values())
    sample = positions[even_sample(len(positions), SAMPLE_FRAMES)]
    partners = np.repeat(np.arange(count)[:, None], LINKS, 1)
    nearest = np.repeat(np.arange(count)[:, None], max([NEIGHBOURS, *map(len, groups)]), 1)
    low, high = np.full((2, count, LINKS), np.nan, np.float32)
    joined = np.zeros((count, count), bool)
    if not bodies.is_flat:  # in a picture, a bone has no one length
        for first, second in bodies.bones:
            joined[first, second] = joined[second, first] = True
    for points in groups:
        shortest, longest = _ranges(sample[:, points], joined[np.ix_(points, points)], bodies.size[points[0]])
        looseness = np.nan_to_num(longest - shortest + 0.1 * longest, nan=np.inf)
        np.fill_diagonal(looseness, np.nan)
        order = np.argsort(looseness, axis=1, kind="stable")[:, :-1]
        nearest[points, : order.shape[1]] = points[order]
        best = order[:, :LINKS]
        partners[points, : best.shape[1]] = points[best]
        low[points, : best.shape[1]] = np.take_along_axis(shortest, best, 1)
        high[points, : best.shape[1]] = np.take_along_axis(longest, best, 1)
    slack = 0.5 * (high - low) + SLACK * bodies.size[:, None]
    if bodies.is_flat:
        low[np.isfinite(low)] = 0
    return Links(partners, low, high, slack, nearest, bodies.size)


def _ranges(sample: Array, joined: Array, size: float) -> tuple[Array, Array]:
    """The least and greatest usual distance between each two points of (frames, points, 3)."""
    tracks = np.ascontiguousarray(sample.transpose(1, 0, 2))
    ranges = np.empty((2, len(tracks), len(tracks)), np.float32)
    for point, track in enumerate(tracks):
        distances = np.sort(lengths(tracks[point:] - track), axis=1)
        for other in np.flatnonzero(joined[point, point:]):
            distances[other] = _main_mode(distances[other], size)
        ranges[:, point, point:] = ranges[:, point:, point] = usual_range(distances)
    return ranges[0], ranges[1]


def usual_range(distances: Array) -> Array:
    """(2, links): the least and greatest of each sorted row but for outliers; NaN if it is seldom seen."""
    seen = np.isfinite(distances).sum(1)
    cut = (OUTLIER_SHARE * seen).astype(int)
    ends = np.take_along_axis(distances, np.stack([cut, seen - 1 - cut], 1), 1).T
    return np.where(seen < FEWEST_FRAMES, np.nan, ends)


def _main_mode(distances: Array, size: float) -> Array:
    """A bone's sorted lengths without those of a wrong label, which may last for most of the take."""
    seen = int(np.isfinite(distances).sum())
    if seen < FEWEST_FRAMES:
        return distances
    reach = int(BONE_SHARE * seen)
    starts = distances[: seen - reach]
    stops = distances[reach:seen]
    # Of two steady lengths the shorter is the bone: a wrong label reaches across the body.
    first = int(np.argmin(stops - starts + 0.02 * stops))
    tolerance = 8 * (stops[first] - starts[first]) + BONE_TOLERANCE * size
    mode = distances[first + reach // 2]
    return np.sort(np.where(np.abs(distances - mode) <= tolerance, distances, np.nan))
