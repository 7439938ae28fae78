"""The moments to which a mark may snap."""

import numpy as np
from msgspec import structs

from mocapsum_core.cleaning.pipeline import NO_CORRECTIONS
from mocapsum_core.features.motion import describe_motion
from mocapsum_core.features.trajectory import pose_trajectory
from mocapsum_core.keyframes.auto.landmarks import find_landmarks
from mocapsum_core.keyframes.auto.ordering import spread_out
from mocapsum_core.keyframes.auto.simplifying import Chords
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
    landmarks = find_landmarks(path, Chords(path.points), none, portion(progress, 0.6, 0.9))
    order, _ = spread_out(path, landmarks, none, none, 0, portion(progress, 0.9, 1))
    return np.unique(path.rows[landmarks.samples[order]])
