"""Biovision hierarchy files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import islice
from pathlib import Path

import numpy as np

from mocapsum_core.body.names import listed
from mocapsum_core.errors import MocapError
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.readers.bvh_shifts import resolve_shifts
from mocapsum_core.readers.capture import (
    MAX_DEPTH,
    Capture,
    check_frame_count,
    check_growth,
    check_size,
    plain_rate,
)
from mocapsum_core.readers.lines import Lines, open_lines
from mocapsum_core.readers.numbers import read_numbers
from mocapsum_core.readers.rigs import joint_positions
from mocapsum_core.recording import Rig
from mocapsum_core.util.cells import SPACES, parse_number
from mocapsum_core.util.progress import Progress, portion

_MAX_STATEMENTS = 20_000
_CHANNEL = re.compile(r"[XYZ](position|rotation|scale)")
_STATEMENT = re.compile(r"[{}]|[^{}]+")


@dataclass
class _Joint:
    name: str
    parent: int
    is_end_site: bool
    offset: list[float] = field(default_factory=lambda: [0.0, 0.0, 0.0])
    channels: tuple[str, ...] = ()


def read(path: Path, options: LoadOptions, progress: Progress) -> Capture:
    with open_lines(path, portion(progress, 0, 0.8)) as lines:
        joints = _hierarchy(lines)
        width = sum(len(joint.channels) for joint in joints)
        if not width:
            raise MocapError(f"{path.name} has no joint with channels, so it holds no motion.")
        stated, rate = _motion_header(lines)
        check_size(path, frames=stated or 0, channels=width)
        motion = read_numbers(lines, SPACES, range(width), ragged=False).values
    check_growth(path, 3 * len(motion) * len(joints))
    rig = Rig(
        tuple(joint.name for joint in joints),
        tuple(joint.parent for joint in joints),
        np.array([joint.offset for joint in joints]),
        tuple(joint.channels for joint in joints),
        motion,
        joints={number: number for number in range(len(joints))},
        end_sites=frozenset(number for number, joint in enumerate(joints) if joint.is_end_site),
    )
    if shifted := resolve_shifts(rig):
        lines.warnings.append(
            f"The position channels of {listed(shifted)} in {path.name} are read as shifts from their "
            "offsets, since only so do the bones keep their length."
        )
    positions = joint_positions(rig, progress=portion(progress, 0.8, 1))
    capture = Capture(
        rate,
        positions,
        names=list(rig.names),
        parents=rig.parents,
        zeros_are_gaps=False,
        rig=rig,
        warnings=lines.warnings,
    )
    check_frame_count(path, capture, stated)
    return capture


def _statements(lines: Lines) -> Iterator[list[str]]:
    """The words of each line, where a brace counts as a line of its own."""
    words = (match[0].split(None, 50) for line in lines for match in _STATEMENT.finditer(line))
    return islice(filter(None, words), _MAX_STATEMENTS)


def _hierarchy(lines: Lines) -> list[_Joint]:
    joints: list[_Joint] = []
    open_joints: list[int] = []
    for first, *words in _statements(lines):
        keyword = first.upper()
        if keyword == "MOTION":
            return joints
        if keyword in ("ROOT", "JOINT", "END"):
            parent = open_joints[-1] if open_joints and keyword != "ROOT" else -1
            if parent < 0 and keyword != "ROOT":
                raise MocapError(f"Line {lines.number} of {lines.path.name} has a joint outside any ROOT.")
            name = f"{joints[parent].name}_End" if keyword == "END" else " ".join(words)
            open_joints.append(len(joints))
            joints.append(_Joint(name, parent, keyword == "END"))
            check_size(lines.path, points=len(joints))
            if len(open_joints) > MAX_DEPTH:
                raise MocapError(f"{lines.path.name} nests joints deeper than the limit of {MAX_DEPTH}.")
        elif open_joints and keyword == "}":
            open_joints.pop()
        elif open_joints and keyword == "OFFSET":
            joints[open_joints[-1]].offset = _offset(lines, words)
        elif open_joints and keyword == "CHANNELS":
            joints[open_joints[-1]].channels = _channels(lines, words)
    raise MocapError(f"{lines.path.name} has no MOTION section, so it is not a whole BVH file.")


def _offset(lines: Lines, words: list[str]) -> list[float]:
    numbers = [parse_number(word) for word in words[:4]]
    offset = [number for number in numbers if number is not None and abs(number) < 1e30]
    if len(numbers) != 3 or len(offset) != 3:
        raise MocapError(f"The OFFSET on line {lines.number} of {lines.path.name} is not three numbers.")
    return offset


def _channels(lines: Lines, words: list[str]) -> tuple[str, ...]:
    channels = tuple(word.capitalize() for word in words[1:11])
    if not words or parse_number(words[0]) != len(channels) or not all(map(_CHANNEL.fullmatch, channels)):
        raise MocapError(
            f"The CHANNELS on line {lines.number} of {lines.path.name} are not a count "
            "and that many names such as Zrotation."
        )
    return channels


def _motion_header(lines: Lines) -> tuple[float | None, float | None]:
    """The stated number of frames, and the rate."""
    stated = rate = None
    for line in lines.peek(2):
        if match := re.match(r"\s*frames\s*:?\s*(\S*)", line, re.IGNORECASE):
            stated = parse_number(match[1], ".")
        elif match := re.match(r"\s*frame\s*time\s*:?\s*(\S*)", line, re.IGNORECASE):
            rate = _rate(match[1])
        else:
            break
        lines.take()
    return stated, rate


def _rate(frame_time: str) -> float | None:
    """0.0083333 is 120 Hz, written with too few digits."""
    seconds = parse_number(frame_time)
    if seconds is None or not 1e-9 < seconds < 1e9:
        return None
    last_digit = 10.0 ** int(Decimal(repr(seconds)).as_tuple().exponent)
    relative_error = min(max(last_digit / seconds, 1e-6), 0.011)
    return plain_rate(1 / seconds, relative_error / seconds)
