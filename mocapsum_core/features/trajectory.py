"""A motion as a smooth path through a small space of poses, at about 30 samples a second."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mocapsum_core.cleaning.filling import fill_straight
from mocapsum_core.features.algebra import principal_axes
from mocapsum_core.util.arrays import Array, even_sample, nearest_true
from mocapsum_core.util.progress import Progress, blocks, portion, silent
from mocapsum_core.util.smoothing import smooth

SAMPLES_A_SECOND = 30
DIMENSIONS = 24
SMOOTHING_S = 0.06
SURROUNDINGS_S = 30
"""Fast and slow, or large and small, are judged against this much of the take, however long it is."""
STILL, SLOW = 0.3, 0.5
"""In usual speeds. `STILL` is also what is added to a speed before dividing by it."""


def norms(vectors: Array) -> Array:
    return np.asarray(np.sqrt(np.einsum("...i,...i->...", vectors, vectors)))


def window_mean(values: Array, before: int, after: int) -> Array:
    """The mean of (samples, ...) `values` from `before` samples earlier to `after` later, within the ends."""
    sums = np.concatenate([np.zeros((1, *values.shape[1:])), values.cumsum(0, dtype=float)])
    samples = np.arange(len(values))
    starts, stops = (samples - before).clip(0), (samples + after + 1).clip(max=len(values))
    return np.asarray(((sums[stops] - sums[starts]).T / (stops - starts)).T)


def peaks(values: Array) -> Array:
    """The inner samples that are higher than the one before and no lower than the next."""
    return np.flatnonzero((values[1:-1] > values[:-2]) & (values[1:-1] >= values[2:])) + 1


@dataclass(frozen=True, eq=False)
class Trajectory:
    points: Array
    """(samples, dimensions). A distance is the root mean square difference of two poses' channels."""
    rows: Array
    """(samples,): the usable row of the take that is nearest to each sample."""
    usable: Array
    """(samples,)"""
    step: int
    """Rows from one sample to the next."""
    rate: float
    """Samples a second."""

    def __len__(self) -> int:
        return len(self.points)

    def samples(self, seconds: float) -> int:
        return max(1, round(seconds * self.rate))

    def samples_at(self, rows: Array) -> Array:
        """The sample nearest to each row of the take."""
        return np.asarray(((rows - self.rows[0] + self.step // 2) // self.step).clip(0, len(self) - 1))

    @cached_property
    def speed(self) -> Array:
        """(samples,): as a multiple of the mean speed of the surroundings."""
        return norms(smooth(self.points, 0, order=1)) / self.usual_speed

    @cached_property
    def usual_speed(self) -> Array:
        speed, half = norms(smooth(self.points, 0, order=1)), self.samples(SURROUNDINGS_S / 2)
        return np.asarray(np.maximum(window_mean(speed, half, half), 0.1 * speed.mean() + 1e-12))


def bridge(poses: Array, usable: Array) -> None:
    """Replace the unusable rows of (frames, channels) `poses` by straight lines, in place."""
    if not usable.all():
        fill_straight(poses[:, None], ~usable[:, None])


def trace(
    poses: Array, usable: Array, rate: float, first_row: int, progress: Progress = silent
) -> Trajectory:
    """The path of (frames, channels) `poses`, which begin with a usable one at `first_row` of their take."""
    step = max(1, round(rate / SAMPLES_A_SECOND))
    sample = poses[np.flatnonzero(usable)[even_sample(int(usable.sum()), 3000)]]
    centre = sample.mean(0)
    axes = (principal_axes(sample - centre, DIMENSIONS) / np.sqrt(poses.shape[1])).astype(np.float32)
    reduced = np.concatenate(
        [(poses[rows] - centre) @ axes for rows in blocks(len(poses), portion(progress, 0, 0.8), "Tracing")]
    )
    bridge(reduced, usable)
    points = smooth(reduced, SMOOTHING_S * rate, step=step, progress=portion(progress, 0.8, 1)).astype(float)
    rows = nearest_true(usable)[::step]
    near = np.abs(rows - step * np.arange(len(rows))) <= max(step, 0.1 * rate)
    return Trajectory(points, rows + first_row, near, step, rate / step)
