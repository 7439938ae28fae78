"""The one sampling rate of the analyses, the resampler, and the mapping between samples and a take's rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil

import numpy as np

from mocapsum_core.cleaning.pipeline import analysed_rows, clean
from mocapsum_core.errors import MocapError
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Clock, Recording
from mocapsum_core.util.arrays import Array, runs
from mocapsum_core.util.progress import Progress, blocks, in_turn, silent

RATE = 30
"""Samples a second."""
LONGEST_HOURS = 5
"""A longer take is not given more samples than it has frames, which could exhaust the memory."""
MOST_INSTANTS = 4
"""A sample is the mean of at most this many instants."""
NUMBERS_AT_ONCE = 250_000

Reader = Callable[[Array], Array]
"""Gives the (rows, ...) values at some rows of a take."""


@dataclass(frozen=True)
class Passage:
    """The rows `start` to `stop` (excluded), captured throughout, cut into `samples` equal spans of time."""

    start: int
    stop: int
    samples: int
    uneven: Clock | None = None
    """The take's clock, if its rows are not evenly spaced in time."""

    def places_of(self, rows: Array) -> Array:
        """In samples from the passage's start, of rows from its start. Both have fractions."""
        if self.uneven is None:
            return np.asarray(rows * self.samples / (self.stop - self.start))
        begins, ends = self.uneven.time_at(self.start), self.uneven.time_at(self.stop)
        return np.asarray((self.uneven.times_at(self.start + rows) - begins) * self.samples / (ends - begins))

    def rows_at(self, places: Array) -> Array:
        """The inverse of `places_of`."""
        if self.uneven is None:
            return np.asarray(places * (self.stop - self.start) / self.samples)
        begins, ends = self.uneven.time_at(self.start), self.uneven.time_at(self.stop)
        times = begins + places * (ends - begins) / self.samples
        return np.asarray(self.uneven.positions_at(times) - self.start)

    def bends(self) -> Array:
        """The rows from its start between which time runs evenly. The last is a hair before its stop."""
        rows = self.stop - self.start
        return np.append(np.arange(rows if self.uneven else 1), rows - 1e-7)

    def sample_of_each_row(self) -> Array:
        return self.places_of(np.arange(self.stop - self.start) + 0.5).astype(np.intp)

    def row_of_each_sample(self) -> Array:
        return self.start + self.rows_at(np.arange(self.samples) + 0.5).astype(np.intp)

    def taps(self) -> tuple[Array, Array]:
        """Rows and their weights, each (samples, taps): linear interpolation under a box filter."""
        step = (self.stop - self.start) / self.samples
        instants = int(np.clip(ceil(step - 1e-3), 1, MOST_INSTANTS))
        places = np.arange(self.samples)[:, None] + (np.arange(instants) + 0.5) / instants
        times = (self.start + self.rows_at(places) - 0.5).clip(self.start, self.stop - 1)
        rows = np.hstack([np.floor(times), np.ceil(times)]).astype(np.intp)
        share = (times % 1).astype(np.float32)
        return rows, np.hstack([1 - share, share]) / instants


