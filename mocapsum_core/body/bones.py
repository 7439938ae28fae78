"""One dancer's bones, and the side and part of the body to which each point belongs."""

from collections.abc import Sequence

import numpy as np

from mocapsum_core.body.marker_sets import MarkerSet, best_set, joined_points, landmark_bones, set_bones
from mocapsum_core.body.model import Bone, Part, Side
from mocapsum_core.body.names import ParsedName
from mocapsum_core.body.rigidity import Rigidity, connected_components, spanning_bones

_LONGEST_BONE_M = 0.8
_MOST_STRETCH_M = 0.2
_RIGID_M = 0.01


def bones_of(labels: Sequence[ParsedName], rigidity: Rigidity, chosen: MarkerSet | None) -> list[Bone]:
    """From a known set, or from anatomical names, or from which points keep their distance."""
    marker_set = chosen or best_set(labels)
    bones = set_bones(marker_set, labels) if marker_set else []
    if not bones:
        marker_set = None
        bones = landmark_bones(labels)
    joined = joined_points(bones)
    limbs = sum(any(labels[point].part in ("arms", "legs") for point in bone) for bone in bones)
    if marker_set is None and (limbs < 4 or len(joined) < len(labels) / 5):
        return inferred_bones(rigidity)
    # Other joints are joined on. Other markers stay loose: bones to wands and clusters would hide the limb.
    points = list(range(len(labels))) if marker_set and marker_set.joints else sorted(joined)
    local = {point: index for index, point in enumerate(points)}
    extra = _joining_bones(rigidity.among(points), [(local[first], local[second]) for first, second in bones])
    return bones + [(points[first], points[second]) for first, second in extra]


def inferred_bones(rigidity: Rigidity) -> list[Bone]:
    """The tree of the shortest, steadiest distances, with the triangles closed that are truly rigid."""
    bones = _joining_bones(rigidity, [])
    if not bones or float(np.median(rigidity.stretch[np.isfinite(rigidity.stretch)])) < 2 * _RIGID_M:
        return bones  # too little motion to tell what is rigid
    degree = np.bincount(np.ravel(bones), minlength=len(rigidity.length))
    joined = {frozenset(bone) for bone in bones}
    for end in np.flatnonzero(degree == 1).tolist():
        short = (rigidity.length[end] > 0) & (rigidity.length[end] < _LONGEST_BONE_M / 3)
        rigid = short & (rigidity.stretch[end] < _RIGID_M)
        others = [other for other in np.flatnonzero(rigid).tolist() if frozenset((end, other)) not in joined]
        if others and degree[end] == 1:
            other = min(others, key=lambda other: rigidity.cost[end, other])
            bones.append((end, other))
            joined.add(frozenset((end, other)))
            degree[[end, other]] += 1
    return bones


def _joining_bones(rigidity: Rigidity, given: list[Bone]) -> list[Bone]:
    """The bones that join what the given ones leave apart, if they are short and steady enough."""
    if len(connected_components(len(rigidity.length), given)) == 1:
        return []
    found = spanning_bones(rigidity.cost, given)
    return [
        bone
        for bone in found
        if rigidity.length[bone] < _LONGEST_BONE_M and rigidity.stretch[bone] < _MOST_STRETCH_M
    ]


def marker_sides_and_parts(labels: Sequence[ParsedName], rigidity: Rigidity) -> tuple[list[Side], list[Part]]:
    """A point whose name says nothing takes the part of the named point that it moves with."""
    sides = [label.side for label in labels]
    parts = [label.part for label in labels]
    named = [point for point, label in enumerate(labels) if label.landmark]
    for point, label in enumerate(labels):
        if len(named) >= 4 and not label.landmark:
            nearest = named[int(rigidity.cost[point, named].argmin())]
            if rigidity.length[point, nearest] < _LONGEST_BONE_M / 2:
                parts[point] = parts[nearest]
                if label.side == "centre" and parts[point] in ("arms", "legs"):
                    sides[point] = sides[nearest]
    return sides, parts


def joint_sides_and_parts(
    labels: Sequence[ParsedName], parents: Sequence[int]
) -> tuple[list[Side], list[Part]]:
    """A joint whose name says nothing continues its parent."""
    sides = [label.side for label in labels]
    parts = [label.part for label in labels]
    for joint, parent in enumerate(parents):
        if parent >= 0:
            if sides[joint] == "centre":
                sides[joint] = sides[parent]
            if parts[joint] == "unknown" or parts[parent] == "detail":
                parts[joint] = parts[parent]
    return sides, parts
