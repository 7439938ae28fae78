"""The one description of bodies in motion, from which key frames, patterns and matching all start.

Each dancer's movement is split into a pose in the dancer's own frame and the path of that frame through the
room. The own frame has its origin at the mean of the dancer's points, X ahead, Y to the left and Z up, and
its unit is the dancer's size. Saved pattern models depend on these definitions.
"""

from dataclasses import dataclass

import numpy as np

from mocapsum_core.body.heading import body_size, turned, upright
from mocapsum_core.body.model import Subject
from mocapsum_core.body.names import without_subject
from mocapsum_core.cleaning.pipeline import NO_CORRECTIONS, Cleaned, clean
from mocapsum_core.features.kinematics import chosen_points, headings
from mocapsum_core.features.sampling import Sampling, sampling_of
from mocapsum_core.features.silhouettes import cell_reader
from mocapsum_core.project.settings import Corrections
from mocapsum_core.readers.video_silhouettes import pictures_of
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array, even_sample, nearest_true
from mocapsum_core.util.cache import Memory
from mocapsum_core.util.progress import Progress, blocks, portion, silent
from mocapsum_core.util.smoothing import smooth
from mocapsum_core.util.threads import in_parallel

TRAVEL_SMOOTHING_S = 0.1
FLOOR_QUANTILE = 0.1
"""The floor is this quantile of the height of the dancer's lowest point that was seen."""


@dataclass(frozen=True, eq=False, repr=False)
class BodyMotion:
    """One dancer, sample by sample. Fingers and eyes are left out."""

    name: str
    points: Array
    """(points,): the take's columns."""
    point_names: tuple[str, ...]
    """Without the subject's prefix."""
    size: float
    """Metres between the two farthest points in a usual pose: about the dancer's height."""
    floor: float
    """The floor's Z, in metres."""
    pose: Array
    """(samples, points, 3): in the own frame, in body sizes."""
    centre: Array
    """(samples, 3): the own frame's origin in the room, in metres, Z up."""
    heading: Array
    """(samples,): radians anticlockwise from the room's X, unwrapped."""
    velocity: Array
    """(samples, 3): the centre's travel ahead, to the left and up, in body sizes a second."""
    turning: Array
    """(samples,): radians a second, anticlockwise."""

    @property
    def height(self) -> Array:
        """(samples,): of the centre above the floor, in body sizes."""
        return (self.centre[:, 2] - self.floor) / self.size

    def offsets(self, samples: slice | Array = slice(None)) -> Array:
        """(samples, points, 3): metres from `centre` along the room's axes, so that turning shows."""
        offsets = turned(self.pose[samples], self.heading[samples])
        offsets *= self.size
        return offsets


@dataclass(frozen=True, eq=False, repr=False)
class Motion:
    """The analysed range of a take, sample by sample. Its arrays are shared, and read-only."""

    sampling: Sampling
    cleaned: Cleaned
    """The take at its own rows, for what needs finer timing than a sample."""
    bodies: dict[str, BodyMotion]
    """By dancer. Empty for features and images."""
    channels: Array
    """(samples, channels): features in their own units, or a silhouette's cells; else empty."""

    def __len__(self) -> int:
        return len(self.channels)

    @property
    def take(self) -> Recording:
        return self.sampling.take

    def standardized_channels(self) -> Array:
        """`channels` less their means. Features, whose units may be mixed, are in standard deviations."""
        sample = self.channels[even_sample(len(self), 20_000)].astype(float)
        centred: Array = self.channels - sample.mean(0).astype(np.float32)
        if self.take.kind == "features":
            spread = sample.std(0)
            # Resampling leaves a constant channel with rounding errors, which must not be magnified.
            varies = spread > 1e-6 * np.abs(sample).max(0)
            centred /= np.where(varies, spread, np.inf)
        return centred


_Described = tuple[dict[str, BodyMotion], Array]


def _bytes(described: _Described) -> int:
    bodies, channels = described
    return channels.nbytes + sum(body.pose.nbytes for body in bodies.values())


