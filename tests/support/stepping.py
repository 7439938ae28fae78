"""A made-up dancer whose steps are known to the frame. X is ahead, Y to the left and Z up."""

import numpy as np

import mocapsum_core as ms

RATE = 120
STRIKES = {"Left": np.arange(1.0, 7), "Right": np.arange(1.5, 7)}
"""Seconds. Each comes after a swing of 0.4 s."""
_LEFT_SIDE = {
    "Shoulder": (0, 0.2, 1.4),
    "Elbow": (0, 0.25, 1.1),
    "Hip": (0, 0.1, 0.9),
    "Knee": (0.03, 0.1, 0.5),
    "Ankle": (0, 0.1, 0.08),
    "Heel": (-0.06, 0.1, 0.03),
    "Toe": (0.16, 0.1, 0.03),
}
STANDING = {"Head": (0, 0, 1.65), "Neck": (0, 0, 1.48), "Pelvis": (0, 0, 0.95)}
STANDING |= {f"Left{name}": place for name, place in _LEFT_SIDE.items()}
STANDING |= {f"Right{name}": (x, -y, z) for name, (x, y, z) in _LEFT_SIDE.items()}


def stepping(stride):
    """The (frames, 3) track of each point, as the feet take turns to go `stride` metres."""
    times = np.arange(7 * RATE) / RATE
    feet = {}
    for side, strikes in STRIKES.items():
        shares = np.clip((times[:, None] - strikes) / 0.4 + 1, 0, 1)
        strides = (1 - np.cos(np.pi * shares)).sum(axis=1) / 2
        lift = 0.1 * (np.sin(np.pi * shares) ** 2).sum(axis=1)
        feet[side] = np.c_[np.outer(strides, stride), lift]
    trunk = (feet["Left"] + feet["Right"]) / 2 * (1, 1, 0)
    points = {}
    for name, place in STANDING.items():
        side = "Left" if name.startswith("Left") else "Right"
        with_foot = np.interp(place[2], (0.1, 0.9), (1, 0))
        points[name] = place + with_foot * feet[side] + (1 - with_foot) * trunk
    return points


def turned_about(place, pivot, angles):
    level = complex(*pivot[:2]) + (complex(*place[:2]) - complex(*pivot[:2])) * np.exp(1j * angles)
    return np.c_[level.real, level.imag, np.full(len(angles), place[2])]


def load_points(folder, points, rate=RATE, **options):
    path = folder / "take.npz"
    np.savez(path, rate=rate, names=list(points), positions=np.stack(list(points.values()), axis=1))
    return ms.load(path, **options)


def rows_labelled(marks, label):
    return np.array([mark.index for mark in marks if mark.label == label])
