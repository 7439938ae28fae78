"""Two motions in one space, in which facing, place, body size and frame rate make no difference."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mocapsum_core.body.heading import body_size, upright
from mocapsum_core.body.model import Subject
from mocapsum_core.body.names import parse_names
from mocapsum_core.cleaning.pipeline import Cleaned
from mocapsum_core.errors import MocapError
from mocapsum_core.features.algebra import principal_axes
from mocapsum_core.features.kinematics import chosen_points, headings, poses, turn
from mocapsum_core.features.sampling import RATE
from mocapsum_core.features.trajectory import interpolate_gaps, window_mean
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array, even_sample, nearest_true
from mocapsum_core.util.progress import Progress, blocks, portion
from mocapsum_core.util.smoothing import smooth

DIMENSIONS = 24
SMOOTHING = 2.7
"""In samples."""
VELOCITY_S = 0.25
"""A velocity weighs as much as the way that it covers in this time."""
TRAVEL = 0.3
"""The same for the whole body's travel and turning, in seconds."""
TURNING_ARM = 0.15
"""How far a point lies from the body's axis, in body sizes."""
HEIGHT_SAMPLES = 90
"""Crouching and jumping are part of the pose: they are measured from the mean height within this reach."""
HABIT = 0.6
"""Between two takes or dancers, this share of the mean pose of the surroundings is put down to the person."""
HABIT_SAMPLES = 150
_OTHER_SIDE = {"left": "right", "right": "left", "centre": "centre"}


@dataclass(frozen=True, eq=False)
class Performance:
    """One dancer of a take, or all of them together."""

    take: Recording
    cleaned: Cleaned
    dancer: str

    def __post_init__(self) -> None:
        # Refuses a dancer whom the take lacks.
        chosen_points(self.take, self.cleaned, self.dancer)

    @property
    def rows_a_sample(self) -> float:
        return self.take.rate / RATE

    @property
    def rows(self) -> Array:
        """The row of each sample."""
        return np.arange(0, len(self.take) - 0.5, self.rows_a_sample).round().astype(np.intp)

    @cached_property
    def usable(self) -> Array:
        """(frames,): may be suggested."""
        return self.cleaned.usable_for(self.dancer)

    @cached_property
    def nearest_usable(self) -> Array:
        """For each row, the nearest one that may be suggested."""
        return nearest_true(self.usable)

    @cached_property
    def lost(self) -> Array:
        """(frames,): in a stretch that was not captured."""
        return self.cleaned.lost(self.take.rate, self.dancer)

    def named_points(self) -> dict[str, dict[str, int]]:
        """For each dancer, the columns of the points by their names without the subject."""
        return {
            dancer: {self.take.point_names[point].rpartition(":")[2]: point for point in points.tolist()}
            for dancer, points in chosen_points(self.take, self.cleaned, self.dancer).items()
        }


@dataclass(frozen=True, eq=False)
class Signals:
    """Each is (samples, dimensions): the pose and its velocity, 30 times a second."""

    source: Array
    target: Array
    mirrored: Array | None
    """The source with left and right exchanged."""


def signals(source: Performance, target: Performance, mirrored: bool, progress: Progress) -> Signals:
    if source.take.kind != target.take.kind:
        raise MocapError(
            f"Marks on a take of {source.take.kind} cannot be found in one of {target.take.kind}."
        )
    names = _shared_names(source, target)
    ours = _channels(source, names, portion(progress, 0, 0.4))
    theirs = ours if target is source else _channels(target, names, portion(progress, 0.4, 0.8))
    if ours.shape[1] != theirs.shape[1]:
        raise MocapError("The two takes do not have the same channels.")
    samples = [each[even_sample(len(each), 1000)] for each in ([ours] if theirs is ours else [ours, theirs])]
    mirror = _mirror(names) if mirrored else None
    if mirror is not None:
        samples.append(samples[0] @ mirror)
    sample = np.concatenate(samples)
    centre = sample.mean(0)
    axes = principal_axes(sample - centre, DIMENSIONS).astype(np.float32)

    def described(channels: Array, onto: Array) -> Array:
        progress(0.9, "Describing the motion")
        reduced = channels @ onto - centre @ axes
        velocity = smooth(reduced, SMOOTHING, order=1) * np.float32(VELOCITY_S * RATE)
        if theirs is not ours:
            reduced -= HABIT * window_mean(reduced, HABIT_SAMPLES, HABIT_SAMPLES)
        return np.hstack([smooth(reduced, SMOOTHING), velocity])

    own = described(ours, axes)
    return Signals(
        own,
        own if theirs is ours else described(theirs, axes),
        None if mirror is None else described(ours, mirror @ axes),
    )


