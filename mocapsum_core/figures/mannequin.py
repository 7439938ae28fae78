"""What a dancer is drawn as: a capsule for each bone and a ball for the head."""

from collections import Counter
from dataclasses import dataclass

from mocapsum_core.body.model import Body, Part, Side
from mocapsum_core.palette import UNLABELLED_COLOUR, dancer_colour

# As shares of the dancer's size.
_WIDTHS: dict[Part, float] = {
    "head": 0.040, "torso": 0.085, "arms": 0.040, "legs": 0.052, "detail": 0.026, "unknown": 0.034,
}  # fmt: skip
_MARKER_BONE_WIDTH = 0.020
_LOOSE_POINT_WIDTH = 0.024
_HEAD_WIDTH = 0.135


@dataclass(frozen=True)
class Capsule:
    """Each end lies at the mean of some points; with the same at both ends it is a ball."""

    first: tuple[int, ...]
    second: tuple[int, ...]
    width: float
    colour: str


def mixed(colour: str, other: str, share: float) -> str:
    """`colour` moved by `share` towards `other`; both #rrggbb."""
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(one + (two - one) * share) for one, two in pairs).hex()


def side_colour(colour: str, side: Side) -> str:
    """The left side is lighter and the right darker, which survives colour blindness and grey print."""
    if side == "centre":
        return colour
    return mixed(colour, "#ffffff", 0.5) if side == "left" else mixed(colour, "#000000", 0.28)


def capsules_of(body: Body, points: tuple[int, ...], dancer_number: int | None) -> list[Capsule]:
    """The figure made of `points`. Those that no bone joins are dots."""
    colour = UNLABELLED_COLOUR if dancer_number is None else dancer_colour(dancer_number)
    parts: dict[int, Part] = {point: body.parts[point] if body.parts else "unknown" for point in points}
    sides: dict[int, Side] = {point: body.sides[point] if body.sides else "centre" for point in points}
    bones = [bone for bone in body.bones if bone[0] in parts and bone[1] in parts]
    degrees = Counter(point for bone in bones for point in bone)
    # Joints form a tree. Markers lie on the skin and are joined in rings, which need thinner lines.
    on_skin = len(bones) > len(degrees) + 1
    capsules = []
    for first, second in bones:
        width = _MARKER_BONE_WIDTH if on_skin else min(_WIDTHS[parts[first]], _WIDTHS[parts[second]])
        both = {sides[first], sides[second]}
        side = both.pop() if len(both) == 1 else "centre"
        capsules.append(Capsule((first,), (second,), width, side_colour(colour, side)))
    capsules += [
        Capsule((point,), (point,), _LOOSE_POINT_WIDTH, side_colour(colour, sides[point]))
        for point in points
        if point not in degrees and not (bones and parts[point] == "detail")
    ]
    if bones and (head := _head_points(parts, bones, on_skin)):
        capsules.append(Capsule(head, head, _HEAD_WIDTH, colour))
    return capsules


def _head_points(parts: dict[int, Part], bones: list[tuple[int, int]], on_skin: bool) -> tuple[int, ...]:
    """The points whose mean is the middle of the head."""
    head = [point for point, part in parts.items() if part == "head"]
    if on_skin:
        return tuple(head)
    neighbours: dict[int, list[int]] = {point: [] for point in head}
    for first, second in (*bones, *(bone[::-1] for bone in bones)):
        if first in neighbours:
            neighbours[first].append(second)
    tips = [point for point in head if sum(parts[other] != "detail" for other in neighbours[point]) <= 1]
    beyond = [other for tip in tips for other in neighbours[tip] if parts[other] == "detail"]
    return (*tips, *beyond)
