"""A camera that orbits a point in a world with +Z up."""

import math
from dataclasses import dataclass, field

import numpy as np

from mocapsum_core.util.arrays import Array

HALF_VIEW = math.tan(math.radians(15))
"""Half the height of the picture at a distance of one metre. A long lens keeps limbs in proportion."""
NEAREST, FURTHEST = 0.3, 500.0


@dataclass
class Camera:
    target: Array = field(default_factory=lambda: np.array([0.0, 0.0, 1.0]))
    distance: float = 5.0
    azimuth: float = 0.0
    """Radians about +Z from +X to where the camera stands."""
    elevation: float = 0.25

    def axes(self) -> Array:
        """(3, 3): the directions of right, down and ahead."""
        cos, sin = math.cos(self.azimuth), math.sin(self.azimuth)
        level, rise = math.cos(self.elevation), math.sin(self.elevation)
        return np.array(
            [[-sin, cos, 0.0], [rise * cos, rise * sin, -level], [-level * cos, -level * sin, -rise]]
        )

    def eye(self) -> Array:
        return np.asarray(self.target - self.distance * self.axes()[2])

    def project(self, points: Array, width: float, height: float) -> Array:
        """(count, 2) pixels from the top left; NaN for what is behind the camera."""
        seen = (points - self.eye()) @ self.axes().T
        depth = np.where(seen[:, 2:] > 0, seen[:, 2:], np.nan)
        return np.asarray(seen[:, :2] / depth * focal_length(height) + (width / 2, height / 2))

    def orbit(self, sideways: float, upwards: float) -> None:
        self.azimuth += sideways
        self.elevation = min(max(self.elevation + upwards, -0.05), math.pi / 2)

    def pan(self, right: float, down: float) -> None:
        """Move the scene by these shares of the picture's height."""
        self.target = self.target - 2 * HALF_VIEW * self.distance * (np.array([right, down, 0]) @ self.axes())

    def zoom(self, factor: float) -> None:
        self.distance = min(max(self.distance / factor, NEAREST), FURTHEST)

    def distance_to_hold(self, points: Array, aspect: float) -> float:
        """How far from its target the camera must stand for all of (count, 3) to be in the picture."""
        seen = (points - self.target) @ self.axes().T
        needed = np.maximum(abs(seen[:, 0]) / aspect, abs(seen[:, 1])) / HALF_VIEW - seen[:, 2]
        return float(np.clip(needed.max(initial=0), NEAREST, FURTHEST))


def focal_length(height: float) -> float:
    return height / 2 / HALF_VIEW
