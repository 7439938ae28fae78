"""The moments to which a mark may snap."""

import numpy as np
from msgspec import structs

from mocapsum_core.cleaning.pipeline import NO_CORRECTIONS
from mocapsum_core.features.motion import describe_motion
from mocapsum_core.features.trajectory import pose_trajectory
from mocapsum_core.keyframes.auto.moments import find_moments
from mocapsum_core.keyframes.auto.visvalingam import Chords
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, portion, silent


def hold_points(
    take: Recording, corrections: Corrections = NO_CORRECTIONS, progress: Progress = silent
) -> Array:
    """The sorted rows of the clear holds and turning points, in the whole take whatever range is analysed."""
    motion = describe_motion(take, structs.replace(corrections, analysed=None), portion(progress, 0, 0.5))
    none = np.empty(0, np.intp)
    if not motion.cleaned.usable.any():
        return none
    path = pose_trajectory(motion, motion.cleaned.usable, progress=portion(progress, 0.5, 0.6))
    moments = find_moments(path, Chords(path.points), none, portion(progress, 0.6, 1))
    return np.unique(path.rows[moments.samples[moments.clear]])
