"""The pose beside what the auto-encoder makes of it, as in Figure 12 of the summarization paper."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mocapsum_core.util.arrays import Array

if TYPE_CHECKING:
    from mocapsum_core.features.reconstruction import Reconstruction


class PosePair(NamedTuple):
    poses: Array
    """(2, points, 3): captured and reconstructed, like rows of `positions`. NaN off the encoded dancers."""
    mean_cm: float
    worst_cm: float
    """How far the encoded joints are off."""


def pose_pair(reconstruction: "Reconstruction", index: int) -> PosePair:
    encoded = reconstruction.at(index)
    distances_cm = 100 * np.linalg.norm(encoded[0] - encoded[1], axis=1)
    captured = reconstruction.cleaned.positions[index]
    poses = np.full((2, *captured.shape), np.nan)
    for points in reconstruction.cleaned.dancers.values():
        for side, pose in enumerate(encoded):
            poses[side, points] = _completed(pose[points], captured[points])
    return PosePair(poses, float(np.nanmean(distances_cm)), float(np.nanmax(distances_cm)))


def _completed(encoded: Array, captured: Array) -> Array:
    """(points, 3), where those that are not encoded, such as the crown, move with the nearest that is."""
    known = np.flatnonzero(np.isfinite(encoded + captured).all(1))
    if not len(known):
        return encoded
    distances = np.linalg.norm(captured[:, None] - captured[known], axis=2)
    nearest = known[np.nan_to_num(distances).argmin(axis=1)]
    return np.asarray(captured + (encoded - captured)[nearest])
