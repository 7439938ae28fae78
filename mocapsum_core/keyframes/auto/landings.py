"""The changes of weight that draw key frames onto them: the strikes of the dancers' feet."""

from dataclasses import replace

import numpy as np

from mocapsum_core.features.trajectory import Trajectory
from mocapsum_core.keyframes.request import Request
from mocapsum_core.util.arrays import Array, nearest_true
from mocapsum_core.util.progress import Progress

NEAR_S = 0.05
"""The pull of a strike falls off as a Gaussian of this width."""


def strike_rows(request: Request, progress: Progress) -> Array:
    """The usable rows at which a foot lands. There are none if the request leaves out the legs."""
    from mocapsum_core.rhythm.contacts import foot_event
    from mocapsum_core.rhythm.footfalls import footfalls

    if request.settings["part"] not in ("all", "legs"):
        return np.empty(0, np.intp)
    rows = []
    for mark in footfalls(request.take, corrections=request.corrections, progress=progress).marks:
        event = foot_event(mark)
        if event and event.lands and request.settings["dancer"] in ("", mark.dancer):
            rows.append(mark.index)
    return np.array([row for row in rows if request.usable[row]], np.intp)


def through_strikes(path: Trajectory, strikes: Array) -> Trajectory:
    """The same path, in which a sample with a strike stands for the very row of that strike."""
    rows = path.rows.copy()
    rows[path.samples_at(strikes)] = strikes
    return replace(path, rows=rows)


def nearness_to_strikes(path: Trajectory, strikes: Array) -> Array:
    """(samples,): 1 at a strike, and falling to 0 on either side."""
    if not len(strikes):
        return np.zeros(len(path))
    lands = np.zeros(len(path), bool)
    lands[path.samples_at(strikes)] = True
    seconds = (nearest_true(lands) - np.arange(len(path))) / path.sampling.rate
    return np.asarray(np.exp(-0.5 * (seconds / NEAR_S) ** 2))
