"""The demo's dance with a wait before and after it."""

from dataclasses import replace

import numpy as np

from support.dances import demo

DANCE_START, DANCE_STOP = 240, 600
BLEND = 15


def _dance():
    return demo(12, 30, occlusion=False).recording


def standing(frames, row=0, arms_out=False):
    """The dancers where they are at `row` of the dance, swaying, with their arms hanging or held out."""
    take = _dance()
    upright = take.positions[9].copy()
    for dancer in take.body.dancers:
        points = list(dancer.points)
        upright[points, :2] += (take.positions[row] - take.positions[9])[points, :2].mean(0)
        joints = {take.point_names[point].split(":")[1]: point for point in points}
        for side, other in (("Left", "Right"), ("Right", "Left")):
            shoulder = upright[joints[f"Shoulder{side}"]]
            along = shoulder - upright[joints[f"Shoulder{other}"]] if arms_out else np.array([0, 0, -1])
            for joint, metres in (("Elbow", 0.28), ("Wrist", 0.53), ("Hand", 0.6)):
                upright[joints[joint + side]] = shoulder + metres * along / np.linalg.norm(along)
    positions = upright + np.random.default_rng(row).normal(0, 0.002, (frames, *upright.shape))
    positions[:, :, 0] += 0.02 * np.sin(np.arange(frames) / 12)[:, None] * upright[:, 2]
    return positions.astype(np.float32)


def between_waits(arms_out=False):
    take = _dance()
    before = standing(DANCE_START, 0, arms_out)
    after = standing(180, len(take) - 1, arms_out)
    shares = np.linspace(0, 1, BLEND, dtype=np.float32)[:, None, None]
    before[-BLEND:] += shares * (take.positions[0] - before[-BLEND:])
    after[:BLEND] += shares[::-1] * (take.positions[-1] - after[:BLEND])
    return replace(take, positions=np.concatenate([before, take.positions, after]))
