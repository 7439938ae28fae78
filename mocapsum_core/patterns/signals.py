"""The channels that pattern models are learned on, taken from the shared description of the motion."""

from dataclasses import dataclass

import numpy as np

from mocapsum_core.cleaning.pipeline import analysed_rows
from mocapsum_core.errors import MocapError
from mocapsum_core.features.motion import BodyMotion, describe_motion
from mocapsum_core.features.sampling import LONGEST_HOURS, Sampling
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, silent

TRAVEL = 4
"""Channels after each dancer's points: height, speed ahead and to the left, and rate of turning."""


@dataclass(frozen=True, eq=False)
class Part:
    """One dancer, or all the features or image cells of a take."""

    name: str
    members: tuple[str, ...]
    """Point names without their subject, or feature names."""
    values: Array
    """(samples, members, 3) for points, otherwise (samples, members, 1)."""
    travel: Array
    """(samples, `TRAVEL`) for points, otherwise (samples, 0)."""


def read_parts(sampling: Sampling, progress: Progress = silent) -> list[Part]:
    take = sampling.take
    start, stop = analysed_rows(take, sampling.corrections)
    if (stop - start) / take.rate > LONGEST_HOURS * 3600:
        raise MocapError(
            f"At {take.rate:g} frames a second {take.name} lasts over {LONGEST_HOURS} hours, "
            "which is the limit for patterns."
        )
    motion = describe_motion(take, sampling.corrections, progress)
    if motion.bodies:
        return [
            Part(body.name, body.point_names, body.pose, _travel(body)) for body in motion.bodies.values()
        ]
    channels = motion.channels
    names = take.feature_names or tuple(str(number + 1) for number in range(channels.shape[1]))
    return [Part("", names, channels[:, :, None], channels[:, :0])]


def _travel(body: BodyMotion) -> Array:
    return np.column_stack([body.height, body.velocity[:, :2], body.turning]).astype(np.float32)
