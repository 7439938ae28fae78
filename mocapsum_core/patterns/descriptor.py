"""What the default method's sub-states emit: the pose, its velocity, and the motion around it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mocapsum_core.features.smoothing import smooth
from mocapsum_core.patterns.layout import Layout
from mocapsum_core.patterns.numerics import principal_axes
from mocapsum_core.patterns.signals import RATE
from mocapsum_core.progress import Progress, silent
from mocapsum_core.recording import Array


@dataclass(frozen=True, eq=False)
class Descriptor:
    mean: Array
    axes: Array

    def encode(self, values: Array, progress: Progress = silent) -> Array:
        pose = (values - self.mean) @ self.axes
        return np.hstack([pose, 0.2 * RATE * smooth(pose, 1.5, 1)])


def fit_descriptor(layout: Layout, values: Sequence[Array]) -> Descriptor:
    axes = principal_axes(np.concatenate(values) - layout.mean, 12)
    return Descriptor(layout.mean, axes / max(np.sqrt(layout.covariance.trace()), 1e-9))
