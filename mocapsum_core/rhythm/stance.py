"""When a foot is on the floor."""

import numpy as np

from mocapsum_core.features.motion import Motion
from mocapsum_core.rhythm.feet import Foot, FootSide, foot_positions
from mocapsum_core.util.progress import Progress
from mocapsum_core.util.smoothing import smooth


def find_stances(
    motion: Motion, dancer: str, feet: dict[FootSide, Foot], progress: Progress
) -> dict[FootSide, list[tuple[int, bool]]]:
    """For each foot, the rows at which it lands (True) or leaves (False)."""
    take = motion.take
    changes = {}
    for side, foot in feet.items():
        points = foot_positions(take, motion.cleaned.positions, foot, slice(None))
        speed = np.linalg.norm(smooth(points, 0.03 * take.rate, order=1), axis=2).min(axis=1) * take.rate
        down = speed < 0.4
        changes[side] = [(int(row), bool(down[row])) for row in np.flatnonzero(np.diff(down)) + 1]
    return changes
