"""The main joints of a dancer under one set of names, whatever the skeleton or marker set."""

import re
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
LEAST_SEEN = 0.8
"""Of the frames of a joint's best marker. One that was taken off after a static trial must not cost it."""
STRAIGHT_SLACK = 0.001
"""Metres by which a path through a joint that never bends may exceed the straight line."""

_CENTRE = re.compile(r"[a-z]jc.*|.+cent(er|re)")
_OFF_CENTRE = re.compile(r"patella|pas|olecran.*|arm|head[xyz]")
"""Markers near a joint that would pull the mean of the others away from it."""

Joints = dict[str, Anchor]


def main_joints(body: Body, dancer: Subject, names: Sequence[str], positions: Array) -> Joints:
    """The columns of (frames, points, 3) `positions` whose mean stands for each joint that was captured.

    The joints are "head", "neck" and "pelvis", and for "left" and "right" the shoulder, elbow, wrist, hip,
    knee, ankle, heel and toe, as in "left knee". The neck lies between the shoulders, and the pelvis between
    the hips. Where the markers are on the skin, so are these joints.
    """
    if not (body.parts and body.sides and names):
        return {}
    return _JointFinder(body, dancer, _scaled_sample(positions, dancer), names).joints()


def pelvis_markers(body: Body, dancer: Subject, names: Sequence[str], positions: Array) -> tuple[Anchor, ...]:
    """Those at the left front, the right front and the back, if they are all that shows the hips."""
    if not (body.parts and body.sides and names):
        return ()
    return _JointFinder(body, dancer, _scaled_sample(positions, dancer), names).pelvis_markers()


def _scaled_sample(positions: Array, dancer: Subject) -> Array:
    own = sample_frames(positions, dancer.points)
    sample = np.full((len(own), positions.shape[1], 3), np.nan)
    sample[:, dancer.points] = own * REFERENCE_HEIGHT / body_size(positions, dancer)
    return sample


def other_side(joint: str) -> str:
    """The right knee's name for the left knee's. A joint in the middle is its own partner."""
    side, space, name = joint.partition(" ")
    return {"left": "right", "right": "left"}.get(side, side) + space + name


def _midway(left: Anchor, right: Anchor) -> Anchor:
    """Empty without both. Where one side has fewer points, they are repeated to weigh as much."""
    return left + right if len(left) == len(right) else left * len(right) + right * len(left)


