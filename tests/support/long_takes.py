"""Takes of any length with 80 markers: dances played at a drifting tempo, with fresh noise and gaps."""

from pathlib import Path

import numpy as np

import mocapsum_core as ms
from mocapsum_core.demo.dance import make_demo

SALSA = Path(__file__).resolve().parents[3] / "shared" / "data" / "salsa"
RATE = 120
MARKERS = 40
MARK_SPACING = RATE // 2
"""Frames between the marks of a densely annotated take."""


def _sources():
    """Real couples where they are at hand, and otherwise the synthetic dance."""
    firsts = sorted(SALSA.glob("*_a.bvh"))
    return [ms.load(first, first.with_name(first.name.replace("_a.", "_b."))) for first in firsts] or [
        make_demo().recording
    ]


def _markers(take):
    """Each dancer's joints without the fingers, and points part-way along bones, to 40 in all."""
    names, columns = [], []
    for dancer in take.body.dancers:
        joints = [point for point in dancer.points if take.body.parts[point] != "detail"][:MARKERS]
        bones = [bone for bone in take.body.bones if set(bone) <= set(joints)]
        extra = [bones[number % len(bones)] for number in range(MARKERS - len(joints))]
        names += [take.point_names[point] for point in joints]
        names += [f"{dancer.name}:Extra{number}" for number in range(len(extra))]
        columns += [take.positions[10:, point] for point in joints]
        columns += [0.6 * take.positions[10:, one] + 0.4 * take.positions[10:, other] for one, other in extra]
    return names, np.stack(columns, 1)


def write_long_take(path, frames, seed=0):
    random, sources = np.random.default_rng(seed), _sources()
    dances = [_markers(take) for take in sources]
    positions, filled = np.empty((frames, 2 * MARKERS, 3), np.float32), 0
    while filled < frames:
        _, dance = dances[random.integers(len(dances))]
        pace = sources[0].rate / RATE * random.uniform(0.85, 1.15)
        drift = 1 + 0.1 * np.sin(np.arange(int(len(dance) / pace)) / 400 + random.uniform(0, 7))
        rows = np.cumsum(pace * drift)
        rows = rows[rows < len(dance) - 1][: frames - filled]
        before, share = rows.astype(int), (rows % 1)[:, None, None]
        piece = (1 - share) * dance[before] + share * dance[before + 1]
        positions[filled : filled + len(rows)] = piece + random.normal(0, 0.001, piece.shape)
        filled += len(rows)
    for start in random.integers(frames, size=frames // RATE):
        positions[start : start + random.integers(1, 40), random.integers(2 * MARKERS)] = np.nan
    np.savez(path, positions=positions, rate=RATE, names=dances[0][0], up_axis=sources[0].up_axis)
    return path
