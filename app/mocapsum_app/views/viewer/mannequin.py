"""Dresses a dancer's points as a solid figure: tapered limbs, a flattened torso and a head.

Joint skeletons and surface markers go through the same steps, which use only bones, parts, sides and the
distances in some sample poses. Lengths here are those of a person `REFERENCE_M` tall.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from mocapsum_app.views.viewer import solids
from mocapsum_core.body.heading import body_size
from mocapsum_core.body.model import Body, Side, Subject
from mocapsum_core.figures.captured import mostly_altered
from mocapsum_core.figures.colours import side_colour
from mocapsum_core.util.arrays import Array

REFERENCE_M = 1.7
SIDES: tuple[Side, Side] = ("left", "right")
PROFILES = {
    "arms": ((0.0, 0.28, 0.5, 0.62), (0.050, 0.039, 0.028, 0.026)),
    "legs": ((0.0, 0.42, 0.8, 0.95), (0.080, 0.055, 0.038, 0.032)),
}
"""Distances from the shoulder or hip, and the limb's radius there."""
PLAIN_RADIUS, DETAIL_RADIUS, MARKER_RADIUS = 0.03, 0.014, 0.012
SOCKET_M = 0.15
"""A first bone shorter than this is a collar bone or a hip's socket, and not yet the limb."""
HEAD_HEIGHT = 0.215
"""From between the shoulders to the middle of the head."""


class Piece(NamedTuple):
    """A solid on the line between two anchors, from share `start` of the way to share `end`."""

    first: int
    second: int
    start_radius: float
    end_radius: float
    side: Side = "centre"
    start: float = 0.0
    end: float = 1.0
    across: tuple[int, int] = (0, 0)
    """Anchors that give the direction in which a flattened piece is wide."""
    flatness: float = 0.0


class Mannequin:
    def __init__(self, body: Body, dancer: Subject, sample: Array, colour: str) -> None:
        """`sample` is (poses, all points, 3) with +Z up."""
        tailor = _Tailor(body, dancer, sample)
        pieces = tailor.pieces()
        self.points = np.array(dancer.points, np.intp)
        self._members = np.zeros((len(tailor.anchors), sample.shape[1]), np.float32)
        for anchor, points in enumerate(tailor.anchors):
            self._members[anchor, list(points)] = 1
        self._ends = np.array([(p.first, p.second, *p.across) for p in pieces], np.intp).reshape(-1, 4).T
        self._shares = np.array([(p.start, p.end) for p in pieces], np.float32).reshape(-1, 2).T[..., None]
        self._flat = np.flatnonzero([piece.flatness for piece in pieces])
        self._flatness = np.sqrt([pieces[row].flatness for row in self._flat])[:, None]
        self._table = np.ones((len(pieces), solids.COLUMNS), np.float32)
        self._table[:, solids.THIN] = self._table[:, solids.STRIPED] = 0
        for row, piece in zip(self._table, pieces, strict=True):
            row[solids.START_RADIUS] = tailor.scale * piece.start_radius
            row[solids.END_RADIUS] = tailor.scale * piece.end_radius
            row[solids.COLOUR] = solids.rgb(side_colour(colour, piece.side))

    def solids(self, pose: Array, altered: Array | None = None) -> Array:
        """The figure in a (points, 3) pose. A piece that rests mostly on `altered` points is striped."""
        anchors = _means(self._members, pose)
        first, second, left, right = anchors[self._ends]
        along = second - first
        table = self._table.copy()
        table[:, solids.START], table[:, solids.END] = first + self._shares * along
        if len(self._flat):
            depth = np.cross(along[self._flat], (left - right)[self._flat])
            length = np.linalg.norm(depth, axis=1, keepdims=True)
            table[self._flat, solids.THIN] = np.nan_to_num(depth / (length + 1e-9)) * self._flatness
        if altered is not None and altered.any():
            doubtful = mostly_altered(self._members, altered)
            table[:, solids.STRIPED] = doubtful[self._ends[:2]].any(0)
        return table


def _means(members: Array, pose: Array) -> Array:
    """The mean of the points that are present in each row of `members`; NaN where none is."""
    present = np.isfinite(pose).all(-1, keepdims=True)
    with np.errstate(invalid="ignore"):
        return np.asarray(members @ np.where(present, pose, 0) / (members @ present))


def _typical(values: Array, percentile: float = 50) -> float:
    known = np.sort(values[np.isfinite(values)])
    return float(known[int(percentile / 100 * (len(known) - 1))]) if len(known) else np.nan


