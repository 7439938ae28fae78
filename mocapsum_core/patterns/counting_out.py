"""The Summary's figures count by count, as a student needs them: every count, every step and every turn."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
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
from mocapsum_core.rhythm.feet import FOOT_SIDES, FootSide

TOGETHER_S = 0.08
"""Feet that land within this long of each other land on one count, as after a jump."""
MOST_EARLY, MOST_LATE = 0.55, 0.4
"""Counts by which a foot may miss the count on which the partner steps. It lands before it takes weight."""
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
    down_before: Mapping[str, Sequence[FootSide]]
    """By dancer: the feet that are on the floor at that row."""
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
        counts = figure.count_rows or [(pose.row, number) for number, pose in enumerate(figure.poses, 1)]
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
        if figure.count_rows:
            self._keep_partners_in_step()

    def _landings_by_place(self, footing: Footing) -> dict[int, list[Contact]]:
        first, last = (bisect_left(footing.landings, row, key=attrgetter("start")) for row in self._span)
        landings = footing.landings[first:last]
        rows = [landing.start for landing in landings]
        places = self._counted_places(rows) if self._figure.count_rows else map(self._uncounted_place, rows)
        by_place: dict[int, list[Contact]] = {}
        for landing, place in zip(landings, places, strict=True):
            by_place.setdefault(place, []).append(landing)
        return by_place

    def _counted_places(self, landings: list[int]) -> list[int]:
        rows = landings.copy()
        for later in range(1, len(rows)):
            if rows[later] - rows[later - 1] <= TOGETHER_S * self._motion.take.rate:
                rows[later] = rows[later - 1]
        return list(map(int, in_half_counts(self._count_at(rows))))

    def _uncounted_place(self, landing: int) -> int:
        """On the key pose in which the foot takes the weight, or else between two of them."""
        transfer = transfer_rows(self._motion)
        rows = [pose.row for pose in self._figure.poses]
        following = bisect_left(rows, landing - transfer // 2)
        is_on_it = following < len(rows) and rows[following] - landing <= transfer
        return 2 * following if is_on_it or following == 0 else 2 * following - 1

    def _keep_partners_in_step(self) -> None:
        """A step that is a little early or late for a count on which the partner steps is on that count."""
        stepped = {place for own in self._landings.values() for place in own if place % 2 == 0}
        for own in self._landings.values():
            for place in [place for place in own if place % 2]:
                exact = 2 * float(self._count_at(own[place][0].start))
                free = [
                    count for count in stepped - own.keys() if -MOST_EARLY <= (exact - count) / 2 <= MOST_LATE
                ]
                if free:
                    own[min(free, key=lambda count: abs(count - exact))] = own.pop(place)

    def _steps(self, place: int) -> dict[str, list[Contact]]:
        return {dancer: own[place] for dancer, own in self._landings.items() if place in own}

    def _said(self, place: int) -> str:
        return f"{self._numbers[place // 2]}{' &' if place % 2 else ''}"

    def _key_pose(self, place: int) -> KeyPose | None:
        poses = self._figure.poses
        if place < 0:
            return None
        if not self._figure.count_rows:
            return None if place % 2 else poses[place // 2]
        # A long figure says each count several times.
        said = (pose for pose in poses if pose.count == self._said(place))
        return next((pose for pose in said if abs(2 * self._count_at(pose.row) - place) < 2), None)

    def _row(self, place: int) -> int:
        """The Summary's own key pose if it has one here, or else just after the last foot has landed."""
        landed = [landing.start for own in self._steps(place).values() for landing in own]
        pose = self._key_pose(place)
        if pose and not self._figure.count_rows:
            return pose.row
        if pose:
            return max([pose.row, *landed])
        row = max(landed, default=int(self._row_at(place))) + transfer_rows(self._motion) // 2
        return self._motion.take.clock.clamp(row)

    def _support(self, footing: Footing, place: int, row: int) -> Support:
        """Partners seldom land on a count at the very same time, so each is read after their own step."""
        own = self._landings[footing.dancer]
        if self._figure.count_rows and place in own:
            row = own[place][-1].start
        elif place + 1 in own:
            # The step on the "and" is written after this sign, so its foot has no weight yet.
            return footing.support(self._motion, min(row, own[place + 1][0].start - 1))
        return settled_support(self._motion, footing, row)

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
        setting_out = self._row(-1 if self._steps(-1) else -2)
        if not self._figure.count_rows:
            setting_out = self._figure.start
        rows = np.maximum.accumulate([setting_out, *map(self._row, places)]).tolist()
        moments = []
        for place, since, row, turn in zip(places, rows, rows[1:], self._turns(rows), strict=False):
            support = {footing.dancer: self._support(footing, place, row) for footing in self._footings}
            pose = KeyPose(row, "", self._said(place), support, turn)
            after = {} if with_ands else self._steps(place + 1)
            down = {
                footing.dancer: list(compress(FOOT_SIDES, footing.down(np.array([since]))[0]))
                for footing in self._footings
            }
            number, is_and = self._numbers[place // 2], place % 2 == 1
            moments.append(Moment(number, is_and, pose, since, down, self._steps(place), after))
        return moments
