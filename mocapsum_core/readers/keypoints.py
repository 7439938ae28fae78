"""2D keypoints: points in a camera's picture, which become a flat take."""

from pathlib import Path

import numpy as np

from mocapsum_core.body.model import UpAxis
from mocapsum_core.errors import MissingOption
from mocapsum_core.util.arrays import Array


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