class _Tailor:
    """Works out a dancer's pieces once. An anchor is the mean of some points."""

    def __init__(self, body: Body, dancer: Subject, sample: Array) -> None:
        count = sample.shape[1]
        self._parts = body.parts or ("unknown",) * count
        self._sides = body.sides or ("centre",) * count
        self._points = [point for point in dancer.points if np.isfinite(sample[:, point]).any()]
        own = set(self._points)
        self._bones = [(a, b) for a, b in body.bones if a in own and b in own]
        self.scale = body_size(sample, dancer) / REFERENCE_M
        self._sample = sample / self.scale
        self.anchors: list[tuple[int, ...]] = []

    def pieces(self) -> list[Piece]:
        hips, shoulders = self._roots("legs"), self._roots("arms")
        # Gait recordings have no arms, but often a marker or two high on the trunk.
        top = shoulders or (
            hips and [point for point in self._of("torso") if self._apart([point], hips) > 0.35]
        )
        pieces, joints = self._trunk(hips, top) if hips and top else ([], {})
        dressed = set(self._of("torso")) if pieces else set()
        if top and (head := self._head(top)):
            pieces += head
            dressed |= {*self._of("head"), *self._neighbours(self._of("head")) & set(self._of("detail"))}
        for part, roots in (("legs", hips), ("arms", shoulders)):
            for side, root in zip(SIDES, roots, strict=False):
                pieces += self._limb(part, side, root, joints.get(root, (root,)))
                dressed |= set(self._of(part, side))
        pieces += self._plain(bone for bone in self._bones if not dressed.issuperset(bone))
        drawn = {point for anchor in self.anchors if len(anchor) == 1 for point in anchor}
        markers = [point for point in self._points if point not in drawn and self._parts[point] != "detail"]
        return pieces + self._balls(markers, MARKER_RADIUS if self._bones else PLAIN_RADIUS)

    def _neighbours(self, points: Collection[int]) -> set[int]:
        return {other for bone in self._bones for one, other in (bone, bone[::-1]) if one in points} - {
            *points
        }

    def _anchor(self, points: Iterable[int]) -> int:
        self.anchors.append(tuple(points))
        return len(self.anchors) - 1

    def _of(self, part: str, side: str | None = None) -> list[int]:
        return [p for p in self._points if self._parts[p] == part and side in (None, self._sides[p])]

    def _place(self, points: Sequence[int]) -> Array:
        """(poses, 3)"""
        return _means(np.ones((1, len(points))), self._sample[:, list(points)])[:, 0]

    def _apart(self, some: Sequence[int], others: Sequence[int], percentile: float = 50) -> float:
        return _typical(np.linalg.norm(self._place(some) - self._place(others), axis=1), percentile)

    def _roots(self, part: str) -> list[int]:
        """The left and right hip or shoulder: from the trunk outwards, the first pair that is well apart."""
        trunk = self._of("torso") or self._points
        rings = []
        for side in SIDES:
            limb = set(self._of(part, side))
            joined = {point for point in self._neighbours(limb) if self._parts[point] != "detail"}
            first = self._neighbours(joined) & limb
            on_trunk = {point for point in joined if self._sides[point] == side}
            rings.append((on_trunk, first, self._neighbours(first) & limb))
        roots: list[int] = []
        for ring in filter(all, zip(*rings, strict=True)):
            left, right = (min(sorted(each), key=lambda p: self._apart([p], trunk, 90)) for each in ring)
            socket = not roots or self._apart(roots[:1], [left]) < SOCKET_M
            if socket and self._apart([left], [right]) > (0.2 if part == "arms" else 0.08):
                roots = [left, right]
        return roots

    def _trunk(self, hips: list[int], shoulders: list[int]) -> tuple[list[Piece], dict[int, tuple[int, ...]]]:
        """The torso, and for each hip marker on the skin the points whose mean lies nearer the joint."""
        base = self._place(hips)
        spine = self._place(shoulders) - base
        rise, off_axis = {}, {}
        for point in self._of("torso"):
            offset = self._sample[:, point] - base
            share = (offset * spine).sum(1) / ((spine * spine).sum(1) + 1e-9)
            rise[point] = _typical(share)
            off_axis[point] = _typical(np.linalg.norm(offset - share[:, None] * spine, axis=1))
        ring = [point for point in rise if rise[point] < 0.25 and self._sides[point] != "centre"]
        joints = {
            hip: tuple(point for point in ring if self._sides[point] == self._sides[hip])
            for hip in hips
            if hip in ring
        }
        on_spine = [point for point in rise if 0.3 < rise[point] < 0.7 and off_axis[point] < 0.07]
        pelvis, chest = self._anchor(ring if joints else hips), self._anchor(shoulders)
        low = (self._anchor(hips[:1]), self._anchor(hips[1:]))
        broad = [self._sides[point] for point in shoulders] == list(SIDES)
        high = (self._anchor(shoulders[:1]), self._anchor(shoulders[1:])) if broad else low
        pieces = [Piece(chest, end, 0.066, 0.049) for end in high if broad]
        if on_spine:
            middle = min(on_spine, key=lambda point: abs(rise[point] - 0.45))
            waist, above = self._anchor([middle]), self._apart([middle], shoulders)
            below = self._apart([middle], hips)
            pieces += [
                Piece(pelvis, waist, 0.148, 0.122, start=0.055 / below, across=low, flatness=0.38),
                Piece(waist, chest, 0.122, 0.158, end=1 - 0.1 / above, across=high, flatness=0.45),
            ]
        else:
            end = 1 - 0.11 / max(self._apart(hips, shoulders), 0.3)
            pieces += [
                Piece(pelvis, chest, 0.148, 0.122, start=0.04, end=0.4, across=low, flatness=0.38),
                Piece(pelvis, chest, 0.122, 0.158, start=0.4, end=end, across=high, flatness=0.45),
            ]
        return pieces, joints

    def _head(self, shoulders: list[int]) -> list[Piece]:
        head = self._of("head")
        head += sorted(self._neighbours(head) & set(self._of("detail")))
        heights = {point: self._apart([point], shoulders) for point in head}
        highest = max((height for height in heights.values() if height > 0.03), default=0.0)
        if not highest:
            return []
        crown = [point for point, height in heights.items() if height > 0.6 * highest]
        chest, top = self._anchor(shoulders), self._anchor(crown)
        metre = 1 / max(self._apart(crown, shoulders), 0.03)
        chin, brow = (HEAD_HEIGHT - 0.035) * metre, (HEAD_HEIGHT + 0.02) * metre
        return [Piece(chest, top, 0.052, 0.04, end=chin), Piece(chest, top, 0.07, 0.09, start=chin, end=brow)]

    def _limb(self, part: str, side: Side, root: int, joint: tuple[int, ...]) -> list[Piece]:
        points = {root, *self._of(part, side)}
        # What comes before the root lies inside the torso.
        if self._parts[root] == part and not self._neighbours([root]) & set(self._of("torso")):
            points -= self._neighbours([root]) & self._neighbours(self._of("torso"))
        reach = {point: np.nan_to_num(self._apart([point], joint, 90)) for point in points} | {root: 0.0}
        joints = {point: (point,) for point in points} | {root: joint}
        # Two markers on either side of a wrist, knee or ankle stand for the joint between them.
        for above in sorted(points):
            below = [
                point for point in self._neighbours([above]) & points if reach[point] > reach[above] + 0.15
            ]
            if len(below) == 2 and self._apart(below[:1], below[1:]) < 0.22:
                joints |= dict.fromkeys(below, tuple(sorted(below)))
        radii = {joints[point]: float(np.interp(reach[point], *PROFILES[part])) for point in sorted(points)}
        bones = {(joints[a], joints[b]) for a, b in self._bones if a in points and b in points}
        ends = sorted({(min(bone), max(bone)) for bone in bones if bone[0] != bone[1]})
        return [Piece(self._anchor(a), self._anchor(b), radii[a], radii[b], side) for a, b in ends]

    def _plain(self, bones: Iterable[tuple[int, int]]) -> list[Piece]:
        pieces = []
        for a, b in bones:
            parts = {self._parts[a], self._parts[b]}
            finger = "detail" in parts and not {self._parts[near] for near in self._neighbours((a, b))} & {
                "legs"
            }
            radius = DETAIL_RADIUS if finger and "legs" not in parts else PLAIN_RADIUS
            side = self._sides[b] if self._sides[a] == "centre" else self._sides[a]
            pieces.append(Piece(self._anchor([a]), self._anchor([b]), radius, radius, side))
        return pieces

    def _balls(self, points: Iterable[int], radius: float) -> list[Piece]:
        anchors = {point: self._anchor([point]) for point in points}
        return [Piece(at, at, radius, radius, self._sides[point]) for point, at in anchors.items()]
