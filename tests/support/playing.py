"""A synthetic BVH dance, and a player of key poses that shares no code with the product's."""

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from support.capture_files import JOINTS, bvh


def swaying(frames=240, seed=0, rate=30):
    """BVH channels for `JOINTS`: every joint swings, and the root travels and turns through whole circles."""
    random = np.random.default_rng(seed)
    time = np.arange(frames)[:, None] / rate
    width = 3 + 3 * len(JOINTS)
    motion = 14 * np.sin(random.uniform(0.5, 3, width) * time + random.uniform(0, 6, width))
    motion[:, 2] += 95
    motion[:, 3] = (70 * time[:, 0] + 180) % 360 - 180
    return motion.round(4)


def write_swaying(path, frames=240, seed=0):
    """Returns the channels."""
    motion = swaying(frames, seed)
    path.write_text(bvh(motion))
    return motion


def played(motion, keys=None):
    """(frames, joints, 3) in metres, from the rows `keys` alone; from all rows without them."""
    keys = np.arange(len(motion)) if keys is None else np.asarray(keys)
    rows = np.arange(len(motion)).clip(keys[0], keys[-1])
    root = np.stack([np.interp(rows, keys, channel[keys]) for channel in motion.T[:3]], 1) / 100
    places, turns = {}, {}
    for name, angles in zip(_in_file_order("Hips"), np.split(motion[:, 3:], len(JOINTS), 1), strict=True):
        parent, offset = JOINTS[name]
        turn = Slerp(keys, Rotation.from_euler("ZXY", angles[keys], degrees=True))(rows)
        places[name] = places[parent] + turns[parent].apply(offset) if parent else root
        turns[name] = turns[parent] * turn if parent else turn
    return np.stack([places[name] for name in JOINTS], 1)


def _in_file_order(name):
    yield name
    for child, (parent, _) in JOINTS.items():
        if parent == name:
            yield from _in_file_order(child)


def on_lines(positions, keys, times=None):
    """(frames, points, 3) from the rows `keys` alone, by straight lines."""
    times = np.arange(len(positions)) if times is None else times
    columns = positions.reshape(len(positions), -1).T
    lines = [np.interp(times, times[keys], column[keys]) for column in columns]
    return np.stack(lines, 1).reshape(positions.shape)


def strays(one, other):
    """(frames,): the distance of the worst point."""
    return np.nanmax(np.linalg.norm(one - other, axis=2), axis=1)


def greedy_keys(play, truth, within):
    """Douglas and Peucker's simplification. `play` gives the positions from keys."""
    keys = np.array([0, len(truth) - 1])
    while (errors := strays(play(keys), truth)).max() > within:
        spans = np.split(errors, keys[1:-1])
        worst = keys[:-1] + [span.argmax() for span in spans]
        keys = np.union1d(keys, worst[errors[worst] > within])
    return keys
