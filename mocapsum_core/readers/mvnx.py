"""Xsens MVN's XML export: the origin of each segment, and the joint angles. It is read a frame at a time."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TextIO
from xml.etree.ElementTree import Element, ParseError

import numpy as np

from mocapsum_core.body.names import listed
from mocapsum_core.errors import MocapError
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.readers.capture import Capture, check_size, number_frames
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.cells import parse_number
from mocapsum_core.util.progress import Progress
from mocapsum_core.util.text import open_text

MAX_ELEMENTS = 100_000
"""In the header, or in one frame."""


@dataclass
class _Take:
    rate: float | None = None
    subjects: int = 0
    segments: list[str] = field(default_factory=list)
    joints: list[str] = field(default_factory=list)
    parent_of: dict[str, str] = field(default_factory=dict)
    numbers: list[float | None] = field(default_factory=list)
    positions: list[Array] = field(default_factory=list)
    angles: list[Array] = field(default_factory=list)
    has_fingers: bool = False


def read(path: Path, options: LoadOptions, progress: Progress) -> Capture:
    from defusedxml import DefusedXmlException

    take = _Take()
    warnings = []
    try:
        with open_text(path) as handle:
            _parse(path, handle, take, progress)
    except DefusedXmlException as error:
        raise MocapError(f"{path.name} defines XML entities, which no MVNX file does.") from error
    except ParseError as error:
        if not take.positions:
            raise MocapError(f"{path.name} is not a whole MVNX file ({error}).") from error
        warnings.append(
            f"{path.name} is cut or damaged at line {error.position[0]:,}, and is read up to there."
        )
    if not take.positions:
        raise MocapError(f"{path.name} holds no recorded frames of an Xsens suit.")
    if take.has_fingers:
        warnings.append(f"The fingers in {path.name} are left out.")
    positions = np.stack(take.positions).reshape(len(take.positions), -1, 3)
    if np.isnan(positions).all():
        raise MocapError(f"{path.name} holds no positions: export it from MVN again with Position ticked.")
    if props := _props(take):
        warnings.append(f"These segments are joined to no other, and are left out: {listed(props)}.")
        positions = positions[:, [name not in props for name in take.segments]]
        take.segments = [name for name in take.segments if name not in props]
    capture = Capture(
        take.rate,
        positions,
        names=take.segments,
        parents=_parents(take),
        units="m",
        up="+Z",
        zeros_are_gaps=False,
        warnings=warnings,
    )
    if not np.isnan(angles := np.stack(take.angles)).all():
        capture.channels = angles
        capture.channel_names = [f"{joint} {axis} (deg)" for joint in take.joints for axis in "XYZ"]
    number_frames(path, capture, np.array(take.numbers, float))
    return capture


def _parse(path: Path, handle: TextIO, take: _Take, progress: Progress) -> None:
    from defusedxml.ElementTree import iterparse

    size = path.stat().st_size
    frames = Element("frames")
    held = 0
    for event, element in iterparse(handle, ("start", "end")):
        tag = _tag(element)
        if event == "start":
            held += 1
            if held > MAX_ELEMENTS:
                raise MocapError(f"{path.name} has over {MAX_ELEMENTS:,} elements outside its frames.")
            if tag == "frames":
                frames = element
            elif tag == "subject":
                _add_subject(path, element, take)
        elif tag == "frame":
            progress(min(handle.buffer.tell() / size, 1), f"Reading {path.name}")
            _add_frame(path, element, take)
            frames.clear()
            held = 0
        elif tag in ("segments", "joints") and not take.positions:
            _add_model(element, take)


def _tag(element: Element) -> str:
    """Without its namespace."""
    return element.tag.rpartition("}")[2]


def _add_subject(path: Path, subject: Element, take: _Take) -> None:
    take.subjects += 1
    if take.subjects > 1:
        raise MocapError(f"{path.name} holds several people: export a file for each, and open them together.")
    take.rate = parse_number(subject.get("frameRate", ""))


def _add_model(group: Element, take: _Take) -> None:
    labels = [each.get("label", "") for each in group]
    if _tag(group) == "segments":
        take.segments = take.segments or labels  # the fingers' come later
    elif not take.joints:
        take.joints = labels
        for joint in group:
            ends = {_tag(end): (end.text or "").partition("/")[0].strip() for end in joint}
            take.parent_of[ends.get("connector2", "")] = ends.get("connector1", "")


def _add_frame(path: Path, frame: Element, take: _Take) -> None:
    if frame.get("type", "normal") != "normal":  # a calibration pose
        return
    if not take.segments:
        raise MocapError(f"{path.name} names no segments, so it is not a whole MVNX file.")
    check_size(path, len(take.positions) + 1, len(take.segments), 3 * len(take.joints))
    texts = {_tag(each): each.text or "" for each in frame}
    place = f"Frame {frame.get('index', str(len(take.positions)))[:20]} of {path.name}"
    positions = _numbers(texts.get("position", ""), place)
    angles = _numbers(texts.get("jointAngle", ""), place)
    count = 3 * len(take.segments)
    if 0 < len(positions) < count:
        raise MocapError(f"{place} has {len(positions)} coordinates for {len(take.segments)} segments.")
    take.has_fingers |= len(positions) > count or "positionFingersLeft" in texts
    take.positions.append(_exactly(count, positions))
    take.angles.append(_exactly(3 * len(take.joints), angles))
    take.numbers.append(parse_number(frame.get("index", "")))


def _numbers(text: str, place: str) -> Array:
    try:
        return np.array(text.replace(",", ".").split(), np.float32)
    except ValueError as error:
        raise MocapError(f"{place} has text where numbers are expected.") from error


def _exactly(count: int, values: Array) -> Array:
    """The first so many, or a gap if there are fewer."""
    return values[:count] if len(values) >= count else np.full(count, np.nan, np.float32)


def _props(take: _Take) -> list[str]:
    """The segments that no joint holds, if the joints hold most: sensors on a stick or a sword."""
    joined = {*take.parent_of, *take.parent_of.values()}
    loose = [name for name in take.segments if name not in joined]
    return loose if 2 * len(loose) < len(take.segments) else []


def _parents(take: _Take) -> tuple[int, ...] | None:
    """None unless the joints make one tree, with parents first."""
    index = {name: segment for segment, name in enumerate(take.segments)}
    parents = tuple(index.get(take.parent_of.get(name, ""), -1) for name in take.segments)
    is_tree = parents.count(-1) == 1 and all(parent < segment for segment, parent in enumerate(parents))
    return parents if is_tree else None
