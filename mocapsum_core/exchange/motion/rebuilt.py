"""A rig's channels in every frame, played from key poses as glTF plays them."""

import warnings
from collections.abc import Iterator

import numpy as np
from scipy.spatial.transform import Rotation

from mocapsum_core.exchange.motion.keys import Keys, known_rows
from mocapsum_core.features.animation import LocalPoses, on_lines
from mocapsum_core.recording import Rig
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks

ROWS_AT_ONCE = 1024


def playable_channels(rig: Rig) -> tuple[tuple[str, ...], ...]:
    """The rig's own, where they can hold the shortest turn between two poses.

    That turn leaves the two axes of a joint that has only two, so such a joint gains the third.
    """
    playable = []
    for channels in rig.channels:
        axes = _axes(channels)
        if len(axes) > 1 and sorted(axes) != list("XYZ"):
            others = [channel for channel in channels if not channel.endswith("rotation")]
            channels = (*others, *(f"{axis}rotation" for axis in dict.fromkeys(axes + "XYZ")))
        playable.append(channels)
    return tuple(playable)


def rebuilt_motion(rig: Rig, keys: Keys, progress: Progress) -> Iterator[Array]:
    """(rows, `playable_channels`), a block at a time."""
    keys = keys.among(known_rows(rig))
    poses = LocalPoses.of(rig, keys.rows)
    sources = [(joint, channel) for joint, channels in enumerate(rig.channels) for channel in channels]
    at_keys = dict(zip(sources, rig.motion[keys.rows].T, strict=True))
    playable = playable_channels(rig)
    # Each joint's angles go on from the source's own at the first key.
    latest = {source: values[0] for source, values in at_keys.items()}
    for block in blocks(keys.stop - keys.start, progress, "Rebuilding frames", ROWS_AT_ONCE):
        spans = keys.spans(keys.start + np.arange(block.start, block.stop))
        turns = poses.between(*spans).turns
        columns = []
        for joint, channels in enumerate(playable):
            angles: dict[str, Array] = {}
            if axes := _axes(channels):
                names = [f"{axis}rotation" for axis in axes]
                previous = np.array([latest.get((joint, name), 0.0) for name in names])
                angles = dict(zip(names, _euler_angles(turns[:, joint], axes, previous).T, strict=True))
                latest.update({(joint, name): values[-1] for name, values in angles.items()})
            columns += [
                angles[name] if name in angles else on_lines(at_keys[joint, name], *spans)
                for name in channels
            ]
        yield np.column_stack(columns)


def _axes(channels: tuple[str, ...]) -> str:
    return "".join(channel[0] for channel in channels if channel.endswith("rotation"))


def _euler_angles(turns: Array, axes: str, previous: Array) -> Array:
    """(rows, axes) degrees for (4, rows) quaternions, which go on from the `previous` ones without a jump."""
    if len(axes) == 1:
        angles = np.degrees(2 * np.arctan2(turns["XYZ".index(axes)], turns[3]))[:, None]
        return np.unwrap(np.vstack([previous, angles]), period=360, axis=0)[1:]
    # In gimbal lock SciPy warns that it has picked one of many right answers.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        angles = np.vstack([previous, Rotation.from_quat(turns.T).as_euler(axes, degrees=True)])
    # Every rotation has a second set of angles, in which the middle one lies beyond a right angle.
    others = angles * (1, -1, 1) + 180
    changes_set = _distance(others[1:], angles[:-1]) < _distance(angles[1:], angles[:-1])
    uses_other = np.r_[False, np.cumsum(changes_set) % 2 == 1]
    return np.unwrap(np.where(uses_other[:, None], others, angles), period=360, axis=0)[1:]


def _distance(angles: Array, others: Array) -> Array:
    return np.asarray(np.abs((angles - others + 180) % 360 - 180).sum(axis=1))
