"""Our dancer and theirs, joint for joint, without their facing, place, build and side."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mocapsum_core.body.heading import turned, upright, upright_matrix
from mocapsum_core.body.joints import Joints, other_side
from mocapsum_core.features.mirror import ACROSS, mirror_of_points
from mocapsum_core.features.motion import BodyMotion
from mocapsum_core.features.trajectory import norms
from mocapsum_core.matching.alignment.descriptor import shared_bones
from mocapsum_core.matching.alignment.excerpt import Excerpt
from mocapsum_core.util.arrays import Array, even_sample

LIMB_PARENTS = {
    "shoulder": "neck",
    "elbow": "shoulder",
    "wrist": "elbow",
    "hip": "pelvis",
    "knee": "hip",
    "ankle": "knee",
    "heel": "ankle",
    "toe": "ankle",
}
PARENTS = {"pelvis": "", "neck": "pelvis", "head": "neck"} | {
    f"{side} {joint}": parent if parent in ("neck", "pelvis") else f"{side} {parent}"
    for side in ("left", "right")
    for joint, parent in LIMB_PARENTS.items()
}
"""A joint comes after its parent."""
FACING_LINES = {
    ("left hip", "right hip"): 1.0,
    ("left shoulder", "right shoulder"): 1.0,
    ("pelvis", "neck"): 0.2,
}
"""With their weights. The spine tells which way somebody faces who lies on one side."""
LENGTH_QUANTILE = 0.75
"""Above the median, since a bone in a picture is often foreshortened."""
SAMPLED_ROWS = 2000


@dataclass(frozen=True, eq=False, repr=False)
class Skeleton:
    """The joints of one dancer that are compared."""

    excerpt: Excerpt
    name: str
    anchors: tuple[tuple[int, ...], ...]
    """For each joint, the columns whose mean stands for it."""
    mirrored: bool = False

    @property
    def body(self) -> BodyMotion:
        return self.excerpt.bodies[self.name]

    @property
    def columns(self) -> list[int]:
        """Of all the dancer's points, fingers too."""
        subjects = {each.name: each.points for each in self.excerpt.take.body.dancers}
        return list(subjects.get(self.name, self.body.points))

    def poses(self, rows: Array) -> Array:
        """(rows, joints, 3) metres ahead, to the left and above the floor. Rows may have fractions."""
        columns = self.body.points.tolist()
        points = self.excerpt.at_rows(self.body.pose, rows)
        places = [[columns.index(point) for point in anchor] for anchor in self.anchors]
        joints = self.body.size * np.stack([points[:, each].mean(axis=1) for each in places], axis=1)
        joints[..., 2] += self.excerpt.at_rows(self.body.centre, rows)[:, 2:] - self.body.floor
        return self._to_our_side(joints)

    def into_own_frame(self, points: Array, rows: Array) -> Array:
        """Of (rows, points, 3) on the take's axes."""
        origins, headings = self._frames(rows)
        return self._to_our_side(turned(upright(points, self.excerpt.take.up_axis) - origins, -headings))

    def out_of_own_frame(self, points: Array, rows: Array) -> Array:
        origins, headings = self._frames(rows)
        return np.asarray((turned(points, headings) + origins) @ upright_matrix(self.excerpt.take.up_axis))

    def unseen(self, rows: Array) -> Array:
        """(rows, joints): every point of the joint was made up by cleaning."""
        altered = self.excerpt.altered[rows]
        return np.stack([altered[:, anchor].all(axis=1) for anchor in self.anchors], axis=1)

    def point_names(self) -> list[set[str]]:
        """For each joint."""
        names = dict(zip(self.body.points.tolist(), self.body.point_names, strict=True))
        return [{names[point] for point in anchor} for anchor in self.anchors]

    def _to_our_side(self, points: Array) -> Array:
        return points * np.array(ACROSS, np.float32) if self.mirrored else points

    def _frames(self, rows: Array) -> tuple[Array, Array]:
        """The own frame's (rows, 1, 3) origins on the floor, and its (rows,) headings."""
        origins = self.excerpt.at_rows(self.body.centre, rows)
        origins[:, 2] = self.body.floor
        return origins[:, None], self.excerpt.at_rows(self.body.heading, rows)


