"""Which way is up, which way a dancer faces, and how large a dancer is."""

import numpy as np

from mocapsum_core.body.model import Body, Subject, UpAxis
from mocapsum_core.body.sampling import Array, diameters, sample_frames

UP_AXES: tuple[UpAxis, ...] = ("+Z", "+Y", "+X", "-Z", "-Y", "-X")
USUAL_SIZE = 1.65

_UPRIGHT: dict[UpAxis, tuple[tuple[int, int, int], tuple[int, int, int]]] = {
    "+Z": ((0, 1, 2), (1, 1, 1)),
    "-Z": ((0, 1, 2), (1, -1, -1)),
    "+Y": ((0, 2, 1), (1, -1, 1)),
    "-Y": ((0, 2, 1), (1, 1, -1)),
    "+X": ((1, 2, 0), (1, 1, 1)),
    "-X": ((1, 2, 0), (1, -1, -1)),
}
"""The old axis and its sign for each new axis."""
_BLOCK = 32_768


def up_axis_named(text: str) -> UpAxis | None:
    """`y`, `Y` and `+Y` are the same."""
    name = text.strip().upper().replace("−", "-")
    return next((axis for axis in UP_AXES if axis in (name, f"+{name}")), None)


def upright_matrix(up_axis: UpAxis) -> Array:
    """The rotation of `upright`, for column vectors."""
    order, signs = _UPRIGHT[up_axis]
    return np.eye(3, dtype=np.float32)[list(order)] * np.array(signs, np.float32)[:, None]


def upright(positions: Array, up_axis: UpAxis) -> Array:
    """(..., 3) rotated so that +Z is up, still right-handed. With +Z up already, it is the same array."""
    if up_axis == "+Z":
        return positions
    rotated = np.empty(positions.shape, positions.dtype)
    for new, (old, sign) in enumerate(zip(*_UPRIGHT[up_axis], strict=True)):
        np.multiply(positions[..., old], sign, out=rotated[..., new])
    return rotated


def body_size(positions: Array, dancer: Subject) -> float:
    """Metres between the dancer's two farthest points in a usual pose: about their height."""
    sizes = diameters(sample_frames(positions, dancer.points))
    return (float(np.median(sizes)) if len(sizes) else 0.0) or USUAL_SIZE


def facing(positions: Array, body: Body, dancer: Subject) -> Array:
    """(frames,) radians from +X about +Z, unwrapped, for upright positions. Gaps are bridged.

    It is at right angles to the line across the hips and shoulders. Where no sides are known it follows the
    widest rigid pair of points, so it turns with the dancer but may be off by a constant.
    """
    left, right = _across(body, dancer) or _widest_bone(positions, body, dancer)
    across = np.empty((len(positions), 2))
    for start in range(0, len(positions), _BLOCK):
        block = positions[start : start + _BLOCK, :, :2]
        across[start : start + _BLOCK] = block[:, left].mean(axis=1) - block[:, right].mean(axis=1)
    known = np.flatnonzero(np.hypot(*across.T) > 1e-6)
    if not len(known):
        return np.zeros(len(positions))
    angles = np.unwrap(np.arctan2(-across[known, 0], across[known, 1]))
    return np.asarray(np.interp(np.arange(len(positions)), known, angles))


def _across(body: Body, dancer: Subject) -> tuple[list[int], list[int]] | None:
    """Left and right points of the trunk, or those where the limbs join it, or any."""
    if not body.sides:
        return None
    trunk = {point for point in dancer.points if body.parts and body.parts[point] == "torso"}
    inner = trunk | {point for point in dancer.points if body.sides[point] == "centre"}
    roots = {limb for bone in body.bones for limb, other in (bone, bone[::-1]) if other in inner}
    roots = {point for point in roots if not body.parts or body.parts[point] in ("arms", "legs")}
    roots = {point for point in roots if all(body.sides[a] == "centre" for a in _joined(body, point) & inner)}
    for points in (trunk | roots, set(dancer.points)):
        left, right = ([p for p in sorted(points) if body.sides[p] == side] for side in ("left", "right"))
        if left and right:
            return left, right
    return None


def _joined(body: Body, point: int) -> set[int]:
    return {other for bone in body.bones if point in bone for other in bone} - {point}


def _widest_bone(positions: Array, body: Body, dancer: Subject) -> tuple[list[int], list[int]]:
    """The two points near the middle of the body whose level distance is large and steadiest."""
    sample = sample_frames(positions, dancer.points)[..., :2]
    present = np.isfinite(sample[..., 0])
    usable = np.flatnonzero(present.mean(axis=0) >= 0.8 * present.mean(axis=0).max(initial=0))[:100]
    sample = sample[present[:, usable].all(axis=1)][:, usable]
    if not len(sample):
        return [dancer.points[0]], [dancer.points[0]]
    level = np.linalg.norm(sample[:, :, None] - sample[:, None], axis=-1)
    low, high = np.quantile(level, [0.1, 0.9], axis=0)
    first, second = np.unravel_index(np.argmax(low / (high - low + 0.02)), low.shape)
    return [dancer.points[usable[first]]], [dancer.points[usable[second]]]
