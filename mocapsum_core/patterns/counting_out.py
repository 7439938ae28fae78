"""The Summary's figures count by count, as a student needs them: every count, every step and every turn."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter

import numpy as np
from scipy.interpolate import make_interp_spline

from mocapsum_core.features.motion import Motion
from mocapsum_core.patterns.notation import (
    KeyPose,
    in_half_counts,
    quarter_turns,
    settled_support,
    transfer_rows,
)
from mocapsum_core.patterns.summary import SummarizedFigure, Summary
from mocapsum_core.project.model import Mark
from mocapsum_core.rhythm.contacts import Contact, Footing, Support, contacts_of

TOGETHER_S = 0.08
"""Feet that land within this long of each other land on one count, as after a jump."""
MOST_COUNTS_WITH_ANDS = 4
"""Where no figure counts higher, a row has room for a picture on each "and" too."""


@dataclass(frozen=True)
class Moment:
    """One picture: a count, or the "and" after it. A figure without counts has its key poses, numbered."""

    number: int
    is_and: bool
    pose: KeyPose
    """Its turns are whole quarters."""
    since: int
    """The row of the picture before, or from which the figure sets out."""
    steps: Mapping[str, Sequence[Contact]]
    """By dancer: the feet that land on it."""
    steps_after: Mapping[str, Sequence[Contact]]
    """Those that land on the "and" after it, where that has no picture."""


def count_out(motion: Motion, summary: Summary, footfalls: Sequence[Mark]) -> list[list[Moment]]:
    """The moments of each of the summary's figures."""
    contacts = contacts_of(footfalls, len(motion.take))
    footings = [Footing(contacts, dancer) for dancer in motion.bodies]
    footings = [footing for footing in footings if footing.contacts]
    numbers = [number for figure in summary.figures for _, number in figure.count_rows]
    with_ands = max(numbers, default=0) <= MOST_COUNTS_WITH_ANDS
    return [_Counter(motion, footings, figure).moments(with_ands) for figure in summary.figures]


class _Counter:
    """Places within a figure are in half counts, from 0 on its first count."""

    def __init__(self, motion: Motion, footings: Sequence[Footing], figure: SummarizedFigure) -> None:
        self._motion = motion
        self._footings = footings
        self._figure = figure
        # Without counts the key poses stand in, each at the moment when its foot would land.
        delay = transfer_rows(motion) // 2
        counts = figure.count_rows or [(pose.row - delay, n) for n, pose in enumerate(figure.poses, 1)]
        rows, self._numbers = [row for row, _ in counts], [number for _, number in counts]
        if figure.count_rows:
            usual = (figure.stop - figure.start) // len(rows)
            before, after = rows[0] - usual, rows[-1] + usual
        else:
            before, after = figure.start, figure.stop
        rows = [min(before, rows[0] - 1), *rows, max(after, rows[-1] + 1)]
        places = 2 * np.arange(-1, len(rows) - 1)
        self._row_at = make_interp_spline(places, rows, k=1)
        self._count_at = make_interp_spline(rows, places / 2, k=1)
        self._span = rows[0], rows[-1]
        self._landings = {footing.dancer: self._landings_by_place(footing) for footing in footings}

    def _landings_by_place(self, footing: Footing) -> dict[int, list[Contact]]:
        first, last = (bisect_left(footing.landings, row, key=attrgetter("start")) for row in self._span)
        landings = footing.landings[first:last]
        rows = [landing.start for landing in landings]
        for later in range(1, len(rows)):
            if rows[later] - rows[later - 1] <= TOGETHER_S * self._motion.take.rate:
                rows[later] = rows[later - 1]
        by_place: dict[int, list[Contact]] = {}
        for landing, place in zip(landings, in_half_counts(self._count_at(rows)).tolist(), strict=True):
            by_place.setdefault(place, []).append(landing)
        return by_place

    def _steps(self, place: int) -> dict[str, list[Contact]]:
        return {dancer: own[place] for dancer, own in self._landings.items() if place in own}

    def _said(self, place: int) -> str:
        return f"{self._numbers[place // 2]}{' &' if place % 2 else ''}"

    def _key_pose(self, place: int) -> KeyPose | None:
        poses = self._figure.poses
        if not self._figure.count_rows:
            return None if place % 2 else poses[place // 2]
        # A long figure says each count several times.
        said = (pose for pose in poses if pose.count == self._said(place))
        return next((pose for pose in said if abs(2 * self._count_at(pose.row) - place) < 2), None)

    def _row(self, place: int) -> int:
        """The Summary's own key pose if it has one here, or else just after the last foot has landed."""
        if pose := self._key_pose(place):
            return pose.row
        landed = [landing.start for own in self._steps(place).values() for landing in own]
        row = max(landed, default=int(self._row_at(place))) + transfer_rows(self._motion) // 2
        return self._motion.take.clock.clamp(row)

    def _support(self, footing: Footing, place: int, row: int) -> Support:
        """Partners seldom land at the very same time, so each is read after their own step."""
        landings = self._steps(place).get(footing.dancer)
        return settled_support(self._motion, footing, landings[-1].start if landings else row)

    def _turns(self, rows: Sequence[int]) -> list[dict[str, float]]:
        """What is too little for one count is carried to the next, so that a slow turn adds up."""
        samples = self._motion.sampling.samples_at(np.array(rows))
        turns: list[dict[str, float]] = [{} for _ in rows[1:]]
        for dancer, body in self._motion.bodies.items():
            told, *headings = np.degrees(body.heading[samples]).tolist()
            for turn, heading in zip(turns, headings, strict=True):
                turn[dancer] = 90.0 * quarter_turns(heading - told)
                told += turn[dancer]
        return turns

    def moments(self, with_ands: bool) -> list[Moment]:
        with_ands = with_ands and bool(self._figure.count_rows)
        places = [
            place
            for place in range(2 * len(self._numbers))
            if place % 2 == 0 or (with_ands and (self._steps(place) or self._key_pose(place)))
        ]
        # A step on the "and" before the first count has been made when the figure sets out.
        rows = [self._row(-1) if self._steps(-1) else self._motion.take.clock.clamp(self._span[0])]
        rows = np.maximum.accumulate([*rows, *map(self._row, places)]).tolist()
        moments = []
        for place, since, row, turn in zip(places, rows, rows[1:], self._turns(rows), strict=False):
            support = {footing.dancer: self._support(footing, place, row) for footing in self._footings}
            pose = KeyPose(row, "", self._said(place), support, turn)
            after = {} if with_ands else self._steps(place + 1)
            moments.append(
                Moment(self._numbers[place // 2], place % 2 == 1, pose, since, self._steps(place), after)
            )
        return moments