def _shared_names(source: Performance, target: Performance) -> list[list[str]]:
    """For each pair of dancers, the points that both have."""
    ours, theirs = source.named_points(), target.named_points()
    if len(ours) != len(theirs):
        raise MocapError(
            f"The marks are on {len(ours)} dancer(s) and the other take has {len(theirs)}: "
            "say which dancer to take them from and which to search."
        )
    shared = []
    for first, second in zip(ours.values(), theirs.values(), strict=True):
        shared.append([name for name in first if name in second])
        if 2 * len(shared[-1]) < min(len(first), len(second)):
            raise MocapError(
                "The two dancers do not have the same skeleton: most of their points' names differ."
            )
    return shared


def _channels(performance: Performance, names: list[list[str]], progress: Progress) -> Array:
    """(samples, channels): for each dancer the points, travel and turning, in the dancer's own frame."""
    take, cleaned, rows = performance.take, performance.cleaned, performance.rows
    if take.kind == "points":
        channels = np.hstack(
            [
                _body_channels(performance, dancer, np.array([points[name] for name in wanted]), progress)
                for (dancer, points), wanted in zip(performance.named_points().items(), names, strict=True)
            ]
        )
    else:
        channels = poses(take, cleaned, rows=rows, progress=progress)
    if not cleaned.corrupted[rows].all():
        interpolate_gaps(channels, ~cleaned.corrupted[rows])
    return channels


def _body_channels(performance: Performance, dancer: str, points: Array, progress: Progress) -> Array:
    take, positions, rows = performance.take, performance.cleaned.positions, performance.rows
    vectors = np.zeros((len(rows), len(points) + 2, 3), np.float32)
    centres, facing = np.empty((len(rows), 3), np.float32), np.empty((len(rows), 1))
    for block in blocks(len(rows), progress, "Describing the motion"):
        frames = positions[rows[block]]
        standing = upright(frames[:, points], take.up_axis)
        centres[block] = standing.mean(1)
        vectors[block, :-2] = standing - centres[block, None]
        facing[block] = headings(take, frames, {dancer: points})
    facing = smooth(np.unwrap(facing, axis=0), SMOOTHING)
    heights = centres[:, 2:]
    vectors[:, :-2, 2] += heights - window_mean(heights, HEIGHT_SAMPLES, HEIGHT_SAMPLES)
    weight = TRAVEL * RATE * np.sqrt(len(points))
    vectors[:, -2] = weight * smooth(centres, 2 * SMOOTHING, order=1)
    vectors /= body_size(positions, Subject(dancer, tuple(points.tolist())))
    vectors[:, -1, 2] = weight * TURNING_ARM * smooth(facing, 2 * SMOOTHING, order=1)[:, 0]
    channels = vectors.reshape(len(rows), -1)
    for block in blocks(len(rows)):
        turn(channels[block], {dancer: np.arange(vectors.shape[1])}, -facing[block])
    return channels


def _mirror(names: list[list[str]]) -> Array:
    """The matrix that exchanges left and right in channels. A dancer faces +X, so Y changes sign."""
    partners: list[int] = []
    signs = []
    for points in names:
        labels = [(label.side, label.stem) for label in parse_names(points)]
        opposites = [(_OTHER_SIDE[side], stem) for side, stem in labels]
        paired = [
            labels.index(opposite) if opposite != label and opposite in labels else place
            for place, (label, opposite) in enumerate(zip(labels, opposites, strict=True))
        ]
        partners += [len(partners) + place for place in (*paired, len(points), len(points) + 1)]
        signs += [(1, -1, 1)] * (len(points) + 1) + [(1, 1, -1)]
    if partners == sorted(partners):
        raise MocapError("Mirroring needs points whose names tell left from right, and this take has none.")
    return (np.kron(np.eye(len(partners))[partners], np.eye(3)) * np.ravel(signs)).astype(np.float32)
