"""Acclaim motion files. A point is the far end of the bone that it is named after."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mocapsum_core.body.units import unit_name
from mocapsum_core.errors import MocapError
from mocapsum_core.progress import Progress, portion
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.readers.asf import Bone, Skeleton, find_skeleton, read_skeleton
from mocapsum_core.readers.capture import MAX_FRAME_NUMBER, Capture, check_growth
from mocapsum_core.readers.lines import Lines, is_blank, join_blocks, open_lines
from mocapsum_core.readers.rigs import Turn, identity, joint_positions, turned
from mocapsum_core.recording import Array, Rig
from mocapsum_core.text import parse_number

USUAL_RATE = 120.0
_BLOCK = 4096
_MOVES = ("Xposition", "Yposition", "Zposition")
_TURNS = ("Zrotation", "Yrotation", "Xrotation")


def read(path: Path, options: LoadOptions, progress: Progress) -> Capture:
    skeleton = read_skeleton(find_skeleton(path, options.skeleton))
    with open_lines(path, portion(progress, 0, 0.9)) as lines:
        frames = _Frames(lines, skeleton)
        blocks = [_channels(skeleton, values, frames.degrees) for values in frames.blocks()]
    if not blocks:
        raise MocapError(f"{path.name} holds no frames of AMC motion.")
    rig, ends = _rig(skeleton, join_blocks(blocks))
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


class _Frames:
    """The numbers of each bone. A bone that a frame leaves out keeps its last values."""

    def __init__(self, lines: Lines, skeleton: Skeleton) -> None:
        self.lines, self.bones = lines, skeleton.bones
        self.degrees = skeleton.degrees
        self.rate: float | None = None
        self.first = 0
        self._index = {bone.name.lower(): index for index, bone in enumerate(self.bones)}
        self._latest = [" ".join("0" * len(bone.freedoms)) for bone in self.bones]
        self._moving = max(sum(bool(bone.freedoms) for bone in self.bones), 1)
        self._count = 0

    def blocks(self) -> Iterator[list[Array]]:
        """For each bone (frames, freedoms), some thousand frames at a time."""
        frames: list[list[str]] = []
        given = usual = 0
        for block in self.lines.blocks():
            for line in block:
                words = line.split(None, 1)
                if not words:
                    continue
                bone = self._index.get(words[0].lower())
                if bone is not None and frames:
                    self._latest[bone] = words[1] if words[1:] else ""
                    given += 1
                elif words[0].isdecimal() and not words[1:]:
                    if frames and 2 * given < self._moving:
                        raise MocapError(
                            f"Frame {self.first + self._count - 1} of {self.lines.path.name} moves only "
                            f"{given} of its skeleton's {self._moving} bones."
                        )
                    if len(frames) == _BLOCK:
                        yield self._numbers(frames)
                        frames = []
                    self._start_frame(words[0])
                    frames.append(self._latest)
                    usual, given = given, 0
                elif not (self.lines.ends_mid_line and line is block[-1]):
                    self._note(line)
        if frames and (given < (usual or self._moving) or not self._is_whole(frames[-1])):
            self.lines.warnings.append(f"{self.lines.path.name} ends inside a frame, which is left out.")
            frames.pop()
        if frames:
            yield self._numbers(frames)

    def _start_frame(self, number: str) -> None:
        if not self._count:
            self.first = min(int(number[:12]), MAX_FRAME_NUMBER)
        self._count += 1
        self._latest = self._latest.copy()

    def _note(self, line: str) -> None:
        keyword, *words = line.upper().split()
        if keyword in (":DEGREES", ":RADIANS"):
            self.degrees = keyword == ":DEGREES"
        elif keyword == ":SAMPLES-PER-SECOND" and words:
            self.rate = parse_number(words[0])
        elif self._count and keyword[0] not in "#:" and not is_blank(line):
            raise MocapError(
                f"{self.lines.path.name} moves “{line.split()[0][:40]}”, which is not a bone of its skeleton."
            )

    def _is_whole(self, frame: list[str]) -> bool:
        return not self.lines.ends_mid_line or all(
            _row(text, bone) is not None for text, bone in zip(frame, self.bones, strict=True)
        )

    def _numbers(self, frames: list[list[str]]) -> list[Array]:
        check_growth(self.lines.path, 6 * self._count * len(self.bones))
        return [self._table(*each) for each in zip(self.bones, zip(*frames, strict=True), strict=True)]

    def _table(self, bone: Bone, texts: tuple[str, ...]) -> Array:
        shape = len(texts), len(bone.freedoms)
        if not bone.freedoms:
            return np.empty(shape)
        try:
            table = np.loadtxt(texts, comments=None, ndmin=2) if all(texts) else np.empty(0)
        except ValueError:
            table = np.empty(0)
        if table.shape != shape:
            rows = [_row(text, bone) for text in texts]
            if None in rows:
                raise MocapError(
                    f"{self.lines.path.name} gives {bone.name} “{texts[rows.index(None)].strip()[:60]}”, "
                    f"where its skeleton expects {shape[1]} numbers."
                )
            table = np.array(rows)
        return np.where(np.abs(table) < 1e15, table, np.nan)


def _row(text: str, bone: Bone) -> list[float | None] | None:
    numbers = [parse_number(word) for word in text.split()]
    return numbers if len(numbers) == len(bone.freedoms) and None not in numbers else None


def _matrices(angles: dict[str, Array], degrees: bool) -> Array:
    """(frames, 3, 3) for rotations about fixed axes, in the order given."""
    turn: Turn = identity(np.float64)
    for axis, angle in reversed(angles.items()):
        radians = np.radians(angle) if degrees else angle
        turn = turned(turn, axis, np.cos(radians), np.sin(radians))
    return np.stack(np.broadcast_arrays(*turn)).T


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
        tilts = {axis: np.array([bone.axis["XYZ".index(axis)]]) for axis in bone.axis_order}
        axes = _matrices(tilts, skeleton.degrees)[0]
        local = np.einsum("ij,fjk,lk->fil", axes, _matrices(angles, degrees), axes, optimize=True)
        motion[:, 3 + 3 * index : 6 + 3 * index] = _zyx_degrees(local)
    return motion


def _zyx_degrees(m: Array) -> Array:
    """X is found from what Z leaves over, which stays exact where Y is a right angle."""
    z = np.arctan2(m[:, 1, 0], m[:, 0, 0])
    y = np.arctan2(-m[:, 2, 0], np.hypot(m[:, 0, 0], m[:, 1, 0]))
    cosine, sine = np.cos(z), np.sin(z)
    x = np.arctan2(sine * m[:, 0, 2] - cosine * m[:, 1, 2], cosine * m[:, 1, 1] - sine * m[:, 0, 1])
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
