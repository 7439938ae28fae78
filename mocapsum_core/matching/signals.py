"""The signals that are matched: two motions on their common principal components, with their velocities."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec import structs
from scipy.linalg import block_diag

from mocapsum_core.body.heading import body_size
from mocapsum_core.body.model import Subject
from mocapsum_core.cleaning.pipeline import Cleaned, clean
from mocapsum_core.errors import MocapError
from mocapsum_core.features.algebra import principal_axes
from mocapsum_core.features.kinematics import chosen_points
from mocapsum_core.features.mirror import ACROSS, mirror_matrix
from mocapsum_core.features.motion import BodyMotion, Motion, describe_motion
from mocapsum_core.features.sampling import RATE
from mocapsum_core.features.trajectory import window_mean
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array, even_sample, nearest_true
from mocapsum_core.util.progress import Progress, blocks, portion
from mocapsum_core.util.smoothing import smooth

DIMENSIONS = 24
SMOOTHING_S = 0.09
VELOCITY_S = 0.25
"""A velocity, of the pose or of the whole body, weighs as much as the way that it covers in this time."""
TURNING_RADIUS = 0.15
"""How far a point lies from the body's axis, in body sizes."""
HEIGHT_S = 3
"""Sinking and rising are part of the pose. They are measured from the mean height within this time."""
POSTURE_S = 5
POSTURE_SHARE = 0.6
"""Between two takes or dancers, this share of the mean pose within that time is put down to the person."""


@dataclass(frozen=True, eq=False, repr=False)
class Performance:
    """One dancer of a take or, without a name, all of them together."""

    motion: Motion
    """Of the whole take: examples, and the context of a match, may lie outside the analysed range."""
    cleaned: Cleaned
    dancer: str = ""

    def __post_init__(self) -> None:
        # Refuses a dancer whom the take lacks.
        chosen_points(self.motion.take, self.cleaned, self.dancer)

    @staticmethod
    def of(take: Recording, corrections: Corrections, progress: Progress) -> "Performance":
        motion = describe_motion(take, structs.replace(corrections, analysed=None), progress)
        return Performance(motion, clean(take, corrections))

    @property
    def bodies(self) -> list[BodyMotion]:
        return [body for name, body in self.motion.bodies.items() if self.dancer in ("", name)]

    @cached_property
    def usable(self) -> Array:
        """(frames,): may be suggested."""
        return self.cleaned.usable_for(self.dancer)

    @cached_property
    def nearest_usable(self) -> Array:
        """(frames,): the nearest row that may be suggested."""
        return nearest_true(self.usable)

    @cached_property
    def lost(self) -> Array:
        """(frames,): in a stretch that was not captured."""
        return self.cleaned.lost(self.motion.take.rate, self.dancer)


@dataclass(frozen=True, eq=False, repr=False)
class Signals:
    """Each is (samples, dimensions), by the samples of its own take."""

    source: Array
    target: Array
    mirrored: Array | None
    """The source with left and right exchanged."""


def comparable_signals(
    source: Performance, target: Performance, mirrored: bool, progress: Progress
) -> Signals:
    """Describe both in one space, in which facing, place, body size and frame rate make no difference."""
    names = _shared_names(source, target)
    readers = {each: _channel_reader(each, names) for each in dict.fromkeys([source, target])}
    examples = [read(even_sample(len(each.motion), 1000)) for each, read in readers.items()]
    if examples[0].shape[1] != examples[-1].shape[1]:
        raise MocapError("The two takes do not have the same channels.")
    mirror = _mirror_matrix(names) if mirrored else None
    if mirror is not None:
        examples.append(examples[0] @ mirror)
    pooled = np.concatenate(examples)
    mean = pooled.mean(0)
    axes = principal_axes(pooled - mean, DIMENSIONS)

    def signal(performance: Performance, projection: Array, stage: Progress) -> Array:
        samples = np.arange(len(performance.motion))
        pieces = blocks(len(samples), stage, "Describing the motion", 1024)
        pose = np.concatenate([readers[performance](samples[piece]) @ projection for piece in pieces])
        pose -= mean @ axes
        velocity = smooth(pose, SMOOTHING_S * RATE, order=1) * RATE
        if target is not source:
            pose -= POSTURE_SHARE * window_mean(pose, POSTURE_S * RATE, POSTURE_S * RATE)
        return np.hstack([smooth(pose, SMOOTHING_S * RATE), VELOCITY_S * velocity])

    own = signal(source, axes, portion(progress, 0, 0.4))
    other = own if target is source else signal(target, axes, portion(progress, 0.4, 0.7))
    image = None if mirror is None else signal(source, mirror @ axes, portion(progress, 0.7, 1))
    return Signals(own, other, image)