class _JointFinder(Limbs):
    """Names come first. But rigs name a joint after a bone, some the one before it and some the one after."""

    def __init__(self, body: Body, dancer: Subject, sample: Array, names: Sequence[str]) -> None:
        parsed = parse_names([names[point] for point in dancer.points])
        self._names = dict(zip(dancer.points, parsed, strict=True))
        # A point that is known only by its number may be anywhere on its limb.
        told = [point for point, name in self._names.items() if name.landmark or not name.stem[-1:].isdigit()]
        super().__init__(body, Subject(dancer.name, tuple(told)), sample)
        self._is_flat = body.is_flat
        limbs = self._of("arms") + self._of("legs")
        has_clusters = any(self._names[point].stem[-1:].isdigit() for point in limbs)
        has_markers = has_clusters or self._named("asis") or self._named("heel")
        # A marker halfway down a thigh must not pass for a knee, and a reach tells nothing without a scale.
        self._reaches_tell = not has_markers and (bool(self._named("head")) or self._scale_by_leg())

    def _scale_by_leg(self) -> bool:
        """A skeleton without a head does not show its height. Says whether a leg could stand in for that."""
        hips = self._limb_roots("legs")
        ankles = self._named("ankle", "left") or self._named("foot", "left")
        # The ends of bones tell a skeleton from a set of markers.
        if not (hips and ankles and self._named("tip")):
            return False
        leg = min(self._reach(ankles, hips[:1]).values())
        if leg > 0:
            self._sample = self._sample * LIMB_JOINTS["legs"]["ankle"] / leg
        return leg > 0

    def joints(self) -> Joints:
        joints = {"head": self._best("head")}
        for part in LIMB_JOINTS:
            roots = dict(zip(SIDES, self._limb_roots(part), strict=False))
            for side in SIDES:
                limb = self._limb_joints(part, side, roots.get(side))
                joints |= {f"{side} {name}": anchor for name, anchor in limb.items()}
        for side in SIDES:
            joints[f"{side} heel"] = self._best("heel", side)
            joints[f"{side} toe"] = self._toe(side, joints[f"{side} ankle"])
        for middle, pair in (("neck", "shoulder"), ("pelvis", "hip")):
            left, right = (joints[f"{side} {pair}"] for side in SIDES)
            joints[middle] = _midway(left, right) or self._best(middle)
        return {name: anchor for name, anchor in joints.items() if anchor}

    def pelvis_markers(self) -> tuple[Anchor, ...]:
        back = _midway(*(self._best("psis", side) for side in SIDES)) or self._best("sacrum")
        markers = (*(self._best("asis", side) for side in SIDES), back)
        return markers if all(markers) and not self._named("hip") else ()

    def _best(self, landmark: str, side: Side | None = None) -> Anchor:
        """Of a landmark's well-seen points, its computed centre, or else the markers around it."""
        named = self._named(landmark, side)
        seen = np.isfinite(self._sample[:, named, 0]).sum(axis=0)
        points = [point for point, count in zip(named, seen, strict=True) if count >= LEAST_SEEN * seen.max()]
        centres = [point for point in points if _CENTRE.fullmatch(self._names[point].stem)]
        around = [point for point in points if not _OFF_CENTRE.fullmatch(self._names[point].stem)]
        return tuple(centres or around or points)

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
        joints = {name: self._best(name, side) for name in LIMB_JOINTS[part]}
        if part == "legs" and not joints["hip"]:
            joints["hip"] = self._best("asis", side) + self._best("psis", side)
        if not self._reaches_tell or root is None:
            return joints
        # In a picture taken side-on, the first pair that is well apart may be the wrists.
        if self._is_flat and joints[first]:
            root = joints[first][0]
        joints[first] = (root,)
        if part == "arms" and not joints["wrist"]:
            joints["wrist"] = self._named("hand", side)[:1]
        for name in further:
            joints[name] = joints[name] or self._at_reach(part, side, root, LIMB_JOINTS[part][name])
        if part == "arms":
            joints["wrist"] = self._end_of_forearm(joints, self._named("hand", side)[:1])
        return joints

    def _end_of_forearm(self, arm: Joints, hand: Anchor) -> Anchor:
        """Some rigs call a joint partway down the forearm, which only twists, the wrist."""
        elbow, wrist = arm["elbow"], arm["wrist"]
        if not (elbow and wrist and hand):
            return wrist
        to_wrist, to_hand = self._distance(elbow, wrist), self._distance(elbow, hand)
        never_bends = to_wrist + self._distance(wrist, hand) - to_hand < STRAIGHT_SLACK
        upper_arm = self._distance(arm["shoulder"], elbow)
        return hand if never_bends and abs(to_hand - upper_arm) < abs(to_wrist - upper_arm) else wrist

    def _at_reach(self, part: Part, side: Side, root: int, wanted: float) -> Anchor:
        # On short legs, the toes reach as far as an ankle would.
        reach = self._reach({root, *self._of(part, side)}.difference(self._named("toe")), [root])
        nearest = min(reach, key=lambda point: abs(reach[point] - wanted))
        return (nearest,) if abs(reach[nearest] - wanted) < REACH_TOLERANCE * wanted else ()

    def _toe(self, side: Side, ankle: Anchor) -> Anchor:
        """A skeleton's toe may be no more than the end of the bone that starts at its ankle."""
        if named := self._best("toe", side):
            return named
        ends = self._neighbours(ankle).intersection(self._named("foot", side) + self._named("tip"))
        return tuple(sorted(ends))
