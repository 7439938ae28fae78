"""The moments to which a mark may snap."""

import numpy as np

from mocapsum_core.cleaning.pipeline import NO_CORRECTIONS, clean
from mocapsum_core.features.kinematics import poses
from mocapsum_core.features.trajectory import trace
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
    cleaned = clean(take, corrections, portion(progress, 0, 0.3))
    sound = np.flatnonzero(~cleaned.corrupted)
    if not len(sound):
        return sound
    rows, none = slice(sound[0], sound[-1] + 1), sound[:0]
    centred = poses(take, cleaned, rows=rows, progress=portion(progress, 0.3, 0.5))
    path = trace(centred, ~cleaned.corrupted[rows], take.rate, rows.start, portion(progress, 0.5, 0.6))
    landmarks = find_landmarks(path, Chords(path.points), none, portion(progress, 0.6, 0.9))
    order, _ = spread_out(path, landmarks, none, none, 0, portion(progress, 0.9, 1))
    return np.unique(path.rows[landmarks.samples[order]])
