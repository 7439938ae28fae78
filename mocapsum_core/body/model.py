"""What is known about the points of a take. Points are named by their column in `positions`."""

from dataclasses import dataclass
from typing import Literal

Bone = tuple[int, int]
Side = Literal["left", "right", "centre"]
OPPOSITE: dict[Side, Side] = {"left": "right", "right": "left", "centre": "centre"}
Part = Literal["head", "torso", "arms", "legs", "detail", "unknown"]
"""`detail` is fingers, eyes and end sites: drawn, but of little weight in a pose."""

UpAxis = Literal["+X", "-X", "+Y", "-Y", "+Z", "-Z"]


@dataclass(frozen=True)
class Subject:
    """A dancer or a prop."""

    name: str
    points: tuple[int, ...]


@dataclass(frozen=True)
class Body:
    """Points of neither a dancer nor a prop are unlabelled: drawn faintly and left out of analysis."""

    dancers: tuple[Subject, ...] = ()
    props: tuple[Subject, ...] = ()
    bones: tuple[Bone, ...] = ()
    sides: tuple[Side, ...] = ()
    """One for each point."""
    parts: tuple[Part, ...] = ()
    """One for each point."""
    is_flat: bool = False
    """The points are 2D keypoints: see `Recording.is_flat`."""
    first_rows: tuple[int, ...] = ()
    """In a take of several files, for each point the row at which its file begins."""
