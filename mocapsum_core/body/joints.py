"""The main joints of a dancer under one set of names, whatever the skeleton or marker set."""

from collections.abc import Sequence

import numpy as np

from mocapsum_core.body.geometry import sample_frames
from mocapsum_core.body.heading import body_size
from mocapsum_core.body.limbs import REFERENCE_HEIGHT, SIDES, Anchor, Limbs
from mocapsum_core.body.model import Body, Part, Side, Subject
from mocapsum_core.body.names import parse_names
from mocapsum_core.util.arrays import Array

LIMB_JOINTS: dict[Part, dict[str, float]] = {
    "arms": {"shoulder": 0.0, "elbow": 0.29, "wrist": 0.53},
    "legs": {"hip": 0.0, "knee": 0.42, "ankle": 0.81},
}
"""Metres from the limb's root when it is stretched, on a person of the reference height."""
REACH_TOLERANCE = 0.3
"""A point may stand for a joint if its own reach differs by less than this share."""

Joints = dict[str, Anchor]


def main_joints(body: Body, dancer: Subject, names: Sequence[str], positions: Array) -> Joints:
    """The columns of (frames, points, 3) `positions` whose mean stands for each joint that was captured.

    The joints are "head", "neck" and "pelvis", and for "left" and "right" the shoulder, elbow, wrist, hip,
    knee, ankle, heel and toe, as in "left knee". The neck lies between the shoulders, and the pelvis between
    the hips. Where the markers are on the skin, so are these joints.
    """
    if not (body.parts and body.sides and names):
        return {}
    own = sample_frames(positions, dancer.points)
    sample = np.full((len(own), positions.shape[1], 3), np.nan)
    sample[:, dancer.points] = own * REFERENCE_HEIGHT / body_size(positions, dancer)
    return _JointFinder(body, dancer, sample, names).joints()


def other_side(joint: str) -> str:
    """The right knee's name for the left knee's. A joint in the middle is its own partner."""
    side, space, name = joint.partition(" ")
    return {"left": "right", "right": "left"}.get(side, side) + space + name


class _JointFinder(Limbs):
    """Names come first. But rigs name a joint after a bone, some the one before it and some the one after."""

    def __init__(self, body: Body, dancer: Subject, sample: Array, names: Sequence[str]) -> None:
        super().__init__(body, dancer, sample)
        parsed = parse_names([names[point] for point in dancer.points])
        self._names = dict(zip(dancer.points, parsed, strict=True))
        limbs = self._of("arms") + self._of("legs")
        has_clusters = any(self._names[point].stem[-1:].isdigit() for point in limbs)
        has_markers = has_clusters or self._named("asis") or self._named("heel")
        # A marker halfway down a thigh must not pass for a knee, and only a whole body shows its scale.
        self._is_whole_skeleton = bool(self._named("head")) and not has_markers

    def joints(self) -> Joints:
        joints = {"head": self._named("head")}
        for part in LIMB_JOINTS:
            roots = dict(zip(SIDES, self._limb_roots(part), strict=False))
            for side in SIDES:
                limb = self._limb_joints(part, side, roots.get(side))
                joints |= {f"{side} {name}": anchor for name, anchor in limb.items()}
        for side in SIDES:
            joints[f"{side} heel"] = self._named("heel", side)
            joints[f"{side} toe"] = self._toe(side, joints[f"{side} ankle"])
        for middle, pair in (("neck", "shoulder"), ("pelvis", "hip")):
            left, right = (joints[f"{side} {pair}"] for side in SIDES)
            joints[middle] = left + right if left and right else self._named(middle)
        return {name: anchor for name, anchor in joints.items() if anchor}

    def _named(self, landmark: str, side: Side | None = None) -> Anchor:
        return tuple(
            point
            for point in self._points
            if (found := self._names[point].landmark)
            and found.name == landmark
            and side in (None, self._sides[point])
        )

    def _limb_joints(self, part: Part, side: Side, root: int | None) -> Joints:
        first, *further = LIMB_JOINTS[part]
        joints = {name: self._named(name, side) for name in LIMB_JOINTS[part]}
        if part == "legs" and not joints["hip"]:
            joints["hip"] = self._named("asis", side) + self._named("psis", side)
        if not self._is_whole_skeleton or root is None:
            return joints
        joints[first] = (root,)
        if part == "arms" and not joints["wrist"]:
            joints["wrist"] = self._named("hand", side)[:1]
        for name in further:
            joints[name] = joints[name] or self._at_reach(part, side, root, LIMB_JOINTS[part][name])
        return joints

    def _at_reach(self, part: Part, side: Side, root: int, wanted: float) -> Anchor:
        reach = self._reach(self._of(part, side), [root])
        nearest = min(reach, key=lambda point: abs(reach[point] - wanted))
        return (nearest,) if abs(reach[nearest] - wanted) < REACH_TOLERANCE * wanted else ()

    def _toe(self, side: Side, ankle: Anchor) -> Anchor:
        """A skeleton's toe may be no more than the end of the bone that starts at its ankle."""
        if named := self._named("toe", side):
            return named
        ends = self._neighbours(ankle).intersection(self._named("foot", side) + self._named("tip"))
        return tuple(sorted(ends))
