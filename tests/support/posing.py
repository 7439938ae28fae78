"""A synthetic dancer who is posed by known angles. X is ahead, Y to the left and Z up."""

import numpy as np

import mocapsum_core as ms

RATE = 60
TIMES = np.arange(12 * RATE) / RATE
STILL = np.zeros(len(TIMES))


def _down(forwards, outwards=STILL):
    forwards, outwards = np.radians(forwards), np.radians(outwards)
    return np.c_[np.sin(forwards) * np.cos(outwards), np.sin(outwards), -np.cos(forwards) * np.cos(outwards)]


def _turned(vectors, degrees):
    level = (vectors[:, 0] + 1j * vectors[:, 1]) * np.exp(1j * np.radians(degrees))
    return np.c_[level.real, level.imag, vectors[:, 2]]


def posed(turn=STILL, twist=STILL, travel=STILL, rise=STILL, **angles):
    """The track of each point. The keywords are degrees, as in `left_knee`, `right_hip` or `left_out`."""
    pelvis = np.tile([0, 0, 0.95], (len(TIMES), 1))
    points = {
        "Pelvis": pelvis,
        "Neck": pelvis + np.array([0, 0, 0.53]),
        "Head": pelvis + np.array([0, 0, 0.7]),
    }
    for side, sign in (("Left", 1), ("Right", -1)):
        hip, out, knee, ankle, shoulder, elbow = (
            STILL + angles.get(f"{side.lower()}_{name}", 0)
            for name in ("hip", "out", "knee", "ankle", "shoulder", "elbow")
        )
        limb = {"Hip": pelvis + np.array([0, 0.1 * sign, -0.03])}
        limb["Knee"] = limb["Hip"] + 0.43 * _down(hip, sign * out)
        limb["Ankle"] = limb["Knee"] + 0.43 * _down(hip - knee, sign * out)
        limb["Toe"] = limb["Ankle"] + 0.16 * _down(hip - knee + 90 - ankle)
        arm = {"Shoulder": pelvis + np.array([0, 0.2 * sign, 0.47])}
        arm["Elbow"] = arm["Shoulder"] + 0.29 * _down(shoulder)
        arm["Wrist"] = arm["Elbow"] + 0.25 * _down(shoulder + elbow)
        limb |= {name: _turned(track, twist) for name, track in arm.items()}
        points |= {side + name: track for name, track in limb.items()}
    return {name: _turned(track, turn) + np.c_[travel, STILL, rise] for name, track in points.items()}


def take_of(points, rate=RATE):
    return ms.from_array(np.stack(list(points.values()), axis=1), rate, list(points), up="+Z", units="m")


def couple(one, other, apart=1.5):
    points = {f"Ann:{name}": track for name, track in one.items()}
    return take_of(points | {f"Bo:{name}": track + np.array([0, apart, 0]) for name, track in other.items()})


def wave(low, high, period=2.0, late=0.0):
    return low + (high - low) * (1 - np.cos(2 * np.pi * (TIMES - late) / period)) / 2


def curve(take, name, **options):
    (values,) = ms.measure(take, None, [name], **options).curves.values()
    return values
