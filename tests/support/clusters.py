"""The walker with three numbered markers on each of several limbs, as gait laboratories place them."""

import numpy as np

from support.capture_files import NAMES, walker

_JOINTS = {
    side[0] + limb: side + joint
    for limb, joint in {"FT": "Foot", "SK": "Leg", "TH": "UpLeg", "UA": "ForeArm"}.items()
    for side in ("Right", "Left")
}
CLUSTERS = [f"{limb}{number}" for limb in _JOINTS for number in (1, 2, 3)]
FORMER_NAMES = [limb + turn for limb in _JOINTS for turn in ("", " (2)", " (3)")]
"""As release 0.1.0 read them."""


def clusters(frames=60):
    joints = walker(frames)[:, [NAMES.index(joint) for joint in _JOINTS.values()]]
    corners = np.array([[0, 0, 0], [0.14, 0, 0], [0, 0.05, 0.13]])
    return (joints[:, :, None] + corners).reshape(frames, -1, 3)
