"""One dancer's bones, sides and parts."""

from collections.abc import Sequence

import numpy as np

from mocapsum_core.body.marker_sets import Bone, MarkerSet, best_set, joined_points, landmark_bones, set_bones
from mocapsum_core.body.model import Part, Side
from mocapsum_core.body.names import Label
from mocapsum_core.body.rigidity import Rigidity, pieces, spanning_bones

# In metres.
_LONGEST, _LOOSEST, _BRACE = 0.8, 0.2, 0.01


def bones_of(labels: Sequence[Label], links: Rigidity, chosen: MarkerSet | None) -> list[Bone]:
    """From a known set, or from anatomical names, or from which points keep their distance."""
    marker_set = chosen or best_set(labels)
    bones = set_bones(marker_set, labels) if marker_set else []
    if not bones:
        marker_set, bones = None, landmark_bones(labels)
    joined = joined_points(bones)
    limbs = sum(any(_part(labels[point]) in ("arms", "legs") for point in bone) for bone in bones)
    if marker_set is None and (limbs < 4 or len(joined) < len(labels) / 5):
        return inferred_bones(links)
    # Other joints are joined on. Other markers stay loose: bones to wands and clusters would hide the limb.
    points = list(range(len(labels))) if marker_set and marker_set.joints else sorted(joined)
    local = {point: index for index, point in enumerate(points)}
    extra = _plausible(links.among(points), [(local[first], local[second]) for first, second in bones])
    return bones + [(points[first], points[second]) for first, second in extra]


def inferred_bones(links: Rigidity) -> list[Bone]:
    """The tree of the shortest, steadiest links, with the triangles closed that are truly rigid."""
    bones = _plausible(links, [])
    if not bones or float(np.median(links.stretch[np.isfinite(links.stretch)])) < 2 * _BRACE:
        return bones  # too little motion to tell what is rigid
    degree = np.bincount(np.ravel(bones), minlength=len(links.length))
    joined = {frozenset(bone) for bone in bones}
    for end in np.flatnonzero(degree == 1).tolist():
        rigid = (links.stretch[end] < _BRACE) & (links.length[end] < _LONGEST / 3) & (links.length[end] > 0)
        others = [other for other in np.flatnonzero(rigid).tolist() if frozenset((end, other)) not in joined]
        if others and degree[end] == 1:
            other = min(others, key=lambda other: links.cost[end, other])
            bones.append((end, other))
            joined.add(frozenset((end, other)))
            degree[[end, other]] += 1
    return bones


def _plausible(links: Rigidity, given: list[Bone]) -> list[Bone]:
    if len(pieces(len(links.length), given)) == 1:
        return []
    found = spanning_bones(links.cost, given)
    return [bone for bone in found if links.length[bone] < _LONGEST and links.stretch[bone] < _LOOSEST]


def _part(label: Label) -> Part:
    return label.landmark.part if label.landmark else "unknown"


def marker_places(labels: Sequence[Label], links: Rigidity) -> tuple[list[Side], list[Part]]:
    """A point whose name says nothing takes the part of the named point that it moves with."""
    sides, parts = [label.side for label in labels], [_part(label) for label in labels]
    named = [point for point, label in enumerate(labels) if label.landmark]
    cost = links.cost
    for point, label in enumerate(labels):
        if len(named) >= 4 and not label.landmark:
            nearest = named[int(cost[point, named].argmin())]
            if links.length[point, nearest] < _LONGEST / 2:
                parts[point] = parts[nearest]
                if label.side == "centre" and parts[point] in ("arms", "legs"):
                    sides[point] = sides[nearest]
    return sides, parts


def joint_places(labels: Sequence[Label], parents: Sequence[int]) -> tuple[list[Side], list[Part]]:
    """A joint whose name says nothing continues its parent."""
    sides, parts = [label.side for label in labels], [_part(label) for label in labels]
    for joint, parent in enumerate(parents):
        if parent >= 0:
            if sides[joint] == "centre":
                sides[joint] = sides[parent]
            if parts[joint] == "unknown" or parts[parent] == "detail":
                parts[joint] = parts[parent]
    return sides, parts
