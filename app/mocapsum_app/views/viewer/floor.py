"""The height of the floor under the dancers. Files often put their origin elsewhere."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mocapsum_core.figures.pose import FLOOR_SECONDS
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array

SOLE_M = 0.03
LEVEL_M = 0.015
"""On a level floor, the lowest point keeps coming back to within this of one height."""
CLIMB_M = 0.4
"""A dancer whose lowest point varies by more has really left the floor."""
STEPS = 7
"""Heights that are looked at in `FLOOR_SECONDS`."""


class FloorHeight:
    """One height where the floor is level.

    A depth camera's floor tilts, and its feet sink or rise as the dancer bends. There the floor follows the
    lowest point, except in a jump, which lifts the whole body for a moment.
    """

    def __init__(self, take: Recording, points: Array, up: Array, sampled_rows: Array) -> None:
        self._rows = self._heights = np.zeros(1)
        lowest = np.fmin.reduce(take.positions[np.ix_(sampled_rows, points)] @ up, 1, initial=np.nan)
        if np.isnan(lowest).all():
            return
        least, low, high, most = np.nanpercentile(lowest, [5, 25, 75, 95])
        self._heights = np.array([low])
        if min(low - least, high - low) > LEVEL_M and most - least < CLIMB_M:
            step = max(round(FLOOR_SECONDS * take.rate / STEPS), 1)
            rows = np.union1d(np.arange(0, len(take), step), sampled_rows[np.isfinite(lowest)][-1:])
            heights = take.positions[np.ix_(rows, points)] @ up
            seen = np.isfinite(heights).any(axis=1)
            self._rows, self._heights = rows[seen].astype(float), _following(heights[seen])

    def at(self, rows: int | Array) -> Array:
        """In metres, in the shape of `rows`."""
        return np.asarray(np.interp(rows, self._rows, self._heights) - SOLE_M, np.float32)


def _following(heights: Array) -> Array:
    """(steps,): the floor under the (steps, points) heights of the dancers."""
    lowest, middle = np.nanmin(heights, axis=1), np.nanmean(heights, axis=1)
    usual = _running_median(lowest, STEPS)
    # Feet that rise while the body does not were tracked badly.
    lift = np.maximum(middle - _running_median(middle, STEPS), 0)
    return np.asarray(np.maximum(usual, _running_median(lowest - lift, 1)))


def _running_median(values: Array, reach: int) -> Array:
    return np.asarray(
        np.median(sliding_window_view(np.pad(values, reach, mode="edge"), 2 * reach + 1), axis=1)
    )
