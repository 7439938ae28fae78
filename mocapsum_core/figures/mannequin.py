"""What a dancer is drawn as: a solid trunk, a capsule for each bone of a limb, and a ball for the head."""

from collections import defaultdict
from dataclasses import dataclass

from mocapsum_core.body.model import Body, Part, Side, Subject
from mocapsum_core.figures.colours import UNLABELLED_COLOUR, dancer_colour, side_colour

# As shares of the dancer's size.
_WIDTHS: dict[Part, float] = {
    "head": 0.036, "torso": 0.066, "arms": 0.040, "legs": 0.052, "detail": 0.030, "unknown": 0.026,
}  # fmt: skip
_ON_SKIN = 0.72
"""Markers lie on the skin, not in the middle of a limb, so their capsules are thinner."""
_DOT_WIDTH = 0.024
_HEAD_WIDTH = 0.125
_TRUNK_WIDTH = 0.115

Points = tuple[int, ...]


@dataclass(frozen=True)
class Capsule:
    """Each end lies at the mean of some points; with the same at both ends it is a ball."""

    first: Points
    second: Points
    width: float


@dataclass(frozen=True)
class Piece:
    """Capsules that share one outline and one depth."""

    colour: str
    capsules: tuple[Capsule, ...]
    forward: float = 0.0
    """How much nearer than it lies it is drawn: the head must cover the end of the neck."""


class Mannequin:
    """A subject's figure, in grey if it is not one of the body's dancers."""

    def __init__(self, body: Body, subject: Subject) -> None:
        points, dancing = subject.points, subject in body.dancers
        self._colour = dancer_colour(body.dancers.index(subject)) if dancing else UNLABELLED_COLOUR
        self._parts: dict[int, Part] = {
            each: body.parts[each] if body.parts else "unknown" for each in points
        }
        self._sides: dict[int, Side] = {each: body.sides[each] if body.sides else "centre" for each in points}
        self._bones = [bone for bone in body.bones if all(point in self._parts for point in bone)]
        self._joined: dict[int, list[int]] = defaultdict(list)
        for first, second in self._bones:
            self._joined[first].append(second)
            self._joined[second].append(first)
        # Joints form a tree, while markers are joined in rings.
        self._on_skin = len(self._bones) > len(self._joined) + 1

    def pieces(self) -> list[Piece]:
        trunk, pieces = self._trunk_filling(), []
        ends: dict[int, list[Capsule]] = defaultdict(list)
        for first, second in self._bones:
            parts = {self._parts[first], self._parts[second]}
            capsule = Capsule((first,), (second,), min(map(self._width, parts)))
            if parts in ({"detail"}, {"head", "detail"}) or (parts == {"head"} and self._on_skin):
                continue  # fingertips and the face would be a blur
            if parts <= {"torso", "head"}:
                trunk.append(capsule)
            elif "detail" in parts:
                ends[second if self._parts[first] == "detail" else first].append(capsule)
            else:
                pieces.append(self._piece([capsule], first, second))
        pieces += [self._piece(capsules, point) for point, capsules in ends.items()]
        pieces += [
            self._piece([Capsule((point,), (point,), _DOT_WIDTH)], point)
            for point, part in self._parts.items()
            if not self._joined[point] and (part == "unknown" or not self._bones)
        ]
        if self._bones and (head := self._head()):
            pieces.append(Piece(self._colour, (Capsule(head, head, _HEAD_WIDTH),), forward=0.07))
        return pieces + [Piece(self._colour, tuple(trunk))] * bool(trunk)

    def _piece(self, capsules: list[Capsule], *points: int) -> Piece:
        sides = {self._sides[point] for point in points} - {"centre"}
        return Piece(side_colour(self._colour, sides.pop() if len(sides) == 1 else "centre"), tuple(capsules))

    def _trunk_points_joined_to(self, limb: Part) -> Points:
        trunk = (point for point, part in self._parts.items() if part == "torso")
        return tuple(point for point in trunk if limb in map(self._parts.get, self._joined[point]))

    def _trunk_filling(self) -> list[Capsule]:
        """A column from between the shoulders to between the hips, and two flanks from each shoulder."""
        shoulders, hips = self._trunk_points_joined_to("arms"), self._trunk_points_joined_to("legs")
        if not (shoulders and hips):
            return []
        tops = [top for shoulder in shoulders for top in ((shoulder,), (shoulder, shoulder, *shoulders))]
        flanks = [Capsule(top, hips, self._width("torso")) for top in tops]
        return [*flanks, Capsule(shoulders, hips, _TRUNK_WIDTH)]

    def _width(self, part: Part) -> float:
        return _WIDTHS[part] * (_ON_SKIN if self._on_skin else 1)

    def _head(self) -> Points:
        """The points whose mean is the middle of the head."""
        head = [point for point, part in self._parts.items() if part == "head"]
        if self._on_skin:
            return tuple(head)
        details = {each: [to for to in self._joined[each] if self._parts[to] == "detail"] for each in head}
        tips = [point for point in head if len(self._joined[point]) - len(details[point]) <= 1]
        return (*tips, *(point for tip in tips for point in details[tip]))
