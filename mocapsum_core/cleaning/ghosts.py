"""Ghosts, or false markers: pieces of a track, between jumps and gaps, that do not belong to the body."""

import numpy as np

from mocapsum_core.cleaning.jumps import Jumps
from mocapsum_core.cleaning.links import Links, lengths, misfit
from mocapsum_core.util.arrays import Array, column_runs, nan_median, spread
from mocapsum_core.util.progress import Progress, blocks, portion

FLICKER_S = 0.1
BRIEF_S = 0.6
FAR = 0.15
"""In body sizes: a point this far from where all its neighbours allow is in no dense part of the body."""
DRIFT_S = 2.0
STAGE = "Finding ghosts"
PROBES = np.array([0.1, 0.3, 0.5, 0.7, 0.9])
"""Where along a piece its links are measured."""


def find_ghosts(positions: Array, links: Links, jumps: Jumps, rate: float, progress: Progress) -> Array:
    """(frames, points) flags."""
    frames = len(positions)
    points, starts, stops = _unbroken_pieces(positions, jumps)
    seconds = (stops - starts) / rate
    opening = _leaps_at(jumps, points, starts, frames)
    closing = _leaps_at(jumps, points, stops, frames)
    entry, leaving = lengths(opening), lengths(closing)
    cut_off = (entry > 0) & (leaving > 0)
    broken, far = np.zeros((2, len(points)), bool)
    for block in blocks(len(points), progress, STAGE):
        rows = starts[block, None] + (PROBES * (stops - starts)[block, None]).astype(int)
        strain = nan_median(links.strain(positions, rows, points[block, None]), 1)
        broken[block] = (strain > 1).any(1)
        excess = strain * links.slack[points[block]] / links.size[points[block], None]
        # A rare pose stretches the loose links, but never the steadiest.
        steadiest_holds = strain[:, 0] <= 1
        far_from_most = (nan_median(excess, 1) > FAR) & ~steadiest_holds
        far_from_steadiest = cut_off[block] & (excess[:, 0] > FAR)
        far[block] = far_from_most | far_from_steadiest
    returns = lengths(opening + closing) < 0.5 * np.minimum(entry, leaving)
    # A good piece between two ghosts at one place also seems to leave and return.
    flicker = returns & (seconds <= FLICKER_S) & ~np.roll(broken, 1) & ~np.roll(broken, -1)
    briefly_broken = broken & (seconds <= BRIEF_S) & (entry + leaving > 0)
    ghost = far | flicker | briefly_broken
    flags = np.zeros(positions.shape[:2], bool)
    rows, owners = spread(starts[ghost], stops[ghost])
    flags[rows, points[ghost][owners]] = True
    # A marker that freezes or drifts off, and then snaps back, spoils only one end of its piece.
    depths = np.arange(round(DRIFT_S * rate) + 1)
    for leaps, edges, inwards in ((entry, starts, 1), (leaving, stops - 1, -1)):
        snapped = np.flatnonzero((leaps > FAR * links.size[points]) & ~ghost)
        strain = nan_median(links.strain(positions, edges[snapped], points[snapped]), 1)
        snapped = snapped[strain > 1]
        for block in blocks(len(snapped), portion(progress, 1, 1), STAGE, 256):
            pieces = snapped[block, None]
            rows = (edges[pieces] + inwards * depths).clip(starts[pieces], stops[pieces] - 1)
            misplaced = misfit(links.strain(positions, rows, points[pieces])) >= 1
            adrift = np.logical_and.accumulate(misplaced, axis=1)
            flags[rows[adrift], np.broadcast_to(points[pieces], rows.shape)[adrift]] = True
    return flags


def _unbroken_pieces(positions: Array, jumps: Jumps) -> tuple[Array, Array, Array]:
    """Point, start and stop of each stretch without a gap or a jump, point by point."""
    width = len(positions) + 1  # so that a point and a row make one number, which sorts by both
    points, starts, stops = column_runs(np.isfinite(positions[..., 0]))
    cuts = jumps.points * width + jumps.rows
    first = np.sort(np.concatenate([points * width + starts, cuts]))
    last = np.sort(np.concatenate([points * width + stops, cuts]))
    return first // width, first % width, last % width


def _leaps_at(jumps: Jumps, points: Array, rows: Array, frames: int) -> Array:
    """(pieces, 3): the leap at each place, or zero where there is no jump."""
    leaps = np.zeros((len(points), 3), np.float32)
    places = points * (frames + 1) + rows
    jump_places = jumps.points * (frames + 1) + jumps.rows
    _, here, there = np.intersect1d(places, jump_places, assume_unique=True, return_indices=True)
    leaps[here] = jumps.leaps[there]
    return leaps
