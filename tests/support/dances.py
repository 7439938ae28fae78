"""Variations of the demo, and scores against its true key poses."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy.spatial.transform import Rotation

from mocapsum_core.demo.dance import make_demo
from mocapsum_core.evaluation.matching import match
from mocapsum_core.recording import Recording

SIX_STEPS = ("IP1", "CL", "IP2", "LLU", "IP3", "RLU")

demo = cache(make_demo)


def rows_of(items, label=None):
    return np.array(sorted(item.start for item in items if label in (None, item.label)), int)


def recall(truth, found, tolerance):
    return len(match(np.sort(truth), np.sort(found), tolerance)) / len(truth)


def f1(truth, found, tolerance):
    return 2 * recall(truth, found, tolerance) * len(truth) / (len(truth) + len(found))


def labels_at(rows, lane):
    """The label of the true key pose nearest to each row."""
    return [lane.marks[np.abs(rows_of(lane.marks) - row).argmin()].label for row in rows]


def turned(take, angle):
    cos, sin = np.cos(angle), np.sin(angle)
    return replace(take, positions=take.positions @ np.float32([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]))


def channels(values, rate=30.0):
    """A take of plain features from (frames, channels)."""
    names = tuple(f"channel {number}" for number in range(values.shape[1]))
    positions = np.empty((len(values), 0, 3), np.float32)
    return Recording(rate, positions, features=values.astype(np.float32), feature_names=names)


def with_rare_action(seconds, at, rate=30):
    """The demo, in which the leader once drops the free arm: its take and the peak's row."""
    take = demo(seconds, rate).recording
    positions = take.positions.copy()
    angle = 1.6 * np.exp(-0.5 * ((np.arange(len(take)) / rate - at) / 0.4) ** 2)[:, None]
    shoulder = positions[:, take.point_names.index("Leader:ShoulderRight")]
    across = shoulder - positions[:, take.point_names.index("Leader:ShoulderLeft")]
    forward = np.cross([0, 0, 1], across)
    swing = Rotation.from_rotvec(angle * forward / np.linalg.norm(forward, axis=1, keepdims=True))
    for joint in ("Elbow", "Wrist", "Hand"):
        point = take.point_names.index(f"Leader:{joint}Right")
        positions[:, point] = shoulder + swing.apply(positions[:, point] - shoulder)
    return replace(take, positions=positions), round(at * rate)
