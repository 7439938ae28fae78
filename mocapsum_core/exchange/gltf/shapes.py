"""glTF's axes, and the triangles of a capsule."""

from collections.abc import Sequence

import numpy as np

from mocapsum_core.body.heading import upright_matrix
from mocapsum_core.exchange.gltf.container import Surface
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array

MERIDIANS = 16
RINGS = 6
"""On each round end."""


def gltf_axes(take: Recording) -> Array:
    """(3, 3): turns the take's axes so that +Y is up. It leaves a take alone that has +Y up already."""
    return np.asarray(upright_matrix("+Y").T @ upright_matrix(take.up_axis))


def turned_axes(turns: Array, matrix: Array) -> Array:
    """(4, ...) quaternions, on the axes to which `matrix` scales and turns their own."""
    rotation = (matrix / np.linalg.norm(matrix[0])).astype(turns.dtype)
    return np.concatenate([np.tensordot(rotation, turns[:3], 1), turns[3:]])


def capsule(ends: Array, radii: Array, thin: Array | None = None, flatness: float = 0.0) -> Surface:
    """Two balls and the cone that touches both, 1 + `flatness` times thinner along the unit vector `thin`.

    The first half of the vertices is the first ball's.
    """
    length = float(np.linalg.norm(ends[1] - ends[0]))
    along = (ends[1] - ends[0]) / length if length > 1e-6 else np.array([0.0, 1.0, 0.0])
    across = np.cross(along, np.eye(3)[np.abs(along).argmin()])
    across /= np.linalg.norm(across)
    longitudes = np.linspace(0, 2 * np.pi, MERIDIANS, endpoint=False)[:, None]
    outwards = np.cos(longitudes) * across + np.sin(longitudes) * np.cross(along, across)

    touching = np.arcsin(np.clip((radii[0] - radii[1]) / max(length, 1e-6), -0.95, 0.95))
    latitudes = np.linspace([-np.pi / 2, touching], [touching, np.pi / 2], RINGS, axis=1)[..., None, None]
    normals = np.sin(latitudes) * along + np.cos(latitudes) * outwards  # (ends, rings, meridians, 3)
    reaches = radii.reshape(2, 1, 1, 1) * normals
    if thin is not None:
        reaches -= flatness / (1 + flatness) * (reaches @ thin)[..., None] * thin
        normals += flatness * (normals @ thin)[..., None] * thin
        normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
    vertices = ends[:, None, None] + reaches
    return Surface(vertices.reshape(-1, 3), normals.reshape(-1, 3), _triangles())


def joined(surfaces: Sequence[Surface]) -> Surface:
    """Skinned surfaces as one."""
    vertices, normals, triangles, joints = zip(*surfaces, strict=True)
    firsts = np.cumsum([0, *map(len, vertices[:-1])])
    renumbered = [own + first for own, first in zip(triangles, firsts, strict=True)]
    return Surface(*map(np.concatenate, (vertices, normals, renumbered, joints)))


def _triangles() -> Array:
    """Anticlockwise from outside. At a pole, where a ring is one point, every second one has no area."""
    grid = np.arange(2 * RINGS * MERIDIANS).reshape(-1, MERIDIANS)
    beside = np.roll(grid, -1, axis=1)
    lower = np.stack([grid[:-1], beside[:-1], beside[1:]], axis=-1)[1:]
    upper = np.stack([grid[:-1], beside[1:], grid[1:]], axis=-1)[:-1]
    return np.concatenate([lower, upper]).reshape(-1, 3)
