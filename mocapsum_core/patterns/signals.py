"""A take as the pattern methods see it: thirty samples a second, free of place, heading and body size."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil

import numpy as np

from mocapsum_core.body.heading import body_size, upright
from mocapsum_core.body.model import Subject
from mocapsum_core.cleaning.pipeline import analysed_rows, clean
from mocapsum_core.errors import MocapError
from mocapsum_core.features.kinematics import chosen_points, headings, turn
from mocapsum_core.patterns.silhouettes import PIXELS_AT_ONCE, cell_reader
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array, even_sample, nearest_true, runs
from mocapsum_core.util.progress import Progress, blocks, in_turn, portion, portions, silent
from mocapsum_core.util.smoothing import smooth

RATE = 30
LONGEST_HOURS = 5
PIECE = 3000
TRAVEL = 4
"""Channels after each dancer's points: height, speed along two axes of the body, and rate of turning."""


@dataclass(frozen=True, eq=False)
class Part:
    """One dancer, or all the features or image cells of a take."""

    name: str
    members: tuple[str, ...]
    """Point names without their subject, or feature names."""
    values: Array
    """(samples, members, 3) for points, otherwise (samples, members, 1)."""
    travel: Array
    """(samples, `TRAVEL`) for points, otherwise (samples, 0)."""


@dataclass(frozen=True, eq=False)
class Passage:
    """Converts between samples and the rows `start` to `stop` of a take, which were captured throughout."""

    take: Recording
    start: int
    stop: int

    def __len__(self) -> int:
        return max(round((self.stop - self.start) * RATE / self.take.rate), 1)

    def sample_of_each_row(self) -> Array:
        rows = self.stop - self.start
        return ((np.arange(rows) + 0.5) * len(self) / rows).astype(np.intp)

    def row_of_each_sample(self) -> Array:
        rows = self.stop - self.start
        return self.start + ((np.arange(len(self)) + 0.5) * rows / len(self)).astype(np.intp)

    def resampled(self, frames: Callable[[Array], Array], progress: Progress) -> Array:
        """Each sample is the mean of the linearly interpolated `frames(rows)` over its stretch of time."""
        step = (self.stop - self.start) / len(self)
        looks, pieces = min(ceil(step - 1e-3), 4) or 1, []
        pixels = 1 if self.take.images is None else self.take.images[0].size
        piece = int(np.clip(PIXELS_AT_ONCE // (pixels * looks), 1, PIECE))
        for block in blocks(len(self), progress, "Reading the poses", piece):
            samples = np.arange(block.start, block.stop)
            times = self.start + (samples[:, None] + (np.arange(looks) + 0.5) / looks).ravel() * step - 0.5
            times = times.clip(self.start, self.stop - 1)
            before = frames(times.astype(np.intp))
            share = (times % 1).astype(np.float32).reshape(-1, *[1] * (before.ndim - 1))
            between = before + share * (frames(np.ceil(times).astype(np.intp)) - before)
            pieces.append(between.reshape(len(samples), looks, *before.shape[1:]).mean(1))
        return np.concatenate(pieces)


@dataclass(frozen=True, eq=False)
class Sampling:
    """The passages of the analysed range in which somebody was captured, joined end to end."""

    take: Recording
    corrections: Corrections
    passages: tuple[Passage, ...]

    @property
    def rows(self) -> Array:
        """The rows of the take that get a pattern."""
        return np.concatenate([np.arange(each.start, each.stop) for each in self.passages])

    @property
    def sample_edges(self) -> Array:
        """The first sample of each passage, and then the number of samples."""
        return np.cumsum([0, *map(len, self.passages)])

    def sample_of_each_row(self) -> Array:
        """For each of `rows`."""
        firsts = self.sample_edges[:-1]
        return np.concatenate(
            [first + each.sample_of_each_row() for first, each in zip(firsts, self.passages, strict=True)]
        )

    def row_of_each_sample(self) -> Array:
        return np.concatenate([each.row_of_each_sample() for each in self.passages])

    def at_samples(self, per_row: Array) -> Array:
        """A value for each sample, from one for each of `rows`."""
        return np.asarray(per_row[np.searchsorted(self.rows, self.row_of_each_sample())])

    def resampled(self, frames: Callable[[Array], Array], progress: Progress) -> Array:
        return np.concatenate(
            [each.resampled(frames, part) for each, part in in_turn(self.passages, progress)]
        )


def sampling_of(take: Recording, corrections: Corrections, progress: Progress = silent) -> Sampling:
    start, stop = analysed_rows(take, corrections)
    if (stop - start) / take.rate > LONGEST_HOURS * 3600:
        raise MocapError(
            f"At {take.rate:g} frames a second {take.name} lasts over {LONGEST_HOURS} hours, "
            "which is the limit for patterns."
        )
    captured = ~clean(take, corrections, progress).lost(take.rate)[start:stop]
    if not captured.any():
        raise MocapError(f"Nobody was captured in the range of {take.name} that is to be analysed.")
    passages = (Passage(take, start + first, start + last) for first, last in runs(captured).tolist())
    return Sampling(take, corrections, tuple(passages))


def read_parts(sampling: Sampling, progress: Progress = silent) -> list[Part]:
    take = sampling.take
    cleaned = clean(take, sampling.corrections)
    source = cleaned.positions if take.kind == "points" else cleaned.values
    frames = source.__getitem__ if take.images is None else cell_reader(take.images)
    # A corrupted frame is read as the nearest sound one.
    unsound = cleaned.corrupted | cleaned.lost(take.rate)
    sound = np.arange(len(take)) if unsound.all() else nearest_true(~unsound)
    values = sampling.resampled(lambda rows: frames(sound[rows]), portion(progress, 0, 0.7))
    if take.kind != "points":
        names = take.feature_names or tuple(map(str, range(1, values.shape[1] + 1)))
        return [Part("", names, values[:, :, None], values[:, :0])]
    chosen = chosen_points(take, cleaned)
    stages = portions(portion(progress, 0.7, 1), len(chosen))
    return [
        _dancer(sampling, values, *dancer, stage)
        for dancer, stage in zip(chosen.items(), stages, strict=True)
    ]


def _dancer(sampling: Sampling, positions: Array, name: str, points: Array, progress: Progress) -> Part:
    take = sampling.take
    size = body_size(positions[even_sample(len(positions), 2000)], Subject(name, tuple(points)))
    poses = np.empty((len(positions), len(points), 3), np.float32)
    centre, lowest = np.empty((len(poses), 3)), np.empty(len(poses))
    facing = headings(take, positions, {name: points})[:, 0]
    for rows in blocks(len(poses), progress, "Reading the poses"):
        body = upright(positions[rows].take(points, 1), take.up_axis) / np.float32(size)
        centre[rows], lowest[rows] = body.mean(1), body[:, :, 2].min(1)
        poses[rows] = body - centre[rows, None]
        turn(poses[rows].reshape(len(body), -1), {name: points}, -facing[rows, None])
    # Passage by passage: coming back elsewhere on the floor is no leap.
    courses = np.split(np.c_[centre, np.unwrap(facing)], sampling.sample_edges[1:-1])
    pace = np.concatenate([smooth(course, RATE / 10, order=1) for course in courses]) * RATE
    turn(pace[:, :3], {name: points[:1]}, -facing[:, None])
    travel = np.c_[centre[:, 2] - np.quantile(lowest, 0.1), pace[:, :2], pace[:, 3]].astype(np.float32)
    names = take.point_names or tuple(map(str, range(1, positions.shape[1] + 1)))
    return Part(name, tuple(names[point].rpartition(":")[2] for point in points), poses, travel)
