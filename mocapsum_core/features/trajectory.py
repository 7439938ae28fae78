"""A motion as a smooth path through the principal components of its poses."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mocapsum_core.cleaning.filling import fill_straight
from mocapsum_core.features.algebra import principal_axes
from mocapsum_core.features.kinematics import chosen_points
from mocapsum_core.features.motion import Motion
from mocapsum_core.features.sampling import Sampling
from mocapsum_core.util.arrays import Array, even_sample, nearest_true
from mocapsum_core.util.progress import Progress, blocks, silent
from mocapsum_core.util.smoothing import smooth

DIMENSIONS = 24
SMOOTHING_S = 0.06
NEAR_S = 0.1
"""A sample is usable if a usable row is this near."""
SURROUNDINGS_S = 30
"""Fast and slow, or large and small, are judged against this much of the take, however long it is."""
HEIGHT_WEIGHT = 0.5
"""How much the rise and fall of a whole body counts beside its pose, so that a jump shows."""


def norms(vectors: Array) -> Array:
    return np.asarray(np.sqrt(np.einsum("...i,...i->...", vectors, vectors)))


def window_mean(values: Array, before: int, after: int) -> Array:
    """The mean of (samples, ...) `values` from `before` samples earlier to `after` later, within the ends."""
    sums = np.concatenate([np.zeros((1, *values.shape[1:])), values.cumsum(0, dtype=float)])
    samples = np.arange(len(values))
    starts, stops = (samples - before).clip(0), (samples + after + 1).clip(max=len(values))
    return np.asarray(((sums[stops] - sums[starts]).T / (stops - starts)).T)


@dataclass(frozen=True, eq=False)
class Trajectory:
    points: Array
    """(samples, dimensions). A distance is the root mean square difference of two poses' channels."""
    rows: Array
    """(samples,): the usable row of the take that is nearest to each sample."""
    usable: Array
    """(samples,)"""
    sampling: Sampling
    first: int
    """The sample of `sampling` at which the trajectory begins."""

    def __len__(self) -> int:
        return len(self.points)

    def samples(self, seconds: float) -> int:
        return max(1, round(seconds * self.sampling.rate))

    def samples_at(self, rows: Array) -> Array:
        """The sample nearest to each row of the take."""
        return (self.sampling.samples_at(rows) - self.first).clip(0, len(self) - 1)

    @cached_property
    def speed(self) -> Array:
        """(samples,): as a multiple of the mean speed of the surroundings."""
        speed = norms(smooth(self.points, 0, order=1))
        half = self.samples(SURROUNDINGS_S / 2)
        usual = np.maximum(window_mean(speed, half, half), 0.1 * speed.mean() + 1e-12)
        return np.asarray(speed / usual)


def interpolate_gaps(values: Array, known: Array) -> None:
    """Replace the rows of (rows, channels) `values` that are not `known` by straight lines, in place."""
    if known.any() and not known.all():
        fill_straight(values[:, None], ~known[:, None])


def pose_trajectory(
    motion: Motion, usable: Array, dancer: str = "", part: str = "all", progress: Progress = silent
) -> Trajectory:
    """The path of a dancer's or everyone's pose, from the first to the last (frames,) `usable` row."""
    sampling = motion.sampling
    first, last = sampling.samples_at(np.flatnonzero(usable)[[0, -1]]).tolist()
    samples = np.arange(first, last + 1)
    own_rows = sampling.rows_at(samples)
    rows = nearest_true(usable)[own_rows]
    known = rows == own_rows
    near = np.abs(rows - own_rows) <= NEAR_S * motion.take.rate

    read = _pose_reader(motion, dancer, part)
    candidates = samples[known] if known.any() else samples
    examples = read(candidates[even_sample(len(candidates), 3000)])
    mean = examples.mean(0)
    axes = principal_axes(examples - mean, DIMENSIONS) / np.sqrt(len(mean))
    axes = axes.astype(np.float32)
    pieces = blocks(len(samples), progress, "Tracing", 1024)
    reduced = np.concatenate([(read(samples[piece]) - mean) @ axes for piece in pieces])
    interpolate_gaps(reduced, known)
    points = smooth(reduced, SMOOTHING_S * sampling.rate).astype(float)
    return Trajectory(points, rows, near, sampling, first)


def _pose_reader(motion: Motion, dancer: str, part: str) -> Callable[[Array], Array]:
    """A function from samples to their (samples, channels) poses, in metres along the room's axes."""
    chosen = chosen_points(motion.take, motion.cleaned, dancer, part)
    if not chosen:
        return motion.standardized_channels().__getitem__

    def read(samples: Array) -> Array:
        vectors = []
        for name, points in chosen.items():
            body = motion.bodies[name]
            if len(body.points) == 1:
                # A lone point has no pose but its place.
                vectors.append(body.centre[samples, None].astype(np.float32))
            else:
                offsets = body.offsets(samples).compress(np.isin(body.points, points), axis=1)
                if part == "all":
                    offsets[:, :, 2] += HEIGHT_WEIGHT * body.centre[samples, 2:]
                vectors.append(offsets)
        return np.concatenate(vectors, axis=1).reshape(len(samples), -1)

    return read
