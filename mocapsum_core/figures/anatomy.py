"""Which solids a dancer is drawn as: tapered capsules for the limbs, a flattened trunk and a head.

Joint skeletons and surface markers go through the same steps, which use only bones, parts, sides and the
distances in some sample poses. Lengths are in metres, on a person `REFERENCE_HEIGHT` tall.
"""

from typing import Literal, NamedTuple

import numpy as np

from mocapsum_core.body.limbs import SHORTEST_LIMB_BONE, SIDES, Anchor, Limbs
from mocapsum_core.body.model import Part, Side
from mocapsum_core.util.arrays import nan_median

LIMB_PROFILES = {
    "arms": ((0.0, 0.28, 0.5, 0.62), (0.050, 0.039, 0.028, 0.026)),
    "legs": ((0.0, 0.42, 0.8, 0.95), (0.080, 0.055, 0.038, 0.032)),
}
"""Distances from the shoulder or hip, and the limb's radius there."""
PLAIN_RADIUS, FINGER_RADIUS, MARKER_RADIUS = 0.03, 0.014, 0.012
HIPS_RADIUS, WAIST_RADIUS, CHEST_RADIUS = 0.148, 0.122, 0.158
SHOULDER_RADII, NECK_RADII, HEAD_RADII = (0.066, 0.049), (0.052, 0.04), (0.07, 0.09)
CHIN_HEIGHT, BROW_HEIGHT = 0.18, 0.235
"""From between the shoulders to the two ends of the head's capsule."""
WIDEST_JOINT = 0.22
ANKLE_REACH = 0.65
"""A leg that reaches less far from the hip ends at the knee."""
FOOT_LENGTH, FOOT_BEND = 0.15, 0.08
"""The last points of a leg make a foot if they lie this far apart, or this far off the leg's line."""
FOOT_RADII, HEEL_TO_TOE = (0.036, 0.028), (-0.02, 0.13)

Kind = Literal["trunk", "head", "limb", "hand", "detail"]


class Capsule(NamedTuple):
    """A solid with round ends, on the line from one anchor to another. With one anchor twice it is a ball."""

    kind: Kind
    first: Anchor
    second: Anchor
    radii: tuple[float, float]
    side: Side = "centre"
    span: tuple[float, float] = (0.0, 1.0)
    """Where it starts and ends, as shares of the way from `first` to `second`."""
    across: tuple[Anchor, Anchor] = ((), ())
    """The direction in which a flattened capsule is wide."""
    flatness: float = 0.0
    """It is 1 + this times as wide as it is deep."""
    ahead: tuple[float, float] = (0.0, 0.0)
    """How far its two ends are moved to the front, at right angles to its line and to `across`."""


