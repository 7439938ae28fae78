"""The two meanings of a BVH position channel: most programs replace the OFFSET with it, and some add it."""

from dataclasses import dataclass

import numpy as np

from mocapsum_core.recording import Rig
from mocapsum_core.util.arrays import Array, nan_median

_ROWS_CHECKED = 200
_SAME = 0.1
"""Of a bone's length."""


@dataclass(frozen=True)
class _Positions:
    """One joint's position channels."""

    joint: int
    columns: list[int]
    offset: Array
    """The part of the offset that they stand for."""
    from_zero: float
    from_offset: float
    """Their usual distance from each, in lengths of the bone."""

    @property
    def look_like_shifts(self) -> bool:
        return self.from_zero < self.from_offset


def resolve_shifts(rig: Rig) -> list[str]:
    """Add the offset, in place, to the channels that are shifts from it. Returns their joints' names."""
    found = _position_channels(rig)
    bones = [each for each in found if not _travels(rig, each.joint)]
    if 2 * sum(each.look_like_shifts for each in bones) > len(bones):
        shifted = [each for each in bones if each.from_offset > _SAME]
        shifted += [each for each in found if _travels(rig, each.joint) and each.look_like_shifts]
    else:
        shifted = [each for each in bones if each.from_zero == 0]
    for each in shifted:
        rig.motion[:, each.columns] += each.offset
    return [rig.names[each.joint] for each in shifted]


def _position_channels(rig: Rig) -> list[_Positions]:
    """Of the joints for which the two meanings differ."""
    sample = rig.motion[:: len(rig.motion) // _ROWS_CHECKED + 1]
    found = []
    start = 0
    for joint, channels in enumerate(rig.channels):
        axes = {start + place: name[0] for place, name in enumerate(channels) if name.endswith("position")}
        start += len(channels)
        offset = rig.offsets[joint, ["XYZ".index(axis) for axis in axes.values()]]
        if len(sample) and (length := np.linalg.norm(offset)):
            values = sample[:, list(axes)]
            apart = [nan_median(np.linalg.norm(values - end, axis=1)) / length for end in (0, offset)]
            found.append(_Positions(joint, list(axes), offset, *map(float, apart)))
    return found


def _travels(rig: Rig, joint: int) -> bool:
    """Whether the whole skeleton hangs on this joint, so that its position is a place and not a bone."""
    parent = rig.parents[joint]
    return parent < 0 or (rig.parents.count(parent) == 1 and _travels(rig, parent))
