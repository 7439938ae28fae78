"""Every joint angle, defined once, in degrees.

They are angles between straight lines through the main joints of `body/joints.py`, and not those of a
clinical model, which would find the centre and the axes of each joint.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

import numpy as np

from mocapsum_core.body.limbs import SIDES
from mocapsum_core.util.arrays import Array, unit_vectors

UP = np.array([0, 0, 1], np.float32)
LEAST_PROJECTION = 0.17
"""A line within ten degrees of an axis has no angle about that axis: noise would swing it round."""

Tracks = Mapping[str, Array]
"""(frames, 3) positions with Z up, by the name of the main joint."""


@dataclass(frozen=True)
class Angle:
    name: str
    """Such as "left knee angle"."""
    joint: str
    """The main joint at which it lies."""
    definition: str
    more: str
    less: str
    """Plain words for a larger and a smaller angle, to follow "left knee 25°"."""
    needs: tuple[str, ...]
    formula: Callable[..., Array]
    """Of the tracks of `needs`, in that order."""
    needs_depth: bool = False
    """It means nothing in 2D keypoints."""
    is_signed_by_side: bool = False
    """Left is positive, so mirroring changes its sign."""

    def of(self, tracks: Tracks) -> Array:
        """(frames,) degrees, NaN where a joint is missing."""
        return np.degrees(self.formula(*(tracks[joint] for joint in self.needs)))


def angles_for(joints: Collection[str], is_flat: bool = False) -> list[Angle]:
    """The angles that can be measured on a dancer with these main joints."""
    possible = [angle for angle in ANGLES.values() if all(joint in joints for joint in angle.needs)]
    return [angle for angle in possible if not (is_flat and angle.needs_depth)]


def joint_angles(tracks: Tracks) -> dict[str, Array]:
    """(frames,) degrees by name, for each angle whose joints are there."""
    return {angle.name: angle.of(tracks) for angle in angles_for(tracks)}


def _dot(one: Array, other: Array) -> Array:
    return np.asarray(np.einsum("...i,...i", one, other))


def _across(direction: Array, axis: Array) -> Array:
    """The unit `direction` as it is seen along the unit `axis`."""
    return unit_vectors(direction - _dot(direction, axis)[..., None] * axis, LEAST_PROJECTION)


def _between(one: Array, other: Array) -> Array:
    """0 to π. An arc cosine would lose its precision near both ends."""
    one, other = unit_vectors(one), unit_vectors(other)
    apart, together = one - other, one + other
    return np.asarray(2 * np.arctan2(np.sqrt(_dot(apart, apart)), np.sqrt(_dot(together, together))))


def _about(axis: Array, start: Array, end: Array) -> Array:
    """-π to π: the anticlockwise turn about `axis` from one unit direction to another."""
    start, end = _across(start, axis), _across(end, axis)
    return np.asarray(np.arctan2(_dot(np.cross(start, end), axis), _dot(start, end)))


def _bend(first: Array, middle: Array, last: Array) -> Array:
    return _between(middle - first, last - middle)


def _opening(first: Array, middle: Array, last: Array) -> Array:
    return _between(first - middle, last - middle)


def _raise(root: Array, end: Array, neck: Array, pelvis: Array) -> Array:
    return _between(end - root, pelvis - neck)


def _lean(neck: Array, pelvis: Array) -> Array:
    return _between(neck - pelvis, UP)


def _hip_flexion(hip: Array, knee: Array, left_hip: Array, right_hip: Array, neck: Array) -> Array:
    down = unit_vectors((left_hip + right_hip) / 2 - neck)
    return _about(unit_vectors(right_hip - left_hip), down, unit_vectors(knee - hip))


def _hip_abduction(hip: Array, knee: Array, other_hip: Array) -> Array:
    return np.pi / 2 - _between(knee - hip, hip - other_hip)


def _twist(left_shoulder: Array, right_shoulder: Array, left_hip: Array, right_hip: Array) -> Array:
    spine = unit_vectors(left_shoulder + right_shoulder - left_hip - right_hip)
    return _about(spine, unit_vectors(left_hip - right_hip), unit_vectors(left_shoulder - right_shoulder))


def _limb_angles(side: str, opposite: str) -> list[Angle]:
    shoulder, elbow, wrist, hip, knee, ankle, toe = (
        f"{side} {joint}" for joint in ("shoulder", "elbow", "wrist", "hip", "knee", "ankle", "toe")
    )
    return [
        Angle(
            f"{knee} angle",
            knee,
            "The bend between the lines from hip to knee and from knee to ankle, which is 0° when straight.",
            "more bent",
            "straighter",
            (hip, knee, ankle),
            _bend,
        ),
        Angle(
            f"{hip} angle",
            hip,
            "The angle in any direction between the thigh and the line from neck to pelvis, which is 0° "
            "when standing straight.",
            "more bent",
            "straighter",
            (hip, knee, "neck", "pelvis"),
            _raise,
        ),
        Angle(
            f"{hip} flexion",
            hip,
            "The angle from the trunk's downward line to the thigh, seen along the line through the hips, "
            "with forwards positive.",
            "further forward",
            "further back",
            (hip, knee, "left hip", "right hip", "neck"),
            _hip_flexion,
            needs_depth=True,
        ),
        Angle(
            f"{hip} abduction",
            hip,
            "The angle by which the thigh leaves the plane at right angles to the line through the hips, "
            "with outwards positive.",
            "further out",
            "further in",
            (hip, knee, f"{opposite} hip"),
            _hip_abduction,
            needs_depth=True,
        ),
        Angle(
            f"{ankle} angle",
            ankle,
            "The angle at the ankle between the knee and the toe, which grows towards 180° as the foot "
            "is pointed.",
            "more pointed",
            "more flexed",
            (knee, ankle, toe),
            _opening,
        ),
        Angle(
            f"{shoulder} angle",
            shoulder,
            "The angle in any direction between the upper arm and the line from neck to pelvis, which is 0° "
            "when hanging and 180° overhead.",
            "more raised",
            "less raised",
            (shoulder, elbow, "neck", "pelvis"),
            _raise,
        ),
        Angle(
            f"{elbow} angle",
            elbow,
            "The bend between the lines from shoulder to elbow and from elbow to wrist, which is 0° when "
            "straight.",
            "more bent",
            "straighter",
            (shoulder, elbow, wrist),
            _bend,
        ),
    ]


_TRUNK_ANGLES = [
    Angle(
        "trunk lean",
        "pelvis",
        "The angle in any direction between the vertical and the line from pelvis to neck.",
        "more inclined",
        "more upright",
        ("neck", "pelvis"),
        _lean,
    ),
    Angle(
        "trunk twist",
        "neck",
        "The turn of the shoulders against the hips about the line from pelvis to neck, with the dancer's "
        "left positive.",
        "more to the left",
        "more to the right",
        ("left shoulder", "right shoulder", "left hip", "right hip"),
        _twist,
        needs_depth=True,
        is_signed_by_side=True,
    ),
    Angle(
        "head tilt",
        "head",
        "The bend in any direction between the lines from pelvis to neck and from neck to head.",
        "more tilted",
        "more in line",
        ("pelvis", "neck", "head"),
        _bend,
    ),
]

ANGLES: dict[str, Angle] = {
    angle.name: angle for angle in (*_limb_angles(*SIDES), *_limb_angles(*SIDES[::-1]), *_TRUNK_ANGLES)
}
