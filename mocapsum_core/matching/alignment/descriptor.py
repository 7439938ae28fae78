"""What is aligned: which way each bone moves, how fast, how it is held, and the accents of the body.

Bones are given standard lengths, so build and marker set make no difference. Each part of the descriptor is
scaled to about unit length, so that a dot product is a cosine similarity: a small version of a movement
matches a large one, and standing still matches no movement.
"""

from typing import NamedTuple

import numpy as np

from mocapsum_core.body.joints import other_side
from mocapsum_core.features.activity import typical_speed
from mocapsum_core.features.mirror import ACROSS
from mocapsum_core.features.sampling import RATE
from mocapsum_core.features.trajectory import norms
from mocapsum_core.matching.alignment.excerpt import Excerpt
from mocapsum_core.matching.performance import Dancer
from mocapsum_core.matching.signals import Space, shared_names
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.smoothing import smooth

Bone = tuple[str, str]

LIMB_BONES = {
    ("hip", "knee"): 0.43,
    ("knee", "ankle"): 0.42,
    ("shoulder", "elbow"): 0.3,
    ("elbow", "wrist"): 0.27,
}
BONES: dict[Bone, float] = {
    ("pelvis", "neck"): 0.5,
    ("neck", "head"): 0.1,
    ("left hip", "right hip"): 0.2,
    ("left shoulder", "right shoulder"): 0.35,
} | {
    (f"{side} {start}", f"{side} {end}"): length
    for (start, end), length in LIMB_BONES.items()
    for side in ("left", "right")
}
"""Standard lengths in metres."""
FEWEST_BONES = 4
RISE_WEIGHT, TRAVEL_WEIGHT, TURNING_WEIGHT = 5.4, 1.4, 0.2
"""Of the whole body's movement, in body sizes and radians, against a bone's in metres."""

SMOOTHING_S = 0.06
BRAKING_SMOOTHING_S = 0.045
ACTIVITY_SMOOTHING_S = 0.1
STILL = 0.25
"""Below this share of a take's typical speed, a sample counts less and less."""
LEAST_TYPICAL_SPEED = 0.1
"""So that the jitter of somebody who only stands does not pass for dancing."""
POSTURE_S, EFFORT_S, ACCENT_S = 2.0, 1.0, 0.5
"""The pose, each bone's speed and the braking are measured from their means over about this time."""
POSE_WEIGHT, SPEED_WEIGHT, ACCENT_WEIGHT = 0.4, 0.5, 0.6
"""Against the direction of the movement."""
SOFTENING = 0.15
"""A vector this much shorter than usual is not stretched to unit length, since it may be only noise."""


class Movement(NamedTuple):
    """An excerpt as (samples, vectors, axes), in the dancers' own frames."""

    pose: Array
    travel: Array
    """What is a velocity already: over the floor, and turning."""


class Descriptor(NamedTuple):
    vectors: Array
    """(samples, dimensions), of about unit length while the dancer moves."""
    activity: Array
    """(samples,): from 0 when still to 1 when dancing."""

    @property
    def shapes(self) -> Array:
        """`vectors` without the last dimension, the accents, which warping can match in any two dances."""
        return self.vectors[:, :-1]

    def shape_length(self) -> float:
        return _usual_length(self.shapes, self.activity)

    def pooled(self, factor: int) -> "Descriptor":
        """With one sample for every `factor`."""
        if factor == 1:
            return self
        vectors, activity = (smooth(each, factor / 3, step=factor) for each in self)
        return Descriptor(_of_unit_length(vectors, activity), activity)


def movements(ours: Excerpt, theirs: Excerpt, mirrored: bool) -> tuple[Movement, Movement]:
    """Both in the same channels; `mirrored` exchanges their left and right."""
    if shared := shared_bones(ours, theirs, mirrored):
        return _of_bones(ours, shared, False), _of_bones(theirs, shared, mirrored)
    # Hands, faces, plain features and pictures are compared channel by channel, as in propagation.
    both = [theirs.performance, ours.performance]
    space = Space.fit(both, shared_names(ours.performance, theirs.performance), mirrored)
    return _of_channels(ours, space, False), _of_channels(theirs, space, mirrored)


def shared_bones(ours: Excerpt, theirs: Excerpt, mirrored: bool) -> list[list[Bone]]:
    """For each pair of dancers, the bones that both have. Empty if any pair has too few."""
    pairs = zip(_joint_places(ours), _joint_places(theirs, mirrored), strict=True)
    shared = [[bone for bone in BONES if {*bone} <= one.keys() & other.keys()] for one, other in pairs]
    return shared if all(len(bones) >= FEWEST_BONES for bones in shared) else []


