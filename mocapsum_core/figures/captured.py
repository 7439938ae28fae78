"""What was really captured in a frame, so that no picture passes a guess off as a measurement."""

from collections.abc import Iterable

import numpy as np

from mocapsum_core.body.model import Subject
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array


def uncaptured(take: Recording, index: int, dancers: Iterable[Subject]) -> list[Subject]:
    """Those of `dancers` who have no point at all in row `index` of the recording."""
    seen = np.isfinite(take.positions[index]).all(axis=1)
    return [dancer for dancer in dancers if not seen[list(dancer.points)].any()]


def mostly_altered(members: Array, altered: Array) -> Array:
    """For each row of (joints, points) `members`: whether most of its points were filled or mended."""
    return np.asarray(2 * (members @ altered) > members.sum(axis=1))
