"""The paper's feature vector: each joint's coordinates, speed and size of acceleration."""

import math
from dataclasses import dataclass

import numpy as np

from mocapsum_core.cleaning.pipeline import IMAGE_CELLS, Cleaned
from mocapsum_core.features.kinematics import SMOOTHING_S, chosen_points, poses
from mocapsum_core.readers.video_silhouettes import picture_height
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks, silent
from mocapsum_core.util.smoothing import kernel, smooth


@dataclass(frozen=True)
class Recipe:
    """How feature vectors are made. With every flag off they are the paper's."""

    dancer: str = ""
    part: str = "all"
    smooth: bool = True
    balance: bool = True
    heading_free: bool = False


def joint_names(take: Recording, cleaned: Cleaned, recipe: Recipe) -> list[str]:
    """A name for each joint of `kinematics` that is the same in any take with the same points."""
    if take.kind == "images":
        return [f"image row {row + 1}" for row in range(min(picture_height(take), IMAGE_CELLS))]
    if take.kind == "features":
        return list(take.feature_names) or [f"channel {n + 1}" for n in range(cleaned.values.shape[1])]
    names = take.point_names or tuple(f"point {n + 1}" for n in range(take.positions.shape[1]))
    dancers = chosen_points(take, cleaned, recipe.dancer, recipe.part).items()
    return [
        f"{names[point].removeprefix(f'{dancer}:')} of dancer {number}"
        for number, (dancer, points) in enumerate(dancers, 1)
        for point in points
    ]


def kinematics(
    take: Recording, cleaned: Cleaned, recipe: Recipe, rows: range, progress: Progress = silent
) -> Array:
    """(rows, joints, coordinates + 2) float32: coordinates, speed and acceleration, in seconds.

    A feature channel is a joint with one coordinate, and a row of image cells one with several.
    """
    joints = len(joint_names(take, cleaned, recipe))
    sigma = SMOOTHING_S * take.rate if recipe.smooth else 0.0
    radius = len(kernel(sigma, 1)) // 2
    margin = math.ceil(radius / rows.step)
    result = None
    for block in blocks(len(rows), progress, "Measuring motion", 2048):
        first = rows[block.start] - margin * rows.step
        last = rows[block.stop - 1] + margin * rows.step
        padded = np.arange(first, last + 1).clip(0, len(take) - 1)
        centred = poses(take, cleaned, recipe.dancer, recipe.part, recipe.heading_free, padded)
        place, *changes = (
            smooth(centred.reshape(len(centred), joints, -1), sigma, order, rows.step)[margin:-margin]
            for order in range(3)
        )
        if result is None:
            result = np.empty((len(rows), joints, place.shape[2] + 2), np.float32)
        result[block, :, :-2] = place
        for order, change in enumerate(changes, 1):
            squares = np.square(change).reshape(-1, place.shape[2]) @ np.ones(place.shape[2], np.float32)
            result[block, :, order - 3] = np.sqrt(squares).reshape(-1, joints) * take.rate**order
    assert result is not None
    return result


def scaling(sample: Array, balance: bool) -> tuple[Array, Array]:
    """The mean of a `kinematics` sample, and the divisors that leave a mean variance of 1.

    With `balance`, coordinates, speeds and accelerations each get a third of it.
    """
    variance = sample.var(0, dtype=float)
    scale = np.full(variance.shape, variance.mean())
    if balance:
        for kind in (slice(None, -2), -2, -1):
            scale[:, kind] = 3 * variance[:, kind].sum() / variance.size
    # Rounding must not be blown up into motion.
    still = scale <= 1e-9 * np.square(sample, dtype=float).mean()
    scale[still] = 1
    mean = sample.mean(0, dtype=float)
    return mean.astype(np.float32), np.sqrt(scale).astype(np.float32)
