"""The channels that pattern models are learned on, taken from the shared description of the motion."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mocapsum_core.cleaning.pipeline import analysed_rows
from mocapsum_core.errors import MocapError
from mocapsum_core.features.activity import dancing_range
from mocapsum_core.features.motion import BodyMotion, Motion, describe_motion
from mocapsum_core.features.sampling import LONGEST_HOURS, Sampling
from mocapsum_core.project.model import Segment
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, silent

TRAVEL = 4
"""Channels after each dancer's points: height, speed ahead and to the left, and rate of turning."""
MIRRORED_TRAVEL = (1, 1, -1, -1)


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

    def at(self, samples: slice) -> "Part":
        return Part(self.name, self.members, self.values[samples], self.travel[samples])


def read_motion(take: Recording, corrections: Corrections, progress: Progress = silent) -> Motion:
    start, stop = analysed_rows(take, corrections)
    if (stop - start) / take.rate > LONGEST_HOURS * 3600:
        raise MocapError(
            f"At {take.rate:g} frames a second {take.name} lasts over {LONGEST_HOURS} hours, "
            "which is the limit for patterns."
        )
    return describe_motion(take, corrections, progress)


def dancing_parts(motion: Motion, labelled: Sequence[Segment] = ()) -> tuple[Sampling, list[Part]]:
    """The motion without the standing about before and after, but with all that the user has `labelled`."""
    start, stop = dancing_range(motion)
    for segment in labelled:
        start, stop = min(start, segment.start), max(stop, segment.stop)
    sampling, kept = motion.sampling.within(start, stop)
    return sampling, parts_of(motion, kept)


def parts_of(motion: Motion, kept: slice = slice(None)) -> list[Part]:
    """Each dancer, or else all the channels as one part, over the `kept` samples."""
    if motion.bodies:
        bodies = motion.bodies.values()
        return [Part(body.name, body.point_names, body.pose[kept], _travel(body)[kept]) for body in bodies]
    channels = motion.channels[kept]
    names = motion.take.feature_names or tuple(str(number + 1) for number in range(channels.shape[1]))
    return [Part("", names, channels[:, :, None], channels[:, :0])]


def _travel(body: BodyMotion) -> Array:
    return np.column_stack([body.height, body.velocity[:, :2], body.turning]).astype(np.float32)