_MEMORY: Memory[_Described] = Memory(150_000_000, _bytes)


def describe_motion(
    take: Recording, corrections: Corrections = NO_CORRECTIONS, progress: Progress = silent
) -> Motion:
    """Clean and resample a take, and describe each dancer. Callers share one computation."""
    cleaned = clean(take, corrections, portion(progress, 0, 0.6))
    sampling = sampling_of(take, corrections)
    stage = portion(progress, 0.6, 1)
    bodies, channels = _MEMORY.get(cleaned.key, lambda: _describe(sampling, cleaned, stage), stage)
    return Motion(sampling, cleaned, bodies, channels)


def _describe(sampling: Sampling, cleaned: Cleaned, progress: Progress) -> _Described:
    take = sampling.take
    values = _resampled(sampling, cleaned, portion(progress, 0, 0.6))
    if take.kind != "points":
        values.flags.writeable = False
        return {}, values
    dancers = chosen_points(take, cleaned)

    def describe(name: str, stage: Progress) -> BodyMotion:
        return _describe_body(sampling, values, name, dancers[name], stage)

    bodies = in_parallel(describe, list(dancers), portion(progress, 0.6, 1))
    return {body.name: body for body in bodies}, np.empty((len(values), 0), np.float32)


def _resampled(sampling: Sampling, cleaned: Cleaned, progress: Progress) -> Array:
    """The take's positions, features or cells. A corrupted frame is read as the nearest sound one."""
    take = sampling.take
    source = cleaned.positions if take.kind == "points" else cleaned.values
    read = cell_reader(pictures_of(take)) if take.kind == "images" else source.__getitem__
    sound = ~(cleaned.corrupted | cleaned.lost(take.rate))
    stand_ins = nearest_true(sound) if sound.any() else np.arange(len(take))
    return sampling.resample(lambda rows: read(stand_ins[rows]), progress)


def _describe_body(
    sampling: Sampling, positions: Array, name: str, points: Array, progress: Progress
) -> BodyMotion:
    take = sampling.take
    size = body_size(positions[even_sample(len(positions), 2000)], Subject(name, tuple(points)))
    heading = np.unwrap(headings(take, positions, {name: points})[:, 0])
    pose = np.empty((len(positions), len(points), 3), np.float32)
    centre = np.empty((len(positions), 3))
    lowest = np.empty(len(positions))
    rows = sampling.row_of_each_sample()
    equal_weights = np.full(len(points), 1 / len(points), np.float32)
    for block in blocks(len(positions), progress, "Reading the poses", 512):
        body = upright(positions[block].take(points, 1), take.up_axis)
        middle = equal_weights @ body
        centre[block] = middle
        # What fills a long gap may lie far underground.
        seen = np.isfinite(take.positions[rows[block, None], points, 0])
        lowest[block] = np.where(seen, body[:, :, 2], np.inf).min(1)
        pose[block] = turned(body - middle[:, None], -heading[block]) / np.float32(size)

    room_velocity = _derivative(sampling, centre / size)
    velocity = turned(room_velocity[:, None], -heading)[:, 0]
    turning = _derivative(sampling, heading)
    for array in (pose, centre, heading, velocity, turning):
        array.flags.writeable = False
    names = take.point_names or tuple(str(number + 1) for number in range(positions.shape[1]))
    own_names = tuple(without_subject(names[point]) for point in points)
    known = lowest[np.isfinite(lowest)]
    floor = float(np.quantile(known, FLOOR_QUANTILE)) if len(known) else 0.0
    return BodyMotion(name, points, own_names, size, floor, pose, centre, heading, velocity, turning)


def _derivative(sampling: Sampling, values: Array) -> Array:
    """The change a second, passage by passage: coming back elsewhere on the floor is no leap."""
    passages = np.split(values, sampling.sample_edges[1:-1])
    sigma = TRAVEL_SMOOTHING_S * sampling.rate
    per_sample: Array = np.concatenate([smooth(passage, sigma, order=1) for passage in passages])
    return per_sample * sampling.rate
