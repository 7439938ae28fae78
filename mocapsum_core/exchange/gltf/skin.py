"""The mannequin as a mesh that a rig's joints carry."""

from collections.abc import Sequence

import numpy as np

from mocapsum_core.body.limbs import Anchor
from mocapsum_core.body.model import Subject
from mocapsum_core.exchange.gltf import shapes
from mocapsum_core.exchange.gltf.container import Surface
from mocapsum_core.features.animation import LocalPoses
from mocapsum_core.figures.anatomy import Capsule
from mocapsum_core.figures.mannequin import Mannequins
from mocapsum_core.recording import Recording, Rig
from mocapsum_core.util import quaternions
from mocapsum_core.util.arrays import Array, even_sample

SAMPLE_POSES = 60
SLIDING_M = 0.02
"""A joint that moves further than this on its parent stretches its bone."""


class Figure:
    """A rig's mannequin, fitted in a usual pose and taken back to the rest pose, where no joint is turned.

    Some files' rest pose is no human pose at all, so nothing could be fitted in it.
    The rig's `to_take` leads to glTF's axes.
    """

    def __init__(self, take: Recording, rig: Rig, seen_rows: Array) -> None:
        self._take, self._rig = take, rig
        poses = LocalPoses.of(rig, seen_rows[even_sample(len(seen_rows), SAMPLE_POSES)])
        usual = _most_usual(poses)
        self.offsets = rig.offsets.copy()
        """(joints, 3): where each rests on its parent, in the rig's units."""
        for joint, places in poses.places.items():
            self.offsets[joint] = places[:, usual]
        self._sliding = {
            joint
            for joint, places in poses.places.items()
            if rig.parents[joint] >= 0 and np.ptp(rig.to_take @ places, axis=1).max() > SLIDING_M
        }
        self.rest = self.offsets @ rig.to_take.T
        """(joints, 3): where each rests in the room, in metres."""
        self._turns = poses.turns[:, :, usual].astype(float)
        for joint, parent in enumerate(rig.parents):
            if parent >= 0:
                self.rest[joint] += self.rest[parent]
                self._turns[:, joint] = quaternions.product(self._turns[:, parent], self._turns[:, joint])
        self._turns = shapes.turned_axes(self._turns, rig.to_take)

        joints = poses.positions().T
        self._places = joints[usual]
        self._sample = np.full((len(poses), take.positions.shape[1], 3), np.nan)
        self._sample[:, list(rig.joints)] = joints[:, list(rig.joints.values())]
        self._pose = self._sample[usual]

    def surfaces(self, dancer: Subject) -> list[tuple[str, Surface]]:
        """One for each colour."""
        mannequin = Mannequins(self._take.body, [dancer], self._sample)
        ends, thin = mannequin.posed(self._pose)
        by_colour: dict[str, list[Surface]] = {}
        for place, capsule in enumerate(mannequin.capsules):
            surface = shapes.capsule(ends[place], mannequin.radii[place], thin[place], capsule.flatness)
            joints = np.repeat(self._carriers(capsule), len(surface.vertices) // 2)
            by_colour.setdefault(mannequin.colours[place], []).append(self._at_rest(surface, joints))
        return [(colour, shapes.joined(surfaces)) for colour, surfaces in by_colour.items()]

    def _at_rest(self, surface: Surface, joints: Array) -> Surface:
        back = self._turns[:, joints] * np.c_[[-1, -1, -1, 1]]
        vertices = (
            self.rest[joints] + quaternions.rotated(back, (surface.vertices - self._places[joints]).T).T
        )
        return Surface(vertices, quaternions.rotated(back, surface.normals.T).T, surface.triangles, joints)

    def _carriers(self, capsule: Capsule) -> list[int]:
        """The joints that carry its two ends. The trunk bends between them, and all else is stiff."""
        ends = [self._joints(capsule.first), self._joints(capsule.second)]
        if capsule.kind == "head":
            return [self._bone_of([max(ends[1])])] * 2
        bones = [self._bone_of(end) for end in ends]
        if capsule.kind == "trunk":
            return bones
        # Children come after their parents.
        return [end[0] if len(end) == 1 and end[0] in self._sliding else max(bones) for end in ends]

    def _joints(self, anchor: Anchor) -> list[int]:
        return [self._rig.joints[point] for point in anchor]

    def _bone_of(self, joints: Sequence[int]) -> int:
        """The nearest joint that moves all of these when it turns."""
        parents = self._rig.parents
        above = {parents[joint] if parents[joint] >= 0 else joint for joint in joints}
        while len(above) > 1 and parents[last := max(above)] >= 0:
            above = above - {last} | {parents[last]}
        return min(above)


def _most_usual(poses: LocalPoses) -> int:
    """The place of the pose whose joints are turned most like those of the others."""
    turns = poses.turns[:, np.array(poses.rig.parents) >= 0]
    return int(np.abs(np.einsum("qja,qjb->jab", turns, turns)).sum(axis=(0, 2)).argmax())
