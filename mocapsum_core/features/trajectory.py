"""A motion as a smooth path through the principal components of its poses."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mocapsum_core.cleaning.filling import fill_straight
from mocapsum_core.features.algebra import principal_axes
from mocapsum_core.features.kinematics import chosen_points
from mocapsum_core.features.motion import Motion
from mocapsum_core.features.sampling import Sampling
from mocapsum_core.util.arrays import Array, even_sample, nearest_true
from mocapsum_core.util.progress import Progress, blocks, portion, silent
from mocapsum_core.util.smoothing import smooth

DIMENSIONS = 24
SHAPE_DIMENSIONS = 12
SMOOTHING_S = 0.06
NEAR_S = 0.1
"""A sample is usable if a usable row is this near."""
SURROUNDINGS_S = 30
"""Fast and slow, or large and small, are judged against this much of the take, however long it is."""
HEIGHT_WEIGHT = 0.5
"""How much the rise and fall of a whole body counts beside its pose, so that a jump shows."""
NEARBY_S = 3


def norms(vectors: Array) -> Array:
    return np.asarray(np.sqrt(np.einsum("...i,...i->...", vectors, vectors)))


def window_mean(values: Array, before: int, after: int) -> Array:
    """The mean of (samples, ...) `values` from `before` samples earlier to `after` later, within the ends."""
    sums = np.concatenate([np.zeros((1, *values.shape[1:])), values.cumsum(0, dtype=float)])
    samples = np.arange(len(values))
    starts, stops = (samples - before).clip(0), (samples + after + 1).clip(max=len(values))
    return np.asarray(((sums[stops] - sums[starts]).T / (stops - starts)).T)


def local_spread(points: Array, rate: float) -> Array:
    """(samples,): the standard deviation of the poses nearby, kept well above the noise of a still body."""
    half = round(NEARBY_S * rate)
    means = window_mean(points, half, half)
    variance = window_mean(norms(points) ** 2, half, half) - norms(means) ** 2
    deviation = np.sqrt(variance.clip(0))
    return np.asarray(np.maximum(deviation, 0.3 * deviation.mean() + 1e-3))


@dataclass(frozen=True, eq=False)
class Trajectory:
    points: Array
    """(samples, dimensions). A distance is the root mean square difference of two poses' channels."""
    shapes: Array
    """(samples, dimensions): the same poses, whichever way each dancer faces."""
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

    def limited_to(self, start: int, stop: int) -> "Trajectory":
        """The same path, usable only from the usable row `start` to just before `stop`."""
        first, last = self.samples_at(np.array([start, stop - 1]))
        usable = self.usable.copy()
        usable[:first] = False
        usable[last + 1 :] = False
        return replace(self, rows=self.rows.clip(start, stop - 1), usable=usable)

    @cached_property
    def span(self) -> slice:
        """From the first usable sample to the last."""
        return slice(int(self.usable.argmax()), len(self) - int(self.usable[::-1].argmax()))

    @cached_property
    def speed(self) -> Array:
        """(samples,): as a multiple of the mean speed of the surroundings within `span`."""
        speed = norms(smooth(self.points, 0, order=1))
        half = self.samples(SURROUNDINGS_S / 2)
        within = speed[self.span]
        usual = np.maximum(window_mean(within, half, half), 0.1 * within.mean() + 1e-12)
        return np.asarray(speed / np.pad(usual, (self.span.start, len(self) - self.span.stop), "edge"))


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

    candidates = samples[known] if known.any() else samples

    def traced(heading_free: bool, dimensions: int, stage: Progress) -> Array:
        read = _pose_reader(motion, dancer, part, heading_free)
        examples = read(candidates[even_sample(len(candidates), 3000)])
        mean = examples.mean(0)
        axes = principal_axes(examples - mean, dimensions) / np.sqrt(len(mean))
        axes = axes.astype(np.float32)
        pieces = blocks(len(samples), stage, "Tracing", 1024)
        reduced = np.concatenate([(read(samples[piece]) - mean) @ axes for piece in pieces])
        interpolate_gaps(reduced, known)
        return smooth(reduced, SMOOTHING_S * sampling.rate).astype(float)

    points = traced(False, DIMENSIONS, portion(progress, 0, 0.6))
    shapes = traced(True, SHAPE_DIMENSIONS, portion(progress, 0.6, 1)) if motion.bodies else points
    return Trajectory(points, shapes, rows, near, sampling, first)


def _pose_reader(motion: Motion, dancer: str, part: str, heading_free: bool) -> Callable[[Array], Array]:
    """A function from samples to their (samples, channels) poses, in metres."""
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
                offsets = (
                    body.pose[samples] * np.float32(body.size) if heading_free else body.offsets(samples)
                )
                offsets = offsets.compress(np.isin(body.points, points), axis=1)
                if part == "all":
                    offsets[:, :, 2] += HEIGHT_WEIGHT * body.centre[samples, 2:]
                vectors.append(offsets)
        return np.concatenate(vectors, axis=1).reshape(len(samples), -1)

    return read
