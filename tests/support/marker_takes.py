"""Synthetic takes for the tests of cleaning and key frames, made from the demo dance."""

from dataclasses import replace
from functools import cache

import numpy as np

from mocapsum_core.body.model import Body, Subject
from mocapsum_core.demo.dance import make_demo
from mocapsum_core.recording import Recording

MARKERS_A_DANCER = 40


@cache
def couple(seconds=12, rate=60, seed=0):
    """Two dancers with no gaps."""
    return make_demo(seconds, rate, seed, occlusion=False).recording


def column(take, name):
    return take.point_names.index(name)


def edited(take, change):
    """A copy whose positions went through `change(positions)`."""
    positions = take.positions.copy()
    change(positions)
    return replace(take, positions=positions)


def swapped(take, first, second, start, stop):
    """`first` and `second` are lists of point names."""
    one, other = ([column(take, name) for name in names] for names in (first, second))

    def change(positions):
        positions[start:stop, one + other] = positions[start:stop, other + one]

    return edited(take, change)


def feature_take(values, rate=30, prefix="channel "):
    names = tuple(f"{prefix}{number}" for number in range(values.shape[1]))
    return Recording(rate, np.empty((len(values), 0, 3), np.float32), features=values, feature_names=names)


def image_take(frames=150, rate=25):
    """A bar that swings from side to side."""
    middle = 20 + 14 * np.sin(np.arange(frames) / 7)
    images = (np.abs(np.arange(40) - middle[:, None, None] - np.arange(30)[:, None] / 9) < 4).astype(np.uint8)
    return Recording(rate, np.empty((frames, 0, 3), np.float32), images=images)


def eighty_markers(frames, seed=0, rare_at=None):
    """The couple at 120 Hz with 40 markers each, with noise and a wandering tempo: no exact repeats.

    From row `rare_at` the first dancer's arms go up for a second, as they do nowhere else.
    """
    source, random = couple(60, 120, seed), np.random.default_rng(seed)
    joints = len(source.body.dancers[0].points)
    bones = [bone for bone in source.body.bones if max(bone) < joints]
    extra = [bones[number % len(bones)] for number in range(MARKERS_A_DANCER - joints)]
    blend = np.eye(joints, MARKERS_A_DANCER, dtype=np.float32)
    for marker, (first, second) in enumerate(extra, joints):
        blend[[first, second], marker] = (share := random.uniform(0.3, 0.7)), 1 - share
    markers = np.einsum(
        "fjc,jm->fmc", source.positions, np.kron(np.eye(2, dtype=np.float32), blend), optimize=True
    )
    like = [
        dancer * joints + joint for dancer in (0, 1) for joint in (*range(joints), *(end for _, end in extra))
    ]
    parts = tuple(source.body.parts[joint] for joint in like)

    # Forwards and backwards through the dance, easing into each turn.
    tempo = np.interp(
        np.arange(frames),
        np.linspace(0, frames, 2 + frames // 600),
        random.uniform(0.8, 1.2, 2 + frames // 600),
    )
    phase = np.arcsin(0.9995 * np.sin(np.cumsum(tempo) * np.pi / len(markers))) / np.pi + 0.5
    clock = phase * (len(markers) - 2)
    positions = np.empty((frames, 2 * MARKERS_A_DANCER, 3), np.float32)
    for start in range(0, frames, 8192):
        rows, share = np.divmod(clock[start : start + 8192], 1)
        before, after = markers[rows.astype(int)], markers[rows.astype(int) + 1]
        noise = 0.0005 * random.standard_normal(before.shape, np.float32)
        positions[start : start + 8192] = (
            before + share[:, None, None].astype(np.float32) * (after - before) + noise
        )
    if rare_at is not None:
        arms = [marker for marker in range(MARKERS_A_DANCER) if parts[marker] == "arms"]
        positions[rare_at : rare_at + 120, arms, 2] += 0.7 * np.sin(np.linspace(0, np.pi, 120))[:, None] ** 2

    names = [
        source.point_names[joint] + (str(n) if n % MARKERS_A_DANCER >= joints else "")
        for n, joint in enumerate(like)
    ]
    offsets = {dancer.name: number * MARKERS_A_DANCER for number, dancer in enumerate(source.body.dancers)}
    body = Body(
        tuple(
            Subject(name, tuple(range(first, first + MARKERS_A_DANCER))) for name, first in offsets.items()
        ),
        bones=tuple((first + one, first + other) for first in offsets.values() for one, other in bones),
        sides=tuple(source.body.sides[joint] for joint in like),
        parts=parts,
    )
    return Recording(120, positions, tuple(names), body)