def _joint_places(excerpt: Excerpt, mirrored: bool = False) -> list[dict[str, list[int]]]:
    """For each dancer, the points of its `pose` that stand for each joint."""
    everyone = []
    for dancer in excerpt.dancers:
        columns = excerpt.bodies[dancer].points.tolist()
        everyone.append(
            {
                other_side(joint) if mirrored else joint: [columns.index(point) for point in anchor]
                for joint, anchor in excerpt.joints[dancer].items()
            }
        )
    return everyone


def _of_bones(excerpt: Excerpt, shared: list[list[Bone]], mirrored: bool) -> Movement:
    dancers = zip(excerpt.performance.bodies, _joint_places(excerpt, mirrored), shared, strict=True)
    parts = [_of_dancer(body, places, bones, excerpt.samples, mirrored) for body, places, bones in dancers]
    return Movement(np.hstack([part.pose for part in parts]), np.hstack([part.travel for part in parts]))


def _of_dancer(
    body: Dancer, places: dict[str, list[int]], bones: list[Bone], samples: slice, mirrored: bool
) -> Movement:
    points = body.pose[samples]
    ahead, leftwards, _, turning, height = body.travel[samples].T
    pose = np.zeros((len(points), len(bones) + 1, 3), np.float32)
    for place, (start, end) in enumerate(bones):
        line = points[:, places[end]].mean(1) - points[:, places[start]].mean(1)
        pose[:, place] = BONES[start, end] * line / (norms(line)[:, None] + 1e-9)
    pose[:, -1, 2] = RISE_WEIGHT * height
    travel = np.c_[TRAVEL_WEIGHT * ahead, TRAVEL_WEIGHT * leftwards, TURNING_WEIGHT * turning]
    if mirrored:
        pose *= np.array(ACROSS, np.float32)
        travel[:, 1:] *= -1
    return Movement(pose, travel[:, None].astype(np.float32))


def _of_channels(excerpt: Excerpt, space: Space, mirrored: bool) -> Movement:
    signal = space.signal(excerpt.performance, between=False, mirrored=mirrored)
    components = signal[excerpt.samples, : space.axes.shape[1], None]
    return Movement(components, components[:, :0])


def describe(movement: Movement) -> Descriptor:
    samples = len(movement.pose)
    velocities = smooth(movement.pose, SMOOTHING_S * RATE, order=1) * RATE
    flow = np.hstack([velocities, movement.travel]).reshape(samples, -1)
    speed = norms(flow)
    typical = max(typical_speed(speed), LEAST_TYPICAL_SPEED)
    activity = np.minimum(smooth(speed, ACTIVITY_SMOOTHING_S * RATE) / (STILL * typical), 1)

    def from_local_mean(values: Array, seconds: float) -> Array:
        weighted = smooth(values * activity[:, None], seconds * RATE)
        return np.asarray(values - weighted / (smooth(activity, seconds * RATE)[:, None] + 1e-6))

    pose = from_local_mean(smooth(movement.pose, SMOOTHING_S * RATE).reshape(samples, -1), POSTURE_S)
    speeds = from_local_mean(np.log(norms(velocities) + 0.1 * typical), EFFORT_S)
    parts = ((1.0, flow), (POSE_WEIGHT, pose), (SPEED_WEIGHT, speeds))
    directions = [weight * _directions(values, activity) for weight, values in parts]
    accents = from_local_mean(_braking(movement.pose, typical), ACCENT_S) * activity[:, None]
    # A soft passage has its accents too, so they are scaled by their spread nearby.
    spread = smooth(accents**2, ACCENT_S * RATE) + 0.05 * np.mean(accents**2) + 1e-9
    vectors = np.hstack([*directions, ACCENT_WEIGHT * accents / np.sqrt(spread)])
    return Descriptor(_of_unit_length(vectors, activity), activity)


def _braking(pose: Array, typical: float) -> Array:
    """(samples, 1): how sharply the bones slow down. Dancers set off apart, and arrive together."""
    speeds = norms(smooth(pose, BRAKING_SMOOTHING_S * RATE, order=1)) * RATE
    slowing = -smooth(np.log(speeds + 0.3 * typical), BRAKING_SMOOTHING_S * RATE, order=1)
    return np.asarray(slowing.clip(0).sum(axis=1, keepdims=True))


def _directions(values: Array, activity: Array) -> Array:
    values = _of_unit_length(values * activity[:, None], activity)
    return _of_unit_length(values / (norms(values) + SOFTENING)[:, None], activity)


def _of_unit_length(vectors: Array, activity: Array) -> Array:
    """Scaled all alike."""
    return np.asarray(vectors / max(_usual_length(vectors, activity), 1e-6), np.float32)


def _usual_length(vectors: Array, activity: Array) -> float:
    """The root mean square, during the dancing."""
    return float(np.sqrt(activity @ norms(vectors) ** 2 / max(activity.sum(), 1.0)))
