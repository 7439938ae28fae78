"""The signals that are matched: motions on common principal components, with their velocities."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from mocapsum_core.body.heading import body_size
from mocapsum_core.body.model import Subject
from mocapsum_core.errors import MocapError
from mocapsum_core.features.algebra import principal_axes
from mocapsum_core.features.mirror import ACROSS, Mirror, mirror_of_points, side_by_side
from mocapsum_core.features.sampling import RATE
from mocapsum_core.features.trajectory import norms, window_mean
from mocapsum_core.matching.performance import Dancer, Performance
from mocapsum_core.util.arrays import Array, even_sample
from mocapsum_core.util.progress import Progress, blocks, portion, silent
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

Names = tuple[tuple[str, ...], ...]
"""For each dancer, the points that are compared. Empty for features and images."""
Paths = Callable[[Array], Array]
"""From samples to (samples, points, 3), of which the last two are travel and turning; or to
(samples, channels, 1) for features and images."""


@dataclass(frozen=True, eq=False, repr=False)
class Space:
    """Principal components in which facing, place, body size and frame rate make no difference."""

    names: Names
    mean: Array
    axes: Array
    mirror: Mirror | None

    @staticmethod
    def fit(performances: Sequence[Performance], names: Names, mirrored: bool) -> "Space":
        """With `mirrored`, it also holds the first one's mirror image."""
        samples = [_channel_reader(each, names)(even_sample(len(each), 1000)) for each in performances]
        mirror = _mirror(names) if mirrored else None
        if mirror:
            samples.append(mirror.of(samples[0]))
        pooled = np.concatenate(samples)
        mean = pooled.mean(0)
        return Space(names, mean, principal_axes(pooled - mean, DIMENSIONS), mirror)

    def paths(self, performance: Performance, mirrored: bool = False) -> Paths:
        """All the channels that the components are taken from. Beyond the take, its ends are held."""
        read = _channel_reader(performance, self.names)

        def paths(samples: Array) -> Array:
            channels = read(samples.clip(0, len(performance) - 1))
            channels = self.mirror.of(channels) if mirrored and self.mirror else channels
            return channels.reshape(len(samples), -1, 3 if self.names else 1)

        return paths

    def signal(
        self, performance: Performance, between: bool, mirrored: bool = False, progress: Progress = silent
    ) -> Array:
        """(samples, dimensions). `between` says that it is to be compared with another take or dancer."""
        paths = self.paths(performance, mirrored)
        samples = np.arange(len(performance))
        pose = np.empty((len(samples), self.axes.shape[1] + 1), np.float32)
        for block in blocks(len(samples), progress, "Describing the motion", 1024):
            centred = paths(samples[block]).reshape(-1, len(self.mean)) - self.mean
            pose[block, :-1] = centred @ self.axes
            # What the components leave out keeps a movement that they were not fitted on from seeming near.
            pose[block, -1] = np.sqrt((norms(centred) ** 2 - norms(pose[block, :-1]) ** 2).clip(0))
        velocity = smooth(pose, SMOOTHING_S * RATE, order=1) * RATE
        if between:
            pose -= POSTURE_SHARE * window_mean(pose, POSTURE_S * RATE, POSTURE_S * RATE)
        return np.hstack([smooth(pose, SMOOTHING_S * RATE), VELOCITY_S * velocity])


@dataclass(frozen=True, eq=False, repr=False)
class Signals:
    """Each is (samples, dimensions), by the samples of its own take."""

    space: Space
    source: Array
    target: Array
    mirrored: Array | None
    """The source with left and right exchanged."""


def comparable_signals(
    source: Performance, target: Performance, mirrored: bool, progress: Progress
) -> Signals:
    """Describe both in one space."""
    between = target is not source
    space = Space.fit([source, target] if between else [source], shared_names(source, target), mirrored)
    own = space.signal(source, between, progress=portion(progress, 0, 0.4))
    other = space.signal(target, between, progress=portion(progress, 0.4, 0.7)) if between else own
    image = space.signal(source, between, True, portion(progress, 0.7, 1)) if mirrored else None
    return Signals(space, own, other, image)


def check_comparable(source: Performance, target: Performance) -> None:
    if source.kind != target.kind:
        raise MocapError(f"A take of {source.kind} cannot be compared with one of {target.kind}.")
    if source.is_flat != target.is_flat:
        raise MocapError("One take is of 2D keypoints and the other of 3D points, which cannot be compared.")
    if (source.channel_names, source.channels.shape[1]) != (target.channel_names, target.channels.shape[1]):
        raise MocapError("The two takes do not have the same channels.")
    if len(source.bodies) != len(target.bodies):
        raise MocapError(
            f"One take has {len(source.bodies)} dancer(s) and the other has {len(target.bodies)}: "
            "say which dancer of each to compare."
        )


def shared_names(source: Performance, target: Performance) -> Names:
    """For each pair of dancers, the points that both have. Refuses takes that cannot be compared."""
    check_comparable(source, target)
    shared = []
    for first, second in zip(source.bodies, target.bodies, strict=True):
        names = tuple(name for name in first.point_names if name in second.point_names)
        if 2 * len(names) < min(len(first.point_names), len(second.point_names)):
            raise MocapError(
                "The two dancers do not have the same skeleton: most of their points' names differ."
            )
        shared.append(names)
    return tuple(shared)


def _channel_reader(performance: Performance, names: Names) -> Callable[[Array], Array]:
    """A function from samples to their (samples, channels), which for a long take are never held at once."""
    if not names:
        return performance.channels.__getitem__
    readers = [_body_reader(body, own) for body, own in zip(performance.bodies, names, strict=True)]
    return lambda samples: np.hstack([read(samples) for read in readers])


def _body_reader(body: Dancer, names: Sequence[str]) -> Callable[[Array], Array]:
    """The channels are vectors in the own frame: the named points, then travel, then turning (along Z)."""
    points = [body.point_names.index(name) for name in names]
    is_whole = len(points) == len(body.point_names)
    size = 1.0 if is_whole else body_size(body.pose, Subject(body.name, tuple(points)))
    # Every point takes part in travel and turning, so they weigh as much as all the points.
    weight = VELOCITY_S * np.sqrt(len(points))
    velocity, turning, height = body.travel[:, :3], body.travel[:, 3], body.travel[:, 4]
    rise = height - window_mean(height, HEIGHT_S * RATE, HEIGHT_S * RATE)

    def read(samples: Array) -> Array:
        vectors = np.zeros((len(samples), len(points) + 2, 3), np.float32)
        vectors[:, :-2] = body.pose[samples].take(points, axis=1)
        vectors[:, -2] = weight * velocity[samples]
        if not is_whole:
            # The centre and the size must be those of the points that are compared.
            vectors[:, :-2] -= vectors[:, :-2].mean(1, keepdims=True)
            vectors[:, -2] /= size
            vectors[:, :-2] /= size
        vectors[:, :-2, 2] += (rise[samples, None] / size).astype(np.float32)
        vectors[:, -1, 2] = weight * TURNING_RADIUS * turning[samples]
        return vectors.reshape(len(samples), -1)

    return read


def _mirror(names: Names) -> Mirror:
    """Exchanges left and right in the channels: points swap with their partners, and Y and turning flip."""
    of_points = [mirror for points in names if (mirror := mirror_of_points(points))]
    if not names or len(of_points) < len(names):
        raise MocapError("Mirroring needs points whose names tell left from right, and this take has none.")
    of_travel = Mirror(np.arange(6), np.array([*ACROSS, 1, 1, -1], np.int8))
    return side_by_side([part for mirror in of_points for part in (mirror, of_travel)])
