"""Acclaim motion files. A point is the far end of the bone that it is named after."""

from pathlib import Path

import numpy as np

from mocapsum_core.body.units import unit_name
from mocapsum_core.errors import MocapError
from mocapsum_core.progress import Progress, portion
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.readers.amc_frames import Frames
from mocapsum_core.readers.asf import Skeleton, find_skeleton, read_skeleton
from mocapsum_core.readers.capture import Capture
from mocapsum_core.readers.lines import open_lines
from mocapsum_core.readers.numbers import join_blocks
from mocapsum_core.readers.rigs import Turn, identity, joint_positions, turned
from mocapsum_core.recording import Array, Rig

USUAL_RATE = 120.0
_MOVES = ("Xposition", "Yposition", "Zposition")
_TURNS = ("Zrotation", "Yrotation", "Xrotation")


def read(path: Path, options: LoadOptions, progress: Progress) -> Capture:
    skeleton = read_skeleton(find_skeleton(path, options.skeleton))
    with open_lines(path, portion(progress, 0, 0.9)) as lines:
        frames = Frames(lines, skeleton)
        blocks = [_channels(skeleton, values, frames.degrees) for values in frames.blocks()]
        if not blocks:
            raise MocapError(f"{path.name} holds no frames of AMC motion.")
        rig, ends = _rig(skeleton, join_blocks(blocks, lines))
    if frames.rate is None and options.rate is None:
        lines.warnings.append(
            f"{path.name} states no frame rate: {USUAL_RATE:g} Hz, as in CMU and HDM05, is assumed."
        )
    return Capture(
        frames.rate or USUAL_RATE,
        joint_positions(rig, ends, portion(progress, 0.9, 1)),
        names=[bone.name for bone in skeleton.bones],
        parents=tuple(bone.parent for bone in skeleton.bones),
        units=unit_name(0.0254 / abs(skeleton.length_factor)),
        zeros_are_gaps=False,
        first_frame=frames.first,
        rig=rig,
        warnings=lines.warnings,
    )


def _matrices(angles: dict[str, Array], degrees: bool) -> Array:
    """(3, 3, frames) for rotations about fixed axes, in the order given."""
    turn: Turn = identity()
    for axis, angle in reversed(angles.items()):
        radians = np.asarray(np.radians(angle) if degrees else angle, np.float32)
        turn = turned(turn, axis, np.cos(radians), np.sin(radians))
    return np.stack(np.broadcast_arrays(*turn), axis=1)


def _channels(skeleton: Skeleton, tables: list[Array], degrees: bool) -> Array:
    """The motion in BVH's terms: the root's position, then Z, Y and X angles for each bone."""
    motion = np.zeros((len(tables[0]), 3 + 3 * len(tables)), np.float32)
    for index, (bone, table) in enumerate(zip(skeleton.bones, tables, strict=True)):
        angles = {}
        for freedom, values in zip(bone.freedoms, table.T, strict=True):
            if freedom[0] == "t":
                motion[:, "xyz".index(freedom[1])] = values
            else:
                angles[freedom[1].upper()] = values
        if not angles:
            continue
        tilts = {axis: np.array([bone.axis["XYZ".index(axis)]]) for axis in bone.axis_order}
        axes = _matrices(tilts, skeleton.degrees)[..., 0]
        local = axes @ np.tensordot(axes, _matrices(angles, degrees), 1)  # axes · rotation · axesᵀ
        motion[:, 3 + 3 * index : 6 + 3 * index] = _zyx_degrees(local)
    return motion


def _zyx_degrees(m: Array) -> Array:
    """X is found from what Z leaves over, which stays exact where Y is a right angle."""
    z = np.arctan2(m[1, 0], m[0, 0])
    y = np.arctan2(-m[2, 0], np.hypot(m[0, 0], m[1, 0]))
    cosine, sine = np.cos(z), np.sin(z)
    x = np.arctan2(sine * m[0, 2] - cosine * m[1, 2], cosine * m[1, 1] - sine * m[0, 1])
    return np.stack([np.degrees(angle) for angle in (z, y, x)], axis=1)


def _rig(skeleton: Skeleton, motion: Array) -> tuple[Rig, list[int]]:
    """A joint where each bone starts and an end site after each last one; and where each bone ends."""
    joints: list[tuple[str, int, Array, tuple[str, ...]]] = []
    starts: list[int] = []
    reaches = [np.multiply(bone.direction, bone.length) for bone in skeleton.bones]
    inner = {bone.parent for bone in skeleton.bones}
    for index, bone in enumerate(skeleton.bones):
        starts.append(len(joints))
        if bone.parent < 0:
            joints.append((bone.name, -1, np.zeros(3), _MOVES + _TURNS))
        else:
            joints.append((bone.name, starts[bone.parent], reaches[bone.parent], _TURNS))
        if index not in inner:
            joints.append((f"{bone.name}_End", starts[index], reaches[index], ()))
    names, parents, offsets, channels = zip(*joints, strict=True)
    return Rig(names, parents, np.array(offsets), channels, motion), [0, *(start + 1 for start in starts[1:])]
