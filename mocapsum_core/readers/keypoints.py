"""2D keypoints: points in a camera's picture, which become a flat take."""

from pathlib import Path

import numpy as np

from mocapsum_core.body.model import UpAxis
from mocapsum_core.errors import MissingOption
from mocapsum_core.util.arrays import Array

LEAST_CONFIDENCE = 0.3


def drop_doubtful(positions: Array, confidence: Array) -> list[str]:
    """Make gaps of the (frames, points, axes) whose (frames, points) confidence is low. Returns a warning.

    A confidence is from 0 to 1. Where it is NaN, the point is believed.
    """
    if not (confidence < LEAST_CONFIDENCE).any():
        return []
    is_seen = np.isfinite(positions[..., 0]) & positions.any(axis=2)
    doubtful = is_seen & (confidence < LEAST_CONFIDENCE)
    positions[doubtful] = np.nan
    if not doubtful.any():
        return []
    share = f"{doubtful.sum():,} of {is_seen.sum():,} points"
    return [f"{share} have a confidence below {LEAST_CONFIDENCE}, and are gaps."]


def with_depth(keypoints: Array) -> Array:
    """(frames, points, 2) as (frames, points, 3), with a depth of 0."""
    positions = np.zeros((*keypoints.shape[:2], 3), np.float32)
    positions[..., :2] = keypoints
    return positions


def picture_up_axis(path: Path, given: UpAxis | None) -> UpAxis:
    """Pixel rows count downwards, unless the user or the file says otherwise."""
    axis = given or "-Y"
    if axis in ("+Z", "-Z"):
        raise MissingOption(
            f"{path.name} holds 2D keypoints, so Z cannot be up", "up", advice="give --up -Y, +Y, -X or +X"
        )
    return axis
