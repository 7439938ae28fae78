"""The changes of weight that draw key frames onto them: the strikes of the dancers' feet."""

from dataclasses import replace

import numpy as np

from mocapsum_core.features.motion import Motion
from mocapsum_core.features.trajectory import Trajectory
from mocapsum_core.keyframes.request import Request
from mocapsum_core.util.arrays import Array, nearest_true
from mocapsum_core.util.progress import Progress

NEAR_S = 0.05
"""The pull of a strike falls off as a Gaussian of this width."""


def strike_rows(request: Request, motion: Motion, progress: Progress) -> Array:
    """The usable rows at which a foot lands. There are none if the request leaves out the legs."""
    from mocapsum_core.rhythm.footfalls import strikes_by_dancer

    lands = np.zeros(len(request.take), bool)
    if request.settings["part"] in ("all", "legs"):
        for dancer, rows in strikes_by_dancer(motion, progress).items():
            if request.settings["dancer"] in ("", dancer):
                lands[rows] = True
    return np.flatnonzero(lands & request.usable)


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