@dataclass(frozen=True, eq=False, repr=False)
class Sampling:
    """The passages of the analysed range in which somebody was captured, joined end to end."""

    take: Recording
    corrections: Corrections
    passages: tuple[Passage, ...]
    rate: float
    """Samples a second: `RATE`, except for a slower take that lasts over `LONGEST_HOURS`."""

    def __len__(self) -> int:
        return sum(passage.samples for passage in self.passages)

    @property
    def rows(self) -> Array:
        """The rows of the take that the samples cover."""
        return np.concatenate([np.arange(passage.start, passage.stop) for passage in self.passages])

    @cached_property
    def sample_edges(self) -> Array:
        """The first sample of each passage, and then the number of samples."""
        return np.cumsum([0, *(passage.samples for passage in self.passages)])

    def covered(self, rows: Array) -> Array:
        """Those of any rows of the take that the samples cover, rising and each once."""
        return np.unique(rows[np.isin(rows, self.rows)])

    def within(self, start: int, stop: int) -> tuple["Sampling", slice]:
        """Only the samples that cover these rows, and where they lie among all."""
        first, last = self.samples_at(np.array([start, stop - 1])).tolist()
        passages = []
        for edge, passage in zip(self.sample_edges.tolist(), self.passages, strict=False):
            kept = np.clip([first - edge, last + 1 - edge], 0, passage.samples)
            rows = passage.start + np.round(passage.rows_at(kept))
            if rows[0] < rows[1]:
                passages.append(Passage(int(rows[0]), int(rows[1]), int(kept[1] - kept[0]), passage.uneven))
        return replace(self, passages=tuple(passages)), slice(first, last + 1)

    def sample_of_each_row(self) -> Array:
        """The sample in which each of `rows` lies."""
        firsts = zip(self.sample_edges, self.passages, strict=False)
        return np.concatenate([first + passage.sample_of_each_row() for first, passage in firsts])

    def row_of_each_sample(self) -> Array:
        """The row in the middle of each sample."""
        return np.concatenate([passage.row_of_each_sample() for passage in self.passages])

    def places_of(self, rows: Array) -> Array:
        """Where any rows of the take lie, in samples with fractions."""
        return np.asarray(np.interp(rows + 0.5, self._row_bounds, self._sample_bounds) - 0.5)

    def samples_at(self, rows: Array) -> Array:
        """The sample nearest to each of any rows of the take."""
        return np.asarray(np.floor(self.places_of(rows) + 0.5), np.intp)

    def rows_at(self, samples: Array) -> Array:
        """The row nearest to each of some samples, which may have fractions."""
        return np.asarray(np.floor(np.interp(samples + 0.5, self._sample_bounds, self._row_bounds)), np.intp)

    def rows_of_spans(self, starts: Array, stops: Array) -> tuple[Array, Array]:
        """The rows of runs of whole samples, each within a passage. Stops are excluded.

        In a take of a lower rate, a brief run may hold no row.
        """
        samples, rows = self.sample_of_each_row(), self.rows
        firsts, pasts = np.searchsorted(samples, starts), np.searchsorted(samples, stops)
        first_rows = rows.take(firsts, mode="clip")
        return first_rows, first_rows + pasts - firsts

    def at_samples(self, per_row: Array) -> Array:
        """A value for each sample, from one for each of `rows`."""
        return np.asarray(per_row[np.searchsorted(self.rows, self.row_of_each_sample())])

    def resample(self, read: Reader, progress: Progress = silent) -> Array:
        """(samples, ...) float32: the mean of the interpolated frames over the time of each sample."""
        shape = read(np.array([self.passages[0].start])).shape[1:]
        result = np.empty((len(self), 1, int(np.prod(shape))), np.float32)
        parts = np.split(result, self.sample_edges[1:-1])
        for part, (passage, stage) in zip(parts, in_turn(self.passages, progress), strict=True):
            rows, weights = passage.taps()
            at_once = max(NUMBERS_AT_ONCE // (rows.shape[1] * result.shape[2]), 1)
            for block in blocks(len(rows), stage, "Reading the poses", at_once):
                frames = read(rows[block].ravel()).reshape(*rows[block].shape, -1)
                np.matmul(weights[block, None], frames, out=part[block])
        return result.reshape(len(result), *shape)

    @cached_property
    def _row_bounds(self) -> Array:
        return np.concatenate([passage.start + passage.bends() for passage in self.passages])

    @cached_property
    def _sample_bounds(self) -> Array:
        bounds = []
        for edge, passage in zip(self.sample_edges, self.passages, strict=False):
            bounds += [edge + passage.places_of(passage.bends()[:-1]), [edge + passage.samples - 1e-7]]
        return np.concatenate(bounds)


def sampling_of(take: Recording, corrections: Corrections, progress: Progress = silent) -> Sampling:
    start, stop = analysed_rows(take, corrections)
    captured = ~clean(take, corrections, progress).lost(take.rate)[start:stop]
    if not captured.any():
        raise MocapError(f"Nobody was captured in the range of {take.name} that is to be analysed.")
    is_long = (stop - start) / take.rate > LONGEST_HOURS * 3600
    rate = min(take.rate, RATE) if is_long else RATE
    uneven = None if take.frame_times is None else take.clock
    passages = []
    for first, last in (start + runs(captured)).tolist():
        samples = (last - first) * rate / take.rate
        if uneven:
            samples = (uneven.time_at(last) - uneven.time_at(first)) * rate
        passages.append(Passage(first, last, max(round(samples), 1), uneven))
    return Sampling(take, corrections, tuple(passages), rate)