def _shared_names(source: Performance, target: Performance) -> list[list[str]]:
    """For each pair of dancers, the points that both have."""
    kind, other_kind = source.motion.take.kind, target.motion.take.kind
    if kind != other_kind:
        raise MocapError(f"Marks on a take of {kind} cannot be found in one of {other_kind}.")
    if len(source.bodies) != len(target.bodies):
        raise MocapError(
            f"The marks are on {len(source.bodies)} dancer(s) and the other take has {len(target.bodies)}: "
            "say which dancer to take them from and which to search."
        )
    shared = []
    for first, second in zip(source.bodies, target.bodies, strict=True):
        names = [name for name in first.point_names if name in second.point_names]
        if 2 * len(names) < min(len(first.points), len(second.points)):
            raise MocapError(
                "The two dancers do not have the same skeleton: most of their points' names differ."
            )
        shared.append(names)
    return shared


def _channel_reader(performance: Performance, names: list[list[str]]) -> Callable[[Array], Array]:
    """A function from samples to their (samples, channels), which for a long take are never held at once."""
    if not names:
        return performance.motion.standardized_channels().__getitem__
    readers = [_body_reader(body, own) for body, own in zip(performance.bodies, names, strict=True)]
    return lambda samples: np.hstack([read(samples) for read in readers])


def _body_reader(body: BodyMotion, names: list[str]) -> Callable[[Array], Array]:
    """The channels are vectors in the own frame: the named points, then travel, then turning (along Z)."""
    points = [body.point_names.index(name) for name in names]
    is_whole = len(points) == len(body.points)
    size = 1.0 if is_whole else body_size(body.pose, Subject(body.name, tuple(points)))
    # Every point takes part in travel and turning, so they weigh as much as all the points.
    weight = VELOCITY_S * np.sqrt(len(points))
    rise = body.height - window_mean(body.height, HEIGHT_S * RATE, HEIGHT_S * RATE)

    def read(samples: Array) -> Array:
        vectors = np.zeros((len(samples), len(points) + 2, 3), np.float32)
        vectors[:, :-2] = body.pose[samples].take(points, axis=1)
        vectors[:, -2] = weight * body.velocity[samples]
        if not is_whole:
            # The centre and the size must be those of the points that are compared.
            vectors[:, :-2] -= vectors[:, :-2].mean(1, keepdims=True)
        vectors[:, :-2, 2] += rise[samples, None]
        vectors /= size
        vectors[:, -1, 2] = weight * TURNING_RADIUS * body.turning[samples]
        return vectors.reshape(len(samples), -1)

    return read


def _mirror_matrix(names: list[list[str]]) -> Array:
    """Exchanges left and right in the channels: points swap with their partners, and Y and turning flip."""
    of_points = [mirror_matrix(points) for points in names]
    if not of_points or any(matrix is None for matrix in of_points):
        raise MocapError("Mirroring needs points whose names tell left from right, and this take has none.")
    travel, turning = np.diag(ACROSS), np.diag([1, 1, -1])
    return np.asarray(block_diag(*(block_diag(each, travel, turning) for each in of_points)), np.float32)