@dataclass(frozen=True, eq=False, repr=False)
class Pair:
    """Two dancers. Where they share no main joints, as with hands alone, each point counts as a joint."""

    ours: Skeleton
    theirs: Skeleton
    joints: tuple[str, ...]
    """Our names: in a mirror image, our left knee is paired with their right."""
    parents: tuple[int, ...]
    """Places among `joints`. The first joint is the root, and its own parent."""

    def chain(self, joint: int) -> list[int]:
        """From a joint to the root."""
        return [joint, *self.chain(self.parents[joint])] if joint else [0]

    def bones(self, poses: Array) -> Array:
        """(rows, joints, 3): from each joint's parent to it."""
        return np.asarray(poses - poses[:, self.parents])

    def from_bones(self, bones: Array) -> Array:
        """(rows, joints, 3): from the root to each joint."""
        joints = bones.copy()
        for joint, parent in enumerate(self.parents):
            joints[:, joint] += joints[:, parent]
        return joints

    @cached_property
    def lengths(self) -> tuple[Array, Array]:
        """(joints,): of our bones, and of theirs."""

        def usual(skeleton: Skeleton) -> Array:
            rows = skeleton.excerpt.captured_rows
            poses = skeleton.poses(rows[even_sample(len(rows), SAMPLED_ROWS)])
            return np.asarray(np.quantile(norms(self.bones(poses)), LENGTH_QUANTILE, axis=0) + 1e-6)

        return usual(self.ours), usual(self.theirs)

    @property
    def scale(self) -> float:
        """Our size over theirs."""
        ours, theirs = self.lengths
        return float(ours.sum() / theirs.sum())

    @cached_property
    def has_same_points(self) -> bool:
        """Whether both have one skeleton or marker set, so that a joint lies at the same place in both."""
        ours, theirs = (set().union(*each.point_names()) for each in (self.ours, self.theirs))
        return ours == theirs

    def poses(self, rows: Array, to_rows: Array) -> tuple[Array, Array]:
        """Ours and theirs, each (rows, joints, 3), in our own frame and at our size."""
        ours, theirs = self.ours.poses(rows), self.theirs.poses(to_rows)
        return ours, self._moved(theirs, theirs, ours)

    def placed(self, points: Array, row: int, to_row: int) -> Array:
        """Their (points, 3) at `to_row`, standing where we do at `row`. Each is on its own take's axes."""
        rows, to_rows = np.array([row]), np.array([to_row])
        own = self.theirs.into_own_frame(points[None], to_rows)
        moved = self._moved(own, self.theirs.poses(to_rows), self.ours.poses(rows))
        return np.asarray(self.ours.out_of_own_frame(moved, rows)[0])

    def _moved(self, points: Array, theirs: Array, ours: Array) -> Array:
        """Their `points`, with their root above or below ours, at our size and facing as we do."""
        level = np.array([1, 1, 0], np.float32)
        centred = self.scale * (points - level * theirs[:, :1])
        return np.asarray(turned(centred, self._turn(theirs, ours)) + level * ours[:, :1])

    def _turn(self, theirs: Array, ours: Array) -> Array:
        """(rows,) radians. Each own frame follows its own markers, so the trunks may still face apart."""
        agreement = np.zeros(len(ours), complex)
        for line, weight in FACING_LINES.items():
            if {*line} <= {*self.joints} and not self.ours.excerpt.take.is_flat:
                start, end = map(self.joints.index, line)
                one, other = (_from_above(each[:, end] - each[:, start]) for each in (ours, theirs))
                agreement += weight * one * other.conj()
        return np.asarray(np.angle(agreement))


def _from_above(lines: Array) -> Array:
    """The level part of each line's direction, as a complex number."""
    return np.asarray((lines[:, 0] + 1j * lines[:, 1]) / (norms(lines) + 1e-9))


def pairs_of(ours: Excerpt, theirs: Excerpt, mirrored: bool) -> list[Pair]:
    """One for each dancer; none for features and images."""
    has_bones = bool(shared_bones(ours, theirs, mirrored))
    pairs = []
    for name, to_name in zip(ours.dancers, theirs.dancers, strict=True):
        if has_bones:
            our_joints, their_joints = ours.joints[name], theirs.joints[to_name]
            if mirrored:
                their_joints = {other_side(joint): anchor for joint, anchor in their_joints.items()}
            joints = [joint for joint in PARENTS if joint in our_joints and joint in their_joints]
        else:
            our_joints, their_joints = _points(ours, name, False), _points(theirs, to_name, mirrored)
            joints = [joint for joint in our_joints if joint in their_joints]
        one = Skeleton(ours, name, tuple(our_joints[joint] for joint in joints))
        other = Skeleton(theirs, to_name, tuple(their_joints[joint] for joint in joints), mirrored)
        parents = tuple(_parent(joint, joints) if has_bones else 0 for joint in joints)
        pairs.append(Pair(one, other, tuple(joints), parents))
    return pairs


def _points(excerpt: Excerpt, dancer: str, mirrored: bool) -> Joints:
    body = excerpt.bodies[dancer]
    mirror = mirror_of_points(body.point_names) if mirrored else None
    points = body.points[mirror.partners[::3] // 3] if mirror else body.points
    return {name: (point,) for name, point in zip(body.point_names, points.tolist(), strict=True)}


def _parent(joint: str, joints: list[str]) -> int:
    """The place of its nearest ancestor among `joints`, or else of the root."""
    while joint := PARENTS[joint]:
        if joint in joints:
            return joints.index(joint)
    return 0
