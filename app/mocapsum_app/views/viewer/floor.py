"""The height of the floor under the dancers. Files often put their origin elsewhere."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mocapsum_core.figures.pose import FLOOR_SECONDS
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array, nan_median

SOLE_M = 0.03
LEVEL_M = 0.015
"""On a level floor, the lowest point keeps coming back to within this of one height."""
CLIMB_M = 0.4
"""A dancer whose lowest point varies by more has really left the floor."""
STEPS = 7
"""Heights that are looked at in `FLOOR_SECONDS`."""


class FloorHeight:
    """One height where the floor is level.

    A depth camera's floor tilts, and its feet sink as the dancer bends. There the floor follows the lowest
    point, but too slowly to follow a jump.
    """

    def __init__(self, take: Recording, points: Array, up: Array, sampled_rows: Array) -> None:
        def lowest(rows: Array) -> Array:
            return np.asarray(np.fmin.reduce(take.positions[np.ix_(rows, points)] @ up, 1, initial=np.nan))

        self._rows = self._heights = np.zeros(1)
        sample = lowest(sampled_rows)
        if np.isnan(sample).all():
            return
        least, low, high, most = np.nanpercentile(sample, [5, 25, 75, 95])
        self._heights = np.array([low])
        if min(low - least, high - low) > LEVEL_M and most - least < CLIMB_M:
            step = max(round(FLOOR_SECONDS * take.rate / STEPS), 1)
            rows = np.union1d(np.arange(0, len(take), step), [len(take) - 1])
            padded = np.pad(lowest(rows), STEPS, mode="edge")
            heights = nan_median(sliding_window_view(padded, 2 * STEPS + 1).T)
            self._rows, self._heights = rows.astype(float), np.nan_to_num(heights, nan=low)

    def at(self, rows: int | Array) -> Array:
        """In metres, in the shape of `rows`."""
        return np.asarray(np.interp(rows, self._rows, self._heights) - SOLE_M, np.float32)
