"""Acclaim motion files. A point is the far end of the bone that it is named after."""

from pathlib import Path

import numpy as np

from mocapsum_core.body.units import unit_name
from mocapsum_core.errors import MocapError
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.readers.amc_frames import Frames
from mocapsum_core.readers.asf import AsfBone, Skeleton, find_skeleton, is_named_after, read_skeleton
from mocapsum_core.readers.capture import Capture
from mocapsum_core.readers.lines import open_lines
from mocapsum_core.readers.numbers import join_blocks
from mocapsum_core.readers.rigs import identity, joint_positions, turned
from mocapsum_core.recording import Rig
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, portion

USUAL_RATE = 120.0
_MOVES = ("Xposition", "Yposition", "Zposition")
_TURNS = ("Zrotation", "Yrotation", "Xrotation")


def read(path: Path, options: LoadOptions, progress: Progress) -> Capture:
    skeleton_file = find_skeleton(path, options.skeleton)
    skeleton = read_skeleton(skeleton_file)
    with open_lines(path, portion(progress, 0, 0.9)) as lines:
        frames = Frames(lines, skeleton)
        axes = [_axes(bone, skeleton.degrees) for bone in skeleton.bones]
        blocks = [_channels(skeleton, axes, values, frames.degrees) for values in frames.blocks()]
        if not blocks:
            raise MocapError(f"{path.name} holds no frames of AMC motion.")
        rig = _rig(skeleton, join_blocks(blocks, lines))
    is_given = (options.skeleton or "").lower().endswith(".asf")
    if not is_given and not is_named_after(path, skeleton_file):
        lines.warnings.append(
            f"{path.name} is read with {skeleton_file.name}, the only skeleton beside it; "
            "if that is another person's, give --skeleton."
        )
    if frames.rate is None and options.rate is None:
        lines.warnings.append(
            f"{path.name} states no frame rate: {USUAL_RATE:g} Hz, as in CMU and HDM05, is assumed."
        )
    return Capture(
        frames.rate or USUAL_RATE,
        joint_positions(rig, portion(progress, 0.9, 1)),
        names=[bone.name for bone in skeleton.bones],
        parents=tuple(bone.parent for bone in skeleton.bones),
        units=unit_name(0.0254 / abs(skeleton.length_factor)),
        zeros_are_gaps=False,
        first_frame=frames.first,
        is_numbered=True,
        rig=rig,
        warnings=lines.warnings,
    )


def _matrices(angles: dict[str, Array], degrees: bool) -> Array:
    """(3, 3, frames) for rotations about fixed axes, in the order given."""
    turn = identity()
    for axis, angle in reversed(angles.items()):
        radians = np.asarray(np.radians(angle) if degrees else angle, np.float32)
        turn = turned(turn, axis, np.cos(radians), np.sin(radians))
    return np.stack(np.broadcast_arrays(*turn), axis=1)


def _axes(bone: AsfBone, degrees: bool) -> Array:
    """(3, 3): the frame in which a bone's angles are given."""
    angles = {axis: np.array([bone.axis["XYZ".index(axis)]]) for axis in bone.axis_order}
    return _matrices(angles, degrees)[..., 0]


def _channels(skeleton: Skeleton, axes: list[Array], tables: list[Array], degrees: bool) -> Array:
    """The motion in BVH's terms: the root's position, then Z, Y and X angles for each bone."""
    frames = len(tables[0])
    place = np.zeros((3, frames), np.float32)
    local = np.empty((3, 3, len(tables), frames), np.float32)
    for index, (bone, frame, table) in enumerate(zip(skeleton.bones, axes, tables, strict=True)):
        angles = {}
        for freedom, values in zip(bone.freedoms, table.T, strict=True):
            if freedom[0] == "t":
                place["xyz".index(freedom[1])] = values
            else:
                angles[freedom[1].upper()] = values
        turned_rows = (frame @ _matrices(angles, degrees).reshape(3, -1)).reshape(3, 3, -1)
        local[:, :, index] = frame @ turned_rows  # frame · rotation · frameᵀ
    return np.concatenate([place, _zyx_degrees(local).reshape(-1, frames)]).T


def _zyx_degrees(m: Array) -> Array:
    """X is found from what Z leaves over, which stays exact where Y is a right angle."""
    z = np.arctan2(m[1, 0], m[0, 0])
    y = np.arctan2(-m[2, 0], np.sqrt(m[0, 0] ** 2 + m[1, 0] ** 2))
    cosine, sine = np.cos(z), np.sin(z)
    x = np.arctan2(sine * m[0, 2] - cosine * m[1, 2], cosine * m[1, 1] - sine * m[0, 1])
    return np.stack([np.degrees(angle) for angle in (z, y, x)], axis=1)


def _rig(skeleton: Skeleton, motion: Array) -> Rig:
    """A joint where each bone starts and an end site after each last one. The points are the bones' ends."""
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
    ends = [0, *(start + 1 for start in starts[1:])]
    return Rig(names, parents, np.array(offsets), channels, motion, dict(enumerate(ends)))
