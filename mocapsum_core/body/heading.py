"""Which way is up, which way a dancer faces, and how large a dancer is."""

import numpy as np

from mocapsum_core.body.geometry import diameters, distances, sample_frames
from mocapsum_core.body.model import Body, Subject, UpAxis
from mocapsum_core.util.arrays import Array, nan_quantiles
from mocapsum_core.util.progress import blocks

UP_AXES: tuple[UpAxis, ...] = ("+Z", "+Y", "+X", "-Z", "-Y", "-X")
USUAL_SIZE = 1.65
TOWARDS_CAMERA = -np.pi / 2
"""The heading from a flat take's dancers to the camera that filmed them."""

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


def turned(vectors: Array, angles: Array) -> Array:
    """(samples, vectors, 3) turned anticlockwise about Z by (samples,) radians, as float32."""
    rotations = np.zeros((len(angles), 3, 3), np.float32)
    rotations[:, 0, 0] = rotations[:, 1, 1] = np.cos(angles)
    rotations[:, 0, 1] = np.sin(angles)
    rotations[:, 1, 0] = -rotations[:, 0, 1]
    rotations[:, 2, 2] = 1
    return np.asarray(vectors, np.float32) @ rotations


def body_size(positions: Array, dancer: Subject) -> float:
    """Metres between the dancer's two farthest points in a usual pose: about their height."""
    sizes = diameters(sample_frames(positions, dancer.points))
    return float(np.median(sizes)) if len(sizes) else USUAL_SIZE


def facing(positions: Array, body: Body, dancer: Subject) -> Array:
    """(frames,) radians from +X about +Z, unwrapped, for upright positions. Gaps are bridged.

    It is at right angles to the line across the hips and shoulders. Where no sides are known it follows the
    widest rigid pair of points, so it turns with the dancer but may be off by a constant.

    A flat body always faces the camera: the line across it has only two directions, and would flip the whole
    pose whenever the dancer is side-on.
    """
    if body.is_flat:
        return np.full(len(positions), TOWARDS_CAMERA)
    present = np.isfinite(sample_frames(positions, dancer.points)[..., 0]).sum(axis=0)
    points = np.array(dancer.points)[present >= 0.8 * present.max()].tolist()
    left, right = _across(body, points) or _widest_pair(positions, points[:100])
    across = np.empty((len(positions), 2))
    for rows in blocks(len(positions), size=_BLOCK):
        block = positions[rows, :, :2]
        across[rows] = block[:, left].mean(axis=1) - block[:, right].mean(axis=1)
    known = np.flatnonzero(np.hypot(*across.T) > 1e-6)
    if not len(known):
        return np.zeros(len(positions))
    angles = np.unwrap(np.arctan2(-across[known, 0], across[known, 1]))
    return np.asarray(np.interp(np.arange(len(positions)), known, angles))


def _across(body: Body, points: list[int]) -> tuple[list[int], list[int]] | None:
    """Left and right points of the trunk and those where limbs join the spine, or else any."""
    if not body.sides:
        return None
    parts = body.parts or ("arms",) * len(body.sides)
    pairs = [pair for bone in body.bones for pair in (bone, bone[::-1])]
    roots = {
        limb for limb, other in pairs if body.sides[other] == "centre" and parts[limb] in ("arms", "legs")
    }
    trunk = [point for point in points if parts[point] == "torso" or point in roots]
    for chosen in (trunk, points):
        left = [point for point in chosen if body.sides[point] == "left"]
        right = [point for point in chosen if body.sides[point] == "right"]
        if left and right:
            return left, right
    return None


def _widest_pair(positions: Array, points: list[int]) -> tuple[list[int], list[int]]:
    """The two points whose level distance is large and steadiest."""
    from_above = sample_frames(positions, points) * [1, 1, 0]
    low, high = nan_quantiles(distances(from_above), [0.1, 0.9])
    steadiness = np.nan_to_num(low / (high - low + 0.02))
    first, second = np.unravel_index(steadiness.argmax(), steadiness.shape)
    return [points[first]], [points[second]]
