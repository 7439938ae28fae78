"""Forward kinematics: from a hierarchy's channels to the positions of its joints."""

import numpy as np

from mocapsum_core.recording import Rig
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks, silent

_BLOCK = 8192
Turn = list[Array]
"""A rotation in each frame, as its three columns, each (3, frames), or (3, 1) while it is constant."""


def identity() -> Turn:
    return list(np.eye(3, dtype=np.float32)[:, :, None])


def turned(turn: Turn, axis: str, cosine: Array, sine: Array) -> Turn:
    """`turn` followed by a rotation about its own X, Y or Z."""
    index = "XYZ".index(axis)
    first, second = (index + 1) % 3, (index + 2) % 3
    result = list(turn)
    result[first] = cosine * turn[first] + sine * turn[second]
    result[second] = cosine * turn[second] - sine * turn[first]
    return result


def joint_positions(rig: Rig, progress: Progress = silent) -> Array:
    """(frames, points, 3) float32 in the rig's units. A position channel replaces that part of the offset."""
    chosen = list(rig.joints.values())
    positions = np.empty((len(rig.motion), len(chosen), 3), np.float32)
    for rows in blocks(len(positions), progress, "Posing the skeleton", _BLOCK):
        motion = np.ascontiguousarray(rig.motion[rows].T, np.float32)
        positions[rows] = _places(rig, motion)[chosen].transpose(2, 0, 1)
    return positions


def _places(rig: Rig, motion: Array) -> Array:
    """(joints, 3, frames) from (channels, frames)."""
    radians = np.radians(motion)
    cosines, sines = np.cos(radians), np.sin(radians)
    places = np.empty((len(rig.names), 3, motion.shape[1]), np.float32)
    turns: list[Turn] = []
    row = 0
    for joint, parent in enumerate(rig.parents):
        turn = above = identity() if parent < 0 else turns[parent]
        offset = list(rig.offsets[joint].astype(np.float32))
        for channel in rig.channels[joint]:
            if channel.endswith("position"):
                offset["XYZ".index(channel[0])] = motion[row]
            elif channel.endswith("rotation"):
                turn = turned(turn, channel[0], cosines[row], sines[row])
            row += 1
        places[joint] = 0 if parent < 0 else places[parent]
        for column, length in zip(above, offset, strict=True):
            places[joint] += column * length
        turns.append(turn)
    return places
