"""Which feet are on the floor: the likeliest sequence of both, left, right and neither.

A foot is down where some part of it is low and at rest. Nothing asks which part, or needs a direction of
travel. Lengths are in metres and speeds in metres a second.
"""

import math
from collections.abc import Sequence

import numpy as np

from mocapsum_core.features.motion import Motion
from mocapsum_core.rhythm.floor import floor_level, local_median
from mocapsum_core.rhythm.foot_tracks import FootTrack
from mocapsum_core.rhythm.paths import best_path_in_pieces
from mocapsum_core.util.arrays import Array, nearest_true
from mocapsum_core.util.smoothing import smooth

RESTING_SPEED = 0.25
"""A slower foot is at rest. The drift of the standing foot is added."""
DRIFT_WINDOW_S = 3.0
"""A tracker's standing foot drifts more in a lively passage, so its speed is taken over this time."""
CLEARANCE = 0.07
"""A higher foot is lifted, however still it is held."""
DRIFT_S = 0.3
"""As far as the standing foot drifts in this time is added to the clearance."""
FLAT_CLEARANCE = 0.25
"""The same in 2D keypoints, where a step away from the camera also raises the foot."""
LOWEST_STANDING = 0.2
"""In body sizes. With the body's centre nearer than this above the feet, the dancer is not on them."""
FALLING = 5.0
"""Metres a second squared: half of gravity."""
FALL_SMOOTHING_S = 0.05
UNSUPPORTED_COST = 1.5
"""A second, of having no foot down while upright and not falling. So a swivelling foot stays down."""
CHANGE_COST = 0.03
"""Of lifting or landing a foot: as much as this many seconds of clear evidence."""
MEMORY_S = 1.0
"""What the feet do further away in time has no bearing on a stance."""

_DOWN = np.array([[True, True], [True, False], [False, True], [False, False]])
"""For each state, whether the first and the second foot is down."""


def feet_down(motion: Motion, dancer: str, tracks: Sequence[FootTrack], rows: slice, seen: Array) -> Array:
    """(feet, rows): whether each of one or two feet is down. Rows that were not `seen` follow the nearest."""
    rate = motion.take.rate
    heights = np.stack([track.height for track in tracks])
    speeds = np.stack([track.speed for track in tracks])
    lowest = heights.min(axis=0)
    slowest = speeds.min(axis=0)
    on_feet = _is_on_feet(motion, dancer, rows, lowest)
    drift = local_median(slowest, seen, DRIFT_WINDOW_S, rate)
    resting = RESTING_SPEED + drift
    floor = floor_level(lowest, on_feet & seen & (slowest < resting), rate)
    clearance = (FLAT_CLEARANCE if motion.take.is_flat else CLEARANCE) + DRIFT_S * drift
    # Above 1 the foot seems lifted, and below 1 it seems down.
    lifted = np.hypot(speeds / resting, np.maximum(heights - floor, 0) / clearance)
    evidence = np.log(np.maximum(lifted, np.exp(-1)))

    costs = evidence.T.astype(float) @ _DOWN[:, : len(tracks)].T
    if len(tracks) == 2:
        costs[:, -1] += UNSUPPORTED_COST * on_feet
    changes = (_DOWN[:, None] != _DOWN).sum(axis=2)
    scores = -costs[nearest_true(seen)] / rate
    states = best_path_in_pieces(scores, CHANGE_COST * changes, math.ceil(MEMORY_S * rate))
    return np.asarray(_DOWN[states, : len(tracks)].T)


def _is_on_feet(motion: Motion, dancer: str, rows: slice, lowest_foot: Array) -> Array:
    """(rows,): the body is above the feet and not falling, so one of them must carry it."""
    body = motion.bodies[dancer]
    sampling = motion.sampling
    samples = sampling.samples_at(np.arange(rows.start, rows.stop)).clip(0, len(motion) - 1)
    centre = body.centre[:, 2]
    acceleration = smooth(centre, FALL_SMOOTHING_S * sampling.rate, order=2) * sampling.rate**2
    is_upright = centre[samples] - lowest_foot > LOWEST_STANDING * body.size
    return np.asarray(is_upright & (acceleration[samples] > -FALLING))
