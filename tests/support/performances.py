"""A synthetic solo, and ways in which a student might dance it."""

from dataclasses import replace

import numpy as np

import mocapsum_core as ms
from mocapsum_core.features.mirror import mirror_of_points
from mocapsum_core.util.smoothing import smooth
from support.dances import demo

RATE = 30


def improvisation(seconds=24, seed=0):
    """The demo's leader alone, with limbs that wander so that no two moments are alike."""
    take = demo(seconds, RATE, occlusion=False).recording
    random = np.random.default_rng(seed)
    leader = list(take.body.dancers[0].points)
    names = [take.point_names[point].split(":")[1] for point in leader]
    positions = np.repeat(take.positions[:1, leader], len(take), axis=0)
    for side in ("Left", "Right"):
        for root, *limb in (("Shoulder", "Elbow", "Wrist", "Hand"), ("Hip", "Knee", "Ankle", "Foot")):
            chain = [names.index(joint + side) for joint in (root, *limb)]
            for place in range(2):
                bone = positions[:, chain[place + 1]] - positions[:, chain[place]]
                length = np.linalg.norm(bone, axis=1, keepdims=True)
                swung = bone / length + 1.5 * smooth(random.standard_normal((len(take), 3)), 5)
                swung *= length / np.linalg.norm(swung, axis=1, keepdims=True)
                positions[:, chain[place + 1 :]] += (swung - bone)[:, None]
    return ms.from_array(positions, RATE, names, up="+Z", units="m")


def retimed(take, rows, rate=RATE):
    """A take whose frames are these rows of `take`, with fractions."""
    below = np.floor(rows).astype(int).clip(0, len(take) - 2)
    share = (rows - below)[:, None, None]
    positions = take.positions[below] * (1 - share) + take.positions[below + 1] * share
    return replace(take, positions=positions.astype(np.float32), rate=float(rate))


def mirrored(take):
    partners = mirror_of_points(take.point_names).partners[::3] // 3
    return replace(take, positions=take.positions[:, partners] * np.float32([-1, 1, 1]))


def uneven(length, tempo=0.8):
    steps = np.arange(int(length / tempo))
    return (tempo * steps + 12 * np.sin(steps / 50)).clip(0, length - 1)


def as_markers(take):
    """Twelve of its joints, under the names of a marker set."""
    markers = {"SHO": "Shoulder", "ELB": "Elbow", "WRA": "Wrist", "ASI": "Hip", "KNE": "Knee", "ANK": "Ankle"}
    sides = ("Left", "Right")
    columns = [take.point_names.index(joint + side) for side in sides for joint in markers.values()]
    names = [side[0] + marker for side in sides for marker in markers]
    return ms.from_array(take.positions[:, columns], take.rate, names, up="+Z", units="m")
