"""A skeleton played from key poses, as glTF plays linear keys.

Each joint turns relative to its parent along the shorter arc, and whatever moves goes in a straight line.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mocapsum_core.recording import Recording, Rig
from mocapsum_core.util import quaternions
from mocapsum_core.util.arrays import Array


@dataclass(frozen=True, eq=False)
class LocalPoses:
    """Poses of a rig, with each joint relative to its parent, on the rig's own axes and in its units."""

    rig: Rig
    turns: Array
    """(4, joints, poses) quaternions."""
    places: dict[int, Array]
    """(3, poses) for each joint that has position channels. The others stay at their offsets."""
    turning: list[int]
    """The joints that turn at all. Most of a skeleton's are fingers that were not captured, and end sites."""

    @staticmethod
    def of(rig: Rig, rows: slice | Array) -> "LocalPoses":
        motion = np.ascontiguousarray(rig.motion[rows].T, np.float32)
        count = motion.shape[1]
        turns = np.tile(quaternions.IDENTITY[:, None, None], (1, len(rig.names), count))
        places: dict[int, Array] = {}
        joint_channels = [(joint, name) for joint, names in enumerate(rig.channels) for name in names]
        for (joint, channel), values in zip(joint_channels, motion, strict=True):
            axis = "XYZ".index(channel[0])
            if channel.endswith("rotation"):
                step = quaternions.about_axis(axis, np.radians(values))
                turns[:, joint] = quaternions.product(turns[:, joint], step)
            elif channel.endswith("position"):
                if joint not in places:
                    places[joint] = np.tile(rig.offsets[joint, :, None].astype(np.float32), count)
                places[joint][axis] = values
        is_turned = turns[:3].any(axis=(0, 2))
        return LocalPoses(rig, turns, places, np.flatnonzero(is_turned).tolist())

    def __len__(self) -> int:
        return int(self.turns.shape[2])

    def between(self, before: Array, after: Array, shares: Array) -> "LocalPoses":
        """The poses that lie these `shares` of the way from the poses numbered `before` to those `after`."""
        turns = np.zeros((4, len(self.rig.names), len(shares)), np.float32)
        turns[3] = 1
        first, second = (self._turning_turns.take(poses, 2) for poses in (before, after))
        turns[:, self.turning] = quaternions.slerp(first, second, shares)
        places = {joint: on_lines(track, before, after, shares) for joint, track in self.places.items()}
        return LocalPoses(self.rig, turns, places, self.turning)

    @cached_property
    def _turning_turns(self) -> Array:
        return self.turns.take(self.turning, 1)

    def positions(self) -> Array:
        """(3, joints, poses): forward kinematics, in metres on the take's axes."""
        rig = self.rig
        offsets = rig.offsets.astype(np.float32)[:, :, None]
        places = np.empty((3, *self.turns.shape[1:]), np.float32)
        turns: dict[int, Array] = {}
        for joint, parent in enumerate(rig.parents):
            place, turn = self.places.get(joint, offsets[joint]), self.turns[:, joint]
            if parent >= 0:
                place = places[:, parent] + quaternions.rotated(turns[parent], place)
            places[:, joint] = place
            if parent < 0:
                turns[joint] = turn
            elif joint in self.turning:
                turns[joint] = quaternions.product(turns[parent], turn)
            else:
                turns[joint] = turns[parent]
        return np.asarray(np.einsum("ij,j...->i...", rig.to_take.astype(np.float32), places))


def played_positions(take: Recording, positions: Array, keys: Array, rows: Array) -> Array:
    """(rows, points, 3): the take at `rows`, played from the rising `keys` alone.

    Points that no rig moves go straight between their `positions`, which may be repaired ones.
    """
    before, after, shares = spans_at(take.clock.times_at(keys), take.clock.times_at(rows))
    # A key is itself, even where the next has a gap.
    after = np.where(shares > 0, after, before)
    needed, places = np.unique(keys[np.r_[before, after]], return_inverse=True)
    before, after = np.split(places, 2)
    played = on_lines(positions[needed].T, before, after, shares)
    for rig in take.rigs:
        joints = LocalPoses.of(rig, needed).between(before, after, shares).positions()
        played[:, list(rig.joints)] = joints[:, list(rig.joints.values())]
    return played.T


def on_lines(tracks: Array, before: Array, after: Array, shares: Array) -> Array:
    """(..., poses) `tracks`, at these `shares` of the straight way from one pose to another."""
    first = tracks.take(before, -1)
    return np.asarray(first + shares * (tracks.take(after, -1) - first))


def spans_at(key_times: Array, times: Array) -> tuple[Array, Array, Array]:
    """For each time: the key before it, the key after it, and its share of the way. Outside, an end holds."""
    before = np.maximum(key_times.searchsorted(times, "right") - 1, 0)
    after = np.minimum(before + 1, len(key_times) - 1)
    return before, after, shares_of_the_way(key_times[before], key_times[after], times)


def shares_of_the_way(starts: Array, ends: Array, times: Array) -> Array:
    """How far each time lies from its start to its end, from 0 to 1. It is 0 where those are one moment."""
    lengths = np.where(ends > starts, ends - starts, np.inf)
    return np.asarray(np.clip((times - starts) / lengths, 0, 1), np.float32)