class Anatomy(Limbs):
    """Fits capsules to a dancer."""

    def capsules(self) -> list[Capsule]:
        hips = self._limb_roots("legs")
        shoulders = self._limb_roots("arms")
        top = shoulders
        if hips and not shoulders:
            # Gait recordings have no arms, but often a marker or two high on the trunk.
            top = tuple(point for point in self._of("torso") if self._distance([point], hips) > 0.35)

        capsules: list[Capsule] = []
        covered: set[int] = set()
        hip_joints: dict[int, Anchor] = {}
        if hips and top:
            capsules, hip_joints = self._trunk(hips, top)
            covered.update(self._of("torso"))
        if top and (head := self._head(top)):
            capsules += head
            covered.update(self._head_points())
        limbs: dict[Part, Anchor] = {"legs": hips, "arms": shoulders}
        for part, roots in limbs.items():
            for side, root in zip(SIDES, roots, strict=False):
                capsules += self._limb(part, side, root, hip_joints.get(root, (root,)))
                covered.update(self._of(part, side))
        # Keypoints in a picture have no depth for a foot to point into.
        if hips and not self._is_flat:
            capsules += self._missing_feet(hips)
        capsules += [self._plain_bone(*bone) for bone in self._bones if not covered.issuperset(bone)]
        return capsules + self._markers(capsules)

    def _along_spine(self, hips: Anchor, shoulders: Anchor) -> tuple[dict[int, float], set[int]]:
        """How high each point of the torso lies, from 0 at the hips to 1; and those that lie on the axis."""
        points = self._of("torso")
        base = self._track(hips)[:, None]
        axis = self._track(shoulders)[:, None] - base
        offsets = self._sample[:, points] - base
        shares = (offsets * axis).sum(axis=2) / ((axis * axis).sum(axis=2) + 1e-9)
        off_axis = np.linalg.norm(offsets - shares[..., None] * axis, axis=2)
        heights = dict(zip(points, nan_median(shares).tolist(), strict=True))
        on_axis = nan_median(off_axis) < 0.07
        return heights, {point for point, near in zip(points, on_axis, strict=True) if near}

    def _trunk(self, hips: Anchor, shoulders: Anchor) -> tuple[list[Capsule], dict[int, Anchor]]:
        """The trunk, and for each hip marker on the skin an anchor that lies nearer the joint."""
        heights, on_axis = self._along_spine(hips, shoulders)
        girdle = [point for point in heights if heights[point] < 0.25 and self._sides[point] != "centre"]
        hip_joints = {
            hip: tuple(point for point in girdle if self._sides[point] == self._sides[hip])
            for hip in hips
            if hip in girdle
        }
        pelvis = tuple(girdle) if hip_joints else hips
        capsules = []
        across_hips = across_chest = (hips[:1], hips[1:])
        if tuple(self._sides[point] for point in shoulders) == SIDES:
            across_chest = (shoulders[:1], shoulders[1:])
            capsules += [Capsule("trunk", shoulders, end, SHOULDER_RADII) for end in across_chest]

        radii = (HIPS_RADIUS, WAIST_RADIUS)
        belly = Capsule("trunk", pelvis, shoulders, radii, across=across_hips, flatness=0.38)
        radii = (WAIST_RADIUS, CHEST_RADIUS)
        chest = Capsule("trunk", pelvis, shoulders, radii, across=across_chest, flatness=0.45)
        # Both stop short of their anchors, to leave room for their round ends.
        if spine := [point for point in sorted(on_axis) if 0.3 < heights[point] < 0.7]:
            waist = (min(spine, key=lambda point: abs(heights[point] - 0.45)),)
            belly = belly._replace(second=waist, span=(0.055 / self._distance(waist, hips), 1))
            chest = chest._replace(first=waist, span=(0, 1 - 0.1 / self._distance(waist, shoulders)))
        else:
            length = max(self._distance(hips, shoulders), 0.3)
            belly = belly._replace(span=(0.04, 0.4))
            chest = chest._replace(span=(0.4, 1 - 0.11 / length))
        return [*capsules, belly, chest], hip_joints

    def _head_points(self) -> list[int]:
        head = self._of("head")
        return head + sorted(self._neighbours(head).intersection(self._of("detail")))

    def _head(self, shoulders: Anchor) -> list[Capsule]:
        """The neck and the head, which point from the shoulders to the crown."""
        heights = {point: self._distance([point], shoulders) for point in self._head_points()}
        highest = max((height for height in heights.values() if height > 0.03), default=0.0)
        if not highest:
            return []
        crown = tuple(point for point, height in heights.items() if height > 0.6 * highest)
        length = max(self._distance(crown, shoulders), 0.03)
        chin, brow = CHIN_HEIGHT / length, BROW_HEIGHT / length
        return [
            Capsule("trunk", shoulders, crown, NECK_RADII, span=(0, chin)),
            Capsule("head", shoulders, crown, HEAD_RADII, span=(chin, brow)),
        ]

    def _limb(self, part: Part, side: Side, root: int, root_joint: Anchor) -> list[Capsule]:
        points = {root, *self._of(part, side)}
        beside_torso = self._neighbours(self._of("torso"))
        if self._parts[root] == part and root not in beside_torso:
            # What comes before the root lies inside the trunk.
            points -= self._joined[root] & beside_torso
        reach = self._reach(points, root_joint)
        reach[root] = 0.0
        joints: dict[int, Anchor] = {point: (point,) for point in points}
        joints[root] = root_joint
        # Two markers on either side of a wrist, knee or ankle stand for the joint between them.
        for above in sorted(points):
            further = reach[above] + SHORTEST_LIMB_BONE
            below = tuple(sorted(point for point in self._joined[above] & points if reach[point] > further))
            if len(below) == 2 and self._distance(below[:1], below[1:]) < WIDEST_JOINT:
                joints.update(dict.fromkeys(below, below))
        radii = {joints[point]: float(np.interp(reach[point], *LIMB_PROFILES[part])) for point in reach}
        bones = {tuple(sorted((joints[a], joints[b]))) for a, b in self._bones if {a, b} <= points}
        return [Capsule("limb", a, b, (radii[a], radii[b]), side) for a, b in sorted(bones) if a != b]

    def _missing_feet(self, hips: Anchor) -> list[Capsule]:
        """For legs that end at the ankle or in a stump. They point the way that the hips face."""
        across = (hips[:1], hips[1:])
        feet, has_own = [], []
        for side, hip in zip(SIDES, hips, strict=True):
            leg = self._of("legs", side)
            toes = self._neighbours(leg).intersection(self._of("detail"))
            reach = self._reach({hip, *leg, *toes}, (hip,))
            tip = max(reach, key=reach.__getitem__)
            if reach[tip] > ANKLE_REACH:
                last = [point for point in reach if reach[point] > reach[tip] - WIDEST_JOINT]
                has_own.append(self._make_a_foot(last, hip, tip))
                feet.append(
                    Capsule("limb", (hip,), (tip,), FOOT_RADII, side, (1, 1), across, ahead=HEEL_TO_TOE)
                )
        # Both legs are drawn alike.
        return [] if all(has_own) else feet

    def _make_a_foot(self, points: list[int], hip: int, tip: int) -> bool:
        offsets = self._sample[:, points] - self._sample[:, [tip]]
        line = self._sample[:, [hip]] - self._sample[:, [tip]]
        line /= np.linalg.norm(line, axis=2, keepdims=True) + 1e-9
        lengths = nan_median(np.linalg.norm(offsets, axis=2))
        bends = nan_median(np.linalg.norm(np.cross(offsets, line), axis=2))
        return bool((lengths > FOOT_LENGTH).any() or (bends > FOOT_BEND).any())

    def _plain_bone(self, a: int, b: int) -> Capsule:
        """A bone outside the trunk and the limbs: of a finger, a toe or a body of unknown parts."""
        side = self._sides[b] if self._sides[a] == "centre" else self._sides[a]
        parts = {self._parts[a], self._parts[b]}
        in_foot = any(self._parts[point] == "legs" for point in self._joined[a] | self._joined[b])
        if "detail" not in parts or in_foot:
            return Capsule("limb", (a,), (b,), (PLAIN_RADIUS, PLAIN_RADIUS), side)
        kind: Kind = "detail" if parts == {"detail"} else "hand"
        return Capsule(kind, (a,), (b,), (FINGER_RADIUS, FINGER_RADIUS), side)

    def _markers(self, capsules: list[Capsule]) -> list[Capsule]:
        """A ball for each point at which no capsule ends. Without bones, these are the whole figure."""
        ends = {anchor for capsule in capsules for anchor in (capsule.first, capsule.second, *capsule.across)}
        kind: Kind = "detail" if self._bones else "limb"
        radius = MARKER_RADIUS if self._bones else PLAIN_RADIUS
        return [
            Capsule(kind, (point,), (point,), (radius, radius), self._sides[point])
            for point in self._points
            if (point,) not in ends and self._parts[point] != "detail"
        ]
