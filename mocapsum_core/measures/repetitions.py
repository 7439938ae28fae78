"""A figure's repetitions, and a measure's mean and spread over them in normalised time."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mocapsum_core.measures.measure import Measure
from mocapsum_core.project.model import Lane, Segment
from mocapsum_core.recording import Clock
from mocapsum_core.util.arrays import Array

PERCENT = np.arange(101)
USUAL_CYCLE = 1.5
"""A cycle between marks this many times longer or shorter than the median lacks a mark, or has a spare."""
LEAST_KNOWN = 0.8
"""The share of a stretch that must have values, for its mean or its course to be given."""


class Repetition(NamedTuple):
    """From row `start` to row `stop`, where the next would begin. Both may have fractions."""

    start: float
    stop: float
    mirrored: bool = False
    dancer: str = ""


def figures_of(lane: Lane, clock: Clock) -> dict[str, list[Repetition]]:
    """By label, the repetitions that lie in the take.

    A segment holds as many as it `repeats`. Among marks, one lasts from a mark to the next with its label.
    """
    figures = _of_segments(lane, clock) if lane.kind == "segments" else _of_marks(lane, clock)
    return {label: repetitions for label, repetitions in figures.items() if repetitions}


def _of_segments(lane: Lane, clock: Clock) -> dict[str, list[Repetition]]:
    figures: dict[str, list[Repetition]] = {}
    for segment in _of_known_rounds(lane):
        count = segment.repeats or 1
        if segment.start >= 0 and segment.stop <= clock.length and segment.stop - segment.start > count:
            times = np.linspace(clock.time_at(segment.start), clock.time_at(segment.stop), count + 1)
            edges = pairwise(clock.positions_at(times).round(6).tolist())
            own = [Repetition(*rows, bool(segment.mirrored), segment.dancer) for rows in edges]
            figures.setdefault(segment.label, []).extend(own)
    return figures


def _of_known_rounds(lane: Lane) -> list[Segment]:
    """A found segment may hold several rounds that were too unsteady to count. It is not one slow round."""
    segments: list[Segment] = lane.standing()
    if lane.role != "computed":
        return segments
    rounds: dict[str, list[float]] = {}
    for segment in segments:
        if segment.repeats:
            rounds.setdefault(segment.label, []).append((segment.stop - segment.start) / segment.repeats)
    longest = {label: USUAL_CYCLE * np.median(lengths) for label, lengths in rounds.items()}
    return [
        each for each in segments if each.repeats or each.stop - each.start < longest.get(each.label, np.inf)
    ]


def _of_marks(lane: Lane, clock: Clock) -> dict[str, list[Repetition]]:
    series: dict[tuple[str, str], set[int]] = {}
    for mark in lane.standing():
        if clock.holds(mark.index):
            series.setdefault((mark.label, mark.dancer), set()).add(mark.index)
    figures: dict[str, list[Repetition]] = {}
    for (label, dancer), rows in series.items():
        if cycles := [Repetition(start, stop, dancer=dancer) for start, stop in pairwise(sorted(rows))]:
            usual = np.median([cycle.stop - cycle.start for cycle in cycles])
            kept = [
                each for each in cycles if 1 / USUAL_CYCLE < (each.stop - each.start) / usual < USUAL_CYCLE
            ]
            figures.setdefault(label, []).extend(kept)
    return figures


@dataclass(frozen=True, eq=False, repr=False)
class Profile:
    """The course of one measure through a figure, from 0 to 100% of its time.

    Attributes
    ----------
    figure : str
    measure : Measure
    courses : ndarray of shape (repetitions, 101)
        NaN in gaps. A mirrored repetition gives the other side's measure, and so lines up with the rest.
    starts : ndarray of shape (repetitions,)
        The row at which each begins.
    mirrored : int
        How many of them are mirrored.
    left_out : int
        The repetitions that are not among them: too much is missing, or the other side is unknown.
    """

    figure: str
    measure: Measure
    courses: Array
    starts: Array
    mirrored: int
    left_out: int

    def __repr__(self) -> str:
        return f"<Profile of {self.measure.name} in {self.figure!r}: {len(self.courses)} repetitions>"

    @property
    def percent(self) -> Array:
        """0 to 100."""
        return PERCENT

    @property
    def count(self) -> Array:
        """(101,): the repetitions that have a value there."""
        return np.asarray(np.isfinite(self.courses).sum(axis=0))

    @property
    def mean(self) -> Array:
        """(101,)"""
        return np.asarray(np.nansum(self.courses, axis=0) / np.where(self.count, self.count, np.nan))

    @property
    def sd(self) -> Array:
        """(101,): the sample standard deviation, which takes two repetitions."""
        squares = np.nansum((self.courses - self.mean) ** 2, axis=0)
        return np.asarray(np.sqrt(squares / np.where(self.count > 1, self.count - 1, np.nan)))


def profile_of(
    figure: str,
    repetitions: list[Repetition],
    measure: Measure,
    values: Array,
    mirrored_values: Array | None,
    clock: Clock,
) -> Profile:
    """`mirrored_values` are what the measure would be in the take's mirror image, if that is known."""
    own = [each for each in repetitions if not measure.dancer or each.dancer in ("", measure.dancer)]
    starts, stops = np.array([(each.start, each.stop) for each in own]).reshape(-1, 2).T
    is_mirrored = np.array([each.mirrored for each in own], bool)
    begins, ends = clock.times_at(starts), clock.times_at(stops)
    rows = clock.positions_at(begins[:, None] + np.outer(ends - begins, PERCENT / 100)).round(6)
    courses = _between_rows(values, rows)
    courses[is_mirrored] = (
        np.nan if mirrored_values is None else _between_rows(mirrored_values, rows[is_mirrored])
    )
    if measure.accumulates:
        courses -= courses[:, :1].copy()
    kept = np.isfinite(courses).mean(axis=1) >= LEAST_KNOWN
    first_rows = starts[kept].round().astype(int)
    return Profile(
        figure, measure, courses[kept], first_rows, int(is_mirrored[kept].sum()), int((~kept).sum())
    )


def _between_rows(values: Array, rows: Array) -> Array:
    rows = np.minimum(rows, len(values) - 1)
    before, after = values[np.floor(rows).astype(np.intp)], values[np.ceil(rows).astype(np.intp)]
    return np.asarray(before + rows % 1 * (after - before))
