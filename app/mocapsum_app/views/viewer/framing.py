"""Where the camera stands so that the dancers fill the picture and stay in it."""

import math

import numpy as np

from mocapsum_app.views.viewer.camera import Camera
from mocapsum_app.views.viewer.scene_model import SceneModel
from mocapsum_core.util.arrays import Array

VIEWS = {
    "reset": (0.35, 0.22),
    "front": (0.0, 0.06),
    "side": (math.pi / 2, 0.06),
    "top": (0.0, math.pi / 2),
}
"""The turn from the dancers' front, and the elevation."""
FLESH_M = 0.17
"""How far a figure reaches past its points, with a little room to spare."""
FOLLOW_S = 0.8
AISLE_M = 0.3
STRAY = 1.8


def followed_centre(model: SceneModel, columns: Array, index: int) -> Array | None:
    """The dancers' place on the floor around a moment, averaged so that the camera glides."""
    offsets = np.linspace(-FOLLOW_S, FOLLOW_S, 17) * model.recording.rate
    rows = (index + offsets.round().astype(int)).clip(0, len(model.recording) - 1)
    points = model.poses(rows)[:, columns].reshape(-1, 3)
    points = points[np.isfinite(points).all(1)]
    return points.mean(0) * (1, 1, 0) if len(points) else None


def extent(model: SceneModel, following: bool, columns: Array | None = None) -> Array:
    """(count, 3): where the dancers ever are; if `following`, measured from their place on the floor.

    Given `columns`, only those points count.
    """
    sample = model.sample[:, model.danced if columns is None else columns]
    sample = sample[np.isfinite(sample).any((1, 2))]
    if not len(sample):
        return np.array([[0, 0, 0], [0, 0, 1.7]])
    reach = np.linalg.norm(sample - np.nanmedian(sample, 1, keepdims=True), axis=-1)
    # A stray marker must not shrink the dancers.
    kept = reach <= STRAY * np.nanpercentile(reach, 97)
    if following:
        sample = sample - np.nanmean(sample, 1, keepdims=True) * (1, 1, 0)
    return np.asarray(sample[kept])


def _outermost(points: Array) -> Array:
    """The few points that reach furthest in some direction, which frame as all of them would."""
    directions = np.mgrid[-2:3, -2:3, -2:3].reshape(3, -1).T.astype(points.dtype)
    coordinates = np.ascontiguousarray(points.T)
    # One direction at a time, since a table of all takes longer to allocate than to fill.
    return np.asarray(points[np.unique([(direction @ coordinates).argmax() for direction in directions])])


class Extent:
    """The points that a view must hold. A view is framed anew at every resize, from the outermost alone."""

    def __init__(self, points: Array) -> None:
        self._points = points
        self.outermost = _outermost(points)

    def side_by_side(self, camera: Camera) -> tuple[Array, float]:
        """The outline of two copies next to each other in the picture, and how far apart they stand."""
        right = camera.axes()[0]
        gap = float(np.ptp(np.percentile(self._points @ right, [1, 99]))) + AISLE_M
        return np.concatenate([self.outermost + side * gap * right for side in (-0.5, 0.5)]), gap


def frame(camera: Camera, points: Array, aspect: float) -> None:
    """Aim at (count, 3) points and step back until they fit, keeping the direction of view."""
    axes = camera.axes()
    camera.target = (points.min(0) + points.max(0)) / 2
    padded = np.concatenate([points + FLESH_M * way for way in (*axes[:2], *-axes[:2])])
    for _ in range(2):
        camera.distance = camera.distance_to_hold(padded, aspect)
        # Perspective makes the near side larger, so centre what is seen.
        seen = camera.project(padded, aspect, 1)
        camera.pan(*np.nan_to_num((aspect / 2, 0.5) - (seen.min(0) + seen.max(0)) / 2))
    camera.distance = camera.distance_to_hold(padded, aspect)
